// One source query, and what the files of this folder ask of each other.
//
// A query is a compile with notes (front/ast/notes.h). Questions about names are answered after
// it, from an index. For questions about a cursor, the word there is replaced by a stray character:
// the parser gives up at it, and its scopes then say what could have stood there.
#ifndef REFRACT_API_QUERY_QUERY_H
#define REFRACT_API_QUERY_QUERY_H

#include "api/compile.h"
#include "front/ast/notes.h"
#include "refract_query.h"

#define CURSOR_MARK '\x01'

typedef struct Query Query;

// Where a token is spelled. For one in a macro's body that is in the #define.
typedef struct Site {
    const SourceFile *file; // NULL if nowhere.
    uint32_t source;        // REFRACT_NO_SOURCE, cut short, for the text of -D.
    uint32_t offset;
} Site;

// Anything that has a name. The pointers are those that apply, and are known.
typedef struct Entity {
    refract_entity_kind kind;
    uint32_t flags;
    const char *name;
    SourceLoc loc;
    SourceRange range;
    AstUnit *unit;
    const AstVariable *variable;
    const AstFunction *function;
    const AstType *type;
    const AstStruct *owner; // Of a field.
    struct Macro *macro;
    int64_t value;     // Of an enumerator. Of a builtin, its row.
    bool is_quoted;    // Its text says more than the tree, as that of a template does.
    const char *shown; // A declaration that needs no more work.

    // In an index.
    Site place;
    uint32_t first_offset; // Where its declaration starts, if it has no range.
    struct Entity *group;  // Leads to the one that stands for its group.
    uint32_t number;
    refract_entity *published;
} Entity;

// A declaration that is being written.
typedef struct Description {
    Buffer text;
    TextVec parameters;
    const char *comment;
} Description;

typedef enum CursorContext {
    CURSOR_IN_CODE,
    CURSOR_IN_PROSE, // A comment, a string, a number, or a directive that takes no names.
    CURSOR_AT_DIRECTIVE,
    CURSOR_IN_CONDITION,
    CURSOR_IN_MACRO,
    CURSOR_AT_SEMANTIC,
    CURSOR_AT_ATTRIBUTE,
    CURSOR_IN_LAYOUT,
} CursorContext;

typedef struct Cursor {
    CursorContext context;
    size_t start; // Of the word, which may be empty.
    size_t end;
    uint32_t argument;
    bool follows_dot;
} Cursor;

// Offers are listed in this order.
typedef enum Rank {
    RANK_NEAR, // Locals and members.
    RANK_GLOBAL,
    RANK_BUILT_IN,
    RANK_MACRO,
    RANK_COUNT
} Rank;

typedef enum WordUse {
    WORD_ALONE,
    WORD_AFTER_DOT,
    WORD_IN_BRACKETS,
} WordUse;

// What differs between the languages. Each function may rely on the query's unit.
typedef struct QueryLanguage {
    const char *(*spell)(AstUnit *unit, const AstType *type);
    void (*append_qualifiers)(Buffer *out, const AstVariable *variable);
    // Returns false unless the language itself defines the word.
    bool (*classify)(Query *q, const char *word, WordUse use, refract_entity_kind *kind);
    // Equal for functions of one name that a call could choose between.
    uint32_t (*overload_scope)(const AstFunction *function);
    void (*describe_builtin)(Query *q, const Entity *entity, Description *out);
    SyntaxErrorWatcher *watch;
    // For a cursor at which the parser has not stopped.
    void (*offer_after_parse)(Query *q);
} QueryLanguage;

struct Query {
    Compile call; // First, so that the task's functions find the query.
    SourceNotes notes;
    refract_query_options given;
    refract_options compile_options; // As the caller gave them.
    Env *env;
    Arena *kept; // The result's.
    refract_answer *answer;
    QueryLanguage language;
    AstUnit *unit; // The latest.

    Cursor cursor;
    const char *typed; // The word at the cursor, or the part of it before the cursor.
    Bytes marked_text;
    bool awaits_member;
    const AstExpr *object;                // Whose members are offered.
    VEC(Entity *) offers[2 * RANK_COUNT]; // First those that start as the typed word does.

    // SDSL. The library is the query's own, since a kept outline would leave no notes.
    Library library;
    Sources *sources;
    const Document *document;
    uint32_t next_class;
    uint32_t next_document;
};

// query.c

Query *query_of(const Env *env);
// The task's last step.
void query_answer(Env *env, void *user);
const char *query_keep_text(Query *q, const char *text);

// cursor.c

Cursor query_find_word(const char *text, size_t size, size_t offset);
// The name before the parenthesis that is open at the offset.
Cursor query_find_call(const char *text, size_t size, size_t offset);
// Whether the next single colon is this word's, and so starts no semantic.
bool query_word_takes_colon(const char *word, size_t length);
// The words of `list` are divided by single spaces.
bool query_is_among(const char *word, size_t length, const char *list);

// offers.c

bool query_lists_overloads(const Query *q);
bool query_wants(const Query *q, const char *name);
// These drop what is not wanted.
void query_offer(Query *q, Entity entity, Rank rank);
void query_offer_builtin(Query *q, refract_entity_kind kind, const char *name);
void query_offer_words(Query *q, refract_entity_kind kind, const char *list);
void query_offer_fields(Query *q, const AstStruct *record);
// `sets` has four letters for each way of naming the components.
void query_offer_swizzles(Query *q, const AstType *type, const char *sets);
void query_offer_macros(Query *q);
// The words before the cursor, for text that the parser has not read.
void query_offer_nearby_words(Query *q);
// Whether the statement in which the parser stands holds the cursor. `*mark` receives its token.
bool query_finds_mark(const Query *q, const Token *at, const Token **mark);
void query_answer_with_offers(Query *q);
// The same from inside the parser.
_Noreturn void query_stop_with_offers(Query *q);

// entity.c

Site query_place(Env *env, SourceLoc loc);
Entity query_variable_entity(AstUnit *unit, const AstVariable *variable);
Entity query_function_entity(AstUnit *unit, const AstFunction *function);
Entity query_macro_entity(const char *name, struct Macro *macro);
// Copies it into the result, once.
refract_entity *query_publish(Query *q, Entity *entity);

// describe.c

// The same, with its declaration, its comment and its value.
refract_entity *query_describe(Query *q, Entity *entity);
// Adds a parameter to a declaration that ends in `(` or in another parameter.
void query_add_parameter(Description *description, const char *text);

// layout.c

// Empty unless the compile has placed it.
const char *query_layout_text(Query *q, const Entity *entity);

// names.c

void query_answer_with_names(Query *q);
void query_answer_with_description(Query *q);

// Each language's folder is built only with its front end.

QueryLanguage query_hlsl_language(void);
QueryLanguage query_glsl_language(void);
QueryLanguage query_sdsl_language(void);
// Checks the classes of the source, and then answers.
void query_run_sdsl(Query *q);
struct Index;
void query_index_classes(struct Index *index);

#endif
