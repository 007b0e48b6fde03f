# `make cross` builds for other systems, each in a folder of $(CROSS), and `make cross-musl` and so
# on for one of them. Warnings are errors, and what can run here runs some of the tests.

CROSS := $(abspath $(BUILD))/cross
CROSS_SYSTEMS := musl glibc-2.28 macos arm64
ZIG ?= $(CROSS)/zig/bin/zig
CROSS_MAKE = $(MAKE) BUILD=$(CROSS)/$(@:cross-%=%) CFLAGS='-O0 -g0 -Werror' \
	CPPFLAGS='-isystem $(CROSS)/include'
cross_files = $(addprefix $(CROSS)/$(@:cross-%=%)/,$(1))

cross_tests = BUILD=$(CROSS)/$(@:cross-%=%) $(PYTHON) -B tests/run.py --quick
# These need nothing built but the tools, and depend the most on the C library.
TOOL_TESTS := reader/files_test.py tools/hprof-stat/command_line_test.py \
	tools/hprof-dump/print_test.py tools/hprof-dump/harmless_test.py

.PHONY: cross $(CROSS_SYSTEMS:%=cross-%)
cross: $(CROSS_SYSTEMS:%=cross-%)
$(CROSS_SYSTEMS:%=cross-%): | $(CROSS)/include

# The headers of the other libraries are the same for every system, unlike those beside them.
CROSS_HEADERS := zlib.h zconf.h xxhash.h sqlite3.h sqlite3ext.h archive.h archive_entry.h curses.h \
	ncurses_dll.h unctrl.h
$(CROSS)/include: | $(filter deps,$(MAKECMDGOALS))
	mkdir -p $@
	ln -s $(addprefix /usr/include/,$(CROSS_HEADERS)) $@

$(CROSS)/zig/bin/zig:
	micromamba create -q -y -p $(CROSS)/zig -c conda-forge zig=0.13.0
ZIG_CC = $(ZIG) cc -fno-sanitize=undefined -target

# Debian has the other libraries for glibc alone. zlib needs so little of it that it works with
# musl, and xxHash can be inlined. The sources that call SQLite and ncursesw are only compiled.
host_libraries = $(foreach name,$(1),$$(realpath $$(gcc -print-file-name=lib$(name))))
cross-musl:
	+$(CROSS_MAKE) CC=musl-gcc LDFLAGS=-static VARIANT_FLAGS=-DXXH_INLINE_ALL SQLITE=no CURSES=no \
		LIBS="$(call host_libraries,z.a)" $(call cross_files,hprof-stat hprof-dump) \
		$(call cross_files,$(patsubst %.c,obj/%.o,$(call sources,$(SQL) $(BROWSE))))
	$(cross_tests) $(TOOL_TESTS)

# zig's own runtime lacks the data of __builtin_cpu_supports(), which libgcc has.
cross-glibc-2.28: $(ZIG)
	+$(CROSS_MAKE) CC='$(ZIG_CC) x86_64-linux-gnu.2.28' $(call cross_files,hprof-stat hprof-dump) \
		LIBS="$(call host_libraries,z.so xxhash.so sqlite3.so ncursesw.so.6 tinfo.so gcc.a) -ldl"

# The functions of the other libraries are left for the loader to find.
cross-macos: $(ZIG)
	+$(CROSS_MAKE) CC='$(ZIG_CC) aarch64-macos' AR='$(ZIG) ar' LIBS=-Wl,-undefined,dynamic_lookup all

# apt fetches the libraries for arm64 with a state of its own, so that the host's stays as it is.
ARM64_ROOT := $(CROSS)/arm64-root
ARM64_APT = apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 \
	-o Dir::State::lists=$@.new/lists -o Dir::State::status=/dev/null -o Dir::Cache=$@.new
$(ARM64_ROOT):
	mkdir -p $@.new/lists/partial
	$(ARM64_APT) update
	cd $@.new && $(ARM64_APT) download zlib1g-dev libxxhash-dev check libsubunit-dev
	for package in $@.new/*.deb; do dpkg-deb -x $$package $@.new/root || exit; done
	mv $@.new/root $@
	rm -r $@.new

# The pages are of 64 KiB, as on some Arm servers.
cross-arm64: $(ARM64_ROOT)
	ln -sf $(ARM64_ROOT)/usr/include/check*.h $(CROSS)/include
	+$(CROSS_MAKE) CC=aarch64-linux-gnu-gcc AR=aarch64-linux-gnu-ar SQLITE=no CURSES=no ARCHIVE=no \
		LDFLAGS='-static -L$(ARM64_ROOT)/usr/lib/aarch64-linux-gnu' test-programs
	EMULATOR='qemu-aarch64 -p 65536' $(cross_tests) _test.c
