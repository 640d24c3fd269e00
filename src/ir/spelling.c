#include "ir/spelling.h"

IrWords ir_scalar_words(void)
{
    static const IrWord words[IR_SCALAR_COUNT] = {
        "void", "bool", "i8",  "u8",  "i16", "u16",     "i32",     "u32",
        "i64",  "u64",  "f16", "f32", "f64", "min_i16", "min_u16", "min_f16",
    };
    return (IrWords){words, COUNT_OF(words)};
}

IrWords ir_space_words(void)
{
    static const IrWord words[IR_SPACE_COUNT] = {
        "none",
        "function",
        "private",
        "shared",
        "output",
        "storage",
        "texel",
        "ray_payload",
        "incoming_ray_payload",
        "hit_attribute",
        "callable_data",
        "incoming_callable_data",
        "task_payload",
        "parameter",
        "lasting",
        "spirv",
        "input",
        "constant",
        "uniform",
        "read_only_storage",
        "resource",
    };
    return (IrWords){words, COUNT_OF(words)};
}

IrWords ir_resource_kind_words(void)
{
    static const IrWord words[] = {
        "sampler",    "texture",         "combined_texture", "structured_buffer",
        "raw_buffer", "constant_buffer", "texture_buffer",   "acceleration_structure",
        "interface",
    };
    return (IrWords){words, COUNT_OF(words)};
}

IrWords ir_dimension_words(void)
{
    static const IrWord words[] = {"none", "1d", "2d", "3d", "cube", "buffer", "subpass"};
    return (IrWords){words, COUNT_OF(words)};
}

IrWords ir_resource_flag_words(void)
{
    static const IrWord words[] = {
        "writable", "arrayed", "multisampled", "ordered", "comparison", "append", "consume",
    };
    return (IrWords){words, COUNT_OF(words)};
}

IrWords ir_inst_flag_words(void)
{
    static const IrWord words[] = {
        "precise", "non_uniform", "sparse",   "flatten",   "branch",
        "keep",    "unroll",      "continue", "projected",
    };
    return (IrWords){words, COUNT_OF(words)};
}
