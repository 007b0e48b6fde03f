# This file changes only when CURSES does, and the command is then compiled again.
.PHONY: curses-setting
$(BUILD)/generated/curses.setting: curses-setting
	@mkdir -p $(@D)
	@[ "$$(cat $@ 2>/dev/null)" = 'CURSES=$(CURSES)' ] || echo 'CURSES=$(CURSES)' >$@
$(BUILD)/obj/$(BROWSE)/command.o: $(BUILD)/generated/curses.setting
$(BUILD)/obj/$(BROWSE)/command.o: INCLUDES = -Itools $(if $(filter no,$(CURSES)),-DWITHOUT_CURSES)
