# Each *_test.c is a Check program and each *_test.py a unittest module; tests/run.py runs both.
# `make check` runs the quick tests. `make check-long` runs those that tests/long.txt lists, and the
# C tests under the sanitizers. `ONLY='reader graph'` keeps those whose path holds one of the words.

TEST_SOURCES := $(sort $(shell find tests -name '*_test.c'))
TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(TEST_SOURCES))
# What the Python tests need built. Fragments beside them add to this and to CHECK_LONG_NEEDS.
CHECK_NEEDS += all

$(BUILD)/tests/support.a: $(call objects,$(call sources,tests/support))
$(BUILD)/tests/%_test: $(BUILD)/obj/tests/%_test.o $(BUILD)/tests/support.a $(BUILD)/tools.a $(BUILD)/libhprof.a
	@mkdir -p $(@D)
	$(BRIEFLY) $(LINK) $^ $$(pkg-config --libs check) $(LIBS) -o $@

.PHONY: check check-long check-needs check-long-needs test-programs asan tsan jdks
test-programs: $(TEST_PROGRAMS) $(TOOLS)

ASAN_FLAGS := -O1 -fsanitize=address,undefined -fno-sanitize-recover=all -DHPROF_FAULTS
asan: | $(filter deps,$(MAKECMDGOALS))
	$(MAKE) BUILD=$(BUILD)/asan VARIANT_FLAGS='$(ASAN_FLAGS)' test-programs
tsan: | $(filter deps,$(MAKECMDGOALS))
	$(MAKE) BUILD=$(BUILD)/tsan VARIANT_FLAGS='-O1 -fsanitize=thread' test-programs

check-needs: test-programs $$(CHECK_NEEDS)
check-long-needs: check-needs asan tsan $$(CHECK_LONG_NEEDS)

# The tests are built on every core unless -j says otherwise. A second make does that, so it waits
# for the other goals that build the same files.
EVERY_CORE = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
BUILDING_GOALS := deps all demo python install lint jdks
check: | $(filter $(BUILDING_GOALS),$(MAKECMDGOALS))
	$(MAKE) $(EVERY_CORE) check-needs
	BUILD=$(BUILD) $(PYTHON) -B tests/run.py --quick $(ONLY)
check-long: | $(filter $(BUILDING_GOALS) check,$(MAKECMDGOALS))
	$(MAKE) $(EVERY_CORE) check-long-needs
	BUILD=$(BUILD) $(PYTHON) -B tests/run.py --long $(ONLY)

# JDK 17 is Debian's. Tests that need another say that they were skipped where it is missing.
HPROF_JDKS ?= $(abspath $(BUILD))/jdks
export HPROF_JDKS
jdks: $(foreach version,8 11 21 25,$(HPROF_JDKS)/jdk$(version)/bin/java)
$(HPROF_JDKS)/jdk%/bin/java:
	micromamba create -q -y -p $(HPROF_JDKS)/jdk$* -c conda-forge openjdk=$*
