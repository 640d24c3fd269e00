"""Corners of HLSL, run on the CPU. Every expected value is that of fxc at 5_0, or of DXC at 6_0."""

from command_case import CommandCase

FXC, DXC = "cs_5_0", "cs_6_0"


class RuleCase(CommandCase):
    def values(self, profile: str, given: list[int], body: str, before: str = "") -> list[float]:
        """What `body` leaves in the buffer `d`, which starts as `given`."""
        main = f"[numthreads(1, 1, 1)] void main() {{ {body} }}"
        self.write("a.hlsl", f"RWStructuredBuffer<float> d; {before}\n{main}")
        data = "d=" + ",".join(map(str, given))
        flags = ("-T", profile, "--validate", "--set", data, "--groups", "1")
        printed = self.run_command("run", "a.hlsl", *flags).stdout
        return [float(number) for number in printed.partition("=")[2].split(",")]


class ValueTest(RuleCase):
    def test_a_matrix_is_updated_in_its_own_sign_with_dxc(self) -> None:
        body = """int2x2 m = d[0]; m %= (uint)d[1]; int2 v = d[0]; v %= (uint)d[1];
            d[0] = m._22; d[1] = v.y;"""
        self.assertEqual(self.values(DXC, [-100, 33], body), [-1, 3])

    def test_the_bits_of_a_float_are_unsigned_with_fxc(self) -> None:
        body = "d[1] = firstbithigh(d[0]); d[0] = countbits(d[0]);"
        self.assertEqual(self.values(FXC, [-2, 9], body), [0, 0])
        self.assertEqual(self.values(DXC, [-2, 9], body), [31, 0])

    def test_a_minimum_precision_may_change_its_sign(self) -> None:
        self.assertEqual(self.values(FXC, [4], "min16uint a = d[0]; d[0] = (int)-a;"), [-4])

    def test_mad_rounds_its_constants_with_fxc(self) -> None:
        body = "d[0] = mad(-2.0, 33, 16777217.0) - 16777100;"
        self.assertEqual(self.values(FXC, [0], body), [50])

    def test_a_comma_keeps_a_literal_whole_with_dxc(self) -> None:
        self.assertEqual(self.values(DXC, [0], "d[0] = (d[0], 3000000000) / 1000000;"), [3000])

    def test_infinity_leaves_the_whole_as_remainder(self) -> None:
        body = "d[0] = 2.0f % (1.0f / 0.0f); d[1] = 4.0f % (-1.0f / 0.0f);"
        self.assertEqual(self.values(DXC, [0, 0], body), [2, 4])

    def test_the_shape_of_bools_widens_halves_with_dxc(self) -> None:
        overloads = "int kind(float3 x) { return 1; } int kind(half3 x) { return 2; }"
        body = "bool3 b = d[0]; half3 h = d[1]; d[0] = kind(b * h); d[1] = kind(h * b);"
        self.assertEqual(self.values(DXC, [0, 0], body, overloads), [1, 2])

    def test_only_an_evident_zero_is_refused_as_a_divisor(self) -> None:
        body = "bool c = d[0]; d[0] = 7u / (c ? false : c) > 7;"
        self.assertEqual(self.values(FXC, [1], body), [1])
        self.write("a.hlsl", "uint main(uint a : A) : SV_Target { return a / (2 - 2); }")
        self.assertIn("division by zero", self.errors("-T", "ps_5_0", "a.hlsl"))

    def test_an_overload_whose_output_cannot_be_assigned_is_passed_over(self) -> None:
        overloads = "int f(inout float x) { return 1; } int f(int x) { return 2; }"
        body = "float x = d[0]; d[0] = f(x); d[1] = f(x + 1);"
        for profile in (FXC, DXC):
            self.assertEqual(self.values(profile, [0, 0], body, overloads), [1, 2])

    def test_a_scalar_and_one_component_give_an_index_with_fxc(self) -> None:
        body = "uint1 one = d[0]; uint two = d[1]; d[one * 0] = 7; d[two - one] = 8;"
        self.assertEqual(self.values(FXC, [1, 2], body), [7, 8])

    def test_a_scalar_is_spread_and_converted_for_an_output_with_fxc(self) -> None:
        before = "void fill(out float4 f) { f = float4(1.4, 2.6, 3.9, 4.3); }"
        self.assertEqual(self.values(FXC, [0], "float p; fill((int4)p); d[0] = p;", before), [4])

    def test_a_field_that_is_masked_off_needs_no_buffer_with_dxc(self) -> None:
        source = """uint high; cbuffer Lower { bool low; };
            uint main() : SV_Target { return (high << 1 | (low ? 1 : 0)) & %d; }"""
        cases = (("ps_6_0", 6, False), ("ps_6_0", 3, True), ("ps_5_0", 6, True))
        for profile, mask, is_bound in cases:
            self.write("a.hlsl", source % mask)
            self.run_command("-T", profile, "-spirv", "a.hlsl", "-Fo", "code")
            self.assertEqual(b"Lower" in self.read("code"), is_bound)

    def test_crossed_limits_fold_as_they_run(self) -> None:
        body = """d[0] = clamp(d[0], 8, 2); d[1] = clamp(0, 8, 2); d[2] = clamp(0u, 8u, 2u);
            d[3] = clamp(0.0, 2.5, 1.0); d[4] = clamp(3.0, 2.5, 1.0);"""
        self.assertEqual(self.values(FXC, [0] * 5, body), [2, 2, 2, 1, 1])
        self.assertEqual(self.values(DXC, [0] * 5, body), [2, 2, 2, 1, 1])

    def test_the_output_of_modf_widens_its_result(self) -> None:
        overloads = "int kind(float x) { return 1; } int kind(half x) { return 2; }"
        body = """half x = d[0], narrow; float wide;
            d[0] = kind(modf(x, narrow)); d[1] = kind(modf(x, wide));
            d[2] = kind(frexp(x, wide));"""
        for profile in (FXC, DXC):
            self.assertEqual(self.values(profile, [0] * 3, body, overloads), [2, 1, 1])

    def test_an_atomic_may_change_a_const_resource(self) -> None:
        before = "const RWStructuredBuffer<uint2> counts;"
        source = before + "[numthreads(1, 1, 1)] void main() { %s; }"
        self.write("a.hlsl", source % "InterlockedAdd(counts[0].y, 1)")
        self.assertIn("atomic_iadd", self.run_command("-T", FXC, "a.hlsl", "-Fc", "-").stdout)
        self.write("a.hlsl", source % "counts[0].y += 1")
        self.assertIn("read-only", self.errors("-T", FXC, "a.hlsl"))

    def test_an_enum_gives_way_in_select(self) -> None:
        body = "d[0] = -select(d[0] > 0, true, NONE);"
        self.assertEqual(self.values(DXC, [1], body, "enum Count { NONE };"), [-1])

    def test_a_constructor_converts_the_parts_that_it_assigns(self) -> None:
        body = """float2 a; int2 b; float c; uint4(b, a) = float4(d[0] / 2, 2, 3.5, 4);
            uint(c) = d[0] / 2; d[0] = b.x; d[1] = a.x; d[2] = c;"""
        self.assertEqual(self.values(FXC, [3, 0, 0], body), [1, 3, 1])

    def test_a_spread_scalar_takes_the_last_component(self) -> None:
        body = """float s, t = 10, u; float2x2 m = {1, 2, 3, d[0]};
            (float2x2)s = m; (float2x2)t += m; (float[2])u = (float[2])m[1];
            d[0] = s; d[1] = t; d[2] = u;"""
        self.assertEqual(self.values(FXC, [4, 0, 0], body), [4, 14, 4])

    def test_an_array_takes_its_size_from_any_aggregate(self) -> None:
        body = """float1x4 a[2] = {1, 2, 3, 4, 5, 6, 7, d[0]}; float2 b[] = a;
            d[0] = b[3].y + b[2].x;"""
        self.assertEqual(self.values(FXC, [8], body), [13])

    def test_a_name_in_parentheses_is_declared_with_dxc(self) -> None:
        before = "typedef float (T); T (twice)(T (x)) { return 2 * x; }"
        body = """float a = 1; { float(a); a = 2; } float (b[2]) = {3, 4}, ((c))[1] = {5};
            d[0] = a; d[1] = twice(b[1]) + c[0];"""
        self.assertEqual(self.values(DXC, [0, 0], body, before), [1, 13])
        body = "float a = 1; { float(a); a = 2; } d[0] = a;"
        self.assertEqual(self.values(FXC, [0], body), [2])

    def test_labels_inside_branches(self) -> None:
        before = """int trace(int n, bool c) {
            int t = 0;
            switch (n) {
            case 0: t = 1;
            case 1:
                t = t * 10 + 2;
                int kept;
                if (c) { kept = 3; t = t * 10 + kept; case 2: kept = 4; t = t * 10 + kept; }
                else if (n > 9) default: t = t * 10 + 5;
                else { t = t * 10 + 6; break; case 3: t = t * 10 + 7; }
                t = t * 10 + 8;
            case 4: t = t * 10 + 9;
            }
            return t;
        }"""
        body = "for (int i = 0; i < 8; i++) d[i] = trace(abs(d[i]) - 1, d[i] > 0);"
        self.assertEqual(
            self.values(DXC, [1, -1, 2, -3, 4, 5, 6, -11], body, before),
            [123489, 126, 23489, 489, 789, 9, 589, 589],
        )
