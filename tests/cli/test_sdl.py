"""The example and `--bindings sdl`, through SDL itself on lavapipe."""

import os
import struct
import subprocess
import threading
import unittest
from typing import IO

from command_case import BUILD, PROJECT, CommandCase, is_sanitized

SDL = PROJECT / "build" / "sdl"
SIZE = 256
PATIENCE_SECONDS = 120


@unittest.skipUnless(SDL.exists(), "needs SDL 3, which tools/install.sh takes from conda-forge")
@unittest.skipIf(is_sanitized(), "a sanitized library needs the sanitizers' runtime")
class SdlTest(CommandCase):
    def setUp(self) -> None:
        super().setUp()
        self.environment = {**os.environ, "SDL_VIDEO_DRIVER": "offscreen"}
        for driver in PROJECT.glob("build/tools/share/vulkan/icd.d/*.json"):
            self.environment.setdefault("VK_ICD_FILENAMES", str(driver))

    def quarters(self) -> list[tuple[int, ...]]:
        """The colours of the card's four quarters, row by row, and then of the background."""
        picture = self.read("card.bmp")
        [start] = struct.unpack_from("<I", picture, 10)
        places = [(96, 96), (160, 96), (96, 160), (160, 160), (32, 32)]
        offsets = [start + 4 * ((SIZE - 1 - y) * SIZE + x) for x, y in places]
        return [tuple(reversed(picture[at:][:3])) for at in offsets]

    def wait_for(self, log: IO[str], words: str) -> str:
        seen = ""
        for line in log:
            seen += line
            if words in line:
                return seen
        self.fail(f"the program ended without '{words}':\n{seen}")

    def save(self, text: str) -> None:
        self.write("saved.hlsl", text)
        os.replace(self.folder / "saved.hlsl", self.folder / "card.hlsl")

    def test_the_example_draws_and_reloads(self) -> None:
        example = PROJECT / "examples" / "sdl"
        self.run_command("--install", str(BUILD), "--prefix", "prefix", program="cmake")
        self.run_command(
            *("-GNinja", f"-S{example}", "-Bbuild", "-DCMAKE_C_FLAGS=-Wall -Wextra -Werror"),
            f"-DCMAKE_PREFIX_PATH={self.folder / 'prefix'};{SDL}",
            program="cmake",
        )
        self.run_command("--build", "build", program="cmake")
        source = (example / "card.hlsl").read_text()
        self.save(source)
        with subprocess.Popen(
            [self.folder / "build" / "card", "card.hlsl", "card.bmp"],
            cwd=self.folder,
            env=self.environment,
            stderr=subprocess.PIPE,
            text=True,
        ) as card:
            watchdog = threading.Timer(PATIENCE_SECONDS, card.kill)
            watchdog.start()
            try:
                assert card.stderr
                self.edit_while_it_runs(card.stderr, source)
            finally:
                card.terminate()
                card.wait()
                watchdog.cancel()
        self.assertEqual(card.returncode, 0)

    def edit_while_it_runs(self, log: IO[str], source: str) -> None:
        red, green, blue, white = (255, 0, 0), (0, 204, 0), (0, 0, 153), (255, 204, 153)
        self.wait_for(log, "Drew new shaders with vulkan")
        self.assertEqual(self.quarters(), [red, green, blue, white, (0, 0, 0)])

        self.save(source.replace("float shade : SHADE, ", "float shade : SHADOW, "))
        self.assertIn("card.hlsl:36:20: error: ", self.wait_for(log, "does not write the input"))
        self.save(source.replace("float angle;", "float angle; float4 more;"))
        self.wait_for(log, "'Placement' has changed")

        self.save(source.replace("corner.uv = uv;", "corner.uv = 1 - uv.xy;"))
        self.wait_for(log, "Drew new shaders")
        self.assertEqual(self.quarters(), [white, blue, green, red, (0, 0, 0)])

    def test_every_kind_of_resource_reaches_a_compute_shader(self) -> None:
        folder = PROJECT / "tests" / "cli" / "programs"
        self.run_command(
            *("program", str(folder / "kinds.hlsl"), "--compute", "main", "--target", "spirv"),
            *("--bindings", "sdl", "-Fh", "kinds.h"),
        )
        self.run_command(
            *("-Wall", "-Werror", "-I.", f"-I{SDL}/include", str(folder / "kinds.c")),
            *(f"-L{SDL}/lib", f"-Wl,-rpath,{SDL}/lib", "-lSDL3"),
            program="cc",
        )
        done = subprocess.run(
            [self.folder / "a.out"],
            env=self.environment,
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
            check=False,
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(done.stdout.split(), "1 2 0 3 4 5 6 7 8 9 10".split())
