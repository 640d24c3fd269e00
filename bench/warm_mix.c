// Prints the CPU time in ms of each of several mixes in one context. Its arguments are those of
// the command, with an @ in the mix that stands for 1, 2, 3 and so on.
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "refract.h"

enum {
    PERMUTATIONS = 8
};

static double cpu_milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

int main(int argc, char **argv)
{
    char *digit = argc > 2 ? strchr(argv[2], '@') : NULL;
    if (!digit) {
        fputs("usage: warm-mix mix 'A<@> + B' FLAGS...\n", stderr);
        return 2;
    }
    const refract_options options = {
        .struct_size = sizeof options,
        .arguments = (const char *const *)argv + 1,
        .argument_count = (size_t)argc - 1,
    };
    refract_context *context = refract_context_create(NULL);
    refract_status status = REFRACT_OK;
    for (int i = 0; i < PERMUTATIONS && status == REFRACT_OK; i++) {
        *digit = (char)('1' + i);
        refract_result *result = NULL;
        double begin = cpu_milliseconds();
        status = refract_compile(context, &options, &result);
        printf("%.3f\n", cpu_milliseconds() - begin);
        fputs(refract_result_messages(result), stderr);
        refract_result_destroy(result);
    }
    refract_context_destroy(context);
    return status != REFRACT_OK;
}
