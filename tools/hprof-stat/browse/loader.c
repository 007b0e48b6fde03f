#include "hprof-stat/browse/loader.h"

#include "hprof-stat/browse/job.h"
#include "hprof-stat/browse/kinds.h"

#define PROGRESS_MILLISECONDS 40
#define GROWTH_FACTOR 4

struct kept_answer {
    struct request request;
    struct answer *answer; /* NULL after a failure or a stop, so that only a key tries again. */
};

/* ---- Kept answers ---- */

static struct kept_answer *kept_of_kind(const struct loader *loader, const struct view_kind *kind)
{
    struct kept_answer *kept = (struct kept_answer *)loader->kept.bytes;
    for (size_t i = 0; i < loader->kept.length / sizeof *kept; i++)
        if (kept[i].request.kind == kind)
            return &kept[i];
    return NULL;
}

static const struct kept_answer *find_kept(const struct loader *loader,
                                           const struct request *request)
{
    const struct kept_answer *kept = kept_of_kind(loader, request->kind);
    return kept && request_equals(&kept->request, request) ? kept : NULL;
}

/* A longer or filtered list belongs to its view, and goes when the user leaves that. */
static void keep(struct loader *loader, const struct request *request, struct answer *answer)
{
    if (request->limit != FIRST_LIMIT || request->filter.length)
        return;
    struct kept_answer *old = kept_of_kind(loader, request->kind);
    bool is_overview = !request->operand.length && !request->marks.length;
    /* The tree of the whole heap is not given up for that of one object. */
    if (old && !is_overview && !old->request.operand.length && !old->request.marks.length)
        return;
    struct kept_answer kept = {request_copy(request), answer_share(answer)};
    if (!old) {
        buffer_add(&loader->kept, &kept, sizeof kept);
        return;
    }
    request_free(&old->request);
    answer_release(old->answer);
    *old = kept;
}

/* ---- Work that the user waits for ---- */

static bool is_under_way(const struct request *request)
{
    return job_request() && request_equals(job_request(), request);
}

/* Returns false if the user has stopped the job. */
static bool wait_for_job(struct loader *loader)
{
    struct buffer text = {0};
    bool goes_on = true;
    while (goes_on && !job_wait(PROGRESS_MILLISECONDS)) {
        job_describe(&text);
        goes_on = loader->show_progress(loader->context, buffer_text(&text));
    }
    buffer_free(&text);
    if (!goes_on) {
        job_cancel();
        inform("Stopped.");
    }
    return goes_on;
}

/* Returns the answer of a job that has ended, which the caller releases. */
static struct answer *take_answer(struct loader *loader, struct buffer *message)
{
    if (!job_request())
        return job_finish(NULL);
    struct request request = request_copy(job_request());
    struct answer *answer = job_finish(message);
    keep(loader, &request, answer);
    request_free(&request);
    return answer;
}

/* Gives up the work ahead, unless that is this very request. Returns false if the user stops it. */
static bool run_now(struct loader *loader, const struct request *request)
{
    if (!is_under_way(request)) {
        if (!job_wait(0))
            job_cancel();
        if (!wait_for_job(loader))
            return false;
        answer_release(take_answer(loader, NULL));
        job_start(loader->call, request);
    }
    return wait_for_job(loader);
}

struct answer *loader_get(struct loader *loader, const struct request *request)
{
    const struct kept_answer *kept = find_kept(loader, request);
    if (kept && kept->answer)
        return answer_share(kept->answer);
    if (run_now(loader, request))
        return take_answer(loader, loader->message);
    keep(loader, request, NULL);
    return NULL;
}

/* The result borrows the buffers of the view's request. */
static struct request longer_request(const struct view *view)
{
    struct request request = view->request;
    request.limit *= GROWTH_FACTOR;
    return request;
}

static void lengthen(struct view *view, struct answer *answer)
{
    view->has_failed_to_grow = !answer;
    if (!answer)
        return;
    view->request.limit *= GROWTH_FACTOR;
    view_replace_answer(view, answer);
}

void loader_extend(struct loader *loader, struct view *view)
{
    struct request longer = longer_request(view);
    lengthen(view, loader_get(loader, &longer));
}

/* ---- Work ahead ---- */

static bool needs_more_rows(const struct view *view)
{
    if (!view->answer || view->answer->frontier == NO_FRONTIER || view->has_failed_to_grow)
        return false;
    return view->answer->frontier - view->cursor < view->request.limit / 2;
}

static bool start_unless_kept(struct loader *loader, const struct view_kind *kind,
                              const struct buffer *marks)
{
    struct request request = request_create(kind, NULL, marks);
    bool is_new = !find_kept(loader, &request);
    if (is_new)
        job_start(loader->call, &request);
    request_free(&request);
    return is_new;
}

static bool start_other_view(struct loader *loader, const struct buffer *marks)
{
    /* A user who has stopped the analysis does not want it to go on unseen. */
    const struct kept_answer *suspects = kept_of_kind(loader, &suspects_view);
    if (!suspects || !suspects->answer)
        return false;
    if (marks->length && start_unless_kept(loader, &freed_view, marks))
        return true;
    for (size_t i = 0; overview_kind(i); i++)
        if (start_unless_kept(loader, overview_kind(i), marks))
            return true;
    return false;
}

bool loader_work_ahead(struct loader *loader, struct view *view, const struct buffer *marks)
{
    struct request longer = longer_request(view);
    bool is_lengthening = is_under_way(&longer);
    if (!is_lengthening && job_request() && job_request()->limit != FIRST_LIMIT)
        job_cancel(); /* The user has left that list. */
    if (!job_wait(0))
        return true;
    struct answer *answer = take_answer(loader, NULL);
    if (is_lengthening)
        lengthen(view, answer);
    else
        answer_release(answer);

    if (!needs_more_rows(view))
        return start_other_view(loader, marks);
    longer = longer_request(view);
    job_start(loader->call, &longer);
    return true;
}

void loader_close(struct loader *loader)
{
    job_cancel();
    job_finish(NULL);
    struct kept_answer *kept = (struct kept_answer *)loader->kept.bytes;
    for (size_t i = 0; i < loader->kept.length / sizeof *kept; i++) {
        request_free(&kept[i].request);
        answer_release(kept[i].answer);
    }
    buffer_free(&loader->kept);
}
