#include "input.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    CHUNK_SIZE = 1 << 16,
    MAX_SIZE = 1 << 30,
};

char *input_read_all(size_t *size)
{
    char *text = NULL;
    size_t capacity = 0;
    for (*size = 0; *size < MAX_SIZE;) {
        if (capacity - *size <= CHUNK_SIZE) {
            capacity = 2 * (capacity + CHUNK_SIZE);
            char *larger = realloc(text, capacity);
            if (!larger)
                break;
            text = larger;
        }
        ssize_t count = read(STDIN_FILENO, text + *size, CHUNK_SIZE);
        if (count == 0) {
            text[*size] = 0;
            return text;
        }
        if (count < 0 && errno != EINTR)
            break;
        *size += count < 0 ? 0 : (size_t)count;
    }
    free(text);
    return NULL;
}
