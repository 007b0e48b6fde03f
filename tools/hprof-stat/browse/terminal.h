/* Takes over the terminal with ncursesw, reads its keys and writes rows of styled text. */
#ifndef TOOLS_HPROF_STAT_BROWSE_TERMINAL_H
#define TOOLS_HPROF_STAT_BROWSE_TERMINAL_H

#include <stdbool.h>
#include <stddef.h>

/* A key is a Unicode character or one of these. */
enum key {
    PRESS_CONTROL_U = 0x15,
    PRESS_ESCAPE = 0x1b,
    PRESS_UP = 0x110000,
    PRESS_DOWN,
    PRESS_LEFT,
    PRESS_RIGHT,
    PRESS_PAGE_UP,
    PRESS_PAGE_DOWN,
    PRESS_HOME,
    PRESS_END,
    PRESS_ENTER,
    PRESS_BACKSPACE,
    PRESS_REDRAW, /* The size has changed, or the key has no meaning. */
    PRESS_HANGUP, /* The terminal is gone. */
};

struct terminal_size {
    size_t rows, columns;
};

/* Prints an error before it returns false. Signals and fatal errors restore the terminal too. */
bool terminal_open(void);
void terminal_close(void);
struct terminal_size terminal_size(void);

/* Replaces a row with escaped text, which may have the styles of the text renderer. */
void terminal_put(size_t row, const char *text, bool reversed);
/* Shows the screen and waits for a key. If `is_brief`, it gives PRESS_REDRAW after a moment. */
int terminal_key(bool is_brief);
/* Shows the screen, and returns whether the user has asked to stop. Other keys wait their turn. */
bool terminal_asks_to_stop(void);

#endif
