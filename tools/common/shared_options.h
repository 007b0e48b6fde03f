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

/* What an option does that the next command on the same dump needs too. */
enum lasting_effect {
    AFFECTS_NOTHING,
    AFFECTS_RESOURCES,
    AFFECTS_ANSWERS,
};

struct shared_option {
    unsigned group; /* One of enum shared_options, or 0 if every command takes the option. */
    enum lasting_effect effect; /* Hints repeat the options that have one. */
    struct option_spec spec;
    enum help_section section;
};

/* The list ends with an option that has no name. */
extern const struct shared_option shared_options[];

#endif
