#include "analyzer/heap/hprof/read.h"
#include "analyzer/input/other_formats.h"

#include "analyzer/heap/hprof/contents.h"
#include "analyzer/heap/hprof/draft.h"
#include "base/units.h"

/* With these, objects and roots together, and references and roots together, fit in 32 bits. */
#define MAX_OBJECTS UINT32_C(1000000000)
#define MAX_REFERENCES UINT32_C(3000000000)
#define MAX_ROOTS UINT32_C(100000000)

bool hprof_recognizes(struct bytes head)
{
    size_t size = sizeof HPROF_MAGIC - 1;
    return head.size >= size && memcmp(head.data, HPROF_MAGIC, size) == 0;
}

static bool add_root(struct draft *draft, const struct hprof_record *record)
{
    struct draft_root root = {record->id, NO_ID, NO_ID, record->tag};
    if (record->tag != HPROF_ROOT_JNI_GLOBAL && record->size >= 4) {
        root.thread = (uint32_t)hprof_number(record->body, 4);
        root.detail = record->size > 4 ? (uint32_t)hprof_number(record->body + 4, 4) : NO_ID;
    }
    return ARRAY_APPEND(&draft->roots, root);
}

static bool add_record(struct draft *draft, const struct hprof_record *record)
{
    if (!record->in_heap) {
        return hprof_symbols_add(&draft->symbols, record);
    }
    if (!hprof_record_is_object(record)) {
        return add_root(draft, record);
    }
    if (draft->ids.count % HPROF_BOOKMARK_STRIDE == 0 &&
        !ARRAY_APPEND(&draft->dump->bookmarks, hprof_scanner_position(&draft->scanner))) {
        return false;
    }
    switch (record->tag) {
    case HPROF_INSTANCE:
        return draft_add_instance(draft, record);
    case HPROF_CLASS:
        return draft_add_class(draft, record);
    default:
        return draft_add_array(draft, record);
    }
}

static bool read_records(struct draft *draft, const char *path, struct error *error)
{
    struct hprof_record record;
    while (hprof_scanner_next(&draft->scanner, &record)) {
        if (!add_record(draft, &record)) {
            return error_out_of_memory(error);
        }
        if (draft->ids.count > MAX_OBJECTS || draft->target_ids.count > MAX_REFERENCES ||
            draft->roots.count > MAX_ROOTS) {
            return error_set(error, path,
                             "the dump is past the limit of 1 billion objects, 3 billion "
                             "references or 100 million roots");
        }
    }
    return true;
}

static const char *fault_of(const struct draft *draft)
{
    return draft->scanner.state == HPROF_CUT_OFF ? "cut off" : "damaged";
}

static bool warn_of_faults(struct draft *draft, const char *damage)
{
    bool has_memory = true;
    if (!draft->dump->is_complete) {
        has_memory = draft_warn(
            draft,
            "The dump is %s after %s, so objects and roots are missing. A holder may lack objects, "
            "or have some that it really shares. What nothing refers to is listed under "
            "[holder missing from the file].",
            fault_of(draft),
            quantity_format((double)draft->scanner.record_offset, UNIT_BYTES).text);
    }
    if (has_memory && damage != NULL) {
        has_memory = draft_warn(draft, "The file cannot be trusted in full: %s.", damage);
    }
    if (has_memory && draft->unknown_count > 0) {
        has_memory = draft_warn(draft,
                                "The dump does not describe the class of %s objects. They are "
                                "listed as [unknown], and their references are lost.",
                                quantity_format(draft->unknown_count, UNIT_COUNT).text);
    }
    return has_memory;
}

static bool read_file(struct draft *draft, struct source *source, struct error *error)
{
    const char *path = source_path(source);
    if (!hprof_scanner_open(&draft->scanner, source) || !draft_begin_classes(draft)) {
        return error_out_of_memory(error);
    }
    draft->symbols.id_size = draft->scanner.id_size;
    draft->dump->time_ms = draft->scanner.time_ms;

    struct progress progress = progress_start("Reading the dump", source_file_size(source));
    source_report_to(source, &progress, 0);
    bool is_read = read_records(draft, path, error);
    source_report_to(source, NULL, 0);
    progress_finish(&progress);
    if (!is_read) {
        return false;
    }
    draft->dump->is_complete = draft->scanner.state == HPROF_COMPLETE;
    if (draft->ids.count == 0) {
        return draft->dump->is_complete
                   ? error_set(error, path, "the dump has no objects")
                   : error_set(error, path, "the dump is %s before its first object",
                               fault_of(draft));
    }
    return warn_of_faults(draft, source_damage(source)) || error_out_of_memory(error);
}

static bool finish(struct draft *draft)
{
    struct progress progress = progress_start("Linking objects", draft->ids.count);
    bool has_memory =
        hprof_addresses_index(&draft->addresses, draft->ids.items, (uint32_t)draft->ids.count) &&
        draft_warn_of_cut_arrays(draft) && draft_measure(draft) && draft_link(draft, &progress) &&
        draft_add_roots(draft) && draft_warn_of_virtual_threads(draft);
    progress_finish(&progress);
    return has_memory;
}

bool hprof_read(struct heap_dump *dump, struct source *source, struct error *error)
{
    *dump = (struct heap_dump){0};
    if (!hprof_recognizes(source_head(source))) {
        const char *other = other_format_of(source_head(source));
        return error_set(error, source_path(source), "%s",
                         other ? other : "not a heap dump in HPROF format");
    }
    struct draft draft = {.dump = dump};
    bool is_read =
        read_file(&draft, source, error) && (finish(&draft) || error_out_of_memory(error));
    draft_release(&draft);
    return is_read;
}
