// The C library's copies and fills move four bytes at a time. WebAssembly's own instructions run at
// the speed of the host's, but take long to start, so they serve only for large blocks.
#include <stdint.h>
#include <string.h>

enum {
    LARGE_SIZE = 128
};

typedef uint64_t __attribute__((aligned(1), may_alias)) Word;

void *memcpy(void *restrict to, const void *restrict from, size_t size)
{
    if (size >= LARGE_SIZE)
        return __builtin_memcpy(to, from, size);
    char *out = to;
    const char *in = from;
    for (; size >= sizeof(Word); size -= sizeof(Word), out += sizeof(Word), in += sizeof(Word))
        *(Word *)out = *(const Word *)in;
    while (size--)
        *out++ = *in++;
    return to;
}

void *memset(void *to, int byte, size_t size)
{
    if (size >= LARGE_SIZE)
        return __builtin_memset(to, byte, size);
    char *out = to;
    uint64_t word = (uint8_t)byte * (UINT64_MAX / UINT8_MAX);
    for (; size >= sizeof(Word); size -= sizeof(Word), out += sizeof(Word))
        *(Word *)out = word;
    while (size--)
        *out++ = (char)byte;
    return to;
}

// The library's own goes byte by byte unless both are aligned.
int memcmp(const void *left, const void *right, size_t size)
{
    const unsigned char *a = left;
    const unsigned char *b = right;
    for (; size >= sizeof(Word) && *(const Word *)a == *(const Word *)b; size -= sizeof(Word)) {
        a += sizeof(Word);
        b += sizeof(Word);
    }
    for (; size; size--, a++, b++) {
        if (*a != *b)
            return *a - *b;
    }
    return 0;
}
