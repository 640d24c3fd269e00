// What only SPIR-V has: GL_EXT_spirv_intrinsics, and the vendors' extensions, which are built from
// the same parts. Both become the attributes of HLSL's inline SPIR-V.
#ifndef REFRACT_FRONT_GLSL_SPIRV_H
#define REFRACT_FRONT_GLSL_SPIRV_H

#include "front/glsl/parser.h"

// spirv_attributes.c

// Puts one at the front of a list. Its first argument is `number`, and `operands` follow.
AstAttribute *glsl_prepend_attribute(Env *env, const AstAttribute **list, AstAttributeKind kind,
                                     uint32_t number, AstExpr *const *operands, uint32_t count);
// Reports `what` unless the target is SPIR-V.
void glsl_need_spirv(Parser *p, SourceLoc loc, const char *what);
// These three add what the number needs too. An operand may be NULL.
void glsl_prepend_decoration(Parser *p, const AstAttribute **list, uint32_t code, AstExpr *operand);
void glsl_add_mode(Parser *p, uint32_t code, AstExpr *const *operands, uint32_t count);
void glsl_make_raw_builtin(Parser *p, Variable *variable, uint32_t code);
void glsl_copy_attributes(Parser *p, Variable *variable, const AstAttribute *list);
void glsl_decorate(Parser *p, Variable *variable, uint32_t code, AstExpr *operand);
bool glsl_is_raw_builtin(const Variable *variable);
// Adds the modes that follow from the layout of the whole stage.
void glsl_settle_modes(Parser *p);

// spirv_syntax.c

// From after the keyword.
void glsl_parse_spirv_qualifier(Parser *p, Qualifiers *qualifiers, Keyword keyword, Token token);
const AstType *glsl_parse_spirv_type(Parser *p, Token keyword);
const AstType *glsl_parse_tensor_type(Parser *p, Token keyword);
// A type that an extension names, or NULL.
const AstType *glsl_find_spirv_type(Parser *p, const char *text, Name *name);

// spirv_calls.c

// A call of one instruction. `literals` has a bit for each argument that is one.
AstExpr *glsl_instruction(Parser *p, uint32_t opcode, const AstType *result, const Call *call,
                          uint32_t literals);
// A reference to the variable that has one of these storage words, and the location.
AstExpr *glsl_located_argument(Parser *p, uint64_t words, const AstExpr *location);
// NULL if no overload fits.
AstExpr *glsl_tensor_call(Parser *p, uint32_t opcode, const Call *call);

#endif
