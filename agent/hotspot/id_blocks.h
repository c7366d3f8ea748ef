/*
 * JDK 8 keeps a class loader's jmethodIDs in a list of small blocks, and walks the whole list to
 * add each id. Giving ids to every class is then quadratic, unless there is room near the head.
 */
#ifndef AGENT_HOTSPOT_ID_BLOCKS_H
#define AGENT_HOTSPOT_ID_BLOCKS_H

#include <jni.h>
#include <stdbool.h>

/* Finds the list, and checks its shape. Returns false if this is JDK 8 and that failed. */
bool id_blocks_learn(JNIEnv *env);

/* Makes room for the ids of the class's methods. Any thread may call it, on any JDK. */
void id_blocks_make_room(jclass class);

#endif
