// The structs of buffers, for languages that place members themselves but can leave gaps.
//
// One walk over a layout either tells whether the language can declare it, or defines its types.
#ifndef REFRACT_BACK_TEXT_PLACING_H
#define REFRACT_BACK_TEXT_PLACING_H

#include "back/text/blocks.h"

typedef struct Placer {
    Printer *p;
    bool has_registers; // The buffer has members, and is no array of elements.
    bool is_written;
    bool defines; // Otherwise it only tells whether it can be done.
} Placer;

typedef struct Placed {
    const char *name;    // NULL if the language has no such type.
    const char *lengths; // As `[4]`, which follows a member's name.
    uint32_t size;
    uint32_t alignment;
} Placed;

// A struct in the making.
typedef struct StructCursor {
    const Placer *placer;
    IrType type;
    Buffer members;
    Map names;           // Those that padding must not take, once there is some.
    const char *pending; // The last member, if the language has not yet written it.
    uint32_t offset;     // Of the last member, as is the end.
    uint32_t end;
    uint32_t alignment;
} StructCursor;

// The last three are called only while defining.
struct PlacingRules {
    Placed (*place_plain)(const Placer *placer, const Layout *layout); // All but structs.
    Placed (*place_run)(Printer *p, const BlockField *run);
    // Leads from the cursor's end to the offset of a member, or to the end of a struct.
    void (*write_gap)(StructCursor *cursor, uint32_t offset, uint32_t alignment);
    void (*write_member)(StructCursor *cursor, const char *name, Placed member);
    // Returns its name. A block is a whole buffer, and has had no gap written after its members.
    const char *(*define_struct)(StructCursor *cursor, Atom wish, bool is_block);
};

Placed text_place(const Placer *placer, const Layout *layout);
const char *text_padding_name(StructCursor *cursor);

// For a buffer with members: text_plan_block by these rules, and later its type.
bool text_plan_placed_block(Printer *p, IrRef buffer);
const char *text_define_placed_block(Printer *p, IrRef buffer);

#endif
