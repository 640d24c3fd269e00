// Reads from a DXBC container what its translation to SPIR-V leaves out.
#ifndef RUNNER_DXBC_CONTAINER_H
#define RUNNER_DXBC_CONTAINER_H

#include "targets/work.h"

typedef struct SignatureElement {
    const char *semantic;
    uint32_t semantic_index;
    uint32_t system_value; // 0 for none.
    NumberKind kind;
    uint32_t register_number;
    uint32_t mask;
} SignatureElement;

// A declaration of a constant buffer, resource, sampler or UAV.
typedef struct RegisterRange {
    char register_class;
    uint32_t id; // What instructions call it: the register itself before model 5.1.
    uint32_t first, space;
} RegisterRange;

// These return lists of the structs above.
GPtrArray *container_inputs(GBytes *container);
GPtrArray *container_outputs(GBytes *container);
GPtrArray *container_ranges(GBytes *container);

#endif
