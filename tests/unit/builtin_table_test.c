// The tables of builtins are searched by halving, so they must stay sorted.
#include "front/builtins/builtins.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static void check_names(const char *(*name_at)(uint32_t), BuiltinName (*find)(const char *))
{
    assert_non_null(name_at(0));
    for (uint32_t i = 0; name_at(i); i++) {
        if (i > 0 && strcmp(name_at(i - 1), name_at(i)) > 0)
            fail_msg("'%s' is out of order", name_at(i));
        assert_int_not_equal(find(name_at(i)), BUILTIN_NONE);
    }
    assert_int_equal(find(""), BUILTIN_NONE);
    assert_int_equal(find("zzz"), BUILTIN_NONE);
}

static void functions_are_sorted(void **state)
{
    (void)state;
    check_names(builtin_function_name, builtin_find_function);
    assert_int_equal(builtin_find_function("Sample"), BUILTIN_NONE);
}

static void methods_are_sorted(void **state)
{
    (void)state;
    check_names(builtin_method_name, builtin_find_method);
    assert_int_equal(builtin_find_method("abs"), BUILTIN_NONE);
}

static void every_constant_is_found(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        uint32_t value;
    } expected[] = {
#define CONSTANT(id, value) {#id, value},
#include "front/builtins/constants.def"
#undef CONSTANT
    };
    uint32_t value = 0;
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        assert_true(builtin_find_constant(expected[i].name, &value));
        assert_int_equal(value, expected[i].value);
    }
    assert_false(builtin_find_constant("RAY_FLAG", &value));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_are_sorted),
        cmocka_unit_test(methods_are_sorted),
        cmocka_unit_test(every_constant_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
