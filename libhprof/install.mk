# `make install`, `uninstall` and `dist`.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share

.PHONY: install uninstall dist
# The paths go through the environment, so that the shell interprets none of their characters.
export DESTDIR PREFIX BINDIR LIBDIR INCLUDEDIR DATADIR
install: all
install uninstall:
	@BUILD=$(BUILD) VERSION=$(VERSION) SONAME=$(SONAME) SQLITE=$(SQLITE) sh libhprof/install.sh $@

DIST_FILES = $(wildcard Makefile README.md .ci .clang-* .flake8 .gitignore) libhprof tools tests \
	fixtures man

dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/libhprof-$(VERSION).tar.gz --transform 's,^,libhprof-$(VERSION)/,S' \
		--sort=name --owner=0 --group=0 --numeric-owner --mode=go=u,go-w \
		--exclude=__pycache__ --exclude='*.hprof-index' $(wildcard $(DIST_FILES))
