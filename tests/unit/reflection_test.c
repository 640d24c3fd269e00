// Reflection through the C API. tests/cli checks the numbers that it reports.
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include "refract_reflect.h"

#include <cmocka.h>

static const char source[] = "float2x2 turn <string help = \"spins\";> = {1, 2, 3, 4};\n"
                             "float idle;\n"
                             "Texture2D<uint2> image : register(t4);\n"
                             "float2 main(float2 uv : UV3) : SV_Target\n"
                             "{ return mul(turn, uv) + image[uv]; }\n";

static refract_result *compile(refract_context *context, size_t outputs)
{
    refract_options options = {.struct_size = sizeof options,
                               .source_name = "a.hlsl",
                               .source = source,
                               .source_size = strlen(source),
                               .profile = "ps_5_0",
                               .outputs = outputs};
    refract_result *result;
    assert_int_equal(refract_compile(context, &options, &result), REFRACT_OK);
    return result;
}

static void it_is_made_on_request_and_outlives_later_compiles(void **state)
{
    (void)state;
    refract_context *context = refract_context_create(NULL);
    refract_result *result = compile(context, 1 << REFRACT_OUTPUT_REFLECTION);
    refract_result *later = compile(context, 0);
    assert_null(refract_result_reflection(later));
    refract_result_destroy(later);

    const refract_reflection *reflection = refract_result_reflection(result);
    assert_string_equal(reflection->profile, "ps_5_0");
    assert_int_equal(reflection->resource_count, 2);
    const refract_resource *globals = reflection->resources[0];
    assert_string_equal(globals->name, "$Globals");
    assert_memory_equal(globals->used_members, "\1\0", 2);

    const refract_member *turn = globals->type->members[0];
    const float by_columns[] = {1, 3, 0, 0, 2, 4};
    assert_int_equal(turn->type->size, sizeof by_columns);
    assert_memory_equal(turn->default_bytes, by_columns, sizeof by_columns);
    assert_true(turn->default_value->count == 4 && turn->default_value->numbers[1] == 2);
    assert_string_equal(turn->annotations[0]->value->text, "spins");

    assert_int_equal(reflection->resources[1]->binding, 4);
    assert_int_equal(reflection->resources[1]->type->scalar, REFRACT_SCALAR_UINT32);
    assert_string_equal(reflection->entry_points[0]->inputs[0]->semantic, "UV");
    assert_int_equal(reflection->entry_points[0]->inputs[0]->semantic_index, 3);
    refract_result_destroy(result);
    refract_context_destroy(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_is_made_on_request_and_outlives_later_compiles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
