// `refract batch FILE [-j N]`
#ifndef REFRACT_CLI_BATCH_H
#define REFRACT_CLI_BATCH_H

#include <stdbool.h>

#include "refract.h"

// `words` are those after `batch`, and end with NULL. Returns whether every job succeeded.
bool batch_command(refract_context *context, const refract_options *defaults, char **words,
                   bool shows_progress);

#endif
