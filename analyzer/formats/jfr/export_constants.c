/* Writes the model's names, stacks and threads into the pools, each when it is first used. */
#include <string.h>

#include "analyzer/formats/jfr/export.h"

#define NO_LINE UINT32_MAX /* -1, as an int */

/* Gives the key for an identity in a type's pool, and says whether the constant must be written. */
static bool is_new(struct jfr_output *output, enum jfr_jdk_type type, const void *identity,
                   size_t size, int64_t *key)
{
    size_t count = output->written[type].keys.count;
    uint32_t id = interner_add(&output->written[type], identity, size);

    output->failed |= id == NO_ID;
    *key = id == NO_ID ? 0 : (int64_t)id + 1;
    return id == count;
}

static int64_t add_text(struct jfr_output *output, enum jfr_jdk_type type, const char *text)
{
    int64_t key;

    if (is_new(output, type, text, strlen(text), &key)) {
        jfr_writer_constant(output->writer, type, (uint64_t)key);
        jfr_writer_string(output->writer, text);
    }
    return key;
}

int64_t export_text(struct jfr_output *output, enum jfr_jdk_type type, const char *text)
{
    return text[0] == '\0' ? 0 : add_text(output, type, text);
}

/* For a constant whose fields are all integers, and are its identity. */
static int64_t add_integers(struct jfr_output *output, enum jfr_jdk_type type,
                            const int64_t *fields, size_t count)
{
    int64_t key;

    if (is_new(output, type, fields, count * sizeof(*fields), &key)) {
        jfr_writer_constant(output->writer, type, (uint64_t)key);
        jfr_writer_integers(output->writer, fields, count);
    }
    return key;
}

/* `name` is in the JVM's internal form: Mission Control throws if it starts with '[' and is no
 * array's. A jar goes where the JDK has the module. */
static int64_t add_class(struct jfr_output *output, char *name, const char *binary)
{
    int64_t class_fields[] = {0, add_text(output, JFR_SYMBOL, name), 0, 0};
    const size_t package_field = 2;
    char *last_slash = strrchr(name, '/');

    if (name[0] != '[' && (last_slash || binary[0] != '\0')) {
        *(last_slash ? last_slash : name) = '\0';
        int64_t module_name = export_text(output, JFR_SYMBOL, binary);
        const int64_t package[] = {add_text(output, JFR_SYMBOL, name),
                                   module_name ? add_integers(output, JFR_MODULE, &module_name, 1)
                                               : 0};
        class_fields[package_field] = add_integers(output, JFR_PACKAGE, package, COUNT_OF(package));
    }
    return add_integers(output, JFR_CLASS, class_fields, COUNT_OF(class_fields));
}

static void dots_to_slashes(char *name)
{
    for (char *dot = strchr(name, '.'); dot; dot = strchr(dot, '.')) {
        *dot = '/';
    }
}

/* Turns "int[][]" into "[[I", and "java.lang.String[]" into "[Ljava/lang/String;". */
static void internal_name(char *out, const char *name)
{
    static const char *const primitives[][2] = {{"boolean", "Z"}, {"byte", "B"},  {"char", "C"},
                                                {"short", "S"},   {"int", "I"},   {"long", "J"},
                                                {"float", "F"},   {"double", "D"}};
    int length = (int)strnlen(name, EXPORT_NAME_SIZE);
    size_t dimensions = 0;

    for (; length > 2 && strncmp(name + length - 2, "[]", 2) == 0; length -= 2) {
        out[dimensions++] = '[';
    }
    snprintf(out + dimensions, EXPORT_NAME_SIZE - dimensions, dimensions ? "L%.*s;" : "%.*s",
             length, name);
    for (size_t i = 0; i < COUNT_OF(primitives) && dimensions > 0; i++) {
        if (strlen(primitives[i][0]) == (size_t)length &&
            strncmp(name, primitives[i][0], (size_t)length) == 0) {
            snprintf(out + dimensions, EXPORT_NAME_SIZE - dimensions, "%s", primitives[i][1]);
        }
    }
    dots_to_slashes(out);
}

int64_t export_class(struct jfr_output *output, uint32_t name)
{
    char internal[EXPORT_NAME_SIZE];
    const char *text = model_text(output->model, name);

    internal_name(internal, text + strspn(text, "["));
    return name ? add_class(output, internal, "") : 0;
}

/* As async-profiler writes it, a native function's class is its library's file name. The whole path
 * goes where the JDK has the module. */
static int64_t add_library(struct jfr_output *output, const char *binary)
{
    const char *slash = strrchr(binary, '/');
    const char *file = slash ? slash + 1 : binary;
    char class_name[EXPORT_NAME_SIZE];

    file += strspn(file, "[");
    snprintf(class_name, sizeof(class_name), "%.*s", (int)strcspn(file, "]"), file);
    return add_class(output, class_name, binary);
}

static int64_t add_owner(struct jfr_output *output, const struct function *function,
                         const char **method_name)
{
    const char *name = model_text(output->model, function->name);
    const char *binary = model_text(output->model, function->binary);
    const char *dot = strrchr(name, '.');
    char class_name[EXPORT_NAME_SIZE];

    *method_name = name;
    if (function->kind == FUNCTION_NATIVE) {
        return add_library(output, binary);
    }
    bool is_method = dot && dot != name && name[0] != '[' &&
                     (function->kind == FUNCTION_JAVA || function->kind == FUNCTION_PLAIN);
    *method_name = is_method ? dot + 1 : name;
    snprintf(class_name, sizeof(class_name), "%.*s", is_method ? (int)(dot - name) : 0, name);
    dots_to_slashes(class_name);
    return add_class(output, class_name, binary);
}

/* Readers need a descriptor, also where the model has none. */
static int64_t add_method(struct jfr_output *output, uint32_t function)
{
    const char *name;
    int64_t key;

    if (is_new(output, JFR_METHOD, &function, sizeof(function), &key)) {
        const struct function *source = model_function_at(output->model, function);
        const char *signature = model_text(output->model, source->signature);
        int64_t owner = add_owner(output, source, &name);
        int64_t name_key = add_text(output, JFR_SYMBOL, name);
        int64_t descriptor = add_text(output, JFR_SYMBOL, *signature == '(' ? signature : "()V");
        jfr_writer_constant(output->writer, JFR_METHOD, (uint64_t)key);
        JFR_WRITE(output->writer, owner, name_key, descriptor, 0 /* modifiers */,
                  false /* hidden */);
    }
    return key;
}

/* Some readers know frame types by the keys that the JDK and async-profiler give them. */
enum frame_type {
    FRAME_COMPILED = 1,
    FRAME_CPP = 4,
};

static void add_frame_types(struct jfr_output *output)
{
    jfr_writer_constant(output->writer, JFR_FRAME_TYPE, FRAME_COMPILED);
    jfr_writer_string(output->writer, "JIT compiled");
    jfr_writer_constant(output->writer, JFR_FRAME_TYPE, FRAME_CPP);
    jfr_writer_string(output->writer, "C++");
}

int64_t export_stack(struct jfr_output *output, uint32_t stack_id)
{
    const struct model *model = output->model;
    struct stack stack = view_stack(output->view, stack_id);
    int64_t key;

    if (!is_new(output, JFR_STACK_TRACE, &stack_id, sizeof(stack_id), &key)) {
        return key;
    }
    if (key == 1) {
        add_frame_types(output);
    }
    const char *root =
        model_text(model, model_function_of(model, stack.frames[stack.depth - 1])->name);
    bool is_truncated = stack.depth > 1 && strcmp(root, TRUNCATED_FRAME_NAME) == 0;
    size_t depth = stack.depth - is_truncated;
    for (size_t i = 0; i < depth; i++) {
        add_method(output, model_frame_at(model, stack.frames[i])->function);
    }
    jfr_writer_constant(output->writer, JFR_STACK_TRACE, (uint64_t)key);
    JFR_WRITE(output->writer, is_truncated, (int64_t)depth);
    for (size_t i = 0; i < depth; i++) {
        const struct frame *frame = model_frame_at(model, stack.frames[i]);
        bool is_native = model_function_at(model, frame->function)->kind == FUNCTION_NATIVE;
        int64_t method = add_method(output, frame->function);
        JFR_WRITE(output->writer, method, frame->line ? frame->line : NO_LINE,
                  0 /* bytecode index */, is_native ? FRAME_CPP : FRAME_COMPILED);
    }
    return key;
}

int64_t export_thread(struct jfr_output *output, uint32_t id)
{
    const struct thread *thread = &output->model->threads.items[id];
    const char *name = id ? model_text(output->model, thread->name) : "[unknown thread]";
    int64_t key;

    if (is_new(output, JFR_THREAD, &id, sizeof(id), &key)) {
        jfr_writer_constant(output->writer, JFR_THREAD, (uint64_t)key);
        jfr_writer_string(output->writer, name);
        JFR_WRITE(output->writer, thread->os_id);
        jfr_writer_string(output->writer, thread->is_java ? name : NULL);
        JFR_WRITE(output->writer, thread->is_java ? key : 0);
    }
    return key;
}
