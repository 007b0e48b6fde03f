#include "hprof-stat/browse/kinds.h"

const struct view_kind suspects_view = {"Suspects and findings", "leaks",
                                        .follows_static_fields = true};
const struct view_kind fields_view = {"Fields and entries of", "show", .ends_with = "fields"};
const struct view_kind instances_view = {"Objects of", "objects", .operand_option = "--class"};
const struct view_kind freed_view = {"Freed by clearing the marked references", "retained",
                                     .mark_option = "--clear"};

static const struct view_kind tree_view = {"Dominator tree", "tree", .fixed_option = "--depth=3",
                                           .enters_same_kind = true};
static const struct view_kind owners_view = {"Owners", .command = "owners"};
static const struct view_kind histogram_view = {"Histogram", .command = "histogram"};
static const struct view_kind threads_view = {"Threads", "threads", .enters_same_kind = true};
static const struct view_kind loaders_view = {"Class loaders", .command = "loaders"};
static const struct view_kind waste_view = {"Waste", .command = "waste"};
static const struct view_kind search_view = {"Search", .command = "find"};
static const struct view_kind sql_view = {"SQL", .command = "sql"};
static const struct view_kind referrers_view = {"Referrers of", "show", .only = "referrers"};
static const struct view_kind paths_view = {"Paths from the roots to", "path",
                                            .fixed_option = "--all", .mark_option = "--exclude"};
static const struct view_kind shortest_path_view = {"Shortest path to", "path",
                                                    .mark_option = "--exclude"};

/* The views without an operand come first, in the order in which they are prepared. */
static const struct view_key keys[] = {
    {'1', FROM_NOWHERE, &suspects_view}, {'2', FROM_NOWHERE, &tree_view},
    {'3', FROM_NOWHERE, &owners_view},   {'4', FROM_NOWHERE, &histogram_view},
    {'5', FROM_NOWHERE, &threads_view},  {'6', FROM_NOWHERE, &loaders_view},
    {'7', FROM_NOWHERE, &waste_view},    {'s', FROM_PROMPT, &search_view},
    {':', FROM_PROMPT, &sql_view},       {'f', FROM_OBJECT, &fields_view},
    {'r', FROM_OBJECT, &referrers_view}, {'p', FROM_OBJECT, &shortest_path_view},
    {'a', FROM_OBJECT, &paths_view},     {'t', FROM_OBJECT, &tree_view},
};

const char browser_help[] =
    "  Move                                 Views\n"
    "  Up Down k j    select a row          1  suspects and findings\n"
    "  PgUp PgDn      move by a page        2  dominator tree\n"
    "  Home End g G   go to either end      3  owners\n"
    "  Enter Right l  go in                 4  histogram\n"
    "  Left h         go back               5  threads\n"
    "  /              filter the rows       6  class loaders\n"
    "  Esc            stop, or unfilter     7  waste\n"
    "  q              quit                  s  search strings and arrays\n"
    "                                       :  ask in SQL\n"
    "\n"
    "  The selected object                  What if references were cleared?\n"
    "  f  its fields and entries            x  mark or unmark a holder or field\n"
    "  r  who refers to it                  w  show what that would free\n"
    "  p  its shortest path from a root     u  remove all marks\n"
    "  a  all its holders, with paths       Paths avoid the marked references.\n"
    "  t  what it retains, as a tree\n"
    "\n"
    "  i  show all of the selected row\n"
    "  c  show the command that prints the current view\n"
    "  A long list grows as you near its end.\n";

const struct view_key *view_key_find(int key)
{
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i].key == key)
            return &keys[i];
    return NULL;
}

const struct view_kind *overview_kind(size_t index)
{
    return keys[index].source == FROM_NOWHERE ? keys[index].kind : NULL;
}
