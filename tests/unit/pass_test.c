// Runs tests/ir/*.ir. A file names its passes in a line `; passes: ...`. They run on its last
// function, which must then print as the text after the line `; expect`. With `; error: TEXT`
// instead, parsing, validating or a pass must fail with a message that holds TEXT.
#include <glob.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#include "base/task.h"
#include "ir/pass.h"
#include "ir/rewrite.h"
#include "ir/text.h"
#include "lower/lower.h"
#include "opt/opt.h"
#include "support/ir_parser.h"

enum {
    LONGEST_FILE = 1 << 14,
    BUDGET = 16
};

typedef struct PassTest {
    char text[LONGEST_FILE];
    const char *passes;
    const char *printed;
} PassTest;

static void run_pass(IrFunction *fn, IrPassId pass)
{
    static const IrMissingOp vector_machine_lacks[] = {{.op = OP_TRANSPOSE},
                                                       {.op = OP_VECTOR_TIMES_MATRIX},
                                                       {.op = OP_MATRIX_TIMES_VECTOR},
                                                       {.op = OP_SATURATE},
                                                       {.op = OP_DIV}};
    switch (pass) {
    case PASS_INLINE:
        opt_inline(fn);
        break;
    case PASS_LOCALIZE:
        opt_localize(fn);
        break;
    case PASS_PROMOTE:
        opt_promote(fn);
        break;
    case PASS_DEAD_CODE:
        opt_dead_code(fn);
        break;
    case PASS_UNROLL:
        opt_unroll(fn, &(UnrollRules){.budget = BUDGET});
        break;
    case PASS_RESOLVE:
        opt_resolve(fn);
        break;
    case PASS_PRECISE:
        opt_precise(fn);
        fn->allows_inexact = true;
        break;
    case PASS_NEST:
        opt_nest(fn);
        break;
    case PASS_FLATTEN:
        opt_flatten(fn, BUDGET);
        break;
    case PASS_REFOLD:
        ir_refold(fn);
        break;
    case PASS_LOWER_INDEXING:
        lower_indexing(fn);
        break;
    case PASS_LOWER_AGGREGATES:
        lower_aggregates(fn, UINT32_MAX, true);
        break;
    case PASS_LOWER_OPS:
        lower_ops(fn, vector_machine_lacks, COUNT_OF(vector_machine_lacks));
        break;
    case PASS_LOWER_EXITS:
        lower_exits(fn, &(ExitRules){.has_continue_block = true, .has_early_return = true});
        break;
    case PASS_LOWER_WIDTHS:
        lower_widths(fn);
        break;
    case PASS_LOWER_LOADS:
        lower_loads(fn);
        break;
    default:
        diag_internal(fn->module->env, LOC_NONE, "this test cannot run that pass");
    }
}

static IrPassId pass_named(const char *name, size_t length)
{
    IrPassId pass = 0;
    while (pass < PASS_COUNT &&
           (strlen(ir_pass_name(pass)) != length || strncmp(ir_pass_name(pass), name, length) != 0))
        pass++;
    return pass;
}

static void run_passes(Env *env, void *user)
{
    PassTest *test = user;
    IrModule *module = ir_parse_module(env, test->text);
    IrFunction *fn = VEC_LAST(&module->functions);
    ir_pass_finished(fn, PASS_GENERATE, 0);
    for (const char *name = test->passes; name && *name == ' ';) {
        size_t length = strcspn(++name, " \n");
        IrPassId pass = pass_named(name, length);
        IR_PASS(fn, pass, run_pass(fn, pass));
        name += length;
    }
    Buffer out = {.arena = env->arena};
    ir_print_function(&out, fn);
    test->printed = buffer_text(&out);
}

// Returns what follows the marker, or NULL.
static char *after(char *text, const char *marker)
{
    char *found = strstr(text, marker);
    return found ? found + strlen(marker) : NULL;
}

static void test_file(void **state)
{
    PassTest test = {{0}, NULL, NULL};
    FILE *file = fopen(*state, "r");
    assert_non_null(file);
    assert_in_range(fread(test.text, 1, sizeof(test.text), file), 1, sizeof(test.text) - 1);
    assert_int_equal(fclose(file), 0);

    test.passes = after(test.text, "; passes:");
    char *error = after(test.text, "; error: ");
    char *expected = error ? error : after(test.text, "; expect\n");
    assert_non_null(expected);
    expected[-1] = '\0';

    Task task;
    task_init(&task, NULL);
    task.options.validate = true;
    Outcome outcome = task_run(&task, run_passes, &test);
    const char *message = outcome == OUTCOME_OK ? "no error" : diag_at(&task.env, 0)->message;
    if (error) {
        error[strcspn(error, "\n")] = '\0';
        if (!strstr(message, error))
            fail_msg("got: %s", message);
    } else if (outcome != OUTCOME_OK || strcmp(test.printed, expected) != 0) {
        printf("%s gives\n%s\n", (const char *)*state, test.printed ? test.printed : message);
        fail();
    }
    task_finish(&task);
}

int main(void)
{
    enum {
        MAX_FILES = 256
    };
    static struct CMUnitTest tests[MAX_FILES];
    glob_t files;
    if (glob(TESTS_FOLDER "/ir/*.ir", 0, NULL, &files) != 0 || files.gl_pathc > MAX_FILES)
        return 1;
    for (size_t i = 0; i < files.gl_pathc; i++) {
        char *path = files.gl_pathv[i];
        tests[i] = (struct CMUnitTest){strrchr(path, '/') + 1, test_file, NULL, NULL, path};
    }
    int failures = _cmocka_run_group_tests("passes", tests, files.gl_pathc, NULL, NULL);
    globfree(&files);
    return failures;
}
