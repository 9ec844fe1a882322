# Written by cuninja-nvcc. Include it anywhere, and Make sees edits of PTX files and headers.
ifeq ($(filter extra-prereqs,$(.FEATURES)),)
$(error .cuninja/deps.mk needs GNU Make 4.3 or later)
endif
cuninja_goal := $(.DEFAULT_GOAL)
cuninja.folder := $(dir $(lastword $(MAKEFILE_LIST)))
# Dates do not show every change. The audit has Make remake each output for which a step must run.
define cuninja.audit
test ! -x {{program}} || exec {{program}} {{audit}} '$(subst ','\'',$(cuninja.folder))'
endef
$(shell $(cuninja.audit))
cuninja.depfiles := $(wildcard $(cuninja.folder)deps/*.mk)
$(cuninja.depfiles): ;
include $(cuninja.depfiles)
.PHONY: cuninja_force
.DEFAULT_GOAL := $(cuninja_goal)
