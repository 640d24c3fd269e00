// flags: --stage comp --target-env=vulkan1.2
#version 450
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_split_barrier : require
#extension GL_EXT_shared_memory_block : require
layout(binding = 0) workgroupcoherent buffer Data { uint a; int scope; };
shared First { uint b; };
shared uint c; // error: cannot have other
const int BUFFER = gl_StorageSemanticsBuffer;
void main()
{
    atomicLoad(a, gl_ScopeDevice, BUFFER, gl_SemanticsRelease); // error: cannot have these
    atomicStore(a, 1, gl_ScopeDevice, 0, gl_SemanticsRelease); // error: need storage semantics
    atomicAdd(a, 1, scope, 0, 0); // error: needs a constant
    memoryBarrier(gl_ScopeDevice, 0, 0); // error: must acquire or release
    controlBarrierWait(gl_ScopeDevice, gl_ScopeDevice, 0, 0); // error: only a subgroup can wait
}
