
cuninja.depfiles := $(wildcard $(cuninja_b).cuninja/steps/*.reads)
$(cuninja.depfiles): ;
include $(cuninja.depfiles)
endif

# Only a recipe gets the variables that the steps will get, so those are checked here, and so are these rules.
# Make starts over if this file gets a new date, so an input that changes at each start must not count for ever.
ifeq ($(filter-out 1 2,$(MAKE_RESTARTS)),)
ifneq ($(MAKECMDGOALS),clean)
$(cuninja_b)cuninja.mk: {{watched}} cuninja_force
	$(cuninja_{{id}}_regenerate)
{{watched}}:
endif
endif

.PRECIOUS: $(cuninja_b)cuninja.mk
.DEFAULT_GOAL := $(cuninja_goal)
.RECIPEPREFIX := $(cuninja_prefix)
