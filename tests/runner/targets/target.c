// Finds a target by name.
#include "targets/target.h"

#include "direct3d/translate.h"

const Target *target_find(const char *name)
{
    const Target *targets[] = {
        &spirv_target,
        translate_is_available() ? &translated_dxbc_target : &wine_dxbc_target,
        translate_is_available() ? &translated_d3d9_target : &wine_d3d9_target,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++)
        if (g_str_equal(targets[i]->name, name))
            return targets[i];
    return source_target_find(name);
}
