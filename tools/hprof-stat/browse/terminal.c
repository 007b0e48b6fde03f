#include "hprof-stat/browse/terminal.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <stdlib.h>
#include <termios.h>
#include <unistd.h>
#include <wchar.h>

#include "common/cleanup.h"
#include "common/message.h"
#include "common/render.h"
#include "common/system.h"
#include "terminals.inc"

#define ESCAPE_DELAY_MILLISECONDS 25
#define BRIEF_WAIT_MILLISECONDS 20
#define WAIT_FOREVER (-1)
#define MAX_TYPED_AHEAD 256
#define MARKED_PAIR 1
#define DELETE 0x7f

static struct {
    SCREEN *screen;
    struct termios modes;
    struct buffer restore; /* The sequences that undo what curses has set. */
    struct cleanup cleanup;
    bool is_utf8, has_colour;
    int typed_ahead[MAX_TYPED_AHEAD];
    size_t typed_count;
} terminal;

/* endwin() is not safe in a signal handler. */
static void restore_in_emergency(void *unused)
{
    (void)unused;
    write_fully(STDOUT_FILENO, terminal.restore.bytes, terminal.restore.length);
    tcsetattr(STDIN_FILENO, TCSANOW, &terminal.modes);
}

static void prepare_restore(void)
{
    static const char *const capabilities[] = {"sgr0", "cnorm", "rmkx", "rmcup"};
    for (size_t i = 0; i < COUNT_OF(capabilities); i++) {
        const char *sequence = tigetstr(capabilities[i]);
        if (sequence) /* A dollar sign begins a request for padding. */
            buffer_add(&terminal.restore, sequence, strcspn(sequence, "$"));
    }
    cleanup_register(&terminal.cleanup, restore_in_emergency, NULL);
}

/* The process always works in UTF-8, so only the environment tells what the terminal shows. */
static bool environment_is_utf8(void)
{
    static const char *const names[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *value = getenv(names[i]);
        if (value && *value)
            return strcasestr(value, "UTF-8") || strcasestr(value, "UTF8");
    }
    return false;
}

static void start_colour(void)
{
    const char *no_colour = getenv("NO_COLOR");
    if ((no_colour && *no_colour) || !has_colors())
        return;
    start_color();
    terminal.has_colour =
        use_default_colors() == OK && init_pair(MARKED_PAIR, COLOR_YELLOW, -1) == OK;
}

/* A terminal that the host has no description of is taken for the nearer of two common ones. */
static SCREEN *open_screen(void)
{
    SCREEN *screen = newterm(NULL, stdout, stdin);
    if (screen || !terminal_is_capable(STDOUT_FILENO))
        return screen;
    const char *name = getenv("TERM");
    bool is_xterm = !name || !(strstr(name, "screen") || strstr(name, "tmux"));
    setenv("TERMINFO", is_xterm ? xterm_description : screen_description, true);
    return newterm(is_xterm ? "xterm" : "screen", stdout, stdin);
}

bool terminal_open(void)
{
    if (!isatty(STDOUT_FILENO) || tcgetattr(STDIN_FILENO, &terminal.modes) != 0)
        return report_failure("browse needs a terminal as its input and output; use 'ssh -t', or "
                              "a command that prints, such as 'leaks'");
    terminal.screen = open_screen();
    if (!terminal.screen || !tigetstr("cup")) {
        terminal_close();
        return report_failure("this type of terminal is unknown or cannot move its cursor; set "
                              "TERM to another, such as xterm");
    }
    prepare_restore();
    terminal.is_utf8 = environment_is_utf8();
    start_colour();
    cbreak();
    noecho();
    keypad(stdscr, true);
    curs_set(0);
    set_escdelay(ESCAPE_DELAY_MILLISECONDS);
    return true;
}

void terminal_close(void)
{
    if (!terminal.screen)
        return;
    endwin();
    cleanup_unregister(&terminal.cleanup);
    delscreen(terminal.screen);
    terminal.screen = NULL;
    buffer_free(&terminal.restore);
}

struct terminal_size terminal_size(void)
{
    return (struct terminal_size){.rows = (size_t)LINES, .columns = (size_t)COLS};
}

/* Applies the style at the start of `text`, and returns its length, or 0 if there is none. */
static size_t apply_style(const char *text, bool reversed)
{
    static const struct {
        const char *sequence;
        attr_t attributes;
        short pair;
    } styles[] = {
        {BOLD, A_BOLD, 0}, {FAINT, A_DIM, 0}, {MARKED, A_BOLD, MARKED_PAIR}, {RESET, A_NORMAL, 0}};
    for (size_t i = 0; *text == PRESS_ESCAPE && i < COUNT_OF(styles); i++) {
        size_t length = strlen(styles[i].sequence);
        if (strncmp(text, styles[i].sequence, length) != 0)
            continue;
        if (!reversed)
            attr_set(styles[i].attributes, terminal.has_colour ? styles[i].pair : (short)0, NULL);
        return length;
    }
    return 0;
}

/* A character that the terminal cannot show becomes question marks of the same width. */
static bool put_character(wchar_t code, int *room)
{
    int width = wcwidth(code);
    bool is_shown = width >= 0 && (terminal.is_utf8 || code < DELETE);
    width = width < 0 ? 1 : width;
    if (width > *room)
        return false;
    *room -= width;
    if (is_shown)
        addnwstr(&code, 1);
    for (int i = 0; !is_shown && i < width; i++)
        addch('?');
    return true;
}

void terminal_put(size_t row, const char *text, bool reversed)
{
    if (move((int)row, 0) == ERR)
        return;
    attr_set(reversed ? A_REVERSE : A_NORMAL, 0, NULL);
    int room = COLS;
    for (size_t length; *text; text += length) {
        length = apply_style(text, reversed);
        if (length)
            continue;
        wchar_t code = L'?';
        length = mbrtowc(&code, text, strnlen(text, MB_CUR_MAX), &(mbstate_t){0});
        length = length > (size_t)MB_CUR_MAX ? 1 : length;
        if (!put_character(code, &room))
            break;
    }
    for (; room > 0; room--)
        addch(' ');
}

static int translate_function_key(wint_t code)
{
    static const struct {
        wint_t code;
        enum key key;
    } keys[] = {
        {KEY_UP, PRESS_UP},         {KEY_DOWN, PRESS_DOWN},
        {KEY_LEFT, PRESS_LEFT},     {KEY_RIGHT, PRESS_RIGHT},
        {KEY_PPAGE, PRESS_PAGE_UP}, {KEY_NPAGE, PRESS_PAGE_DOWN},
        {KEY_HOME, PRESS_HOME},     {KEY_END, PRESS_END},
        {KEY_ENTER, PRESS_ENTER},   {KEY_BACKSPACE, PRESS_BACKSPACE},
    };
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i].code == code)
            return keys[i].key;
    return PRESS_REDRAW;
}

/* Returns 0 if there is no key. */
static int read_key(int milliseconds)
{
    wint_t code;
    timeout(milliseconds);
    int result = get_wch(&code);
    if (result == ERR)
        return 0;
    if (result == KEY_CODE_YES)
        return translate_function_key(code);
    if (code == '\n' || code == '\r')
        return PRESS_ENTER;
    if (code == '\b' || code == DELETE)
        return PRESS_BACKSPACE;
    return code ? (int)code : PRESS_REDRAW;
}

int terminal_key(bool is_brief)
{
    if (terminal.typed_count) {
        int key = terminal.typed_ahead[0];
        memmove(terminal.typed_ahead, terminal.typed_ahead + 1,
                --terminal.typed_count * sizeof key);
        return key;
    }
    int key = read_key(is_brief ? BRIEF_WAIT_MILLISECONDS : WAIT_FOREVER);
    if (key)
        return key;
    /* A signal or a malformed character also ends the wait without a key. */
    return isatty(STDIN_FILENO) ? PRESS_REDRAW : PRESS_HANGUP;
}

bool terminal_asks_to_stop(void)
{
    bool stops = false;
    refresh();
    for (int key; (key = read_key(0));) {
        /* After other keys, a q may be a letter of a text that is being typed ahead. */
        stops |= key == PRESS_ESCAPE || (key == 'q' && !terminal.typed_count);
        if (key == PRESS_ESCAPE)
            terminal.typed_count = 0;
        else if (key != PRESS_REDRAW && terminal.typed_count < MAX_TYPED_AHEAD)
            terminal.typed_ahead[terminal.typed_count++] = key;
    }
    return stops || !isatty(STDIN_FILENO);
}
