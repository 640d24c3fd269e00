// Halves, and floats as text. The command has its own copy of these.
#ifndef REFRACT_CPU_NUMBERS_H
#define REFRACT_CPU_NUMBERS_H

#include <stdint.h>

enum {
    SHORTEST_SIZE = 32
};

float half_to_float(uint32_t bits);
uint32_t float_to_half(float value);
// Writes the fewest digits that tell the number from its neighbours, and returns `text`.
const char *format_shortest(char text[SHORTEST_SIZE], double value);

#endif
