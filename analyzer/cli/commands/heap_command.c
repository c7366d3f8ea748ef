#include "analyzer/cli/answer.h"
#include "analyzer/heap/capture.h"
#include "analyzer/heap/hprof/read.h"
#include "analyzer/heap/views/live_sites.h"

#include <limits.h>

enum {
    DEFAULT_LIMIT = 10,
    DEFAULT_HISTOGRAM_LIMIT = 25,
    DEFAULT_DEPTH = 6,
};

enum view_kind {
    HOLDERS,
    CLASSES,
    TREE,
    PATHS,
    DUPLICATES,
    VIEW_COUNT,
};

static const char *const VIEW_NAMES[VIEW_COUNT] = {"holders", "classes", "tree", "paths",
                                                   "duplicates"};
static heap_view *const VIEWS[VIEW_COUNT] = {heap_holders, heap_histogram, heap_tree, heap_paths,
                                             heap_duplicates};

static const struct flag FLAGS[] = {
    {"view", "VIEW", "holders (the default), classes, tree, paths or\nduplicates", 0},
    {"class", "NAME",
     "the class or package for paths, which it makes the\ndefault view, or for classes; repeatable",
     0},
    {"limit", "N", "rows to show; 0 is all", 'n'},
    {"depth", "N", "levels of the tree (default 6; 0 is the most, 100)", 0},
    {"contents", NULL, "show what duplicate strings and arrays contain", 0},
    {"pid", "PID", "dump this running JVM, which pauses it", 'p'},
    {"output", "FILE", "with --pid: keep the dump in this new file", 'o'},
    {0},
};

struct question {
    size_t view;
    size_t pid; /* or 0 */
    struct heap_options options;
};

static bool read_view(const struct arguments *arguments, struct question *question,
                      struct error *error)
{
    struct heap_options *options = &question->options;
    options->classes = arguments_values(arguments, "class", &options->class_count);
    options->shows_contents = arguments_has(arguments, "contents");
    question->view = options->class_count > 0 ? PATHS : HOLDERS;
    if (!arguments_choice(arguments, "view", VIEW_NAMES, VIEW_COUNT, &question->view, error)) {
        return false;
    }
    if (question->view == PATHS && options->class_count == 0) {
        return error_usage(error, "--view paths needs --class");
    }
    if (options->class_count > 0 && question->view != PATHS && question->view != CLASSES) {
        return error_usage(error, "--class goes with --view paths or --view classes");
    }
    if (options->shows_contents && question->view != DUPLICATES) {
        return error_usage(error, "--contents goes with --view duplicates");
    }
    if (arguments_has(arguments, "depth") && question->view != TREE) {
        return error_usage(error, "--depth goes with --view tree");
    }
    options->limit = question->view == CLASSES ? DEFAULT_HISTOGRAM_LIMIT : DEFAULT_LIMIT;
    options->depth = DEFAULT_DEPTH;
    return arguments_count(arguments, "limit", &options->limit, error) &&
           arguments_count(arguments, "depth", &options->depth, error);
}

static bool read_pid(const struct arguments *arguments, struct question *question,
                     struct error *error)
{
    if (!arguments_has(arguments, "pid")) {
        if (arguments_has(arguments, "output")) {
            return error_usage(error, "--output goes with --pid");
        }
        return arguments->operands.count > 0 ||
               error_usage(error, "name a heap dump, or give --pid");
    }
    return arguments_count(arguments, "pid", &question->pid, error) &&
           ((question->pid > 0 && question->pid <= INT_MAX) ||
            error_usage(error, "--pid needs a process id; 'jvmprof ps' lists the JVMs"));
}

static bool is_dump(const char *operand)
{
    struct error ignored = {0}; /* a recording may be a folder, or have a window */
    struct source *source = source_open(operand, &ignored);
    bool is_recognized = source != NULL && hprof_recognizes(source_head(source));
    source_close(source);
    return is_recognized;
}

/* Finds the position of the operand that is the dump. A lone one, maybe a pipe, is not opened. */
static bool find_dump(const struct arguments *arguments, size_t *dump, struct error *error)
{
    size_t count = 0;
    for (size_t i = 0; i < arguments->operands.count && arguments->operands.count > 1; i++) {
        if (is_dump(arguments->operands.items[i])) {
            *dump = i;
            count++;
        }
    }
    return count <= 1 || error_usage(error, "name one heap dump; 'jvmprof diff' compares two");
}

/* Reads all operands but the one at position `dump`. */
static bool read_recordings(struct query *query, struct question *question, size_t dump,
                            struct error *error)
{
    const struct arguments *arguments = query->arguments;
    const char **paths = ARENA_NEW(&query->arena, const char *, arguments->operands.count + 1);
    if (paths == NULL) {
        return error_out_of_memory(error);
    }
    size_t count = 0;
    for (size_t i = 0; i < arguments->operands.count; i++) {
        if (i != dump) {
            paths[count++] = arguments->operands.items[i];
        }
    }
    if (count == 0) {
        return true;
    }
    if (question->view != HOLDERS) {
        return error_usage(error, "only --view holders takes a recording beside the dump");
    }
    struct view view;
    if (!query_open(query, paths, count, 1U << EVENT_LIVE, &view, error)) {
        return false;
    }
    if (!heap_live_sites(&view, &question->options, &query->arena)) {
        return error_out_of_memory(error);
    }
    if (question->options.site_count == 0) {
        result_note(&query->result,
                    "The recording has no live objects, so no sites are shown. They need the "
                    "agent's live=on, and a collection after they were allocated.");
    }
    return true;
}

/* The JVM is paused last, when nothing else can go wrong. */
static bool open_inputs(struct query *query, struct question *question, struct error *error)
{
    if (question->pid == 0) {
        size_t dump = 0;
        if (!find_dump(query->arguments, &dump, error)) {
            return false;
        }
        question->options.source = source_open(query->arguments->operands.items[dump], error);
        return question->options.source != NULL && read_recordings(query, question, dump, error);
    }
    if (!read_recordings(query, question, SIZE_MAX, error)) {
        return false;
    }
    const char *keep_path = arguments_value(query->arguments, "output");
    question->options.source = heap_capture((pid_t)question->pid, keep_path, stderr, error);
    return question->options.source != NULL;
}

static bool answer(struct query *query, struct error *error)
{
    struct question question = {0};
    struct heap heap = {0};
    bool is_answered = read_view(query->arguments, &question, error) &&
                       read_pid(query->arguments, &question, error) &&
                       open_inputs(query, &question, error) &&
                       heap_load(&heap, question.options.source, error) &&
                       VIEWS[question.view](&heap, &question.options, &query->result, error);
    heap_release(&heap);
    source_close(question.options.source);
    return is_answered;
}

const struct command heap_command = {
    .name = "heap",
    .summary = "Say what holds the memory, from a heap dump",
    .usage = "(DUMP | --pid PID) [RECORDING...] [FLAGS]",
    .description =
        "Lists the static fields, threads and other roots that retain the most in an\n"
        "HPROF dump, plain or gzipped. With a recording, each holder also gets the lines\n"
        "that allocated live objects of its classes. 'jvmprof diff' compares two dumps.\n",
    .examples = "  jvmprof heap app.hprof\n"
                "  jvmprof heap --pid 4242 -o app.hprof run.pb.gz\n"
                "  jvmprof heap app.hprof --class com.example.Session\n"
                "  jvmprof heap app.hprof --view duplicates --contents\n",
    .flags = {FLAGS, OUTPUT_FLAGS},
    .answer = answer,
};
