/* The options that several commands take. */
#ifndef TOOLS_COMMON_SHARED_OPTIONS_H
#define TOOLS_COMMON_SHARED_OPTIONS_H

#include "common/command.h"

/* Where --help lists an option. */
enum help_section {
    SECTION_COMMON,
    SECTION_OWN, /* The option says what the command works on, so it is listed with its own. */
    SECTION_LAYOUT,
};

struct shared_option {
    unsigned group;      /* One of enum shared_options, or 0 if every command takes the option. */
    bool repeat_in_hint; /* The next command needs the option too, so hints repeat it. */
    struct option_spec spec;
    enum help_section section;
};

/* The list ends with an option that has no name. */
extern const struct shared_option shared_options[];

#endif
