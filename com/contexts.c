// The idle contexts. There are never more than threads have compiled at one time.
#include "com/contexts.h"

#include <stdatomic.h>

enum {
    MAX_IDLE_CONTEXTS = 64,
    // Less than the default, since the host cannot choose it, and may have 32-bit addresses.
    KEPT_BYTES = sizeof(void *) * (8 << 20),
};

static refract_context *_Atomic idle_contexts[MAX_IDLE_CONTEXTS];

refract_context *contexts_take(void)
{
    for (size_t i = 0; i < MAX_IDLE_CONTEXTS; i++) {
        refract_context *context = atomic_exchange(&idle_contexts[i], NULL);
        if (context)
            return context;
    }
    refract_context_options options = {sizeof options, .kept_bytes = KEPT_BYTES};
    return refract_context_create(&options);
}

void contexts_give_back(refract_context *context)
{
    for (size_t i = 0; i < MAX_IDLE_CONTEXTS; i++) {
        refract_context *none = NULL;
        if (atomic_compare_exchange_strong(&idle_contexts[i], &none, context))
            return;
    }
    refract_context_destroy(context);
}

__attribute__((destructor)) static void destroy_contexts(void)
{
    for (size_t i = 0; i < MAX_IDLE_CONTEXTS; i++)
        refract_context_destroy(atomic_exchange(&idle_contexts[i], NULL));
}
