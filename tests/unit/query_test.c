// The contract of refract_query. tests/cli/test_language_server.py checks its answers at length.
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "refract_query.h"

static const char header[] = "struct Light { float power; };\n"
                             "float shade(Light light) { return light.power * nothing; }\n";
static const char shader[] = "#include \"light.h\"\n"
                             "#if 0\n"
                             "Light unused;\n"
                             "#endif\n"
                             "float main(Light light : L) : SV_Target { return shade(light); }\n";
static const char mixin[] = "shader A { float power; float f() { return abs(power); } };";

static int include(void *user, const refract_include_request *request, refract_include_file *file)
{
    (void)user;
    *file = (refract_include_file){request->name, header, strlen(header)};
    return 1;
}

static refract_options options_for(const char *name, const char *text)
{
    return (refract_options){sizeof(refract_options), name, text, strlen(text), .profile = "ps_6_0",
                             .include = include};
}

static refract_query_options query_at(const refract_options *options, refract_query_kind kind,
                                      const char *place)
{
    const char *text = options->source;
    return (refract_query_options){sizeof(refract_query_options), options, kind,
                                   .offset = (size_t)(strstr(text, place) - text)};
}

static void assert_span(const char *text, refract_span span, size_t source, const char *expected)
{
    assert_int_equal(span.source, source);
    assert_int_equal(span.end - span.start, strlen(expected));
    assert_memory_equal(text + span.start, expected, strlen(expected));
}

static void diagnostics_have_spans(void **state)
{
    refract_options options = options_for("a.hlsl", shader);
    refract_query_options query = query_at(&options, REFRACT_QUERY_CHECK, "");
    refract_result *result;
    assert_int_equal(refract_query(*state, &query, &result, NULL), REFRACT_COMPILE_ERROR);
    const refract_diagnostic *error = refract_result_diagnostic(result, 0);
    assert_span(header, error->span, 1, "nothing");
    assert_span(shader, error->include, 0, "\"light.h\"");
    refract_result_destroy(result);
}

static void names_are_found_in_spite_of_errors(void **state)
{
    refract_options options = options_for("a.hlsl", shader);
    refract_query_options query = query_at(&options, REFRACT_QUERY_NAMES, "");
    query.name = "Light";
    refract_result *result;
    const refract_answer *answer;
    refract_query(*state, &query, &result, &answer);
    assert_int_equal(answer->entity_count, 1);
    assert_int_equal(answer->name_count, 4);
    assert_span(header, answer->entities[0]->extent, 1, "struct Light { float power; }");
    assert_int_equal(answer->inactive_count, 1);
    assert_span(shader, answer->inactive[0], 0, "Light unused;\n");
    refract_result_destroy(result);
}

static void completion_heeds_its_limit(void **state)
{
    refract_options options = options_for("a.hlsl", shader);
    refract_query_options query = query_at(&options, REFRACT_QUERY_COMPLETE, "shade(");
    query.limit = 1;
    refract_result *result;
    const refract_answer *answer;
    refract_query(*state, &query, &result, &answer);
    assert_int_equal(answer->entity_count, 1);
    assert_true(answer->is_cut_short);
    assert_string_equal(answer->entities[0]->declaration, "Light light : L");
    refract_result_destroy(result);
}

static void assert_refused(refract_context *context, const refract_query_options *query)
{
    refract_result *result;
    const refract_answer *answer;
    assert_int_equal(refract_query(context, query, &result, &answer), REFRACT_INVALID_ARGUMENT);
    assert_int_equal(answer->entity_count, 0);
    refract_result_destroy(result);
}

static void wrong_options_are_refused(void **state)
{
    refract_options options = options_for("a.hlsl", shader);
    refract_query_options query = query_at(&options, REFRACT_QUERY_COMPLETE, "");
    assert_refused(NULL, &query);
    assert_refused(*state, NULL);
    query.offset = sizeof shader;
    assert_refused(*state, &query);
    query = query_at(&options, REFRACT_QUERY_TEXT + 1, "");
    assert_refused(*state, &query);
    query.kind = REFRACT_QUERY_NAMES;
    options.source = NULL;
    assert_refused(*state, &query);
}

typedef struct Budget {
    size_t calls_left;
    size_t live_bytes;
} Budget;

static void *allocate(void *user, size_t size)
{
    Budget *budget = user;
    if (!budget->calls_left)
        return NULL;
    budget->calls_left--;
    budget->live_bytes += size;
    return malloc(size);
}

static void release(void *user, void *memory, size_t size)
{
    ((Budget *)user)->live_bytes -= size;
    free(memory);
}

// Returns whether that many allocations were enough.
static bool answers_within(const refract_query_options *query, size_t calls)
{
    Budget budget = {calls, 0};
    refract_context_options hooks = {sizeof hooks, allocate, release, .allocator_user = &budget};
    refract_context *context = refract_context_create(&hooks);
    refract_result *result;
    const refract_answer *answer;
    bool has_answered = refract_query(context, query, &result, &answer) != REFRACT_OUT_OF_MEMORY;
    assert_int_equal(answer->entity_count > 0, has_answered);
    refract_result_destroy(result);
    refract_context_destroy(context);
    assert_int_equal(budget.live_bytes, 0);
    return has_answered;
}

static void running_out_of_memory_leaks_nothing(void **state)
{
    (void)state;
    const refract_options sources[] = {options_for("a.hlsl", shader), options_for("A.sdsl", mixin)};
    const char *const places[] = {"light)", "power)"};
    for (size_t i = 0; i < sizeof sources / sizeof sources[0]; i++) {
        for (refract_query_kind kind = REFRACT_QUERY_NAMES; kind <= REFRACT_QUERY_CALL; kind++) {
            refract_query_options query = query_at(&sources[i], kind, places[i]);
            size_t calls = 1;
            while (!answers_within(&query, calls))
                calls++;
            assert_true(calls > 1);
        }
    }
}

static int create_context(void **state)
{
    *state = refract_context_create(NULL);
    return 0;
}

static int destroy_context(void **state)
{
    refract_context_destroy(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(diagnostics_have_spans),
        cmocka_unit_test(names_are_found_in_spite_of_errors),
        cmocka_unit_test(completion_heeds_its_limit),
        cmocka_unit_test(wrong_options_are_refused),
        cmocka_unit_test(running_out_of_memory_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, create_context, destroy_context);
}
