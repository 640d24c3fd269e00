// flags: --stage frag --target dxbc
#version 460
#extension GL_ARB_fragment_shader_interlock : require
#extension GL_NV_shader_sm_builtins : require
#extension GL_EXT_maximal_reconvergence : require
layout(pixel_interlock_ordered) in; // error: cannot express 'pixel_interlock_ordered'
layout(location = 0) out uint warp;
void main() [[maximally_reconverges]] // error: cannot express 'maximally_reconverges'
{
    beginInvocationInterlockARB(); // error: cannot express 'beginInvocationInterlockARB'
    warp = gl_WarpIDNV; // error: cannot express 'gl_WarpIDNV'
}
