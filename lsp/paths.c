#include "paths.h"

#include <ctype.h>
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#define FILE_SCHEME "file://"

static bool is_slash(char c)
{
    return c == '/' || c == '\\';
}

static bool has_drive(const char *path)
{
#ifdef _WIN32
    return isalpha((unsigned char)path[0]) && path[1] == ':';
#else
    (void)path;
    return false;
#endif
}

bool lsp_is_absolute(const char *path)
{
    return is_slash(path[0]) || has_drive(path);
}

// With its slash. A network path keeps both.
static size_t root_length(const char *path)
{
#ifdef _WIN32
    if (is_slash(path[0]) && is_slash(path[1]))
        return 2;
#endif
    return has_drive(path) ? 2 + is_slash(path[2]) : is_slash(path[0]);
}

char *lsp_resolve(Region *region, const char *folder, const char *path)
{
    char *whole = lsp_is_absolute(path) ? lsp_join(region, path, "", "")
                                        : lsp_join(region, folder, "/", path);
    for (char *at = whole; (at = strchr(at, '\\'));)
        *at = '/';
    if (has_drive(whole))
        whole[0] = (char)tolower((unsigned char)whole[0]);
    char *first = whole + root_length(whole);
    char *to = first;
    for (const char *part = first; *part;) {
        size_t length = strcspn(part, "/");
        const char *next = part + length + (part[length] == '/');
        if (length == 2 && part[0] == '.' && part[1] == '.') {
            while (to > first && *--to != '/')
                continue;
        } else if (length && (length > 1 || part[0] != '.')) {
            if (to > first)
                *to++ = '/';
            memmove(to, part, length);
            to += length;
        }
        part = next;
    }
    *to = '\0';
    return whole;
}

char *lsp_folder_of(Region *region, const char *path)
{
    return lsp_resolve(region, path, "..");
}

const char *lsp_name_of(const char *path)
{
    const char *name = path + strlen(path);
    while (name > path && !is_slash(name[-1]))
        name--;
    return name;
}

char *lsp_path_of_uri(Region *region, const char *uri)
{
    bool is_file = strncasecmp(uri, FILE_SCHEME, strlen(FILE_SCHEME)) == 0;
    const char *at = is_file ? uri + strlen(FILE_SCHEME) : uri;
    char *path = lsp_allocate(region, strlen(at) + 1);
    for (char *to = path; *at; to++) {
        bool is_escape =
            at[0] == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]);
        *to = is_escape ? (char)strtoul((char[]){at[1], at[2], '\0'}, NULL, 16) : *at;
        at += is_escape ? 3 : 1;
    }
    if (is_file && path[0] != '/')
        path = lsp_join(region, "//", path, "");
    return lsp_resolve(region, "/unsaved", path + (path[0] == '/' && has_drive(path + 1)));
}

char *lsp_uri_of_path(Region *region, const char *path)
{
    enum {
        ESCAPE_SIZE = sizeof "%00"
    };
    char *escaped = lsp_allocate(region, ESCAPE_SIZE * strlen(path) + 1);
    char *to = escaped;
    for (const char *at = path + (root_length(path) == 2 && !has_drive(path) ? 2 : 0); *at; at++) {
        if (isalnum((unsigned char)*at) || strchr("/-._~", *at))
            *to++ = *at;
        else
            to += snprintf(to, ESCAPE_SIZE, "%%%02X", (unsigned char)*at);
    }
    return lsp_join(region, FILE_SCHEME, has_drive(path) ? "/" : "", escaped);
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

// A link to a folder is none, so that no walk goes round in circles.
static bool is_folder(Region *region, const char *folder, const struct dirent *entry)
{
    struct stat status;
#ifdef _WIN32
    return stat(lsp_join(region, folder, "/", entry->d_name), &status) == 0 &&
           S_ISDIR(status.st_mode);
#else
    if (entry->d_type != DT_UNKNOWN)
        return entry->d_type == DT_DIR;
    return lstat(lsp_join(region, folder, "/", entry->d_name), &status) == 0 &&
           S_ISDIR(status.st_mode);
#endif
}

Words lsp_list_folder(Region *region, const char *folder)
{
    Words names = {0};
    DIR *listing = opendir(folder);
    if (!listing)
        return names;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (entry->d_name[0] != '.')
            LIST_ADD(
                region, &names,
                lsp_join(region, entry->d_name, is_folder(region, folder, entry) ? "/" : "", ""));
    }
    closedir(listing);
    if (names.count)
        qsort(names.items, names.count, sizeof *names.items, compare_names);
    return names;
}

const char *lsp_correct_case(Region *region, const char *path)
{
    char *corrected = lsp_join(region, path, "", "");
    for (char *part = corrected + root_length(path); *part;) {
        size_t length = strcspn(part, "/");
        struct stat status;
        if (stat(lsp_copy(region, corrected, (size_t)(part - corrected) + length), &status) != 0) {
            Words names =
                lsp_list_folder(region, lsp_copy(region, corrected, (size_t)(part - corrected)));
            size_t i = 0;
            while (i < names.count && (strcspn(names.items[i], "/") != length ||
                                       strncasecmp(names.items[i], part, length) != 0))
                i++;
            if (i == names.count)
                return NULL;
            memcpy(part, names.items[i], length);
        }
        part += length + (part[length] == '/');
    }
    return corrected;
}
