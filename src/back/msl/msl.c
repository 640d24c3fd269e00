// Lowers the entry point, and puts the parts of the file together.
#include "back/msl/msl.h"

#include <string.h>

#include "back/msl/writer.h"
#include "back/text/bounds.h"
#include "ir/pass.h"

// Those of C++ and of Metal, and the macros of its library.
static const char keywords[] =
    "alignas alignof and and_eq asm auto bitand bitor break case catch class compl concept const "
    "const_cast consteval constexpr constinit continue decltype default delete do double "
    "dynamic_cast else enum explicit export extern false for friend goto if inline mutable "
    "namespace new noexcept not not_eq nullptr operator or or_eq private protected public register "
    "reinterpret_cast requires restrict return signed sizeof static static_assert static_cast "
    "struct switch template this thread_local throw true try typedef typeid typename typeof union "
    "unsigned using virtual void volatile wchar_t while xor xor_eq "
    "as_type assert coherent compute constant device fragment is_function_constant_defined kernel "
    "main metal object_data ray_data thread threadgroup threadgroup_imageblock vec_step vertex "
    "INFINITY MAXFLOAT MAXHALF NAN NULL CHAR_BIT FP_ILOGB0 FP_ILOGBNAN";

static const char keyword_patterns[] =
    "{,packed_}{bool,char,uchar,short,ushort,int,uint,long,ulong,half,float,bfloat}{,2,3,4} "
    "char{8,16,32}_t co_{await,return,yield} HUGE_VAL{,F,H} {,S,U}{CHAR,SHRT,INT,LONG}_{MIN,MAX} "
    "{FLT,HALF,DBL}_{DIG,MANT_DIG,DECIMAL_DIG,RADIX,EPSILON} "
    "{FLT,HALF,DBL}_{MIN,MAX}{,_EXP,_10_EXP} "
    "M_{E,LOG2E,LOG10E,LN2,LN10,PI,PI_2,PI_4,1_PI,2_PI,2_SQRTPI,SQRT2,SQRT1_2}{,_F,_H}";

// A name of the shader's own would hide these, and the output spells them.
static const char library_names[] =
#define INTRINSIC(op, hlsl, glsl, wgsl, msl) msl " "
#include "back/text/intrinsics.def"
#undef INTRINSIC
    "access array bias clz component ctz fmod level mem_flags min_lod_clamp popcount precise "
    "sampler select discard_fragment";

static const char library_patterns[] =
    "{texture,depth}{2d,3d,cube,_buffer}{,_ms}{,_array} gradient{2d,3d,cube} "
    "atomic_{int,uint,thread_fence} {thread,simd}group_barrier thread_scope_{device,threadgroup} "
    "atomic_{exchange,compare_exchange_weak}_explicit memory_{order_relaxed,order_seq_cst} "
    "atomic_fetch_{add,sub,min,max,and,or,xor}_explicit memory_coherence_device "
    "simd_{sum,product,min,max,and,or,xor,ballot,vote,shuffle,broadcast_first,is_helper_thread} "
    "simd_prefix_exclusive_{sum,product} quad_{broadcast,shuffle,shuffle_xor}";

_Noreturn void msl_lacks(const Printer *p, const char *what)
{
    text_unsupported(p, "Metal has no %s", what);
}

_Noreturn void msl_omits(const Printer *p, const char *what)
{
    text_unsupported(p, "the target msl does not support %s", what);
}

bool msl_has_version(const Options *options, uint32_t version)
{
    return !options->msl_version || options->msl_version >= version;
}

void msl_require(const Printer *p, uint32_t version, const char *what)
{
    if (!msl_has_version(p->env->options, version))
        msl_lacks(p, TEXT(p, "%s before --msl-version %u.%u", what, version / MODEL(1, 0),
                          version % MODEL(1, 0)));
}

void msl_add_parameter(Printer *p, const char *type, const char *name, const char *attributes)
{
    Buffer *parameters = &msl_writer(p)->parameters;
    buffer_format(parameters, "%s\n    %s %s [[%s]]", parameters->size ? "," : "", type, name,
                  attributes);
}

const char *msl_claim_outer(Printer *p, const char *wish, const char *ending)
{
    return text_claim(p, TEXT(p, "%s_%s", wish, ending));
}

// A name that is not free gets a zero, so that `main` is `main0`, as hosts expect.
static const char *name_entry(Printer *p)
{
    const char *wish = atom_text(p->env, p->entry->name);
    const char *name = text_claim(p, wish);
    if (strcmp(name, wish) != 0)
        name = text_claim(p, TEXT(p, "%s0", wish));
    HostSymbol symbol = {.kind = SYMBOL_ENTRY_POINT, .name = name, .binding = LAYOUT_UNBOUND};
    VEC_PUSH(p->env->arena, p->symbols, symbol);
    return name;
}

static const char *stage_keyword(const IrEntryPoint *entry)
{
    if (entry->stage != STAGE_PIXEL)
        return entry->stage == STAGE_VERTEX ? "vertex" : "kernel";
    return entry->early_depth_stencil ? "[[early_fragment_tests]] fragment" : "fragment";
}

static Bytes write_file(Printer *p, const char *name)
{
    MslWriter *writer = msl_writer(p);
    const char *result = "void";
    if (writer->inputs.variable)
        msl_add_parameter(p, text_define_struct(p, "Input", &writer->inputs.members),
                          writer->inputs.variable, "stage_in");
    if (writer->outputs.variable) {
        result = text_define_struct(p, "Output", &writer->outputs.members);
        buffer_format(&p->prologue, "    %s %s = {};\n", result, writer->outputs.variable);
        text_line(p, "return %s;", writer->outputs.variable);
    }
    Buffer file = {.arena = p->env->arena};
    buffer_format(&file, "#include <metal_stdlib>\nusing namespace metal;\n\n%s",
                  buffer_text(&p->types));
    if (p->declarations.size)
        buffer_format(&file, "%s\n", buffer_text(&p->declarations));
    buffer_format(&file, "%s %s %s(%s)\n{\n%s%s}\n", stage_keyword(p->entry), result, name,
                  buffer_text(&writer->parameters), buffer_text(&p->prologue),
                  buffer_text(&p->code));
    return buffer_bytes(&file);
}

// lower_words would make integers of their operands.
static void check_atomics(Printer *p)
{
    for (IrRef ref = IR_FUNCTION_REGION; ref < ir_inst_count(p->fn); ref++) {
        const IrInst *inst = ir_inst(p->fn, ref);
        if (inst->op != OP_ATOMIC)
            continue;
        p->loc = inst->loc;
        if (ir_bit_size(inst->type) != 32)
            msl_lacks(p, TEXT(p, "atomics of %u bits", ir_bit_size(inst->type)));
        if (ir_is_float(inst->type) && ir_atomic_of(inst).combine < IR_COMBINE_EXCHANGE)
            msl_omits(p, "atomic arithmetic on floats");
    }
}

static void check_entry(Printer *p, const IrEntryPoint *entry)
{
    if (entry->post_depth_coverage)
        msl_omits(p, "post-depth coverage");
    if (entry->needs_full_quads)
        msl_lacks(p, "demand for full quads");
    if (entry->wave_sizes.least)
        msl_lacks(p, "[WaveSize]");
    // Direct3D makes squares of the threads there, and Metal takes four in a row.
    const uint32_t *size = entry->group_size;
    bool has_squares =
        entry->stage == STAGE_COMPUTE && size[0] > 2 && size[0] % 2 == 0 && size[1] % 2 == 0;
    if (has_squares && target_reads_quads(entry->function))
        msl_lacks(p, "quads in a thread group of several rows");
    const IrInst *precise = text_find_other_precise(p);
    if (precise)
        diag_warning(
            p->env, precise->loc, DIAG_UNSUPPORTED,
            "MSL has no 'precise', so compile this shader with Metal's fast math turned off");
    check_atomics(p);
}

// Before 2.3 derivatives are undefined after a discard, and in any version stores may still land.
// There the lowering puts the discard off, and the code returns after it.
static uint32_t kept_promises(const IrModule *module)
{
    bool demotes = msl_has_version(module->env->options, MODEL(2, 3));
    for (uint32_t i = 0; demotes && i < module->globals.count; i++) {
        const IrResourceType *resource = layout_resource_of(module, module->globals.items[i]);
        demotes = !resource || !(resource->flags & IR_RESOURCE_WRITABLE);
    }
    return demotes ? IR_PROMISE_HELPERS : 0;
}

static Bytes compile(Program *program)
{
    const TextDialect dialect = {
        .output = TEXT_MSL,
        .type_name = msl_type_name,
        .declaration = msl_declaration,
        .number = msl_number,
        .arithmetic_op = msl_arithmetic_op,
        .memory_op = msl_memory_op,
        .placing = &msl_placing_rules,
        .texture_op = msl_texture_op,
        .wave_op = msl_wave_op,
        .stage_op = msl_stage_op,
        .has_switch = true,
        .has_do_while = true,
    };
    const Buffer empty = {.arena = program->module->env->arena};
    MslWriter writer = {.parameters = empty, .inputs.members = empty, .outputs.members = empty};
    writer.discard_returns = !(kept_promises(program->module) & IR_PROMISE_HELPERS);
    Printer *p = &writer.printer;
    text_printer_init(p, program, &dialect);
    check_entry(p, p->entry);
    p->loc = p->entry->loc;

    text_add_keywords(p, keywords);
    text_reserve(p, library_names);
    p->keyword_patterns = keyword_patterns;
    p->reserved_patterns = library_patterns;
    const char *name = name_entry(p);
    IrFunction *fn = p->entry->function;
    // While an element is still one access, which one test covers.
    if (!p->env->options->msl_unchecked_buffers)
        IR_PASS(fn, PASS_LOWER_TARGET, text_guard_accesses(fn, GUARD_ELEMENTS | GUARD_STRICTLY));
    text_plan_buffers(p, msl_plan_buffer);
    text_lower(p, fn);
    msl_declare_varyings(p);
    msl_declare_globals(p);
    text_print_body(p, fn);
    return write_file(p, name);
}

static bool has_composite_op(IrOp op)
{
    return *text_function_of(TEXT_MSL, op) || op == OP_IS_NAN;
}

static void lower_own(const IrEntryPoint *entry, IrFunction *fn)
{
    (void)entry;
    uint32_t raw_buffers = fn->module->env->options->msl_unchecked_buffers ? 0 : GUARD_RAW_BUFFERS;
    text_guard_accesses(fn, raw_buffers | GUARD_TEXELS | GUARD_STRICTLY);
    msl_avoid_overflow(fn);
}

static const IrMissingOp missing_ops[] = {
    {.op = OP_RCP},
    {.op = OP_MAD},
    {.op = OP_LERP}, // Metal's is undefined for amounts outside 0 to 1.
    {.op = OP_SAMPLE_POSITION},
    {.op = OP_ABS, .scalars = IR_UNSIGNED},
    {.op = OP_SIGN, .scalars = IR_INTEGERS},
    {.op_class = IR_CLASS_BIT_SCAN,
     .scalars = IR_INTEGERS & ~IR_WORDS,
     .expand = ir_expand_in_words},
    {.op = OP_TANH, .scalars = 1 << IR_F16, .expand = ir_expand_in_single_precision},
    {.op = OP_ATAN2, .scalars = 1 << IR_F16, .expand = ir_expand_in_single_precision},
    {.op = OP_WAVE_MATCH, .expand = ir_expand_wave},
    {.op = OP_WAVE_PREFIX, .expand = ir_expand_wave},
};

const TargetInfo msl_target = {
    .traits = TARGET_IS_TEXT | TARGET_IS_METAL | TARGET_LACKS_1D_TEXTURES | TARGET_HAS_FLOAT_FMA,
    .stages = VS | PS | CS,
    .ending = "metal",
    .kept_promises = kept_promises,
    .has_composite_op = has_composite_op,
    MISSING_OPS(missing_ops),
    .reads_words = true,
    .split_spaces = ALL_SPACE_BITS,
    .has_matrices_from = NO_VERSION,
    .interface = &msl_interface_rules,
    .exits = &text_exit_rules,
    .lower_own = lower_own,
    .compile = compile,
};
