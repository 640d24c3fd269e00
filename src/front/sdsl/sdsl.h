// The SDSL front end: mixes shader classes into one unit with an entry point for each stage.
#ifndef REFRACT_FRONT_SDSL_SDSL_H
#define REFRACT_FRONT_SDSL_SDSL_H

#include "front/ast/ast.h"
#include "front/sdsl/library.h"
#include "front/sdsl/recipe.h"

// The annotations that tell reflection what a uniform is to the host.
#define SDSL_KEY "Key"
#define SDSL_GROUP "Group"
#define SDSL_LOGICAL_GROUP "LogicalGroup"
#define SDSL_COLOR "Color"

typedef struct Mixer Mixer;

// Runs the effect `Name` or `Name.Child`. Each parameter is KEY=VALUE.
Recipe *sdsl_run_effect(Env *env, Sources *sources, const char *name, const TextVec *parameters);

// Returns NULL after reporting errors. Only what the entry points reach has been checked.
Mixer *sdsl_mix(Env *env, Sources *sources, const Recipe *recipe, const TextVec *parameters);
AstUnit *sdsl_unit(const Mixer *mixer);

// Checks every member of the classes that the library has not yet seen checked. It spoils the
// unit, so it comes last; the code then cannot depend on earlier mixes.
void sdsl_check_classes(Mixer *mixer);

#endif
