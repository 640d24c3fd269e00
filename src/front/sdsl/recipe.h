// What a mix is made from: a tree of class lists, compositions and macros, all as text.
#ifndef REFRACT_FRONT_SDSL_RECIPE_H
#define REFRACT_FRONT_SDSL_RECIPE_H

#include "base/env.h"

typedef struct Recipe Recipe;
typedef VEC(Recipe *) RecipeVec;

typedef struct ClassReference {
    Atom name;
    TextVec arguments;
    SourceLoc loc; // LOC_NONE if the host gave it.
} ClassReference;

typedef struct Composition {
    Atom slot;
    RecipeVec children;
} Composition;

struct Recipe {
    VEC(ClassReference) classes;
    VEC(Composition) compositions;
    TextVec macros; // NAME=VALUE; later ones win.
};

// Reads `A + B<1>{slot=C; list=[D, E]; #M=1}`. Ends the task if the text is malformed.
Recipe *recipe_parse(Env *env, const char *text);
// Reads `[A, B]`, or a single node as a list of one.
RecipeVec recipe_parse_list(Env *env, const char *text);

// NULL if the slot is not bound.
Composition *recipe_find_composition(const Recipe *recipe, Atom slot);
// The same, but adds an empty one.
Composition *recipe_composition(Env *env, Recipe *recipe, Atom slot);
// Appends the classes and macros of `other`. Its compositions replace those of the same slots.
void recipe_merge(Env *env, Recipe *recipe, const Recipe *other);

#endif
