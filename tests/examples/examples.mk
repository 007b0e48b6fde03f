$(BUILD)/demo_sizes: $(BUILD)/obj/tests/examples/demo_sizes.o
	$(BRIEFLY) $(LINK) $^ -o $@

# The demo for a 32-bit big-endian machine, which qemu-user runs.
.PHONY: powerpc
powerpc: | $(filter deps,$(MAKECMDGOALS))
	$(MAKE) BUILD=$(BUILD)/powerpc CC=powerpc-linux-gnu-gcc AR=powerpc-linux-gnu-ar \
		CFLAGS='-O2 -Werror' LDFLAGS=-static LDLIBS=-latomic \
		$(BUILD)/powerpc/demo $(BUILD)/powerpc/demo_sizes

CHECK_NEEDS += $(BUILD)/demo_sizes
CHECK_LONG_NEEDS += powerpc
