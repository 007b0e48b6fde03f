# The example runtimes link libhprof-writer.a alone, as any runtime would.

$(BUILD)/demo: $(call objects,$(call sources,libhprof/examples/demo)) $(BUILD)/libhprof-writer.a
	$(LINK) $^ -pthread -o $@

CHECK_NEEDS += $(BUILD)/demo

.PHONY: demo
demo: all $(BUILD)/demo
	rm -f $(BUILD)/demo.hprof
	$(BUILD)/demo $(BUILD)/demo.hprof
	$(BUILD)/hprof-stat histogram $(BUILD)/demo.hprof
	$(BUILD)/hprof-stat objects --limit 8 $(BUILD)/demo.hprof
