#include "analyzer/heap/views/holdings.h"
#include "analyzer/heap/views/routes.h"
#include "analyzer/heap/views/rows.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_CLASSES = 3,
    MAX_PATH_STEPS = 12,
    /* A path goes on to an object that retains this much of its row. */
    PATH_PERCENT = 70,
    /* A class with less of a row than this is not named, unless it is the biggest. */
    CLASS_PERCENT = 5,
    /* A site with less than this of what a row holds of its class cannot explain it. */
    SITE_PERCENT = 10,
};

static const struct column COLUMNS[] = {
    {"retained_bytes", "Retained", UNIT_BYTES, 0},
    {"percent", "Share", UNIT_PERCENT, 0},
    {"objects", "Objects", UNIT_COUNT, COLUMN_OPTIONAL},
    {"name", "Holder", UNIT_NAME, 0},
    {"shared", NULL, UNIT_BOOLEAN, 0},
    {"main_class", NULL, UNIT_NAME, 0},
    {"classes", "mostly", UNIT_TEXT, COLUMN_OWN_LINE},
    {"path", "path  ", UNIT_TEXT, COLUMN_OWN_LINE},
    {"also_held_by", "also held by", UNIT_TEXT, COLUMN_OWN_LINE},
    {"sites", "allocated at (matched by class)", UNIT_TEXT, COLUMN_OWN_LINE},
};

struct class_key {
    uint32_t part;
    uint32_t name;
};

struct class_share {
    uint32_t name;
    uint64_t bytes;
};

/* The biggest first; the rest have 0 bytes. */
struct main_classes {
    struct class_share shares[MAX_CLASSES];
};

struct query {
    const struct heap *heap;
    const struct heap_options *options;
    struct heap_holdings holdings;
    struct main_classes *main_classes; /* by part's id */
    struct heap_routes routes;
    struct arena scratch;
};

static void offer_class(struct main_classes *main, struct class_share share)
{
    for (size_t i = 0; i < MAX_CLASSES; i++) {
        if (share.bytes > main->shares[i].bytes) {
            struct class_share displaced = main->shares[i];
            main->shares[i] = share;
            share = displaced;
        }
    }
}

static bool find_main_classes(struct query *query)
{
    const struct heap_dump *dump = &query->heap->dump;
    struct interner keys = {0};
    ARRAY(uint64_t) bytes = {0};
    query->main_classes = calloc(query->holdings.parts.count + 1, sizeof *query->main_classes);
    bool has_memory = query->main_classes != NULL;
    for (uint32_t object = 0; has_memory && object < dump->graph.object_count; object++) {
        struct class_key key = {query->holdings.id_of[object], heap_class_name_of(dump, object)};
        if (key.part != NO_ID) {
            uint32_t id = interner_add(&keys, &key, sizeof key);
            has_memory = id < bytes.count || (id == bytes.count && ARRAY_APPEND(&bytes, 0));
            if (has_memory) {
                bytes.items[id] += heap_graph_size(&dump->graph, object);
            }
        }
    }
    for (size_t id = 0; has_memory && id < bytes.count; id++) {
        const struct class_key *key = keys.keys.items[id].bytes;
        offer_class(&query->main_classes[key->part],
                    (struct class_share){key->name, bytes.items[id]});
    }
    interner_release(&keys);
    free(bytes.items);
    return has_memory;
}

static size_t count_main_classes(const struct query *query, const struct heap_holding *part)
{
    const struct class_share *shares = query->main_classes[part->id].shares;
    size_t count = 1;
    while (count < MAX_CLASSES && heap_percent(shares[count].bytes, part->bytes) >= CLASS_PERCENT) {
        count++;
    }
    return count;
}

static const char *classes_text(struct query *query, const struct heap_holding *part)
{
    const char *text = "";
    for (size_t i = 0; i < count_main_classes(query, part); i++) {
        struct class_share share = query->main_classes[part->id].shares[i];
        text = arena_format(&query->scratch, "%s%s%s %.0f%%", text, i > 0 ? ", " : "",
                            heap_text(&query->heap->dump, share.name),
                            heap_percent(share.bytes, part->bytes));
    }
    return text;
}

/* Many sites allocate byte[], say. The likeliest is the one nearest in size to what is held. */
static const struct heap_site *likeliest_site(const struct query *query, struct class_share share)
{
    const char *class_name = heap_text(&query->heap->dump, share.name);
    const struct heap_site *best = NULL;
    double best_likeness = 0;
    for (size_t i = 0; i < query->options->site_count; i++) {
        const struct heap_site *site = &query->options->sites[i];
        double ratio = site->bytes / (double)share.bytes;
        if (ratio * 100 >= SITE_PERCENT && fmin(ratio, 1 / ratio) > best_likeness &&
            strcmp(site->class_name, class_name) == 0) {
            best = site;
            best_likeness = fmin(ratio, 1 / ratio);
        }
    }
    return best;
}

static const char *sites_text(struct query *query, const struct heap_holding *part)
{
    const char *text = NULL;
    for (size_t i = 0; i < count_main_classes(query, part); i++) {
        const struct heap_site *site =
            likeliest_site(query, query->main_classes[part->id].shares[i]);
        if (site != NULL) {
            text = arena_format(&query->scratch, "%s%s%s: %s of %s", text ? text : "",
                                text ? "; " : "", site->place,
                                quantity_format(site->bytes, UNIT_BYTES).text,
                                heap_short_name(site->class_name));
        }
    }
    return text;
}

/* The object that `object` refers to and that retains most of the part, or NO_ID. */
static uint32_t heavy_child(const struct query *query, const struct heap_holding *part,
                            uint32_t object)
{
    const struct heap *heap = query->heap;
    const struct heap_graph *graph = &heap->dump.graph;
    for (uint32_t edge = graph->first_edge[object]; edge < graph->first_edge[object + 1]; edge++) {
        uint32_t child = graph->targets[edge];
        if (heap->tree.parent[child] == object && query->holdings.id_of[child] == part->id &&
            heap_percent(heap->tree.retained[child], part->bytes) >= PATH_PERCENT) {
            return child;
        }
    }
    return NO_ID;
}

/* The route to where the part's memory branches out. */
static uint32_t find_route(struct query *query, const struct heap_holding *part, uint32_t *end)
{
    *end = part->biggest;
    for (size_t step = 0; step < MAX_PATH_STEPS; step++) {
        uint32_t child = heavy_child(query, part, *end);
        if (child == NO_ID) {
            break;
        }
        *end = child;
    }
    return heap_route_to(&query->routes, *end);
}

static const char *row_name(struct query *query, const struct heap_holding *part, uint32_t route)
{
    if (part->thread_count == 0) {
        return part->name;
    }
    if (part->thread_count > 1) {
        return arena_format(&query->scratch, "%s in %s threads", part->name,
                            quantity_format(part->thread_count, UNIT_COUNT).text);
    }
    uint32_t thread = heap_route_holder(&query->routes, route);
    return arena_format(&query->scratch, "%s in %s", part->name,
                        heap_holder_name(&query->heap->ownership, thread));
}

static const char *other_holders(struct query *query, const struct heap_holding *part)
{
    const struct heap_ownership *ownership = &query->heap->ownership;
    uint8_t marks = ownership->marks[part->biggest];
    uint32_t sharer = ownership->sharer[part->biggest];
    if (!(marks & HEAP_STATIC) || sharer == NO_ID) {
        return NULL;
    }
    return arena_format(&query->scratch, "%s%s", heap_holder_name(ownership, sharer),
                        marks & HEAP_MORE_SHARERS ? " and others" : "");
}

static bool add_row(struct query *query, const struct heap_holding *part, struct table *table)
{
    uint32_t end;
    uint32_t route = find_route(query, part, &end);
    if (route == NO_ID) {
        return false;
    }
    table_row(table, 0);
    table_number(table, (double)part->bytes);
    table_number(table, heap_percent(part->bytes, query->heap->reachable_bytes));
    table_number(table, part->objects);
    table_text(table, row_name(query, part, route));
    table_number(table, part->is_shared);
    table_text(table, heap_text(&query->heap->dump, query->main_classes[part->id].shares[0].name));
    table_text(table, classes_text(query, part));
    table_text(table, heap_route_text(&query->routes, route, end, &query->scratch));
    table_text(table, other_holders(query, part));
    table_text(table, sites_text(query, part));
    return !query->scratch.failed;
}

bool heap_holders(const struct heap *heap, const struct heap_options *options,
                  struct result *result, struct error *error)
{
    struct query query = {.heap = heap, .options = options, .routes = {.heap = heap}};
    bool has_memory = heap_holdings_find(&query.holdings, heap) && find_main_classes(&query);
    struct table *table = heap_rows_begin(heap, result, TABLE_ROWS, COLUMNS, COUNT_OF(COLUMNS));
    size_t count = query.holdings.parts.count;
    for (size_t i = 0; has_memory && i < heap_rows_shown(options->limit, count); i++) {
        has_memory = add_row(&query, &query.holdings.parts.items[i], table);
    }
    heap_rows_end(result, options->limit, count, "holders");
    heap_routes_release(&query.routes);
    heap_holdings_release(&query.holdings);
    free(query.main_classes);
    arena_release(&query.scratch);
    return has_memory || error_out_of_memory(error);
}
