// Each file is written beside its place and renamed once all are complete, so that a build never
// sees half a file. Output bypasses stdio, whose buffers would only cost page faults.
#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef _WIN32
#include <windows.h>
#else
#define O_BINARY 0
#endif

enum {
    MAX_PATH_LENGTH = 4096,
    MAX_OUTPUTS = 32,
    FILE_MODE = 0666,
};

static bool write_all(int descriptor, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = write(descriptor, (const char *)data + done, size - done);
        if (count < 0 && errno != EINTR)
            return false;
        done += count < 0 ? 0 : (size_t)count;
    }
    return true;
}

static bool write_file(const char *path, const refract_output *output)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_BINARY, FILE_MODE);
    if (descriptor < 0)
        return false;
    bool is_written = write_all(descriptor, output->data, output->size);
    return close(descriptor) == 0 && is_written;
}

static bool replace_file(const char *from, const char *to)
{
#ifdef _WIN32
    return MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING);
#else
    return rename(from, to) == 0;
#endif
}

// A device, a pipe or a link must be written through, not replaced.
static bool is_replaceable(const char *path)
{
#ifdef _WIN32
    return _stricmp(path, "nul") != 0;
#else
    struct stat status;
    return lstat(path, &status) != 0 || S_ISREG(status.st_mode);
#endif
}

// Builds for Windows spell their folders with backslashes.
static bool native_path(char *out, const refract_output *output, bool is_temporary)
{
    size_t length = strlen(output->path);
    const size_t suffix_room = 32;
    if (length + suffix_room > MAX_PATH_LENGTH) {
        errno = ENAMETOOLONG;
        return false;
    }
    memcpy(out, output->path, length + 1);
    for (char *backslash = out; (backslash = strchr(backslash, '\\'));)
        *backslash = '/';
    if (is_temporary) {
        out[length++] = '.';
        for (unsigned long id = (unsigned long)getpid() * MAX_OUTPUTS + output->kind; id; id /= 10)
            out[length++] = (char)('0' + id % 10);
        memcpy(out + length, ".tmp", sizeof ".tmp");
    }
    return true;
}

static bool report_failure(const refract_output *output)
{
    (void)fprintf(stderr, "refract: error: cannot write '%s': %s\n",
                  output->path ? output->path : "-", strerror(errno));
    return false;
}

static bool start_output(const refract_output *output, bool *has_temporary)
{
    if (output->path ? strcmp(output->path, "-") == 0 : output->kind == REFRACT_OUTPUT_LOG)
        return write_all(STDOUT_FILENO, output->data, output->size);
    if (!output->path)
        return true;
    char path[MAX_PATH_LENGTH];
    if (!native_path(path, output, false))
        return false;
    *has_temporary = is_replaceable(path);
    return native_path(path, output, *has_temporary) && write_file(path, output);
}

// Moves the temporary file into place if all is well so far, and otherwise removes it.
static bool finish_output(const refract_output *output, bool is_well)
{
    char path[MAX_PATH_LENGTH];
    char temporary[MAX_PATH_LENGTH];
    native_path(path, output, false);
    native_path(temporary, output, true);
    if (is_well && !replace_file(temporary, path))
        is_well = report_failure(output);
    if (!is_well)
        (void)remove(temporary);
    return is_well;
}

bool output_write_result(const refract_result *result)
{
    const char *messages = refract_result_messages(result);
    write_all(STDERR_FILENO, messages, strlen(messages));

    bool has_temporary[MAX_OUTPUTS] = {false};
    size_t count = refract_result_output_count(result);
    bool is_well = true;
    for (size_t i = 0; i < count && is_well; i++) {
        const refract_output *output = refract_result_output_at(result, i);
        is_well = start_output(output, &has_temporary[i]) || report_failure(output);
    }
    for (size_t i = 0; i < count; i++) {
        if (has_temporary[i])
            is_well = finish_output(refract_result_output_at(result, i), is_well);
    }
    return is_well;
}

bool output_is_terminal(void)
{
    const char *terminal = getenv("TERM");
    return terminal && strcmp(terminal, "dumb") != 0 && isatty(STDERR_FILENO);
}
