// A buffer always has room for one byte past its size, for the terminator.
#include "base/buffer.h"

#include <stdio.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 64,
    MAX_DECIMAL_DIGITS = 20
};

char *buffer_reserve(Buffer *buffer, size_t extra)
{
    size_t needed = buffer->size + extra + 1;
    if (needed > buffer->capacity) {
        size_t capacity = buffer->capacity ? buffer->capacity * 2 : FIRST_CAPACITY;
        if (capacity < needed)
            capacity = needed;
        buffer->data =
            arena_grow(buffer->arena, buffer->data, buffer->capacity, buffer->size, capacity);
        buffer->capacity = capacity;
    }
    return buffer->data + buffer->size;
}

void buffer_append(Buffer *buffer, const void *data, size_t size)
{
    if (size)
        memcpy(buffer_reserve(buffer, size), data, size);
    buffer->size += size;
}

void buffer_append_char(Buffer *buffer, char c)
{
    *buffer_reserve(buffer, 1) = c;
    buffer->size++;
}

void buffer_append_text(Buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text));
}

void buffer_append_decimal(Buffer *buffer, uint64_t value)
{
    char digits[MAX_DECIMAL_DIGITS];
    size_t first = sizeof digits;
    do {
        digits[--first] = (char)('0' + value % 10);
        value /= 10;
    } while (value);
    buffer_append(buffer, digits + first, sizeof digits - first);
}

void buffer_append_printed_float(Buffer *buffer, const char *text)
{
    bool has_point = false;
    for (const char *c = text; *c; c++) {
        bool is_point = !strchr("0123456789+-einfa", *c);
        if (!is_point || !has_point)
            buffer_append_char(buffer, is_point ? '.' : *c);
        has_point |= is_point;
    }
}

void buffer_format(Buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(buffer, format, arguments);
    va_end(arguments);
}

static bool has_only_plain_fields(const char *format)
{
    for (; *format; format++) {
        if (*format == '%' && *++format != 's' && *format != 'u')
            return false;
    }
    return true;
}

static void format_plain_fields(Buffer *buffer, const char *format, va_list arguments)
{
    while (*format) {
        const char *field = format;
        while (*field && *field != '%')
            field++;
        buffer_append(buffer, format, (size_t)(field - format));
        if (!*field)
            break;
        if (field[1] == 's') {
            const char *text = va_arg(arguments, const char *);
            buffer_append_text(buffer, text ? text : "(null)");
        } else {
            buffer_append_decimal(buffer, va_arg(arguments, unsigned));
        }
        format = field + 2;
    }
    *buffer_reserve(buffer, 0) = 0;
}

// The C library took a fifth of a compile to source text, nearly all of it for %s and %u.
void buffer_format_list(Buffer *buffer, const char *format, va_list arguments)
{
    if (has_only_plain_fields(format)) {
        format_plain_fields(buffer, format, arguments);
        return;
    }
    char *end = buffer_reserve(buffer, 0);
    size_t room = buffer->capacity - buffer->size;
    va_list first_try;
    va_copy(first_try, arguments);
    int length = vsnprintf(end, room, format, first_try);
    va_end(first_try);
    if (length < 0) {
        *end = 0;
        return;
    }
    if ((size_t)length >= room)
        (void)vsnprintf(buffer_reserve(buffer, length), (size_t)length + 1, format, arguments);
    buffer->size += length;
}

void buffer_append_u16(Buffer *buffer, uint16_t value)
{
    const uint8_t bytes[] = {(uint8_t)value, (uint8_t)(value >> 8)};
    buffer_append(buffer, bytes, sizeof bytes);
}

void buffer_append_u32(Buffer *buffer, uint32_t value)
{
    buffer_reserve(buffer, sizeof value);
    buffer_patch_u32(buffer, buffer->size, value);
    buffer->size += sizeof value;
}

void buffer_append_words(Buffer *buffer, const uint32_t *words, size_t count)
{
    buffer_reserve(buffer, count * sizeof *words);
    for (size_t i = 0; i < count; i++)
        buffer_patch_u32(buffer, buffer->size + i * sizeof *words, words[i]);
    buffer->size += count * sizeof *words;
}

void buffer_patch_u32(Buffer *buffer, size_t offset, uint32_t value)
{
    const uint8_t bytes[] = {(uint8_t)value, (uint8_t)(value >> 8), (uint8_t)(value >> 16),
                             (uint8_t)(value >> 24)};
    memcpy(buffer->data + offset, bytes, sizeof bytes);
}

void buffer_align(Buffer *buffer, size_t alignment, char filler)
{
    while (buffer->size % alignment)
        buffer_append_char(buffer, filler);
}

const char *buffer_text(Buffer *buffer)
{
    *buffer_reserve(buffer, 0) = 0;
    return buffer->data;
}

Bytes buffer_bytes(Buffer *buffer)
{
    return (Bytes){(const uint8_t *)buffer_text(buffer), buffer->size};
}
