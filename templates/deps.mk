# Written by cuninja-nvcc. Include it anywhere, and Make sees edits of PTX files and headers.
ifeq ($(filter extra-prereqs,$(.FEATURES)),)
$(error .cuninja/deps.mk needs GNU Make 4.3 or later)
endif
cuninja_goal := $(.DEFAULT_GOAL)
cuninja.depfiles := $(wildcard $(dir $(lastword $(MAKEFILE_LIST)))deps/*.mk)
$(cuninja.depfiles): ;
include $(cuninja.depfiles)
.PHONY: cuninja_force
.DEFAULT_GOAL := $(cuninja_goal)
