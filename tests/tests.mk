# Tests, benchmarks and checks.
SANITIZE := -O1 -g -DCUNINJA_SANITIZE -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
UNIT_TESTS := $(patsubst %.c,$(OBJ)/%,$(wildcard tests/unit/*.c))
DRIVERS := $(OBJ)/tests/merge/driver $(OBJ)/tests/splice/driver
FUZZERS ?= $(basename $(notdir $(wildcard tests/fuzz/*.c)))
FUZZ_SECONDS ?= 600
C_FILES := $(wildcard gen/*/*.[ch] gen/*/*/*.[ch] gen/*/*/preload/*.[ch] tests/unit/*.[ch] tests/fuzz/*.[ch] tests/merge/*.c tests/splice/*.c)
SCRIPTS := .ci/run scripts/setup scripts/demo tests/run tests/toolkits tests/layers tests/circles tests/unit/run tests/fuzz/run tests/sharing/run tests/bench/run tests/bench/torch \
           packaging/build-deb tests/data/toolkit/bin/nvcc tests/data/toolkit/bin/g++ \
           $(wildcard scripts/*.bash tests/*/*.bash tests/system/*.bats packaging/*.bash)

.PHONY: demo test test-quick test-programs test-sanitize test-toolkits bench fuzz lint format

demo:
	@scripts/setup run
	@$(MAKE) --no-print-directory -s -j$(JOBS) all
	@scripts/demo

test:
	@scripts/setup test
	@$(MAKE) --no-print-directory -s -j$(JOBS) test-programs
	@tests/run $(BIN) $(OBJ) $(TESTS)

# Needs no toolkit, so the rest of the setup is left out if cmocka is there.
test-quick:
	@pkg-config --exists cmocka 2> /dev/null || scripts/setup test
	@$(MAKE) --no-print-directory -s -j$(JOBS) $(UNIT_TESTS)
	@tests/unit/run $(OBJ)/tests/unit

test-programs: all $(UNIT_TESTS) $(DRIVERS)

$(UNIT_TESTS) $(DRIVERS): %: %.o $(LIBRARY)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) $(shell pkg-config --libs cmocka) -o $@

test-sanitize:
	@$(MAKE) --no-print-directory test BIN=obj/sanitize/bin OBJ=obj/sanitize CFLAGS='$(SANITIZE)'

test-toolkits:
	@scripts/setup test clang
	@$(MAKE) --no-print-directory -s -j$(JOBS) all
	@tests/toolkits $(TOOLKITS)

bench:
	@scripts/setup bench
	@$(MAKE) --no-print-directory -s -j$(JOBS) all
	@tests/bench/run $(WORKLOADS)

fuzz:
	@scripts/setup run clang
	@$(MAKE) --no-print-directory -s -j$(JOBS) CC=clang OBJ=obj/fuzz CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link' \
	    $(addprefix obj/fuzz/,$(FUZZERS))
	@tests/fuzz/run obj/fuzz $(FUZZ_SECONDS) $(JOBS) $(FUZZERS)

$(addprefix obj/fuzz/,$(FUZZERS)): obj/fuzz/%: obj/fuzz/tests/fuzz/%.o $(LIBRARY)
	$(CC) $(CFLAGS) -fsanitize=fuzzer $^ $(filter-out -Wl% -lstdc++,$(LIBS)) -o $@

lint:
	@scripts/setup compile lint
	clang-format --dry-run --Werror $(C_FILES)
	printf '%s\n' $(filter %.c,$(C_FILES)) | xargs -P $(JOBS) -I{} clang-tidy --quiet {} -- $(SOURCE_FLAGS)
	shellcheck -x $(SCRIPTS)
	tests/layers
	$(MAKE) --no-print-directory -s -j$(JOBS) all BIN=obj/strict/bin OBJ=obj/strict CFLAGS='-O2 -Werror'
	tests/circles obj/strict

format:
	clang-format -i $(C_FILES)
