"""What a host sees of Direct3D bytecode. Every expected value is fxc's for the same source."""

import sys
from pathlib import Path

from command_case import CommandCase

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools"))
from judges.interfaces.container import Facts, facts_of  # noqa: E402

TRIANGLE = """[domain("tri")] [partitioning("integer")] [outputtopology("point")]
    [outputcontrolpoints(3)] [patchconstantfunc("patch")]"""


class InterfaceCase(CommandCase):
    def facts(self, flags: str, source: str) -> Facts:
        self.write("a.hlsl", source)
        self.run_command("-T", *flags.split(), "--validate", "a.hlsl", "-Fo", "a.dxbc")
        return facts_of(self.read("a.dxbc"))

    def all_of(self, kind: str, flags: str, source: str) -> dict[str, object]:
        facts = self.facts(flags, source).items()
        return {name.split(": ")[1]: value for name, value in facts if name.startswith(f"{kind}: ")}

    def pixel(self, declarations: str, value: str) -> str:
        return f"{declarations} float4 main() : SV_Target {{ return {value}; }}"


class SignatureTest(InterfaceCase):
    def places(self, side: str, flags: str, source: str) -> str:
        """As `A0=1.zw` for A0 in z and w of register 1."""
        found = []
        for name, place in self.all_of(f"{side} place", flags, source).items():
            assert isinstance(place, tuple)
            letters = "".join(letter for letter, bit in zip("xyzw", place[1]) if bit == "1")
            found.append(f"{name.split('@')[0]}={place[0]}.{letters}")
        return " ".join(found)

    def inputs(self, parameters: str, declarations: str = "") -> str:
        return self.places("input", "ps_5_0", f"{declarations} void main({parameters}) {{}}")

    def test_a_matrix_joins_registers_but_an_array_does_not(self) -> None:
        self.assertEqual(
            self.inputs("float2 a : A, float3 b : B, float1x2 m : M, float c : C"),
            "A0=0.xy C0=0.z M0=0.w B0=1.xyz M1=1.w",
        )
        self.assertEqual(
            self.inputs("float a[2] : A, float b[2] : B"), "A0=0.x A1=1.x B0=2.x B1=3.x"
        )

    def test_modifiers_keep_values_apart_as_they_are_written(self) -> None:
        self.assertEqual(
            self.inputs("sample float a : A, centroid sample float b : B, sample float c : C"),
            "A0=0.x C0=0.y B0=1.x",
        )

    def test_generated_values_have_their_own_register(self) -> None:
        self.assertEqual(
            self.inputs("uint a : A, bool f : SV_IsFrontFace, uint s : SV_SampleIndex, uint b : B"),
            "A0=0.x B0=0.y SV_IsFrontFace0=1.x SV_SampleIndex0=1.y",
        )
        source = """struct Out { uint a : A; uint id : SV_PrimitiveID; };
            [maxvertexcount(1)] void main(point float p[1] : P, inout PointStream<Out> s) {
                s.Append((Out)1); }"""
        self.assertEqual(self.places("output", "gs_4_0", source), "A0=0.x SV_PrimitiveID0=1.x")

    def test_the_fields_under_one_semantic_are_one_element_in_a_register(self) -> None:
        self.assertEqual(
            self.inputs("Pair pairs[2] : W", "struct Pair { float a; float b; };"),
            "W0=0.xy W2=1.xy",
        )

    def test_each_tessellation_factor_has_a_register(self) -> None:
        source = f"""struct Point {{ float4 p : P; }};
            struct Patch {{ float a : SV_TessFactor0; float b : SV_TessFactor1;
                float c : SV_TessFactor2; float i : SV_InsideTessFactor; float2 d : D; }};
            Patch patch() {{ return (Patch)1; }}
            {TRIANGLE} Point main(InputPatch<Point, 3> points) {{ return points[0]; }}"""
        self.assertEqual(
            self.places("patch", "hs_5_0", source),
            "SV_TessFactor0=0.x D0=0.yz SV_TessFactor1=1.x SV_TessFactor2=2.x "
            "SV_InsideTessFactor0=3.x",
        )

    def test_a_struct_of_system_values_starts_a_patch_register(self) -> None:
        source = """struct L { float2 at : SV_DomainLocation; }; [domain("isoline")]
            float4 main(float t[2] : SV_TessFactor, L l, float x : X) : SV_Position { return 0; }"""
        self.assertIn("X0=2.x", self.places("patch", "ds_5_0", source))

    def test_a_geometry_shader_may_pass_an_instance_late_before_5_0(self) -> None:
        source = """struct O { uint a : SV_PrimitiveID; uint b : SV_InstanceID; };
            [maxvertexcount(1)]
            void main(point float v[1] : A, inout PointStream<O> s) { s.Append((O)1); }"""
        self.assertIn("SV_InstanceID0=0.y", self.places("output", "gs_4_1", source))

    def test_a_primitive_may_be_an_array_in_one_function_of_a_hull_shader(self) -> None:
        source = f"""struct P {{ float e[3] : SV_TessFactor; float i : SV_InsideTessFactor; }};
            P patch(uint id : SV_PrimitiveID) {{ return (P)id; }}
            {TRIANGLE} float main(uint ids[3] : SV_PrimitiveID) : A {{ return ids[0]; }}"""
        self.assertEqual(self.places("input", "hs_5_0", source), "")

    def test_an_indexed_array_of_structs_is_read_in_part(self) -> None:
        source = """uint i; struct S { float2 x; };
            float main(S a[2] : A) : SV_Target { return a[i].x.y; }"""
        self.assertEqual(set(self.all_of("input use", "ps_5_0", source).values()), {"0100"})

    def test_a_geometry_shader_declares_only_what_it_indexes(self) -> None:
        source = """uint i; struct V { float3 a[4] : A; }; struct O { float b : B; };
            [maxvertexcount(1)]
            void main(line V v[2], inout PointStream<O> s) { s.Append((O)v[1].a[i].y); }"""
        self.assertIn("400005f 201022 2 0", self.all_of("declaration 95", "gs_5_0", source))

    def test_vface_joins_the_integers_before_it(self) -> None:
        source = "void main(uint a : A, float f : VFACE, uint s : SV_SampleIndex) {}"
        self.assertEqual(
            self.places("input", "ps_5_0 -Gec", source),
            "A0=0.x SV_IsFrontFace0=0.y SV_SampleIndex0=1.x",
        )

    def test_vface_may_not_join_a_register_before_the_last(self) -> None:
        self.write("a.hlsl", "void main(uint a : A, float4 b : B, float f : VFACE) {}")
        self.assertIn("before 'VFACE'", self.errors("-T", "ps_5_0", "-Gec", "a.hlsl"))

    def test_a_patch_function_may_declare_a_position_under_gec(self) -> None:
        source = f"""struct P {{ float e[3] : SV_TessFactor; float i : SV_InsideTessFactor; }};
            P patch(float4 unread : POSITION) {{ return (P)1; }}
            {TRIANGLE} float main() : A {{ return 1; }}"""
        self.assertEqual(self.places("input", "hs_5_0 -Gec", source), "")

    def test_a_hull_shader_without_a_result_passes_its_points_on(self) -> None:
        source = f"""struct P {{ float e[3] : SV_TessFactor; float i : SV_InsideTessFactor; }};
            struct V {{ float2 a : A; }}; P patch(OutputPatch<V, 3> o) {{ return (P)o[1].a.y; }}
            {TRIANGLE} void main(InputPatch<V, 3> i) {{}}"""
        self.assertEqual(self.all_of("input use", "hs_5_0", source), {"A0@0": "1100"})
        self.assertEqual(self.places("output", "hs_5_0", source), "A0=0.xy")
        self.write("a.hlsl", source.replace("InputPatch<V, 3>", "InputPatch<V, 2>"))
        self.assertIn("patch of 3 control points", self.errors("-T", "hs_5_0", "a.hlsl"))

    def test_a_distance_has_one_register_in_all_streams(self) -> None:
        source = """struct A { float c : SV_CullDistance; };
            struct B { float4 q : Q; float c : SV_CullDistance; }; [maxvertexcount(2)]
            void main(point float v[1] : V, inout PointStream<A> s, inout PointStream<B> t)
            { s.Append((A)1); t.Append((B)1); }"""
        self.write("a.hlsl", source)
        self.assertIn("same register in every stream", self.errors("-T", "gs_5_0", "a.hlsl"))

    def test_a_control_point_has_one_number(self) -> None:
        source = f"""struct P {{ float e[3] : SV_TessFactor; float i : SV_InsideTessFactor; }};
            P patch() {{ return (P)1; }}
            {TRIANGLE} float main(uint ids[2] : SV_OutputControlPointID) : A {{ return 1; }}"""
        self.write("a.hlsl", source)
        self.assertIn("has no index 1", self.errors("-T", "hs_5_0", "a.hlsl"))

    def test_clip_planes_become_distances(self) -> None:
        source = """float4 a, b, c, d, e;
            [clipplanes(a, b, c, d, e)] float4 main(float4 p : P) : SV_Position { return p; }"""
        self.assertEqual(
            self.places("output", "vs_4_0", source),
            "SV_Position0=0.xyzw SV_ClipDistance0=1.xyzw SV_ClipDistance1=2.x",
        )

    def test_a_stream_without_vertices_has_no_outputs(self) -> None:
        source = """struct Out { float a : A; };
            [maxvertexcount(1)] void main(point float p[1] : P, inout LineStream<Out> s) {
                s.RestartStrip(); }"""
        self.assertEqual(self.places("output", "gs_5_0", source), "")

    def test_only_the_components_that_are_touched_count_as_used(self) -> None:
        source = """void main(float4 rows[3] : R, uint i : I, out float4 t : T) {
            t.y = rows[i].z; }"""
        self.assertEqual(self.all_of("input use", "vs_5_0", source)["R1@0"], "0010")
        self.assertEqual(self.all_of("output use", "vs_5_0", source)["T0@0"], "1011")

    def test_ten_bits_are_a_precision_of_their_own(self) -> None:
        source = "void main(min10float a : A, min16float b : B) {}"
        types = self.all_of("input type", "ps_4_0", source)
        self.assertEqual(types, {"A0@0": (0, 3, 2), "B0@0": (0, 3, 1)})


class RegisterTest(InterfaceCase):
    def registers(self, flags: str, declarations: str, value: str) -> str:
        bindings = self.all_of("binding", flags, self.pixel(declarations, value))
        return " ".join(
            f"{name.split('#')[0]}={slot[0]}"
            for name, slot in bindings.items()
            if isinstance(slot, tuple)
        )

    def test_an_unused_register_is_reserved_only_before_5_1(self) -> None:
        declarations = "Texture2D idle : register(t0); Texture2D image;"
        self.assertEqual(self.registers("ps_5_0", declarations, "image.Load(0)"), "image=1")
        self.assertEqual(self.registers("ps_5_1", declarations, "image.Load(0)"), "image=0")

    def test_a_struct_has_two_groups_of_samplers(self) -> None:
        declarations = """Texture2D t;
            struct S { SamplerComparisonState a; SamplerState b; SamplerComparisonState c[2]; };
            S s;"""
        value = "t.Sample(s.b, 0) + t.SampleCmp(s.c[1], 0, 0)"
        self.assertEqual(self.registers("ps_5_0", declarations, value), "s.c[1]=2 s.b=3 t=0")
        source = self.pixel(declarations.replace("b; ", "b; float k; "), f"{value} + s.k")
        objects = self.all_of("variable's objects", "ps_5_0", source)
        self.assertEqual(objects, {"$Globals/s": [0xFFFFFFFF, 0, 0, 4]})

    def test_a_parameter_with_another_class_of_register_comes_last(self) -> None:
        source = """Texture2D a;
            float4 main(uniform Texture2D b : register(s4)) : SV_Target
            { return a.Load(0) + b.Load(0); }"""
        self.assertEqual(self.all_of("binding", "ps_5_0", source), {"a#2": (0, 1), "$b#2": (1, 1)})

    def test_a_tbuffer_comes_before_textures_and_in_5_1_after_them(self) -> None:
        declarations = "Texture2D a; tbuffer T { float4 k; }; Texture2D b;"
        value = "a.Load(0) + k + b.Load(0)"
        self.assertEqual(self.registers("ps_5_0", declarations, value), "T=0 a=1 b=2")
        self.assertEqual(self.registers("ps_5_1", declarations, value), "a=0 b=1 T=2")

    def test_in_5_1_an_array_whose_first_element_is_unused_comes_late(self) -> None:
        self.assertEqual(
            self.registers("ps_5_1", "Texture2D a[3], b;", "a[2].Load(0) + b.Load(0)"), "b=0 a=1"
        )

    def test_samplers_go_by_their_declared_length(self) -> None:
        declarations = "Texture2D t; SamplerState a[2], b[3];"
        value = "t.Sample(a[1], 0) + t.Sample(b[0], 0)"
        self.assertEqual(self.registers("ps_4_0", declarations, value), "b=0 a=1 t=0")

    def test_unused_elements_may_lie_over_other_resources(self) -> None:
        declarations = "Texture2D a[3] : register(t0); Texture2D b : register(t1);"
        value = "a[2].Load(0) + b.Load(0)"
        self.assertEqual(self.registers("ps_5_0", declarations, value), "b=1 a[2]=2")

    def test_a_texture_ignores_a_sampler_register(self) -> None:
        declaration = "Texture2D t : register(s4);"
        self.assertEqual(self.registers("ps_5_0", declaration, "t.Load(0)"), "t=0")

    def test_the_texture_of_an_old_sampler_takes_only_a_texture_register(self) -> None:
        declarations = "sampler2D a : register(s2); sampler2D b : register(s3) : register(t5);"
        self.assertEqual(
            self.registers("ps_4_0 -Gec", declarations, "tex2D(a, 0) + tex2D(b, 0)"),
            "a=2 b=3 a=0 b=5",
        )


class ReflectionTest(InterfaceCase):
    def offsets(self, declarations: str, value: str, profile: str = "ps_5_0") -> str:
        variables = self.all_of("variable", profile, self.pixel(declarations, value))
        return " ".join(
            f"{name.split('/')[1]}={place[1]}"
            for name, place in variables.items()
            if isinstance(place, tuple)
        )

    def test_a_change_of_precision_starts_a_register(self) -> None:
        members = "float a; min16float b; min16int c; min10float d; float e;"
        self.assertEqual(self.offsets(members, "a"), "a=0 b=16 c=20 d=32 e=48")
        self.assertEqual(self.offsets("min16float a : register(c1); float b;", "b"), "a=16 b=32")

    def test_the_precision_after_registers_is_that_of_the_last(self) -> None:
        members = "min16float b : register(c5); float c : register(c1); float a;"
        self.assertEqual(self.offsets(members, "a"), "b=80 c=16 a=84")

    def test_in_5_1_a_register_mixes_all_precisions(self) -> None:
        members = "struct S { float x; min16float y; }; float b : register(c1); S s; float a;"
        self.assertEqual(self.offsets(members, "a"), "b=16 s=32 a=64")
        self.assertEqual(self.offsets(members, "a", "ps_5_1"), "b=16 s=32 a=40")

    def test_members_of_different_precisions_may_overlap(self) -> None:
        block = "cbuffer C { float4 a : packoffset(c0); double b : packoffset(c0); };"
        self.assertEqual(self.offsets(block, "a"), "a=0 b=0")

    def test_an_empty_last_member_ends_a_register(self) -> None:
        for last in ("Texture2D t[1];", "E e;"):
            members = f"struct E {{}}; struct H {{ float f; {last} }}; H h[2]; float a;"
            self.assertEqual(self.offsets(members, "a"), "h=0 a=32")

    def test_an_index_into_one_element_is_not_read(self) -> None:
        for table in ("float4 a[1];", "row_major float1x4 a;"):
            source = self.pixel(f"{table} cbuffer C {{ uint i; }};", "a[i]")
            self.assertEqual(self.facts("ps_5_0", source)["buffer order: all"], ["$Globals"])

    def test_packoffset_moves_doubles_to_where_they_fit(self) -> None:
        block = "cbuffer C { double a : packoffset(c1.y); double2 b : packoffset(c2.z); };"
        self.assertEqual(self.offsets(block, "(float)(a + b.x)"), "a=24 b=48")

    def test_an_array_of_objects_ends_a_register(self) -> None:
        members = "float a; Texture2D t[2]; float b; Texture2D u; float c;"
        self.assertEqual(self.offsets(members, "a"), "a=0 b=16 c=20")

    def test_uniforms_with_registers_come_first(self) -> None:
        members = "float a; float b : register(s0); float c : register(c3);"
        self.assertEqual(self.offsets(members, "a"), "b=0 c=48 a=52")

    def test_a_member_may_lie_in_the_padding_of_an_array(self) -> None:
        block = "cbuffer C { float a[2] : packoffset(c0); float b : packoffset(c0.y); };"
        self.assertEqual(self.offsets(block, "a[1] + b"), "a=0 b=4")

    def test_defaults(self) -> None:
        source = self.pixel("bool on = true; int2x2 m = {1, 2, 3, 4};", "on")
        self.assertEqual(
            self.all_of("default", "ps_5_0", source),
            {
                "$Globals/on": "ffffffff",
                "$Globals/m": "01000000 02000000 00000000 00000000 03000000 04000000",
            },
        )

    def test_types_are_named_as_the_source_spells_them(self) -> None:
        declarations = """typedef float4 Colour;
            namespace scene { struct Base { uint k; }; Colour tint; }
            struct Light : scene::Base { vector<float, 2> cone; };
            Light light;
            StructuredBuffer<vector<int, 2> > pairs;"""
        self.assertEqual(
            self.all_of("type name", "ps_5_0", self.pixel(declarations, "light.k + pairs[0].x")),
            {
                "$Globals/scene::tint": "Colour",
                "$Globals/light": "Light",
                "$Globals/light.$super": "scene::Base",
                "$Globals/light.$super.k": "dword",
                "$Globals/light.cone": "<anonymous>",
                "pairs/$Element": "<anonymous>",
            },
        )

    def test_resources_are_named_with_their_scope(self) -> None:
        source = """namespace scene { Texture2D sky; }
            float4 main(uniform Texture2D own) : SV_Target {
                return scene::sky.Load(0) + own.Load(0); }"""
        self.assertEqual(list(self.all_of("binding", "ps_5_0", source)), ["scene::sky#2", "$own#2"])

    def test_structured_buffers_are_listed_by_binding(self) -> None:
        declarations = "RWStructuredBuffer<float> a; StructuredBuffer<float> b[2];"
        facts = self.facts("ps_5_0", self.pixel(declarations, "a[0] + b[1][0]"))
        self.assertEqual(facts["buffer order: all"], ["b[1]", "a"])

    def test_packoffset_sets_no_flag(self) -> None:
        source = self.pixel("cbuffer C { float4 a : packoffset(c1); };", "a")
        facts = self.facts("ps_5_0", source)
        self.assertEqual((facts["buffer: C"], facts["variable flags: C/a"]), ((32, 0, 0), 2))


class FeatureTest(InterfaceCase):
    def features(self, profile: str, source: str) -> object:
        return self.facts(profile, source).get("features: all")

    def test_inner_coverage_counts_once_it_is_declared(self) -> None:
        source = "void main(uint c : SV_InnerCoverage) {}"
        self.assertEqual(self.features("ps_5_0", source), "0x400")

    def test_minimum_precision_counts_where_it_is_read(self) -> None:
        self.assertEqual(self.features("ps_4_0", self.pixel("min16float a; float b;", "a")), "0x10")
        self.assertIsNone(self.features("ps_4_0", self.pixel("min16float a; float b;", "b")))

    def test_minimum_precision_does_not_count_where_it_is_only_stored(self) -> None:
        source = "RWBuffer<min16float> u; void main(float x : X) {{ u[0] = {}; }}"
        self.assertIsNone(self.features("ps_5_0", source.format("x")))
        self.assertEqual(self.features("ps_5_0", source.format("0")), "0x10")

    def test_in_5_1_a_range_without_a_bound_counts_by_its_first_element(self) -> None:
        source = "RWBuffer<float> u[]; float main() : SV_Target7 {{ return u[{}][0]; }}"
        self.assertIsNone(self.features("ps_5_1", source.format(1)))
        self.assertEqual(self.features("ps_5_1", source.format(0)), "0x8")

    def test_msad4_is_an_extension(self) -> None:
        source = self.pixel("uint4 u;", "msad4(u.x, u.yz, u)")
        self.assertEqual(self.features("ps_5_0", source), "0x40")

    def test_in_5_1_ranges_and_render_targets_share_eight_slots(self) -> None:
        source = "RWBuffer<float> u : register(u9); float main() : SV_Target{} {{ return u[0]; }}"
        self.assertIsNone(self.features("ps_5_1", source.format(6)))
        self.assertEqual(self.features("ps_5_1", source.format(7)), "0x8")


class ExceptionTest(InterfaceCase):
    def test_zpr_does_not_reach_a_bare_matrix_in_a_buffer(self) -> None:
        source = self.pixel("StructuredBuffer<float2x3> b;", "b[0][1].xyzz")
        self.assertEqual(
            self.all_of("type", "ps_5_0 -Zpr", source), self.all_of("type", "ps_5_0", source)
        )

    def test_the_order_of_a_buffers_matrices_through_a_typedef(self) -> None:
        def is_by_rows(flags: str, order: str, sizes: str = "") -> bool:
            declarations = f"typedef {order} float2x2 M{sizes}; StructuredBuffer<M> b;"
            self.write("a.hlsl", self.pixel(declarations, f"b[0]{sizes and '[0]'}[0][1]"))
            # SPIR-V calls HLSL's rows columns.
            return "ColMajor" in self.run_command("-spirv", "-T", *flags.split(), "a.hlsl").stdout

        self.assertTrue(is_by_rows("ps_5_0 -Zpr", ""))
        self.assertTrue(is_by_rows("ps_5_0 -Zpr", "row_major", "[1]"))
        self.assertFalse(is_by_rows("ps_5_0 -Zpr", "column_major"))
        self.assertFalse(is_by_rows("ps_6_0", "row_major", "[1]"))
        self.assertTrue(is_by_rows("ps_6_0 -Zpr", "column_major", "[1]"))

    def test_an_array_of_constant_buffers_ends_no_register(self) -> None:
        for kind, offset in (("ConstantBuffer", 4), ("StructuredBuffer", 16)):
            source = self.pixel(f"struct S {{ int m; }}; int a; {kind}<S> r[2]; int b;", "a + b")
            found = self.all_of("variable", "ps_5_1", source)
            self.assertEqual(found["$Globals/b"], (1, offset, 4))

    def test_what_follows_constants_with_registers(self) -> None:
        source = self.pixel("float a : register(c9); float k[2]; float b : register(c3);", "k[1]")
        for profile, offset in (("ps_5_0", 160), ("ps_5_1", 64)):
            found = self.all_of("variable", profile, source)
            self.assertEqual(found["$Globals/k"], (2, offset, 20))

    def test_a_space_beside_a_profile_is_dropped_before_5_1(self) -> None:
        spaced, plain = (
            self.facts("ps_5_0", self.pixel(f"Buffer<float> b : register({place});", "b[0]"))
            for place in ("ps, t1, space1", "t1")
        )
        self.assertEqual(spaced, plain)

    def test_the_highest_maximum_factor_is_declared_too(self) -> None:
        source = f"""struct P {{ float e[3] : SV_TessFactor; float i : SV_InsideTessFactor; }};
            P patch() {{ return (P)1; }} {TRIANGLE} ATTRIBUTE float main() : A {{ return 1; }}"""
        plain, real, whole = (
            self.facts("hs_5_0", source.replace("ATTRIBUTE", attribute))
            for attribute in ("", "[maxtessfactor(64.0)]", "[maxtessfactor(100)]")
        )
        self.assertNotEqual(real, plain)
        self.assertEqual(whole, plain)
