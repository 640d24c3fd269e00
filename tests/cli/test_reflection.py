"""The JSON that --reflect writes."""

from reflection_case import Json, ReflectionCase


class ReflectionTest(ReflectionCase):
    def test_a_member_in_source_terms(self) -> None:
        source = """
            cbuffer Look {
                float idle;
                half2 tints[2] : TINT <float2 range = {0, 1.5};> = {1, 2, 3, 0.1};
            }
            float2 main() : SV_Target { return tints[1]; }"""
        vector: Json = {"kind": "vector", "name": "half2", "size": 8, "scalar": "float"}
        expected = {
            "name": "tints",
            "semantic": "TINT",
            "offset": 16,
            "used": True,
            "type": {
                "kind": "array",
                "size": 24,
                "count": 2,
                "stride": 16,
                "element": {**vector, "rows": 1, "columns": 2},
            },
            "default": [1, 2, 3, 0.1],
            "annotations": {"range": [0, 1.5]},
        }
        for flags in ("-T ps_5_0", "-T ps_5_0 -spirv -fvk-use-dx-layout"):
            look = self.resources(source, flags)["Look"]
            self.assertEqual((look["kind"], look["size"]), ("constant_buffer", 48))
            self.assertFalse(look["type"]["members"][0]["used"])
            self.assertEqual(look["type"]["members"][1], expected)

    def test_resources_and_the_entry_point(self) -> None:
        source = """
            struct Push { uint n; };
            [[vk::push_constant]] Push push;
            [[vk::constant_id(3)]] const int steps = -2;
            RWTexture2DArray<float2> image[2] : register(u1, space2);
            SamplerComparisonState shadow;
            [numthreads(8, 4, 1)] void main(uint3 id : SV_DispatchThreadID) {
                image[1][id] = push.n * steps;
            }"""
        reflection = self.reflect(source, "-T cs_6_0 -spirv")
        self.assertEqual((reflection["version"], reflection["target"]), (1, "spirv"))
        entry = reflection["entry_points"][0]
        self.assertEqual((entry["stage"], entry["group_size"]), ("compute", [8, 4, 1]))
        self.assertEqual(entry["inputs"][0]["system_value"], "SV_DispatchThreadID")
        push, image, shadow = reflection["resources"]
        self.assertEqual((push["kind"], push["size"]), ("push_constants", 4))
        self.assertNotIn("binding", push)
        self.assertEqual(image.pop("type")["name"], "float2")
        self.assertEqual(
            image,
            {
                "name": "image",
                "kind": "texture",
                "dimension": "2d",
                "writable": True,
                "layered": True,
                "used": True,
                "class": "u",
                "binding": 1,
                "space": 2,
                "count": 2,
            },
        )
        self.assertEqual((shadow["comparison"], shadow["used"]), (True, False))
        steps = reflection["specializations"][0]
        self.assertEqual((steps["id"], steps["default"]), (3, [-2]))

    def test_text_stays_text(self) -> None:
        source = r"""
            float x <string note = "a\"b\\c\n\xff é";> = 1.#INF;
            float main() : SV_Target { return x; }"""
        member = self.resources(source, "-T ps_5_0")["$Globals"]["type"]["members"][0]
        self.assertEqual(member["annotations"], {"note": 'a"b\\c\n\xff é'})
        self.assertEqual(member["default"], ["inf"])
