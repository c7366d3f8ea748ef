/* The process's CPU time, to hold the CPU samples against. */
#ifndef ANALYZER_ENGINE_MODEL_PROCESS_CPU_H
#define ANALYZER_ENGINE_MODEL_PROCESS_CPU_H

#include "analyzer/engine/model/model.h"

/* JFR's loads leave out the start and the end of a recording, but its samples do not. So each JVM's
 * mean load stands for all of its recorded time in the window. NAN if there is no load. The model's
 * spans must be joined. */
double process_cpu_estimate_ns(const struct model *model, struct span window);

#endif
