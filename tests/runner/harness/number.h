// Reads, compares and prints the numbers in resources. The host is little-endian.
#ifndef RUNNER_HARNESS_NUMBER_H
#define RUNNER_HARNESS_NUMBER_H

#include "targets/work.h"

// These take one channel.
uint64_t number_bits(Format format, const void *data);
int64_t number_signed(Format format, const void *data);
double number_float(Format format, const void *data);
// How many representable floats lie between two. Both zeros are one value.
uint64_t number_ulp_distance(Format format, const void *left, const void *right);

// All channels, with commas between them.
const char *number_describe(Format format, const void *data);

#endif
