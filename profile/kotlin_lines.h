/* Kotlin numbers the code of an inline function with lines past the end of the calling file. The
 * class's source map (JSR 45) leads back to the line of the call. Nothing here allocates. */
#ifndef PROFILE_KOTLIN_LINES_H
#define PROFILE_KOTLIN_LINES_H

#include <stdint.h>

/* The line of the class's own file that `line` stands for. 0 for inlined code whose call the map
 * does not give. A text that is no map of Kotlin's leaves the line as it is. */
int32_t kotlin_source_line(const char *source_map, int32_t line);

#endif
