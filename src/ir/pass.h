// The wrapper around every pass, which serves --skip, --dump-after, --validate and --time.
#ifndef REFRACT_IR_PASS_H
#define REFRACT_IR_PASS_H

#include "ir/ir.h"

typedef enum IrPassId {
#define PASS(id, name, required) PASS_##id,
#include "ir/passes.def"
#undef PASS
    PASS_COUNT
} IrPassId;

const char *ir_pass_name(IrPassId pass);
bool ir_pass_is_skipped(const IrFunction *fn, IrPassId pass);
void ir_pass_finished(IrFunction *fn, IrPassId pass, uint64_t begin);

// As in IR_PASS(fn, PASS_LOWER_EXITS, lower_exits(fn, &rules)).
#define IR_PASS(fn, pass, call)                                                                    \
    do {                                                                                           \
        if (!ir_pass_is_skipped(fn, pass)) {                                                       \
            uint64_t pass_begin = phase_begin((fn)->module->env);                                  \
            call;                                                                                  \
            ir_pass_finished(fn, pass, pass_begin);                                                \
        }                                                                                          \
    } while (0)

#endif
