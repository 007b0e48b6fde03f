# Goals: all static amalgamation demo python check lint bench fuzz coverage cross install
# uninstall dist clean, and deps before any.
# `make format` rewrites the C sources as `make lint` wants them. V=1 shows whole commands.

VERSION := $(shell sed -n 's/^.define HPROF_VERSION "\(.*\)"/\1/p' libhprof/include/hprof/base.h)
SONAME := libhprof.so.0
BUILD ?= build
PYTHON ?= /usr/bin/python3
CFLAGS ?= -O2 -g

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2 \
	-Wundef -Wwrite-strings -Wpointer-arith -Wconversion -Wno-sign-conversion
DIALECT := -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Ilibhprof/include
# VARIANT_FLAGS is how the sanitized builds of tests/tests.mk differ from this one.
COMPILE = $(CC) $(DIALECT) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(VARIANT_FLAGS) -MMD -MP
LINK = $(CC) $(CFLAGS) $(VARIANT_FLAGS) $(LDFLAGS)
SILENT := $(findstring s,$(firstword -$(MAKEFLAGS)))
BRIEFLY = $(if $(V),,@$(if $(SILENT),,echo '  $@';))
MACHINE := $(shell $(CC) -dumpmachine 2>/dev/null)
FOR_MACOS := $(findstring apple,$(MACHINE))$(findstring macos,$(MACHINE))
LIBS := -lz -lxxhash -pthread -ldl

# This file changes only when the variable does, and what depends on it is then compiled again.
setting = $(BUILD)/generated/$(1).setting

# `make SQLITE=no` leaves out SQLite, and with it `hprof-stat sql` and the loadable extension.
SQLITE ?= yes
SQL := tools/hprof-stat/sql
ifeq ($(SQLITE),no)
LEFT_OUT += $(filter-out $(SQL)/command.c,$(wildcard $(SQL)/*.c))
else
LEFT_OUT += $(SQL)/extension.c
STAT_LIBS += -lsqlite3
endif

# `make CURSES=no` leaves out ncursesw, and with it `hprof-stat browse`.
CURSES ?= yes
BROWSE := tools/hprof-stat/browse
ifeq ($(CURSES),no)
LEFT_OUT += $(filter-out $(BROWSE)/command.c,$(wildcard $(BROWSE)/*.c))
else
STAT_LIBS += -lncursesw $(if $(FOR_MACOS),,-ltinfo)
endif

# libarchive is loaded when an archive is met. `make ARCHIVE=no` leaves it out.
ARCHIVE ?= yes

sources = $(filter-out $(LEFT_OUT),$(sort $(shell find $(wildcard $(1)) /dev/null -name '*.c')))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

LIB_SOURCES := $(filter-out libhprof/examples/%,$(call sources,libhprof))
# What a runtime embeds never allocates and needs libc alone, so the gzip sink stays out.
WRITER_SOURCES := libhprof/base/format.c libhprof/base/fault.c \
	$(filter-out libhprof/writer/gzip%,$(call sources,libhprof/layout libhprof/writer))
LIBRARIES := $(BUILD)/libhprof.a $(BUILD)/libhprof-writer.a

# Capturing needs Linux, and the shared libraries need an ELF linker.
ifdef FOR_MACOS
TOOLS := $(BUILD)/hprof-stat
else
TOOLS := $(patsubst tools/%,$(BUILD)/%,$(wildcard tools/hprof-*))
LIBRARIES += $(BUILD)/libhprof.so.$(VERSION)
endif

.PHONY: all clean always
.DELETE_ON_ERROR:
.SECONDARY:
.SECONDEXPANSION:
all: $(LIBRARIES) $(TOOLS)

# Only the library and its tests see the internal headers. Every object waits for `deps`.
$(BUILD)/obj/libhprof/%.o: INCLUDES = -Ilibhprof -fPIC -fvisibility=hidden
$(BUILD)/obj/libhprof/examples/%.o: INCLUDES =
$(BUILD)/obj/tools/%.o: INCLUDES = -Itools -I$(BUILD)/generated
$(BUILD)/obj/tests/%.o: INCLUDES = -Ilibhprof -Itools -Itests -Wno-conversion
$(BUILD)/obj/%.o: %.c | $(filter deps,$(MAKECMDGOALS))
	@mkdir -p $(@D)
	$(BRIEFLY) $(COMPILE) $(INCLUDES) -c $< -o $@

$(call setting,%): always
	@mkdir -p $(@D)
	@[ "$$(cat $@ 2>/dev/null)" = '$*=$($*)' ] || echo '$*=$($*)' >$@
$(BUILD)/obj/tools/common/unpack.o: $(call setting,ARCHIVE)
$(BUILD)/obj/tools/common/unpack.o: INCLUDES = -Itools \
	$(if $(filter no,$(ARCHIVE)),-DWITHOUT_ARCHIVE)

$(BUILD)/libhprof.a: $(call objects,$(LIB_SOURCES))
$(BUILD)/libhprof-writer.a: $(call objects,$(WRITER_SOURCES))
$(BUILD)/tools.a: $(call objects,$(call sources,tools/common))
$(BUILD)/%.a:
	@mkdir -p $(@D)
	@rm -f $@
	$(BRIEFLY) $(AR) rcs $@ $^

$(BUILD)/libhprof.so.$(VERSION): $(call objects,$(LIB_SOURCES)) libhprof/libhprof.map
	$(BRIEFLY) $(LINK) -shared -Wl,-soname,$(SONAME),--version-script,libhprof/libhprof.map \
		$(filter %.o,$^) $(LIBS) -o $@
	@ln -sf $(@F) $(BUILD)/$(SONAME)
	@ln -sf $(SONAME) $(BUILD)/libhprof.so

$(BUILD)/hprof-stat: private LIBS += $(STAT_LIBS)
# The tools carry their copy of libhprof. tools/static.mk links the other libraries in too.
$(TOOLS): $(BUILD)/%: $$(call objects,$$(call sources,tools/$$*)) $(BUILD)/tools.a $(BUILD)/libhprof.a
	$(BRIEFLY) $(LINK) $^ $(LIBS) -o $@

clean:
	rm -rf $(BUILD)

include $(sort $(shell find libhprof tools tests man .ci -name '*.mk' 2>/dev/null))
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
