"""Exported functions, cooperative matrices and other SPIR-V that the test device cannot run."""

import re

from command_case import CommandCase

LIBRARY = """
struct Pair { float a; int b; };
static uint calls = 2;
RWStructuredBuffer<uint> log;
export float scaled(float x, inout int count) { count += ++calls; return 2 * x; }
export Pair swapped(Pair pair, out bool is_big)
{
    is_big = pair.a > 1;
    if (is_big)
        return pair;
    Pair other = { pair.b, pair.a };
    return other;
}
export float2x3 added(float2x3 m, float row[3]) { log[0] = calls; return m + row[1]; }
"""

# Calls `scaled` with the signature that DXC gives it.
CALLER = """
OpCapability Shader
OpCapability Linkage
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %scaled LinkageAttributes "scaled" Import
%void = OpTypeVoid
%float = OpTypeFloat 32
%int = OpTypeInt 32 1
%to_float = OpTypePointer Function %float
%to_int = OpTypePointer Function %int
%of_main = OpTypeFunction %void
%of_scaled = OpTypeFunction %float %to_float %to_int
%scaled = OpFunction %float None %of_scaled
%first = OpFunctionParameter %to_float
%second = OpFunctionParameter %to_int
OpFunctionEnd
%main = OpFunction %void None %of_main
%start = OpLabel
%x = OpVariable %to_float Function
%count = OpVariable %to_int Function
%result = OpFunctionCall %float %scaled %x %count
OpReturn
OpFunctionEnd
"""

MATRICES = """
#include <vk/khr/cooperative_matrix.h>
RWStructuredBuffer<float> data;
groupshared float tile[256];
static const vk::CooperativeMatrixLayout rows = vk::CooperativeMatrixLayoutRowMajorKHR;
[numthreads(32, 1, 1)]
void main()
{
    using A = vk::khr::CooperativeMatrixA<float, vk::ScopeSubgroup, 16, 8>;
    using B = vk::khr::CooperativeMatrixB<float, vk::ScopeSubgroup, 8, 16>;
    using C = vk::khr::CooperativeMatrixAccumulator<float, vk::ScopeSubgroup, 16, 16>;
    A a = A::Load<rows>(data, 0, 8);
    B b = B::Load<rows>(vk::GetGroupSharedAddress(tile[0]), 16);
    C c = vk::khr::cooperativeMatrixMultiplyAdd(a, b, C::Splat(1)) * 2;
    for (uint i = 0; i < C::GetLength(); i++)
        c.Set(c.Get(i) + 1, i);
    c.Store<rows>(data, 256, 16);
}
"""

LATE_TESTS = """
[[vk::early_and_late_tests]] [[vk::depth_unchanged]]
[[vk::stencil_ref_less_equal_front]] [[vk::stencil_ref_unchanged_back]]
float main(float4 at : SV_Position, out uint stencil : SV_StencilRef) : SV_Depth
{
    stencil = 1;
    return at.z;
}
"""


class SpirvExtrasTest(CommandCase):
    def module(self, source: str, profile: str, environment: str, *flags: str) -> str:
        """Returns the disassembly of a module that has passed validation."""
        self.write("a.hlsl", source)
        target = f"-fspv-target-env={environment}"
        self.run_command("-T", profile, "-spirv", target, *flags, "-Fo", "a.spv", "a.hlsl")
        known_as = environment.replace("universal", "spv")
        self.run_command("--target-env", known_as, "a.spv", program="spirv-val")
        return self.run_command("a.spv", program="spirv-dis").stdout

    def test_exported_functions(self) -> None:
        for level in ("-Od", "-O3"):
            text = self.module(LIBRARY, "lib_6_3", "universal1.5", level, "-Fc", "a.txt")
            names = re.findall(r'LinkageAttributes "(\w+)" Export', text)
            self.assertEqual(names, ["scaled", "swapped", "added"])
            self.assertIn("OpVariable %_ptr_Private_uint Private %uint_2", text)
            self.run_command("a.txt", "-o", "again.spv", program="spirv-as")

    def test_linking(self) -> None:
        library = "export float scaled(float x, inout int n) { return x * n++; }"
        self.module(library, "lib_6_3", "universal1.5")
        self.write("caller.txt", CALLER)
        version = ("--target-env", "spv1.5")
        self.run_command(*version, "caller.txt", "-o", "caller.spv", program="spirv-as")
        self.run_command(*version, "caller.spv", "a.spv", "-o", "all.spv", program="spirv-link")
        self.run_command("--target-env", "vulkan1.2", "all.spv", program="spirv-val")

    def test_what_cannot_be_exported(self) -> None:
        flags = ["-T", "lib_6_3", "-spirv", "a.hlsl"]
        self.write("a.hlsl", "export void f(int x) {} export void f(float x) {}")
        self.assertIn("unless -fspv-target-env=universal1.5", self.errors(*flags))
        flags += ["-fspv-target-env=universal1.5"]
        self.assertIn("two functions are exported as 'f'", self.errors(*flags))
        self.write("a.hlsl", "int first; static int n = first; export int f() { return n++; }")
        self.assertIn("must start as a constant", self.errors(*flags))

    def test_cooperative_matrices(self) -> None:
        text = self.module(MATRICES, "cs_6_0", "vulkan1.3", "-MD", "-MF", "a.d")
        operations = re.findall(r"OpCooperativeMatrix(\w+)KHR", text)
        self.assertEqual(operations, ["Load", "Load", "MulAdd", "Length", "Store"])
        self.assertNotIn("cooperative_matrix.h", self.text("a.d"))

    def test_late_tests(self) -> None:
        text = self.module(LATE_TESTS, "ps_6_0", "vulkan1.0")
        modes = re.findall(r"OpExecutionMode %main (\w+)", text)
        expected = {
            "EarlyAndLateFragmentTestsAMD",
            "DepthUnchanged",
            "StencilRefLessFrontAMD",
            "StencilRefUnchangedBackAMD",
        }
        self.assertLessEqual(expected, set(modes))

    def test_optional_macro_text(self) -> None:
        macro = "#define F(a, ...) f(a __VA_OPT__(, g(0),) __VA_ARGS__)\n"
        self.write("a.hlsl", macro + "F(1) F(1, 2)\n")
        self.run_command("-T", "cs_6_0", "-P", "-Fi", "a.i", "a.hlsl")
        self.assertIn("f(1)f(1,g(0),2)", self.text("a.i").replace(" ", ""))
