# The parts of hprof-dump that are tested on their own.
$(BUILD)/tests/tools/hprof-dump/parse_test: $(call objects,$(call sources,tools/hprof-dump/parse))
$(BUILD)/tests/tools/hprof-dump/cgroup_test: \
	$(call objects,$(addprefix tools/hprof-dump/,jvm/cgroup.c jvm/text.c parse/span.c))
