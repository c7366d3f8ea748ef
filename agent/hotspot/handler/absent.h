/* The offset, size or constant of a name that this JVM does not have. */
#ifndef AGENT_HOTSPOT_HANDLER_ABSENT_H
#define AGENT_HOTSPOT_HANDLER_ABSENT_H

#define ABSENT (-1)

#endif
