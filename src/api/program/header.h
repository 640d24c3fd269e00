// What the parts of a program's C header share.
#ifndef REFRACT_API_PROGRAM_HEADER_H
#define REFRACT_API_PROGRAM_HEADER_H

#include "api/program/program.h"

typedef struct HeaderWriter {
    Env *env;
    const ProgramBuild *build;
    const char *prefix; // Of every name that the header defines.
    Buffer out;
    bool is_in_branch;
    Map names;
    const Binding *attributes; // By the globals of the first shader. NULL without a vertex shader.
} HeaderWriter;

#define HEADER_TEXT(w, ...) arena_format((w)->env->arena, __VA_ARGS__)

// header.c

// The nearest name that C and C++ allow.
const char *header_identifier(HeaderWriter *w, const char *name);
// Adds a number to an identifier if the scope has it already.
const char *header_claim(HeaderWriter *w, Map *scope, const char *wish);

// header_structs.c: a struct for each buffer that has members.
void header_write_structs(HeaderWriter *w);

// header_hosts.c: functions that describe the program to SDL or sokol.
void header_write_sdl(HeaderWriter *w);
void header_write_sokol(HeaderWriter *w);

#endif
