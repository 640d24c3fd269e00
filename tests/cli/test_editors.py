"""Real clients drive `refract lsp`, and seeded typing and edits must not break it."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from command_case import BUILD, PROJECT, REFRACT, CommandCase

CLIENTS = PROJECT / "tests/cli/editor_clients"
OLDEST_NEOVIM = (0, 11)


def find_neovim() -> str | None:
    program = shutil.which("nvim", path=PROJECT / "build/nvim/bin") or shutil.which("nvim")
    output = subprocess.check_output([program, "--version"], text=True) if program else "0.0"
    version = tuple(map(int, re.findall(r"\d+", output)[:2]))
    return program if version >= OLDEST_NEOVIM else None


class EditorsTest(CommandCase):
    def setUp(self) -> None:
        super().setUp()
        shutil.copytree(PROJECT / "tests/cli/editor", self.folder, dirs_exist_ok=True)

    def test_the_protocol_library_of_vs_code(self) -> None:
        arguments = [CLIENTS / "protocol.mjs", REFRACT, self.folder.resolve()]
        done = self.run_command(*map(str, arguments), program="node")
        self.assertIn("15 requests were answered", done.stdout)

    def test_neovim_with_the_lines_of_the_manual(self) -> None:
        neovim = find_neovim()
        if not neovim:
            self.skipTest("it needs Neovim 0.11 or later")
        [lines] = re.findall(r"```lua\n(.*?)```", (PROJECT / "docs/editors.md").read_text(), re.S)
        self.write("init.lua", lines)
        (self.folder / ".git").mkdir()
        homes = [f"XDG_{kind}_HOME={self.folder}/.home" for kind in ("CACHE", "STATE", "DATA")]
        done = self.run_command(
            *(*homes, f"PATH={BUILD}", neovim, "--headless", "--clean", "-n", "-u", "init.lua"),
            *("mesh.hlsl", "-c", f"luafile {CLIENTS / 'neovim.lua'}"),
            program="env",
        )
        self.assertIn("all requests were answered", done.stdout)

    def test_typing_and_random_edits(self) -> None:
        tool = str(PROJECT / "tools/editor_stress.py")
        counts = ["--typed", "2", "--largest", "700", "--steps", "2500"]
        done = self.run_command(tool, "--build", str(BUILD), *counts, program=Path(sys.executable))
        self.assertRegex(done.stdout, r"typed 2 shaders.*\n2500 edits and requests")
