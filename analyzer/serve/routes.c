#include "analyzer/serve/routes.h"

#include "analyzer/engine/reports/questions/answer.h"
#include "analyzer/engine/reports/questions/question.h"
#include "analyzer/fleet/filter.h"
#include "analyzer/serve/assets.h"
#include "analyzer/serve/folder.h"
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
                                   sources};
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

static bool has_download(const struct recorder *recorder)
{
    return !recorder->child && access(recorder->path, R_OK) == 0;
}

static void add_number(struct table *record, const char *key, double value)
{
    record_number(record, (struct column){key, NULL, UNIT_ID, 0}, value);
}

/* The page asks every second, so nothing is read again while nobody looks. */
static void reply_status(void *context, const struct call *call, struct reply *reply)
{
    (void)call;
    struct served_page *page = context;
    const struct recorder *recorder = &page->recorder;
    recorder_poll(&page->recorder);
    if (*recorder->path) {
        struct error ignored; /* it is empty for its first second */
        const char *path = recorder->path;
        follower_open(&page->shown, (struct name_list){&path, 1}, &ignored);
    }
    follower_refresh(&page->shown);
    follower_refresh(&page->compared);

    struct result result = {0};
    struct table *record = result_table(&result, TABLE_RECORD, NULL, NULL);
    add_number(record, "generation", page->shown.generation + page->compared.generation);
    add_number(record, "pid", recorder->target);
    add_number(record, "is_recording", recorder->child != 0);
    add_number(record, "has_download", has_download(recorder));
    record_text(record, (struct column){.key = "failure"}, recorder->failure);
    answer_encode(&result, NULL, &reply->body);
    result_release(&result);
}

static void reply_record(void *context, const struct call *call, struct reply *reply)
{
    struct served_page *page = context;
    struct error error = {0};
    if (page->recorder.target) {
        recorder_poll(&page->recorder);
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
    {"GET", "status", ANSWER_TYPE, reply_status},
    {"POST", "record", ANSWER_TYPE, reply_record},
    {"POST", "stop", ANSWER_TYPE, reply_stop},
    {"GET", "download", "application/gzip", reply_download},
    {0},
};

bool served_page_open(struct served_page *page, const struct arguments *arguments, pid_t pid,
                      struct error *error)
{
    struct page_inputs *inputs = &page->inputs;
    page->shown.arguments = arguments;
    struct source_library library;
    bool has_sources = source_library_open(&library, arguments, error);
    source_library_close(&library);
    if (!has_sources || (pid != 0 && !recorder_open(&page->recorder, pid, error)) ||
        !page_inputs_split(inputs, arguments, error)) {
        return false;
    }
    page->folder = pid == 0 && !inputs->dump ? folder_of_services(inputs) : NULL;
    if (page->folder) {
        struct fleet_filter filter = {0};
        struct arena arena = {0};
        bool is_valid = fleet_filter_read(&filter, arguments, NULL, &arena, error);
        arena_release(&arena);
        return is_valid;
    }
    struct name_list operands = {inputs->operands.items, inputs->operands.count};
    return follower_open(&page->shown, operands, error) &&
           dataset_holders(inputs->dump, &page->shown.reading->view, &page->holders, error);
}

void served_page_close(struct served_page *page)
{
    recorder_close(&page->recorder);
    follower_close(&page->shown);
    follower_close(&page->compared);
    buffer_release(&page->holders);
    free(page->inputs.operands.items);
}
