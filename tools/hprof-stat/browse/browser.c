#include "hprof-stat/browse/browser.h"

#include "common/escape.h"
#include "hprof-stat/browse/kinds.h"
#include "hprof-stat/browse/marks.h"
#include "hprof-stat/browse/screen.h"
#include "hprof-stat/browse/terminal.h"

#define KEYS "? help  1-7 views  s search  / filter  f fields  r referrers  p path  q quit"
#define TO_THE_END (PTRDIFF_MAX / 2)

struct browser {
    struct call *call;
    struct view *view; /* The top of the stack. */
    struct buffer marks;
    struct buffer message;      /* The status bar shows it until the next key. */
    struct buffer failed_input; /* A text that led to an error, which its prompt offers again. */
    const struct view_kind *failed_kind;
    bool damaged;
};

static void draw(void *context)
{
    struct browser *browser = context;
    screen_draw_view(browser->view, &browser->marks, browser->damaged);
    screen_draw_status(browser->message.length ? buffer_text(&browser->message) : KEYS);
}

/* Some work reports no progress, so the screen says beforehand that the key has been heard. */
static void show_working(struct browser *browser)
{
    screen_draw_view(browser->view, &browser->marks, browser->damaged);
    screen_draw_status("Working...");
    terminal_update();
}

/* Puts a view on the stack, or frees it if its command fails. */
static bool push(struct browser *browser, struct view *view)
{
    show_working(browser);
    if (!view_load(view, browser->call)) {
        view_free(view);
        return false;
    }
    view->parent = browser->view;
    browser->view = view;
    return true;
}

static bool open_view(struct browser *browser, const struct view_kind *kind, const char *operand)
{
    return push(browser, view_create(kind, operand, &browser->marks));
}

static void open_object(struct browser *browser, const struct view_kind *kind, uint64_t id)
{
    if (!id) {
        inform("This row is not an object.");
        return;
    }
    struct view *view = view_create(kind, format_cell(cell_id(id)).text, &browser->marks);
    view->subject = id;
    push(browser, view);
}

static void open_with_prompt(struct browser *browser, const struct view_kind *kind)
{
    struct buffer *text = &browser->failed_input;
    if (browser->failed_kind != kind)
        text->length = 0;
    browser->failed_kind = NULL;
    if (!screen_prompt(kind->title, text, draw, browser) || !text->length)
        return;
    /* To `sql`, a dash means standard input, which is the keyboard here. */
    if (!strcmp(kind->command, "sql") && !strcmp(buffer_text(text), "-"))
        buffer_put(text, ' ');
    if (!open_view(browser, kind, buffer_text(text)))
        browser->failed_kind = kind;
}

static struct target selected_target(const struct browser *browser)
{
    const struct item *item = view_selected(browser->view);
    return item ? item->target : (struct target){0};
}

static void open_by_key(struct browser *browser, const struct view_key *key)
{
    uint64_t id = selected_target(browser).id;
    if (key->source == FROM_OBJECT)
        open_object(browser, key->kind, id ? id : browser->view->subject);
    else if (key->source == FROM_PROMPT)
        open_with_prompt(browser, key->kind);
    else
        open_view(browser, key->kind, NULL);
}

static void go_in(struct browser *browser)
{
    const struct view *view = browser->view;
    const struct item *item = view_selected(view);
    struct target target = selected_target(browser);
    bool stays = view->kind->enters_same_kind && item && item->cells && target.id != view->subject;
    if (target.id)
        open_object(browser, stays ? view->kind : &fields_view, target.id);
    else if (target.class_name && !view->kind->enters_same_kind)
        open_view(browser, &instances_view, target.class_name);
    else
        inform("This row leads nowhere.");
}

static void go_back(struct browser *browser)
{
    struct view *view = browser->view;
    if (!view->parent)
        return;
    browser->view = view->parent;
    view_free(view);
}

/* A filtered view lies on top of the whole one, so going back removes the filter. */
static void filter(struct browser *browser)
{
    struct view *whole = browser->view->filter.length ? browser->view->parent : browser->view;
    struct view *view = view_create(whole->kind, buffer_text(&whole->operand), &whole->marks);
    view->subject = whole->subject;
    bool accepted = screen_prompt("Filter", &view->filter, draw, browser);
    show_working(browser);
    if (!accepted || !view->filter.length || !view_load(view, browser->call)) {
        view_free(view);
        return;
    }
    if (browser->view != whole)
        go_back(browser);
    view->parent = whole;
    browser->view = view;
}

static void mark(struct browser *browser)
{
    struct target target = selected_target(browser);
    if (target.reference) {
        marks_toggle(&browser->marks, target.reference, target.reference_length);
        return;
    }
    struct buffer text = {0};
    if (screen_prompt("Reference to clear, such as App.CACHE", &text, draw, browser) && text.length)
        marks_toggle(&browser->marks, text.bytes, text.length);
    buffer_free(&text);
}

static void show_freed(struct browser *browser)
{
    if (browser->marks.length)
        open_view(browser, &freed_view, NULL);
    else
        inform("Nothing is marked. Press a to list an object's holders, and x to mark one.");
}

static void show_page(const char *title, const char *text)
{
    do {
        screen_draw_page(title, text);
        screen_draw_status("Press any key to go back.");
    } while (terminal_key() == PRESS_REDRAW);
}

static void show_command_line(struct browser *browser)
{
    struct buffer text = {0};
    buffer_put(&text, '\n');
    escape_terminal(&text, view_command_line(browser->view, browser->call));
    show_page("The command that prints this view", buffer_text(&text));
    buffer_free(&text);
}

/* Returns by how many lines a key moves the cursor, which is 0 for other keys. */
static ptrdiff_t distance_of(int key)
{
    ptrdiff_t page = (ptrdiff_t)screen_page();
    switch (key) {
    case PRESS_UP:
    case 'k':
        return -1;
    case PRESS_DOWN:
    case 'j':
        return 1;
    case PRESS_PAGE_UP:
        return -page;
    case PRESS_PAGE_DOWN:
    case ' ':
        return page;
    case PRESS_HOME:
    case 'g':
        return -TO_THE_END;
    case PRESS_END:
    case 'G':
        return TO_THE_END;
    default:
        return 0;
    }
}

static void act(struct browser *browser, int key)
{
    switch (key) {
    case PRESS_ENTER:
    case PRESS_RIGHT:
    case 'l':
        go_in(browser);
        break;
    case PRESS_LEFT:
    case PRESS_BACKSPACE:
    case 'h':
        go_back(browser);
        break;
    case PRESS_ESCAPE:
        if (browser->view->filter.length)
            go_back(browser);
        break;
    case '/':
        filter(browser);
        break;
    case 'x':
        mark(browser);
        break;
    case 'u':
        browser->marks.length = 0;
        break;
    case 'w':
        show_freed(browser);
        break;
    case 'c':
        show_command_line(browser);
        break;
    case '?':
        show_page("Keys", browser_help);
        break;
    default:
        break;
    }
}

static void read_keys(struct browser *browser)
{
    for (;;) {
        draw(browser);
        int key = terminal_key();
        if (key == 'q' || key == PRESS_HANGUP)
            return;
        if (key != PRESS_REDRAW)
            browser->message.length = 0;
        const struct view_key *view_key = view_key_find(key);
        if (view_key)
            open_by_key(browser, view_key);
        else if (distance_of(key))
            view_move(browser->view, browser->call, distance_of(key), screen_page());
        else
            act(browser, key);
    }
}

/* Returns false if the dump cannot be opened. If only the analysis fails, other views may work. */
static bool start(struct browser *browser)
{
    browser->view = view_create(&suspects_view, NULL, &browser->marks);
    show_working(browser);
    terminal_begin_work();
    const struct hprof_heap *heap = call_heap(browser->call, 0);
    if (!heap)
        return false;
    browser->damaged = hprof_heap_summary(heap)->damaged;
    if (terminal_was_interrupted() || !view_load(browser->view, browser->call))
        buffer_puts(&browser->message, " Press 1 to look for suspects, or ? for other views.");
    return true;
}

enum exit_status browser_run(struct call *call)
{
    if (!terminal_open())
        return EXIT_FAILED;
    struct browser browser = {.call = call};
    message_redirect(&browser.message);
    bool started = start(&browser);
    if (started) {
        read_keys(&browser);
        view_command_line(browser.view, call);
    }
    message_redirect(NULL);
    terminal_close();

    enum exit_status status = started ? EXIT_DONE : fail("%s", buffer_text(&browser.message));
    while (browser.view->parent)
        go_back(&browser);
    view_free(browser.view);
    buffer_free(&browser.marks);
    buffer_free(&browser.message);
    buffer_free(&browser.failed_input);
    return status;
}
