// A context that keeps headers must answer as a fresh one does, whatever changes between compiles.
#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

#include "api/compile.h"
#include "support/random_project.h"

enum {
    SEEDS = 6,
    STEPS = 40,
    MAX_ARGUMENTS = 32,
    PATH_SIZE = 256,
    MAIN_FILES = 2,
    SMALL_BOUND = (SANITIZER_GAP ? 3 : 1) << 20, // The gaps make all larger.
};

// A header is found in the near folder if it is there, and otherwise in the far one.
typedef enum Folder {
    NEAR,
    FAR,
    FOLDER_COUNT,
} Folder;

static const char *const folders[] = {"near", "far"};

typedef struct Project {
    uint64_t state;
    bool uses_callback;
    ProjectText headers[FOLDER_COUNT][PROJECT_HEADERS]; // A size of zero stands for no file.
    ProjectText mains[MAIN_FILES];
    uint32_t switches[PROJECT_SWITCHES]; // Zero leaves it undefined.
    uint32_t settings;
    uint32_t requests;
} Project;

static const char *const settings[][5] = {
    {"5_0", "-spirv"}, {"6_0", "-spirv", "-Zi"}, {"6_0", "--reflect", "r"},
    {"5_0", "-WX"},    {"4_0", "-Zpr"},          {"6_0", "-spirv", "--diagnostics", "json"},
};

static uint32_t roll(Project *project, uint32_t limit)
{
    return project_random(&project->state, limit);
}

// Every version of a file has the same times, as if all were saved within one tick of the clock.
static void save(const char *path, const ProjectText *text)
{
    if (!text->size) {
        (void)remove(path);
        return;
    }
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(text->text, 1, text->size, file), text->size);
    assert_int_equal(fclose(file), 0);
    const struct timespec times[2] = {{.tv_sec = 1}, {.tv_sec = 1}};
    assert_int_equal(utimensat(AT_FDCWD, path, times, 0), 0);
}

static void save_header(const Project *project, Folder folder, uint32_t number)
{
    char path[PATH_SIZE];
    (void)snprintf(path, sizeof path, "%s/h%u.hlsli", folders[folder], number);
    save(path, &project->headers[folder][number]);
}

static int give_header(void *user, const refract_include_request *request,
                       refract_include_file *file)
{
    Project *project = user;
    uint32_t number = (uint32_t)(request->name[1] - '0');
    const ProjectText *text = &project->headers[NEAR][number];
    if (!text->size)
        text = &project->headers[FAR][number];
    project->requests++;
    *file = (refract_include_file){.data = text->text, .size = text->size};
    return text->size > 0;
}

static void change_something(Project *project)
{
    uint32_t number = roll(project, PROJECT_HEADERS);
    Folder folder = roll(project, FOLDER_COUNT);
    ProjectText *header = &project->headers[folder][number];
    ProjectText *main_file = &project->mains[roll(project, MAIN_FILES)];
    uint32_t choice = roll(project, 16);
    if (choice < 2 && header->size)
        project_edit(&project->state, header);
    else if (choice < 4)
        project_write_header(&project->state, number, header);
    else if (choice == 4 && (folder == NEAR || roll(project, 4) == 0))
        header->size = 0;
    else if (choice < 8)
        project->switches[roll(project, PROJECT_SWITCHES)] = roll(project, 4);
    else if (choice < 11)
        project_edit(&project->state, main_file);
    else if (choice == 11)
        project_write_main(&project->state, main_file);
    else if (choice == 12)
        project->settings = roll(project, COUNT_OF(settings));
    save_header(project, folder, number);
}

static refract_status compile(refract_context *context, Project *project, uint32_t job,
                              refract_result **result)
{
    const char *const *flags = settings[project->settings];
    const char *arguments[MAX_ARGUMENTS] = {"-Inear", "-Ifar"};
    size_t count = 2;
    for (size_t i = 1; flags[i]; i++)
        arguments[count++] = flags[i];
    char definitions[PROJECT_SWITCHES][PATH_SIZE];
    for (uint32_t i = 0; i < PROJECT_SWITCHES; i++) {
        (void)snprintf(definitions[i], PATH_SIZE, "-DS%u=%u", i, project->switches[i]);
        if (project->switches[i])
            arguments[count++] = definitions[i];
    }
    bool is_pixel = job % 2;
    char profile[PATH_SIZE];
    (void)snprintf(profile, sizeof profile, "%s_%s", is_pixel ? "ps" : "vs", flags[0]);
    const ProjectText *main_file = &project->mains[job / 2];
    refract_options options = {
        .struct_size = sizeof options,
        .source_name = job / 2 ? "second.hlsl" : "first.hlsl",
        .source = main_file->text,
        .source_size = main_file->size,
        .profile = profile,
        .entry_point = is_pixel ? "pixel" : "vertex",
        .arguments = arguments,
        .argument_count = count,
        .include = project->uses_callback ? give_header : NULL,
        .include_user = project,
    };
    project->requests = 0;
    return refract_compile(context, &options, result);
}

static void assert_results_equal(const refract_result *a, const refract_result *b)
{
    assert_string_equal(refract_result_messages(a), refract_result_messages(b));
    assert_int_equal(refract_result_output_count(a), refract_result_output_count(b));
    for (size_t i = 0; i < refract_result_output_count(a); i++) {
        const refract_output *ours = refract_result_output_at(a, i);
        const refract_output *theirs = refract_result_output_at(b, i);
        assert_int_equal(ours->size, theirs->size);
        assert_memory_equal(ours->data, theirs->data, ours->size);
    }
    assert_int_equal(refract_result_source_count(a), refract_result_source_count(b));
    for (size_t i = 0; i < refract_result_source_count(a); i++)
        assert_string_equal(refract_result_source(a, i), refract_result_source(b, i));
}

// Returns whether the compile succeeds.
static bool compare_with_fresh_context(refract_context *warm, Project *project)
{
    refract_context_options options = {sizeof options, .kept_bytes = REFRACT_KEEP_NOTHING};
    refract_context *fresh = refract_context_create(&options);
    uint32_t job = roll(project, 2 * MAIN_FILES);
    refract_result *expected;
    refract_result *result;
    refract_status status = compile(fresh, project, job, &expected);
    uint32_t requests = project->requests;
    assert_int_equal(compile(warm, project, job, &result), status);
    assert_int_equal(project->requests, requests);
    assert_results_equal(result, expected);
    refract_result_destroy(result);
    refract_result_destroy(expected);
    refract_context_destroy(fresh);
    return status == REFRACT_OK;
}

static Project *start_project(uint32_t seed)
{
    Project *project = calloc(1, sizeof *project);
    assert_non_null(project);
    project->state = seed;
    project->uses_callback = seed / COUNT_OF(settings) % 2 != seed % 2;
    project->settings = seed % COUNT_OF(settings);
    for (uint32_t i = 0; i < PROJECT_HEADERS; i++) {
        project_write_header(&project->state, i, &project->headers[FAR][i]);
        save_header(project, FAR, i);
        save_header(project, NEAR, i);
    }
    for (uint32_t i = 0; i < MAIN_FILES; i++)
        project_write_main(&project->state, &project->mains[i]);
    return project;
}

static void end_project(Project *project)
{
    for (uint32_t i = 0; i < FOLDER_COUNT * PROJECT_HEADERS; i++) {
        project->headers[i % FOLDER_COUNT][i / FOLDER_COUNT].size = 0;
        save_header(project, i % FOLDER_COUNT, i / FOLDER_COUNT);
    }
    free(project);
}

static void a_warm_context_answers_as_a_fresh_one(void **state)
{
    (void)state;
    const char *wanted = getenv("REFRACT_SHARING_SEEDS");
    uint32_t seeds = wanted ? (uint32_t)strtoul(wanted, NULL, 10) : SEEDS;
    uint32_t successes = 0;
    for (uint32_t seed = 0; seed < seeds; seed++) {
        Project *project = start_project(seed);
        refract_context *warm = refract_context_create(NULL);
        for (uint32_t step = 0; step < STEPS; step++) {
            successes += compare_with_fresh_context(warm, project);
            change_something(project);
        }
        if (seed < SEEDS) {
            assert_true(warm->shared.segments.spared_tokens > 0);
            assert_true(warm->shared.prefixes.spared_tokens > 0);
        }
        refract_context_destroy(warm);
        end_project(project);
    }
    assert_in_range(successes, seeds * STEPS / 3, seeds * STEPS - 1);
}

static void *allocate_counted(void *user, size_t size)
{
    *(size_t *)user += size;
    return malloc(size);
}

static void release_counted(void *user, void *memory, size_t size)
{
    *(size_t *)user -= size;
    free(memory);
}

static void a_context_keeps_no_more_than_it_may(void **state)
{
    (void)state;
    size_t held = 0;
    refract_context_options options = {sizeof options, allocate_counted, release_counted, &held,
                                       SMALL_BOUND};
    refract_context *warm = refract_context_create(&options);
    Project *project = start_project(0);
    size_t most_kept = 0;
    for (uint32_t step = 0; step < STEPS; step++) {
        compare_with_fresh_context(warm, project);
        project_write_main(&project->state, &project->mains[step % MAIN_FILES]);
        size_t kept = held - sizeof *warm - warm->pool.free_bytes;
        most_kept = kept > most_kept ? kept : most_kept;
    }
    assert_in_range(most_kept, SMALL_BOUND / 2, SMALL_BOUND);
    refract_context_destroy(warm);
    assert_int_equal(held, 0);
    end_project(project);
}

int main(void)
{
    char folder[] = "/tmp/refract-sharing-XXXXXX";
    if (!mkdtemp(folder) || chdir(folder) || mkdir("near", S_IRWXU) || mkdir("far", S_IRWXU))
        return EXIT_FAILURE;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_warm_context_answers_as_a_fresh_one),
        cmocka_unit_test(a_context_keeps_no_more_than_it_may),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    return failures || rmdir("near") || rmdir("far") || rmdir(folder);
}
