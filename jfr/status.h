/* Why a part of a Flight Recorder file could not be read, and the limits behind some reasons. */
#ifndef JFR_STATUS_H
#define JFR_STATUS_H

#define JFR_MAX_NESTING 16      /* of values within values, and of metadata elements */
#define JFR_MAX_TYPES 65536     /* in one chunk */
#define JFR_MAX_FIELDS 1024     /* in one type */
#define JFR_MAX_NAME_LENGTH 255 /* of a type or a field; a longer name is cut */

enum jfr_status {
    JFR_OK,
    JFR_NO_MEMORY,
    JFR_NOT_A_CHUNK,
    JFR_VERSION_TOO_OLD,
    JFR_VERSION_TOO_NEW,
    JFR_NO_CLOCK,
    JFR_NO_METADATA,
    JFR_BAD_METADATA,
    JFR_PAST_LIMIT,
};

/* Returns a static clause, such as "its metadata is damaged", to follow a file's name. */
const char *jfr_status_text(enum jfr_status status);

#endif
