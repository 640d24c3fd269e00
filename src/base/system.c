// POSIX, or the same calls in Windows' C library.
#ifndef _WIN32
#define _XOPEN_SOURCE 700 // NOLINT: the standard's own name
#define _DEFAULT_SOURCE   // NOLINT: for the types of a folder's entries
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
    FIRST_LISTING_SIZE = 8 << 10,
    MAX_FILE_SIZE = 1 << 30,
    MAX_STREAM_SIZE = 16 << 20, // For a pipe, which does not tell its size.
};

// A folder's names, each after a byte that tells whether it is a folder. `size` counts on past the
// capacity, since nothing may be allocated while the folder is open.
typedef struct Listing {
    char *data;
    size_t size;
    size_t capacity;
} Listing;

static void add_to_listing(Listing *listing, const char *name, bool is_folder)
{
    size_t size = strlen(name) + 2;
    if (name[0] == '.')
        return;
    if (listing->size + size <= listing->capacity) {
        listing->data[listing->size] = (char)is_folder;
        memcpy(listing->data + listing->size + 1, name, size - 1);
    }
    listing->size += size;
}

#ifdef _WIN32

static void read_folder(Arena *arena, const char *path, Listing *listing)
{
    struct _finddata_t entry;
    intptr_t search = _findfirst(arena_format(arena, "%s/*", path), &entry);
    if (search == -1)
        return;
    do
        add_to_listing(listing, entry.name, entry.attrib & _A_SUBDIR);
    while (_findnext(search, &entry) == 0);
    _findclose(search);
}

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

static bool is_folder_entry(DIR *folder, const struct dirent *entry)
{
#ifdef DT_DIR
    if (entry->d_type != DT_UNKNOWN)
        return entry->d_type == DT_DIR;
#endif
    struct stat status;
    return fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           S_ISDIR(status.st_mode);
}

static void read_folder(Arena *arena, const char *path, Listing *listing)
{
    (void)arena;
    DIR *folder = opendir(path);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        add_to_listing(listing, entry->d_name, is_folder_entry(folder, entry));
    closedir(folder);
}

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

FolderEntryVec system_list_folder(const Env *env, Arena *arena, const char *path)
{
    FolderEntryVec entries = {0};
    if (env->forbids_files)
        return entries;
    char first_room[FIRST_LISTING_SIZE];
    Listing listing = {first_room, 0, sizeof first_room};
    for (read_folder(arena, path, &listing); listing.size > listing.capacity;
         read_folder(arena, path, &listing))
        listing = (Listing){arena_alloc(arena, listing.size), 0, listing.size};
    for (size_t at = 0; at < listing.size;) {
        size_t length = strlen(listing.data + at + 1);
        FolderEntry entry = {arena_copy_text(arena, listing.data + at + 1, length),
                             listing.data[at]};
        VEC_PUSH(arena, &entries, entry);
        at += length + 2;
    }
    return entries;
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
