/* Pushes what is new in files and folders. */
#ifndef ANALYZER_PUSH_PASS_H
#define ANALYZER_PUSH_PASS_H

#include "analyzer/push/pusher.h"

/* One pass. It stops at the first request that is neither accepted nor refused, and gives that
 * outcome and its cause; else it gives DELIVERY_ACCEPTED. */
enum delivery pusher_run(struct pusher *pusher, const char *const *paths, size_t path_count,
                         struct error *error);

#endif
