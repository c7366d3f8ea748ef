#include "analyzer/serve/routes.h"

#include "analyzer/engine/model/builder.h"
#include "analyzer/engine/reports/questions/answer.h"
#include "analyzer/engine/reports/questions/question.h"
#include "analyzer/serve/assets.h"
#include "analyzer/serve/folder.h"
#include "analyzer/serve/pinning.h"
#include "analyzer/serve/served_page.h"
#include "analyzer/sources/library.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ANSWER_TYPE "application/octet-stream"

static void reply_page(void *context, const struct call *call, struct reply *reply)
{
    (void)context;
    (void)call;
    buffer_add(&reply->body, asset_page().data, asset_page().size);
}

static void reply_failure(const struct error *error, struct reply *reply)
{
    answer_encode(&(struct result){0}, error, &reply->body);
}

/* The view that answers a call. In a folder of services, the parameter `name` selects it. */
static const struct view *subject_of(struct served_page *page, const struct call *call,
                                     const char *name, struct follower *follower,
                                     struct reply *reply)
{
    if (page->is_waiting) {
        reply_failure(&page->why_waiting, reply);
        return NULL;
    }
    struct buffer filter = {0};
    struct error error = {0};
    call_parameters(call, name, &filter);
    bool is_open = !page->folder || follower_select(follower, page->folder, &filter, &error);
    buffer_release(&filter);
    if (!is_open) {
        reply_failure(&error, reply);
    }
    return is_open ? &follower->reading->view : NULL;
}

static void reply_about(void *context, const struct call *call, struct reply *reply)
{
    struct served_page *page = context;
    const struct view *view = subject_of(page, call, "select", &page->shown, reply);
    if (view) {
        dataset_describe(&page->shown.reading->query, view, page->inputs.dump, &reply->body);
    }
}

static void reply_holders(void *context, const struct call *call, struct reply *reply)
{
    (void)call;
    const struct served_page *page = context;
    buffer_add(&reply->body, page->holders.bytes.items, page->holders.bytes.count);
}

/* A window on the command line is only where the page opens, but a folder's filter is a bound. */
static struct question_input input_of(const struct served_page *page, const struct view *view,
                                      struct source_finder *sources)
{
    return (struct question_input){view->model, page->folder ? view->window : view->model->extent,
                                   sources, view->input};
}

static void reply_question(void *context, const struct call *call, struct reply *reply)
{
    struct served_page *page = context;
    const struct view *view = NULL;
    const struct view *baseline = NULL;
    bool has_other = page->folder && *call_parameter(call, "against");
    if (has_other && !(baseline = subject_of(page, call, "against", &page->compared, reply))) {
        return;
    }
    if (has_other && !*call_parameter(call, "select")) {
        view = baseline;
    } else if (!(view = subject_of(page, call, "select", &page->shown, reply))) {
        return;
    }
    struct buffer words = {0};
    call_parameters(call, "word", &words);
    reply->body.failed = words.failed;
    /* A library for each question, as files come and go while the server runs. */
    struct source_library library = {0};
    struct error error = {0};
    bool needs_sources = words.bytes.count >= sizeof "source" &&
                         memcmp(words.bytes.items, "source", sizeof "source") == 0;
    bool has_sources =
        needs_sources && source_library_open(&library, page->shown.arguments, &error);
    question_answer(input_of(page, view, has_sources ? &library.finder : NULL),
                    input_of(page, baseline ? baseline : view, NULL), (char *)words.bytes.items,
                    words.bytes.count, &reply->body);
    source_library_close(&library);
    buffer_release(&words);
}

static void reply_services(void *context, const struct call *call, struct reply *reply)
{
    (void)call;
    const struct served_page *page = context;
    folder_describe(page->folder, page->shown.arguments, &reply->body);
}

static void reply_history(void *context, const struct call *call, struct reply *reply)
{
    const struct served_page *page = context;
    struct buffer words = {0};
    call_parameters(call, "word", &words);
    if (page->folder) {
        folder_history(page->folder, &words, &reply->body);
    }
    buffer_release(&words);
}

static void reply_pin(void *context, const struct call *call, struct reply *reply)
{
    (void)context;
    /* The page has the start as a double, whose last three digits are noise. */
    const int64_t grain_ns = 1000;
    int64_t start_ns = model_clamp(strtoll(call_parameter(call, "start"), NULL, 10));
    start_ns = (start_ns + grain_ns / 2) / grain_ns * grain_ns;
    struct result result = {0};
    record_text(result_table(&result, TABLE_RECORD, NULL, NULL), (struct column){.key = "time"},
                pinning_text(call_parameter(call, "time"), start_ns, &result.arena));
    answer_encode(&result, NULL, &reply->body);
    result_release(&result);
}

static bool has_download(const struct recorder *recorder)
{
    return !recorder->child && access(recorder->path, R_OK) == 0;
}

static void add_number(struct table *record, const char *key, double value)
{
    record_number(record, (struct column){key, NULL, UNIT_ID, 0}, value);
}

static void add_error(struct table *record, const char *key, const struct error *error,
                      struct arena *arena)
{
    record_text(record, (struct column){.key = key},
                arena_format(arena, "%s%s%s", error->path, *error->path ? ": " : "", error->cause));
}

/* The page asks every second, so nothing is read again while nobody looks. */
static void reply_status(void *context, const struct call *call, struct reply *reply)
{
    (void)call;
    struct served_page *page = context;
    const struct recorder *recorder = &page->recorder;
    served_page_follow(page);

    struct result result = {0};
    struct table *record = result_table(&result, TABLE_RECORD, NULL, NULL);
    add_number(record, "generation", served_page_generation(page));
    add_number(record, "pid", recorder->target);
    add_number(record, "is_recording", recorder->child != 0);
    add_number(record, "has_download", has_download(recorder));
    add_number(record, "recordings", recorder->begun_count);
    record_text(record, (struct column){.key = "failure"}, recorder->failure);
    add_error(record, "waiting", &page->why_waiting, &result.arena);
    add_error(record, "stale", &page->shown.failure, &result.arena);
    add_error(record, "stale_against", &page->compared.failure, &result.arena);
    answer_encode(&result, NULL, &reply->body);
    result_release(&result);
}

static void reply_record(void *context, const struct call *call, struct reply *reply)
{
    struct served_page *page = context;
    struct error error = {0};
    if (page->recorder.target) {
        served_page_follow(page);
        bool is_started = recorder_start(&page->recorder, call_parameter(call, "for"), &error);
        answer_encode(&(struct result){0}, is_started ? NULL : &error, &reply->body);
    }
}

static void reply_stop(void *context, const struct call *call, struct reply *reply)
{
    (void)call;
    const struct served_page *page = context;
    recorder_stop(&page->recorder);
    answer_encode(&(struct result){0}, NULL, &reply->body);
}

static void reply_download(void *context, const struct call *call, struct reply *reply)
{
    (void)call;
    const struct served_page *page = context;
    reply->file_path = has_download(&page->recorder) ? page->recorder.path : NULL;
}

const struct route PAGE_ROUTES[] = {
    {"GET", "", "text/html; charset=utf-8", reply_page},
    {"GET", "about", ANSWER_TYPE, reply_about},
    {"GET", "holders", ANSWER_TYPE, reply_holders},
    {"GET", "question", ANSWER_TYPE, reply_question},
    {"GET", "services", ANSWER_TYPE, reply_services},
    {"GET", "history", ANSWER_TYPE, reply_history},
    {"GET", "pin", ANSWER_TYPE, reply_pin},
    {"GET", "status", ANSWER_TYPE, reply_status},
    {"POST", "record", ANSWER_TYPE, reply_record},
    {"POST", "stop", ANSWER_TYPE, reply_stop},
    {"GET", "download", "application/gzip", reply_download},
    {0},
};
