#include "agent/writer/native_blocks.h"

#include "agent/samplers/native_memory/blocks.h"
#include "agent/samplers/running.h"

#define SHARE_OF_STACKS_FOR_SITES 3

struct native_block {
    struct live_site *site; /* NULL if the entry is free */
    uint32_t serial;
    int64_t born_ns;
    uint64_t size;
    uint64_t count;
};

size_t native_blocks_memory_bytes(const struct native_blocks *native)
{
    return native->account.bytes + native->sites.table.account.bytes +
           (running.native_interval_bytes > 0 ? blocks_memory_bytes() : 0);
}

static void drop(struct native_block *block)
{
    if (block->site != NULL) {
        block->site->tracked--;
        block->site = NULL;
    }
}

static bool has_room_for_site(const struct native_blocks *native)
{
    const struct recording *recording = native->recording;
    return native->sites.stack_bytes < recording->stacks.limit_bytes / SHARE_OF_STACKS_FOR_SITES &&
           native->sites.table.account.bytes <
               (size_t)recording->options->memory_limit_bytes / SHARE_OF_NATIVE_SITES;
}

void native_blocks_track(struct native_blocks *native, const struct event *event,
                         struct stack *stack, const char *thread)
{
    struct block_handle handle = {event->block.index, event->block.serial};
    if (handle.index >= blocks_capacity() || blocks_share_in_use(handle) == 0) {
        return;
    }
    if (native->blocks == NULL) {
        native->blocks =
            memory_allocate(&native->account, blocks_capacity() * sizeof *native->blocks);
    }
    if (!has_room_for_site(native)) {
        /* A stack that is held already takes no more room, unless each thread has a site for it. */
        thread = "";
        stack = live_sites_hold(&native->sites, stack)
                    ? stack
                    : stacks_marker(&native->recording->stacks, MARKER_MEMORY_LIMIT);
    }
    struct native_block *block = &native->blocks[handle.index];
    drop(block);
    *block = (struct native_block){
        live_sites_get(&native->sites, stack, event_extra(event), event->extra_size, thread),
        handle.serial, event->time_ns, event->amount, event->count};
    block->site->tracked++;
}

void native_blocks_write(struct native_blocks *native, int64_t time_ns, bool ends_file)
{
    if (running.native_interval_bytes == 0) {
        return;
    }
    bool is_due = ends_file || time_ns >= native->sites.next_snapshot_ns ||
                  native->sites.file_number != native->recording->dictionary.file_number;
    for (uint32_t i = 0; native->blocks != NULL && i < blocks_capacity(); i++) {
        struct native_block *block = &native->blocks[i];
        double share =
            block->site ? blocks_share_in_use((struct block_handle){i, block->serial}) : 0;
        if (share == 0) {
            drop(block);
        } else if (is_due) {
            live_site_add(block->site, (uint64_t)((double)block->size * share), block->count,
                          time_ns - block->born_ns);
        }
    }
    if (is_due) {
        live_sites_write(&native->sites, native->recording, time_ns, ends_file);
    }
    live_sites_drop_unused(&native->sites);
}

void native_blocks_clear(struct native_blocks *native)
{
    table_clear(&native->sites.table);
    memory_free(&native->account, native->blocks);
}
