// Lists a module of ours as text that the SPIR-V assembler reads back.
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "back/spirv/emitter.h"
#include "base/number.h"

enum {
    OPCODE_COLUMN = 15,
    VERSION_WORD = 1,
    BOUND_WORD = 3,
};

static const struct {
    uint16_t op;
    char operands[12];
    char name[68];
} instructions[] = {
#define INSTRUCTION(name, operands) {SpvOp##name, operands, #name},
#include "back/spirv/instructions.def"
#undef INSTRUCTION
};

static const struct {
    char kind;
    uint16_t value;
    char name[28];
} enumerants[] = {
#define ENUMERANT(kind, value, name) {kind, value, name},
#include "back/spirv/enumerants.def"
#undef ENUMERANT
};

typedef struct IdInfo {
    const char *name;
    SpvId type;
    const uint32_t *definition;
} IdInfo;

typedef struct Listing {
    Buffer *out;
    Env *env;
    IdInfo *ids;
    SpvId bound;
    bool has_unknown_opcode; // Its operands are numbers, so ids are too.
    Map rows;                // From an opcode to one more than its index in `instructions`.
    Map taken_names;         // By atom.
    const uint32_t *instruction;
    const uint32_t *next;
    const uint32_t *end;
} Listing;

static SpvOp opcode_of(const uint32_t *instruction)
{
    return (SpvOp)(instruction[0] & SpvOpCodeMask);
}

static uint32_t length_of(const uint32_t *instruction)
{
    return instruction[0] >> SpvWordCountShift;
}

static char character_at(const uint32_t *words, size_t index)
{
    return (char)(words[index / 4] >> index % 4 * 8);
}

static const char *operand_kinds(const Listing *listing, const uint32_t *instruction)
{
    uint32_t row = map_get(&listing->rows, opcode_of(instruction));
    // Inline SPIR-V may have any opcode, and any operands.
    return row && instructions[row - 1].operands[0] ? instructions[row - 1].operands : "n";
}

static SpvId result_of(const Listing *listing, const uint32_t *instruction)
{
    const char *kinds = operand_kinds(listing, instruction);
    const char *result = strchr(kinds, '=');
    uint32_t position = result ? 1 + (uint32_t)(result - kinds) : length_of(instruction);
    return position < length_of(instruction) && instruction[position] < listing->bound
               ? instruction[position]
               : 0;
}

// Nothing is known of id 0.
static const IdInfo *info_of(const Listing *listing, SpvId id)
{
    return &listing->ids[id < listing->bound ? id : 0];
}

// Names

static void give_name(Listing *listing, SpvId id, const char *name)
{
    if (id == 0 || id >= listing->bound || listing->ids[id].name)
        return;
    Arena *arena = listing->env->arena;
    while (map_get(&listing->taken_names, atom_from_text(listing->env, name)))
        name = arena_format(arena, "%s_%u", name, id);
    map_put(arena, &listing->taken_names, atom_from_text(listing->env, name), true);
    listing->ids[id].name = name;
}

static const char *identifier_from(Listing *listing, const uint32_t *text)
{
    Buffer name = {.arena = listing->env->arena};
    char c;
    for (size_t i = 0; (c = character_at(text, i)) != 0; i++) {
        bool is_kept = is_letter(c) || (is_digit(c) && i > 0);
        buffer_append_char(&name, is_kept ? c : '_');
    }
    return buffer_text(&name);
}

static const char *type_name(Listing *listing, const uint32_t *type)
{
    Arena *arena = listing->env->arena;
    switch (opcode_of(type)) {
    case SpvOpTypeVoid:
        return "void";
    case SpvOpTypeBool:
        return "bool";
    case SpvOpTypeFloat:
        return type[2] == 16 ? "half" : type[2] == 32 ? "float" : "double";
    case SpvOpTypeInt: {
        const char *base = type[2] == 8    ? "char"
                           : type[2] == 16 ? "short"
                           : type[2] == 32 ? "int"
                                           : "long";
        return arena_format(arena, "%s%s", type[3] ? "" : "u", base);
    }
    case SpvOpTypeVector:
    case SpvOpTypeMatrix: {
        const char *part = info_of(listing, type[2])->name;
        const char *kind = opcode_of(type) == SpvOpTypeVector ? "v" : "mat";
        return part ? arena_format(arena, "%s%u%s", kind, type[3], part) : NULL;
    }
    default:
        return NULL;
    }
}

static void survey(Listing *listing, const uint32_t *instruction)
{
    listing->has_unknown_opcode |= !map_get(&listing->rows, opcode_of(instruction));
    if (opcode_of(instruction) == SpvOpName)
        give_name(listing, instruction[1], identifier_from(listing, instruction + 2));
    SpvId result = result_of(listing, instruction);
    if (!result)
        return;
    listing->ids[result].definition = instruction;
    if (operand_kinds(listing, instruction)[0] == 'i')
        listing->ids[result].type = instruction[1];
    const char *name = type_name(listing, instruction);
    if (name)
        give_name(listing, result, name);
}

// Operands

static const char *id_text(const Listing *listing, SpvId id)
{
    const char *name = listing->has_unknown_opcode ? NULL : info_of(listing, id)->name;
    Arena *arena = listing->env->arena;
    return name ? arena_format(arena, "%%%s", name) : arena_format(arena, "%%%u", id);
}

static void print_string(Listing *listing)
{
    buffer_append_char(listing->out, '"');
    size_t length = 0;
    for (char c; (c = character_at(listing->next, length)) != 0; length++) {
        if (c == '"' || c == '\\')
            buffer_append_char(listing->out, '\\');
        buffer_append_char(listing->out, c);
    }
    buffer_append_char(listing->out, '"');
    listing->next += length / 4 + 1;
}

// The assembler spells infinities and NaNs as hexadecimal floats, one step past the greatest.
static void print_float(Buffer *out, uint64_t bits, uint32_t width)
{
    double value = float_from_bits(bits, width);
    if (isfinite(value)) {
        // It rounds a half's digits toward zero, so those must be exact.
        float_format(out, value, width == 16 ? 64 : width);
        return;
    }
    int fraction_bits = width == 16 ? 10 : width == 32 ? 23 : 52;
    int digits = (fraction_bits + 3) / 4;
    uint64_t fraction = bits & (((uint64_t)1 << fraction_bits) - 1);
    buffer_format(out, "%s0x1.%0*" PRIx64 "p+%d", bits >> (width - 1) ? "-" : "", digits,
                  fraction << (4 * digits - fraction_bits), 1 << (width - fraction_bits - 2));
}

static void print_constant(Listing *listing, SpvId type_id)
{
    const uint32_t *type = info_of(listing, type_id)->definition;
    if (!type || (type[2] != 8 && type[2] != 16 && type[2] != 32 && type[2] != 64)) {
        buffer_format(listing->out, "!%u", *listing->next++);
        return;
    }
    uint32_t width = type[2];
    uint64_t bits = *listing->next++;
    if (width == 64)
        bits |= (uint64_t)*listing->next++ << 32;
    if (opcode_of(type) == SpvOpTypeFloat && width > 8)
        print_float(listing->out, bits, width);
    else if (type[3])
        buffer_format(listing->out, "%" PRId64, width == 64 ? (int64_t)bits : (int32_t)bits);
    else
        buffer_format(listing->out, "%" PRIu64, bits);
}

static const char *enumerant_name(char kind, uint32_t value)
{
    if (kind == 'C')
        return spirv_capability_name(value);
    if (kind == 'B')
        return spirv_builtin_name(value);
    if (kind == 'F')
        return spirv_image_format_name(value);
    for (uint32_t i = 0; i < COUNT_OF(enumerants); i++) {
        if (enumerants[i].kind == kind && enumerants[i].value == value)
            return enumerants[i].name;
    }
    return NULL;
}

static void print_enumerant(Listing *listing, char kind, uint32_t value)
{
    const char *name = enumerant_name(kind, value);
    if (name)
        buffer_append_text(listing->out, name);
    else
        buffer_format(listing->out, "%s%u", kind == 'n' ? "" : "!", value);
}

static void print_flags(Listing *listing, char kind, uint32_t flags)
{
    if (!flags)
        buffer_append_text(listing->out, "None");
    while (flags) {
        uint32_t rest = flags & (flags - 1);
        print_enumerant(listing, kind, flags - rest);
        if (rest)
            buffer_append_char(listing->out, '|');
        flags = rest;
    }
}

static bool is_glsl_instruction(const Listing *listing)
{
    const uint32_t *import = info_of(listing, listing->instruction[3])->definition;
    return import && character_at(import + 2, 0) == 'G';
}

static void print_linkage(Listing *listing)
{
    buffer_append_char(listing->out, ' ');
    print_string(listing);
    buffer_append_text(listing->out,
                       *listing->next++ == SpvLinkageTypeExport ? " Export" : " Import");
}

static void print_operand(Listing *listing, char kind)
{
    switch (kind) {
    case 'i':
        buffer_append_text(listing->out, id_text(listing, *listing->next++));
        break;
    case 's':
        print_string(listing);
        break;
    case 'c':
        print_constant(listing, listing->instruction[1]);
        break;
    case 'p':
        print_constant(listing, info_of(listing, listing->instruction[1])->type);
        buffer_format(listing->out, " %s", id_text(listing, *listing->next++));
        break;
    case 'O':
        print_flags(listing, kind, *listing->next++);
        break;
    case 'a': {
        uint32_t access = *listing->next++;
        print_flags(listing, kind, access);
        if (access & SpvMemoryAccessAlignedMask)
            buffer_format(listing->out, " %u", *listing->next++);
        break;
    }
    case 'x':
        print_enumerant(listing, is_glsl_instruction(listing) ? kind : 'n', *listing->next++);
        break;
    case 'D':
        print_enumerant(listing, kind, *listing->next);
        if (*listing->next == SpvDecorationLinkageAttributes) {
            listing->next++;
            print_linkage(listing);
        } else if (*listing->next++ == SpvDecorationBuiltIn) {
            buffer_append_char(listing->out, ' ');
            print_enumerant(listing, 'B', *listing->next++);
        }
        break;
    default:
        print_enumerant(listing, kind, *listing->next++);
        break;
    }
}

static void print_instruction(Listing *listing, const uint32_t *instruction)
{
    SpvId result = result_of(listing, instruction);
    uint32_t row = map_get(&listing->rows, opcode_of(instruction));
    const char *name = row ? instructions[row - 1].name
                           : arena_format(listing->env->arena, "%u", opcode_of(instruction));
    if (result)
        buffer_format(listing->out, "%*s = Op%s", OPCODE_COLUMN - 3, id_text(listing, result),
                      name);
    else
        buffer_format(listing->out, "%*sOp%s", OPCODE_COLUMN, "", name);

    listing->instruction = instruction;
    listing->next = instruction + 1;
    listing->end = instruction + length_of(instruction);
    for (const char *kind = operand_kinds(listing, instruction); listing->next < listing->end;
         kind += kind[1] != 0) {
        if (*kind == '=') {
            listing->next++;
        } else {
            buffer_append_char(listing->out, ' ');
            print_operand(listing, *kind);
        }
    }
    buffer_append_char(listing->out, '\n');
}

static uint32_t *read_words(Arena *arena, Bytes code)
{
    uint32_t *words = ARENA_ARRAY(arena, uint32_t, code.size / 4);
    for (size_t i = 0; i < code.size; i++)
        words[i / 4] |= (uint32_t)code.data[i] << i % 4 * 8;
    return words;
}

void spirv_print_listing(Buffer *out, Env *env, Bytes code)
{
    if (code.size / 4 < SPIRV_HEADER_WORDS)
        return;
    const uint32_t *words = read_words(env->arena, code);
    const uint32_t *end = words + code.size / 4;
    Listing listing = {.out = out,
                       .env = env,
                       .bound = words[BOUND_WORD],
                       .ids = ARENA_ARRAY(env->arena, IdInfo, words[BOUND_WORD])};
    for (uint32_t i = 0; i < COUNT_OF(instructions); i++)
        map_put(env->arena, &listing.rows, instructions[i].op, i + 1);

    uint32_t version = words[VERSION_WORD];
    buffer_format(out,
                  "; SPIR-V\n; Version: %u.%u\n; Generator: Refract\n; Bound: %u\n; Schema: 0\n",
                  version >> 16, version >> 8 & 0xff, words[BOUND_WORD]);
    for (const uint32_t *at = words + SPIRV_HEADER_WORDS; at < end; at += length_of(at))
        survey(&listing, at);
    for (const uint32_t *at = words + SPIRV_HEADER_WORDS; at < end; at += length_of(at))
        print_instruction(&listing, at);
}
