/* Turns the JVM's spelling of names into the one that recordings use. Nothing here allocates. */
#ifndef PROFILE_JAVA_NAMES_H
#define PROFILE_JAVA_NAMES_H

#include <stddef.h>

/*
 * Both functions write a NUL-terminated, valid UTF-8 string into `out`, cut at a character to fit
 * `capacity` (at least 1), and return its length.
 */

/* Takes modified or plain UTF-8. NUL, lone surrogates and invalid bytes become U+FFFD. */
size_t java_text_to_utf8(char *out, size_t capacity, const char *text, size_t length);

/*
 * Takes a class's internal name ("java/util/Map$Entry"), dotted name or descriptor ("[[I",
 * "Ljava/lang/String;") and gives its name in source form ("int[][]"). Lambdas, proxies, reflection
 * accessors and hidden classes lose the part that differs from run to run.
 */
size_t java_class_name(char *out, size_t capacity, const char *name, size_t length);

#endif
