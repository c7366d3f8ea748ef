#include "analyzer/web/site.h"

#include "analyzer/fleet/filter.h"
#include "analyzer/page/answer.h"
#include "analyzer/page/question.h"
#include "analyzer/web/assets.h"
#include "analyzer/web/folder.h"

#include <stdlib.h>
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

/* What a call is about: in a folder of services, what its words under this name select. */
static const struct view *subject_of(struct site *site, const struct call *call, const char *name,
                                     struct follower *follower, struct reply *reply)
{
    struct buffer filter = {0};
    struct error error = {0};
    call_parameters(call, name, &filter);
    bool is_open = !site->folder || follower_select(follower, site->folder, &filter, &error);
    buffer_release(&filter);
    if (!is_open) {
        reply_failure(&error, reply);
    }
    return is_open ? &follower->reading->view : NULL;
}

static void reply_about(void *context, const struct call *call, struct reply *reply)
{
    struct site *site = context;
    const struct view *view = subject_of(site, call, "select", &site->shown, reply);
    if (view) {
        dataset_describe(&site->shown.reading->request, view, site->inputs.dump, &reply->body);
    }
}

static void reply_holders(void *context, const struct call *call, struct reply *reply)
{
    (void)call;
    const struct site *site = context;
    buffer_add(&reply->body, site->holders.bytes.items, site->holders.bytes.count);
}

/* A window on the command line is only where the page opens, but a folder's filter is a bound. */
static struct question_input input_of(const struct site *site, const struct view *view)
{
    return (struct question_input){view->model, site->folder ? view->window : view->model->extent};
}

static void reply_question(void *context, const struct call *call, struct reply *reply)
{
    struct site *site = context;
    const struct view *view = NULL;
    const struct view *baseline = NULL;
    bool has_other = site->folder && *call_parameter(call, "against");
    if (has_other && !(baseline = subject_of(site, call, "against", &site->compared, reply))) {
        return;
    }
    if (has_other && !*call_parameter(call, "select")) {
        view = baseline;
    } else if (!(view = subject_of(site, call, "select", &site->shown, reply))) {
        return;
    }
    struct buffer words = {0};
    call_parameters(call, "word", &words);
    reply->body.failed = words.failed;
    question_answer(input_of(site, view), input_of(site, baseline ? baseline : view),
                    (char *)words.bytes.items, words.bytes.count, &reply->body);
    buffer_release(&words);
}

static void reply_services(void *context, const struct call *call, struct reply *reply)
{
    (void)call;
    const struct site *site = context;
    folder_describe(site->folder, site->shown.arguments, &reply->body);
}

static void reply_history(void *context, const struct call *call, struct reply *reply)
{
    const struct site *site = context;
    struct buffer words = {0};
    call_parameters(call, "word", &words);
    if (site->folder) {
        folder_history(site->folder, &words, &reply->body);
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
    struct site *site = context;
    const struct recorder *recorder = &site->recorder;
    recorder_poll(&site->recorder);
    if (*recorder->path) {
        struct error ignored; /* it is empty for its first second */
        const char *path = recorder->path;
        follower_open(&site->shown, (struct name_list){&path, 1}, &ignored);
    }
    follower_refresh(&site->shown);
    follower_refresh(&site->compared);

    struct result result = {0};
    struct table *record = result_table(&result, TABLE_RECORD, NULL, NULL);
    add_number(record, "generation", site->shown.generation + site->compared.generation);
    add_number(record, "pid", recorder->target);
    add_number(record, "is_recording", recorder->child != 0);
    add_number(record, "has_download", has_download(recorder));
    record_text(record, (struct column){.key = "failure"}, recorder->failure);
    answer_encode(&result, NULL, &reply->body);
    result_release(&result);
}

static void reply_record(void *context, const struct call *call, struct reply *reply)
{
    struct site *site = context;
    struct error error = {0};
    if (site->recorder.target) {
        recorder_poll(&site->recorder);
        bool is_started = recorder_start(&site->recorder, call_parameter(call, "for"), &error);
        answer_encode(&(struct result){0}, is_started ? NULL : &error, &reply->body);
    }
}

static void reply_stop(void *context, const struct call *call, struct reply *reply)
{
    (void)call;
    const struct site *site = context;
    recorder_stop(&site->recorder);
    answer_encode(&(struct result){0}, NULL, &reply->body);
}

static void reply_download(void *context, const struct call *call, struct reply *reply)
{
    (void)call;
    const struct site *site = context;
    reply->file_path = has_download(&site->recorder) ? site->recorder.path : NULL;
}

const struct route SITE_ROUTES[] = {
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

bool site_open(struct site *site, const struct arguments *arguments, pid_t pid, struct error *error)
{
    struct page_inputs *inputs = &site->inputs;
    site->shown.arguments = arguments;
    if ((pid != 0 && !recorder_open(&site->recorder, pid, error)) ||
        !page_inputs_split(inputs, arguments, error)) {
        return false;
    }
    site->folder = pid == 0 && !inputs->dump ? folder_of_services(inputs) : NULL;
    if (site->folder) {
        struct fleet_filter filter = {0};
        struct arena arena = {0};
        bool is_valid = fleet_filter_read(&filter, arguments, NULL, &arena, error);
        arena_release(&arena);
        return is_valid;
    }
    struct name_list operands = {inputs->operands.items, inputs->operands.count};
    return follower_open(&site->shown, operands, error) &&
           dataset_holders(inputs->dump, &site->shown.reading->view, &site->holders, error);
}

void site_close(struct site *site)
{
    recorder_close(&site->recorder);
    follower_close(&site->shown);
    follower_close(&site->compared);
    buffer_release(&site->holders);
    free(site->inputs.operands.items);
}
