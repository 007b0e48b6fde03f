CHECK_NEEDS += $(BUILD)/tests/jvm/model

$(BUILD)/tests/jvm/model: $(BUILD)/obj/tests/jvm/model.o $(BUILD)/libhprof-writer.a
	@mkdir -p $(@D)
	$(BRIEFLY) $(LINK) $^ -o $@
