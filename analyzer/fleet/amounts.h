/* A file's summary in the cache: for each metric, the self and the total of every method. */
#ifndef ANALYZER_FLEET_AMOUNTS_H
#define ANALYZER_FLEET_AMOUNTS_H

#include "analyzer/engine/select/metric.h"
#include "analyzer/fleet/database.h"
#include "profile/wire.h"

/* Walks one list of a summary. */
struct amounts {
    int64_t recorded_ns;
    double whole; /* of all samples */
    struct wire list;
    uint64_t name; /* an id of the table `names`; they rise */
    uint64_t amount;
};

/* The name's id in the table `names`, to which it is added if need be. */
int64_t amounts_name_id(struct database *cache, const char *name);

/* The string under which the cache knows a function. */
uint32_t amounts_name_of(const struct model *model, uint32_t function);

/* Replaces the file's summary by that of the finished model. */
void amounts_store(struct database *cache, int64_t file, const struct model *model);

/* False if the file did not record the metric. The list lasts until the cache's next statement. */
bool amounts_open(struct amounts *amounts, struct database *cache, int64_t file, enum metric metric,
                  bool uses_totals);

/* Moves `name` and `amount` to the next method. */
static inline bool amounts_next(struct amounts *amounts)
{
    uint64_t gap = 0;
    bool has_next = wire_varint(&amounts->list, &gap) == WIRE_OK &&
                    wire_varint(&amounts->list, &amounts->amount) == WIRE_OK;
    amounts->name += gap;
    return has_next;
}

#endif
