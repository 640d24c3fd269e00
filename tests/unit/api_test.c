// The public API: results, callbacks, growing structs, failing allocators, threads and batches.
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "refract.h"

#define EXAMPLES TESTS_FOLDER "/../examples/"
#define SPIRV_MAGIC 0x07230203

enum {
    THREAD_COUNT = 4,
    SMALL_STACK = 512 << 10,
    MAX_JOBS = 16,
};

static const char plain[] = "float4 main(float4 c : COLOR) : SV_Target { return c * 2; }";

static refract_options options_for(const char *source)
{
    return (refract_options){
        .struct_size = sizeof(refract_options),
        .source_name = "test.hlsl",
        .source = source,
        .source_size = strlen(source),
        .profile = "ps_5_0",
        .target = "spirv",
    };
}

static refract_options options_for_example(const char *target)
{
    return (refract_options){
        .struct_size = sizeof(refract_options),
        .source_name = EXAMPLES "mesh.hlsl",
        .profile = "ps_5_0",
        .entry_point = "pixel_main",
        .target = target,
    };
}

static int set_up(void **state)
{
    *state = refract_context_create(NULL);
    return *state ? 0 : -1;
}

static int tear_down(void **state)
{
    refract_context_destroy(*state);
    return 0;
}

static refract_result *expect(refract_context *context, const void *options, refract_status status)
{
    refract_result *result;
    if (refract_compile(context, options, &result) != status)
        fail_msg("another status than %d: %s", status, refract_result_messages(result));
    return result;
}

// Zero if there is no object.
static uint64_t hash_object(const refract_result *result)
{
    const refract_output *object = refract_result_output(result, REFRACT_OUTPUT_OBJECT);
    uint64_t hash = 0;
    for (size_t i = 0; object && i < object->size; i++)
        hash = hash * 1000003 + ((const uint8_t *)object->data)[i] + 1;
    return hash;
}

static uint64_t compile_to_hash(refract_context *context, const refract_options *options)
{
    refract_result *result;
    refract_compile(context, options, &result);
    uint64_t hash = hash_object(result);
    refract_result_destroy(result);
    return hash;
}

static void test_outputs(void **state)
{
    const char *arguments[] = {"-Fh", "out.h", "-Vn", "code"};
    refract_options options = options_for(plain);
    options.arguments = arguments;
    options.argument_count = 4;
    options.outputs = 1 << REFRACT_OUTPUT_LISTING;
    refract_result *result = expect(*state, &options, REFRACT_OK);
    // A result stays whole while its context does other work.
    refract_options other = options_for_example("spirv");
    refract_result_destroy(expect(*state, &other, REFRACT_OK));

    const refract_output *object = refract_result_output(result, REFRACT_OUTPUT_OBJECT);
    const refract_output *header = refract_result_output(result, REFRACT_OUTPUT_HEADER);
    const refract_output *listing = refract_result_output(result, REFRACT_OUTPUT_LISTING);
    assert_int_equal(*(const uint32_t *)object->data, SPIRV_MAGIC);
    assert_null(object->path);
    assert_string_equal(header->path, "out.h");
    assert_non_null(strstr(header->data, "const unsigned char code[] = {\n  0x03, 0x02, 0x23"));
    assert_non_null(strstr(listing->data, "OpEntryPoint Fragment"));
    assert_int_equal(refract_result_output_count(result), 3);
    assert_null(refract_result_output_at(result, 3));
    assert_string_equal(refract_result_messages(result), "");
    refract_result_destroy(result);
}

static void test_diagnostics_are_data(void **state)
{
    refract_options options =
        options_for("#define USE missing\nfloat4 main() : SV_Target\n{ return USE; }\n");
    refract_result *result = expect(*state, &options, REFRACT_COMPILE_ERROR);
    assert_null(refract_result_output(result, REFRACT_OUTPUT_OBJECT));
    assert_int_equal(refract_result_diagnostic_count(result), 2);
    const refract_diagnostic *error = refract_result_diagnostic(result, 0);
    assert_int_equal(error->severity, REFRACT_ERROR);
    assert_string_equal(error->id, "undeclared");
    assert_int_equal(error->fxc_code, 3004);
    assert_string_equal(error->file, "test.hlsl");
    assert_int_equal(error->line, 3);
    assert_int_equal(error->column, 10);
    assert_string_equal(error->source_line, "{ return USE; }");
    const refract_diagnostic *note = refract_result_diagnostic(result, 1);
    assert_int_equal(note->severity, REFRACT_NOTE);
    assert_int_equal(note->line, 1);
    assert_null(refract_result_diagnostic(result, 2));
    refract_result_destroy(result);
}

// Serves every file from one buffer, which the library must have copied by the next call.
static int serve_include(void *user, const refract_include_request *request,
                         refract_include_file *file)
{
    const char *text;
    if (strcmp(request->name, "outer") == 0 && !request->is_system) {
        text = "#pragma once\n#include <inner>\nstatic const float outer = inner;";
        file->name = "virtual/outer";
    } else if (request->is_system && strcmp(request->includer, "virtual/outer") == 0) {
        text =
            "static const float inner = 2; // A line that is longer than those of the outer file.";
    } else {
        return 0;
    }
    file->size = strlen(text);
    file->data = memcpy(user, text, file->size);
    return 1;
}

static void test_include_callback(void **state)
{
    char buffer[256];
    refract_options expected = options_for(plain);
    refract_options options = options_for("#include \"outer\"\n#include \"outer\"\n"
                                          "float4 main(float4 c : COLOR) : SV_Target"
                                          "{ return c * outer; }");
    options.include = serve_include;
    options.include_user = buffer;
    refract_result *result = expect(*state, &options, REFRACT_OK);
    assert_int_equal(hash_object(result), compile_to_hash(*state, &expected));
    refract_result_destroy(result);

    // The callback replaces the file system.
    options.source = "#include \"" EXAMPLES "lighting.hlsli\"";
    options.source_size = strlen(options.source);
    result = expect(*state, &options, REFRACT_COMPILE_ERROR);
    assert_string_equal(refract_result_diagnostic(result, 0)->id, "file");
    refract_result_destroy(result);
}

static void test_structs_can_grow(void **state)
{
    refract_options older = options_for(plain);
    older.struct_size = offsetof(refract_options, arguments);
    older.argument_count = SIZE_MAX;
    refract_result_destroy(expect(*state, &older, REFRACT_OK));

    struct {
        refract_options known;
        size_t unknown;
    } newer = {options_for(plain), 0};
    newer.known.struct_size = sizeof newer;
    refract_result_destroy(expect(*state, &newer, REFRACT_OK));
    newer.unknown = 1;
    refract_result_destroy(expect(*state, &newer, REFRACT_INVALID_ARGUMENT));
}

static void test_invalid_arguments(void **state)
{
    refract_options options = options_for(plain);
    refract_result_destroy(expect(*state, NULL, REFRACT_INVALID_ARGUMENT));
    assert_null(expect(NULL, &options, REFRACT_INVALID_ARGUMENT));
    options.profile = "ps_9_9";
    refract_result_destroy(expect(*state, &options, REFRACT_INVALID_ARGUMENT));
    options = options_for(plain);
    options.argument_count = 1;
    refract_result_destroy(expect(*state, &options, REFRACT_INVALID_ARGUMENT));
    options.argument_count = options.struct_size = 0;
    refract_result_destroy(expect(*state, &options, REFRACT_INVALID_ARGUMENT));
}

static void test_limits(void **state)
{
    static const char source[] = "#define A a a a a a a a a\n#define B A A A A A A A A\n"
                                 "#define C B B B B B B B B\n#define D C C C C C C C C\n"
                                 "#define E D D D D D D D D\n#define F E E E E E E E E\nF";
    static const char *const cases[][2] = {{"--max-memory=1", "limit of 1 MiB"},
                                           {"--max-tokens=999", "limit of 999 tokens"}};
    for (size_t i = 0; i < 2; i++) {
        refract_options options = options_for(source);
        options.arguments = cases[i];
        options.argument_count = 1;
        refract_result *result = expect(*state, &options, REFRACT_LIMIT_EXCEEDED);
        assert_non_null(strstr(refract_result_messages(result), cases[i][1]));
        refract_result_destroy(result);
    }
}

static int count_down(void *user)
{
    return --*(int *)user < 0;
}

static void test_cancel_at_every_chance(void **state)
{
    refract_options options = options_for_example("dxbc");
    options.cancel = count_down;
    int chances = 0;
    for (int left = -1; left < 0; chances++) {
        left = chances;
        options.cancel_user = &left;
        refract_result *result;
        refract_status status = refract_compile(*state, &options, &result);
        assert_int_equal(status, left < 0 ? REFRACT_CANCELLED : REFRACT_OK);
        assert_int_equal(hash_object(result) == 0, left < 0);
        assert_int_equal(strstr(refract_result_messages(result), "cancelled") != NULL, left < 0);
        refract_result_destroy(result);
    }
    assert_true(chances > 10);
}

static void test_file_access_can_be_forbidden(void **state)
{
    const char *arguments[] = {"-P", "@" EXAMPLES "shaders.batch"};
    refract_options cases[] = {options_for_example("spirv"),
                               options_for("#include \"" EXAMPLES "sum.hlsl\""),
                               options_for(plain)};
    for (size_t i = 0; i < 3; i++) {
        cases[i].arguments = arguments;
        cases[i].argument_count = 1 + (i == 2);
        for (size_t flags = 0; flags <= REFRACT_NO_FILE_ACCESS; flags++) {
            cases[i].flags = flags;
            refract_result *result;
            refract_compile(*state, &cases[i], &result);
            const refract_diagnostic *error = refract_result_diagnostic(result, 0);
            assert_int_equal(error && strcmp(error->id, "file") == 0, flags);
            refract_result_destroy(result);
        }
    }
}

typedef struct FailingAllocator {
    size_t call_count;
    size_t failing_call;
    size_t live_bytes;
} FailingAllocator;

static void *allocate_or_fail(void *user, size_t size)
{
    FailingAllocator *allocator = user;
    if (allocator->call_count++ == allocator->failing_call)
        return NULL;
    allocator->live_bytes += size;
    return malloc(size);
}

static void release_counted(void *user, void *memory, size_t size)
{
    ((FailingAllocator *)user)->live_bytes -= size;
    free(memory);
}

// Returns whether the failing call was made.
static bool compile_with_failure(const refract_options *options, size_t call, uint64_t expected)
{
    FailingAllocator allocator = {.failing_call = call};
    refract_context_options hooks = {sizeof hooks, allocate_or_fail, release_counted, &allocator,
                                     0};
    refract_context *context = refract_context_create(&hooks);
    if (!context)
        return true;
    refract_result *result;
    refract_status status = refract_compile(context, options, &result);
    bool has_failed = allocator.call_count > call;
    assert_int_equal(status == REFRACT_OUT_OF_MEMORY, has_failed);
    assert_int_equal(strstr(refract_result_messages(result), "out of memory") != NULL, has_failed);
    assert_int_equal(hash_object(result), has_failed ? 0 : expected);
    refract_result_destroy(result);
    if (has_failed)
        assert_int_equal(compile_to_hash(context, options), expected);
    refract_context_destroy(context);
    assert_int_equal(allocator.live_bytes, 0);
    return has_failed;
}

static void fail_each_allocation(refract_context *context, refract_options options, bool is_valid)
{
    options.outputs = 1 << REFRACT_OUTPUT_HEADER;
    if (options.target)
        options.outputs |= 1 << REFRACT_OUTPUT_REFLECTION;
    uint64_t expected = compile_to_hash(context, &options);
    assert_int_equal(expected != 0, is_valid);
    size_t call = 0;
    while (compile_with_failure(&options, call, expected))
        call++;
    assert_true(call > 3);
}

static void test_any_allocation_may_fail(void **state)
{
    static const char *const targets[] = {"spirv", "dxbc", "glsl450", "wgsl",
                                          "hlsl",  "cpu",  "llvm"};
    for (size_t i = 0; i < sizeof targets / sizeof *targets; i++)
        fail_each_allocation(*state, options_for_example(targets[i]), true);
    fail_each_allocation(*state, options_for("wrong"), false);

    refract_options glsl = options_for("#version 450\nvoid main() { gl_FragDepth = 1; }");
    glsl.source_name = "test.glsl";
    fail_each_allocation(*state, glsl, true);
    const refract_options effect = {.struct_size = sizeof effect,
                                    .source_name = TESTS_FOLDER "/effects/draw.fx",
                                    .profile = "fx_2_0"};
    fail_each_allocation(*state, effect, true);
}

static void *compile_on_thread(void *hash)
{
    refract_context *context = refract_context_create(NULL);
    refract_options options = options_for_example("spirv");
    for (int i = 0; i < 10; i++)
        *(uint64_t *)hash += compile_to_hash(context, &options);
    refract_context_destroy(context);
    return NULL;
}

static void test_contexts_work_on_threads(void **state)
{
    (void)state;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, SMALL_STACK);
    pthread_t threads[THREAD_COUNT];
    uint64_t hashes[THREAD_COUNT] = {0};
    for (int i = 0; i < THREAD_COUNT; i++)
        assert_int_equal(pthread_create(&threads[i], &attributes, compile_on_thread, &hashes[i]),
                         0);
    uint64_t expected = 0;
    compile_on_thread(&expected);
    assert_int_not_equal(expected, 0);
    for (int i = 0; i < THREAD_COUNT; i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(hashes[i], expected);
    }
    pthread_attr_destroy(&attributes);
}

typedef struct BatchRecord {
    uint64_t hashes[MAX_JOBS];
    unsigned lines[MAX_JOBS];
    atomic_size_t count;
    size_t stop_after;
} BatchRecord;

static int record_job(void *user, const refract_batch_job *job)
{
    BatchRecord *record = user;
    record->hashes[job->index] = hash_object(job->result);
    record->lines[job->index] = job->line;
    return ++record->count != record->stop_after;
}

static refract_status run_batch(refract_context *context, refract_batch_options options,
                                BatchRecord *record)
{
    options.struct_size = sizeof options;
    options.callback = record_job;
    options.user = record;
    refract_result *result;
    refract_status status = refract_compile_batch(context, &options, &result);
    refract_result_destroy(result);
    return status;
}

static void test_batch_equals_single_compiles(void **state)
{
    const refract_options kinds[] = {options_for_example("spirv"), options_for(plain),
                                     options_for("wrong"), options_for_example("dxbc")};
    const refract_options *jobs[MAX_JOBS];
    for (size_t i = 0; i < MAX_JOBS; i++)
        jobs[i] = &kinds[i % 4];
    for (size_t threads = 1; threads <= THREAD_COUNT; threads++) {
        BatchRecord record = {0};
        refract_batch_options options = {
            .jobs = jobs, .job_count = MAX_JOBS, .thread_count = threads};
        assert_int_equal(run_batch(*state, options, &record), REFRACT_COMPILE_ERROR);
        assert_int_equal(record.count, MAX_JOBS);
        for (size_t i = 0; i < MAX_JOBS; i++)
            assert_int_equal(record.hashes[i], compile_to_hash(*state, jobs[i]));
    }
}

static void test_batch_file_from_memory(void **state)
{
    static const char text[] =
        "# Comment\n\n-D LIGHT_COUNT={1,3} -DUNUSED={a,b}\n-T vs_5_0 -E vertex_main";
    refract_options defaults = options_for_example("spirv");
    refract_batch_options options = {
        .file_data = text, .file_size = strlen(text), .defaults = &defaults, .thread_count = 1};
    BatchRecord record = {0};
    assert_int_equal(run_batch(*state, options, &record), REFRACT_OK);
    assert_int_equal(record.count, 5);
    assert_int_equal(record.lines[3], 3);
    assert_int_equal(record.lines[4], 4);
    for (size_t i = 0; i < 4; i++) {
        const char *define = i < 2 ? "-DLIGHT_COUNT=1" : "-DLIGHT_COUNT=3";
        refract_options single = defaults;
        single.arguments = &define;
        single.argument_count = 1;
        assert_int_equal(record.hashes[i], compile_to_hash(*state, &single));
    }
    assert_int_not_equal(record.hashes[0], record.hashes[2]);

    BatchRecord stopped = {.stop_after = 2};
    run_batch(*state, options, &stopped);
    assert_int_equal(stopped.count, 2);
}

static void test_assembly(void **state)
{
    static const char source[] = "ps_1_1 ; A comment.\nmov r0, v0\n";
    static const uint32_t tokens[] = {0xffff0101, 1, 0x800f0000, 0x90e40000, 0xffff};
    refract_options options = {
        .struct_size = sizeof options, .source = source, .source_size = strlen(source)};
    refract_result *result;
    assert_int_equal(refract_assemble(*state, &options, &result), REFRACT_OK);
    const refract_output *object = refract_result_output(result, REFRACT_OUTPUT_OBJECT);
    assert_int_equal(object->size, sizeof tokens);
    assert_memory_equal(object->data, tokens, sizeof tokens);
    refract_result_destroy(result);

    options.source_size -= strlen("0\n");
    assert_int_equal(refract_assemble(*state, &options, &result), REFRACT_COMPILE_ERROR);
    assert_int_equal(refract_result_diagnostic(result, 0)->line, 2);
    assert_int_equal(refract_result_diagnostic(result, 0)->column, 9);
    refract_result_destroy(result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_outputs),
        cmocka_unit_test(test_diagnostics_are_data),
        cmocka_unit_test(test_include_callback),
        cmocka_unit_test(test_structs_can_grow),
        cmocka_unit_test(test_invalid_arguments),
        cmocka_unit_test(test_limits),
        cmocka_unit_test(test_cancel_at_every_chance),
        cmocka_unit_test(test_file_access_can_be_forbidden),
        cmocka_unit_test(test_any_allocation_may_fail),
        cmocka_unit_test(test_contexts_work_on_threads),
        cmocka_unit_test(test_batch_equals_single_compiles),
        cmocka_unit_test(test_batch_file_from_memory),
        cmocka_unit_test(test_assembly),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
