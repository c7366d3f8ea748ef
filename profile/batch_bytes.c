#include "profile/batch_bytes.h"

#include <stdlib.h>

#define FIRST_CAPACITY 1024

bool batch_bytes_reserve(struct batch_bytes *bytes, size_t more)
{
    if (bytes->data != NULL && bytes->size + more <= bytes->capacity) {
        return true;
    }
    size_t capacity = FIRST_CAPACITY + more + bytes->size + bytes->size / 2;
    uint8_t *data = realloc(bytes->data, capacity);
    if (data == NULL) {
        return false;
    }
    bytes->data = data;
    bytes->capacity = capacity;
    return true;
}
