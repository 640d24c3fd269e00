// Owns everything that one test makes, so that a test can be abandoned at any point.
#ifndef RUNNER_HARNESS_SCRATCH_H
#define RUNNER_HARNESS_SCRATCH_H

#include <glib.h>

// Returns `object`, which lives until scratch_release.
void *scratch_keep(void *object, GDestroyNotify destroy);
// Destroys all kept objects, the newest first.
void scratch_release(void);

// Zeroed, as are the items that an array grows by.
void *scratch_allocate(size_t size);
void *scratch_copy(const void *data, size_t size);
GArray *scratch_array(size_t item_size);
GPtrArray *scratch_list(void);
GString *scratch_string(void);
GBytes *scratch_bytes(const void *data, size_t size);
char *scratch_printf(const char *format, ...) G_GNUC_PRINTF(1, 2);
char **scratch_split(const char *text, const char *separator);

#define SCRATCH_NEW(Type, count) ((Type *)scratch_allocate(sizeof(Type) * (count)))

// Loops over the pointers in a GPtrArray, which may be NULL.
#define FOR_EACH(Type, item, list)                                                                 \
    for (Type * item, **item##_at = (list) ? (Type **)(list)->pdata : NULL;                        \
         item##_at && item##_at < (Type **)(list)->pdata + (list)->len && (item = *item##_at, 1);  \
         item##_at++)

#endif
