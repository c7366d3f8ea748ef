/* Gives a chunk's strings, classes, methods, frames and threads their ids in the model. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/formats/jfr/merge.h"
#include "profile/java_names.h"

#define OS_THREAD_ID_BITS 24

typedef uint32_t converter(struct merge *merge, struct jfr_value value);

/* Converts each constant once, and caches the result. The constant's memo is the index of the cache
 * entry, plus one. The entry also names the converter, as a damaged file can use one constant as
 * several things. */
static uint32_t remembered(struct merge *merge, struct jfr_value value, converter *convert)
{
    struct jfr_constant *constant = value.constant;
    size_t index = constant ? (size_t)constant->memo - 1 : SIZE_MAX;

    if (index < merge->memos.count && merge->memos.items[index].constant == constant &&
        merge->memos.items[index].convert == convert) {
        return merge->memos.items[index].id;
    }
    struct memo memo = {constant, convert, convert(merge, value)};
    if (constant && ARRAY_APPEND(&merge->memos, memo)) {
        constant->memo = (uint32_t)merge->memos.count;
    }
    return memo.id;
}

static uint32_t convert_string(struct merge *merge, struct jfr_value value)
{
    char raw[JFR_TEXT_SIZE];
    char text[JFR_TEXT_SIZE];
    size_t length = jfr_value_text(value, raw, sizeof(raw));

    length = java_text_to_utf8(text, sizeof(text), raw, length);
    return model_string_sized(merge->model, text, length);
}

uint32_t merge_string(struct merge *merge, struct jfr_value text)
{
    return remembered(merge, text, convert_string);
}

static uint32_t convert_class_name(struct merge *merge, struct jfr_value class_value)
{
    char raw[JFR_TEXT_SIZE];
    char name[JFR_TEXT_SIZE];
    size_t length = jfr_value_text(jfr_value_member(class_value, "name"), raw, sizeof(raw));

    length = java_class_name(name, sizeof(name), raw, length);
    return model_string_sized(merge->model, name, length);
}

uint32_t merge_class_name(struct merge *merge, struct jfr_value class_value)
{
    return remembered(merge, class_value, convert_class_name);
}

static uint32_t convert_module_name(struct merge *merge, struct jfr_value module)
{
    return merge_string(merge, jfr_value_member(module, "name"));
}

static uint32_t convert_package_module(struct merge *merge, struct jfr_value package)
{
    return remembered(merge, jfr_value_member(package, "module"), convert_module_name);
}

static uint32_t convert_java_method(struct merge *merge, struct jfr_value method)
{
    struct model *model = merge->model;
    struct jfr_value class_value = jfr_value_member(method, "type");
    const char *class_name = model_text(model, merge_class_name(merge, class_value));
    const char *method_name =
        model_text(model, merge_string(merge, jfr_value_member(method, "name")));
    struct function function = {.kind = FUNCTION_JAVA};
    char name[2 * JFR_TEXT_SIZE];

    if (method_name[0] == '\0') {
        method_name = "[unknown method]";
    }
    if (class_name[0] == '\0') {
        function.kind = method_name[0] == '[' ? FUNCTION_MARKER : FUNCTION_STUB;
        function.name = model_string(model, method_name);
    } else {
        snprintf(name, sizeof(name), "%s.%s", class_name, method_name);
        function.name = model_string(model, name);
        function.signature = merge_string(merge, jfr_value_member(method, "descriptor"));
    }
    function.binary =
        remembered(merge, jfr_value_member(class_value, "package"), convert_package_module);
    return model_function(model, function);
}

uint32_t merge_java_method(struct merge *merge, struct jfr_value method)
{
    return remembered(merge, method, convert_java_method);
}

/* async-profiler, and those that follow it, put the library where the class would be. */
static uint32_t convert_native_function(struct merge *merge, struct jfr_value method)
{
    struct jfr_value library = jfr_value_member(method, "type");
    uint32_t path =
        merge->writer == WRITER_JVMPROF
            ? remembered(merge, jfr_value_member(library, "package"), convert_package_module)
            : 0;
    struct function function = {
        .name = merge_string(merge, jfr_value_member(method, "name")),
        .binary = path ? path : merge_string(merge, jfr_value_member(library, "name")),
        .kind = FUNCTION_NATIVE,
    };

    return function.name ? model_function(merge->model, function)
                         : convert_java_method(merge, method);
}

/* To the JDK a "Native" frame is that of a Java method which is declared native. */
static bool is_native(struct merge *merge, struct jfr_value frame_type)
{
    if (merge->writer == WRITER_JDK) {
        return false;
    }
    const char *type = model_text(merge->model, merge_string(merge, frame_type));
    return strcmp(type, "Native") == 0 || strcmp(type, "C++") == 0 || strcmp(type, "Kernel") == 0;
}

uint32_t merge_frame(struct merge *merge, const struct raw_frame *frame)
{
    const struct decoded_chunk *decoded = merge->decoded;
    struct jfr_value method =
        jfr_value_of_key(&decoded->chunk, decoded->method_field, frame->method);
    struct jfr_value type =
        jfr_value_of_key(&decoded->chunk, decoded->frame_type_field, frame->frame_type);
    converter *convert = is_native(merge, type) ? convert_native_function : convert_java_method;

    return model_frame(merge->model, remembered(merge, method, convert), frame->line);
}

/* Pool keys differ between the writers of one file; a thread's two ids do not. */
static uint32_t convert_thread(struct merge *merge, struct jfr_value value)
{
    uint64_t os_id = (uint64_t)jfr_value_integer(value, "osThreadId", 0);
    uint64_t java_id = (uint64_t)jfr_value_integer(value, "javaThreadId", 0);
    uint32_t java_name = merge_string(merge, jfr_value_member(value, "javaName"));
    struct thread thread = {
        .name = java_name ? java_name : merge_string(merge, jfr_value_member(value, "osName")),
        .os_id = (uint32_t)os_id,
        .is_java = java_name != 0 || java_id != 0,
    };

    if (thread.name == 0 && jfr_value_integer(value, "virtual", 0)) {
        thread.name = model_string(merge->model, "[virtual thread]");
    }
    uint64_t key = java_id << OS_THREAD_ID_BITS ^ os_id;
    return model_thread(merge->model, key ? key : ~(uint64_t)thread.name - 1, thread);
}

uint32_t merge_thread(struct merge *merge, struct jfr_value thread)
{
    return thread.type ? remembered(merge, thread, convert_thread) : 0;
}

struct thread_notes *merge_thread_notes(struct merge *merge, uint32_t thread)
{
    while (merge->threads.count <= thread) {
        if (!ARRAY_APPEND(&merge->threads, (struct thread_notes){0})) {
            merge->model->failed = true;
            return NULL;
        }
    }
    return &merge->threads.items[thread];
}

const char *event_text(struct merge *merge, struct jfr_value event, const char *name)
{
    return model_text(merge->model, merge_string(merge, jfr_value_member(event, name)));
}
