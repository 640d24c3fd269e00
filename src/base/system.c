// POSIX, or the same calls in Windows' C library.
#ifndef _WIN32
#define _XOPEN_SOURCE 700 // NOLINT: the standard's own name
#endif

#include "base/system.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "base/env.h"

#ifdef _WIN32
#include <io.h>
#include <stdlib.h>

#include "base/hash.h"
#define OPEN_FLAGS (O_RDONLY | O_BINARY)
#else
#include <dirent.h>
#include <unistd.h>
#define OPEN_FLAGS (O_RDONLY | O_CLOEXEC)
#endif

#define NANOSECONDS_PER_SECOND UINT64_C(1000000000)

enum {
    MAX_FILE_SIZE = 1 << 30,
    MAX_STREAM_SIZE = 16 << 20, // For a pipe, which does not tell its size.
};

#ifdef _WIN32

// Windows' stat has no file numbers, so the full path stands in for one.
static FileIdentity identify(const char *path, const struct stat *status)
{
    char full_path[_MAX_PATH];
    const char *name = _fullpath(full_path, path, sizeof full_path) ? full_path : path;
    FileIdentity identity = {.device = (uint64_t)status->st_size};
    for (; *name; name++)
        identity.number = hash_add(identity.number, (uint8_t)*name | ('a' - 'A'));
    return identity;
}

bool system_correct_case(char *path)
{
    (void)path;
    return false;
}

uint64_t system_nanoseconds(void)
{
    return (uint64_t)clock() * (NANOSECONDS_PER_SECOND / CLOCKS_PER_SEC);
}

#else

static FileIdentity identify(const char *path, const struct stat *status)
{
    (void)path;
    return (FileIdentity){status->st_dev, status->st_ino};
}

// Respells `name`, the last part of `path`. Of several matches the first in byte order wins.
static bool correct_last_part(char *path, char *name)
{
    if (access(path, F_OK) == 0)
        return true;
    char first = *name;
    *name = 0;
    DIR *folder = opendir(*path ? path : ".");
    *name = first;
    if (!folder)
        return false;
    bool found = false;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (text_equal_ignoring_case(entry->d_name, name) &&
            (!found || strcmp(entry->d_name, name) < 0)) {
            memcpy(name, entry->d_name, strlen(name) + 1);
            found = true;
        }
    }
    closedir(folder);
    return found;
}

bool system_correct_case(char *path)
{
    char *name = path;
    for (char *slash; (slash = strchr(name, '/')); name = slash + 1) {
        *slash = 0;
        bool found = !*name || correct_last_part(path, name);
        *slash = '/';
        if (!found)
            return false;
    }
    return correct_last_part(path, name);
}

uint64_t system_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NANOSECONDS_PER_SECOND + (uint64_t)now.tv_nsec;
}

#endif

static bool stat_file(const Env *env, const char *path, struct stat *status)
{
    return !env->forbids_files && stat(path, status) == 0 && (status->st_mode & S_IFMT) != S_IFDIR;
}

bool system_file_exists(const Env *env, const char *path)
{
    struct stat status;
    return stat_file(env, path, &status);
}

static bool read_up_to(int descriptor, FileContents *contents, size_t capacity)
{
    while (contents->size < capacity) {
        unsigned wanted = (unsigned)(capacity - contents->size);
        long count = read(descriptor, contents->data + contents->size, wanted);
        if (count == 0)
            break;
        if (count < 0 && errno != EINTR)
            return false;
        contents->size += count < 0 ? 0 : (size_t)count;
    }
    return true;
}

bool system_read_file(const Env *env, Arena *arena, const char *path, FileContents *contents)
{
    // Allocating may end the task, so it comes before there is a descriptor to lose.
    struct stat status;
    if (!stat_file(env, path, &status) || status.st_size > MAX_FILE_SIZE)
        return false;
    bool is_stream = (status.st_mode & S_IFMT) != S_IFREG;
    size_t capacity = is_stream ? MAX_STREAM_SIZE : (size_t)status.st_size;
    *contents = (FileContents){.data = arena_alloc(arena, capacity + SOURCE_PADDING)};
    contents->identity = identify(path, &status);

    int descriptor = open(path, OPEN_FLAGS);
    if (descriptor < 0)
        return false;
    bool is_read = read_up_to(descriptor, contents, capacity);
    close(descriptor);
    return is_read && !(is_stream && contents->size == capacity);
}
