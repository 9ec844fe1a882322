
# One gen for each run of Make is enough, even if a watched file is dated in the future.
ifeq ($(MAKE_RESTARTS),)
$(cuninja_b)cuninja.mk: {{watched}} {{always}}
	$(cuninja_{{id}}_regenerate)
{{watched}}:
endif

cuninja_depfiles := $(wildcard $(cuninja_b).cuninja/steps/*.d)
$(cuninja_depfiles): ;
include $(cuninja_depfiles)
.PRECIOUS: $(cuninja_b)cuninja.mk
.DEFAULT_GOAL := $(cuninja_goal)
