# The sweeps need the fault injector, so only a build that has it gets their driver.
test-programs: $(if $(filter -DHPROF_FAULTS,$(VARIANT_FLAGS)),$(BUILD)/tests/sweep/sweep)
$(BUILD)/tests/sweep/sweep: $(BUILD)/obj/tests/sweep/sweep.o $$(COMMAND_OBJECTS) $(BUILD)/tools.a $(BUILD)/libhprof.a
	@mkdir -p $(@D)
	$(BRIEFLY) $(LINK) $^ $(LIBS) $(STAT_LIBS) -o $@
