# `make coverage` runs the tests on a build that counts lines, and fails below 90% of the library's.
# The sweeps run on that build too, so it has the fault injector.
# gcov gives a few branches negative counts, which gcovr has to pass over.

COVERED := $(BUILD)/coverage
# Not those that look at a release build, or that keep many JVMs busy.
COVERAGE_TESTS := _test.c tests/dumps/ tests/sweep/ tests/tools/hprof-stat/ tests/rewrite/
COVERAGE_FLAGS := -O1 --coverage -fprofile-update=atomic -DHPROF_FAULTS

.PHONY: coverage
coverage: | $(filter deps,$(MAKECMDGOALS))
	$(MAKE) BUILD=$(COVERED) VARIANT_FLAGS='$(COVERAGE_FLAGS)' all test-programs $(COVERED)/demo
	ln -sfn . $(COVERED)/asan
	find $(COVERED)/obj -name '*.gcda' -delete
	BUILD=$(COVERED) VARIANTS=. $(PYTHON) tests/run.py $(or $(ONLY),$(COVERAGE_TESTS))
	gcovr --root . --filter libhprof/ --exclude libhprof/examples/ --fail-under-line 90 \
		--gcov-ignore-parse-errors $(COVERED)/obj/libhprof
