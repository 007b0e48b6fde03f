# The parts of hprof-dump that are tested on their own.
$(BUILD)/tests/tools/hprof-dump/parse_test: $(call objects,$(call sources,tools/hprof-dump/parse))
$(BUILD)/tests/tools/hprof-dump/cgroup_test: \
	$(call objects,$(addprefix tools/hprof-dump/,jvm/cgroup.c jvm/read.c parse/span.c))
# Those objects follow the archives on the command line, and need one of them.
$(BUILD)/tests/tools/hprof-dump/cgroup_test: private LIBS += $(BUILD)/tools.a
