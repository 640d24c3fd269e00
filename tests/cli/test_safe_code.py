"""Code whose faults no software driver shows: what stays under a branch, and what is left open."""

import re

from command_case import CommandCase

RESOURCES = """
Texture2D image; Texture2D images[4]; SamplerState smooth;
StructuredBuffer<float4> items; ByteAddressBuffer bytes; Buffer<float4> texels;
float4 table[8]; uint count;
"""
BRANCH = "OpBranchConditional"


class SafeCodeTest(CommandCase):
    def listing(self, body: str, *flags: str, declarations: str = "") -> str:
        self.write(
            "safe.hlsl",
            f"{RESOURCES}{declarations}\n"
            "float4 main(float4 v : V, uint i : I) : SV_Target\n"
            f"{{ float4 r = v; {body} return r; }}",
        )
        self.run_command(*flags, "-Fc", "safe.txt", "-Fo", "safe.bin", "safe.hlsl")
        if "-spirv" in flags:
            self.run_command("safe.bin", program="spirv-val")
        return self.text("safe.txt")

    def assert_in_order(self, text: str, *words: str) -> None:
        self.assertRegex(text, re.compile(".*".join(words), re.S))

    def test_reads_stay_under_their_branch(self) -> None:
        reads = {
            "r = image.Sample(smooth, v.xy);": "sample",
            "r = image.SampleLevel(smooth, v.xy, 0);": "sample_l",
            "r = image.Gather(smooth, v.xy);": "gather4",
            "r = items[0];": "ld_structured",
            "r = asfloat(bytes.Load4(0));": "ld_raw",
            "r = texels[i];": "ld_indexable",
            "r = table[i];": r"cb0\[r",
            "image.GetDimensions(r.x, r.y);": "resinfo",
            "texels.GetDimensions(i); r = i;": "bufinfo",
        }
        for read, instruction in reads.items():
            with self.subTest(read):
                guarded = self.listing(f"if (i < count) {{ {read} }}", "-T", "ps_5_0")
                self.assert_in_order(guarded, "if_n?z", instruction, "endif")
                flat = self.listing(f"[flatten] if (i < count) {{ {read} }}", "-T", "ps_5_0")
                self.assertNotIn("endif", flat)

    def test_arithmetic_on_plain_uniforms_is_flattened(self) -> None:
        self.assertNotIn("endif", self.listing("if (i) r *= table[2];", "-T", "ps_5_0"))

    def test_kill_waits_for_the_last_derivative(self) -> None:
        body = "clip(v.x); out_items[i] = v; r = image.Sample(smooth, v.xy * v.z);"
        declarations = "RWStructuredBuffer<float4> out_items : register(u1);"
        code = self.listing(body, "-T", "ps_6_0", "-spirv", declarations=declarations)
        self.assert_in_order(code, BRANCH, "OpStore", "OpImageSampleImplicitLod", "OpKill")
        self.assertEqual(code.count("OpKill"), 1)
        text = self.listing(body, "-T", "ps_5_0", "--target", "glsl450", declarations=declarations)
        self.assert_in_order(text, r"if \(", r"\] = ", r"texture\(", "discard;")
        self.assertEqual(text.count("discard;"), 1)

    def test_kill_is_at_once_if_no_derivative_follows(self) -> None:
        code = self.listing("clip(v.x); r = texels[i];", "-T", "ps_6_0", "-spirv")
        self.assert_in_order(code, "OpKill", "OpImageFetch")

    def test_helper_leaves_a_loop_that_waits_on_an_atomic(self) -> None:
        body = """
            clip(v.x);
            uint seen = 0;
            [loop] while (seen != 1) InterlockedExchange(lock[0], 0, seen);
            r = ddx(v);"""
        declarations = "RWStructuredBuffer<uint> lock : register(u1);"
        text = self.listing(body, "-T", "ps_5_0", "--target", "glsl450", declarations=declarations)
        self.assert_in_order(text, "while", "atomicExchange", r"if \(discarded\) {\s*break;")

    def test_loop_that_waits_on_coherent_memory_stays(self) -> None:
        body = "[loop] while (ready[0] == 0) {}"
        declarations = "globallycoherent RWStructuredBuffer<uint> ready : register(u1);"
        code = self.listing(body, "-T", "ps_6_0", "-spirv", declarations=declarations)
        self.assertIn("OpLoopMerge", code)

    def test_limits_that_may_cross_reach_no_undefined_instruction(self) -> None:
        flags = ("-T", "ps_6_0", "-spirv")
        crossed = self.listing("r = clamp(r, v.x, v.y) + smoothstep(1, 0, v.z);", *flags)
        limits = [
            re.findall(rf"{name} = OpConstant \S+ (\S+)", crossed)[0]
            for name in re.findall(r"SmoothStep (\S+) (\S+)", crossed)[0]
        ]
        self.assertEqual([float(limit) for limit in limits], [0, 1])
        self.assert_in_order(crossed, "NMax", "NMin")
        ordered = self.listing("r = clamp(r, -2, 2) + smoothstep(0, 1, v.z);", *flags)
        self.assert_in_order(ordered, "NClamp", "SmoothStep")

    def test_choice_between_marked_constants_is_not_uniform(self) -> None:
        body = """
            uint side = v.x > 0 ? NonUniformResourceIndex(1) : NonUniformResourceIndex(3);
            r = images[side].Sample(smooth, v.xy);"""
        self.assertIn("NonUniform", self.listing(body, "-T", "ps_6_0", "-spirv"))

    def test_strict_floats_are_preserved(self) -> None:
        code = self.listing("", "-T", "ps_6_0", "-spirv", "-Gis")
        self.assertIn("SignedZeroInfNanPreserve", code)

    def test_read_behind_an_impossible_condition_takes_no_register(self) -> None:
        for never in ("abs(v.x) < 0", "saturate(v.x) > 1", "(i & 3) == 4", "0 > v.x * v.x"):
            with self.subTest(never):
                code = self.listing(f"r = {never} ? items[0] : texels[0];", "-T", "ps_5_0")
                self.assertNotIn("items", code)
        self.assertIn("items", self.listing("r = abs(v.x) >= 0 ? 0 : items[0];", "-T", "ps_5_0"))

    def test_filled_arrays_get_no_zeros(self) -> None:
        fills = (
            "a[0] = v.x; a[1] = v.y; a[2] = v.z; a[i] = 1;",
            "[loop] for (int k = 0; k < 3; k++) a[k] = v[k];",
        )
        for fill in fills:
            with self.subTest(fill):
                code = self.listing(f"float a[3]; {fill} r = a[count];", "-T", "ps_5_0")
                self.assertNotRegex(code, r"mov x0\[\d\]\.x, l\(0")
