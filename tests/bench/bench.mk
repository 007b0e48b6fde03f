# `make bench` keeps its dumps in BENCH_DIR. `ONLY='job peers'` picks among the parts that
# tests/bench/bench.py lists, `RUNS=3` sets the repetitions, `DUMPS='service h2'` picks among the
# dumps of the part `job`, and `PEER='command {}'` adds a tool to compare with.
#
# `make bench BASELINE=folder` instead compares this build with the one in that folder, such as an
# earlier release's. tests/bench/compare.py lists its parts and the ways to shorten it.

BENCH_DIR ?= $(BUILD)/bench
export PEER
BENCH_PYTHON = BUILD=$(BUILD) BENCH_DIR=$(BENCH_DIR) PYTHONPATH=tests:$(BUILD)/python $(PYTHON) -B

$(BUILD)/phases: $(BUILD)/obj/tests/bench/phases.o $(BUILD)/libhprof.a
	$(BRIEFLY) $(LINK) $^ $(LIBS) -o $@

.PHONY: bench
ifdef BASELINE
bench: all $(BUILD)/writer_bench
	$(LINK) $(BUILD)/obj/tests/bench/writer_bench.o $(BASELINE)/libhprof-writer.a \
		-o $(BUILD)/baseline_writer_bench
	$(BENCH_PYTHON) tests/bench/compare.py $(BASELINE) $(ONLY)
else
bench: all python $(BUILD)/phases $(BUILD)/writer_bench
	$(BENCH_PYTHON) tests/bench/bench.py $(ONLY)
endif
