# `make fuzz` runs each NAME_fuzz.c under libFuzzer, ASan and UBSan, from the inputs that
# NAME_seeds() in seeds.py gives. Corpora and findings stay in $(BUILD)/fuzz.
#
#     make fuzz FUZZERS=dump FUZZ_FLAGS=-max_total_time=3600

FUZZERS ?= $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
FUZZ_FLAGS ?= -max_total_time=600
# Entropic scheduling takes more time than the targets do.
FUZZ_LIMITS := -entropic=0 -timeout=60 -rss_limit_mb=2048 -max_len=16384
FUZZ_BUILD := $(BUILD)/fuzz

# Both tools as parts of another program: see commands.h.
COMMAND_OBJECTS = $(call objects,tests/fuzz/commands.c \
	$(filter-out %/main.c,$(call sources,tools/hprof-*))) $(TOOLS:=.main.o)
$(BUILD)/hprof-%.main.o: tools/hprof-%/main.c | $(BUILD)/obj/tools/hprof-%/main.o
	$(BRIEFLY) $(COMPILE) -Itools -Itests -include fuzz/commands.h -Dmain=hprof_$*_main -c $< -o $@
-include $(TOOLS:=.main.d)

$(BUILD)/%_fuzz: $(BUILD)/obj/tests/fuzz/%_fuzz.o $$(COMMAND_OBJECTS) $(BUILD)/tools.a $(BUILD)/libhprof.a
	$(BRIEFLY) $(LINK) -fsanitize=fuzzer $^ $(LIBS) $(STAT_LIBS) -o $@

.PHONY: fuzz fuzzers $(FUZZERS:%=fuzz-%)
fuzzers: | $(filter deps,$(MAKECMDGOALS))
	$(MAKE) BUILD=$(FUZZ_BUILD) CC=clang $(FUZZERS:%=$(FUZZ_BUILD)/%_fuzz) \
		VARIANT_FLAGS='-O1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'
	PYTHONPATH=tests $(PYTHON) -B tests/fuzz/seeds.py $(FUZZ_BUILD)

fuzz: $(FUZZERS:%=fuzz-%)
$(FUZZERS:%=fuzz-%): fuzz-%: fuzzers
	cd $(FUZZ_BUILD) && if ./$*_fuzz -close_fd_mask=3 -artifact_prefix=$*- $(FUZZ_LIMITS) \
		$(FUZZ_FLAGS) corpus/$* 2>$*.log; then echo "$*: $$(tail -1 $*.log)"; \
		else tail -60 $*.log; exit 1; fi
