// Lowers the entry point, and puts the parts of the file together.
#include "back/wgsl/wgsl.h"

#include "back/wgsl/writer.h"
#include "opt/opt.h"

static const char keywords[] =
    "alias break case const const_assert continue continuing default diagnostic discard else "
    "enable false fn for if let loop override requires return struct switch true var while "
    "NULL Self abstract active alignas alignof as asm asm_fragment async attribute auto await "
    "become binding_array cast catch class co_await co_return co_yield coherent column_major "
    "common compile compile_fragment concept const_cast consteval constexpr constinit crate "
    "debugger decltype delete demote demote_to_helper do dynamic_cast enum explicit export "
    "extends extern external fallthrough filter final finally friend from fxgroup get goto "
    "groupshared highp impl implements import inline instanceof interface layout lowp macro "
    "macro_rules match mediump meta mod module move mut mutable namespace new nil noexcept "
    "noinline nointerpolation non_coherent noncoherent noperspective null nullptr of operator "
    "package packoffset partition pass patch pixelfragment precise precision premerge priv "
    "protected pub public readonly ref regardless register reinterpret_cast require resource "
    "restrict self set shared sizeof smooth snorm static static_assert static_cast std subroutine "
    "super target template this thread_local throw trait try type typedef typeid typename typeof "
    "union unless unorm unsafe unsized use using varying virtual volatile wgsl where with "
    "writeonly yield";

// A name of the shader's own would hide these, and the output spells them.
static const char predeclared[] =
#define INTRINSIC(op, hlsl, glsl, wgsl, msl) wgsl " "
#include "back/text/intrinsics.def"
#undef INTRINSIC
    "array atomic bool f16 f32 i32 u32 vec2 vec3 vec4 vec2f vec3f vec4f vec2h vec3h vec4h vec2i "
    "vec3i vec4i vec2u vec3u vec4u mat2x2 mat2x3 mat2x4 mat3x2 mat3x3 mat3x4 mat4x2 mat4x3 mat4x4 "
    "read read_write write storage uniform workgroup sampler sampler_comparison texture_2d "
    "texture_2d_array texture_3d texture_cube texture_cube_array texture_multisampled_2d "
    "texture_depth_2d texture_depth_2d_array texture_depth_cube texture_depth_cube_array "
    "texture_storage_2d texture_storage_2d_array texture_storage_3d arrayLength atomicAdd "
    "atomicAnd atomicCompareExchangeWeak atomicExchange atomicLoad atomicMax atomicMin atomicOr "
    "atomicStore atomicSub atomicXor bitcast clamp countOneBits firstLeadingBit firstTrailingBit "
    "pack2x16float quadBroadcast quadSwapDiagonal quadSwapX quadSwapY select storageBarrier "
    "subgroupAdd subgroupAnd subgroupBroadcastFirst subgroupExclusiveAdd subgroupExclusiveMul "
    "subgroupMax subgroupMin subgroupMul subgroupOr subgroupShuffle subgroupXor textureBarrier "
    "textureDimensions textureGather textureGatherCompare textureLoad textureNumLayers "
    "textureNumLevels textureNumSamples textureSample textureSampleBias textureSampleCompare "
    "textureSampleCompareLevel textureSampleGrad textureSampleLevel textureStore unpack2x16float "
    "workgroupBarrier workgroupUniformLoad";

_Noreturn void wgsl_lacks(const Printer *p, const char *what)
{
    text_unsupported(p, "WGSL has no %s", what);
}

const char *wgsl_helper(Printer *p, Helper helper)
{
    static const char wishes[HELPER_COUNT][16] = {"float_from_bits", "group_uniform"};
    const char **name = &wgsl_writer(p)->helpers[helper];
    if (!*name)
        *name = text_claim(p, wishes[helper]);
    return *name;
}

static void write_helpers(Printer *p, Buffer *file)
{
    const char *const *names = wgsl_writer(p)->helpers;
    if (names[HELPER_FLOAT_FROM_BITS]) {
        buffer_format(file,
                      "// A constant expression may not be infinite or NaN, and a call is none.\n"
                      "fn %s(bits: u32) -> f32 {\n    return bitcast<f32>(bits);\n}\n\n",
                      names[HELPER_FLOAT_FROM_BITS]);
    }
    if (names[HELPER_GROUP_UNIFORM]) {
        const char *shared = text_claim(p, "group_value");
        buffer_format(file,
                      "// Shows that all threads agree on a value that leads to a barrier.\n"
                      "var<workgroup> %s: atomic<u32>;\n"
                      "fn %s(value: u32) -> u32 {\n    atomicStore(&%s, value);\n"
                      "    return workgroupUniformLoad(&%s);\n}\n\n",
                      shared, names[HELPER_GROUP_UNIFORM], shared, shared);
    }
}

static const char *stage_attribute(Printer *p)
{
    const IrEntryPoint *entry = p->entry;
    if (entry->stage != STAGE_COMPUTE)
        return entry->stage == STAGE_VERTEX ? "@vertex" : "@fragment";
    return TEXT(p, "@compute @workgroup_size(%u, %u, %u)", entry->group_size[0],
                entry->group_size[1], entry->group_size[2]);
}

static Bytes write_file(Printer *p, const char *name)
{
    WgslWriter *writer = wgsl_writer(p);
    Buffer file = {.arena = p->env->arena};
    for (uint32_t i = 0; i < p->directives.count; i++)
        buffer_format(&file, "%s;\n", p->directives.items[i]);
    if (p->directives.count)
        buffer_append_char(&file, '\n');
    buffer_append_text(&file, buffer_text(&p->types));
    if (p->declarations.size)
        buffer_format(&file, "%s\n", buffer_text(&p->declarations));
    write_helpers(p, &file);

    const char *result = writer->output ? text_claim(p, "Output") : NULL;
    if (result)
        buffer_format(&file, "struct %s {\n%s};\n\n", result, buffer_text(&writer->outputs));
    buffer_format(&file, "%s\nfn %s(%s%s)", stage_attribute(p), name,
                  writer->parameters.size ? "\n" : "", buffer_text(&writer->parameters));
    if (result)
        buffer_format(&file, " -> %s {\n    var %s: %s;\n", result, writer->output, result);
    else
        buffer_append_text(&file, " {\n");
    buffer_format(&file, "%s%s}\n", buffer_text(&p->prologue), buffer_text(&p->code));
    return buffer_bytes(&file);
}

static void check_entry(Printer *p, const IrEntryPoint *entry)
{
    if (entry->early_depth_stencil)
        wgsl_lacks(p, "[earlydepthstencil]");
    if (entry->post_depth_coverage)
        wgsl_lacks(p, "post-depth coverage");
    if (entry->needs_full_quads)
        wgsl_lacks(p, "demand for full quads");
    if (entry->wave_sizes.least)
        wgsl_lacks(p, "[WaveSize]");
    // Direct3D makes squares of the threads there, and WGSL takes four in a row.
    const uint32_t *size = entry->group_size;
    bool has_squares =
        entry->stage == STAGE_COMPUTE && size[0] > 2 && size[0] % 2 == 0 && size[1] % 2 == 0;
    if (has_squares && target_reads_quads(entry->function))
        wgsl_lacks(p, "quads in a thread group of several rows");
    const IrInst *precise = text_find_other_precise(p);
    if (precise)
        diag_warning(p->env, precise->loc, DIAG_UNSUPPORTED,
                     "WGSL has no 'precise', so its compiler may fuse or reorder this arithmetic");
}

static Bytes compile(Program *program)
{
    const TextDialect dialect = {
        .output = TEXT_WGSL,
        .type_name = wgsl_type_name,
        .declaration = wgsl_declaration,
        .number = wgsl_number,
        .arithmetic_op = wgsl_arithmetic_op,
        .memory_op = wgsl_memory_op,
        .placing = &wgsl_placing_rules,
        .texture_op = wgsl_texture_op,
        .wave_op = wgsl_wave_op,
        .stage_op = wgsl_stage_op,
        .has_switch = true,
        .lists_case_labels = true,
    };
    const Buffer empty = {.arena = program->module->env->arena};
    WgslWriter writer = {.parameters = empty, .outputs = empty};
    Printer *p = &writer.printer;
    text_printer_init(p, program, &dialect);
    check_entry(p, p->entry);

    text_add_keywords(p, keywords);
    text_reserve(p, predeclared);
    const char *name = text_claim(p, atom_text(p->env, p->entry->name));
    if (atom_from_text(p->env, name) != p->entry->name)
        VEC_PUSH(p->env->arena, p->symbols,
                 (HostSymbol){.kind = SYMBOL_ENTRY_POINT, .name = name, .binding = LAYOUT_UNBOUND});
    text_plan_buffers(p, wgsl_plan_buffer);
    text_lower(p, p->entry->function);
    wgsl_declare_varyings(p);
    wgsl_declare_globals(p);
    text_print_body(p, p->fn);
    if (writer.output)
        text_line(p, "return %s;", writer.output);
    return write_file(p, name);
}

static uint32_t kept_promises(const IrModule *module)
{
    (void)module;
    return IR_PROMISE_HELPERS | IR_PROMISE_WRAPPED_SHIFTS | IR_PROMISE_NO_WRAPPING;
}

static bool has_composite_op(IrOp op)
{
    return text_has_op(TEXT_WGSL, op) || op == OP_IS_NAN;
}

static void lower_own(const IrEntryPoint *entry, IrFunction *fn)
{
    text_guard_accesses(fn, GUARD_ELEMENTS | GUARD_WORDS | GUARD_TEXELS);
    opt_dead_code(fn);
    wgsl_make_barriers_uniform(entry, fn);
}

static const IrMissingOp missing_ops[] = {
    {.op = OP_RCP},
    {.op = OP_MAD},
    {.op = OP_SAMPLE_POSITION},
    {.op = OP_SIGN, .scalars = IR_UNSIGNED},
    {.op = OP_QUAD_READ_LANE, .expand = ir_expand_wave},
    {.op_class = IR_CLASS_DERIVATIVE,
     .scalars = 1 << IR_F16,
     .expand = ir_expand_in_single_precision},
};

const TargetInfo wgsl_target = {
    .traits = TARGET_IS_TEXT | TARGET_IS_WEBGPU | TARGET_LACKS_1D_TEXTURES,
    .stages = VS | PS | CS,
    .kept_promises = kept_promises,
    .has_composite_op = has_composite_op,
    MISSING_OPS(missing_ops),
    .reads_words = true,
    .interface = &wgsl_interface_rules,
    .lower_own = lower_own,
    .split_spaces = ALL_SPACE_BITS,
    .exits = &text_exit_rules,
    .compile = compile,
};
