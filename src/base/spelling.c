// Measures how far apart two spellings are.
#include "base/spelling.h"
#include "base/atom.h"
#include "base/text.h"

#include <string.h>

enum {
    MAX_LENGTH = 63,
    LETTERS_PER_EDIT = 3
};

// The fewest insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`.
static uint32_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    uint32_t rows[3][MAX_LENGTH + 1];
    for (size_t i = 0; i <= a_length; i++) {
        uint32_t *row = rows[i % 3];
        const uint32_t *above = rows[(i + 2) % 3];
        const uint32_t *two_above = rows[(i + 1) % 3];
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                row[j] = (uint32_t)(i + j);
                continue;
            }
            row[j] =
                min_u32(min_u32(above[j], row[j - 1]) + 1, above[j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = min_u32(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

void suggestion_offer(Suggestion *suggestion, const char *word)
{
    size_t typed_length = strlen(suggestion->typed);
    size_t length = strlen(word);
    size_t allowed = typed_length / LETTERS_PER_EDIT;
    if (typed_length > MAX_LENGTH || length > MAX_LENGTH || length > typed_length + allowed ||
        typed_length > length + allowed || strcmp(word, suggestion->typed) == 0)
        return;
    uint32_t distance = text_equal_ignoring_case(word, suggestion->typed)
                            ? 0
                            : edit_distance(suggestion->typed, typed_length, word, length);
    if (distance > allowed)
        return;
    if (!suggestion->best || distance < suggestion->distance ||
        (distance == suggestion->distance && strcmp(word, suggestion->best) < 0)) {
        suggestion->best = word;
        suggestion->distance = distance;
    }
}

const char *suggestion_hint(Arena *arena, const Suggestion *suggestion)
{
    return suggestion->best ? arena_format(arena, "; did you mean '%s'?", suggestion->best) : "";
}
