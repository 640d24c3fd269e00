// A build system that caches by declared inputs is wrong as soon as a compile reads anything else.
// So includes are served from the list alone, whether or not a sandbox hides the other files.
#include "hermetic.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct Input {
    const char *path; // As the list has it.
    char *plain_path;
    char *data; // NULL until it is included.
    size_t size;
} Input;

typedef struct Inputs {
    Input *items;
    size_t count;
} Inputs;

// Returns NULL on failure. A zero byte follows the contents.
static char *read_file(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return NULL;
    long length = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    bool is_ready = length >= 0 && fseek(file, 0, SEEK_SET) == 0;
    char *data = is_ready ? calloc((size_t)length + 1, 1) : NULL;
    *size = data ? fread(data, 1, (size_t)length, file) : 0;
    (void)fclose(file);
    if (data && *size == (size_t)length)
        return data;
    free(data);
    return NULL;
}

static bool ends_in_folder(const char *path, size_t length)
{
    bool ends_in_parent = length >= 3 && strncmp(path + length - 3, "../", 3) == 0 &&
                          (length == 3 || path[length - 4] == '/');
    return length > 1 && !ends_in_parent;
}

// One spelling for all that differ in slashes, `.` and `..`. Returns NULL when out of memory.
static char *make_plain(const char *path)
{
    char *plain = calloc(strlen(path) + 2, 1);
    size_t length = 0;
    for (const char *at = path; plain && *at; at += *at != 0) {
        size_t size = strcspn(at, "/\\");
        if (size == 2 && strncmp(at, "..", 2) == 0 && ends_in_folder(plain, length)) {
            do
                plain[--length] = 0;
            while (length && plain[length - 1] != '/');
        } else if (size ? size != 1 || *at != '.' : at == path) {
            memcpy(plain + length, at, size);
            length += size;
            plain[length++] = '/';
        }
        at += size;
    }
    return plain;
}

// As on disk, a name in the wrong case is found if there is no better.
static Input *find_input(const Inputs *inputs, const char *path)
{
    char *plain = make_plain(path);
    Input *found = NULL;
    for (size_t i = 0; plain && i < inputs->count; i++) {
        const char *candidate = inputs->items[i].plain_path;
        if (strcmp(candidate, plain) == 0 || (!found && strcasecmp(candidate, plain) == 0))
            found = &inputs->items[i];
    }
    free(plain);
    return found;
}

static int serve_include(void *user, const refract_include_request *request,
                         refract_include_file *file)
{
    Input *input = find_input(user, request->name);
    if (input && !input->data)
        input->data = read_file(input->path, &input->size);
    if (!input || !input->data)
        return false;
    *file = (refract_include_file){input->path, input->data, input->size};
    return true;
}

// The inputs point into `list`. Returns false when out of memory.
static bool split_list(char *list, size_t size, Inputs *inputs)
{
    size_t line_count = 1;
    for (size_t i = 0; i < size; i++)
        line_count += list[i] == '\n' || list[i] == '\r';
    inputs->items = calloc(line_count, sizeof *inputs->items);
    if (!inputs->items)
        return false;
    for (char *line = strtok(list, "\r\n"); line; line = strtok(NULL, "\r\n")) {
        inputs->items[inputs->count] = (Input){.path = line, .plain_path = make_plain(line)};
        if (!inputs->items[inputs->count++].plain_path)
            return false;
    }
    return true;
}

static bool write_unused(const Inputs *inputs, const char *path)
{
    FILE *file = fopen(path, "wb");
    bool is_written = file != NULL;
    for (size_t i = 0; is_written && i < inputs->count; i++) {
        if (!inputs->items[i].data)
            is_written = fprintf(file, "%s\n", inputs->items[i].path) > 0;
    }
    return file && fclose(file) == 0 && is_written;
}

static bool fail(const char *action, const char *path)
{
    (void)fprintf(stderr, "refract: error: cannot %s '%s'\n", action, path);
    return false;
}

bool hermetic_command(refract_context *context, refract_options *options, char **paths,
                      CompileFunction *compile)
{
    if (!paths[0] || !paths[1]) {
        (void)fputs("refract: error: usage: refract hermetic INPUTS UNUSED ARGUMENT...\n", stderr);
        return false;
    }
    size_t size = 0;
    char *list = read_file(paths[0], &size);
    Inputs inputs = {0};
    options->include = serve_include;
    options->include_user = &inputs;
    options->flags |= REFRACT_INCLUDE_BY_PATH;
    bool is_well = (list && split_list(list, size, &inputs)) || fail("read", paths[0]);
    is_well = is_well && compile(context, options);
    is_well = is_well && (write_unused(&inputs, paths[1]) || fail("write", paths[1]));
    for (size_t i = 0; i < inputs.count; i++) {
        free(inputs.items[i].plain_path);
        free(inputs.items[i].data);
    }
    free(inputs.items);
    free(list);
    return is_well;
}
