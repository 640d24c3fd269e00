// Names and declares resources, tables and shared variables.
#include "back/glsl/writer.h"

void glsl_add_symbol(Printer *p, HostSymbol symbol)
{
    if (glsl_writer(p)->opengl)
        VEC_PUSH(p->env->arena, p->symbols, symbol);
}

// The stages of an OpenGL program share their uniforms by name, where Direct3D's share nothing.
static const char *stage_suffix(Printer *p)
{
    return glsl_writer(p)->opengl ? TEXT(p, "_%s", stage_prefix(p->entry->stage)) : "";
}

static const char *claim_uniform(Printer *p, const char *wish)
{
    bool is_last_stage = p->entry->stage >= STAGE_PIXEL;
    return text_claim(p, is_last_stage ? wish : TEXT(p, "%s%s", wish, stage_suffix(p)));
}

// Without an instance, the members are globals, which the stages of a program must not share.
const char *glsl_member_name(Printer *p, const char *instance, const char *member)
{
    if (glsl_has(p, FEATURE_BLOCK_INSTANCES))
        return member;
    Map *known = &glsl_writer(p)->loose_members;
    uint64_t key = map_pair_key(atom_from_text(p->env, instance), atom_from_text(p->env, member));
    if (!map_get(known, key))
        map_put(p->env->arena, known, key,
                atom_from_text(p->env, claim_uniform(p, TEXT(p, "%s_%s", instance, member))));
    return atom_text(p->env, map_get(known, key));
}

const char *glsl_member_text(Printer *p, const char *instance, const char *member)
{
    return glsl_has(p, FEATURE_BLOCK_INSTANCES) ? TEXT(p, "%s.%s", instance, member)
                                                : glsl_member_name(p, instance, member);
}

static bool is_sampled_texture(const IrResourceType *resource)
{
    return ir_is_texture(resource) && !(resource->flags & IR_RESOURCE_WRITABLE);
}

static void name_units(Printer *p)
{
    GlslWriter *writer = glsl_writer(p);
    writer->unit_names = ARENA_ARRAY(p->env->arena, const char *, writer->opengl->list.count);
    for (uint32_t i = 0; i < writer->opengl->list.count; i++) {
        const TextureUnit *unit = &writer->opengl->list.items[i];
        const IrGlobal *texture = ir_global(p->module, unit->texture);
        const char *name = atom_text(p->env, texture->name);
        if (unit->sampler && texture->binding.role != IR_ROLE_COMPANION_TEXTURE)
            name = TEXT(p, "%s_%s", name,
                        atom_text(p->env, ir_global(p->module, unit->sampler)->name));
        writer->unit_names[i] = claim_uniform(p, name);
    }
}

void glsl_name_globals(Printer *p)
{
    GlslWriter *writer = glsl_writer(p);
    bool *is_used = text_find_used_globals(p);
    for (uint32_t i = 0; i < p->module->globals.count; i++) {
        IrRef length = p->module->globals.items[i]->length_constant;
        if (length && is_used[i])
            is_used[ir_ref_index(length)] = true;
    }
    for (uint32_t i = 0; i < COUNT_OF(p->entry->group_size); i++) {
        IrRef size = p->entry->group_size_constants[i];
        if (size) {
            text_bind_global(p, size, TEXT(p, "gl_WorkGroupSize.%c", "xyz"[i]), NULL);
            is_used[ir_ref_index(size)] = false;
        }
    }
    if (writer->opengl)
        name_units(p);
    for (uint32_t i = 0; i < p->module->globals.count; i++) {
        const IrGlobal *global = p->module->globals.items[i];
        if (!is_used[i] || global->space == IR_SPACE_INPUT || global->space == IR_SPACE_OUTPUT)
            continue;
        const IrResourceType *resource = layout_resource_of(p->module, global);
        const char *wish = text_global_wish(p, global);
        const char *name;
        if (!resource)
            name = text_claim(p, wish);
        else if (writer->opengl &&
                 (resource->kind == IR_RESOURCE_SAMPLER || is_sampled_texture(resource)))
            name = ""; // Its units have the names.
        else if (resource->kind == IR_RESOURCE_TEXTURE ||
                 glsl_is_uniform_array(p, ir_global_ref(i)))
            name = claim_uniform(p, wish);
        else
            name = text_claim(p, wish);
        text_bind_global(p, ir_global_ref(i), name, NULL);
        text_name_fields(p, ir_global_ref(i));
    }
}

static const char *array_suffix(Printer *p, const IrGlobal *global)
{
    if (ir_type_kind(p->module, global->type) != IR_TYPE_ARRAY)
        return "";
    uint32_t count = ir_flat_length(p->module, global->type);
    if (global->length_constant)
        return TEXT(p, "[%s]", text_of(p, global->length_constant));
    if (count)
        return TEXT(p, "[%u]", count);
    glsl_require_vulkan(p, "unbounded resource arrays");
    text_direct(p, "GL_EXT_nonuniform_qualifier");
    return "[]";
}

// `others` is empty, or a list of other qualifiers.
static const char *layout_text(Printer *p, const char *others, Slot slot)
{
    const char *comma = *others ? ", " : "";
    if (glsl_writer(p)->is_vulkan)
        return TEXT(p, "layout(%s%sset = %u, binding = %u) ", others, comma, slot.space,
                    slot.number);
    if (glsl_has(p, FEATURE_BINDINGS))
        return TEXT(p, "layout(%s%sbinding = %u) ", others, comma, slot.number);
    return *others ? TEXT(p, "layout(%s) ", others) : "";
}

static const char *precision(Printer *p)
{
    return glsl_writer(p)->is_es ? "highp " : "";
}

// The symbol's name is that of the instance, and becomes that of the block.
static void declare_block(Printer *p, const char *qualifiers, const char *members,
                          HostSymbol symbol)
{
    const char *suffix = stage_suffix(p);
    const char *instance = symbol.name;
    symbol.name = text_claim(p, TEXT(p, "%s%s", instance, *suffix ? suffix : "_block"));
    const char *sizes = array_suffix(p, ir_global(p->module, symbol.global));
    if (*sizes)
        glsl_require(p, FEATURE_BLOCK_INSTANCES);
    buffer_format(&p->declarations, "%s %s {\n%s}%s;\n", qualifiers, symbol.name, members,
                  glsl_has(p, FEATURE_BLOCK_INSTANCES) ? TEXT(p, " %s%s", instance, sizes) : "");
    glsl_add_symbol(p, symbol);
}

static HostSymbol symbol_of(Printer *p, HostSymbolKind kind, IrRef global, uint32_t binding)
{
    return (HostSymbol){
        .kind = kind, .name = text_of(p, global), .global = global, .binding = binding};
}

// An array of registers has no names, so a comment says what lies where.
static void list_members(Printer *p, const Binding *binding)
{
    const Layout *layout = binding->layout;
    for (uint32_t i = 0; i < ir_part_count(p->module, layout->type); i++) {
        uint32_t offset = layout->members[i].offset;
        if (binding->used_members[i])
            buffer_format(&p->declarations, "// [%u].%c: %s\n", offset / LAYOUT_REGISTER_SIZE,
                          "xyzw"[offset % LAYOUT_REGISTER_SIZE / sizeof(float)],
                          text_member_name(p, layout->type, i));
    }
}

static void declare_uniform_buffer(Printer *p, IrRef ref)
{
    const Binding *binding = layout_binding(p->layout, ref);
    if (glsl_is_uniform_array(p, ref)) {
        if (binding->count != 1)
            glsl_require(p, FEATURE_UNIFORM_BLOCKS);
        list_members(p, binding);
        buffer_format(&p->declarations, "uniform vec4 %s[%u];\n", text_of(p, ref),
                      text_register_count(p, ref));
        glsl_add_symbol(p, symbol_of(p, SYMBOL_UNIFORM_ARRAY, ref, UINT32_MAX));
        return;
    }
    declare_block(p, TEXT(p, "%suniform", layout_text(p, "std140", binding->slot)),
                  glsl_block_members(p, ref),
                  symbol_of(p, SYMBOL_UNIFORM_BLOCK, ref, binding->slot.number));
}

static void declare_push_constants(Printer *p, IrRef ref)
{
    glsl_require_vulkan(p, "push constants");
    declare_block(p, "layout(std430, push_constant) uniform", glsl_block_members(p, ref),
                  symbol_of(p, SYMBOL_UNIFORM_BLOCK, ref, 0));
}

static const char *memory_qualifiers(Printer *p, const IrGlobal *global)
{
    const IrResourceType *resource = layout_resource_of(p->module, global);
    bool is_coherent =
        global->binding.is_coherent || (resource->flags & IR_RESOURCE_RASTERIZER_ORDERED);
    return TEXT(p, "%s%s%s", is_coherent ? "coherent " : "",
                global->binding.access & IR_ACCESS_VOLATILE ? "volatile " : "",
                global->binding.access & IR_ACCESS_RESTRICT ? "restrict " : "");
}

static void declare_storage_buffer(Printer *p, IrRef ref, const IrResourceType *resource)
{
    const IrGlobal *global = ir_global(p->module, ref);
    const Binding *binding = layout_binding(p->layout, ref);
    const StorageUse *use = glsl_storage_of(p, ref);
    glsl_require(p, FEATURE_STORAGE);
    Slot slot = binding->slot;
    const char *access = global->binding.access & IR_ACCESS_NO_READS ? "writeonly " : "";
    if (!(resource->flags & IR_RESOURCE_WRITABLE) || (global->binding.access & IR_ACCESS_NO_WRITES))
        access = "readonly ";
    IrGlobal viewed = *global;
    if (use->signed_view) // A second view is an alias.
        viewed.binding.access &= (uint8_t)~IR_ACCESS_RESTRICT;
    const char *qualifiers = TEXT(p, "%s%s%sbuffer", layout_text(p, "std430", slot),
                                  memory_qualifiers(p, &viewed), access);
    HostSymbol symbol = symbol_of(p, SYMBOL_STORAGE_BLOCK, ref, slot.number);
    declare_block(p, qualifiers, glsl_block_members(p, ref), symbol);
    if (use->signed_view) {
        symbol.name = use->signed_view;
        declare_block(p, qualifiers, "    int data[];\n", symbol);
    }
    if (use->counter) {
        slot = binding->counter_slot;
        symbol = symbol_of(p, SYMBOL_COUNTER_BLOCK, ref, slot.number);
        symbol.name = use->counter;
        declare_block(p, TEXT(p, "%sbuffer", layout_text(p, "std430", slot)), "    uint count;\n",
                      symbol);
    }
}

// The format that the element's type suggests, as DXC chooses it.
static IrImageFormat implied_format(Printer *p, const IrGlobal *global, IrType element)
{
    bool is_normalized = global->binding.is_unorm || global->binding.is_snorm;
    uint32_t width = ir_width(element);
    if (width == 3 || (glsl_writer(p)->is_es && (width == 2 || is_normalized)))
        width = 4;
    if (is_normalized)
        return ir_format_with(global->binding.is_snorm ? IR_CHANNEL_SNORM : IR_CHANNEL_UNORM, width,
                              8);
    return ir_format_with(ir_channel_kind(element), width, 32);
}

// Without a format, the image takes that of whatever is bound, as in Direct3D.
static IrImageFormat image_format(Printer *p, const IrGlobal *global, IrType element, bool is_read)
{
    IrImageFormat given = global->binding.image_format;
    if (ir_format_info[given].support != IR_SUPPORT_ALL)
        glsl_require(p, FEATURE_MORE_FORMATS);
    if (ir_format_is_known(given))
        return given;
    if (glsl_writer(p)->is_es || (is_read && given == IR_FORMAT_NOT_GIVEN))
        return implied_format(p, global, element);
    if (is_read)
        glsl_require(p, FEATURE_UNFORMATTED_READS);
    return IR_FORMAT_UNKNOWN;
}

static void declare_image(Printer *p, IrRef ref, const IrResourceType *resource)
{
    const IrGlobal *global = ir_global(p->module, ref);
    const IrGlobalUse *use = text_use_of(p, ref);
    bool is_read = use->is_read || use->is_atomic;
    const IrImageFormatInfo *format =
        &ir_format_info[image_format(p, global, resource->element, is_read)];
    if (glsl_writer(p)->is_es && is_read && use->is_written &&
        (format->channels != 1 || format->bits != 32)) {
        text_unsupported(p,
                         "the target %s lacks reading and writing one texture of several channels; "
                         "the lowest version that has it is glsl420",
                         p->env->options->target.name);
    }
    const char *access = use->is_written ? "" : "readonly ";
    buffer_format(&p->declarations, "%suniform %s%s%s%s %s%s;\n",
                  layout_text(p, format->glsl_name, layout_binding(p->layout, ref)->slot),
                  memory_qualifiers(p, global), is_read ? access : "writeonly ", precision(p),
                  glsl_texture_type(p, resource, "image", false), text_of(p, ref),
                  array_suffix(p, global));
    glsl_add_symbol(p,
                    symbol_of(p, SYMBOL_IMAGE, ref, layout_binding(p->layout, ref)->slot.number));
}

static void declare_vulkan_texture(Printer *p, IrRef ref, const IrResourceType *resource)
{
    const IrGlobal *global = ir_global(p->module, ref);
    bool is_joined = target_is_joined_companion(p->env, global);
    bool is_separate = resource->kind == IR_RESOURCE_TEXTURE && !is_joined;
    const char *type = resource->flags & IR_RESOURCE_COMPARISON ? "samplerShadow" : "sampler";
    if (resource->kind != IR_RESOURCE_SAMPLER)
        type = glsl_texture_type(p, resource, is_separate ? "texture" : "sampler",
                                 !is_separate && text_use_of(p, ref)->compares);
    else if (!text_use_of(p, ref)->is_read)
        return;
    Slot slot = layout_binding(p->layout, is_joined ? global->binding.sampler : ref)->slot;
    IrOptional attachment = global->binding.attachment_index;
    const char *others =
        attachment.is_given ? TEXT(p, "input_attachment_index = %u", attachment.value) : "";
    buffer_format(&p->declarations, "%suniform %s %s%s;\n", layout_text(p, others, slot), type,
                  text_of(p, ref), array_suffix(p, global));
}

static void declare_resource(Printer *p, IrRef ref, const IrResourceType *resource)
{
    if (ir_global(p->module, ref)->binding.role == IR_ROLE_SHADER_RECORD ||
        resource->kind == IR_RESOURCE_ACCELERATION_STRUCTURE)
        text_unsupported(p, "the GLSL targets do not write ray tracing");
    if (layout_is_storage_block(resource))
        declare_storage_buffer(p, ref, resource);
    else if (is_uniform_buffer(p->module, ref))
        declare_uniform_buffer(p, ref);
    else if (resource->kind == IR_RESOURCE_CONSTANT_BUFFER)
        declare_push_constants(p, ref);
    else if (resource->flags & IR_RESOURCE_WRITABLE)
        declare_image(p, ref, resource);
    else if (!glsl_writer(p)->opengl)
        declare_vulkan_texture(p, ref, resource);
}

static void declare_units(Printer *p)
{
    GlslWriter *writer = glsl_writer(p);
    for (uint32_t i = 0; i < writer->opengl->list.count; i++) {
        const TextureUnit *unit = &writer->opengl->list.items[i];
        const IrGlobal *global = ir_global(p->module, unit->texture);
        p->loc = global->loc;
        const char *type =
            glsl_texture_type(p, layout_resource_of(p->module, global), "sampler", unit->compares);
        buffer_format(&p->declarations, "%suniform %s%s %s%s;\n",
                      layout_text(p, "", (Slot){unit->unit, 0}), precision(p), type,
                      writer->unit_names[i], array_suffix(p, global));
        glsl_add_symbol(p, (HostSymbol){SYMBOL_TEXTURE_UNIT, writer->unit_names[i], unit->texture,
                                        unit->unit, unit->sampler, unit->sampler_element, NULL});
    }
}

// The first ES has no initialisers for arrays, which also stand for matrices that are not square.
static void fill_table(Printer *p, const char *place, IrRef constant)
{
    IrType type = ir_constant(p->module, constant)->type;
    if (ir_is_scalar_or_vector(type)) {
        buffer_format(&p->prologue, "    %s = %s;\n", place, text_of(p, constant));
        return;
    }
    bool is_struct = ir_type_kind(p->module, type) == IR_TYPE_STRUCT;
    for (uint32_t i = 0; i < ir_part_count(p->module, type); i++) {
        const char *part = is_struct ? TEXT(p, "%s.%s", place, text_member_name(p, type, i))
                                     : TEXT(p, "%s[%u]", place, i);
        fill_table(p, part, ir_const_part(p->module, constant, i));
    }
}

static void declare_data(Printer *p, const IrGlobal *global, const char *name)
{
    Buffer *out = &p->declarations;
    const char *declaration = glsl_declaration(p, global->type, name, DECLARE_VARIABLE);
    if (global->space == IR_SPACE_SHARED) {
        target_check_shared_memory(p->env, p->entry->stage, global, global->loc);
        if (global->length_constant)
            declaration = glsl_declaration(
                p, ir_part_type(p->module, global->type, 0),
                TEXT(p, "%s[%s]", name, text_of(p, global->length_constant)), DECLARE_VARIABLE);
        buffer_format(out, "shared %s;\n", declaration);
        return;
    }
    if (!ir_is_scalar_or_vector(global->type) && !glsl_has(p, FEATURE_ARRAY_CONSTANTS)) {
        buffer_format(out, "%s;\n", declaration);
        fill_table(p, name, global->initializer);
        return;
    }
    if (global->constant_id.is_given && glsl_writer(p)->is_vulkan) {
        const char *twin = text_claim_constant_id(p, global, name);
        if (twin) {
            buffer_format(out, "const %s = %s;\n", declaration, twin);
            return;
        }
        buffer_format(out, "layout(constant_id = %u) ", global->constant_id.value);
    }
    buffer_format(out, "const %s = %s;\n", declaration, glsl_initializer(p, global->initializer));
}

static bool is_group_size(Printer *p, IrRef global)
{
    const IrRef *sizes = p->entry->group_size_constants;
    return global == sizes[0] || global == sizes[1] || global == sizes[2];
}

static void declare_global(Printer *p, IrRef ref)
{
    const IrGlobal *global = ir_global(p->module, ref);
    const Expr *name = text_global(p, ref);
    if (!name || is_group_size(p, ref))
        return;
    p->loc = global->loc ? global->loc : p->entry->loc;
    if (global->space == IR_SPACE_RESOURCE)
        declare_resource(p, ref, layout_resource_of(p->module, global));
    else if (global->space == IR_SPACE_SHARED || global->space == IR_SPACE_CONSTANT)
        declare_data(p, global, name->text);
}

void glsl_declare_globals(Printer *p)
{
    // Specialisation constants come first, since they may be the lengths of the others.
    for (int wants_constants = 1; wants_constants >= 0; wants_constants--) {
        for (uint32_t i = 0; i < p->module->globals.count; i++) {
            if (p->module->globals.items[i]->constant_id.is_given == wants_constants)
                declare_global(p, ir_global_ref(i));
        }
    }
    if (glsl_writer(p)->opengl)
        declare_units(p);
}
