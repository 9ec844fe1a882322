# Written by cuninja-nvcc. Include it anywhere, and Make sees edits of PTX files and headers.
ifeq ($(filter extra-prereqs,$(.FEATURES)),)
$(error .cuninja/deps.mk needs GNU Make 4.3 or later)
endif
cuninja.folder := $(dir $(lastword $(MAKEFILE_LIST)))
# `cuninja exec` may have had Make read it already.
ifeq ($(findstring <$(realpath $(cuninja.folder))>,$(value cuninja.read)),)
cuninja.read := $(value cuninja.read) <$(realpath $(cuninja.folder))>
# Make expands a target's .EXTRA_PREREQS outside that target, so this is the Makefile's global value.
cuninja.extra = $(if $(findstring cuninja.extra,$(value .EXTRA_PREREQS)),,$(if $(value .EXTRA_PREREQS),$(.EXTRA_PREREQS)))
cuninja_2c := ,
cuninja_28 := (
cuninja_29 := )
cuninja_goal := $(.DEFAULT_GOAL)
export CUNINJA_WATCHED := $(CURDIR)
export CUNINJA_RECIPE = $(MAKELEVEL):$(value @)
# Dates do not show every change. The audit has Make remake each output for which a step must run.
define cuninja.audit
for p in "$$CUNINJA_STAND_IN" {{program}}; do test ! -x "$$p" || exec "$$p" {{audit}} '$(subst ','\'',$(cuninja.folder))'; done
endef
$(shell $(cuninja.audit))
cuninja.depfiles := $(wildcard $(cuninja.folder)deps/*{{rules}})
$(cuninja.depfiles): ;
-include $(cuninja.depfiles)
.PHONY: cuninja_force
.DEFAULT_GOAL := $(cuninja_goal)
endif
