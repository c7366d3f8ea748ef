/* All that the inputs hold, whatever their format. Readers fill it through builder.h, and queries
 * read it. Nothing in engine/ does I/O or needs more than libc.
 *
 * Times are nanoseconds on one clock: since the epoch if `has_epoch`, else from any origin. A field
 * marked "string" is an id for model_text. Id 0 of every kind stands for "none" or "unknown". */
#ifndef ANALYZER_ENGINE_MODEL_MODEL_H
#define ANALYZER_ENGINE_MODEL_MODEL_H

#include "analyzer/engine/model/events.h"
#include "analyzer/engine/model/gauges.h"
#include "analyzer/engine/model/gc.h"
#include "analyzer/engine/model/labels.h"
#include "analyzer/engine/model/records.h"
#include "analyzer/engine/model/request_stats.h"
#include "analyzer/engine/model/wanted_time.h"
#include "base/arena.h"
#include "base/interner.h"
#include "base/key_index.h"

enum function_kind {
    FUNCTION_PLAIN, /* from a tool that does not say */
    FUNCTION_JAVA,
    FUNCTION_NATIVE,
    FUNCTION_STUB,   /* code that the JVM generated and that is no Java method */
    FUNCTION_MARKER, /* in brackets; at the root end it says that the stack is incomplete */
};

/* The marker that stands for the root end of a stack that was too deep. */
#define TRUNCATED_FRAME_NAME "[truncated]"

/* Overloads are separate functions with one name, and so are a method's versions in two builds. */
struct function {
    uint32_t name;       /* string: java.util.HashMap.put */
    uint32_t file;       /* string */
    uint32_t binary;     /* string: its jar, module or native library */
    uint32_t kind;       /* enum function_kind */
    uint32_t signature;  /* string: the JVM's descriptor, such as (ILjava/lang/String;)V */
    uint32_t first_line; /* the lowest that has code; 0 if unknown */
    uint32_t code;       /* for model_code_at */
};

/* How a function is shown. All are strings. */
struct spelling {
    uint32_t name;      /* as in its source, which for Java is function.name */
    uint32_t long_name; /* with its parameter types, if they are known */
    uint32_t scope;     /* its class or namespace as in its source; 0 if function.name has it */
};

/* A source file that a report carries. */
struct kept_source {
    uint32_t function;
    uint32_t path; /* string */
    uint32_t text; /* string */
};

struct code_line {
    uint32_t number;
    uint32_t hash; /* see LINE_SHAPE_MASK */
};

/* What finds a Java method and its lines again in another build. */
struct code {
    uint32_t fingerprint; /* of its bytecode; 0 if unknown */
    uint32_t line_count;
    struct code_line lines[]; /* by rising number */
};

/* In a comparison, these mark a line or a name of the earlier build that means other code now. */
#define EARLIER_SUFFIX " (earlier)"
#define EARLIER_LINE_BIT (UINT32_C(1) << 31)

struct frame {
    uint32_t function;
    uint32_t line; /* 0 if unknown */
};

/* Stands in a stack of which a selection leaves nothing. */
enum {
    HIDDEN_FRAME = 1
};

struct stack {
    const uint32_t *frames; /* leaf first */
    size_t depth;
};

struct thread {
    uint32_t name; /* string */
    uint32_t process;
    uint32_t os_id;
    bool is_java;
    int64_t start_ns; /* 0 if it is older than the input */
    int64_t end_ns;   /* 0 if it outlives the input */
};

/* One of our recordings. JVMs of one program are replicas of each other. */
struct recorded_jvm {
    struct span span;
    uint32_t program;         /* below MAX_PROGRAMS; further programs count as the last */
    uint32_t main;            /* string: its main class or jar */
    uint32_t pid;             /* string */
    uint32_t unsampled_kinds; /* a bit for each kind of event whose sampler was off, or missing */
};

enum {
    MAX_PROGRAMS = 64
};

struct live_snapshot {
    int64_t time_ns;
    int64_t
        until_ns; /* the process's next of this kind, or the start of a process that follows it */
    uint32_t process;
    enum event_kind kind;
};

struct fact {
    uint32_t key;   /* string: see profile/format.h */
    uint32_t value; /* string */
};

struct loss {
    int64_t time_ns;
    uint32_t reason; /* string */
    uint64_t count;
};

struct unparsed_line {
    uint32_t path; /* string */
    uint32_t text; /* string */
    uint64_t number;
};

/* What a warning or an answer is about: a bit for each kind of event, and one for requests. */
#define TOPIC_OF(kind) (1U << (kind))
#define TOPIC_GC TOPIC_OF(EVENT_GC_PAUSE)
#define TOPIC_REQUESTS TOPIC_OF(EVENT_KIND_COUNT)
#define ALL_TOPICS UINT32_MAX

/* What is left of an input whose like events were merged. */
struct thinned {
    struct span window;           /* no merged event has members on both sides of one of its ends */
    int64_t step_ns;              /* of the figures of requests; 0 if they are as in the input */
    uint32_t whole_request_count; /* the requests with lower ids have their own samples */
    uint32_t kinds;               /* a bit for each kind of event of which some were merged */
    bool is_thinned;
    bool has_only_sums;
    bool keeps_threads;
};

/* What queries derive from a finished model and keep for the next, as it takes long and depends on
 * no selection. The model's copies share it. */
struct model_memo {
    const struct model *model; /* the one that owns it */
    struct arena arena;
    const struct causes *causes; /* or NULL */
};

struct model {
    struct interner strings;
    struct interner functions;
    struct interner codes;
    struct interner frames;
    struct interner stacks;
    struct interner contexts;
    struct interner processes;
    struct interner thread_keys;
    struct key_index request_keys;
    struct interner gauge_names;
    ARRAY(struct thread) threads;
    ARRAY(struct spelling) spellings; /* by function, once the model is finished */
    ARRAY(struct kept_source) sources;

    struct events events[EVENT_KIND_COUNT];
    ARRAY(struct live_snapshot) snapshots;
    ARRAY(struct gc_pause) pauses;
    ARRAY(struct gc_phase) phases;
    ARRAY(struct record) records[RECORD_KIND_COUNT];
    ARRAY(struct request_stats) request_stats;
    ARRAY(struct latency_count) latency_counts;
    ARRAY(gauge_series) gauges; /* by their id in `gauge_names` */

    ARRAY(struct span) spans; /* when something was recording; sorted and apart once finished */
    struct span extent;       /* from the first span's start to the last one's end */
    ARRAY(struct span) process_spans; /* by process; one with no span has its start after its end */
    ARRAY(struct recorded_jvm) jvms;  /* they may overlap */

    ARRAY(struct fact) facts;
    ARRAY(struct loss) losses;
    struct interner warnings;                   /* sentences */
    ARRAY(uint32_t) warning_topics;             /* of each warning */
    ARRAY(struct unparsed_line) unparsed_lines; /* the first few */
    uint64_t unparsed_line_count;
    size_t file_count;
    struct thinned thinned;
    struct model_memo *memo;

    unsigned wanted_events; /* a bit for each event_kind that the command will use */
    struct wanted_time wanted_time;
    struct thinning *thinning; /* while it is read, if the command lets like events be merged */
    uint32_t process;          /* the one being read */
    void *reader_state;        /* the current reader's own; NULL at its first file */

    const char *wanted_type; /* while it is read: a file's sample type that --metric names */
    uint32_t offered_types;  /* string: those of a file that lacks it */

    uint32_t request_count; /* ids of requests are below it, once the model is finished */
    bool has_wanted_type;
    bool has_epoch;
    bool lacks_details;    /* samples from outside the wanted time were skipped */
    bool has_unread_time;  /* and so was all else of some other time */
    bool is_untimed;       /* some input has totals without times, so it has no windows */
    bool shows_signatures; /* methods go by their long names */
    bool has_gc_log;
    bool has_pause_log;   /* one that would show a pause */
    bool may_lack_pauses; /* a log is incomplete, and a warning says how */
    bool failed;          /* memory ran out */
};

static inline const char *model_text(const struct model *model, uint32_t string)
{
    return model->strings.keys.items[string].bytes;
}

static inline const struct function *model_function_at(const struct model *model, uint32_t id)
{
    return model->functions.keys.items[id].bytes;
}

static inline const struct code *model_code_at(const struct model *model, uint32_t id)
{
    return model->codes.keys.items[id].bytes;
}

static inline size_t code_size(size_t line_count)
{
    return sizeof(struct code) + line_count * sizeof(struct code_line);
}

static inline const struct frame *model_frame_at(const struct model *model, uint32_t id)
{
    return model->frames.keys.items[id].bytes;
}

static inline const struct function *model_function_of(const struct model *model, uint32_t frame)
{
    return model_function_at(model, model_frame_at(model, frame)->function);
}

static inline struct spelling model_spelling(const struct model *model, uint32_t function)
{
    uint32_t name = model_function_at(model, function)->name;
    return function < model->spellings.count ? model->spellings.items[function]
                                             : (struct spelling){name, name, 0};
}

/* The string under which a function is shown. */
static inline uint32_t model_shown_name(const struct model *model, uint32_t function)
{
    struct spelling spelling = model_spelling(model, function);
    return model->shows_signatures ? spelling.long_name : spelling.name;
}

/* For showing. Code that looks for a certain method uses model_jvm_name. */
static inline const char *model_method_name(const struct model *model, uint32_t frame)
{
    return model_text(model, model_shown_name(model, model_frame_at(model, frame)->function));
}

static inline const char *model_jvm_name(const struct model *model, uint32_t frame)
{
    return model_text(model, model_function_of(model, frame)->name);
}

static inline struct stack model_stack_at(const struct model *model, uint32_t id)
{
    const struct interned *key = &model->stacks.keys.items[id];
    return (struct stack){key->bytes, key->size / sizeof(uint32_t)};
}

static inline const struct context *model_context_at(const struct model *model, uint32_t id)
{
    return model->contexts.keys.items[id].bytes;
}

/* context_label, but that the key `thread` gives the thread's name. */
static inline uint32_t model_label(const struct model *model, const struct context *context,
                                   uint32_t key)
{
    return key == KEY_THREAD ? model->threads.items[context->thread].name
                             : context_label(context, key);
}

/* Whether the samples that have the request's id are all its own, and all that it had. */
static inline bool model_has_samples_of(const struct model *model, const struct record *request)
{
    return !model->thinned.is_thinned || request->request < model->thinned.whole_request_count;
}

/* The id of this text, or NO_ID if nothing in the model has it. */
uint32_t model_find_string(const struct model *model, const char *text);

/* The series of that name, owned by the model; empty if there is none. */
gauge_series model_gauges(const struct model *model, const char *name);

/* A frame together with its model, where two models may meet. */
struct frame_reference {
    const struct model *model; /* NULL for no frame */
    uint32_t frame;
};

/* The fact's value, owned by the model; NULL if there is none. */
const char *model_fact(const struct model *model, const char *key);

/* Whether the input has requests, or may have them in the time that was not read. */
bool model_has_requests(const struct model *model);

/* Whether the fact says "on", and some of the input's time was not read. */
bool model_may_have_unread(const struct model *model, const char *switch_fact);

/* The fact as a number; 0 if there is none. */
int64_t model_fact_number(const struct model *model, const char *key);

/* How much of `window` was being recorded by anything. */
int64_t model_covered_ns(const struct model *model, struct span window);

/* The same, but JVMs that ran side by side each count. */
int64_t model_jvm_time_ns(const struct model *model, struct span window);

/* The same, but of JVMs side by side only the replicas of one program each count. Rates are divided
 * by this, and so are per replica, while those of different programs add up. */
int64_t model_recorded_ns(const struct model *model, struct span window);

/* The same, without the recordings that did not sample `kind`, unless none did. */
int64_t model_sampled_ns(const struct model *model, struct span window, enum event_kind kind);

/* Whether `window` has recordings, and none of them sampled `kind`. */
bool model_had_sampler_off(const struct model *model, struct span window, enum event_kind kind);

/* Sets `examples` to the first JVM of each program in `window`, and returns their number. */
size_t model_programs(const struct model *model, struct span window,
                      const struct recorded_jvm *examples[MAX_PROGRAMS]);

/* Whether JVMs ran side by side in `window`, of one program or of several. */
bool model_has_replicas(const struct model *model, struct span window);

/* The time that both spans contain. If there is none, it does not end after it starts. */
static inline struct span span_intersection(struct span first, struct span second)
{
    return (struct span){first.start_ns > second.start_ns ? first.start_ns : second.start_ns,
                         first.end_ns < second.end_ns ? first.end_ns : second.end_ns};
}

/* The length of the time that both spans contain. */
static inline int64_t span_overlap(struct span first, struct span second)
{
    struct span both = span_intersection(first, second);
    return both.end_ns > both.start_ns ? both.end_ns - both.start_ns : 0;
}

#endif
