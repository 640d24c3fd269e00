"""Draws with stages that were compiled apart, in WebGL in headless Chromium."""

import html
import json
import os
import re
import shutil
import unittest
from pathlib import Path

from reflection_case import Json, ReflectionCase

FILES = Path(__file__).with_name("webgl")
CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium")
CHROMIUM_FLAGS = [
    "--headless",
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--no-first-run",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]

# The cbuffer as Direct3D lays it out. The matrix, by columns, maps a unit square to the upper half.
CONSTANTS = [
    *(2, 0, 0, 0), *(0, 1, 0, 0), *(0, 0, 1, 0), *(-1, 0, 0.5, 1),
    *(0.5, 1.6, 0.8, 0),
    *(0.25, 7, 7, 7), *(0.75, 0.6, 7, 7),
]
EMPTY_ROWS = [0] * 32
DRAWN_ROWS = ([204, 0, 51, 153] * 2 + [0, 102, 51, 153] * 2) * 2


@unittest.skipUnless(CHROMIUM, "there is no chromium on PATH, and $CHROMIUM is not set")
class WebGLTest(ReflectionCase):
    def program(self, context: str, flags: str) -> Json:
        stages = []
        for entry in ("-T vs_4_0 -E vertex", "-T ps_4_0 -E pixel"):
            reflection = self.reflect((FILES / "scene.hlsl").read_text(), f"{entry} {flags}")
            stages.append({"text": self.text("object"), "symbols": reflection["symbols"]})
        return {"context": context, "stages": stages}

    def draw(self, programs: list[Json]) -> list[list[int] | str]:
        """Returns the pixels of each program, from the bottom row up, or its error."""
        for name in "page.html", "page.js":
            self.write(name, (FILES / name).read_text())
        given = json.dumps({"constants": CONSTANTS, "programs": programs})
        self.write("programs.js", f"globalThis.given = {given};")
        flags = [*CHROMIUM_FLAGS, f"--user-data-dir={self.folder / 'profile'}"]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            flags.append("--no-sandbox")
        page = (self.folder / "page.html").as_uri()
        done = self.run_command(*flags, "--dump-dom", page, program=str(CHROMIUM))
        found = re.search(r'<pre id="results">(.+?)</pre>', done.stdout)
        assert found, done.stderr
        results: list[list[int] | str] = json.loads(html.unescape(found[1]))
        return results

    def test_stages_link_and_draw(self) -> None:
        plain, flipped, first_version = self.draw([
            self.program("webgl2", "--target essl300"),
            self.program("webgl2", "--target essl300 --flip-y --remap-depth"),
            self.program("webgl", "--target essl100"),
        ])
        self.assertEqual(plain, EMPTY_ROWS + DRAWN_ROWS)
        self.assertEqual(flipped, DRAWN_ROWS + EMPTY_ROWS)
        self.assertEqual(first_version, EMPTY_ROWS + DRAWN_ROWS)
