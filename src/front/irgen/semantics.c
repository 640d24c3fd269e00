// Decides what semantics mean: the user's own, system values, and the names of Direct3D 9.
#include "front/irgen/stage.h"
#include "layout/varying.h"

#include <string.h>

enum {
    // Where vertices go from one stage to the next.
    BETWEEN_STAGES = AT(VERTEX_OUT) | AT(HULL_POINT_IN) | AT(HULL_POINT_OUT) | AT(DOMAIN_POINT_IN) |
                     AT(DOMAIN_OUT) | AT(GEOMETRY_VERTEX_IN) | AT(GEOMETRY_OUT),
    VERTICES = BETWEEN_STAGES | AT(MESH_VERTEX_OUT),
    // For what a primitive takes from its first vertex.
    PROVOKING = BETWEEN_STAGES | AT(MESH_PRIMITIVE_OUT) | AT(PIXEL_IN),
    PRIMITIVES = AT(HULL_IN) | AT(PATCH_IN) | AT(DOMAIN_IN) | AT(GEOMETRY_IN) | AT(PIXEL_IN),
    IN_PATCH = AT(HULL_POINT_IN) | AT(DOMAIN_POINT_IN),
    THREADS = AT(COMPUTE_IN) | AT(MESH_IN),
    // fxc lets a hull shader declare the values of a vertex outside its patch, but not read them.
    BESIDE_PATCH = AT(HULL_IN) | AT(PATCH_IN),
    USER_SEMANTICS = VERTICES | PROVOKING | USER_DATA,
};

typedef enum ValueType {
    TYPE_ANY,
    TYPE_FLOATS,
    TYPE_WHOLE,
    TYPE_FLOAT_LIST,
    TYPE_COLOR_LIST,
} ValueType;

typedef struct SemanticRule {
    IrSystemValue value;
    uint32_t ports;
    uint32_t passing_ports;
    ValueType type;
    uint32_t size;
    uint32_t since;
} SemanticRule;

static const SemanticRule rules[] = {
#define SEMANTIC(value, ports, passing_ports, type, size, since)                                   \
    {IR_SV_##value, ports, passing_ports, TYPE_##type, size, since},
#include "front/irgen/semantics.def"
#undef SEMANTIC
};

typedef struct NamedValue {
    char name[20];
    IrSystemValue value;
    uint32_t ports;
} NamedValue;

// Below model 4, and under -Gec.
static const NamedValue direct3d9_semantics[] = {
    {"POSITION", IR_SV_POSITION, BETWEEN_STAGES | BESIDE_PATCH | AT(PIXEL_IN)},
    {"COLOR", IR_SV_TARGET, AT(PIXEL_OUT)},
    {"DEPTH", IR_SV_DEPTH, AT(PIXEL_OUT)},
    {"VPOS", IR_SV_POSITION, AT(PIXEL_IN)},
    {"VFACE", IR_SV_IS_FRONT_FACE, AT(PIXEL_IN)},
    {"PSIZE", IR_SV_POINT_SIZE, AT(VERTEX_OUT)},
};

static const NamedValue vulkan_builtins[] = {
    {"PointSize", IR_SV_POINT_SIZE, VERTICES | AT(PIXEL_IN)},
    {"HelperInvocation", IR_SV_IS_HELPER_LANE, AT(PIXEL_IN)},
    {"BaseVertex", IR_SV_START_VERTEX, AT(VERTEX_IN)},
    {"BaseInstance", IR_SV_START_INSTANCE, AT(VERTEX_IN)},
    {"DrawIndex", IR_SV_DRAW_INDEX, AT(VERTEX_IN) | THREADS},
    {"DeviceIndex", IR_SV_DEVICE_INDEX, AT(VERTEX_IN) | PRIMITIVES | THREADS},
};

static const NamedValue *find_named(const NamedValue *table, size_t count, const char *name,
                                    Port port)
{
    for (size_t i = 0; i < count; i++) {
        if ((table[i].ports >> port & 1) && text_equal_ignoring_case(table[i].name, name))
            return &table[i];
    }
    return NULL;
}

static const SemanticRule *find_rule(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        if (text_equal_ignoring_case(ir_system_value_semantic(rules[i].value), name))
            return &rules[i];
    }
    return NULL;
}

static bool names_system_value(const char *name)
{
    return (name[0] == 'S' || name[0] == 's') && (name[1] == 'V' || name[1] == 'v') &&
           name[2] == '_';
}

static bool refuse_at_port(Generator *gen, Port port, const IrGlobal *global, const char *name)
{
    bool is_patch = port == PORT_PATCH_IN || port == PORT_PATCH_OUT;
    diag_error(gen->env, global->loc, DIAG_SEMANTIC, "'%s' is not a valid %s of a %s %s", name,
               port_is_output(port) ? "output" : "input",
               is_patch ? "patch constant" : stage_name(gen->stage->entry->stage),
               is_patch ? "function" : "shader");
    return false;
}

bool semantic_refuse_at_port(Generator *gen, Port port, const IrGlobal *global)
{
    return refuse_at_port(gen, port, global, atom_text(gen->env, global->varying.semantic));
}

static bool fits_type(const SemanticRule *rule, const AstType *type)
{
    const AstType *element = ast_type_innermost(type);
    bool is_float = ast_scalar_is_float(element->scalar);
    if (element->kind == AST_TYPE_MATRIX && element->leaf_count > AST_MAX_DIMENSION &&
        rule->type != TYPE_COLOR_LIST)
        return false;
    switch (rule->type) {
    case TYPE_FLOATS:
        return is_float && type->leaf_count <= rule->size;
    case TYPE_WHOLE:
        return !is_float && type->leaf_count <= rule->size;
    case TYPE_FLOAT_LIST:
        return is_float;
    case TYPE_COLOR_LIST:
        return ast_scalars[element->scalar].bits <= 32;
    default:
        return type->leaf_count <= rule->size;
    }
}

static bool check_value(Generator *gen, Port port, const SemanticRule *rule, const AstType *type,
                        const IrGlobal *global)
{
    if (irgen_makes_signatures(gen))
        return semantic_fits_signature(gen, port, rule->value, type, global);
    const char *name = atom_text(gen->env, global->varying.semantic);
    bool is_position_out = rule->value == IR_SV_POSITION && global->space == IR_SPACE_OUTPUT;
    if (!fits_type(rule, type) || (is_position_out && type->leaf_count != rule->size)) {
        diag_error(gen->env, global->loc, DIAG_SEMANTIC, "'%s' cannot have the type '%s'", name,
                   ast_type_name(gen->unit, type));
        return false;
    }
    bool is_list = rule->type == TYPE_FLOAT_LIST || rule->type == TYPE_COLOR_LIST;
    uint32_t length = rule->type == TYPE_COLOR_LIST
                          ? varying_shape(gen->module, global).count
                          : type->leaf_count / ast_type_innermost(type)->leaf_count;
    uint64_t last = (uint64_t)global->varying.semantic_index + length - 1;
    if (last >= (is_list ? rule->size : 1)) {
        diag_error(gen->env, global->loc, DIAG_SEMANTIC, "'%s' has no index %llu", name,
                   (unsigned long long)last);
        return false;
    }
    return true;
}

// With an index most are the user's own, but in a signature VPOS and VFACE never are.
static const NamedValue *find_direct3d9_semantic(Generator *gen, Port port, const IrGlobal *global)
{
    const NamedValue *named = find_named(direct3d9_semantics, COUNT_OF(direct3d9_semantics),
                                         atom_text(gen->env, global->varying.semantic), port);
    if (!named || (named->value != IR_SV_TARGET && global->varying.semantic_index != 0 &&
                   !(named->name[0] == 'V' && irgen_makes_signatures(gen))))
        return NULL;
    if ((BESIDE_PATCH >> port & 1) && !irgen_makes_signatures(gen))
        return NULL;
    return named->value != IR_SV_POINT_SIZE || irgen_is_direct3d9(gen) ? named : NULL;
}

static bool resolve_direct3d9(Generator *gen, Port port, const NamedValue *named,
                              const AstType *type, IrGlobal *global, VaryingForm *form)
{
    global->varying.system_value = named->value;
    if (named->value == IR_SV_IS_FRONT_FACE) {
        global->type = IR_BOOL;
        *form = type->scalar == AST_BOOL ? VARYING_PLAIN : VARYING_FACE_SIGN;
    } else if (strcmp(named->name, "VPOS") == 0 && irgen_is_direct3d9(gen)) {
        *form = VARYING_PIXEL_CORNER;
    }
    static const SemanticRule point_size = {.type = TYPE_FLOATS, .size = 1};
    const SemanticRule *rule = find_rule(ir_system_value_semantic(named->value));
    return check_value(gen, port, rule ? rule : &point_size, type, global);
}

// fxc lets some inputs be declared where they do not exist. The back end refuses to read them.
static bool is_checked_when_read(const Generator *gen, Port port, IrSystemValue value)
{
    if (!irgen_makes_signatures(gen))
        return false;
    if (value == IR_SV_COVERAGE || value == IR_SV_INNER_COVERAGE)
        return port == PORT_PIXEL_IN;
    if (value == IR_SV_GS_INSTANCE_ID)
        return port == PORT_GEOMETRY_IN;
    return (BESIDE_PATCH >> port & 1) && (value == IR_SV_POSITION || ir_is_distance(value) ||
                                          value == IR_SV_LAYER || value == IR_SV_VIEWPORT);
}

static bool resolve_system_value(Generator *gen, Port port, const AstType *type, IrGlobal *global,
                                 VaryingForm *form)
{
    const char *name = atom_text(gen->env, global->varying.semantic);
    const SemanticRule *rule = find_rule(name);
    if (!rule) {
        diag_error(gen->env, global->loc, DIAG_SEMANTIC, "'%s' is not a system value", name);
        return false;
    }
    if (irgen_model(gen) < rule->since && !is_checked_when_read(gen, port, rule->value)) {
        diag_error(gen->env, global->loc, DIAG_SEMANTIC, "'%s' needs shader model %u.%u", name,
                   rule->since / MODEL(1, 0), rule->since % MODEL(1, 0));
        return false;
    }
    if (rule->passing_ports >> port & 1)
        return !irgen_makes_signatures(gen) ||
               semantic_fits_signature(gen, port, rule->value, type, global);
    if (!(rule->ports >> port & 1) && !is_checked_when_read(gen, port, rule->value))
        return refuse_at_port(gen, port, global, name);
    global->varying.system_value = rule->value;
    if (rule->value == IR_SV_POSITION && port == PORT_PIXEL_IN && irgen_is_direct3d9(gen))
        *form = VARYING_PIXEL_CORNER;
    if ((THREADS >> port & 1) && rule->type == TYPE_WHOLE && !gen->rules->has_direct3d_signatures &&
        ast_type_is_numeric(type) && !fits_type(rule, type) &&
        global->varying.semantic_index == 0) {
        global->type = ir_vector_type(IR_U32, rule->size);
        *form = VARYING_THREAD_ID;
        return true;
    }
    return check_value(gen, port, rule, type, global);
}

// Under -Gec fxc keeps these names for itself, also at some ports where they mean nothing.
static bool is_reserved_by_compatibility(const Generator *gen, Port port, const IrGlobal *global)
{
    static const NamedValue reserved[] = {
        {"POSITION", IR_SV_POSITION, AT(PATCH_OUT) | AT(DOMAIN_IN)},
        {"VFACE", IR_SV_IS_FRONT_FACE,
         AT(VERTEX_IN) | AT(VERTEX_OUT) | AT(DOMAIN_OUT) | AT(GEOMETRY_VERTEX_IN) |
             AT(GEOMETRY_OUT)},
    };
    return gen->env->language->backward_compatible && irgen_makes_signatures(gen) &&
           global->varying.semantic_index == 0 &&
           find_named(reserved, COUNT_OF(reserved), atom_text(gen->env, global->varying.semantic),
                      port);
}

bool semantic_resolve(Generator *gen, Port port, const AstType *type, IrGlobal *global,
                      VaryingForm *form)
{
    const char *name = atom_text(gen->env, global->varying.semantic);
    if (port == PORT_PIXEL_OUT && ir_is_bool(global->type) && gen->rules->has_direct3d_signatures &&
        !irgen_is_direct3d9(gen)) {
        global->type = ir_with_scalar(global->type, IR_U32);
        *form = VARYING_ALL_ONES;
    }
    if (names_system_value(name))
        return resolve_system_value(gen, port, type, global, form);
    const NamedValue *named = find_direct3d9_semantic(gen, port, global);
    if (named && (irgen_is_direct3d9(gen) || gen->env->language->backward_compatible))
        return resolve_direct3d9(gen, port, named, type, global, form);
    if (USER_SEMANTICS >> port & 1 && !is_reserved_by_compatibility(gen, port, global))
        return true;
    refuse_at_port(gen, port, global, name);
    if (named)
        diag_note(gen->env, global->loc, "write '%s', or pass -Gec for the names of Direct3D 9",
                  ir_system_value_semantic(named->value));
    return false;
}

bool semantic_resolve_builtin(Generator *gen, Port port, Atom name, IrGlobal *global)
{
    const char *text = atom_text(gen->env, name);
    const NamedValue *named = find_named(vulkan_builtins, COUNT_OF(vulkan_builtins), text, port);
    if (!named)
        return refuse_at_port(gen, port, global, text);
    global->varying.system_value = named->value;
    return true;
}
