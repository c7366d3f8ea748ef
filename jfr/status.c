#include "jfr/status.h"

#define QUOTE(number) #number
#define TEXT_OF(number) QUOTE(number)

const char *jfr_status_text(enum jfr_status status)
{
    switch (status) {
    case JFR_OK:
        break;
    case JFR_NO_MEMORY:
        return "there is not enough memory to read it";
    case JFR_NOT_A_CHUNK:
        return "it has no complete JFR header";
    case JFR_VERSION_TOO_OLD:
        return "it is in JFR format 0.9 (Oracle JDK 7 and 8), which is not supported; open it in "
               "JDK Mission Control, or record with OpenJDK 8u262 or later";
    case JFR_VERSION_TOO_NEW:
        return "its JFR format is newer than 2.x, which is the last one supported";
    case JFR_NO_CLOCK:
        return "its header has no valid clock: it is damaged, or the JVM ended before finishing it";
    case JFR_NO_METADATA:
        return "it ends before the metadata that describes its events: it was cut off, or the JVM "
               "ended before finishing it";
    case JFR_BAD_METADATA:
        return "the metadata that describes its events is damaged";
    case JFR_PAST_LIMIT:
        return "its metadata passes a limit: " TEXT_OF(JFR_MAX_TYPES) " types, " TEXT_OF(
            JFR_MAX_FIELDS) " fields in a type, or " TEXT_OF(JFR_MAX_NESTING) " levels of nesting";
    }
    return "it was read";
}
