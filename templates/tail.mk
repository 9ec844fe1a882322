
# One gen for each run of Make is enough, even if a watched file is dated in the future.
ifndef MAKE_RESTARTS
$(cuninja_b)cuninja.mk: {{watched}} $(cuninja_{{id}}_outdated)
	$(cuninja_{{id}}_regenerate)
{{watched}}:
endif

cuninja.depfiles := $(wildcard $(cuninja_b).cuninja/steps/*.reads)
$(cuninja.depfiles): ;
include $(cuninja.depfiles)
.PRECIOUS: $(cuninja_b)cuninja.mk
.DEFAULT_GOAL := $(cuninja_goal)
.RECIPEPREFIX := $(cuninja_prefix)
