#include "analyzer/engine/reports/questions/words.h"

#include <string.h>

enum {
    MAX_WORDS = 256
};

bool words_parse(struct arguments *arguments, const struct flag *const *lists, size_t list_count,
                 char *words, size_t size, struct error *error)
{
    if (size == 0 || words[size - 1] != '\0') {
        return error_set(error, NULL, "the question is cut off");
    }
    char *starts[MAX_WORDS + 1] = {0};
    int count = 0;
    for (char *word = words; word < words + size; word += strlen(word) + 1) {
        if (count == MAX_WORDS) {
            return error_set(error, NULL, "the question has more than %d words", MAX_WORDS);
        }
        starts[count++] = word;
    }
    bool is_parsed = arguments_parse(arguments, lists, list_count, count, starts, error);
    arguments->after_dashes = NULL; /* it would point into `starts` */
    return is_parsed;
}
