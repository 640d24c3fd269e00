// WASI's C library would look for each path in a list of folders that the host has opened. This
// hands the path to the host as it is written instead, so that it means what it means in Node, also
// with a drive letter.
#include <stddef.h>

enum {
    IGNORED_FOLDER = 3
};

int __wrap___wasilibc_find_relpath(const char *path, const char **prefix, char **rest,
                                   size_t capacity)
{
    (void)capacity;
    *prefix = "";
    *rest = (char *)path;
    return IGNORED_FOLDER;
}
