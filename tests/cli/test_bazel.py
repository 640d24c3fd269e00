"""The rules for Bazel: two checkouts share a cache, which this test serves on loopback."""

import re
import shutil
import threading
import unittest
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from command_case import PROJECT, REFRACT, SHADER, CommandCase, is_sanitized

WORKSPACE = """\
local_repository(name = "rules_refract", path = "{rules}")
load("@rules_refract//:toolchain.bzl", "refract_local_repository")
refract_local_repository(name = "refract", path = "{command}")
register_toolchains("@refract//:toolchain")
local_repository(name = "rules_cc", path = "{own}")
local_repository(name = "rules_java", path = "{own}")
"""
# Bazel looks at its own toolchains too. Their rules, which it would download, only forward.
OWN_RULES = {
    "cc": ("binary", "library", "toolchain", "toolchain_suite"),
    "java": ("import", "runtime", "toolchain"),
}
COMMON = """\
load("@rules_refract//:defs.bzl", "refract_library")
refract_library(name = "common", hdrs = glob(["include/*"]), includes = ["include"],
                defines = ["GAIN=3"], visibility = ["//visibility:public"])
"""
SHADERS = """\
load("@rules_refract//:defs.bzl", "refract_program", "refract_shader")
[refract_shader(name = name, src = name + ".hlsl", profile = "ps_6_0", target = "spirv",
                deps = ["//common"]) for name in ("plain", "foggy", "lit")]
refract_program(name = "pair", src = "pair.hlsl", vertex = "vs", pixel = "ps", reflect = True,
                targets = ["spirv", "msl", "essl300"], deps = ["//common"])
refract_program(name = "sky", srcs = ["sky.vert", "sky.frag"], vertex = "sky.vert",
                pixel = "sky.frag", targets = ["wgsl"], header = True)
refract_shader(name = "careless", src = "lit.hlsl", profile = "ps_6_0", target = "spirv",
               includes = ["../common/include"], tags = ["manual"])
"""
FILES = {
    "common/BUILD": COMMON,
    "common/include/fog.h": "static const float fog = 1;\n",
    "common/include/light.h": '#include "./FOG.H"\n',
    "shaders/BUILD": SHADERS,
    "shaders/plain.hlsl": SHADER,
    "shaders/foggy.hlsl": '#include "../common/include/fog.h"\n' + SHADER,
    "shaders/lit.hlsl": "#include <light.h>\n" + SHADER,
    "shaders/pair.hlsl": '#include "common/include/light.h"\n'
    "float4 vs() : SV_Position { return fog; }\nfloat4 ps() : SV_Target { return GAIN; }\n",
    "shaders/sky.vert": "#version 450\nvoid main() { gl_Position = vec4(1); }\n",
    "shaders/sky.frag": "#version 450\nout vec4 c; void main() { c = vec4(1); }",
}


class Cache(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    blobs: dict[str, bytes] = {}

    def answer(self, status: int, body: bytes = b"") -> None:
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self) -> None:
        self.answer(200 if self.path in self.blobs else 404, self.blobs.get(self.path, b""))

    def do_PUT(self) -> None:
        self.blobs[self.path] = self.rfile.read(int(self.headers["Content-Length"]))
        self.answer(200)

    def log_message(self, format: str, *arguments: object) -> None:
        pass


@unittest.skipUnless(shutil.which("bazel"), "needs Bazel")
@unittest.skipIf(is_sanitized(), "the sanitizers would watch nothing new")
class BazelTest(CommandCase):
    def setUp(self) -> None:
        super().setUp()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Cache)
        threading.Thread(target=self.server.serve_forever, daemon=True).start()
        self.addCleanup(self.server.server_close)
        self.addCleanup(self.server.shutdown)

    def bazel(self, checkout: str, *arguments: str, status: int = 0) -> str:
        start = [
            "--nohome_rc",
            f"--output_user_root={self.folder}/bazel",
            "--max_idle_secs=60",
            "--host_jvm_args=-XX:TieredStopAtLevel=1",
        ]
        command = ["-C", checkout, "bazel", *start, *arguments]
        return self.run_command(*command, status=status, program="env").stderr

    def check_out(self, checkout: str) -> None:
        """Each has its own copy of the rules and of the command, as another machine would."""
        tools = self.folder / f"{checkout}-tools"
        shutil.copytree(PROJECT / "bazel", tools / "rules")
        shutil.copy(REFRACT, tools)
        places = {"rules": tools / "rules", "command": tools / REFRACT.name, "own": tools / "own"}
        self.write(f"{checkout}/WORKSPACE", WORKSPACE.format(**places))
        self.write(f"{tools}/own/WORKSPACE", "")
        for language, kinds in OWN_RULES.items():
            names = [f"{language}_{kind}" for kind in kinds]
            rules = [f"def {name}(**given):\n    native.{name}(**given)\n" for name in names]
            self.write(f"{tools}/own/{language}/BUILD", "")
            self.write(f"{tools}/own/{language}/defs.bzl", "".join(rules))
        for name, text in FILES.items():
            self.write(f"{checkout}/{name}", text)
        self.addCleanup(self.bazel, checkout, "shutdown")

    def build(self, checkout: str, *arguments: str, status: int = 0) -> str:
        return self.bazel(
            checkout,
            "build",
            "--experimental_repository_disable_download",
            "--repo_env=BAZEL_DO_NOT_DETECT_CPP_TOOLCHAIN=1",
            f"--remote_cache=http://127.0.0.1:{self.server.server_port}",
            "--nosandbox_debug",
            "--subcommands",
            *(arguments or ["//shaders:all"]),
            status=status,
        )

    def assert_started(self, log: str, names: str, cached: int) -> None:
        """These actions were due, and the cache had the results of so many."""
        started = re.findall(r"action 'Compiling shader //shaders:(\w+)", log)
        self.assertCountEqual(started, names.split(), log)
        [summary] = re.findall(r"INFO: \d+ process(?:es)?: (.*)\.", log)
        counts = {kind: int(count) for count, kind in re.findall(r"(\d+) ([a-z -]+)", summary)}
        counts.pop("internal", None)
        self.assertEqual(counts.pop("remote cache hit", 0), cached, log)
        self.assertEqual(sum(counts.values()), len(started) - cached, log)

    def test_two_checkouts_share_a_cache(self) -> None:
        everything = "plain foggy lit pair sky"
        self.check_out("first")
        self.check_out("second/deeper")
        self.assert_started(self.build("first"), everything, cached=0)
        self.assert_started(self.build("second/deeper"), everything, cached=5)
        built = "second/deeper/bazel-bin/shaders"
        expected = self.compile("-spirv", "-Tps_6_0", "-DGAIN=3", "a.hlsl")
        self.assertEqual(self.read(f"{built}/plain.spv"), expected)
        self.assertIn("fragment ", self.text(f"{built}/pair.ps.metal"))
        self.assertIn('"essl300"', self.text(f"{built}/pair.json"))
        self.assertIn(" sky_vs_wgsl[]", self.text(f"{built}/sky.h"))

        # All but the sky depend on the library, but only these include the header.
        self.write("first/common/include/light.h", '#include "fog.h"\n')
        self.assert_started(self.build("first"), "lit pair", cached=0)
        self.write("second/deeper/common/include/fog.h", "static const float fog = 2;\n")
        self.assert_started(self.build("second/deeper"), "foggy lit pair", cached=0)

        log = self.build("first", "--spawn_strategy=local", "//shaders:careless", status=1)
        self.assertRegex(log, "lit.hlsl:1:.* error: .*light.h")


class HermeticTest(CommandCase):
    def hermetic(self, *declared: str, status: int = 0) -> str:
        self.write("inputs", "".join(f"{path}\n" for path in declared))
        arguments = ("-Tps_5_0", "-Ifirst", "-Isecond", "b.hlsl", "-Fo", "object")
        return self.run_command("hermetic", "inputs", "unused", *arguments, status=status).stderr

    def test_only_declared_files_exist(self) -> None:
        self.write("b.hlsl", '#include "sub/..\\gain.h"\n' + SHADER)
        self.write("first/gain.h", "#define GAIN 5")
        self.write("second/gain.h", "#define GAIN 7")
        self.hermetic("a.hlsl", "./second/gain.h")
        self.assertEqual(self.text("unused"), "a.hlsl\n")
        self.assertEqual(self.read("object"), self.compile("-Tps_5_0", "-DGAIN=7", "a.hlsl"))
        self.assertIn("gain.h", self.hermetic(status=1))
        self.write("b.hlsl", f'#include "{self.folder}/first/gain.h"\n' + SHADER)
        self.assertIn("gain.h", self.hermetic("first/gain.h", status=1))

    def test_bad_arguments(self) -> None:
        self.assertIn("usage", self.errors("hermetic", "inputs"))
        self.assertIn("cannot read 'none'", self.errors("hermetic", "none", "unused", "a.hlsl"))
