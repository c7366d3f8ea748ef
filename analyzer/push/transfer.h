/* Pushes one recording. */
#ifndef ANALYZER_PUSH_TRANSFER_H
#define ANALYZER_PUSH_TRANSFER_H

#include "analyzer/push/pusher.h"

/* Pushes the rest of one recording, of which the pusher's ledger is open. */
enum delivery pusher_push_stream(struct pusher *pusher, struct recording_stream *stream,
                                 struct file_state file, struct error *error);

#endif
