// The text of --help, made from the table of flags.
#include <string.h>

#include "api/flags.h"
#include "ir/pass.h"

enum {
    INDENT = 2,
    HELP_COLUMN = 30,
    PAGE_WIDTH = 100,
};

static const char usage[] =
    "Usage: refract [FLAG | @FILE]... INPUT\n"
    "       refract batch FILE [-j THREADS]\n"
    "       refract program [FILE] --vertex NAME --pixel NAME --target LIST [FLAG]...\n"
    "       refract hermetic INPUTS UNUSED ARGUMENT...\n"
    "       refract mix CLASSES [FLAG]...\n"
    "       refract lsp\n"
    "       refract run FILE [OPTION]...\n"
    "       refract render FILE [OPTION]...\n"
    "       refract test FILE [OPTION]...\n"
    "\n"
    "Compiles an HLSL shader. Flags start with - or /, and - and _ in their names are the same.\n"
    "A value follows its flag as the next argument, or after : or =, or at once: -Tps_5_0.\n"
    "@FILE reads more arguments from a file. `refract batch` compiles each line of a file.\n"
    "`refract lsp` is the language server, which an editor starts.\n"
    "`refract run --help` explains the three commands that run shaders on the CPU.\n"
    "\n"
    "  refract -T ps_5_0 -E main shader.hlsl -Fo shader.dxbc\n"
    "  refract -T cs_6_0 -spirv shader.hlsl -Fo shader.spv\n";

typedef struct Page {
    Buffer *out;
    size_t line_start;
} Page;

static void new_line(Page *page)
{
    buffer_append_char(page->out, '\n');
    page->line_start = page->out->size;
}

static void move_to_column(Page *page, size_t column)
{
    if (page->out->size - page->line_start >= column)
        new_line(page);
    while (page->out->size - page->line_start < column)
        buffer_append_char(page->out, ' ');
}

// Adds an item to a list that is divided by commas.
static void add_item(Page *page, const char *item, bool is_first)
{
    if (!is_first)
        buffer_append_char(page->out, ',');
    if (is_first || page->out->size - page->line_start + strlen(item) + 2 > PAGE_WIDTH)
        move_to_column(page, INDENT);
    else
        buffer_append_char(page->out, ' ');
    buffer_append_text(page->out, item);
}

static const char *spelling(Arena *arena, const Flag *flag)
{
    char last = flag->name[strlen(flag->name) - 1];
    bool is_joined = last == '=' || last == '-' || strcmp(flag->name, "W") == 0;
    return arena_format(arena, "-%s%s%s", flag->name, is_joined || !*flag->values ? "" : " ",
                        flag->values);
}

void flag_write_help(Buffer *out)
{
    Page page = {out, 0};
    buffer_append_text(out, usage);
    size_t count;
    const Flag *rows = flag_rows(&count);
    for (size_t i = 0; i < count;) {
        if (!rows[i].name[0]) {
            buffer_format(out, "%s%s:", i ? "\n\n" : "\n", rows[i].help);
            i++;
        }
        size_t first = i;
        do {
            add_item(&page, spelling(out->arena, &rows[i]), i == first);
        } while (++i < count && !rows[i].help);
        if (rows[first].help) {
            move_to_column(&page, HELP_COLUMN);
            buffer_append_text(out, rows[first].help);
        }
    }
    buffer_append_text(out, "\n\nTargets:");
    for (uint32_t i = 0; target_name_at(i); i++)
        add_item(&page, target_name_at(i), i == 0);
    buffer_append_text(out, "\n\nPasses:");
    for (IrPassId pass = 0; pass < PASS_COUNT; pass++)
        add_item(&page, ir_pass_name(pass), pass == 0);
    new_line(&page);
}
