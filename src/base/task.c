// The only setjmp of the core. Arenas own all memory, so a jump leaks nothing.
#include "base/task.h"

#include "base/atom_table.h"

void task_init(Task *task, PagePool *pool)
{
    pool_init(&task->own_pool, allocator_default());
    task->options = options_default();
    task->language = language_default();
    task->arena = (Arena){.pool = pool ? pool : &task->own_pool};
    task->scratch = task->arena;
    task->bytes_of_others = task->arena.pool->used_bytes;
    task->env = (Env){
        .arena = &task->arena,
        .scratch = &task->scratch,
        .options = &task->options,
        .language = &task->language,
        .log = {.arena = &task->arena},
    };
}

void task_finish(Task *task)
{
    arena_release_all(&task->scratch);
    arena_release_all(&task->arena);
    pool_finish(&task->own_pool);
}

static void prepare(Env *env)
{
    if (!env->diagnostics)
        env->diagnostics = diag_create(env->arena);
    if (!env->sources)
        env->sources = source_set_create(env->arena);
    if (!env->atoms)
        env->atoms = atom_table_create(env->arena);
    // Keeps a page open under the first mark, which would otherwise free it at each release.
    arena_alloc(env->scratch, 1);
}

static void apply_memory_limit(Task *task)
{
    task->arena.pool->used_limit = task->bytes_of_others + task->options.limits.memory_bytes;
}

Outcome task_run(Task *task, TaskFunction *function, void *user)
{
    task->arena.pool->env = &task->env;
    task->env.arena = &task->arena; // A jump may have ended the last run in another.
    apply_memory_limit(task);
    if (!setjmp(task->exit)) {
        prepare(&task->env);
        function(&task->env, user);
        task->outcome = diag_error_count(&task->env) ? OUTCOME_ERROR : OUTCOME_OK;
    }
    task->arena.pool->env = NULL;
    return task->outcome;
}

void task_check_cancel(Env *env)
{
    if (env->is_cancelled && env->is_cancelled(env->cancel_user))
        task_end(env, OUTCOME_CANCELLED);
}

_Noreturn void task_end(Env *env, Outcome outcome)
{
    Task *task = (Task *)env;
    task->outcome = outcome;
    longjmp(task->exit, 1);
}

void task_set_options(Env *env, const Options *options, const LanguageOptions *language)
{
    Task *task = (Task *)env;
    task->options = *options;
    task->language = *language;
    apply_memory_limit(task);
}
