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

#include "interrupt.h"

#ifdef _WIN32
#include <windows.h>
#else
#define O_BINARY 0
#endif

enum {
    MAX_PATH_LENGTH = 4096,
    MAX_SUFFIX_LENGTH = 64,
    MAX_OUTPUTS = 512, // A program has two for each of its stages and targets.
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

typedef struct Paths {
    char final[MAX_PATH_LENGTH];
    char temporary[MAX_PATH_LENGTH + MAX_SUFFIX_LENGTH];
} Paths;

static bool make_paths(Paths *paths, const refract_output *output, size_t number)
{
    size_t length = strlen(output->path);
    if (length >= MAX_PATH_LENGTH) {
        errno = ENAMETOOLONG;
        return false;
    }
    // Builds for Windows spell their folders with backslashes.
    memcpy(paths->final, output->path, length + 1);
    for (char *backslash = paths->final; (backslash = strchr(backslash, '\\'));)
        *backslash = '/';
    (void)snprintf(paths->temporary, sizeof paths->temporary, "%s.%ld.%zu.tmp", paths->final,
                   (long)getpid(), number);
    return true;
}

static bool describe_failure(const char *path, char failure[OUTPUT_FAILURE_SIZE])
{
    (void)snprintf(failure, OUTPUT_FAILURE_SIZE, "refract: error: cannot write '%.300s': %s\n",
                   path, strerror(errno));
    return false;
}

bool output_is_for_terminal(const refract_output *output)
{
    return output->path ? strcmp(output->path, "-") == 0 : output->kind == REFRACT_OUTPUT_LOG;
}

static bool start_file(const refract_output *output, size_t number, bool *has_temporary)
{
    Paths paths;
    if (!make_paths(&paths, output, number))
        return false;
    *has_temporary = is_replaceable(paths.final);
    return write_file(*has_temporary ? paths.temporary : paths.final, output);
}

bool output_write_files(const refract_result *result, size_t job_number,
                        char failure[OUTPUT_FAILURE_SIZE])
{
    bool has_temporary[MAX_OUTPUTS] = {false};
    size_t count = refract_result_output_count(result);
    bool is_well = true;
    failure[0] = 0;
    if (!interrupt_hold())
        return false;
    for (size_t i = 0; i < count && is_well; i++) {
        const refract_output *output = refract_result_output_at(result, i);
        if (output->path && !output_is_for_terminal(output) &&
            !start_file(output, job_number * MAX_OUTPUTS + i, &has_temporary[i]))
            is_well = describe_failure(output->path, failure);
    }
    for (size_t i = 0; i < count; i++) {
        const refract_output *output = refract_result_output_at(result, i);
        Paths paths;
        if (!has_temporary[i] || !make_paths(&paths, output, job_number * MAX_OUTPUTS + i))
            continue;
        if (is_well && !replace_file(paths.temporary, paths.final))
            is_well = describe_failure(output->path, failure);
        if (!is_well)
            (void)remove(paths.temporary);
    }
    interrupt_release();
    return is_well;
}

bool output_print(const void *data, size_t size)
{
#ifdef _WIN32
    // An object must not get carriage returns.
    (void)_setmode(STDOUT_FILENO, O_BINARY);
#endif
    if (write_all(STDOUT_FILENO, data, size))
        return true;
    char failure[OUTPUT_FAILURE_SIZE];
    describe_failure("-", failure);
    output_print_error(failure);
    return false;
}

void output_print_error(const char *text)
{
    write_all(STDERR_FILENO, text, strlen(text));
}

bool output_has_terminal(void)
{
    const char *terminal = getenv("TERM");
    return terminal && strcmp(terminal, "dumb") != 0 && isatty(STDERR_FILENO);
}
