// UTF-16 is known by its byte order mark or its zero bytes. What is not valid UTF-8 is Latin-1.
#include "base/encoding.h"

#include <string.h>

#include "base/buffer.h"

enum {
    BYTE_ORDER_MARK = 0xFEFF,
    REPLACEMENT_CHARACTER = 0xFFFD,
    HIGH_SURROGATES = 0xD800,
    LOW_SURROGATES = 0xDC00,
    SURROGATE_BITS = 10,
    FIRST_ASTRAL = 0x10000,
    DOS_END_OF_FILE = 0x1A,
};

uint32_t utf8_character_length(const char *text)
{
    const uint8_t *bytes = (const uint8_t *)text;
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xC2 || bytes[0] > 0xF4)
        return 0;
    uint32_t length = 2 + (bytes[0] >= 0xE0) + (bytes[0] >= 0xF0);
    for (uint32_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
    }
    bool is_overlong =
        (bytes[0] == 0xE0 && bytes[1] < 0xA0) || (bytes[0] == 0xF0 && bytes[1] < 0x90);
    bool is_surrogate_half = bytes[0] == 0xED && bytes[1] >= 0xA0;
    bool is_beyond_unicode = bytes[0] == 0xF4 && bytes[1] >= 0x90;
    return is_overlong || is_surrogate_half || is_beyond_unicode ? 0 : length;
}

// The text is padded.
static bool is_utf8(const char *text, size_t size)
{
    for (size_t at = 0; at < size;) {
        uint64_t words[SOURCE_PADDING / sizeof(uint64_t)];
        memcpy(words, text + at, sizeof words);
        size_t block_end = at + sizeof words;
        if (!((words[0] | words[1] | words[2] | words[3]) & UINT64_C(0x8080808080808080)))
            at = block_end;
        while (at < block_end) {
            uint32_t length = utf8_character_length(text + at);
            if (!length)
                return false;
            at += length;
        }
    }
    return true;
}

static void append_utf8(Buffer *out, uint32_t code)
{
    static const uint8_t lead_bits[] = {0x00, 0xC0, 0xE0, 0xF0};
    uint32_t trailing = (code >= 0x80) + (code >= 0x800) + (code >= FIRST_ASTRAL);
    buffer_append_char(out, (char)(lead_bits[trailing] | code >> 6 * trailing));
    while (trailing--)
        buffer_append_char(out, (char)(0x80 | (code >> 6 * trailing & 0x3F)));
}

static uint32_t utf16_unit(const uint8_t *bytes, bool is_big_endian)
{
    return (uint32_t)bytes[!is_big_endian] << 8 | bytes[is_big_endian];
}

static bool is_surrogate(uint32_t unit, uint32_t first)
{
    return unit >> SURROGATE_BITS == first >> SURROGATE_BITS;
}

static bool is_utf16(const uint8_t *bytes, size_t size, bool is_big_endian)
{
    if (size < 2)
        return false;
    uint32_t first = utf16_unit(bytes, is_big_endian);
    uint32_t second = utf16_unit(bytes + 2, is_big_endian);
    return first == BYTE_ORDER_MARK || (first && first < 0x80 && second && second < 0x80);
}

static void decode_utf16(Buffer *out, const uint8_t *bytes, size_t size, bool is_big_endian)
{
    for (size_t at = 0; at + 2 <= size; at += 2) {
        uint32_t code = utf16_unit(bytes + at, is_big_endian);
        uint32_t next = utf16_unit(bytes + at + 2, is_big_endian);
        if (is_surrogate(code, HIGH_SURROGATES) && is_surrogate(next, LOW_SURROGATES)) {
            code = FIRST_ASTRAL + ((code - HIGH_SURROGATES) << SURROGATE_BITS);
            code += next - LOW_SURROGATES;
            at += 2;
        } else if (is_surrogate(code, HIGH_SURROGATES) || is_surrogate(code, LOW_SURROGATES)) {
            code = REPLACEMENT_CHARACTER;
        }
        if (code != BYTE_ORDER_MARK)
            append_utf8(out, code);
    }
}

SourceFile *source_file_adopt(Arena *arena, const char *name, char *data, size_t size)
{
    static const char utf8_mark[] = "\xEF\xBB\xBF";
    memset(data + size, 0, SOURCE_PADDING);
    if (memcmp(data, utf8_mark, strlen(utf8_mark)) == 0) {
        data += strlen(utf8_mark);
        size -= strlen(utf8_mark);
    }

    const uint8_t *bytes = (const uint8_t *)data;
    Buffer decoded = {.arena = arena};
    bool is_big_endian = is_utf16(bytes, size, true);
    if (is_big_endian || is_utf16(bytes, size, false)) {
        buffer_reserve(&decoded, size / 2 + SOURCE_PADDING);
        decode_utf16(&decoded, bytes, size, is_big_endian);
    } else if (!is_utf8(data, size)) {
        buffer_reserve(&decoded, size + size / 8 + SOURCE_PADDING);
        for (size_t i = 0; i < size; i++)
            append_utf8(&decoded, bytes[i]);
    }
    if (decoded.data) {
        memset(buffer_reserve(&decoded, SOURCE_PADDING), 0, SOURCE_PADDING);
        data = decoded.data;
        size = decoded.size;
    }
    while (size && (data[size - 1] == 0 || data[size - 1] == DOS_END_OF_FILE))
        data[--size] = 0;

    SourceFile *file = ARENA_NEW(arena, SourceFile);
    *file = (SourceFile){.name = name, .text = data, .size = (uint32_t)size};
    file->lines = ARENA_NEW(arena, LineStarts);
    file->lines->arena = arena;
    return file;
}

SourceFile *source_file_from_bytes(Arena *arena, const char *name, const void *data, size_t size)
{
    char *copy = arena_alloc(arena, size + SOURCE_PADDING);
    if (size)
        memcpy(copy, data, size);
    return source_file_adopt(arena, arena_copy_text(arena, name, strlen(name)), copy, size);
}
