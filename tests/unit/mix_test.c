// The mixer's API: nodes, sources of classes, what a context keeps, and failing allocators.
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "refract_mix.h"

static const char show[] = "shader Show {\n"
                           "    stream float4 Color : SV_Target0;\n"
                           "    compose Part parts[];\n"
                           "    void PSMain() {\n"
                           "        streams.Color = BIAS;\n"
                           "        foreach (var part in parts) streams.Color += part.Get();\n"
                           "    }\n"
                           "}\n"
                           "shader Part { abstract float4 Get(); }\n";

static const char tint[] = "[Shelf(\"Colours\", Gain)] shader Tint<int Gain> : Part {\n"
                           "    cbuffer PerMaterial.Colors { [Color] float4 Value = 0.5; }\n"
                           "    override float4 Get() { return Value * Gain; }\n"
                           "}\n";

static const char plain_tint[] =
    "shader Tint<int Gain> : Part { override float4 Get() { return Gain; } }";

typedef struct Host {
    const char *tint;
    unsigned loads;
} Host;

static int load(void *user, const char *name, refract_include_file *file)
{
    Host *host = user;
    if (strcmp(name, "Tint.sdsl") != 0)
        return 0;
    host->loads++;
    file->data = host->tint;
    file->size = strlen(host->tint);
    return 1;
}

static refract_status mix(refract_context *context, Host *host, const char *root_text,
                          refract_result **result)
{
    const refract_mix_node child = {sizeof child, &(const char *){"Tint<3>"}, .class_count = 1};
    const refract_mix_node *children[] = {&child, &child};
    const refract_mix_composition parts = {sizeof parts, "parts", children, 2};
    const refract_mix_node root = {
        sizeof root, &(const char *){"Show"},   1, &(const refract_mix_composition *){&parts},
        1,           &(const char *){"BIAS=1"}, 1,
    };
    const refract_mix_file file = {sizeof file, "Show.sdsl", root_text, strlen(root_text)};
    const refract_options compile = {
        .struct_size = sizeof compile,
        .target = "spirv",
        .outputs = 1 << REFRACT_OUTPUT_REFLECTION,
        .flags = REFRACT_NO_FILE_ACCESS,
    };
    const refract_mix_options options = {
        sizeof options, &compile, &root, &(const refract_mix_file *){&file}, 1, load, host,
    };
    return refract_mix(context, &options, result);
}

static size_t count_parameters(refract_context *context, Host *host)
{
    refract_result *result;
    assert_int_equal(mix(context, host, show, &result), REFRACT_OK);
    size_t count = refract_mix_parameter_count(result);
    refract_result_destroy(result);
    return count;
}

static void parameters_have_keys_and_defaults(void **state)
{
    (void)state;
    refract_context *context = refract_context_create(NULL);
    refract_result *result;
    assert_int_equal(mix(context, &(Host){.tint = tint}, show, &result), REFRACT_OK);
    assert_non_null(refract_mix_stage(result, "pixel"));
    assert_null(refract_mix_stage(result, "vertex"));
    const refract_mix_parameter *second = refract_mix_parameter_at(result, 1);
    assert_string_equal(second->key, "Tint.Value.parts[1]");
    assert_string_equal(second->group, "PerMaterial");
    assert_string_equal(second->logical_group, "Colors");
    assert_true(second->is_color);
    assert_int_equal(second->member->offset, 16);
    assert_true(second->member->default_value->numbers[3] == 0.5);
    assert_null(refract_mix_parameter_at(result, 2));
    refract_result_destroy(result);
    refract_context_destroy(context);
}

static void classes_have_their_attributes(void **state)
{
    (void)state;
    refract_context *context = refract_context_create(NULL);
    refract_result *result;
    assert_int_equal(mix(context, &(Host){.tint = tint}, show, &result), REFRACT_OK);
    refract_mix_forget(context, NULL);
    assert_int_equal(refract_mix_class_count(result), 2);
    const refract_mix_class *first = refract_mix_class_at(result, 0);
    assert_string_equal(first->name, "Tint<3>");
    assert_string_equal(first->path, "parts[0]");
    assert_string_equal(first->attributes[0]->arguments[0]->text, "Colours");
    assert_true(first->attributes[0]->arguments[1]->numbers[0] == 3);
    assert_string_equal(first->members[0]->key, "Tint.Value.parts[0]");
    assert_string_equal(first->members[0]->attributes[0]->name, "Color");
    assert_null(refract_mix_class_at(result, 2));
    refract_result_destroy(result);
    refract_context_destroy(context);
}

static void a_changed_class_takes_effect_at_once(void **state)
{
    (void)state;
    refract_context *context = refract_context_create(NULL);
    Host host = {.tint = tint};
    assert_int_equal(count_parameters(context, &host), 2);
    host.tint = plain_tint;
    assert_int_equal(count_parameters(context, &host), 0);
    host.tint = tint;
    refract_mix_forget(context, "Tint");
    assert_int_equal(count_parameters(context, &host), 2);
    refract_mix_forget(context, NULL);
    assert_int_equal(count_parameters(context, &host), 2);
    assert_int_equal(host.loads, 4);
    refract_context_destroy(context);
}

static void errors_repeat_and_files_in_memory_are_compared(void **state)
{
    (void)state;
    static const char broken[] =
        "shader Show {\n void PSMain() { Used(); }\n void Used() { x; }\n}";
    refract_context *context = refract_context_create(NULL);
    Host host = {.tint = tint};
    for (int round = 0; round < 2; round++) {
        assert_int_equal(count_parameters(context, &host), 2);
        for (int again = 0; again < 2; again++) {
            refract_result *result;
            assert_int_equal(mix(context, &host, broken, &result), REFRACT_COMPILE_ERROR);
            assert_string_equal(refract_result_diagnostic(result, 0)->file, "Show.sdsl");
            assert_int_equal(refract_result_diagnostic(result, 0)->line, 3);
            assert_null(refract_mix_stage(result, "pixel"));
            refract_result_destroy(result);
        }
    }
    refract_context_destroy(context);
}

static void missing_options_are_refused(void **state)
{
    (void)state;
    refract_context *context = refract_context_create(NULL);
    const refract_options compile = {.struct_size = sizeof compile};
    const refract_mix_options cases[] = {
        {.struct_size = 0},
        {.struct_size = sizeof cases[0]},
        {sizeof cases[0], .compile = &compile},
        {sizeof cases[0], &compile,
         .node = &(refract_mix_node){sizeof(refract_mix_node), .class_count = 1}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        refract_result *result;
        assert_int_not_equal(refract_mix(context, &cases[i], &result), REFRACT_OK);
        assert_int_equal(refract_result_diagnostic_count(result), 1);
        refract_result_destroy(result);
    }
    refract_context_destroy(context);
}

// Fails once, when `*user` has counted down to zero.
static void *allocate(void *user, size_t size)
{
    return (*(int *)user)-- == 0 ? NULL : malloc(size);
}

static void release(void *user, void *memory, size_t size)
{
    (void)user;
    (void)size;
    free(memory);
}

static void a_context_outlives_a_failed_allocation(void **state)
{
    (void)state;
    for (int failing = 1, left = -1; left < 0; failing++) {
        left = failing;
        refract_context_options options = {sizeof options, allocate, release, &left, 0};
        refract_context *context = refract_context_create(&options);
        Host host = {.tint = tint};
        refract_result *result;
        refract_status status = mix(context, &host, show, &result);
        assert_int_equal(status, left < 0 ? REFRACT_OUT_OF_MEMORY : REFRACT_OK);
        refract_result_destroy(result);
        if (left < 0)
            assert_int_equal(count_parameters(context, &host), 2);
        refract_context_destroy(context);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parameters_have_keys_and_defaults),
        cmocka_unit_test(classes_have_their_attributes),
        cmocka_unit_test(a_changed_class_takes_effect_at_once),
        cmocka_unit_test(errors_repeat_and_files_in_memory_are_compared),
        cmocka_unit_test(missing_options_are_refused),
        cmocka_unit_test(a_context_outlives_a_failed_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
