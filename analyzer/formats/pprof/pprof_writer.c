#include "analyzer/formats/pprof/pprof_writer.h"

#include <stdlib.h>
#include <string.h>

void pprof_writer_start(struct pprof_writer *writer, const struct model *model,
                        ProtobufCBuffer *out)
{
    *writer = (struct pprof_writer){.out = out, .model = model};
    writer->mappings.ids = ARENA_NEW(&writer->arena, uint32_t, model->strings.keys.count);
    writer->functions.ids = ARENA_NEW(&writer->arena, uint32_t, model->functions.keys.count);
    writer->locations.ids = ARENA_NEW(&writer->arena, uint32_t, model->frames.keys.count);
    pprof_put_string(writer, "");
}

bool pprof_writer_finish(struct pprof_writer *writer)
{
    bool has_memory = !writer->arena.failed;
    interner_release(&writer->strings);
    arena_release(&writer->arena);
    return has_memory;
}

void pprof_put(struct pprof_writer *writer, Pprof__Profile profile)
{
    profile.base = (ProtobufCMessage)PROTOBUF_C_MESSAGE_INIT(&pprof__profile__descriptor);
    pprof__profile__pack_to_buffer(&profile, writer->out);
}

int64_t pprof_put_string(struct pprof_writer *writer, const char *text)
{
    size_t known = writer->strings.keys.count;
    ProtobufCBinaryData bytes = {strlen(text), (uint8_t *)text};
    uint32_t index = interner_add(&writer->strings, text, bytes.len);
    writer->arena.failed |= index == NO_ID;
    if (index == known) {
        pprof_put(writer, (Pprof__Profile){.n_string_table = 1, .string_table = &bytes});
    }
    return index;
}

static uint64_t put_mapping(struct pprof_writer *writer, uint32_t binary)
{
    if (!writer->mappings.ids[binary]) {
        Pprof__Mapping mapping = PPROF__MAPPING__INIT;
        mapping.id = writer->mappings.ids[binary] = ++writer->mappings.count;
        mapping.filename = pprof_put_string(writer, model_text(writer->model, binary));
        mapping.has_functions = true;
        pprof_put(writer,
                  (Pprof__Profile){.n_mapping = 1, .mapping = &(Pprof__Mapping *){&mapping}});
    }
    return writer->mappings.ids[binary];
}

static uint64_t put_function(struct pprof_writer *writer, uint32_t id)
{
    if (!writer->functions.ids[id]) {
        const struct function *source = model_function_at(writer->model, id);
        Pprof__Function function = PPROF__FUNCTION__INIT;
        function.id = writer->functions.ids[id] = ++writer->functions.count;
        function.name = pprof_put_string(writer, model_text(writer->model, source->name));
        function.filename = pprof_put_string(writer, model_text(writer->model, source->file));
        pprof_put(writer,
                  (Pprof__Profile){.n_function = 1, .function = &(Pprof__Function *){&function}});
    }
    return writer->functions.ids[id];
}

static uint64_t put_location(struct pprof_writer *writer, uint32_t id)
{
    if (!writer->locations.ids[id]) {
        Pprof__Line line = PPROF__LINE__INIT;
        line.function_id = put_function(writer, model_frame_at(writer->model, id)->function);
        line.line = model_frame_at(writer->model, id)->line;
        Pprof__Location location = PPROF__LOCATION__INIT;
        location.id = writer->locations.ids[id] = ++writer->locations.count;
        location.mapping_id = put_mapping(writer, model_function_of(writer->model, id)->binary);
        location.n_line = 1;
        location.line = &(Pprof__Line *){&line};
        pprof_put(writer,
                  (Pprof__Profile){.n_location = 1, .location = &(Pprof__Location *){&location}});
    }
    return writer->locations.ids[id];
}

Pprof__ValueType pprof_value_type(struct pprof_writer *writer, const char *name, const char *unit)
{
    Pprof__ValueType type = PPROF__VALUE_TYPE__INIT;
    type.type = pprof_put_string(writer, name);
    type.unit = pprof_put_string(writer, unit);
    return type;
}

size_t pprof_put_type(struct pprof_writer *writer, const char *name, const char *unit)
{
    Pprof__ValueType type = pprof_value_type(writer, name, unit);
    pprof_put(writer,
              (Pprof__Profile){.n_sample_type = 1, .sample_type = &(Pprof__ValueType *){&type}});
    return writer->type_count++;
}

void pprof_put_sample(struct pprof_writer *writer, struct stack stack, Pprof__Sample sample)
{
    uint64_t *locations = writer->arena.failed ? NULL : malloc(stack.depth * sizeof *locations);
    if (!locations) {
        writer->arena.failed = true;
        return;
    }
    for (size_t i = 0; i < stack.depth; i++) {
        locations[i] = put_location(writer, stack.frames[i]);
    }
    sample.n_location_id = stack.depth;
    sample.location_id = locations;
    pprof_put(writer, (Pprof__Profile){.n_sample = 1, .sample = &(Pprof__Sample *){&sample}});
    free(locations);
}
