# Written by cuninja-nvcc. Include it anywhere, and Make sees edits of PTX files and headers.
ifeq ($(filter extra-prereqs,$(.FEATURES)),)
$(error .cuninja/deps.mk needs GNU Make 4.3 or later)
endif
cuninja_goal := $(.DEFAULT_GOAL)
cuninja_depfiles := $(wildcard $(dir $(lastword $(MAKEFILE_LIST)))deps/*.mk)
$(cuninja_depfiles): ;
include $(cuninja_depfiles)
.PHONY: cuninja_force
.DEFAULT_GOAL := $(cuninja_goal)
