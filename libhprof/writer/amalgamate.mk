# `make amalgamation` leaves the writer as one .c and one .h file, for a runtime to vendor.

.PHONY: amalgamation
amalgamation: | $(filter deps,$(MAKECMDGOALS))
	@mkdir -p $(BUILD)/amalgamation
	$(PYTHON) -B libhprof/writer/amalgamate.py $(BUILD)/amalgamation \
		$(filter-out %/fault.c,$(WRITER_SOURCES))

CHECK_NEEDS += amalgamation
