test-programs: $(BUILD)/tests/sweep/sweep
$(BUILD)/tests/sweep/sweep: $(BUILD)/obj/tests/sweep/sweep.o $$(COMMAND_OBJECTS) $(BUILD)/tools.a $(BUILD)/libhprof.a
	@mkdir -p $(@D)
	$(BRIEFLY) $(LINK) $^ $(LIBS) -o $@
