$(BUILD)/writer_bench: $(BUILD)/obj/tests/bench/writer_bench.o $(BUILD)/libhprof-writer.a
	$(BRIEFLY) $(LINK) $^ -o $@
