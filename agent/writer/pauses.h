#ifndef AGENT_WRITER_PAUSES_H
#define AGENT_WRITER_PAUSES_H

#include "agent/hotspot/collector.h"
#include "agent/writer/recording.h"

/* Adds a GC pause to the batch: in full for our reader, and as a Sample for pprof's. */
void pause_write(struct recording *recording, const struct pause *pause);

#endif
