// `refract hermetic INPUTS UNUSED ARGUMENT...`: a compile that sees only the files of a list.
#ifndef REFRACT_CLI_HERMETIC_H
#define REFRACT_CLI_HERMETIC_H

#include <stdbool.h>

#include "refract.h"

enum {
    HERMETIC_FIRST_ARGUMENT = 4 // The place in argv of the first that is the compile's.
};

typedef bool CompileFunction(refract_context *context, const refract_options *options);

// `paths` are INPUTS and UNUSED. After `compile` has succeeded, the second receives those lines of
// the first that were not included.
bool hermetic_command(refract_context *context, refract_options *options, char **paths,
                      CompileFunction *compile);

#endif
