// A program as one header for C and C++: its constants, its structs and its code.
#include "api/program/header.h"

#include <string.h>

#include "layout/locations.h"

enum {
    BYTES_PER_LINE = 24
};

// Several programs may be included side by side.
static const char common_part[] =
    "#include <stddef.h>\n"
    "#include <stdint.h>\n"
    "#include <string.h>\n"
    "\n"
    "#ifndef REFRACT_EMBEDDED_1\n"
    "#define REFRACT_EMBEDDED_1\n"
    "#ifdef __cplusplus\n"
    "#define REFRACT_ASSERT(condition) static_assert(condition, #condition)\n"
    "#define REFRACT_ALIGNED alignas(8)\n"
    "#else\n"
    "#define REFRACT_ASSERT(condition) _Static_assert(condition, #condition)\n"
    "#define REFRACT_ALIGNED _Alignas(8)\n"
    "#endif\n"
    "\n"
    "// What OpenGL finds by name. The kind is \"attribute\", \"uniform_block\" and so on.\n"
    "typedef struct refract_embedded_symbol {\n"
    "    const char *kind;\n"
    "    const char *name;\n"
    "    uint32_t binding;\n"
    "    uint32_t slot; // Of its resource, or UINT32_MAX.\n"
    "} refract_embedded_symbol;\n"
    "\n"
    "typedef struct refract_embedded_shader {\n"
    "    const char *target;\n"
    "    const char *stage;\n"
    "    const char *entry_point;\n"
    "    const unsigned char *code; // A zero byte follows it.\n"
    "    size_t size;\n"
    "    const refract_embedded_symbol *symbols;\n"
    "    size_t symbol_count;\n"
    "} refract_embedded_shader;\n"
    "#endif\n";

// Those words of C and C++ that HLSL or GLSL allows as names, and macros of common systems.
static const char reserved_words[] =
    " NULL alignas alignof and and_eq asm auto bitand bitor catch char char16_t char32_t char8_t "
    "class co_await co_return co_yield compl concept const_cast consteval constexpr constinit "
    "decltype delete double dynamic_cast enum errno explicit export extern far friend goto inline "
    "linux long mutable namespace near new noexcept not not_eq nullptr operator or or_eq private "
    "protected public register reinterpret_cast requires restrict short signed sizeof static "
    "static_assert static_cast template this thread_local throw try typedef typeid typename typeof "
    "union unix unsigned using virtual wchar_t xor xor_eq ";

const char *header_identifier(HeaderWriter *w, const char *name)
{
    char *text = HEADER_TEXT(w, " %s ", name + (*name == '$'));
    size_t end = strlen(text) - 1;
    for (size_t i = 1; i < end; i++)
        text[i] = is_identifier_part(text[i]) ? text[i] : '_';
    bool is_reserved = strstr(reserved_words, text) != NULL;
    text[end] = is_reserved || end == 1 ? '_' : 0;
    text[0] = '_';
    return is_digit(text[1]) ? text : text + 1;
}

const char *header_claim(HeaderWriter *w, Map *scope, const char *wish)
{
    Atom wished = atom_from_text(w->env, wish);
    const char *name = wish;
    uint32_t number = max_u32(map_get(scope, wished), 1);
    while (map_get(scope, atom_from_text(w->env, name)))
        name = HEADER_TEXT(w, "%s_%u", wish, ++number);
    map_put(w->env->arena, scope, atom_from_text(w->env, name), 1);
    map_put(w->env->arena, scope, wished, number);
    return name;
}

static const char *choose_prefix(HeaderWriter *w)
{
    const Request *request = &w->build->compile->request;
    if (request->variable_name)
        return header_identifier(w, request->variable_name);
    const char *path = w->build->shaders.items[0].request.input;
    for (const char *at = path; *at; at++)
        path = *at == '/' || *at == '\\' ? at + 1 : path;
    return header_identifier(w, HEADER_TEXT(w, "%.*s", (int)strcspn(path, "."), path));
}

static void write_constant(HeaderWriter *w, const char *name, uint32_t value)
{
    const char *whole = HEADER_TEXT(w, "%s_%s", w->prefix, name);
    buffer_format(&w->out, "enum { %s = %u };\n", header_claim(w, &w->names, whole), value);
}

static const Binding *locate_attributes(HeaderWriter *w, const ProgramShader *shader)
{
    task_set_options(w->env, &shader->request.options, &shader->request.language);
    return layout_locate_attributes(shader->module, shader->module->entry_points.items[0]);
}

// A macro may give one target other inputs.
static void check_attributes(HeaderWriter *w)
{
    const ProgramBuild *build = w->build;
    Map locations = {0};
    for (uint32_t i = 0; i < build->shaders.count; i += build->stage_count) {
        const ProgramShader *shader = &build->shaders.items[i];
        const Binding *bindings = locate_attributes(w, shader);
        for (uint32_t k = 0, earlier = 0; k < shader->module->globals.count; k++) {
            const IrGlobal *input = shader->module->globals.items[k];
            if (!bindings[k].has_location)
                continue;
            uint32_t known = map_get(&locations, earlier);
            map_put(w->env->arena, &locations, earlier++, bindings[k].location + 1);
            if (known && known != bindings[k].location + 1)
                diag_fatal(w->env, input->loc, DIAG_LINK,
                           "one header cannot describe '%s', which has another location on the "
                           "target '%s'",
                           atom_text(w->env, input->name), shader->made.target);
        }
    }
}

static void write_attributes(HeaderWriter *w)
{
    const ProgramShader *vertex = &w->build->shaders.items[0];
    check_attributes(w);
    w->attributes = locate_attributes(w, vertex);
    for (uint32_t i = 0; i < vertex->module->globals.count; i++) {
        const char *name = atom_text(w->env, vertex->module->globals.items[i]->name);
        if (w->attributes[i].has_location)
            write_constant(w, HEADER_TEXT(w, "attribute_%s", header_identifier(w, name)),
                           w->attributes[i].location);
    }
}

static void write_group_size(HeaderWriter *w)
{
    const uint32_t *size = w->build->shaders.items[0].made.reflection->entry_points[0]->group_size;
    for (uint32_t i = 0; i < 3; i++)
        write_constant(w, HEADER_TEXT(w, "group_size_%c", "xyz"[i]), size[i]);
}

// The texture behind an old sampler has the sampler's name.
static const char *slot_name(HeaderWriter *w, const Planned *resource)
{
    bool is_companion =
        resource->global->binding.role == IR_ROLE_COMPANION_TEXTURE && !resource->is_spare;
    return HEADER_TEXT(w, "slot_%s%s", header_identifier(w, resource->name),
                       is_companion ? "_texture" : "");
}

// A constant names its stage unless the slot holds for all stages.
static void write_slots(HeaderWriter *w)
{
    const BindingPlan *plan = &w->build->plan;
    Map uses = {0};
    for (uint32_t i = 0; i < plan->resources.count; i++) {
        Atom name = atom_from_text(w->env, slot_name(w, plan->resources.items[i]));
        map_put(w->env->arena, &uses, name, map_get(&uses, name) + 1);
    }
    for (uint32_t i = 0; i < plan->resources.count; i++) {
        const Planned *resource = plan->resources.items[i];
        const char *constant = slot_name(w, resource);
        if (plan->scheme != BINDINGS_DENSE || map_get(&uses, atom_from_text(w->env, constant)) > 1)
            constant = HEADER_TEXT(w, "%s_%s", stage_prefix(resource->stage), constant);
        write_constant(w, constant, resource->slot);
        if (resource->has_counter)
            write_constant(w, HEADER_TEXT(w, "%s_counter", constant), resource->counter_slot);
    }
}

static const char *write_code(HeaderWriter *w, const ProgramShader *shader)
{
    const refract_program_shader *made = &shader->made;
    const char *name =
        header_claim(w, &w->names,
                     HEADER_TEXT(w, "%s_%s_%s", w->prefix, stage_prefix(program_stage_of(shader)),
                                 header_identifier(w, made->target)));
    buffer_format(&w->out, "\nREFRACT_ALIGNED static const unsigned char %s[] = {", name);
    for (size_t i = 0; i <= made->size; i++) {
        buffer_append_text(&w->out, i % BYTES_PER_LINE ? "" : "\n    ");
        buffer_append_decimal(&w->out, ((const uint8_t *)made->code)[i]);
        buffer_append_char(&w->out, ',');
    }
    buffer_append_text(&w->out, "\n};\n");
    return name;
}

// Returns the last two fields of the shader's row.
static const char *write_symbols(HeaderWriter *w, const ProgramShader *shader, const char *code)
{
    const refract_reflection *reflection = shader->made.reflection;
    if (!target_has(&shader->request.options, TARGET_IS_OPENGL) || !reflection->symbol_count)
        return "NULL, 0";
    const char *name = header_claim(w, &w->names, HEADER_TEXT(w, "%s_symbols", code));
    buffer_format(&w->out, "static const refract_embedded_symbol %s[] = {\n", name);
    for (size_t i = 0; i < reflection->symbol_count; i++) {
        const refract_symbol *symbol = reflection->symbols[i];
        buffer_format(&w->out, "    {\"%s\", \"%s\", %uu, %uu},\n",
                      reflect_symbol_kind_name(symbol->kind), symbol->name, symbol->binding,
                      symbol->resource ? symbol->resource->slot : REFRACT_NONE);
    }
    buffer_append_text(&w->out, "};\n");
    return HEADER_TEXT(w, "%s, %u", name, (unsigned)reflection->symbol_count);
}

static void write_shaders(HeaderWriter *w)
{
    Buffer rows = {.arena = w->env->arena};
    for (uint32_t i = 0; i < w->build->shaders.count; i++) {
        const ProgramShader *shader = &w->build->shaders.items[i];
        const char *code = write_code(w, shader);
        buffer_format(&rows, "    {\"%s\", \"%s\", \"%s\", %s, %lu, %s},\n", shader->made.target,
                      shader->made.stage, shader->made.entry_point, code,
                      (unsigned long)shader->made.size, write_symbols(w, shader, code));
    }
    const char *prefix = w->prefix;
    buffer_format(&w->out, "\nstatic const refract_embedded_shader %s_shaders[] = {\n%s};\n",
                  prefix, buffer_text(&rows));
    buffer_format(&w->out,
                  "\n// Returns NULL if the program has no such shader.\n"
                  "static inline const refract_embedded_shader *%s_shader(const char *target, "
                  "const char *stage)\n{\n"
                  "    for (size_t i = 0; i < %u; i++) {\n"
                  "        const refract_embedded_shader *shader = &%s_shaders[i];\n"
                  "        if (!strcmp(shader->target, target) && !strcmp(shader->stage, stage))\n"
                  "            return shader;\n"
                  "    }\n    return NULL;\n}\n",
                  prefix, w->build->shaders.count, prefix);
}

Bytes program_write_header(const ProgramBuild *build)
{
    static const char fixed_names[][16] = {"shader",      "shaders",    "sdl_vertex", "sdl_pixel",
                                           "sdl_compute", "sokol_desc", "INCLUDED"};
    HeaderWriter writer = {.env = build->env, .build = build, .out = {.arena = build->env->arena}};
    HeaderWriter *w = &writer;
    w->prefix = choose_prefix(w);
    for (size_t i = 0; i < COUNT_OF(fixed_names); i++)
        header_claim(w, &w->names, HEADER_TEXT(w, "%s_%s", w->prefix, fixed_names[i]));
    buffer_format(&w->out,
                  "// Written by `refract program`. Do not edit.\n"
                  "#ifndef %s_INCLUDED\n#define %s_INCLUDED\n\n%s\n",
                  w->prefix, w->prefix, common_part);
    if (program_stage_of(&build->shaders.items[0]) == STAGE_VERTEX)
        write_attributes(w);
    else
        write_group_size(w);
    write_slots(w);
    header_write_structs(w);
    write_shaders(w);
    if (build->plan.scheme == BINDINGS_SDL)
        header_write_sdl(w);
    else if (build->plan.scheme == BINDINGS_SOKOL)
        header_write_sokol(w);
    buffer_append_text(&w->out, "\n#endif\n");
    return buffer_bytes(&w->out);
}
