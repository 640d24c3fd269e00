// Writes what a compile made to files and to the standard streams.
#ifndef REFRACT_CLI_OUTPUT_H
#define REFRACT_CLI_OUTPUT_H

#include <stdbool.h>

#include "refract.h"

// Prints the messages and writes every output. Returns false, with a message, if one could not be
// written. Earlier files at those paths then stay as they were.
bool output_write_result(const refract_result *result);

// Whether standard error is a terminal that takes escape sequences.
bool output_is_terminal(void);

#endif
