# The example runtimes link libhprof-writer.a alone, as any runtime would.

$(BUILD)/demo: $(call objects,$(call sources,libhprof/examples/demo)) $(BUILD)/libhprof-writer.a
	$(BRIEFLY) $(LINK) $^ -pthread $(LDLIBS) -o $@

CHECK_NEEDS += $(BUILD)/demo

.PHONY: demo
demo: all $(BUILD)/demo
	rm -f $(BUILD)/demo.hprof
	$(BUILD)/demo $(BUILD)/demo.hprof
	$(BUILD)/hprof-stat histogram $(BUILD)/demo.hprof
	$(BUILD)/hprof-stat objects --limit 8 $(BUILD)/demo.hprof
	$(BUILD)/hprof-stat layout --class shop.PaddedCounter $(BUILD)/demo.hprof

# The module is rebuilt every time, because only $(PYTHON) knows the name of its file.
python_says = $$($(PYTHON) -c 'import sysconfig; print(sysconfig.$(1))')
CHECK_NEEDS += python-if-supported

.PHONY: python python-if-supported
python-if-supported: $(BUILD)/libhprof-writer.a
	if $(PYTHON) -B tests/examples/extension.py; then $(MAKE) python; fi
python: $(call sources,libhprof/examples/python) $(BUILD)/libhprof-writer.a
	@mkdir -p $(BUILD)/python
	include=$(call python_says,get_path("include")) && \
	$(LINK) $(DIALECT) $(WARNINGS) $(CPPFLAGS) -isystem "$$include" -shared -fPIC \
		-fvisibility=hidden -Wl,--exclude-libs,ALL $^ \
		-o $(BUILD)/python/hprofdump$(call python_says,get_config_var("EXT_SUFFIX"))
