// What LLVM 19 calls in place of setjmp and longjmp. A jump is a WebAssembly exception.
#include <setjmp.h>

enum {
    LONGJMP_TAG = 1
};

void __wasm_setjmp(jmp_buf buffer, unsigned label, void *invocation)
{
    buffer->invocation = invocation;
    buffer->label = label;
}

unsigned __wasm_setjmp_test(jmp_buf buffer, void *invocation)
{
    return buffer->invocation == invocation ? buffer->label : 0;
}

void __wasm_longjmp(jmp_buf buffer, int value)
{
    buffer->thrown = (struct JumpThrown){buffer, value ? value : 1};
    __builtin_wasm_throw(LONGJMP_TAG, &buffer->thrown);
}
