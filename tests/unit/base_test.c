// Arenas, containers, atoms, numbers and diagnostics.
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/map.h"
#include "base/number.h"
#include "base/task.h"

enum {
    MANY = 20000
};

static void expect_outcome(TaskFunction *function, Outcome outcome)
{
    Task task;
    task_init(&task, NULL);
    assert_int_equal(task_run(&task, function, NULL), outcome);
    task_finish(&task);
}

// Defines a test whose body runs under a task.
#define TASK_TEST(name, outcome)                                                                   \
    static void run_##name(Env *env, void *user);                                                  \
    static void name(void **state)                                                                 \
    {                                                                                              \
        (void)state;                                                                               \
        expect_outcome(run_##name, outcome);                                                       \
    }                                                                                              \
    static void run_##name(Env *env, void *user __attribute__((unused)))

TASK_TEST(test_release_returns_pages, OUTCOME_OK)
{
    size_t used = env->scratch->pool->used_bytes;
    ArenaMark mark = arena_mark(env->scratch);
    void *first = arena_alloc(env->scratch, 8);
    for (size_t size = 1; size < 1000000; size *= 3)
        memset(arena_alloc(env->scratch, size), 1, size);
    arena_release(env->scratch, mark);
    assert_int_equal(env->scratch->pool->used_bytes, used);
    assert_ptr_equal(arena_alloc(env->scratch, 8), first);
}

TASK_TEST(test_overflowing_size_ends_the_task, OUTCOME_MEMORY_LIMIT)
{
    arena_alloc_zeroed(env->arena, SIZE_MAX / 4 + 2, 4);
}

TASK_TEST(test_containers_grow, OUTCOME_OK)
{
    U32Vec vec = {0};
    Map map = {0};
    WordMap words = {0};
    for (uint32_t i = 1; i <= MANY; i++) {
        VEC_PUSH(env->arena, &vec, i);
        map_put(env->arena, &map, map_pair_key(i, i % 2), i);
        *word_map_slot(env->arena, &words, (uint32_t[]){i, 0}, 1 + i % 2) = i;
    }
    for (uint32_t i = 1; i <= MANY; i++) {
        assert_int_equal(vec.items[i - 1], i);
        assert_int_equal(map_get(&map, map_pair_key(i, i % 2)), i);
        assert_int_equal(map_get(&map, map_pair_key(i, 2)), 0);
        assert_int_equal(*word_map_slot(env->arena, &words, (uint32_t[]){i, 0}, 1 + i % 2), i);
        assert_int_equal(*word_map_slot(env->arena, &words, (uint32_t[]){i, 0}, 2 - i % 2), 0);
    }
}

TASK_TEST(test_atoms_are_dense_and_stable, OUTCOME_OK)
{
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = 1; i <= MANY; i++) {
            const char *text = arena_format(env->arena, "%0*u", (int)(i % 40), i);
            assert_int_equal(atom_from_text(env, text), i);
            assert_string_equal(atom_text(env, i), text);
        }
    }
    assert_int_equal(atom_from_text(env, ""), ATOM_NONE);
    assert_int_not_equal(atom_intern(env, "a\0", 2), atom_intern(env, "a", 1));
}

static void test_halves(void **state)
{
    (void)state;
    for (uint32_t bits = 0; bits <= UINT16_MAX; bits++) {
        double value = float_from_bits(bits, 16);
        assert_true(isnan(value) ? (bits & 0x7FFF) > 0x7C00 : float_to_bits(value, 16) == bits);
    }
    assert_int_equal(float_to_bits(1.0, 16), 0x3C00);
    assert_int_equal(float_to_bits(2049.0, 16), 0x6800);
    assert_int_equal(float_to_bits(2051.0, 16), 0x6802);
    assert_int_equal(float_to_bits(65519.9, 16), 0x7BFF);
    assert_int_equal(float_to_bits(65520.0, 16), 0x7C00);
    assert_int_equal(float_to_bits(0x1p-25, 16), 0);
    assert_int_equal(float_to_bits(0x1.1p-25, 16), 1);
}

static void test_float_parse(void **state)
{
    static const struct {
        const char *text;
        size_t length;
        double value;
    } cases[] = {
        {"0.1f", 3, 0.1},
        {".5e1", 4, 5},
        {"12.e", 3, 12},
        {"0x1.8p+1", 8, 3},
        {"9007199254740993.0000001", 24, 9007199254740994.0},
        {"4.9e-324", 8, 4.9e-324},
        {"1e99999999999", 13, INFINITY},
        {".x", 0, 0},
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double value;
        assert_int_equal(float_parse(cases[i].text, strlen(cases[i].text), &value),
                         cases[i].length);
        assert_true(value == cases[i].value);
    }
}

TASK_TEST(test_float_format, OUTCOME_OK)
{
    static const struct {
        double value;
        uint32_t width;
        const char *text;
    } cases[] = {
        {0.1, 32, "0.1"},     {0.1F, 64, "0.10000000149011612"},
        {-0.0, 32, "-0.0"},   {1200, 32, "1200.0"},
        {0.001, 16, "0.001"}, {1.5e30, 32, "1.5e30"},
        {1e-9, 64, "1e-9"},   {-INFINITY, 16, "-inf"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Buffer text = {.arena = env->arena};
        float_format(&text, cases[i].value, cases[i].width);
        assert_string_equal(buffer_text(&text), cases[i].text);
    }
}

TASK_TEST(test_muted_errors_leave_no_trace, OUTCOME_OK)
{
    uint32_t outer = diag_mute(env);
    uint32_t inner = diag_mute(env);
    diag_error(env, LOC_NONE, DIAG_TYPE, "muted");
    assert_true(diag_unmute(env, inner));
    assert_false(diag_unmute(env, outer));
    diag_note(env, LOC_NONE, "dropped");
    assert_int_equal(diag_count(env), 0);
}

static void test_profiles(void **state)
{
    (void)state;
    Profile profile;
    assert_true(profile_parse("ps_4_0_level_9_3", &profile));
    assert_true(profile.stage == STAGE_PIXEL && profile.model == MODEL(4, 0));
    assert_int_equal(profile.variant, PROFILE_LEVEL_9_3);
    assert_false(profile_parse("hs_4_0", &profile));
    assert_false(profile_parse("ps_5_0x", &profile));
    assert_false(profile_parse("ps", &profile));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_release_returns_pages),
        cmocka_unit_test(test_overflowing_size_ends_the_task),
        cmocka_unit_test(test_containers_grow),
        cmocka_unit_test(test_atoms_are_dense_and_stable),
        cmocka_unit_test(test_halves),
        cmocka_unit_test(test_float_parse),
        cmocka_unit_test(test_float_format),
        cmocka_unit_test(test_muted_errors_leave_no_trace),
        cmocka_unit_test(test_profiles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
