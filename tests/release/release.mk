# `make record-release` stores this version's headers, symbols and interface, a dump that it wrote
# and its answers in fixtures/releases/. From then on the tests compare every build with them.

$(BUILD)/sample: $(BUILD)/obj/tests/release/sample.o $(BUILD)/libhprof-writer.a
	$(BRIEFLY) $(LINK) $^ -o $@

.PHONY: record-release
record-release: all $(BUILD)/sample
	BUILD=$(BUILD) PYTHONPATH=tests $(PYTHON) -B tests/release/record.py $(VERSION)
