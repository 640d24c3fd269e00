"""refract_add_shaders under Ninja."""

import os
import re
import shutil
import unittest

from command_case import PROJECT, REFRACT, SHADER, CommandCase

PROJECT_FILE = f"""\
cmake_minimum_required(VERSION 3.20)
project(Game LANGUAGES NONE)
include("{PROJECT}/cmake/RefractShaders.cmake")
refract_add_shaders(objects PROFILE ps_6_0 TARGET spirv SOURCES a.hlsl b.hlsl c.hlsl
                    INCLUDE_DIRECTORIES "my lib" DEFINES "GAIN=1 + 2" OUTPUT_DIRECTORY shaders)
refract_add_shaders(headers PROFILE ps_6_0 TARGET spirv ENTRY main SOURCES b.hlsl HEADER
                    INCLUDE_DIRECTORIES "my lib")
refract_add_shaders(dxil PROFILE ps_6_0 SOURCES a.hlsl)
"""
PROGRAMS = f"""\
cmake_minimum_required(VERSION 3.20)
project(Game LANGUAGES NONE)
include("{PROJECT}/cmake/RefractShaders.cmake")
refract_add_shaders(twins PROFILE ps_5_0 TARGETS dxbc msl essl300 SOURCES a.hlsl x/b.hlsl y/b.hlsl)
refract_add_shaders(web PROFILE ps_5_0 TARGET wgsl SOURCES a.hlsl REFLECT)
refract_add_shaders(arrays PROFILE ps_5_0 TARGETS spirv dxbc SOURCES x/b.hlsl HEADER)
refract_add_shaders(stages SOURCES sky.vert sky.frag)
refract_add_shaders(pairs SOURCES pair.hlsl VERTEX vs PIXEL main TARGETS spirv glsl330 MODEL 4_0
                    REFLECT OUTPUT_DIRECTORY out OUTPUTS made FLAGS --for glsl330 "-DGAIN=5 -O0")
refract_add_shaders(dome VERTEX sky.vert PIXEL sky.frag:main TARGETS msl BINDINGS sdl HEADER)
file(WRITE ${{CMAKE_BINARY_DIR}}/made "${{made}}")
"""


@unittest.skipUnless(shutil.which("cmake") and shutil.which("ninja"), "needs CMake and Ninja")
class CMakeTest(CommandCase):
    def build(self) -> set[str]:
        log = self.run_command("--build", "build", program="cmake").stdout
        return set(re.findall(r"Compiling shader (\S+)", log))

    def touch(self, name: str) -> None:
        """Makes the file newer than every output, however coarse the file system's clock is."""
        newest = max(path.stat().st_mtime_ns for path in (self.folder / "build").rglob("*"))
        while (self.folder / name).stat().st_mtime_ns <= newest:
            os.utime(self.folder / name)

    def test_touching_a_header_rebuilds_exactly_its_users(self) -> None:
        self.write("CMakeLists.txt", PROJECT_FILE)
        self.write("my lib/inner.h", "")
        self.write("my lib/outer.h", '#include "inner.h"')
        self.write("b.hlsl", '#include "outer.h"\n' + SHADER)
        self.write("c.hlsl", '#include "INNER.H"\n#if 0\n#include "outer.h"\n#endif\n' + SHADER)
        self.run_command(
            "-GNinja", "-S.", "-Bbuild", f"-DREFRACT_EXECUTABLE={REFRACT}", program="cmake"
        )
        self.assertEqual(self.build(), {"a.spv", "b.spv", "c.spv", "b_main.h", "a.cso"})
        self.assertEqual(self.read("build/a.cso"), self.compile("-Tps_6_0", "a.hlsl"))
        self.assertIn(" g_b_main[]", self.text("build/b_main.h"))
        self.assertEqual(
            self.read("build/shaders/a.spv"),
            self.compile("-spirv", "-Tps_6_0", "-DGAIN=1 + 2", "a.hlsl"),
        )
        self.assertEqual(self.build(), set())
        self.touch("my lib/outer.h")
        self.assertEqual(self.build(), {"b.spv", "b_main.h"})
        self.touch("my lib/inner.h")
        self.assertEqual(self.build(), {"b.spv", "c.spv", "b_main.h"})
        self.assertEqual(self.build(), set())

    def test_programs_targets_and_names(self) -> None:
        self.write("CMakeLists.txt", PROGRAMS)
        self.write("x/b.hlsl", "#define GAIN 3\n" + SHADER)
        self.write("y/b.hlsl", "#define GAIN 4\n" + SHADER)
        self.write("vs.h", "float4 vs(out float4 c : COLOR) : SV_Position { return c = 1; }\n")
        self.write("pair.hlsl", '#include "vs.h"\n' + SHADER)
        self.write("sky.vert", "#version 450\nvoid main() { gl_Position = vec4(1); }")
        self.write("sky.frag", "#version 450\nout vec4 c; void main() { c = vec4(1); }")
        self.run_command(
            "-GNinja", "-S.", "-Bbuild", f"-DREFRACT_EXECUTABLE={REFRACT}", program="cmake"
        )
        twins = {f"{a}.{b}" for a in ("a", "x/b", "y/b") for b in ("dxbc", "metal", "essl300")}
        others = "a.wgsl b.spv.h b.dxbc.h sky.vert.spv sky.frag.spv pair.vs.spv dome.h"
        self.assertEqual(self.build(), twins | set(others.split()))
        self.assertEqual(self.read("build/y/b.dxbc"), self.compile("-Tps_5_0", "y/b.hlsl"))
        self.assertEqual(self.read("build/sky.frag.spv"), self.compile("sky.frag"))
        self.assertIn('"target": "wgsl"', self.text("build/a.wgsl.json"))
        self.assertIn(" g_b_spv[]", self.text("build/b.spv.h"))
        self.assertIn(" dome_sdl_pixel(", self.text("build/dome.h"))
        self.assertIn("5.0", self.text("build/out/pair.ps.glsl330"))
        self.assertIn('"profile": "ps_4_0"', self.text("build/out/pair.json"))
        made = self.text("build/made").split(";")
        self.assertEqual([os.path.exists(path) for path in made], [True] * 5)
        self.assertEqual(self.build(), set())
        self.touch("vs.h")
        self.assertEqual(self.build(), {"pair.vs.spv"})
        self.touch("sky.frag")
        self.assertEqual(self.build(), {"sky.frag.spv", "dome.h"})
