// Makes the nodes of the tree, and answers small questions about them.
#include "front/ast/ast.h"

#include <string.h>

#include "front/ast/notes.h"

const AstDecorations ast_no_decorations = {0};

AstUnit *ast_unit_new(Env *env)
{
    AstUnit *unit = ARENA_NEW(env->arena, AstUnit);
    unit->env = env;
    unit->arena = env->arena;
    unit->profile = env->language->profile;
    unit->rules = rules_of(env->language);
    unit->types.void_type = ast_type_new(unit, AST_TYPE_VOID);
    unit->types.error_type = ast_type_new(unit, AST_TYPE_ERROR);
    if (env->notes) {
        unit->records_references = env->notes->records_references;
        VEC_PUSH(env->arena, &env->notes->units, unit);
    }
    return unit;
}

AstVariable *ast_variable_new(AstUnit *unit, Atom name, SourceLoc loc, const AstType *type,
                              AstStorage storage)
{
    AstVariable *variable = arena_alloc(unit->env->arena, sizeof(*variable));
    *variable = (AstVariable){
        .name = name,
        .loc = loc,
        .range = {loc, loc},
        .storage = (uint8_t)storage,
        .type = type,
        .decorations = &ast_no_decorations,
    };
    return variable;
}

AstStmt *ast_stmt_new(AstUnit *unit, AstStmtKind kind, SourceLoc loc)
{
    bool is_large = kind == STMT_IF || kind == STMT_LOOP || kind == STMT_SWITCH;
    size_t size = is_large ? sizeof(AstStmt) : offsetof(AstStmt, first) + sizeof(AstStmt *);
    AstStmt *stmt = arena_alloc(unit->env->arena, size);
    memset(stmt, 0, size);
    stmt->kind = kind;
    stmt->loc = loc;
    stmt->range = (SourceRange){loc, loc};
    return stmt;
}

AstVariable *ast_expr_root_variable(const AstExpr *expr)
{
    for (;;) {
        switch (expr->kind) {
        case EXPR_VARIABLE:
            return expr->variable;
        case EXPR_MEMBER:
            expr = expr->member.base;
            break;
        case EXPR_INDEX:
            expr = expr->left;
            break;
        case EXPR_SWIZZLE:
            expr = expr->swizzle.base;
            break;
        case EXPR_SUBSCRIPT:
            expr = expr->subscript.object;
            break;
        case EXPR_CONVERT:
            if (!(expr->flags & EXPR_IS_PLACE))
                return NULL;
            expr = expr->operand;
            break;
        case EXPR_CONTENTS:
        case EXPR_OUT_ARGUMENT:
            expr = expr->operand;
            break;
        default:
            return NULL;
        }
    }
}

static const char *format_message(Env *env, const char *format, va_list arguments)
    PRINTF_LIKE(2, 0);

static const char *format_message(Env *env, const char *format, va_list arguments)
{
    Buffer message = {.arena = env->arena};
    buffer_format_list(&message, format, arguments);
    return buffer_text(&message);
}

void ast_error(Env *env, const AstExpr *expr, DiagId id, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    diag_error(env, expr->loc, id, "%s", format_message(env, format, arguments));
    va_end(arguments);
    diag_cover(env, expr->range);
}

void ast_warning(Env *env, const AstExpr *expr, DiagId id, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    diag_warning(env, expr->loc, id, "%s", format_message(env, format, arguments));
    va_end(arguments);
    diag_cover(env, expr->range);
}

const char *ast_operator_text(AstOperator op)
{
    static const char texts[][3] = {
        [AST_OP_ADD] = "+",          [AST_OP_SUBTRACT] = "-",
        [AST_OP_MULTIPLY] = "*",     [AST_OP_DIVIDE] = "/",
        [AST_OP_REMAINDER] = "%",    [AST_OP_SHIFT_LEFT] = "<<",
        [AST_OP_SHIFT_RIGHT] = ">>", [AST_OP_BIT_AND] = "&",
        [AST_OP_BIT_OR] = "|",       [AST_OP_BIT_XOR] = "^",
        [AST_OP_LESS] = "<",         [AST_OP_GREATER] = ">",
        [AST_OP_LESS_EQUAL] = "<=",  [AST_OP_GREATER_EQUAL] = ">=",
        [AST_OP_EQUAL] = "==",       [AST_OP_NOT_EQUAL] = "!=",
        [AST_OP_AND] = "&&",         [AST_OP_OR] = "||",
        [AST_OP_NEGATE] = "-",       [AST_OP_NOT] = "!",
        [AST_OP_BIT_NOT] = "~",
    };
    return texts[op];
}

const AstAttribute *ast_find_attribute(const AstAttribute *list, AstAttributeKind kind)
{
    while (list && list->kind != kind)
        list = list->next;
    return list;
}

typedef enum ProfileFit {
    FIT_NONE,
    FIT_ANY_PROFILE,
    FIT_STAGE,
    FIT_EXACT,
} ProfileFit;

static ProfileFit profile_fit(const Env *env, const char *profile, Atom written)
{
    enum {
        STAGE_PREFIX_LENGTH = 2
    };
    if (written == ATOM_NONE)
        return FIT_ANY_PROFILE;
    const char *text = atom_text(env, written);
    if (strcmp(text, profile) == 0)
        return FIT_EXACT;
    bool names_stage = atom_length(env, written) == STAGE_PREFIX_LENGTH &&
                       strncmp(text, profile, STAGE_PREFIX_LENGTH) == 0;
    return names_stage ? FIT_STAGE : FIT_NONE;
}

// Profiles count only for fxc, and from model 5.1 only for constants. Otherwise fxc takes the first
// register, and DXC the last.
static const AstRegister *best_register(const Env *env, const Profile *profile,
                                        const AstRegister *list, const char *classes)
{
    bool takes_last = !rules_of(env->language)->chooses_registers_by_profile;
    bool ignores_profiles = takes_last || (profile->model >= MODEL(5, 1) && classes[0] != 'c');
    const AstRegister *best = NULL;
    ProfileFit best_fit = FIT_NONE;
    for (; list; list = list->next) {
        if (list->register_class && !strchr(classes, list->register_class))
            continue;
        ProfileFit fit =
            ignores_profiles ? FIT_ANY_PROFILE : profile_fit(env, profile->name, list->profile);
        if (fit > best_fit || takes_last) {
            best = list;
            best_fit = fit;
        }
    }
    return best;
}

const AstRegister *ast_find_register(const AstUnit *unit, const Profile *profile,
                                     const AstRegister *list, char register_class)
{
    const AstRegister *found =
        best_register(unit->env, profile, list, (const char[]){register_class, '\0'});
    if (found || !strchr("stu", register_class) || profile->model < MODEL(4, 0))
        return found;
    if (!unit->rules->chooses_registers_by_profile)
        return register_class == 't' ? best_register(unit->env, profile, list, "s") : NULL;
    return best_register(unit->env, profile, list, "bcstu");
}

void ast_report_undefined_member(const AstUnit *unit, const AstVariable *member, SourceLoc loc)
{
    diag_error(unit->env, loc, DIAG_UNDECLARED,
               "the static member '%s' is declared but never defined",
               atom_text(unit->env, member->name));
}
