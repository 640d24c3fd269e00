// Compares the set of slots with a plain array of flags.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/task.h"
#include "layout/slot_set.h"

enum {
    SPACES = 2,
    REACH = 300,
    STEPS = 120,
    ROUNDS = 40,
    LONGEST = 9,
    SIZE = REACH + (STEPS + 1) * LONGEST,
};

static uint32_t next_random(uint32_t *state, uint32_t limit)
{
    *state = *state * 1664525 + 1013904223;
    return (*state >> 8) % limit;
}

static uint32_t count_taken(const bool *taken, uint32_t first, uint32_t count)
{
    uint32_t total = 0;
    for (uint32_t i = 0; i < count; i++)
        total += taken[first + i];
    return total;
}

static void play_round(Env *env, void *seed)
{
    SlotSet set = {0};
    bool taken[SPACES][SIZE] = {0};
    for (uint32_t step = 0; step < STEPS; step++) {
        Slot slot = {.number = next_random(seed, REACH)};
        slot.space = next_random(seed, SPACES);
        uint32_t count = 1 + next_random(seed, LONGEST);
        bool *flags = taken[slot.space];
        uint32_t first = slot.number;
        assert_int_equal(slot_set_is_free(&set, slot, count),
                         count_taken(flags, first, count) == 0);
        assert_int_equal(slot_set_covers(&set, slot, count),
                         count_taken(flags, first, count) == count);
        if (next_random(seed, 2)) {
            slot_set_take(env->arena, &set, slot, count);
        } else {
            while (count_taken(flags, first, count) > 0)
                first++;
            assert_true(slot_set_take_next(env->arena, &set, &slot, count));
            assert_int_equal(slot.number, first);
        }
        for (uint32_t i = 0; i < count; i++)
            flags[first + i] = true;
    }
}

static void take_to_the_end(Env *env, void *user)
{
    (void)user;
    SlotSet set = {0};
    slot_set_take(env->arena, &set, (Slot){.number = 10}, 2);
    Slot slot = {0};
    assert_true(slot_set_take_next(env->arena, &set, &slot, 0));
    assert_int_equal(slot.number, 12);
    assert_true(slot_set_covers(&set, (Slot){.number = 10}, 0));
    assert_false(slot_set_is_free(&set, (Slot){.number = UINT32_MAX - 1}, 1));
    assert_true(slot_set_is_free(&set, (Slot){.space = 1}, 0));
    assert_false(slot_set_take_next(env->arena, &set, &(Slot){0}, 11));
    assert_false(slot_set_take_next(env->arena, &set, &(Slot){0}, 0));
    assert_true(slot_set_take_next(env->arena, &set, &(Slot){0}, 10));
}

static void run(TaskFunction *function, void *user)
{
    Task task;
    task_init(&task, NULL);
    assert_int_equal(task_run(&task, function, user), OUTCOME_OK);
    task_finish(&task);
}

static void agrees_with_an_array(void **state)
{
    (void)state;
    uint32_t seed = 1;
    for (uint32_t round = 0; round < ROUNDS; round++)
        run(play_round, &seed);
}

static void holds_unbounded_ranges(void **state)
{
    (void)state;
    run(take_to_the_end, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_an_array),
        cmocka_unit_test(holds_unbounded_ranges),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
