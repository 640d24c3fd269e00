// Several threads call one shader at once, each with bindings of its own.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <pthread.h>

#include "refract_cpu.h"

enum {
    CALLERS = 4,
    GROUPS = 32,
    GROUP_SIZE = 24,
    COUNT = GROUPS * GROUP_SIZE,
};

static const char source[] =
    "uint scale; RWStructuredBuffer<uint> data; groupshared uint ring[24];"
    "[numthreads(24, 1, 1)] void main(uint i : SV_DispatchThreadID, uint k : SV_GroupIndex) {"
    "    ring[k] = k * scale; GroupMemoryBarrierWithGroupSync();"
    "    data[i + 1] = ring[23 - k]; InterlockedAdd(data[0], scale); }";

typedef struct Caller {
    const refract_cpu_shader *shader;
    uint32_t scale, data[COUNT + 1];
    refract_cpu_status status;
} Caller;

static void *call(void *argument)
{
    Caller *caller = argument;
    refract_cpu_descriptor scale = {.data = &caller->scale, .size = sizeof caller->scale};
    refract_cpu_descriptor data = {.data = caller->data, .size = sizeof caller->data};
    refract_cpu_binding bindings[] = {{&scale, 1}, {&scale, 1}};
    bindings[refract_cpu_find_slot(caller->shader, "data")].descriptors = &data;
    refract_cpu_state state = {.struct_size = sizeof state, .bindings = bindings};
    refract_cpu_pool *pool = refract_cpu_pool_create(2);
    caller->status = refract_cpu_dispatch(pool, caller->shader, &state, (uint32_t[]){GROUPS, 1, 1});
    refract_cpu_pool_destroy(pool);
    return NULL;
}

static void check_target(const char *target)
{
    refract_context *context = refract_context_create(NULL);
    refract_options options = {.struct_size = sizeof options,
                               .source_name = "a.hlsl",
                               .source = source,
                               .source_size = sizeof source - 1,
                               .profile = "cs_6_0",
                               .target = target};
    refract_result *result;
    assert_int_equal(refract_compile(context, &options, &result), REFRACT_OK);
    const refract_output *object = refract_result_output(result, REFRACT_OUTPUT_OBJECT);
    assert_null(refract_cpu_load(object->data, object->size / 2, NULL, NULL));
    refract_cpu_shader *shader = refract_cpu_load(object->data, object->size, NULL, NULL);
    assert_non_null(shader);
    Caller callers[CALLERS];
    pthread_t threads[CALLERS];
    for (uint32_t i = 0; i < CALLERS; i++) {
        callers[i] = (Caller){.shader = shader, .scale = i + 2};
        assert_int_equal(pthread_create(&threads[i], NULL, call, &callers[i]), 0);
    }
    for (uint32_t i = 0; i < CALLERS; i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(callers[i].status, REFRACT_CPU_OK);
        assert_int_equal(callers[i].data[0], COUNT * (i + 2));
        for (uint32_t k = 0; k < COUNT; k++)
            assert_int_equal(callers[i].data[k + 1], (GROUP_SIZE - 1 - k % GROUP_SIZE) * (i + 2));
    }
    refract_cpu_unload(shader);
    refract_result_destroy(result);
    refract_context_destroy(context);
}

static void test_interpreter(void **state)
{
    (void)state;
    check_target("cpu");
}

static void test_jit(void **state)
{
    (void)state;
    if (!refract_cpu_has_jit())
        skip();
    check_target("llvm");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_interpreter),
                                       cmocka_unit_test(test_jit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
