# `make static` leaves both tools in $(BUILD)/static, as files that need nothing else on the host.
# They share their objects with the usual build, except for two that are compiled again here.

STATIC_TOOLS := $(TOOLS:$(BUILD)/%=$(BUILD)/static/%)
# musl has no such file, because its locale is built in.
LOCALE_FILE := $(wildcard /usr/lib/locale/C.utf8/LC_CTYPE)
STATIC_FLAGS := $(if $(filter no,$(ARCHIVE)),-DWITHOUT_ARCHIVE,-DLINKED_ARCHIVE) \
	$(if $(LOCALE_FILE),-DLOCALE_FILE='"$(LOCALE_FILE)"')
STATIC_OBJECTS := $(addprefix $(BUILD)/obj/static/,unpack.o static_host.o)
STATIC_LIBS = $(if $(filter no,$(ARCHIVE)),,$(ARCHIVE_DECODERS)) -lm \
	$(if $(LOCALE_FILE),-Xlinker --wrap=__open_nocancel -Xlinker --wrap=dlopen)
ARCHIVE_DECODERS := -larchive -lzstd -llzma -lbz2 -lnettle -lz

$(STATIC_OBJECTS): $(BUILD)/obj/static/%.o: tools/common/%.c $(call setting,ARCHIVE) \
		| $(filter deps,$(MAKECMDGOALS))
	@mkdir -p $(@D)
	$(BRIEFLY) $(COMPILE) -Itools $(STATIC_FLAGS) -c $< -o $@

$(STATIC_TOOLS): $(BUILD)/static/%: $$(call objects,$$(call sources,tools/$$*)) $(STATIC_OBJECTS) \
		$(BUILD)/tools.a $(BUILD)/libhprof.a
	@mkdir -p $(@D)
	$(BRIEFLY) $(LINK) -static -s $^ $(STAT_LIBS) $(STATIC_LIBS) $(LIBS) -o $@

.PHONY: static
static: $(STATIC_TOOLS)
CHECK_NEEDS += static
