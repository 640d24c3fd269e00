// The list of objects that the current test owns.
#include "harness/scratch.h"

#include <string.h>

typedef struct Kept {
    struct Kept *older;
    void *object;
    GDestroyNotify destroy;
} Kept;

static Kept *newest;

void *scratch_keep(void *object, GDestroyNotify destroy)
{
    Kept *kept = g_new(Kept, 1);
    *kept = (Kept){newest, object, destroy};
    newest = kept;
    return object;
}

void scratch_release(void)
{
    while (newest) {
        Kept *kept = newest;
        newest = kept->older;
        kept->destroy(kept->object);
        g_free(kept);
    }
}

void *scratch_allocate(size_t size)
{
    return scratch_keep(g_malloc0(MAX(size, 1)), g_free);
}

void *scratch_copy(const void *data, size_t size)
{
    void *copy = scratch_allocate(size);
    return size ? memcpy(copy, data, size) : copy;
}

GArray *scratch_array(size_t item_size)
{
    return scratch_keep(g_array_new(FALSE, TRUE, item_size), (GDestroyNotify)g_array_unref);
}

GPtrArray *scratch_list(void)
{
    return scratch_keep(g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
}

static void destroy_string(void *string)
{
    g_string_free(string, TRUE);
}

GString *scratch_string(void)
{
    return scratch_keep(g_string_new(NULL), destroy_string);
}

GBytes *scratch_bytes(const void *data, size_t size)
{
    return scratch_keep(g_bytes_new(data, size), (GDestroyNotify)g_bytes_unref);
}

char *scratch_printf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return scratch_keep(text, g_free);
}

char **scratch_split(const char *text, const char *separator)
{
    return scratch_keep(g_strsplit(text, separator, 0), (GDestroyNotify)g_strfreev);
}
