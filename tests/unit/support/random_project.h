// Writes random HLSL headers and main files that use all which the preprocessor and the parser
// carry from one file to the next. Each function calls the one before it, so that every change
// reaches the code.
#ifndef REFRACT_TESTS_RANDOM_PROJECT_H
#define REFRACT_TESTS_RANDOM_PROJECT_H

#include <stddef.h>
#include <stdint.h>

enum {
    PROJECT_HEADERS = 5,  // h0.hlsli and so on. Each includes only later ones.
    PROJECT_SWITCHES = 6, // The macros S0 and so on, which may be given as numbers.
    PROJECT_TEXT_SIZE = 48 << 10,
};

typedef struct ProjectText {
    size_t size;
    char text[PROJECT_TEXT_SIZE];
} ProjectText;

uint32_t project_random(uint64_t *state, uint32_t limit);

void project_write_header(uint64_t *state, uint32_t number, ProjectText *out);
// It has the entry points `vertex` and `pixel`.
void project_write_main(uint64_t *state, ProjectText *out);
// Changes one constant, and keeps the size.
void project_edit(uint64_t *state, ProjectText *text);

#endif
