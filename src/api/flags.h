// The table of command-line flags, and what each does to a request.
#ifndef REFRACT_API_FLAGS_H
#define REFRACT_API_FLAGS_H

#include "api/request.h"

enum {
    FLAG_MAX_VALUES = 4,
    FLAG_NAME_SIZE = 40,
};

typedef struct Flag Flag;

// One occurrence of a flag.
typedef struct FlagUse {
    Env *env;
    Request *request;
    const Flag *flag;
    void *field;
    const char *values[FLAG_MAX_VALUES];
} FlagUse;

struct Flag {
    // Without the leading dash or slash; one that starts with a dash is shown with two. A name
    // that ends in `=` or `-` has its value joined to it. Empty in a heading.
    char name[FLAG_NAME_SIZE];
    const char *values; // Their names, divided by blanks.
    void (*apply)(const FlagUse *use);
    uint16_t field; // An offset into the request.
    uint16_t constant;
    const char *help; // NULL: listed with the flag before it.
};

uint32_t flag_value_count(const Flag *flag);

// Sets `*joined` to a value within the argument, or NULL.
// Returns NULL if there is no such flag.
const Flag *flag_find(const char *argument, bool ignores_case, const char **joined);

// Whether the flag names an output, or something in one that is not the object.
bool flag_names_output(const Flag *flag);
// Whether it is -E or -T.
bool flag_chooses_entry(const Flag *flag);
// Whether it matters only to the preprocessor.
bool flag_only_preprocesses(const Flag *flag);
bool flag_defines_macro(const Flag *flag);

// All rows, the headings too.
const Flag *flag_rows(size_t *count);

void flag_write_help(Buffer *out);

#endif
