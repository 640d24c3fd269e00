"""What `refract lsp` answers, on a copy of the project in tests/cli/editor."""

import json
import re
import shutil
import sys
from pathlib import Path
from typing import Any

from command_case import PROJECT, REFRACT, CommandCase

sys.path.insert(0, str(PROJECT / "tools"))
from testing.editor import Editor, Refusal, apply_edits, path_of, read_text, text_in  # noqa: E402

MESH, HEADER, BLUR = "mesh.hlsl", "lib/lighting.hlsli", "blur.frag"
PAINT, VARNISH = "mix/Paint.sdsl", "mix/Varnish.sdsl"


class ServerCase(CommandCase):
    """A `|` in the text that names a place is the cursor."""

    def setUp(self) -> None:
        super().setUp()
        self.folder = self.folder.resolve()
        shutil.copytree(PROJECT / "tests/cli/editor", self.folder, dirs_exist_ok=True)
        self.editor = self.enterContext(Editor(REFRACT, self.folder))

    def open(self, name: str, text: str | None = None) -> Path:
        path = self.folder / name
        if text is not None or path not in self.editor.texts:
            self.editor.open(path, text)
        return path

    def ask(self, method: str, name: str, place: str = "|", **more: Any) -> Any:
        path = self.open(name)
        index = self.editor.texts[path].index(place.replace("|", "")) + place.index("|")
        return self.editor.ask(method, path, index, **more)

    def replace(self, name: str, old: str, new: str) -> None:
        path = self.open(name)
        start = self.editor.texts[path].index(old)
        self.editor.edit(path, start, start + len(old), new.replace("|", ""))

    def problems(self, name: str, anew: bool = False) -> list[tuple[str, str]]:
        path = self.open(name)
        found = self.editor.diagnostics(path, anew)
        return [(text_in(self.editor.texts[path], d["range"]), d["message"]) for d in found]

    def hover(self, name: str, place: str) -> str:
        return str(self.ask("hover", name, place)["contents"]["value"]).replace("\\", "")

    def ask_while_typing(self, method: str, name: str, old: str, new: str) -> Any:
        path = self.open(name)
        start = self.editor.texts[path].index(old)
        self.replace(name, old, new)
        answer = self.editor.ask(method, path, start + new.index("|"))
        self.editor.edit(path, start, start + len(new) - 1, old)
        return answer

    def offers(self, name: str, old: str, new: str) -> list[str]:
        items = self.ask_while_typing("completion", name, old, new)["items"]
        return [item["label"] for item in items]

    def signatures(self, name: str, old: str, new: str) -> tuple[str, str]:
        """The active signature and parameter."""
        found = self.ask_while_typing("signatureHelp", name, old, new)
        active = found["signatures"][found["activeSignature"]]
        start, end = active["parameters"][found["activeParameter"]]["label"]
        return active["label"], active["label"][start:end]

    def spell(self, location: Any) -> str:
        path = path_of(location["uri"])
        text = self.editor.texts.get(path) or read_text(path)
        line = location["range"]["start"]["line"] + 1
        return f"{path.name}:{line}:{text_in(text, location['range'])}"

    def definition(self, name: str, place: str) -> str:
        return self.spell(self.ask("definition", name, place))

    def references(self, name: str, place: str) -> list[str]:
        found = self.ask("references", name, place, context={"includeDeclaration": True})
        return [self.spell(location).rpartition(":")[0] for location in found]

    def renamed(self, name: str, place: str, new: str) -> dict[str, str]:
        changes = self.ask("rename", name, place, newName=new)["changes"]
        paths = {path_of(uri): edits for uri, edits in changes.items()}
        return {
            str(path.relative_to(self.folder)): apply_edits(
                self.editor.texts.get(path) or read_text(path), edits
            )
            for path, edits in paths.items()
        }


class DiagnosticsTest(ServerCase):
    def test_the_project_has_no_errors(self) -> None:
        for name in (HEADER, MESH, BLUR, PAINT, VARNISH):
            self.assertEqual(self.problems(name), [], name)

    def test_an_error_comes_and_goes_in_utf16_columns(self) -> None:
        self.replace(MESH, "shade(input.normal)", "shade(input.nromal)")
        [(text, message)] = self.problems(MESH)
        self.assertEqual(text, "nromal")
        self.assertIn("did you mean 'normal'", message)
        self.replace(MESH, "nromal", "normal")
        self.assertEqual(self.problems(MESH), [])

    def test_a_warning_covers_its_expression(self) -> None:
        self.replace(MESH, "= shade(input.normal)", "= input.normal * 2")
        self.assertEqual(self.problems(MESH)[0][0], "input.normal * 2")
        self.assertEqual(self.editor.diagnostics(self.open(MESH))[0]["severity"], 2)

    def test_errors_of_the_back_end_are_shown(self) -> None:
        self.replace(MESH, "SamplerState", "Texture2D b : register(t3); SamplerState")
        self.replace(MESH, "* SCALED(total)", "* b[uint2(0, 0)]")
        self.assertRegex(self.problems(MESH)[0][1], "overlap|already")

    def test_a_header_is_checked_inside_its_includer(self) -> None:
        self.assertEqual(self.problems(MESH), [])
        self.replace(HEADER, "light.intensity", "light.power")
        self.assertEqual(self.problems(HEADER)[0][0], "power")
        [(text, message)] = self.problems(MESH, anew=True)
        self.assertEqual(text, '"lighting.hlsli"')
        self.assertIn("lighting.hlsli: 'Light' has no member 'power'", message)
        self.editor.close(self.open(HEADER))
        self.assertEqual(self.problems(MESH, anew=True), [])

    def test_opening_finds_the_job_that_fails(self) -> None:
        self.write(MESH, self.text(MESH).replace("position *=", "missing *="))
        self.assertEqual(self.problems(MESH)[0][0], "missing")
        self.assertIn("vertex_main", self.ask("refract/jobs", MESH)["current"])

    def test_line_directives_do_not_move_errors(self) -> None:
        self.open("new.hlsl", '#line 90 "other"\r\nfloat f() { return nope; }\r\n')
        self.assertEqual(self.problems("new.hlsl")[0][0], "nope")

    def test_glsl_and_sdsl(self) -> None:
        self.replace(BLUR, "settings.radius", "settings.size")
        self.assertEqual(self.problems(BLUR)[0][0], "size")
        self.assertEqual(self.problems(VARNISH), [])
        self.replace(PAINT, "float Gloss;", "")
        self.assertEqual(self.problems(PAINT)[0][0], "Gloss")
        self.assertEqual(self.problems(VARNISH, anew=True)[0][0], "Gloss")


class ProjectTest(ServerCase):
    def test_shadertoolsconfig(self) -> None:
        settings = {
            "hlsl.preprocessorDefinitions": {"SIZE": 3, "OUTER": "1"},
            "hlsl.additionalIncludeDirectories": ["first"],
            "hlsl.virtualDirectoryMappings": {"/Engine": "engine", "Packages/core": "core"},
        }
        self.write("game/shadertoolsconfig.json", "// A comment.\n" + json.dumps(settings))
        inner = {"hlsl.preprocessorDefinitions": {"SIZE": 4}, "refract.arguments": ["-Tlib_6_3"]}
        self.write("game/src/shadertoolsconfig.json", json.dumps(inner))
        self.write("game/first/x.h", "static const int X = 1;")
        self.write("game/src/deep/x.h", "#error not this one")
        self.write("game/engine/y.ush", "static const int Y = 1;")
        self.write("game/core/z.hlsl", "static const int Z = 1;")
        self.open(
            "game/src/a.hlsl",
            '#include "X.h"\n#include "/Engine/y.ush"\n#include "Packages/core/z.hlsl"\n'
            '_Static_assert(X + Y + Z + OUTER + __SHADER_TARGET_MINOR == SIZE + 3, "");\n',
        )
        self.assertEqual(self.problems("game/src/a.hlsl"), [])
        self.assertEqual(self.offers("game/src/a.hlsl", "/Engine/y.ush", "/Engine/|?"), ["y.ush"])

    def test_without_flags_the_dialect_and_the_includes_are_found(self) -> None:
        self.write("far/away/util.fxh", "float4 fetch(sampler2D s) { return tex2D(s, 0); }")
        self.open("old.fx", '#include "away/util.fxh"\nfloat4 f(sampler2D s) { return fetch(s); }')
        self.open("half.hlsl", "float16_t f() { return 1; }")
        self.open("stage.glsl", "#version 450\nvoid main() { gl_Position = vec4(0); }")
        for name in ("old.fx", "half.hlsl", "stage.glsl"):
            self.assertEqual(self.problems(name), [], name)

    def test_without_a_workspace(self) -> None:
        with Editor(REFRACT, None) as editor:
            editor.open(self.folder / HEADER)
            self.assertEqual(editor.diagnostics(self.folder / HEADER), [])

    def test_a_changed_batch_file_is_read_again(self) -> None:
        self.assertEqual(self.problems(MESH), [])
        self.write("shaders.batch", "-Tps_6_0 -Epixel_main -Ilib mesh.hlsl\n-T nonsense a.hlsl\n")
        event = {"uri": (self.folder / "shaders.batch").as_uri(), "type": 2}
        self.editor.notify("workspace/didChangeWatchedFiles", {"changes": [event]})
        self.assertIn("LIGHT_COUNT", self.problems(MESH, anew=True)[0][1])
        self.assertIn("unknown profile 'nonsense'", "".join(self.editor.warnings))

    def test_a_chosen_job_changes_the_inactive_lines(self) -> None:
        [region] = self.ask("refract/inactiveRegions", MESH)
        self.assertRegex(text_in(self.text(MESH), region), r"^    position \*=.*\n$")
        self.ask("refract/chooseJob", MESH, job=self.ask("refract/jobs", MESH)["jobs"][1])
        self.assertEqual(self.ask("refract/inactiveRegions", MESH), [])
        self.assertRaises(Refusal, self.ask, "refract/chooseJob", MESH, job="none")

    def test_a_header_in_another_encoding(self) -> None:
        self.write("wide.h", "/* é */ static const int WIDE = 1;".encode("utf-16"))
        self.open("new.hlsl", '#include "wide.h"\nint f() { return WIDE; }')
        self.assertEqual(self.definition("new.hlsl", "WI|DE"), "wide.h:1:WIDE")

    def test_listings(self) -> None:
        self.assertIn("dx.op.sample", self.ask("refract/listing", MESH)["code"])
        as_metal = self.ask("refract/listing", MESH, arguments=["--target", "msl"])
        self.assertIn("metal", as_metal["code"])
        self.assertIn("dx.op.storeOutput", self.ask("refract/listing", "a.hlsl")["code"])
        self.assertIn("OpImageSampleImplicitLod", self.ask("refract/listing", BLUR)["code"])
        self.assertRegex(self.ask("refract/listing", VARNISH)["code"], "(?s)vs_5_0.*ps_5_0")
        self.replace(BLUR, "TAPS;", "TIPS;")
        self.assertIn("TIPS", self.ask("refract/listing", BLUR)["messages"])

    def test_bad_messages_get_errors(self) -> None:
        for body, code in ((b"{", -32700), (b'{"id": "a"}', -32600), (b"[1]", -32600)):
            self.editor.send_bytes(body)
            self.assertEqual(self.editor.receive()["error"]["code"], code)
        self.assertRaisesRegex(Refusal, "no such method", self.editor.request, "nothing", {})
        self.assertRaisesRegex(Refusal, "document", self.editor.request, "textDocument/hover", {})
        self.assertIn("takes no argument", self.errors("lsp", "--port"))


class HoverTest(ServerCase):
    def test_hlsl(self) -> None:
        for place, expected in {
            "+= sh|ade": "(?s)float shade.Light light, float3 normal.*Lambert.*shade.float3 normal",
            "float4(ti|nt": "(?s)float3 tint.*offset 4 in Lights, 12 bytes",
            "alb|edo.": "(?s)Texture2D<float4> albedo.*register t3, space 0",
            "Sam|ple(": r"float4 Sample\(SamplerState sampler, float2 location, \[int2 offset",
            "* SCA|LED": r"#define SCALED\(value\) \(\(value\) \* EXPOSURE\)",
            "< LIGHT|_COUNT": "#define LIGHT_COUNT 2",
            "(Vary|ings input": r"struct Varyings \{\n    float4 position : SV_Position;",
            "tot|al +=": "float total",
        }.items():
            self.assertRegex(self.hover(MESH, place), expected)
        for place, expected in {
            ", U|P": r"static const float3 UP = \(0, 2, 0\)",
            "light.dir|ection": "(?s)offset 0 in Light.*Towards the light",
            "light.int|ensity": "offset 12 in Light",
            "* EXP|OSURE": "The strength of all light",
            "cbuffer Li|ghts": "register b1, space 0, 48 bytes",
            "sat|urate": r"(?s)TN saturate\(TN x\).*from 0 to 1.*T is float",
        }.items():
            self.assertRegex(self.hover(HEADER, place), expected)
        self.assertIsNone(self.ask("hover", MESH, "/* |é"))
        self.assertIsNone(self.ask("hover", MESH, "ret|urn"))

    def test_glsl(self) -> None:
        for place, expected in {
            "< TA|PS": "const int TAPS = 5",
            "(im|age": "(?s)uniform sampler2D image.*binding 2, set 1",
            "settings.dir|ection": "offset 8 in Settings",
            "+= t|ap": "(?s)vec4 tap.float distance.*One sample",
            "gl_Frag|Coord": "in vec4 gl_FragCoord",
            "gl_FragCoord.|w": "float w",
        }.items():
            self.assertRegex(self.hover(BLUR, place), expected)

    def test_sdsl(self) -> None:
        self.assertRegex(self.hover(VARNISH, "streams.Co|lor"), "(?s)stream float4 Color.*surface")
        self.assertIn("shader Paint", self.hover(VARNISH, ": Pa|int"))


class NavigationTest(ServerCase):
    def test_definitions(self) -> None:
        for name, place, expected in (
            (MESH, "+= sh|ade", "lighting.hlsli:20:shade"),
            (MESH, "= sh|ade(input", "lighting.hlsli:25:shade"),
            (MESH, "SCALED(to|tal)", "mesh.hlsl:24:total"),
            (MESH, "SCA|LED(total)", "lighting.hlsli:4:SCALED"),
            (MESH, "lights[0].int|ensity", "lighting.hlsli:8:intensity"),
            (MESH, '"light|ing', "lighting.hlsli:1:"),
            (HEADER, "((val|ue)", "lighting.hlsli:4:value"),
            (HEADER, "* EXP|OSURE", "lighting.hlsli:3:EXPOSURE"),
            (BLUR, "+= t|ap", "blur.frag:22:tap"),
            (VARNISH, "base.Com|pute", "Paint.sdsl:8:Compute"),
            (VARNISH, "= Com|pute", "Varnish.sdsl:5:Compute"),
            (VARNISH, "streams.Co|lor", "Paint.sdsl:4:Color"),
            (VARNISH, "+ un|der", "Varnish.sdsl:3:under"),
            (VARNISH, "compose Pa|int", "Paint.sdsl:1:Paint"),
        ):
            self.assertEqual(self.definition(name, place), expected, place)
        self.assertIsNone(self.ask("definition", HEADER, "sat|urate"))

    def test_definitions_in_templates(self) -> None:
        self.open(
            "new.hlsl",
            "template <typename T>\nT used(T a) { return a; }\n"
            "template <typename U>\nU unused(U b) { U c = b; return c; }\n"
            "float f() { return used(1.0f); }\n",
        )
        self.assertEqual(self.definition("new.hlsl", "(|T a"), "new.hlsl:1:T")
        self.assertEqual(self.definition("new.hlsl", "return |c"), "new.hlsl:4:c")
        self.assertEqual(self.definition("new.hlsl", "return us|ed"), "new.hlsl:2:used")

    def test_definitions_in_a_class_that_needs_arguments(self) -> None:
        self.open("A.sdsl", "shader A<MemberName N> : Varnish { float f() { return Gloss.N; } };")
        self.assertEqual(self.definition("A.sdsl", "Gl|oss"), "Paint.sdsl:6:Gloss")

    def test_every_word_of_unusual_syntax_has_a_meaning(self) -> None:
        path = self.open(
            "new.hlsl",
            "#define OF(x) x##_size\n#if UNSET\nint a_size;\n#endif\nstatic int a_size;\n"
            "struct [raypayload] P { float t : read(caller) : write(miss); };\n"
            "[[vk::binding(0)]] RWBuffer<int> b : register(u0, space1);\n#define N 1\n"
            "[numthreads(N, 1, 1)] void f() { RayDesc r; r.TMin = b[OF(a)].x; }\n"
            "#define AT(place)\nfloat g AT(c0);\n",
        )
        words = re.findall(r"(?<![#\w])[A-Za-z]\w*", self.editor.texts[path])
        tokens = [text for _, text, kind, _ in self.editor.tokens(path) if kind != "comment"]
        self.assertEqual(tokens, words[:4] + words[6:])
        self.assertEqual(self.definition("new.hlsl", "OF(|a)"), "new.hlsl:5:a_size")

    def test_half_written_text_still_has_definitions(self) -> None:
        self.replace(MESH, "SamplerState smooth;", '#include "missing.h"\n#error not yet')
        self.replace(MESH, "float4(tint, 1) * SCALED(total);\n}", "float4(tint,")
        self.assertEqual(self.definition(MESH, "float4(ti|nt"), "lighting.hlsli:13:tint")

    def test_references_reach_files_that_are_not_open(self) -> None:
        self.write("other.hlsl", '#define LIGHT_COUNT 1\n#include "lib/lighting.hlsli"\n'
                   "float f() { return shade(UP); }\n")
        self.write("unrelated.hlsl", "float shade(float3 x) { return 0; }")
        self.assertEqual(
            self.references(MESH, "= sh|ade(input"),
            ["lighting.hlsli:25", "mesh.hlsl:24", "other.hlsl:3"],
        )
        self.assertEqual(self.references(PAINT, "float Gl|oss")[-1], "Varnish.sdsl:5")
        self.assertEqual(len(self.ask("documentHighlight", MESH, "float to|tal")), 3)

    def test_renaming_leaves_the_code_of_every_job(self) -> None:
        def build() -> list[str]:
            common = ["-spirv", "-I", "lib", "-DLIGHT_COUNT=2", MESH]
            jobs = ["-Tps_6_0 -Epixel_main", "-Tvs_6_0 -Evertex_main -DSKINNED"]
            return [self.run_command(*common, *job.split()).stdout for job in jobs]

        before = build()
        for word, place in (
            ("shade", "float sh|ade"),
            ("intensity", "float int|ensity"),
            ("EXPOSURE", "define EXP|OSURE"),
        ):
            changed = self.renamed(HEADER, place, "renamed")
            self.assertEqual(set(changed), {HEADER, MESH})
            for name, text in changed.items():
                self.assertNotIn(word, text)
                self.write(name, text)
            self.assertEqual([code.replace("renamed", word) for code in build()], before)
            shutil.copytree(PROJECT / "tests/cli/editor", self.folder, dirs_exist_ok=True)

    def test_renaming_takes_prototypes_and_overrides_along(self) -> None:
        self.assertNotIn("tap(", self.renamed(BLUR, "+= t|ap", "fetch")[BLUR])
        changed = self.renamed(VARNISH, "= Com|pute", "Make")
        self.assertEqual([text.count("Make") for text in changed.values()], [1, 4])

    def test_renaming_a_switch_that_only_some_shaders_define(self) -> None:
        self.write("switch.hlsli", "#ifdef FAST\n#endif\n")
        self.write("off.hlsl", '#include "switch.hlsli"\n#undef FAST\n#undef UNKNOWN\n')
        self.write("on.hlsl", '#define FAST\n#include "switch.hlsli"\n')
        changed = self.renamed("off.hlsl", "FA|ST", "QUICK")
        self.assertEqual(set(changed), {"switch.hlsli", "on.hlsl", "off.hlsl"})
        self.assertRaisesRegex(Refusal, "defines", self.renamed, "off.hlsl", "UN|KNOWN", "x")

    def test_renaming_reaches_a_header_of_another_variant(self) -> None:
        self.write("v.batch", "-Tlib_6_3 v.hlsl\n-Tlib_6_3 -DEXTRA v.hlsl\n")
        self.write("v.hlsl", 'struct S { int field; };\n#ifdef EXTRA\n#include "v.hlsli"\n#endif\n')
        self.write("v.hlsli", "int f(S s) { return s.field; }")
        self.assertIn("s.other", self.renamed("v.hlsl", "fi|eld", "other")["v.hlsli"])
        self.assertEqual(self.problems("v.hlsli"), [])

    def test_renaming_leaves_semantics_and_namesakes(self) -> None:
        text = self.renamed(MESH, "float4 pos|ition : SV", "place")[MESH]
        self.assertIn("result.place = position;", text)
        self.open("new.hlsl", "struct S { float4 COLOR : COLOR; };")
        self.assertIn("x : COLOR", self.renamed("new.hlsl", "4 CO|LOR", "x")["new.hlsl"])

    def test_renames_that_would_do_harm_are_refused(self) -> None:
        self.open("new.hlsl", "#define OF(x) x##_size\nint a_size; int f() { return OF(a); }")
        for name, place, new, reason in (
            (MESH, "float to|tal", "i", "taken"),
            (MESH, "float to|tal", "tint", "taken"),
            (MESH, "= sh|ade(input", "dot", "taken"),
            (MESH, "float to|tal", "two words", "not an identifier"),
            (MESH, "vertex|_main", "other", "entry point"),
            (MESH, "float to|tal", "return", "taken|errors"),
            (MESH, "Sam|ple(", "Read", "language"),
            (MESH, "< LIGHT|_COUNT", "N", "flags"),
            ("new.hlsl", "a_si|ze", "b", "##"),
        ):
            self.assertRaisesRegex(Refusal, reason, self.renamed, name, place, new)
        self.assertEqual(self.problems(MESH), [])

    def test_symbols(self) -> None:
        def outline(symbols: Any) -> str:
            return " ".join(
                s["name"] + (f"({outline(s['children'])})" if s["children"] else "")
                for s in symbols
            )

        self.assertEqual(
            outline(self.ask("documentSymbol", HEADER)),
            "EXPOSURE SCALED Light(direction intensity) Lights(ambient tint lights) UP shade shade",
        )
        self.assertEqual(
            outline(self.ask("documentSymbol", VARNISH)), "Varnish(under Compute PSMain)"
        )
        self.open("a.fx", "Technique Draw { Pass { CullMode = None; } pass Second {} }")
        self.assertEqual(outline(self.ask("documentSymbol", "a.fx")), "Draw Second")
        kinds = [kind for _, _, kind, _ in self.editor.tokens(self.open("a.fx"))]
        self.assertEqual(kinds[:3], ["keyword", "namespace", "keyword"])
        found = self.editor.request("workspace/symbol", {"query": "gloss"})
        self.assertEqual([self.spell(s["location"]) for s in found], ["Paint.sdsl:6:Gloss"])
        [link] = self.ask("documentLink", MESH)
        self.assertEqual(path_of(link["target"]), self.folder / HEADER)

    def test_colours(self) -> None:
        found = self.editor.tokens(self.open(MESH))
        tokens = {text: (kind, *more) for _, text, kind, more in found}
        for text, expected in {
            "total": ("variable",),
            "tint": ("variable", "readonly"),
            "input": ("parameter",),
            "uv": ("property",),
            "Varyings": ("struct",),
            "pixel_main": ("function", "declaration"),
            "Sample": ("method", "defaultLibrary"),
            "SCALED": ("macro",),
            "SV_Target": ("decorator", "defaultLibrary"),
            self.text(MESH).splitlines()[15]: ("comment",),
        }.items():
            self.assertEqual(tokens[text], expected, text)


class CompletionTest(ServerCase):
    def test_members_and_swizzles(self) -> None:
        fields = self.offers(MESH, "input.uv", "input.|")
        self.assertCountEqual(fields, ["position", "normal", "uv"])
        self.assertEqual(self.offers(MESH, "lights[i],", "lights[i].int|;"), ["intensity"])
        self.assertEqual(self.offers(MESH, "input.uv", "input.uv.y|"), ["y", "yx", "yy"])
        self.assertEqual(self.offers(MESH, "SCALED(total)", "SCALED(input.no|)")[0], "normal")
        methods = self.offers(MESH, "albedo.Sample(smooth,", "albedo.|\n(")
        self.assertIn("SampleLevel", methods)
        self.assertNotIn("Append", methods)
        self.assertEqual(self.offers(HEADER, "light.intensity;", "light.d|\n"), ["direction"])

    def test_names_in_scope(self) -> None:
        names = self.offers(MESH, "total += shade(lights[i], input.normal);", "total -= |\n")
        self.assertEqual(set(names[:3]), {"i", "total", "input"})
        self.assertIn("lights", names)
        self.assertNotIn("result", names)
        self.assertIn("smoothstep", self.offers(MESH, "SCALED(total)", "smoo|_"))
        self.assertIn("EXPOSURE", self.offers(MESH, "SCALED(total)", "2 * EXP|"))
        self.assertEqual(self.offers(MESH, "float total", "float t|o_"), [])
        self.assertEqual(self.offers(MESH, "/* é", "/* t|"), [])

    def test_in_a_function_that_is_not_closed(self) -> None:
        self.open("new.hlsl", "struct S { float first; float f() { return 0; } };\nvoid g(S s) { ?")
        self.assertEqual(self.offers("new.hlsl", "?", "if (s.|"), ["first", "f"])
        self.assertEqual(self.offers("new.hlsl", "return 0", "return fir|")[0], "first")

    def test_scopes_and_templates(self) -> None:
        self.open(
            "new.hlsl",
            "namespace n { enum E { ONE }; int two; }\nstruct S { int three; };\n"
            "template <typename T> int f(T thing) { return 0; }\n"
            "int g() { S s; return f(s) + 1; }",
        )
        self.assertEqual(self.offers("new.hlsl", "+ 1", "+ n::|"), ["E", "ONE", "two"])
        self.assertEqual(self.offers("new.hlsl", "return 0", "return thing.|"), ["three"])

    def test_semantics_attributes_directives_and_includes(self) -> None:
        self.assertEqual(self.offers(MESH, ": SV_Target", ": SV_Ta|_")[0], "SV_Target")
        self.assertNotIn("SV_Target", self.offers(MESH, "SCALED(total)", "(i ? 1 : SV|)"))
        self.assertEqual(self.offers(MESH, "for (", "[unr|] for (")[0], "unroll")
        self.assertEqual(self.offers(MESH, "#ifdef SKINNED", "#ifdef EXPO|"), ["EXPOSURE"])
        self.assertEqual(self.offers(MESH, "#ifdef", "#ifn|"), ["ifndef"])
        names = self.offers(MESH, '"lighting.hlsli"', '"|?"')
        self.assertLessEqual({"lib/", "lighting.hlsli"}, set(names))

    def test_glsl(self) -> None:
        self.assertEqual(self.offers(BLUR, ".radius", ".|"), ["radius", "direction"])
        self.assertEqual(self.offers(BLUR, "gl_FragCoord.w", "gl_FragCo|+")[0], "gl_FragCoord")
        self.assertNotIn("gl_Position", self.offers(BLUR, "gl_FragCoord.w", "gl_P|"))
        self.assertIn("st", self.offers(BLUR, "uv + ", "uv.| + "))
        self.assertEqual(self.offers(BLUR, "set = 1", "bind|")[0], "binding")

    def test_sdsl(self) -> None:
        self.assertEqual(self.offers(VARNISH, "streams.Color", "streams.| "), ["Color", "Position"])
        self.assertEqual(self.offers(VARNISH, "under.Compute", "under.Gl|"), ["Gloss"])
        self.assertEqual(self.offers(VARNISH, "* Gloss", "* Glo|_")[0], "Gloss")

    def test_signatures(self) -> None:
        self.assertEqual(
            self.signatures(MESH, "input.normal);\n    return", "|\n    return"),
            ("float shade(Light light, float3 normal)", "float3 normal"),
        )
        self.assertEqual(self.signatures(MESH, "input.uv)", "min(1, 2)|")[1], "float2 location")
        self.assertEqual(self.signatures(MESH, "SCALED(total)", "SCALED(|1")[1], "value")
        self.assertEqual(
            self.signatures(BLUR, "vec4(0)", "clamp(1, |"),
            ("genType clamp(genType x, genType least, genType most)", "genType least"),
        )
        self.assertEqual(self.signatures(BLUR, "i * ", "|2 * ")[1], "float distance")
