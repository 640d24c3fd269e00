// Standard input, for --stdin.
#ifndef REFRACT_CLI_INPUT_H
#define REFRACT_CLI_INPUT_H

#include <stddef.h>

// The caller frees it. It ends in a zero byte, which `*size` leaves out. NULL on failure.
char *input_read_all(size_t *size);

#endif
