#include "hprof-stat/browse/browser.h"

#include "hprof-stat/browse/job.h"
#include "hprof-stat/browse/kinds.h"
#include "hprof-stat/browse/loader.h"
#include "hprof-stat/browse/marks.h"
#include "hprof-stat/browse/pages.h"
#include "hprof-stat/browse/screen.h"
#include "hprof-stat/browse/terminal.h"

#define KEYS "? help  1-7 views  s search  / filter  f fields  r referrers  p path  q quit"
#define AFTER_FAILURE " Press 1 to look for suspects, or ? for other views."
#define TO_THE_END (PTRDIFF_MAX / 2)

struct browser {
    struct loader loader;
    struct view *view; /* The top of the stack. */
    struct buffer marks;
    struct buffer message;      /* The status bar shows it until the next key. */
    struct buffer failed_input; /* A text that led to an error, which its prompt offers again. */
    const struct view_kind *failed_kind;
};

static void draw_with_status(struct browser *browser, const char *status)
{
    screen_draw_view(browser->view, &browser->marks, job_dump_state() == DUMP_DAMAGED);
    screen_draw_status(status);
}

static void draw(void *context)
{
    struct browser *browser = context;
    draw_with_status(browser, browser->message.length ? buffer_text(&browser->message) : KEYS);
}

static bool show_progress(void *context, const char *text)
{
    struct buffer status = {0};
    buffer_printf(&status, "%s  (Esc stops)", text);
    draw_with_status(context, buffer_text(&status));
    buffer_free(&status);
    return !terminal_asks_to_stop();
}

/* Takes over the request, and puts its view on the stack unless its command fails. */
static bool push(struct browser *browser, struct request request)
{
    struct answer *answer = loader_get(&browser->loader, &request);
    if (!answer) {
        request_free(&request);
        return false;
    }
    struct view *view = view_create(request, answer);
    view->parent = browser->view;
    browser->view = view;
    return true;
}

static bool open_view(struct browser *browser, const struct view_kind *kind, const char *operand)
{
    return push(browser, request_create(kind, operand, &browser->marks));
}

static void open_object(struct browser *browser, const struct view_kind *kind, uint64_t id)
{
    if (!id) {
        inform("This row is not an object.");
        return;
    }
    struct request request = request_create(kind, format_cell(cell_id(id)).text, &browser->marks);
    request.subject = id;
    push(browser, request);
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
        open_object(browser, key->kind, id ? id : browser->view->request.subject);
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
    bool stays = view->request.kind->enters_same_kind && item && item->cells &&
                 target.id != view->request.subject;
    if (target.id)
        open_object(browser, stays ? view->request.kind : &fields_view, target.id);
    else if (target.class_name && !view->request.kind->enters_same_kind)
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
    struct view *old = browser->view;
    struct request request = request_copy(&old->request);
    request.limit = FIRST_LIMIT;
    request.filter.length = 0;
    if (!screen_prompt("Filter", &request.filter, draw, browser) || !request.filter.length) {
        request_free(&request);
        return;
    }
    if (push(browser, request) && old->request.filter.length) {
        browser->view->parent = old->parent;
        view_free(old);
    }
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

static void move(struct browser *browser, ptrdiff_t distance)
{
    if (distance > 0 && view_is_at_frontier(browser->view))
        loader_extend(&browser->loader, browser->view);
    view_move(browser->view, distance, screen_page());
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
        if (browser->view->request.filter.length)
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
        show_command_line(browser->view, browser->loader.call);
        break;
    case 'i':
        show_selected_row(browser->view);
        break;
    case '?':
        show_help();
        break;
    default:
        break;
    }
}

static void read_keys(struct browser *browser)
{
    for (;;) {
        bool is_busy = loader_work_ahead(&browser->loader, browser->view, &browser->marks);
        draw(browser);
        int key = terminal_key(is_busy);
        if (key == 'q' || key == PRESS_HANGUP)
            return;
        if (key != PRESS_REDRAW)
            browser->message.length = 0;
        const struct view_key *view_key = view_key_find(key);
        if (view_key)
            open_by_key(browser, view_key);
        else if (distance_of(key))
            move(browser, distance_of(key));
        else
            act(browser, key);
    }
}

/* Returns false if the dump cannot be opened. If only the analysis fails, other views may work. */
static bool start(struct browser *browser)
{
    struct request request = request_create(&suspects_view, NULL, &browser->marks);
    browser->view = view_create(request_copy(&request), NULL);
    struct answer *answer = loader_get(&browser->loader, &request);
    view_free(browser->view);
    browser->view = view_create(request, answer);
    if (!answer)
        buffer_puts(&browser->message, job_dump_state() == DUMP_NOT_OPEN ? "" : AFTER_FAILURE);
    else if (!selected_target(browser).id)
        inform("Press 2 for the dominator tree, 3 for the owners, or ? for all keys.");
    return job_dump_state() != DUMP_NOT_OPEN;
}

enum exit_status browser_run(struct call *call)
{
    if (!terminal_open())
        return EXIT_FAILED;
    struct browser browser = {
        .loader = {call, &browser.message, show_progress, .context = &browser}};
    message_redirect(&browser.message);
    bool started = start(&browser);
    if (started)
        read_keys(&browser);
    message_redirect(NULL);
    terminal_close();
    loader_close(&browser.loader);
    if (started)
        request_command_line(&browser.view->request, call);

    enum exit_status status = started ? EXIT_DONE : fail("%s", buffer_text(&browser.message));
    while (browser.view->parent)
        go_back(&browser);
    view_free(browser.view);
    buffer_free(&browser.marks);
    buffer_free(&browser.message);
    buffer_free(&browser.failed_input);
    return status;
}
