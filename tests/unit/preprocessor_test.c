// The preprocessor, from source text to tokens.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/encoding.h"
#include "base/task.h"
#include "front/pp/pp.h"

typedef struct Case {
    const char *source;
    const char *expected; // The tokens, divided by blanks; or part of the first message.
} Case;

typedef struct Run {
    Task task;
    const char *source;
    size_t size;
    TokenList tokens;
    const char *text;
} Run;

static const SourceFile *include(Env *env, void *user, const char *name, const char *includer,
                                 bool is_system, uint32_t depth)
{
    static const Case files[] = {
        {"once.h", "#pragma once\nonce"},
        {"guard.h", "// comment\n#ifndef G\n#define G\nguarded\n#endif\n"},
        {"after.h", "#ifndef G\n#define G\n#endif\nafter"},
        {"else.h", "#if !defined(G)\n#define G\nfirst\n#else\nagain\n#endif"},
        {"self.h", "#include \"self.h\""},
        {"open.h", "#if 1\n"},
        {"a//b\\n.h", "odd __FILE__"},
    };
    (void)user;
    (void)includer;
    (void)is_system;
    (void)depth;
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (strcmp(files[i].source, name) == 0)
            return source_file_from_bytes(env->arena, name, files[i].expected,
                                          strlen(files[i].expected));
    }
    return NULL;
}

static void preprocess(Env *env, void *user)
{
    Run *run = user;
    Preprocessor *pp = pp_create(env, (TextVec){0});
    pp_use_include_handler(pp, include, NULL, false);
    run->tokens =
        pp_run(pp, source_file_from_bytes(env->arena, "main.hlsl", run->source, run->size));
    Buffer text = {.arena = env->arena};
    for (uint32_t i = 0; i < run->tokens.count; i++)
        buffer_format(&text, "%s%s", i ? " " : "", token_text(env, run->tokens.items[i]));
    run->text = buffer_text(&text);
}

static Outcome start(Run *run, const char *source, size_t size, Dialect dialect)
{
    task_init(&run->task, NULL);
    run->task.language.dialect = dialect;
    run->task.options.target.traits = TARGET_IS_VULKAN;
    run->task.language.legacy_macro_expansion = dialect == DIALECT_FXC;
    run->task.options.limits.tokens = 100000;
    run->source = source;
    run->size = size;
    return task_run(&run->task, preprocess, run);
}

static void expect_tokens(const Case *cases, size_t count, Dialect dialect)
{
    for (size_t i = 0; i < count; i++) {
        Run run;
        start(&run, cases[i].source, strlen(cases[i].source), dialect);
        if (diag_count(&run.task.env))
            fail_msg("%s\n%s", cases[i].source, diag_at(&run.task.env, 0)->message);
        assert_string_equal(run.text, cases[i].expected);
        task_finish(&run.task);
    }
}

static void test_lexing(void **state)
{
    static const Case cases[] = {
        {"a+++b<<=c>>=d...e->f::g", "a ++ + b <<= c >>= d ... e -> f :: g"},
        {"a&&b||c!=d==e<=f>=g%=h^=i", "a && b || c != d == e <= f >= g %= h ^= i"},
        {"1.5e-3f .5 1. 0x1e+2 1e+2 2D 1.#INF", "1.5e-3f .5 1. 0x1e + 2 1e+2 2D 1.#INF"},
        {"1.xxx 1.0f.xx 1..rg 1.f 0x1.8p+1 0xF.aa",
         "1 . xxx 1.0f . xx 1. . rg 1.f 0x1.8p+1 0xF . aa"},
        {"a/**/b/*/ c */d//e\nf", "a b d f"},
        {"\"a // \\\" b\" 'c' '\"' @", "\"a // \\\" b\" 'c' '\"' @"},
        {"\"a\\\nb\" c\\\n d", "\"ab\" c d"},
        {"// a \\\nb\nc // d \\\r\ne\r\nf", "c f"},
        {"#define A 1\rA\r#if 0\rb\r#endif\rc", "1 c"},
        {"a\xC2\xA0z \xEF\xBB\xBFy", "a z y"},
        {"a_name_longer_than_two_vectors_of_sixteen_bytes;",
         "a_name_longer_than_two_vectors_of_sixteen_bytes ;"},
        {"", ""},
    };
    (void)state;
    expect_tokens(cases, COUNT_OF(cases), DIALECT_DXC);
    expect_tokens(cases, COUNT_OF(cases), DIALECT_FXC);
}

static void test_expansion(void **state)
{
    static const Case cases[] = {
        {"#define A B\n#define B A\nA B", "A B"},
        {"#define F(x) x\nF F (1) F\n#undef G\n(2)", "F 1 F ( 2 )"},
        {"#define F (x)\nF(1)", "( x ) ( 1 )"},
        {"#define F(x) [x]\nF(F(1)) F((a,b)) F()", "[ [ 1 ] ] [ ( a , b ) ] [ ]"},
        {"#define F() 1\n#define G F\nG() G", "1 F"},
        {"#define F(x) x\n#define A F(A)\nF(A)", "A"},
        {"#define OPEN F(\n#define F(x) <x>\nOPEN 1)", "< 1 >"},
        {"#define S(x) #x\nS( a  +\"b\\n\"\n c) S()", "\"a +\\\"b\\\\n\\\" c\" \"\""},
        {"#define S(x) #x\nS(dir\\file.h)", "\"dir\\file.h\""},
        {"#define C(a,b) a##b\nC(x,1) C(,y) C(z,) C(,) C(<,<=) C(a b,c d)", "x1 y z <<= a bc d"},
        {"#define C(a,b,c) q a##b##c\nC(,,z) C(x,,z)", "q z q xz"},
        {"#define L __LINE__\n#define F(x) x L\nF(\nL\n)", "4 5"},
        {"#define M(o,m) o.##m\nM(v,x)", "v . x"},
        {"#define V(a,...) a:__VA_ARGS__\nV(1) V(1,2,3)", "1 : 1 : 2 , 3"},
        {"#define V(a,rest...) f(a,##rest)\nV(1) V(1,) V(1,2)", "f ( 1 ) f ( 1 , ) f ( 1 , 2 )"},
        {"#define F(x) x\nF(\n#ifdef F\na\n#else\nb\n#endif\n)", "a"},
        {"#define A 1 /* x\n */ + \\\n 2 // y\nA", "1 + 2"},
        {"#define A \"/*\"\nA", "\"/*\""},
        {"#define A 1\n#define A 1\n#undef A\nA defined", "A defined"},
        {"#define L __LINE__\n\nL __FILE__ __COUNTER__ __COUNTER__", "3 \"main.hlsl\" 0 1"},
        {"#line 20 \"a\\b\"\n__LINE__ __FILE__\n# 5\n__LINE__", "20 \"a\\\\b\" 5"},
        {"#define A 1\n#pragma push_macro(\"A\")\n#undef A\nA\n#pragma pop_macro(\"A\")\nA\n"
         "#pragma pop_macro(\"A\")\nA",
         "A 1 1"},
        {"a\n#pragma pack_matrix(row_major)\n_Pragma(\"pack_matrix(column_major)\") b",
         "a row_major column_major b"},
    };
    (void)state;
    expect_tokens(cases, COUNT_OF(cases), DIALECT_DXC);
    expect_tokens(cases, COUNT_OF(cases), DIALECT_FXC);
}

static void test_conditionals(void **state)
{
    static const Case cases[] = {
        {"#if 1+2*3==7 && 8/2-1==3 && 7%4==3 && 1<<4==0x10 && 010==8u\ny\n#endif", "y"},
        {"#if (6&3|8^1)==11 && ~0 && !0 && -1+2 && 2>=2 && 1<=2 && 'A'==65\ny\n#endif", "y"},
        {"#if 0 ? 1/0 : 1 ? 0 && 1/0 : 1\nn\n#else\ny\n#endif", "y"},
        {"#define F\n#define D defined(F) && !defined E\n#if D\ny\n#endif", "y"},
        {"#if 0\n#if 1\n#else\n#endif\n#error\n#elif 1\ny\n#elif 1/0\n#else\nn\n#endif", "y"},
        {"#if 0\n/*\n#endif */ don't \"/*\" a \\\n#endif\n /**/ # else\ny\n#endif", "y"},
        {"#if 0\n'\"' /*\n#else\n*/ x #else\n#endif\ny", "y"},
        {"#if 0\n\\\n#else\n## y\n#endif", "## y"},
        {"#\n/* a */ #ifndef A // b\ny #c\n#endif A", "y # c"},
    };
    (void)state;
    expect_tokens(cases, COUNT_OF(cases), DIALECT_DXC);
    expect_tokens(cases, COUNT_OF(cases), DIALECT_FXC);
}

static void test_includes(void **state)
{
    static const Case cases[] = {
        {"#include \"once.h\"\n#include <once.h>", "once"},
        {"#include \"guard.h\"\n#include \"guard.h\"\n#undef G\n#include \"guard.h\"",
         "guarded guarded"},
        {"#include \"after.h\"\n#include \"after.h\"", "after after"},
        {"#include \"else.h\"\n#include \"else.h\"", "first again"},
        {"#define H(x) <x.h>\n#include H(once)\n__LINE__", "once 3"},
        {"#include \"a//b\\n.h\" // comment", "odd \"a//b\\\\n.h\""},
        {"#if __has_include(\"once.h\") && !__has_include(<no.h>)\ny\n#endif", "y"},
    };
    (void)state;
    expect_tokens(cases, COUNT_OF(cases), DIALECT_DXC);
}

static void test_dialects_differ(void **state)
{
    static const struct {
        const char *source;
        const char *for_dxc;
        const char *for_fxc;
    } cases[] = {
        {"#define N 2\n#define T(n) t##n\nT(N)", "tN", "t2"},
        {"#if -1 < 0\nsigned\n#else\nunsigned\n#endif", "signed", "unsigned"},
        {"#if 0xFFFFFFFF + 1\nwide\n#endif", "wide", ""},
        {"a$b gr\xC3\xB6s\xE2\x80\x93z", "a$b gr\xC3\xB6s \xE2\x80\x93 z",
         "a $ b gr \xC3\xB6 s \xE2\x80\x93 z"},
        {"#ifdef __has_feature\n#if !__has_feature(x)\ny\n#endif\n#endif", "y", ""},
        {"#if true\ny\n#endif", "y", ""},
        {"na\\\nme 1\\\r\n2 +\\\n= /\\\n* c *\\\n/", "name 12 +=", "na me 1 2 + = / * c * /"},
        {"#define F\\\n(x) x\nF(1)", "1", "( x ) x ( 1 )"},
        {"#define F(x) x\nF\n(1) F/**/(2) F \t(3)", "1 2 3", "F ( 1 ) F ( 2 ) 3"},
        {"#define abs(x) abs(x+1)\nabs(2)", "abs ( 2 + 1 )", "abs ( 2 )"},
        {"#define F(a) a*G\n#define G(a) F(a)\nF(2)(9)", "2 * 9 * G", "F ( 2 ) ( 9 )"},
        {"#define p in.p\n#define F(p) -p\nF(1)\n#undef p\nF(2)", "- 1 - 2", "F ( 1 ) - 2"},
        {"#define A A\n#ifdef A\ny\n#endif\n#if defined A\nz\n#endif", "y z", ""},
        {"#define F(f) [f(1)]\nF(F)", "[ F ( 1 ) ]", "[ [ 1 ( 1 ) ] ]"},
        {"#define S(x) #x\n#define N 4\nS(N) S(a N-N) S(a+b)", "\"N\" \"a N-N\" \"a+b\"",
         "\"4\" \"a 4 - 4\" \"a+b\""},
        {"#define R )\n#define F(x) [x]\nF(1 R 2)", "[ 1 ) 2 ]", "[ 1 ] 2 )"},
        {"#define AB 7\n#define C A##B\nC", "7", "A ## B"},
        {"#define F(x) x\nF(a ## b)", "a ## b", "ab"},
        {"#define A 1\nx::A A::x ::A x:: A", "x :: 1 1 :: x :: 1 x :: 1",
         "x :: A A :: x :: A x :: 1"},
        {"#define F(a) n::a n::##b\n#define b 2\nF(1)", "n :: 1 n :: 2", "n :: a n :: b"},
        {"#define a::b 1\na::b", ":: b 1 :: b", "1"},
        {"#ifdef __LINE__\ny\n#endif\n#line 010\n__LINE__", "y 10", "8"},
        {"DIRECT3D D3DX D3DX_VERSION HLSL_VERSION __GNUC__ __FLT_MAX__",
         "DIRECT3D D3DX D3DX_VERSION HLSL_VERSION 4 3.40282347e+38F",
         "0xa2f 0x2 __GNUC__ __FLT_MAX__"},
        {"#if 0\ndon't use x/*.h\n#else\ny /**/\n#endif", "y", ""},
        {"#define A \\ \nb\nA", "b", "b \\"},
        {"#define A \\ \nb\n", "", "b"},
        {"__HLSL_VERSION __SHADER_TARGET_STAGE __spirv__", "2021 5 1",
         "__HLSL_VERSION __SHADER_TARGET_STAGE 1"},
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_tokens(&(Case){cases[i].source, cases[i].for_dxc}, 1, DIALECT_DXC);
        expect_tokens(&(Case){cases[i].source, cases[i].for_fxc}, 1, DIALECT_FXC);
    }
}

static void test_one_dialect_accepts(void **state)
{
    static const Case for_fxc[] = {
        {"#define F(a,b) b a\nF({1,2},x[3,4])", "x [ 3 , 4 ] { 1 , 2 }"},
        {"#define PAIR 1,2\n#define F(a,b) b a\nF(PAIR)", "2 1"},
        {"#define F(a) #@a #b a##\nF(x)", "'x' \"b\" x ##"},
        {"#line 0x10\n__LINE__", "16"},
        {"#define S(x) #x\nS(f(__LINE__))", "\"f( 2 )\""},
        {"#pragma pack_matrix(row_major);\n#pragma pack_matrix()", "column_major"},
    };
    static const Case for_dxc[] = {
        {"#define F(a) 1# 2##\nF(0)", "1 # 2 ##"},
        {"#define F(a) a a##y\nF(__LINE__ x\n)", "2 x 3 xy"},
        {"#define S(x) #x\n#define T(x) S(x)\n#define V(a,...) T((a, ## __VA_ARGS__))\nV(1,2)",
         "\"(1,2)\""},
        {"#line 7 // a\\\nb\n__LINE__", "8"},
        {"#def\\\nine A 1\nA", "1"},
        {"#if (0, 0b11) == 3 && '\\xff' < 0 && 'ab' == 0x6162\ny\n#endif", "y"},
        {"#define X Y\n#define F(a) a\n#if F(defined(X))\nn\n#else\ny\n#endif", "y"},
        {"#define R row_major\n#pragma pack_matrix(R)", "row_major"},
        {"__has_feature(x) __INCLUDE_LEVEL__ __BASE_FILE__", "0 0 \"main.hlsl\""},
    };
    (void)state;
    expect_tokens(for_fxc, COUNT_OF(for_fxc), DIALECT_FXC);
    expect_tokens(for_dxc, COUNT_OF(for_dxc), DIALECT_DXC);
}

static void expect_mistakes(const Case *cases, size_t count, Dialect dialect)
{
    for (size_t i = 0; i < count; i++) {
        Run run;
        Outcome outcome = start(&run, cases[i].source, strlen(cases[i].source), dialect);
        const char *message =
            outcome == OUTCOME_OK ? "no error" : diag_at(&run.task.env, 0)->message;
        if (!strstr(message, cases[i].expected))
            fail_msg("%s\n%s", cases[i].source, message);
        task_finish(&run.task);
    }
}

static void test_mistakes_for_fxc(void **state)
{
    static const Case cases[] = {
        {"#define F(a,b)\nF({1,2})", "too few arguments"},
        {"#define F(a) 1\n#if F\n#endif", "expected a call of the macro"},
        {"#if 0x100000000\n#endif", "an integer of 32 bits"},
        {"#ifdef A && B\n#endif", "only one macro name"},
        {"#define F(f) f(f)\nF(F)", "exceeds the limit"},
    };
    (void)state;
    expect_mistakes(cases, COUNT_OF(cases), DIALECT_FXC);
}

static void test_mistakes(void **state)
{
    static const Case cases[] = {
        {"#if 1", "unterminated #if"},
        {"#include \"open.h\"\n#endif", "unterminated #if"},
        {"a /* b", "unterminated comment"},
        {"#endif", "#endif without #if"},
        {"#if 0\n#else\n#elif 1\n#endif", "#elif after #else"},
        {"#if\n#endif", "expected a value"},
        {"#if (1\n#endif", "expected ')'"},
        {"#if 1 2\n#endif", "expected an operator"},
        {"#if 1.5\n#endif", "expected an integer"},
        {"#if 1uu\n#endif", "expected an integer"},
        {"#if 18446744073709551616\n#endif", "an integer of 64 bits"},
        {"#undef defined", "cannot be the name"},
        {"#define F(a) a #\nF(1)", "not followed by a macro parameter"},
        {"#if 1/0\n#endif", "division by zero"},
        {"#if defined(\n#endif", "after 'defined'"},
        {"#ifdef 1\n#endif", "expected a macro name"},
        {"#define defined", "cannot be the name"},
        {"#define F(a,a)", "two macro parameters"},
        {"#define F(a", "expected ')'"},
        {"#define F(a) #b\nF(1)", "not followed by a macro parameter"},
        {"#define F(a) a##\nF(1)", "either end"},
        {"#define F(a,b)\nF(1)", "too few arguments"},
        {"#define F(a)\nF({1,2})", "too many arguments"},
        {"#define F(a)\nF(1", "has no ')'"},
        {"#frobnicate", "unknown preprocessing directive"},
        {"#error it's \"bad\"", "it's \"bad\""},
        {"#error see\\\n dir/*.h", "see dir/*.h"},
        {"#line x", "#line takes"},
        {"#include once.h", "expected \"FILE\""},
        {"#include \"no.h\"", "cannot find the include file 'no.h'"},
        {"#include \"self.h\"", "nested more than"},
        {"#define A\n#define B A A A A A A A A\n#define C B B B B B B B B\n"
         "#define D C C C C C C C C\n#define E D D D D D D D D\n#define F E E E E E E E E\nF F F",
         "exceeds the limit"},
    };
    (void)state;
    expect_mistakes(cases, COUNT_OF(cases), DIALECT_DXC);
}

static void test_encodings(void **state)
{
#define BYTES(text)                                                                                \
    {                                                                                              \
        (const uint8_t *)(text), sizeof(text) - 1                                                  \
    }
    static const Bytes files[] = {
        BYTES("a \"\xC3\xA9\""),
        BYTES("\xEF\xBB\xBF"
              "a \"\xC3\xA9\""),
        BYTES("a \"\xE9\"\x1A"),
        BYTES("\xFF\xFE"
              "a\0 \0\"\0\xE9\0\"\0\0\0"),
        BYTES("\xFE\xFF\0a\0 \0\"\0\xE9\0\""),
        BYTES("a\0 \0\"\0\xE9\0\"\0"),
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        Run run;
        assert_int_equal(start(&run, (const char *)files[i].data, files[i].size, DIALECT_DXC),
                         OUTCOME_OK);
        assert_string_equal(run.text, "a \"\xC3\xA9\"");
        task_finish(&run.task);
    }
}

static void check_locations(Env *env, void *user)
{
    const Token *tokens = ((const Run *)user)->tokens.items;
    SourcePlace included = source_place(env, tokens[0].loc);
    assert_string_equal(included.file_name, "once.h");
    assert_int_equal(included.line, 2);
    assert_int_equal(source_place(env, included.included_from).line, 1);

    SourceExpansion expansion;
    assert_true(source_expansion(env, tokens[1].loc, &expansion));
    assert_string_equal(atom_text(env, expansion.macro), "F");
    assert_int_equal(source_place(env, expansion.spelling).column, 14);
    assert_int_equal(source_place(env, tokens[1].loc).line, 3);
    assert_int_equal(source_place(env, tokens[1].loc).column, 3);
    assert_int_equal(source_place(env, tokens[2].loc).column, 5);
}

static void test_locations(void **state)
{
    static const char source[] = "#include \"once.h\"\r\n#define F(x) body x\r\n  F(argument)";
    (void)state;
    Run run;
    assert_int_equal(start(&run, source, strlen(source), DIALECT_DXC), OUTCOME_OK);
    assert_int_equal(task_run(&run.task, check_locations, &run), OUTCOME_OK);
    task_finish(&run.task);
}

static void warn_at_each_token(Env *env, void *user)
{
    TokenList tokens = ((const Run *)user)->tokens;
    for (uint32_t i = 0; i < tokens.count; i++)
        diag_warning(env, tokens.items[i].loc, DIAG_TRUNCATION, "%s",
                     token_text(env, tokens.items[i]));
}

static void test_warning_pragmas_hold_for_their_lines(void **state)
{
    static const char source[] = "first\n#pragma warning(push)\n#pragma warning(disable: 1 3206)\n"
                                 "off\n#include \"once.h\"\noff\n#pragma warning(pop)\nsecond\n"
                                 "#pragma dxc diagnostic ignored \"-Wconversion\"\noff\n"
                                 "#pragma warning(error: 3206)\nthird";
    (void)state;
    Run run;
    assert_int_equal(start(&run, source, strlen(source), DIALECT_FXC), OUTCOME_OK);
    assert_int_equal(task_run(&run.task, warn_at_each_token, &run), OUTCOME_ERROR);
    const Env *env = &run.task.env;
    assert_int_equal(diag_count(env), 3);
    assert_string_equal(diag_at(env, 0)->message, "first");
    assert_string_equal(diag_at(env, 1)->message, "second");
    assert_int_equal(diag_at(env, 1)->severity, SEVERITY_WARNING);
    assert_int_equal(diag_at(env, 2)->severity, SEVERITY_ERROR);
    task_finish(&run.task);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_lexing),
        cmocka_unit_test(test_expansion),
        cmocka_unit_test(test_conditionals),
        cmocka_unit_test(test_includes),
        cmocka_unit_test(test_dialects_differ),
        cmocka_unit_test(test_one_dialect_accepts),
        cmocka_unit_test(test_mistakes),
        cmocka_unit_test(test_mistakes_for_fxc),
        cmocka_unit_test(test_encodings),
        cmocka_unit_test(test_locations),
        cmocka_unit_test(test_warning_pragmas_hold_for_their_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
