# `make lint`; `make lint LINT_C='a.c b.h'` looks at just those C files.

LINT_C ?= $(sort $(shell find libhprof tools tests -name '*.[ch]'))
LINT_UNITS = $(filter %.c,$(LINT_C))
LINT_FLAGS = $(DIALECT) -Ilibhprof -Itools -Itests -I$(BUILD)/generated \
	-isystem $$($(PYTHON) -c 'import sysconfig; print(sysconfig.get_path("include"))')
LINT_SHELL = .ci/run $(shell find .ci libhprof tools tests -name '*.sh' -o -name '*.bash')
LINT_STRICT = $(WARNINGS) -Werror -fsyntax-only $(filter-out tests/%,$(LINT_UNITS))

.PHONY: lint format
lint: $$(GENERATED) $(TOOLS) | $(filter deps,$(MAKECMDGOALS))
	clang-format --dry-run --Werror $(LINT_C)
	$(PYTHON) .ci/layers.py $(BUILD)
	gcc $(LINT_FLAGS) $(LINT_STRICT)
	clang $(LINT_FLAGS) -DHPROF_FAULTS $(LINT_STRICT)
	printf '%s\n' $(LINT_UNITS) | xargs -P "$$(nproc)" -I{} \
		clang-tidy --quiet {} -- $(LINT_FLAGS) -DHPROF_FAULTS -fno-caret-diagnostics
	$(PYTHON) -m flake8 .
	shellcheck $(LINT_SHELL)
	$(if $(wildcard man/*.[1-7]),mandoc -T lint -W warning $(wildcard man/*.[1-7]))

format:
	clang-format -i $(LINT_C)
