// WASI's C library has no setjmp. LLVM rewrites calls of these two, with the help of jumps.c.
#ifndef REFRACT_WEB_SETJMP_H
#define REFRACT_WEB_SETJMP_H

// What LLVM's landing code reads from the exception.
struct JumpThrown {
    void *buffer;
    int value;
};

typedef struct JumpBuffer {
    void *invocation; // Tells the calls of one function apart.
    unsigned label;   // Tells the calls of setjmp in that function apart.
    struct JumpThrown thrown;
} jmp_buf[1];

__attribute__((returns_twice)) int setjmp(jmp_buf buffer);
_Noreturn void longjmp(jmp_buf buffer, int value);

#endif
