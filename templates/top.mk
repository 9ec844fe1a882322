{{mark}} from the project's description. Changes here are overwritten.
MAKEFLAGS += --no-builtin-rules
.DEFAULT_GOAL := all

include $(dir $(lastword $(MAKEFILE_LIST)))cuninja.mk

.PHONY: all clean
all: {{defaults}}

# The editable PTX files are not on this list.
clean:
	$(cuninja_quiet)cd $(cuninja_{{id}}_folder) && xargs -d '\n' rm -f -- < .cuninja/outputs

{{names}}
