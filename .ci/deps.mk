# `make deps GOAL...` installs the Debian packages that those goals need; alone, those of all goals.

PACKAGES_all := gcc libc6-dev zlib1g-dev libxxhash-dev \
	$(if $(filter no,$(ARCHIVE)),,libarchive-dev) \
	$(if $(filter no,$(SQLITE)),,libsqlite3-dev) $(if $(filter no,$(CURSES)),,libncurses-dev)
PACKAGES_static := libzstd-dev liblzma-dev libbz2-dev nettle-dev
PACKAGES_cross := musl-tools gcc-aarch64-linux-gnu libc6-dev-arm64-cross check pkg-config \
	qemu-user python3 openjdk-17-jdk-headless util-linux procps
PACKAGES_amalgamation := python3
PACKAGES_python := python3-dev
PACKAGES_bench := time python3-dev openjdk-17-jdk-headless visualvm util-linux libh2-java jython \
	clojure
PACKAGES_fuzz := clang libclang-rt-14-dev python3
PACKAGES_check := $(PACKAGES_static) \
	python3-dev openjdk-17-jdk-headless check pkg-config git g++ clang chromium \
	abigail-tools mandoc util-linux procps sqlite3 tmux zstd zip \
	libcaffeine-java libguava-java
PACKAGES_check-long := $(PACKAGES_check) visualvm man-db gcc-powerpc-linux-gnu \
	libc6-dev-powerpc-cross qemu-user libh2-java jython clojure libtomcat10-embed-java \
	libjetty9-java libfelix-framework-java libeclipse-osgi-java \
	libcaffeine-java libguava-java scala-library kotlin libnetty-java
PACKAGES_coverage := $(PACKAGES_check) gcovr
PACKAGES_lint := clang clang-format clang-tidy check python3-dev python3-flake8 shellcheck mandoc \
	eslint node-typescript

DEPS_GOALS := $(or $(filter-out deps,$(MAKECMDGOALS)),python bench fuzz check-long coverage lint cross)
PACKAGES = $(sort $(foreach goal,all $(DEPS_GOALS),$(PACKAGES_$(goal))))

.PHONY: deps
deps:
	@missing=; for package in $(PACKAGES); do \
		dpkg-query -W -f '$${Status}' $$package 2>/dev/null | grep -q 'ok installed' \
			|| missing="$$missing $$package"; \
	done; \
	if [ -n "$$missing" ]; then \
		sudo=; [ "$$(id -u)" = 0 ] || sudo=sudo; \
		echo "Installing:$$missing"; \
		$$sudo apt-get update && $$sudo env DEBIAN_FRONTEND=noninteractive \
			apt-get install -y --no-install-recommends $$missing; \
	fi
