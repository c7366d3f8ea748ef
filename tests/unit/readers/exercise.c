#include "tests/unit/readers/exercise.h"

#include "analyzer/engine/reports/call_tree.h"
#include "analyzer/engine/reports/gc/report.h"
#include "analyzer/engine/reports/memory/report.h"
#include "analyzer/engine/reports/questions/question.h"
#include "analyzer/engine/reports/requests/list.h"
#include "analyzer/engine/reports/requests/table.h"
#include "analyzer/engine/reports/requests/tail.h"
#include "analyzer/engine/reports/summary.h"
#include "analyzer/engine/reports/threads.h"
#include "analyzer/formats/export_format.h"
#include "analyzer/render/render.h"
#include "tests/unit/seeds.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Some exports repeat a CPU sample for each interval, which is slow for a huge one. */
#define MAX_EXPORTED_SAMPLE_NS (100 * NS_PER_MILLISECOND)

static const char *const QUESTIONS[] = {"windows", "timeline", "phases", "top",    "growth",
                                        "flame",   "graph",    "lanes",  "pauses", "explain",
                                        "slowest", "heat",     "memory"};

static double query(const struct model *model)
{
    struct selection selection = {0};
    struct result result = {0};
    struct error error = {0};
    struct view view;
    FILE *out = fopen("/dev/null", "we");
    if (!out || !view_open(&view, model, &selection, &result.arena, &error)) {
        abort();
    }
    summary_report(&view, 0, &result);
    threads_report(&view, 0, 0, &result);
    gc_report(&view, &result);
    memory_report(&view, &result);
    requests_report(&view, 0, &result);
    requests_list(&view, "rows", 0, &result);
    tail_report(&view, 0, &result);
    call_tree_table(&view,
                    &(struct call_tree_options){.walk.dimension = &BY_METHOD, .max_depth = 100},
                    &result);
    if (!render_text(&result, (struct terminal){.width = 80}, out) || !render_json(&result, out)) {
        abort();
    }
    double total = tally_view(&view).value;
    fclose(out);
    result_release(&result);
    return total;
}

static void export(const struct model *model, const struct export_format *format)
{
    const struct selection everything = {0};
    struct arena arena = {0};
    struct error error = {0};
    struct view view;
    FILE *out = fopen("/dev/null", "we");
    if (!out || !view_open(&view, model, &everything, &arena, &error) ||
        (!format->write(&view, out, &error) && !*error.cause) || fclose(out) != 0) {
        abort();
    }
    arena_release(&arena);
}

static void ask(const struct model *model, const char *question)
{
    struct question_input input = {.model = model, .bounds = model->extent};
    struct buffer answer = {0};
    char *words = strdup(question);
    question_answer(input, input, words, strlen(words) + 1, &answer);
    buffer_release(&answer);
    free(words);
}

void exercise_one_use(const struct model *model, size_t choice)
{
    size_t export_count = 0;
    while (all_exports[export_count]) {
        export_count++;
    }
    choice %= 2 * (COUNT_OF(QUESTIONS) + export_count);
    if (choice < COUNT_OF(QUESTIONS)) {
        ask(model, QUESTIONS[choice]);
    } else if (choice - COUNT_OF(QUESTIONS) < export_count &&
               model->events[EVENT_CPU].largest_value <= MAX_EXPORTED_SAMPLE_NS) {
        export(model, all_exports[choice - COUNT_OF(QUESTIONS)]);
    } else {
        query(model);
    }
}

struct memory_file exercise_file(struct bytes bytes)
{
    struct memory_file file = {.descriptor = memfd_create("input", MFD_CLOEXEC)};
    if (write(file.descriptor, bytes.data, bytes.size) != (ssize_t)bytes.size) {
        abort();
    }
    snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", file.descriptor);
    return file;
}

double exercise(const struct reader *reader, struct bytes bytes)
{
    struct error error = {0};
    struct source *source = source_from_bytes("input", bytes, &error);
    struct model *model = model_create();
    double total = -1;
    seed_offer("profile", bytes.data, bytes.size);
    if (source && reader->recognizes(source_head(source))) {
        if (reader->read(source, model, &error) && model_finish(model)) {
            total = query(model);
        } else if (!*error.cause) {
            abort();
        }
    }
    model_destroy(model);
    source_close(source);
    return total;
}
