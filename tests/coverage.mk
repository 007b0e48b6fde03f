# `make coverage` runs the tests of `make check` on programs that count lines. It prints a table,
# writes an annotated listing to $(COVERED)/report/index.html, and fails below the floor.

COVERED := $(BUILD)/coverage
# The least percentage of the lines of the library and the tools that the tests must run.
COVERAGE_FLOOR := 90
COVERAGE_FLAGS := -O1 --coverage -fprofile-update=atomic
# The tests see these from the counting build, and all else from the usual one, because they
# inspect the libraries as they are released.
COUNTING := $(notdir $(TOOLS)) demo tests

.PHONY: coverage coverage-tests coverage-report
coverage: coverage-tests
	$(MAKE) coverage-report

# A program that may not write its counts would say so on its standard error, which tests compare.
coverage-tests: | $(filter $(BUILDING_GOALS) check check-long,$(MAKECMDGOALS))
	$(MAKE) $(EVERY_CORE) check-needs
	$(MAKE) $(EVERY_CORE) BUILD=$(COVERED)/build VARIANT_FLAGS='$(COVERAGE_FLAGS)' check-needs
	rm -rf $(COVERED)/tested
	mkdir -p $(COVERED)/tested $(BUILD)/classes
	ln -sr $(addprefix $(COVERED)/build/,$(COUNTING)) $(COVERED)/tested
	for path in $(BUILD)/*; do [ -e $(COVERED)/tested/$${path##*/} ] || [ $$path = $(COVERED) ] || \
		ln -s $$(realpath -s $$path) $(COVERED)/tested; done
	find $(COVERED)/build -name '*.gcda' -delete
	BUILD=$(COVERED)/tested GCOV_ERROR_FILE=/dev/null $(PYTHON) -B tests/run.py --quick $(ONLY)

# gcov gives a few branches negative counts, which gcovr has to pass over.
coverage-report:
	mkdir -p $(COVERED)/report
	gcovr --root . --filter libhprof/ --filter tools/ --exclude libhprof/examples/ \
		-j $$(nproc) --gcov-ignore-parse-errors --fail-under-line $(COVERAGE_FLOOR) \
		--txt --html-details $(COVERED)/report/index.html \
		$(COVERED)/build/obj/libhprof $(COVERED)/build/obj/tools
