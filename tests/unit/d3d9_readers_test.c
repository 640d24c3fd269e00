// The readers of Direct3D 9 bytecode take any bytes: here, real ones with each bit flipped.
#include "back/container/container.h"
#include "back/d3d9/d3d9.h"
#include "base/task.h"
#include "refract.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static const char source[] = "struct Light { float3 direction; int kind; };\n"
                             "Light lights[2];\n"
                             "float4 tint = {1, 2, 3, 4};\n"
                             "float4 main(float4 p : POSITION) : SV_Position\n"
                             "{ return sin(p.x) * tint + dot(lights[p.w].direction, p.xyz); }\n";

typedef struct Readers {
    const char *profile;
    const char *(*list)(Buffer *out, Bytes bytes);
    const char *(*check)(Arena *arena, Bytes bytes);
    Bytes object;
} Readers;

static void read_damaged(Env *env, void *user)
{
    const Readers *readers = user;
    Bytes good = readers->object;
    Container container = {0};
    if (!container_parse(env->arena, good, &container))
        good = container_find(&container, TAG_LEVEL_9_CODE);
    assert_null(readers->check(env->arena, good));
    for (size_t size = 0; size < good.size; size++)
        assert_non_null(readers->check(env->arena, (Bytes){good.data, size}));

    for (size_t bit = 0; bit < good.size * 8; bit++) {
        ArenaMark mark = arena_mark(env->arena);
        uint8_t *bytes = arena_copy(env->arena, good.data, good.size);
        bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
        Buffer text = {.arena = env->arena};
        bool is_unreadable = readers->list(&text, (Bytes){bytes, good.size}) != NULL;
        bool is_refused = readers->check(env->arena, (Bytes){bytes, good.size}) != NULL;
        assert_true(is_refused || !is_unreadable);
        arena_release(env->arena, mark);
    }
}

static void compile_and_damage(Readers readers)
{
    refract_context *context = refract_context_create(NULL);
    refract_options options = {.struct_size = sizeof options,
                               .source_name = "test.hlsl",
                               .source = source,
                               .source_size = strlen(source),
                               .profile = readers.profile};
    refract_result *result = NULL;
    assert_int_equal(refract_compile(context, &options, &result), REFRACT_OK);
    const refract_output *object = refract_result_output(result, REFRACT_OUTPUT_OBJECT);
    readers.object = (Bytes){object->data, object->size};

    Task task;
    task_init(&task, NULL);
    assert_int_equal(task_run(&task, read_damaged, &readers), OUTCOME_OK);
    task_finish(&task);
    refract_result_destroy(result);
    refract_context_destroy(context);
}

static void code_and_constant_table(void **state)
{
    (void)state;
    compile_and_damage((Readers){.profile = "vs_2_0", .list = d3d9_list_code, .check = d3d9_check});
}

static void level_9_part(void **state)
{
    (void)state;
    compile_and_damage((Readers){
        .profile = "vs_4_0_level_9_1", .list = d3d9_list_level_9, .check = d3d9_check_level_9});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(code_and_constant_table),
        cmocka_unit_test(level_9_part),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
