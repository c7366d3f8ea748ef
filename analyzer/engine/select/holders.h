/* Who held the lock while a thread waited, and where. The agent samples holders apart from waits,
 * so a wait gets the holder that was seen nearest to it at the same line. */
#ifndef ANALYZER_ENGINE_SELECT_HOLDERS_H
#define ANALYZER_ENGINE_SELECT_HOLDERS_H

#include "analyzer/engine/select/cursor.h"

struct holders;

/* They live in the arena. NULL if memory ran out. */
const struct holders *holders_of(const struct view *view, struct arena *arena);

/* For an event of EVENT_LOCK: the position of its RECORD_LOCK_HOLDER plus one, or 0. */
size_t holders_find(const struct holders *holders, size_t event);

/* "billing at Ledger.flush:41" for such a number, and "" for 0. Holders of one pool share its name.
 */
const char *holders_name(const struct holders *holders, size_t holder, struct arena *arena);

#endif
