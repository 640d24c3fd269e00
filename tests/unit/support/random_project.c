// Puts files together from pieces, in which `@` stands for a name of the piece's own, `$` for a
// switch, and `~` for a digit.
#include "random_project.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum {
    PIECES_IN_HEADER = 40,
    PIECES_IN_MAIN = 12,
    RARE_PIECE_ODDS = 12,
};

#define CHAIN(body)                                                                                \
    "float @(float x)\n{\n    return LAST(x) + " body ";\n}\n#undef LAST\n#define LAST @\n"

static const char *const common_pieces[] = {
    CHAIN("1~.5"),
    CHAIN("x * x * 1~.5 + dot(float2(x, 1), sin(float2(2, x)))"),
    CHAIN("SCALED(x, 1~.5)"),
    CHAIN("TWICE(SCALED(x,\n#ifdef $\n 1~.5\n#else\n 2\n#endif\n))"),
    "#if $ > 1\n" CHAIN("1~.5") "#elif defined($)\n" CHAIN("$ * 1~.5") "#endif\n",
    "#ifndef $\n#define $ ~\n#endif\n" CHAIN("$"),
    "#undef SCALED\n#define SCALED(a, b) ((a) * (b) + ~)\n",
    "static const int @_size = 2 + ~;\nstatic float @_all[@_size];\n" CHAIN("@_all[1]"),
    "struct @_t { float a; float get() { return a * 1~.5; } };\n" CHAIN("((@_t)x).get()"),
    "cbuffer @_b { float2x3 @_m; };\n" CHAIN("@_m[1][2]"),
    "float JOIN(@, _joined)() { return 1~.5; }\n" CHAIN("@_joined()"),
};

static const char *const rare_pieces[] = {
    "float2 @_cut(float3 v) { return v; }\n" CHAIN("@_cut(x).y"),
    "float2 @_cuts(float3 v) { float2 w; REPEAT(w = v;) return w; }\n",
    "float @_sum(float x) { REPEAT([unroll(4)] for (int i = 0; i < 3; i++) x *= x;) return x; }\n",
    "#pragma warning(disable : 3206)\n",
    "#pragma warning(default : 3206)\n",
    "#pragma pack_matrix(row_major)\n",
    "#pragma pack_matrix(column_major)\n",
    "#define TWICE(a) ((a) + (a) + ~)\n",
    "#undef $\n",
    "#line 1~0 \"elsewhere.hlsl\"\n",
    "#pragma push_macro(\"$\")\n#undef $\n" CHAIN("1") "#pragma pop_macro(\"$\")\n",
    CHAIN("__LINE__"),
    CHAIN("__COUNTER__"),
    "#if __SHADER_TARGET_STAGE == 1\n" CHAIN("1~.5") "#endif\n",
    "#ifdef __spirv__\n" CHAIN("1~.5") "#endif\n",
    "#if $ == 3 && $ == 3\nfloat @() { return SCALED(missing, 1); }\n#endif\n",
    "namespace @_n { float f() { return 1~.5; } }\n" CHAIN("@_n::f()"),
    "#if $ == 2\nTexture2D @_t : register(ps, t1) : register(t2);\n#endif\n",
};

static const char basics[] = "#ifndef LAST\n"
                             "#define LAST saturate\n"
                             "#define SCALED(a, b) ((a) * (b))\n"
                             "#define TWICE(a) ((a) + (a))\n"
                             "#define REPEAT(a) { a } { a }\n"
                             "#define JOIN(a, b) a##b\n"
                             "#endif\n";

static const char entry_points[] =
    "float4 vertex(float x : X) : SV_Position { return LAST(x) + 1~.5; }\n"
    "float4 pixel(float x : X) : SV_Target { return LAST(x) * 1~.5; }\n";

uint32_t project_random(uint64_t *state, uint32_t limit)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 33) % limit;
}

static void append(ProjectText *out, const char *format, uint32_t number)
{
    out->size +=
        (size_t)snprintf(out->text + out->size, PROJECT_TEXT_SIZE - out->size, format, number);
}

static void append_piece(uint64_t *state, ProjectText *out, const char *piece, uint32_t name)
{
    uint32_t which_switch = project_random(state, PROJECT_SWITCHES);
    for (; *piece; piece++) {
        if (*piece == '@')
            append(out, "f%u", name);
        else if (*piece == '$')
            append(out, "S%u", which_switch);
        else if (*piece == '~')
            append(out, "%u", project_random(state, 10));
        else
            append(out, "%c", (uint32_t)*piece);
    }
}

#define PICK(state, pieces) (pieces)[project_random(state, sizeof(pieces) / sizeof *(pieces))]

// `file` counts from the main file's 0, and so is the number of the first header that it may name.
static void append_pieces(uint64_t *state, ProjectText *out, uint32_t file, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        bool is_rare = project_random(state, RARE_PIECE_ODDS) == 0;
        const char *piece = is_rare ? PICK(state, rare_pieces) : PICK(state, common_pieces);
        append_piece(state, out, piece, file * PIECES_IN_HEADER + i);
        if (project_random(state, count / 2) == 0 && file < PROJECT_HEADERS)
            append(out, "#include \"h%u.hlsli\"\n",
                   file + project_random(state, PROJECT_HEADERS - file));
        if (project_random(state, count / 2) == 0 && out->size < PROJECT_TEXT_SIZE / 2)
            append(out, "/*%3000u*/\n", i);
    }
}

void project_write_header(uint64_t *state, uint32_t number, ProjectText *out)
{
    out->size = 0;
    bool has_guard = project_random(state, 2);
    append(out, has_guard ? "#ifndef H%1$u\n#define H%1$u\n" : "#pragma once // %u\n", number);
    append_piece(state, out, basics, 0);
    append_pieces(state, out, number + 1, PIECES_IN_HEADER);
    if (has_guard)
        append(out, "#endif // H%u\n", number);
}

void project_write_main(uint64_t *state, ProjectText *out)
{
    out->size = 0;
    if (project_random(state, 2))
        append_piece(state, out, "// 1~.5\n#undef $\n#define $ ~\n", 0);
    append(out, "#include \"h%u.hlsli\"\n", project_random(state, 2));
    append_pieces(state, out, 0, PIECES_IN_MAIN);
    append_piece(state, out, entry_points, 0);
}

void project_edit(uint64_t *state, ProjectText *text)
{
    char *fraction = strstr(text->text + project_random(state, (uint32_t)text->size), ".5");
    if (fraction)
        fraction[-1] = (char)('0' + (fraction[-1] - '0' + 1) % 10);
}
