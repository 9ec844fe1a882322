# Written by `cuninja exec`, which names it in MAKEFILES. So every Make reads it before its Makefile.
cuninja.makefiles := $(filter-out {{folder}}/exec.mk,$(MAKEFILE_LIST))
# Or a Makefile's `%:` rule would be asked to make this file.
{{folder}}/exec.mk: ;

ifneq ($(filter extra-prereqs,$(.FEATURES)),)
export CUNINJA_RECIPE = $(MAKELEVEL):$(value @)
# CMake starts two Makes for each target, and its rules need no more than `cuninja exec` itself does.
ifneq ($(wildcard CMakeFiles/CMakeDirectoryInformation.cmake),)
unexport CUNINJA_WATCHED
else

export CUNINJA_WATCHED := $(CURDIR)
cuninja.deps := .cuninja/deps.mk
ifneq ($(value CUNINJA_DIR),)
cuninja.deps := $(shell CUNINJA_DIR='$(subst ','\'',$(CUNINJA_DIR))' {{folder}}/bin/nvcc {{question}})
endif
ifneq ($(wildcard $(cuninja.deps)),)
$(cuninja.deps): ;
include $(cuninja.deps)
endif

# An NVCC that the user has not set must not take the place of a Makefile's `NVCC ?= nvcc -some-flag`.
ifeq ($(origin NVCC) $(value NVCC),environment $(value CUNINJA_DEFAULT_NVCC))
undefine NVCC
endif

# Once the Makefile is read, its NVCC gets the nvcc wrapper in place of any path to the same nvcc.
cuninja.real := $(realpath {{folder}}/{{real}})
cuninja.found = $(firstword $(foreach w,$(filter %/nvcc,$1),$(if $(filter $(cuninja.real),$(realpath $w)),$w)))
cuninja.swapped = $(if $(cuninja.found),$(subst $(cuninja.found),{{folder}}/bin/nvcc,$1),$1)
define cuninja.copy
define cuninja.nvcc
$(value NVCC)
endef
endef
define cuninja.swap
ifeq ($(origin NVCC),undefined)
export NVCC := {{folder}}/bin/nvcc
else ifeq ($(origin cuninja.nvcc),undefined)
ifeq ($(origin NVCC),command line)
export NVCC
endif
ifeq ($(flavor NVCC),simple)
cuninja.nvcc := $(NVCC)
else
$(eval $(cuninja.copy))
endif
override NVCC = $(call cuninja.swapped,$(cuninja.nvcc))
endif
endef
# Make expands GPATH after the last Makefile, and before the first recipe.
GPATH += $(eval $(value cuninja.swap))
unexport GPATH

endif
endif
# Makefiles find their own folder by this list's first word.
MAKEFILE_LIST := $(cuninja.makefiles)
