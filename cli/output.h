// Writes what a compile made to files and to the standard streams.
#ifndef REFRACT_CLI_OUTPUT_H
#define REFRACT_CLI_OUTPUT_H

#include <stdbool.h>

#include "refract.h"

enum {
    OUTPUT_FAILURE_SIZE = 512
};

bool output_is_for_terminal(const refract_output *output);

// Writes the outputs that have a file's path. If one cannot be written, it returns false with a
// line in `failure`, and earlier files at those paths stay. Jobs that may run at the same time have
// different numbers.
bool output_write_files(const refract_result *result, size_t job_number,
                        char failure[OUTPUT_FAILURE_SIZE]);

// Unbuffered. The first returns false, with a message, if it fails.
bool output_print(const void *data, size_t size);
void output_print_error(const char *text);

// Whether standard error is a terminal that takes escape sequences.
bool output_has_terminal(void);

#endif
