{{mark}} from the project's description. Changes here are overwritten.
# Include it from any folder. For each target it defines NAME_OBJS, NAME_DLINK_OBJ, NAME_LDLIBS and NAME_PTX.
ifeq ($(filter extra-prereqs,$(.FEATURES)),)
$(error cuninja.mk needs GNU Make 4.3 or later)
endif
cuninja_goal := $(.DEFAULT_GOAL)
cuninja_prefix := $(.RECIPEPREFIX)
.RECIPEPREFIX :=
cuninja_b := $(patsubst ./%,%,$(dir $(lastword $(MAKEFILE_LIST))))
ifeq ($(wildcard $(cuninja_b)cuninja.mk),)
$(error Make cannot name the folder of cuninja.mk: include it by a path with no space or wildcard in it)
endif
cuninja_{{id}}_folder := './$(subst ','\'',$(cuninja_b))'
ifneq ($(filter /%,$(cuninja_b)),)
cuninja_{{id}}_folder := '$(subst ','\'',$(cuninja_b))'
endif

cuninja_2c := ,
cuninja_28 := (
cuninja_29 := )
cuninja_quiet = $(if $(filter 1,$(value V) $(value VERBOSE)),,@)
# A bare `export` leaves out the names that have a dot: these take arguments, or are too long for an environment.
# A stamp holds the fingerprint of the command that last succeeded.
cuninja.changed = $(if $(filter $(2),$(file <$(1))),,cuninja_force)
.PHONY: cuninja_force

define cuninja_{{id}}_step
$(cuninja_quiet)exec {{program}} step -B $(cuninja_{{id}}_folder) -C {{root}} --for make --rules {{version}}
endef
define cuninja_{{id}}_regenerate
$(cuninja_quiet)exec {{program}} gen -B $(cuninja_{{id}}_folder) --regenerate
endef

# Dates do not show every change. The audit takes the stamp from each step that must run, and prints
# cuninja_settled if the default targets need none. Where only those are asked for, the rules are not read.
define cuninja_{{id}}_audit
exec {{program}} gen -B $(cuninja_{{id}}_folder) --audit
endef
cuninja_{{id}}_verdict := $(shell $(cuninja_{{id}}_audit))
ifneq ($(.SHELLSTATUS),0)
$(error cuninja could not check what is up to date)
endif
cuninja_{{id}}_idle := $(filter $(cuninja_{{id}}_verdict),$(value cuninja_{{id}}_idle_if))
ifndef cuninja_{{id}}_idle

