// What the fuzzers share. Besides a sanitizer's report, an internal error is a finding.
#ifndef REFRACT_TESTS_FUZZER_H
#define REFRACT_TESTS_FUZZER_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "refract.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses the name.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// Low limits keep each run short.
#define FUZZ_ARGUMENTS                                                                             \
    "--validate", "--max-tokens=20000", "--max-instructions=20000", "--max-memory=128"

static inline void expect_no_internal_error(refract_status status, const refract_result *result)
{
    if (status == REFRACT_INTERNAL_ERROR) {
        fputs(refract_result_messages(result), stderr);
        abort();
    }
}

#endif
