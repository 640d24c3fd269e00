// Parses what follows a declared name after colons: semantics, registers and packoffset.
#include "front/hlsl/parser.h"
#include "layout/layout.h"

#include <string.h>

enum {
    COMPONENT_BYTES = 4,
    MAX_CONSTANT_REGISTER = 4095,
};

// Reads digits, saturating, and returns what follows them.
static const char *read_digits(const char *text, uint32_t *value)
{
    uint64_t sum = 0;
    for (; is_digit(*text); text++) {
        sum = sum * 10 + (uint64_t)(*text - '0');
        sum = sum > UINT32_MAX ? UINT32_MAX : sum;
    }
    *value = (uint32_t)sum;
    return text;
}

static bool remove_suffix(Parser *p, Atom *word, const char *suffix)
{
    const char *text = text_of(p, *word);
    size_t length = atom_length(p->env, *word);
    if (length <= strlen(suffix) ||
        !text_equal_ignoring_case(text + length - strlen(suffix), suffix))
        return false;
    *word = atom_intern(p->env, text, length - strlen(suffix));
    return true;
}

static void parse_semantic(Parser *p, AstSemantic *semantic)
{
    SourceLoc loc = p->at->loc;
    Atom spelling = hlsl_expect_identifier(p);
    bool is_centroid =
        p->rules->has_direct3d9_semantics && remove_suffix(p, &spelling, "_centroid");
    const char *text = text_of(p, spelling);
    size_t length = atom_length(p->env, spelling);
    while (length > 0 && is_digit(text[length - 1]))
        length--;
    *semantic = (AstSemantic){
        .name = spelling, .spelling = spelling, .loc = loc, .is_centroid = is_centroid};
    if (text[length]) {
        semantic->name = atom_intern(p->env, text, length);
        read_digits(text + length, &semantic->index);
        return;
    }
    int64_t index;
    if (at(p, TOKEN_LEFT_PAREN) &&
        hlsl_require_integer(p, hlsl_parse_bracketed(p), "a semantic's index", &index)) {
        if (index < 0 || index > UINT32_MAX)
            diag_error(p->env, loc, DIAG_SEMANTIC, "the semantic's index is out of range");
        semantic->index = (uint32_t)index;
        semantic->spelling =
            atom_from_text(p->env, arena_format(p->arena, "%s%u", text, semantic->index));
    }
}

static bool read_space(const Parser *p, const char *text, uint32_t *space)
{
    static const char word[] = "space";
    for (size_t i = 0; word[i]; i++) {
        if ((p->rules->has_direct3d9_registers ? to_lower(text[i]) : text[i]) != word[i])
            return false;
    }
    text += strlen(word);
    return is_digit(*text) && *read_digits(text, space) == '\0';
}

static bool is_register_profile(const Parser *p, const char *text)
{
    for (Stage stage = STAGE_VERTEX; stage <= STAGE_COMPUTE; stage++) {
        if (strncmp(text, stage_prefix(stage), 2) != 0)
            continue;
        return text[2] == '\0' || (text[2] == '_' && (!p->rules->has_direct3d9_registers ||
                                                      hlsl_is_fxc_profile(text)));
    }
    return false;
}

static int64_t parse_register_offset(Parser *p)
{
    int64_t offset = 0;
    if (!at(p, TOKEN_LEFT_BRACKET))
        return 0;
    AstExpr *expr = hlsl_parse_bracketed(p);
    bool is_one_number = expr->type->kind == AST_TYPE_SCALAR && expr->type->scalar != AST_BOOL;
    if (ast_type_is_numeric(expr->type) && !is_one_number && !p->rules->has_direct3d9_registers)
        ast_error(p->env, expr, DIAG_BINDING, "a register's offset cannot be a '%s'",
                  type_text(p, expr->type));
    if (ast_type_is_numeric(expr->type))
        expr = hlsl_cast(p, expr->loc, expr, scalar_type(p, AST_INT));
    hlsl_require_integer(p, expr, "a register's offset", &offset);
    return offset;
}

static void parse_register_number(Parser *p, AstRegister *entry)
{
    SourceLoc loc = p->at->loc;
    const char *text = text_of(p, hlsl_expect_identifier(p));
    if (!p->rules->has_direct3d9_registers && !entry->profile &&
        read_space(p, text, &entry->space)) {
        entry->has_space = true;
        return;
    }
    entry->register_class = to_lower(text[0]);
    bool has_rest = text[0] && *read_digits(text + 1, &entry->number) != '\0';
    int64_t offset = parse_register_offset(p);
    // fxc reads no further than the digits of a constant register.
    bool is_tolerated = p->rules->has_direct3d9_registers && entry->register_class == 'c';
    if (has_rest && p->rules->has_direct3d9_registers && entry->register_class == 'b') {
        entry->number = AST_REGISTER_UNREADABLE;
        return;
    }
    // From model 4 on fxc looks at the class only where the variable is a resource.
    bool checks_class =
        !p->rules->has_direct3d9_registers || !target_has(p->options, TARGET_HAS_FXC_REGISTERS);
    if ((has_rest && !is_tolerated) || (checks_class && !strchr("bcistu", entry->register_class)))
        diag_error(p->env, loc, DIAG_BINDING, "'%s' is not a register", text);
    else if (offset < 0 && (!p->rules->has_direct3d9_registers || offset + entry->number < 0))
        diag_error(p->env, loc, DIAG_BINDING, "a register's offset cannot be negative");
    if (p->rules->has_direct3d9_registers)
        entry->number += (uint32_t)offset;
}

// register([profile,] number [, space]). Returns false for one that never applies.
static bool parse_register_arguments(Parser *p, AstRegister *entry)
{
    bool is_ignored = false;
    const Token *after =
        next_kind(p) == TOKEN_LEFT_BRACKET ? hlsl_after_brackets(p->at + 1) : p->at + 1;
    uint32_t space;
    if (at(p, TOKEN_IDENTIFIER) && after->kind == TOKEN_COMMA &&
        after[1].kind == TOKEN_IDENTIFIER &&
        (is_register_profile(p, text_of(p, p->at->atom)) ||
         !read_space(p, text_of(p, after[1].atom), &space))) {
        entry->profile = p->at->atom;
        if (!is_register_profile(p, text_of(p, entry->profile)) ||
            (!p->rules->has_direct3d9_registers && after != p->at + 1))
            diag_error(p->env, p->at->loc, DIAG_BINDING, "'%s' is not a profile",
                       text_of(p, entry->profile));
        is_ignored = after != p->at + 1; // fxc matches no profile that has brackets.
        p->at = after + 1;
        if (!p->rules->has_direct3d9_registers &&
            read_space(p, text_of(p, p->at->atom), &entry->space)) {
            entry->has_space = true;
            p->at++;
            return true;
        }
    }
    parse_register_number(p, entry);
    if (entry->has_space || !accept(p, TOKEN_COMMA))
        return !is_ignored;
    entry->has_space =
        at(p, TOKEN_IDENTIFIER) && read_space(p, text_of(p, p->at->atom), &entry->space);
    if (entry->has_space)
        p->at++;
    else
        hlsl_syntax_error(p, "a register space, such as 'space1',");
    return !is_ignored;
}

static bool applies_to_profile(const Parser *p, const AstRegister *entry)
{
    AstRegister alone = *entry;
    alone.next = NULL;
    p->unit->has_read_stage |= entry->profile != ATOM_NONE;
    return ast_find_register(p->unit, &p->language->profile, &alone, entry->register_class) != NULL;
}

static bool registers_conflict(const Parser *p, const AstRegister *a, const AstRegister *b)
{
    if (a->register_class != b->register_class || (a->number == b->number && a->space == b->space))
        return false;
    if (a->profile == b->profile)
        return true;
    if (!p->rules->has_direct3d9_registers)
        return !a->profile || !b->profile;
    return applies_to_profile(p, a) && applies_to_profile(p, b) &&
           p->language->profile.model < MODEL(5, 1) && p->language->profile.model >= MODEL(4, 0);
}

static void parse_register(Parser *p, AstDecorations *decorations)
{
    AstRegister *entry = ARENA_NEW(p->arena, AstRegister);
    expect(p, TOKEN_LEFT_PAREN);
    entry->loc = p->at->loc;
    bool can_apply = parse_register_arguments(p, entry);
    expect(p, TOKEN_RIGHT_PAREN);
    if (!can_apply)
        return;

    AstRegister *last = NULL;
    uint32_t count = 0;
    for (AstRegister *other = (AstRegister *)decorations->registers; other; other = other->next) {
        if (registers_conflict(p, other, entry))
            diag_error(p->env, entry->loc, DIAG_BINDING,
                       "this register conflicts with an earlier one");
        if (++count > p->options->limits.nesting_depth)
            hlsl_too_deep(p);
        last = other;
    }
    if (last)
        last->next = entry;
    else
        decorations->registers = entry;
}

static void parse_packoffset(Parser *p, AstDecorations *decorations)
{
    expect(p, TOKEN_LEFT_PAREN);
    SourceLoc loc = p->at->loc;
    const char *text = text_of(p, hlsl_expect_identifier(p));
    uint32_t number = 0;
    if (to_lower(text[0]) != 'c' || *read_digits(text + 1, &number) != '\0' ||
        number > MAX_CONSTANT_REGISTER)
        diag_error(p->env, loc, DIAG_PACKOFFSET,
                   "packoffset needs a register from c0 to c%u, not '%s'", MAX_CONSTANT_REGISTER,
                   text);

    uint32_t component = 0;
    if (accept(p, TOKEN_DOT)) {
        static const char letters[] = "xyzwrgba";
        const char *name = text_of(p, hlsl_expect_identifier(p));
        const char *letter = strlen(name) == 1 ? strchr(letters, name[0]) : NULL;
        if (letter)
            component = (uint32_t)(letter - letters) % AST_MAX_DIMENSION;
        else
            diag_error(p->env, loc, DIAG_PACKOFFSET, "packoffset needs one component, not '%s'",
                       name);
    }
    expect(p, TOKEN_RIGHT_PAREN);
    decorations->has_packoffset = true;
    decorations->packoffset = number * LAYOUT_REGISTER_SIZE + component * COMPONENT_BYTES;
    decorations->packoffset_loc = loc;
}

void hlsl_parse_decorations(Parser *p, AstDecorations *decorations)
{
    for (;;) {
        if (at(p, TOKEN_LESS)) {
            hlsl_parse_annotations(p, &decorations->annotations);
        } else if (!accept(p, TOKEN_COLON)) {
            return;
        } else if (accept_keyword(p, KEYWORD_REGISTER)) {
            parse_register(p, decorations);
        } else if (accept_keyword(p, KEYWORD_PACKOFFSET)) {
            parse_packoffset(p, decorations);
        } else if (hlsl_at_payload_access(p)) {
            hlsl_parse_payload_access(p, decorations);
        } else {
            parse_semantic(p, &decorations->semantic);
        }
    }
}

const AstDecorations *hlsl_keep_decorations(Parser *p, const AstDecorations *decorations)
{
    if (!decorations->semantic.name && !decorations->attributes && !decorations->registers &&
        !decorations->has_packoffset && !decorations->annotations.count && !decorations->states &&
        !decorations->prefix && !decorations->type_alias && !decorations->payload_access)
        return &ast_no_decorations;
    return arena_copy(p->arena, decorations, sizeof(*decorations));
}

void hlsl_reject_packoffset(Parser *p, const AstDecorations *decorations)
{
    if (decorations->has_packoffset)
        diag_error(p->env, decorations->packoffset_loc, DIAG_PACKOFFSET,
                   "packoffset is only for the members of a cbuffer or tbuffer");
}
