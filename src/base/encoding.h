// Turns the bytes of a file, however it was saved, into UTF-8 source text.
#ifndef REFRACT_BASE_ENCODING_H
#define REFRACT_BASE_ENCODING_H

#include "base/source.h"

// Copies the name and the bytes.
SourceFile *source_file_from_bytes(Arena *arena, const char *name, const void *data, size_t size);

// Keeps both. `data` has room for SOURCE_PADDING more bytes.
SourceFile *source_file_adopt(Arena *arena, const char *name, char *data, size_t size);

// The length of the well-formed UTF-8 character at `text`, or 0. The text is zero-terminated.
uint32_t utf8_character_length(const char *text);

#endif
