// The location space: readings of files lie in its lower half, macro expansions above them, and
// the numbers of tokens at its top.
#include "base/source.h"

#include "base/env.h"
#include "base/map.h"
#include "base/scan.h"

// What #line and warning pragmas have set, from `start` on.
typedef struct Region {
    SourceLoc start;
    int64_t line_shift;
    const char *file_name;
    const WarningRule *warning_rules;
} Region;

typedef struct Reading {
    SourceLoc start;
    SourceLoc included_from;
    const SourceFile *file;
    VEC(Region) regions;
} Reading;

typedef struct MacroUse {
    SourceLoc start;
    SourceExpansion first; // What `start` means.
} MacroUse;

struct SourceSet {
    VEC(const SourceFile *) files;
    Map file_numbers; // From a file's address to its index plus one.
    VEC(Reading) readings;
    VEC(MacroUse) expansions;
    const char *numbered;
    size_t numbered_stride;
    uint32_t place_count;
    SourceLoc next_reading_loc;
    SourceLoc next_expansion_loc;
};

SourceSet *source_set_create(Arena *arena)
{
    SourceSet *set = ARENA_NEW(arena, SourceSet);
    set->next_reading_loc = LOC_NONE + 1;
    set->next_expansion_loc = FIRST_EXPANSION_LOC;
    return set;
}

// Counts the items that start at or before `position`. Each item begins with its uint32_t start.
static uint32_t count_started(const void *items, uint32_t count, size_t item_size,
                              uint32_t position)
{
    uint32_t low = 0;
    while (low < count) {
        uint32_t middle = low + (count - low) / 2;
        if (*(const uint32_t *)((const char *)items + middle * item_size) <= position)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

#define COUNT_STARTED(vec, position)                                                               \
    count_started((vec)->items, (vec)->count, sizeof *(vec)->items, position)

uint32_t source_add_file(Env *env, const SourceFile *file)
{
    SourceSet *set = env->sources;
    uint32_t number = map_get(&set->file_numbers, (uintptr_t)file);
    if (number)
        return number - 1;
    VEC_PUSH(env->arena, &set->files, file);
    map_put(env->arena, &set->file_numbers, (uintptr_t)file, set->files.count);
    return set->files.count - 1;
}

uint32_t source_file_count(const Env *env)
{
    return env->sources->files.count;
}

const SourceFile *source_file(const Env *env, uint32_t index)
{
    return env->sources->files.items[index];
}

SourceLoc source_begin_reading(Env *env, const SourceFile *file, SourceLoc included_from)
{
    SourceSet *set = env->sources;
    SourceLoc start = set->next_reading_loc;
    if (file->size >= FIRST_EXPANSION_LOC - start)
        diag_limit(env, included_from, "the source text with its includes exceeds 2 GiB");
    Reading reading = {.start = start, .included_from = included_from, .file = file};
    VEC_PUSH(env->arena, &set->readings, reading);
    set->next_reading_loc += file->size + 1;
    return start;
}

SourceLoc source_begin_expansion(Env *env, const SourceExpansion *expansion, uint32_t size)
{
    SourceSet *set = env->sources;
    SourceLoc start = set->next_expansion_loc;
    if (size >= FIRST_NUMBERED_LOC - start)
        diag_limit(env, expansion->use, "the text of all macro expansions exceeds 1.75 GiB");
    VEC_PUSH(env->arena, &set->expansions, (MacroUse){start, *expansion});
    set->next_expansion_loc += size;
    return start;
}

uint32_t source_expansion_count(const Env *env)
{
    return env->sources->expansions.count;
}

const SourceExpansion *source_expansion_at(const Env *env, uint32_t index)
{
    const SourceSet *set = env->sources;
    return index < set->expansions.count ? &set->expansions.items[index].first : NULL;
}

uint32_t source_expansion_size(const Env *env, uint32_t index)
{
    const SourceSet *set = env->sources;
    const MacroUse *use = &set->expansions.items[index];
    return (index + 1 < set->expansions.count ? use[1].start : set->next_expansion_loc) -
           use->start;
}

SourceLoc source_next_expansion_loc(const Env *env)
{
    return env->sources->next_expansion_loc;
}

void source_number_tokens(Env *env, const SourceLoc *first, size_t stride)
{
    env->sources->numbered = (const char *)first;
    env->sources->numbered_stride = stride;
}

SourceLoc source_unnumbered(const Env *env, SourceLoc loc)
{
    if (loc < FIRST_NUMBERED_LOC)
        return loc;
    const SourceSet *set = env->sources;
    return *(const SourceLoc *)(set->numbered + (loc - FIRST_NUMBERED_LOC) * set->numbered_stride);
}

bool source_expansion(const Env *env, SourceLoc loc, SourceExpansion *expansion)
{
    const SourceSet *set = env->sources;
    loc = source_unnumbered(env, loc);
    if (!source_is_in_expansion(loc) || loc >= set->next_expansion_loc)
        return false;
    const MacroUse *found = &set->expansions.items[COUNT_STARTED(&set->expansions, loc) - 1];
    *expansion = found->first;
    if (expansion->spelling != LOC_NONE)
        expansion->spelling += loc - found->start;
    return true;
}

// Moves `loc` out of any macro expansions. Returns NULL if it is in no file.
static Reading *find_reading(const Env *env, SourceLoc *loc)
{
    const SourceSet *set = env->sources;
    *loc = source_unnumbered(env, *loc);
    for (SourceExpansion expansion; source_expansion(env, *loc, &expansion);)
        *loc = expansion.use;
    if (*loc == LOC_NONE || *loc >= set->next_reading_loc)
        return NULL;
    return &set->readings.items[COUNT_STARTED(&set->readings, *loc) - 1];
}

uint32_t source_offset(const Env *env, SourceLoc loc)
{
    const Reading *reading = find_reading(env, &loc);
    return reading ? loc - reading->start : 0;
}

static Region find_region(const Reading *reading, SourceLoc loc)
{
    uint32_t count = COUNT_STARTED(&reading->regions, loc);
    return count ? reading->regions.items[count - 1] : (Region){.file_name = reading->file->name};
}

// They reach past the line that holds `offset`, if there is another.
static const U32Vec *line_starts_of(const SourceFile *file, uint32_t offset)
{
    LineStarts *lines = file->lines;
    if (!lines->offsets.count)
        VEC_PUSH(lines->arena, &lines->offsets, 0);
    const char *end = file->text + file->size;
    while (VEC_LAST(&lines->offsets) <= offset && lines->searched < file->size) {
        const char *at = scan_find(file->text + lines->searched, '\n', '\r', '\r', '\r');
        uint32_t next = at < end ? (uint32_t)(scan_past_line_end(at) - file->text) : file->size;
        if (at < end && *at)
            VEC_PUSH(lines->arena, &lines->offsets, next);
        lines->searched = next;
    }
    return &lines->offsets;
}

uint32_t source_place_count(const Env *env)
{
    return env->sources->place_count;
}

SourcePlace source_place(Env *env, SourceLoc loc)
{
    env->sources->place_count++;
    const Reading *reading = find_reading(env, &loc);
    if (!reading)
        return (SourcePlace){0};
    const SourceFile *file = reading->file;
    uint32_t offset = loc - reading->start;
    const U32Vec *starts = line_starts_of(file, offset);
    uint32_t line = COUNT_STARTED(starts, offset);
    uint32_t begin = starts->items[line - 1];
    uint32_t end = line < starts->count ? starts->items[line] : file->size;
    while (end > begin && (file->text[end - 1] == '\n' || file->text[end - 1] == '\r'))
        end--;

    Region region = find_region(reading, loc);
    uint32_t file_number = map_get(&env->sources->file_numbers, (uintptr_t)file);
    return (SourcePlace){
        .file_name = region.file_name,
        .line = (uint32_t)(line + region.line_shift),
        .column = offset - begin + 1,
        .file = file,
        .file_index = file_number ? file_number - 1 : 0,
        .line_text = file->text + begin,
        .line_length = end - begin,
        .included_from = reading->included_from,
    };
}

// Starts a region like the one before it. NULL if `loc` is in no file.
static Region *begin_region(Env *env, SourceLoc loc)
{
    Reading *reading = find_reading(env, &loc);
    if (!reading)
        return NULL;
    Region region = find_region(reading, UINT32_MAX);
    region.start = max_u32(region.start, loc);
    VEC_PUSH(env->arena, &reading->regions, region);
    return &VEC_LAST(&reading->regions);
}

void source_set_line(Env *env, SourceLoc loc, uint32_t line, const char *file_name)
{
    uint32_t present_line = source_place(env, loc).line;
    Region *region = begin_region(env, loc);
    if (!region)
        return;
    region->line_shift += (int64_t)line - present_line - 1;
    if (file_name)
        region->file_name = file_name;
}

void source_set_warning_rules(Env *env, SourceLoc loc, const WarningRule *rules)
{
    Region *region = source_warning_rules(env, loc) == rules ? NULL : begin_region(env, loc);
    if (region)
        region->warning_rules = rules;
}

const WarningRule *source_warning_rules(const Env *env, SourceLoc loc)
{
    const Reading *reading = find_reading(env, &loc);
    return reading ? find_region(reading, loc).warning_rules : NULL;
}
