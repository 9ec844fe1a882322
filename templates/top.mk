{{mark}} from the project's description. Changes here are overwritten.
# -B and -p need the rules even if there is nothing to do.
cuninja_letters := $(firstword -$(MAKEFLAGS))
ifeq ($(filter-out all,$(MAKECMDGOALS))$(findstring B,$(cuninja_letters))$(findstring p,$(cuninja_letters)),)
ifeq ($(words $(MAKEFILE_LIST)),1)
cuninja_{{id}}_idle_if := cuninja_settled
# The audit counts the steps of the default targets.
cuninja_{{id}}_count := --count steps
endif
endif
MAKEFLAGS += --no-builtin-rules
.DEFAULT_GOAL := all

include $(dir $(lastword $(MAKEFILE_LIST)))cuninja.mk

.PHONY: all clean
ifndef cuninja_{{id}}_idle
all: {{defaults}}

clean:
	$(cuninja_quiet)exec {{program}} clean -B $(cuninja_{{id}}_folder)

{{names}}endif
