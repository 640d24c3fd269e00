// C structs that lie as a program's buffers do.
//
// Each gap is a member, and an element that is narrower than its stride is widened to it. Direct3D
// may put a member into the gap after an array's last element, which C cannot. That element is then
// a member of its own, and a struct in its place is taken apart.
#include <string.h>

#include "api/program/header.h"
#include "layout/sort.h"

typedef struct StructWriter {
    HeaderWriter *header;
    Stage stage;
    bool has_registers; // A struct in this buffer is filled up to a whole register.
    Map by_type;        // From a type and a size to the atom of a C name.
    Map by_text;        // The same from a definition, which stages and targets share.
} StructWriter;

typedef struct Body {
    StructWriter *writer;
    Buffer members;
    Buffer offsets; // A line with a name and an offset for each member.
    Map names;
    uint32_t end;
} Body;

// A type of C. Its lengths follow the name.
typedef struct HostType {
    const char *name;
    const char *lengths;
    uint32_t size;
} HostType;

static HostType scalar_type(refract_scalar scalar)
{
    static const struct {
        char name[9];
        uint8_t size;
    } scalars[] = {
        [REFRACT_SCALAR_BOOL] = {"uint32_t", 4},    [REFRACT_SCALAR_INT8] = {"int8_t", 1},
        [REFRACT_SCALAR_UINT8] = {"uint8_t", 1},    [REFRACT_SCALAR_INT16] = {"int16_t", 2},
        [REFRACT_SCALAR_UINT16] = {"uint16_t", 2},  [REFRACT_SCALAR_INT32] = {"int32_t", 4},
        [REFRACT_SCALAR_UINT32] = {"uint32_t", 4},  [REFRACT_SCALAR_INT64] = {"int64_t", 8},
        [REFRACT_SCALAR_UINT64] = {"uint64_t", 8},  [REFRACT_SCALAR_FLOAT16] = {"uint16_t", 2},
        [REFRACT_SCALAR_FLOAT32] = {"float", 4},    [REFRACT_SCALAR_FLOAT64] = {"double", 8},
        [REFRACT_SCALAR_MIN16INT] = {"int32_t", 4}, [REFRACT_SCALAR_MIN16UINT] = {"uint32_t", 4},
        [REFRACT_SCALAR_MIN16FLOAT] = {"float", 4},
    };
    return (HostType){scalars[scalar].name, "", scalars[scalar].size};
}

static HostType repeat(StructWriter *writer, HostType element, uint32_t count)
{
    return (HostType){element.name, HEADER_TEXT(writer->header, "[%u]%s", count, element.lengths),
                      element.size * count};
}

// A matrix is an array of the vectors that are stored.
static refract_type as_array(StructWriter *writer, const refract_type *type)
{
    if (type->kind != REFRACT_TYPE_MATRIX)
        return *type;
    refract_type *vector = ARENA_NEW(writer->header->env->arena, refract_type);
    *vector = (refract_type){.kind = REFRACT_TYPE_VECTOR,
                             .scalar = type->scalar,
                             .columns = type->is_row_major ? type->columns : type->rows};
    vector->size = vector->columns * scalar_type(type->scalar).size;
    return (refract_type){.kind = REFRACT_TYPE_ARRAY,
                          .size = type->size,
                          .stride = max_u32(type->stride, vector->size),
                          .element_count = type->is_row_major ? type->rows : type->columns,
                          .element = vector};
}

static const char *define_struct(StructWriter *writer, const refract_type *type, uint32_t size,
                                 const char *wish);

// `stride` is that of the array around it, or zero.
static HostType host_type(StructWriter *writer, const refract_type *given, uint32_t stride)
{
    refract_type type = as_array(writer, given);
    HostType host;
    if (type.kind == REFRACT_TYPE_STRUCT) {
        uint32_t size = stride                  ? stride
                        : writer->has_registers ? round_up_u32(type.size, LAYOUT_REGISTER_SIZE)
                                                : type.size;
        host = (HostType){define_struct(writer, given, size, type.name), "", size};
    } else if (type.kind == REFRACT_TYPE_ARRAY) {
        host = repeat(writer, host_type(writer, type.element, type.stride), type.element_count);
    } else {
        host = scalar_type(type.scalar);
        uint32_t count = stride ? stride / host.size : type.columns;
        if (count > 1 || type.kind == REFRACT_TYPE_VECTOR)
            host = repeat(writer, host, count);
    }
    return stride && host.size != stride ? repeat(writer, scalar_type(REFRACT_SCALAR_UINT8), stride)
                                         : host;
}

static void append_member(Body *body, HostType type, const char *name)
{
    buffer_format(&body->members, "    %s %s%s;\n", type.name, name, type.lengths);
    body->end += type.size;
}

static void pad_to(Body *body, uint32_t offset)
{
    HeaderWriter *header = body->writer->header;
    if (offset > body->end)
        append_member(body,
                      repeat(body->writer, scalar_type(REFRACT_SCALAR_UINT8), offset - body->end),
                      header_claim(header, &body->names, HEADER_TEXT(header, "_pad%u", body->end)));
}

static void add_member(Body *body, HostType type, const char *wish, uint32_t offset)
{
    HeaderWriter *header = body->writer->header;
    const char *name = header_claim(header, &body->names, header_identifier(header, wish));
    pad_to(body, offset);
    append_member(body, type, name);
    buffer_format(&body->offsets, "%s) == %u\n", name, offset);
}

// As host_type would find it, without defining anything.
static uint64_t padded_size(StructWriter *writer, const refract_type *type)
{
    if (type->kind == REFRACT_TYPE_ARRAY)
        return (uint64_t)type->stride * type->element_count;
    bool is_padded = type->kind == REFRACT_TYPE_STRUCT && writer->has_registers;
    return round_up_u32(type->size, is_padded ? LAYOUT_REGISTER_SIZE : 1);
}

static void add_members(Body *body, const refract_type *type, const char *prefix, uint32_t offset,
                        uint32_t limit);

// `limit` is where the next member starts.
static void add_value(Body *body, const refract_type *given, const char *name, uint32_t offset,
                      uint32_t limit)
{
    StructWriter *writer = body->writer;
    refract_type type = as_array(writer, given);
    if (type.kind == REFRACT_TYPE_ARRAY && !type.element_count) {
        // The host appends these itself.
        host_type(writer, type.element, type.stride);
    } else if (offset < body->end || !type.size) {
        buffer_format(&body->members, "    // '%s' has no bytes of its own.\n", name);
    } else if (offset + padded_size(writer, &type) <= limit ||
               (type.kind != REFRACT_TYPE_ARRAY && type.kind != REFRACT_TYPE_STRUCT)) {
        add_member(body, host_type(writer, given, 0), name, offset);
    } else if (type.kind == REFRACT_TYPE_STRUCT) {
        add_members(body, given, HEADER_TEXT(writer->header, "%s_", name), offset, limit);
    } else {
        uint32_t whole = type.element_count - 1;
        if (whole)
            add_member(body, repeat(writer, host_type(writer, type.element, type.stride), whole),
                       name, offset);
        add_value(body, type.element, whole ? HEADER_TEXT(writer->header, "%s_last", name) : name,
                  offset + whole * type.stride, limit);
    }
}

static void add_members(Body *body, const refract_type *type, const char *prefix, uint32_t offset,
                        uint32_t limit)
{
    HeaderWriter *header = body->writer->header;
    SortItems order = {0};
    for (uint32_t i = 0; i < type->member_count; i++) {
        if (type->members[i]->offset != REFRACT_NONE)
            VEC_PUSH(header->env->arena, &order, (SortItem){type->members[i]->offset, i});
    }
    sort_items(&order);
    for (uint32_t i = 0; i < order.count; i++) {
        const refract_member *member = type->members[order.items[i].index];
        add_value(body, member->type,
                  HEADER_TEXT(header, "%s%s", prefix, *member->name ? member->name : "base"),
                  offset + member->offset,
                  i + 1 < order.count ? offset + (uint32_t)order.items[i + 1].key : limit);
    }
}

// A second struct of one name is told apart by its stage.
static const char *name_struct(StructWriter *writer, const char *wish)
{
    HeaderWriter *header = writer->header;
    const char *name = HEADER_TEXT(header, "%s_%s", header->prefix, wish);
    if (map_get(&header->names, atom_from_text(header->env, name)))
        name = HEADER_TEXT(header, "%s_%s_%s", header->prefix, stage_prefix(writer->stage), wish);
    return header_claim(header, &header->names, name);
}

static void write_struct(HeaderWriter *header, Body *body, const char *name)
{
    buffer_format(&header->out, "\ntypedef struct %s {\n%s} %s;\n", name,
                  buffer_text(&body->members), name);
    for (const char *line = buffer_text(&body->offsets); *line; line = strchr(line, '\n') + 1)
        buffer_format(&header->out, "REFRACT_ASSERT(offsetof(%s, %.*s);\n", name,
                      (int)strcspn(line, "\n"), line);
    buffer_format(&header->out, "REFRACT_ASSERT(sizeof(%s) == %u);\n", name, body->end);
}

static const char *define_struct(StructWriter *writer, const refract_type *type, uint32_t size,
                                 const char *wish)
{
    HeaderWriter *header = writer->header;
    Env *env = header->env;
    Atom key = atom_from_text(env, HEADER_TEXT(header, "%p %u", (const void *)type, size));
    Atom name = map_get(&writer->by_type, key);
    if (name)
        return atom_text(env, name);
    Body body = {
        .writer = writer, .members = {.arena = env->arena}, .offsets = {.arena = env->arena}};
    add_members(&body, type, "", 0, size);
    pad_to(&body, size);
    wish = header_identifier(header, *wish ? wish : "unnamed");
    Atom text =
        atom_from_text(env, HEADER_TEXT(header, "%s\n%s", wish, buffer_text(&body.members)));
    name = map_get(&writer->by_text, text);
    if (!name) {
        name = atom_from_text(env, name_struct(writer, wish));
        if (body.end)
            write_struct(header, &body, atom_text(env, name));
    }
    map_put(env->arena, &writer->by_text, text, name);
    map_put(env->arena, &writer->by_type, key, name);
    return atom_text(env, name);
}

static bool holds_integers(const refract_type *type)
{
    for (size_t i = 0; i < type->member_count; i++) {
        if (holds_integers(type->members[i]->type))
            return true;
    }
    if (type->element)
        return holds_integers(type->element);
    return type->scalar && strcmp(scalar_type(type->scalar).name, "float") != 0;
}

// Direct3D 9's registers hold floats, and so do the uniforms of GLSL without blocks.
static bool stores_floats(const ProgramShader *shader, const refract_resource *buffer)
{
    const refract_reflection *reflection = shader->made.reflection;
    bool is_array = false;
    for (size_t i = 0; i < reflection->symbol_count; i++)
        is_array |= reflection->symbols[i]->resource == buffer &&
                    reflection->symbols[i]->kind == REFRACT_SYMBOL_UNIFORM_ARRAY;
    return (is_array && shader->request.options.bindings != BINDINGS_SOKOL) ||
           (shader->module->profile.model < MODEL(4, 0) && *buffer->name == '$');
}

static void define_buffers(StructWriter *writer, const ProgramShader *shader, Map *of_stages)
{
    HeaderWriter *header = writer->header;
    Env *env = header->env;
    const refract_reflection *reflection = shader->made.reflection;
    Map uses = {0};
    writer->stage = program_stage_of(shader);
    for (size_t i = 0; i < reflection->resource_count; i++) {
        const refract_resource *buffer = reflection->resources[i];
        if (!buffer->type || buffer->type->kind != REFRACT_TYPE_STRUCT)
            continue;
        Atom name = atom_from_text(env, buffer->name);
        map_put(env->arena, &uses, name, map_get(&uses, name) + 1);
        if (!buffer->is_used)
            continue;
        if (stores_floats(shader, buffer) && holds_integers(buffer->type))
            diag_warning(env, LOC_NONE, DIAG_BINDING,
                         "for the target '%s', the host must store the integers of '%s' as floats",
                         shader->made.target, buffer->name);
        writer->has_registers = buffer->used_members && buffer->size % LAYOUT_REGISTER_SIZE == 0;
        uint32_t size = buffer->size ? buffer->size : buffer->type->size;
        const char *wish = *buffer->type->name ? buffer->type->name : buffer->name;
        Atom defined = atom_from_text(env, define_struct(writer, buffer->type, size, wish));
        uint64_t key =
            map_pair_key(map_get(&uses, name) * PROGRAM_STAGE_COUNT + writer->stage, name);
        if (map_get(of_stages, key) && map_get(of_stages, key) != defined)
            diag_fatal(
                env, LOC_NONE, DIAG_LINK,
                "one header cannot describe '%s', which has another layout on the target '%s'",
                buffer->name, shader->made.target);
        map_put(env->arena, of_stages, key, defined);
    }
}

void header_write_structs(HeaderWriter *w)
{
    StructWriter writer = {.header = w};
    Map of_stages = {0};
    for (uint32_t i = 0; i < w->build->shaders.count; i++)
        define_buffers(&writer, &w->build->shaders.items[i], &of_stages);
}
