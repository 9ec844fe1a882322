# `make` builds bin/cuninja and bin/cuninja-nvcc, and installs nothing. docs/contributing.md lists the other targets.
VERSION := 0.3.0
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
BIN ?= bin
OBJ ?= obj
JOBS ?= $(shell nproc)

PACKAGES := libcjson libxxhash zlib
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes \
            -Wcast-qual -Wwrite-strings -Wformat=2 -Wvla -Wundef
PRELOAD := $(OBJ)/preload.so
INTERCEPT := $(OBJ)/intercept.so
ACCESS_HOOKS := $(OBJ)/access-hooks.so
CAPTURE := $(OBJ)/capture.so
SOURCE_FLAGS = -std=c11 -D_GNU_SOURCE -DCUNINJA_VERSION='"$(VERSION)"' -DPRELOAD_LIBRARY='"$(PRELOAD)"' -Igen \
               -DINTERCEPT_LIBRARY='"$(INTERCEPT)"' -DACCESS_LIBRARY='"$(ACCESS_HOOKS)"' \
               -DCAPTURE_LIBRARY='"$(CAPTURE)"' \
               $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES) 2>/dev/null))
# Only the demangler comes from the C++ library, and loading all of it would slow every step.
LIBS = $(shell pkg-config --libs $(PACKAGES)) -lm -Wl,-Bstatic -lstdc++ -Wl,-Bdynamic

SOURCES := $(wildcard gen/*/*.c gen/*/*/*.c)
LIBRARY := $(OBJ)/libcuninja.a
CLI_OBJECTS := $(patsubst %.c,$(OBJ)/%.o,$(filter-out gen/cli/nvcc_main.c,$(wildcard gen/cli/*.c)))
PROGRAMS := $(BIN)/cuninja $(BIN)/cuninja-nvcc

.PHONY: all clean prerequisites
all: $(PROGRAMS)

prerequisites:
	@CC='$(CC)' scripts/setup --check compile

$(OBJ)/%.o: %.c Makefile | prerequisites
	@mkdir -p $(@D)
	$(CC) $(SOURCE_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(OBJ)/gen/base/template.o: $(wildcard templates/*)
$(OBJ)/gen/run/warm/launch.o: $(PRELOAD)
$(OBJ)/gen/adopt/wrapper/toolkit_folder.o: $(INTERCEPT)
$(OBJ)/gen/model/probe/accesses.o: $(ACCESS_HOOKS)
$(OBJ)/gen/inspect/verify/collection.o: $(CAPTURE)

# The programs carry these libraries, and load them into other programs, which have no sanitizer's runtime.
$(PRELOAD): $(wildcard gen/run/warm/preload/*.[ch]) gen/run/warm/protocol.h
$(INTERCEPT): $(wildcard gen/adopt/wrapper/preload/*.[ch])
$(ACCESS_HOOKS): gen/model/probe/preload/access_hooks.c gen/model/probe/access_event.h
$(CAPTURE): $(wildcard gen/inspect/verify/preload/*.[ch]) gen/inspect/verify/protocol.h gen/inspect/replay/capture_format.h \
            gen/inspect/replay/cuda_driver.h
$(PRELOAD) $(INTERCEPT) $(ACCESS_HOOKS) $(CAPTURE): Makefile | prerequisites
	@mkdir -p $(@D)
	$(CC) $(SOURCE_FLAGS) $(WARNINGS) $(CPPFLAGS) $(filter-out -fsanitize% --coverage -flto%,$(CFLAGS)) \
	    -shared -fPIC -fvisibility=hidden -s $(filter %.c,$^) -ldl -o $@

$(LIBRARY): $(patsubst %.c,$(OBJ)/%.o,$(filter-out gen/cli/%,$(SOURCES)))
	rm -f $@
	$(AR) qcs $@ $^

$(BIN)/cuninja: $(CLI_OBJECTS) $(LIBRARY)
$(BIN)/cuninja-nvcc: $(OBJ)/gen/cli/nvcc_main.o $(LIBRARY)
$(PROGRAMS):
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

clean:
	rm -rf bin obj dist

-include tests/tests.mk
-include packaging/packaging.mk
-include $(wildcard $(OBJ)/*/*/*.d $(OBJ)/gen/*/*/*.d)
