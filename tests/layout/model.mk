CHECK_NEEDS += $(BUILD)/tests/layout/model

$(BUILD)/tests/layout/model: $(BUILD)/obj/tests/layout/model.o $(BUILD)/libhprof-writer.a
	@mkdir -p $(@D)
	$(BRIEFLY) $(LINK) $^ -o $@
