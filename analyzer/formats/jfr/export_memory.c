/* Writes the levels of the process's memory. Of several JVMs, it takes the one that `memory` shows.
 */
#include <string.h>

#include "analyzer/engine/reports/memory/levels.h"
#include "analyzer/formats/jfr/export.h"
#include "profile/format.h"

#define UNDEFINED INT64_MIN /* the JDK shows it as N/A */

static void add_resident(struct jfr_output *output, struct level resident)
{
    int64_t peak = 0;

    for (size_t i = 0; i < resident.count; i++) {
        const struct gauge *reading = &resident.readings[i];
        peak = reading->value > peak ? reading->value : peak;
        jfr_writer_event(output->writer, JFR_RESIDENT_SET_SIZE);
        JFR_WRITE(output->writer, export_ticks(output, reading->time_ns), reading->value, peak);
    }
}

static void add_direct_buffers(struct jfr_output *output, struct level buffers)
{
    for (size_t i = 0; i < buffers.count; i++) {
        jfr_writer_event(output->writer, JFR_DIRECT_BUFFER_STATISTICS);
        JFR_WRITE(output->writer, export_ticks(output, buffers.readings[i].time_ns), UNDEFINED,
                  UNDEFINED, UNDEFINED, buffers.readings[i].value);
    }
}

static bool is_of_memory(const char *name)
{
    static const char *const STARTS[] = {"memory.", GAUGE_TRACKED_PREFIX, GAUGE_HOST_AVAILABLE,
                                         GAUGE_CGROUP_MEMORY, GAUGE_CGROUP_MEMORY_LIMIT};

    for (size_t i = 0; i < COUNT_OF(STARTS); i++) {
        if (strncmp(name, STARTS[i], strlen(STARTS[i])) == 0) {
            return strcmp(name, GAUGE_RESIDENT) != 0;
        }
    }
    return false;
}

static void add_series(struct jfr_output *output, const char *name, uint32_t process)
{
    gauge_series series = model_gauges(output->model, name);

    for (size_t i = 0; i < series.count; i++) {
        const struct gauge *gauge = &series.items[i];
        if (gauge->process == process && level_is_in_window(output->view, gauge)) {
            int64_t key = export_text(output, JFR_SYMBOL, name);
            jfr_writer_event(output->writer, JFR_MEMORY_LEVEL);
            JFR_WRITE(output->writer, export_ticks(output, gauge->time_ns), key, gauge->value);
        }
    }
}

void export_memory(struct jfr_output *output)
{
    const struct interner *names = &output->model->gauge_names;
    struct arena arena = {0};
    struct memory_levels levels = memory_levels_of(output->view, &arena);

    add_resident(output, levels.resident);
    add_direct_buffers(output, levels.parts[PART_DIRECT_BUFFERS]);
    for (size_t id = 0; id < names->keys.count && levels.jvm_count > 0; id++) {
        if (is_of_memory(names->keys.items[id].bytes)) {
            add_series(output, names->keys.items[id].bytes, levels.process);
        }
    }
    output->failed |= arena.failed;
    arena_release(&arena);
}
