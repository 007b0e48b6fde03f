# `make bench` keeps its dumps in BENCH_DIR. `ONLY='targets peers'` picks among the parts that
# tests/bench/bench.py lists, and `PEER='command {}'` adds a tool to compare with.

BENCH_DIR ?= $(BUILD)/bench
export PEER

$(BUILD)/phases: $(BUILD)/obj/tests/bench/phases.o $(BUILD)/libhprof.a
	$(BRIEFLY) $(LINK) $^ $(LIBS) -o $@

.PHONY: bench
bench: all python $(BUILD)/phases $(BUILD)/writer_bench
	BUILD=$(BUILD) PYTHONPATH=tests:$(BUILD)/python $(PYTHON) -B tests/bench/bench.py \
		$(BENCH_DIR) $(ONLY)
