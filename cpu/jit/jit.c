// Compiles a shader's LLVM text for this very processor. Each shader has a JIT of its own, so that
// threads may compile at once and unloading frees everything.
#include "jit/jit.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Target.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

// The code is already in SSA form, inlined and vectorised, so few of LLVM's passes pay.
#define COMBINE "instcombine<no-verify-fixpoint>"
static const char passes[] =
    "always-inline,globaldce,function(early-cse<memssa>,simplifycfg," COMBINE
    ",loop-mssa(licm,loop-rotate,licm),loop(indvars,loop-unroll-full),correlated-propagation,"
    "early-cse<memssa>," COMBINE ",simplifycfg,loop-mssa(licm),adce)";

static void initialize(void)
{
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
}

static bool fail(char *text, char *message)
{
    snprintf(message, REFRACT_CPU_MESSAGE_SIZE, "LLVM: %s", text);
    LLVMDisposeMessage(text);
    return false;
}

static bool succeeds(LLVMErrorRef error, char *message)
{
    if (!error)
        return true;
    char *text = LLVMGetErrorMessage(error);
    snprintf(message, REFRACT_CPU_MESSAGE_SIZE, "LLVM: %s", text);
    LLVMDisposeErrorMessage(text);
    return false;
}

static bool optimize(LLVMOrcLLJITRef jit, LLVMModuleRef module, char *message)
{
    const char *triple = LLVMOrcLLJITGetTripleString(jit);
    LLVMSetTarget(module, triple);
    LLVMSetDataLayout(module, LLVMOrcLLJITGetDataLayoutStr(jit));
    LLVMTargetRef target;
    char *text = NULL;
    if (LLVMGetTargetFromTriple(triple, &target, &text) ||
        LLVMVerifyModule(module, LLVMReturnStatusAction, &text))
        return fail(text, message);
    LLVMDisposeMessage(text);

    char *processor = LLVMGetHostCPUName(), *features = LLVMGetHostCPUFeatures();
    LLVMTargetMachineRef machine =
        LLVMCreateTargetMachine(target, triple, processor, features, LLVMCodeGenLevelDefault,
                                LLVMRelocPIC, LLVMCodeModelSmall);
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    bool is_well = succeeds(LLVMRunPasses(module, passes, machine, options), message);
    LLVMDisposePassBuilderOptions(options);
    LLVMDisposeTargetMachine(machine);
    LLVMDisposeMessage(processor);
    LLVMDisposeMessage(features);
    return is_well;
}

// Gives the two public symbols fixed names.
static void rename_symbols(LLVMModuleRef module)
{
    if (LLVMGetFirstGlobal(module))
        LLVMSetValueName2(LLVMGetFirstGlobal(module), "module", strlen("module"));
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at)) {
        if (!LLVMIsDeclaration(at) && LLVMGetLinkage(at) == LLVMExternalLinkage)
            LLVMSetValueName2(at, "code", strlen("code"));
    }
}

static bool add_module(LLVMOrcLLJITRef jit, LLVMOrcThreadSafeContextRef context, const char *text,
                       size_t size, char *message)
{
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(text, size, "shader");
    LLVMModuleRef module;
    char *error = NULL;
    if (LLVMParseIRInContext(LLVMOrcThreadSafeContextGetContext(context), buffer, &module, &error))
        return fail(error, message);
    rename_symbols(module);
    if (!optimize(jit, module, message)) {
        LLVMDisposeModule(module);
        return false;
    }
    LLVMOrcThreadSafeModuleRef owned = LLVMOrcCreateNewThreadSafeModule(module, context);
    return succeeds(LLVMOrcLLJITAddLLVMIRModule(jit, LLVMOrcLLJITGetMainJITDylib(jit), owned),
                    message);
}

static void release(void *owner)
{
    LLVMErrorRef error = LLVMOrcDisposeLLJIT(owner);
    if (error)
        LLVMConsumeError(error);
}

static int compile(const char *text, size_t size, JitCode *result, char *message)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, initialize);
    LLVMOrcLLJITRef jit;
    if (!succeeds(LLVMOrcCreateLLJIT(&jit, NULL), message))
        return false;
    LLVMOrcThreadSafeContextRef context = LLVMOrcCreateNewThreadSafeContext();
    LLVMOrcExecutorAddress module, code;
    bool is_well = add_module(jit, context, text, size, message) &&
                   succeeds(LLVMOrcLLJITLookup(jit, &module, "module"), message) &&
                   succeeds(LLVMOrcLLJITLookup(jit, &code, "code"), message);
    LLVMOrcDisposeThreadSafeContext(context);
    if (is_well) // NOLINTNEXTLINE(performance-no-int-to-ptr): LLVM gives addresses as integers.
        *result =
            (JitCode){jit, (const void *)(uintptr_t)module, (refract_cpu_code)(uintptr_t)code};
    else
        release(jit);
    return is_well;
}

REFRACT_API const Jit refract_jit_1 = {compile, release};
