// Lets AddressSanitizer see inside arenas: only allocated bytes are open, with a gap after each.
#ifndef REFRACT_BASE_SANITIZER_H
#define REFRACT_BASE_SANITIZER_H

#if defined(__SANITIZE_ADDRESS__)
#define HAS_ADDRESS_SANITIZER
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define HAS_ADDRESS_SANITIZER
#endif
#endif

#ifdef HAS_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#define SANITIZER_GAP 32
#define SANITIZER_CLOSE(memory, size) ASAN_POISON_MEMORY_REGION(memory, size)
#define SANITIZER_OPEN(memory, size) ASAN_UNPOISON_MEMORY_REGION(memory, size)
#else
#define SANITIZER_GAP 0
#define SANITIZER_CLOSE(memory, size) ((void)0)
#define SANITIZER_OPEN(memory, size) ((void)0)
#endif

#endif
