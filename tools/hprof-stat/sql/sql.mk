# Builds the loadable extension from the sources of `hprof-stat sql`. They are compiled a second
# time, because an extension calls the SQLite of the program that loads it.

SQL_EXTENSION := $(if $(filter no,$(SQLITE))$(FOR_MACOS),,$(BUILD)/libhprof-sqlite.so)
SQL_COMMAND_ONLY := $(addprefix $(SQL)/,advice.c command.c prompt.c run.c statement.c)
SQL_SHARED := $(filter-out $(SQL_COMMAND_ONLY),$(call sources,$(SQL)))
SQL_EXTENSION_FLAGS := -Itools -fPIC -fvisibility=hidden

all lint: $(SQL_EXTENSION)

$(BUILD)/obj/$(SQL)/extension.o: INCLUDES = $(SQL_EXTENSION_FLAGS)
$(BUILD)/obj/extension/%.o: $(SQL)/%.c | $(filter deps,$(MAKECMDGOALS))
	@mkdir -p $(@D)
	$(BRIEFLY) $(COMPILE) $(SQL_EXTENSION_FLAGS) -DSQL_IS_EXTENSION -c $< -o $@

# The library is linked in and hidden, so that the extension is one file with one symbol.
$(BUILD)/libhprof-sqlite.so: $(SQL_SHARED:$(SQL)/%.c=$(BUILD)/obj/extension/%.o) \
		$(BUILD)/obj/$(SQL)/extension.o $(BUILD)/libhprof.a
	$(BRIEFLY) $(LINK) -shared -Wl,--exclude-libs,ALL $^ $(LIBS) -o $@

$(BUILD)/obj/$(SQL)/command.o: $(call setting,SQLITE)
$(BUILD)/obj/$(SQL)/command.o: INCLUDES = -Itools $(if $(filter no,$(SQLITE)),-DWITHOUT_SQLITE)
