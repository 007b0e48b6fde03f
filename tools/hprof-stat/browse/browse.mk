$(BUILD)/obj/$(BROWSE)/command.o: $(call setting,CURSES)
$(BUILD)/obj/$(BROWSE)/command.o: INCLUDES = -Itools $(if $(filter no,$(CURSES)),-DWITHOUT_CURSES)

# These descriptions of terminals stand in where the host's terminfo database has none.
GENERATED += $(BUILD)/generated/terminals.inc
$(BUILD)/obj/$(BROWSE)/terminal.o: $(BUILD)/generated/terminals.inc
$(BUILD)/generated/terminals.inc: | $(filter deps,$(MAKECMDGOALS))
	@mkdir -p $(@D)
	@for name in screen xterm; do \
		encoded=$$(infocmp -0 -q -Q2 $$name) || exit; \
		echo "static const char $${name}_description[] = \"$$encoded\";"; \
	done >$@
