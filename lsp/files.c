// The table of files with their texts, and positions in those.
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "server.h"

enum {
    MAX_FILE_SIZE = 1 << 26,
    FOUR_BYTE_LEAD = 0xF0, // Such a character takes two units of UTF-16.
};

static File **bucket_of(Server *server, const char *path)
{
    uint32_t hash = 0;
    for (; *path; path++)
        hash = hash * 31 + (uint8_t)*path;
    return &server->buckets[hash % BUCKET_COUNT];
}

static File *find(Server *server, const char *path)
{
    File *file = *bucket_of(server, path);
    while (file && strcmp(file->path, path) != 0)
        file = file->next_in_bucket;
    return file;
}

File *lsp_file(Server *server, const char *path)
{
    File *file = find(server, path);
    if (file)
        return file;
    file = lsp_allocate(&server->lasting, sizeof *file);
    file->path = lsp_copy(&server->lasting, path, strlen(path));
    file->next_in_bucket = *bucket_of(server, path);
    *bucket_of(server, path) = file;
    LIST_ADD(&server->lasting, &server->files, file);
    return file;
}

void lsp_note_change(File *file)
{
    lsp_free_region(&file->derived);
    memset(&file->line_starts, 0, sizeof file->line_starts);
    file->included_names = (Words){0};
    file->knows_includes = false;
}

// Zero unless it is a plain file that is not too large.
static uint64_t stamp_of(const char *path, size_t *size)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > MAX_FILE_SIZE)
        return 0;
    *size = (size_t)status.st_size;
    uint64_t time = (uint64_t)status.st_mtime << 32;
#ifdef __linux__
    time += (uint64_t)status.st_mtim.tv_nsec;
#endif
    return (time * 31 + *size) << 1 | 1;
}

// The library knows which other encodings it takes, and spans count in what it makes of them.
static void decode(Server *server, File *file)
{
    size_t plain = 0;
    while ((signed char)file->text.data[plain] > 0)
        plain++;
    if (plain == file->text.size)
        return;
    Reply reply = lsp_ask_about_text(server, file, REFRACT_QUERY_TEXT);
    lsp_replace(&file->text, 0, file->text.size, reply.answer->text, reply.answer->text_size);
    refract_result_destroy(reply.result);
}

bool lsp_refresh(Server *server, File *file)
{
    if (file->is_open || file->seen_at == server->message_number)
        return file->is_open || file->exists;
    file->seen_at = server->message_number;
    size_t size = 0;
    uint64_t stamp = stamp_of(file->path, &size);
    if (stamp && stamp == file->stamp)
        return file->exists;
    FILE *stream = stamp ? fopen(file->path, "rb") : NULL;
    file->stamp = stamp;
    file->exists = stream != NULL;
    file->text.size = 0;
    char *room = lsp_reserve(&file->text, size);
    if (stream) {
        file->text.size = fread(room, 1, size, stream);
        fclose(stream);
    }
    room[file->text.size] = '\0';
    decode(server, file);
    lsp_note_change(file);
    return file->exists;
}

File *lsp_read_file(Server *server, const char *path)
{
    File *file = find(server, path);
    size_t size;
    if (!file && stamp_of(path, &size))
        file = lsp_file(server, path);
    return file && lsp_refresh(server, file) ? file : NULL;
}

void lsp_free_files(Server *server)
{
    for (size_t i = 0; i < server->files.count; i++) {
        File *file = server->files.items[i];
        lsp_free_text(&file->text);
        lsp_free_text(&file->chosen_label);
        lsp_free_region(&file->derived);
        lsp_free_region(&file->checked);
    }
}

const char *lsp_uri(Server *server, File *file)
{
    if (!file->uri)
        file->uri = lsp_uri_of_path(&server->lasting, file->path);
    return file->uri;
}

bool lsp_is_among(const Files *files, const File *file)
{
    for (size_t i = 0; i < files->count; i++) {
        if (files->items[i] == file)
            return true;
    }
    return false;
}

static void find_lines(File *file)
{
    if (file->line_starts.count)
        return;
    LIST_ADD(&file->derived, &file->line_starts, 0);
    const char *text = file->text.data;
    for (size_t at = 0; at < file->text.size; at++) {
        if (text[at] == '\n' || (text[at] == '\r' && text[at + 1] != '\n'))
            LIST_ADD(&file->derived, &file->line_starts, at + 1);
    }
}

static size_t units_of(char byte)
{
    return ((byte & 0xC0) != 0x80) + ((uint8_t)byte >= FOUR_BYTE_LEAD);
}

size_t lsp_count_units(const char *text, size_t size)
{
    size_t units = 0;
    for (size_t i = 0; i < size; i++)
        units += units_of(text[i]);
    return units;
}

size_t lsp_offset(File *file, const Json *position)
{
    find_lines(file);
    size_t line = lsp_json_number(position, "line");
    size_t column = lsp_json_number(position, "character");
    if (line >= file->line_starts.count)
        return file->text.size;
    const char *text = file->text.data;
    size_t at = file->line_starts.items[line];
    for (size_t units = 0; at < file->text.size && text[at] != '\n' && text[at] != '\r'; at++) {
        units += units_of(text[at]);
        if (units > column)
            break;
    }
    return at;
}

Position lsp_position(File *file, size_t offset)
{
    find_lines(file);
    size_t line = 0;
    for (size_t limit = file->line_starts.count; line + 1 < limit;) {
        size_t middle = (line + limit) / 2;
        *(file->line_starts.items[middle] <= offset ? &line : &limit) = middle;
    }
    size_t start = file->line_starts.items[line];
    size_t end = offset < file->text.size ? offset : file->text.size;
    return (Position){line, lsp_count_units(file->text.data + start, end - start)};
}

void lsp_write_range(Server *server, File *file, size_t start, size_t end)
{
    Position from = lsp_position(file, start);
    Position to = lsp_position(file, end);
    lsp_write(&server->out, "{'start':{'line':%z,'character':%z},'end':{'line':%z,'character':%z}}",
              from.line, from.column, to.line, to.column);
}

void lsp_write_location(Server *server, File *file, size_t start, size_t end)
{
    lsp_write(&server->out, "{'uri':%s,'range':", lsp_uri(server, file));
    lsp_write_range(server, file, start, end);
    lsp_write(&server->out, "}");
}
