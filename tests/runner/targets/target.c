// The list of targets.
#include "targets/target.h"

static const Target *const targets[] = {&spirv_target, &dxbc_target};

const Target *target_find(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++)
        if (g_str_equal(targets[i]->name, name))
            return targets[i];
    return NULL;
}
