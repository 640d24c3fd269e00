#!/usr/bin/env python3
"""Compares the CPU time of the language server's answers with that of one cold compile.

A cold compile is a run of the command. The server's time includes reading each edit and writing the
answer. The shader is a generated one with 10,000 lines of headers, or the named file with the
flags after it, which start from the working folder. It fails unless both answers are cheaper.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tools"))
from testing.editor import Editor  # noqa: E402

HEADER_COUNT = 20
BLOCKS_PER_HEADER = 25
BLOCK = """\
// The surface of material @.
struct Surface@ {
    float3 albedo;
    float roughness;
};
#define GAIN_@ (0.5 + @)
static const float3 TINT_@ = float3(0.25, 0.5, @);

float3 shade@(Surface@ surface, float3 normal, float3 light)
{
    float3 halfway = normalize(light + float3(0, 0, 1));
    float highlight = pow(saturate(dot(normal, halfway)), 2 / surface.roughness);
    float3 color = surface.albedo * saturate(dot(normal, light));
    for (int i = 0; i < 2; i++)
        color += TINT_@ * highlight * i;
    if (color.x > 1)
        color = lerp(color, color.yzx, 0.5);
    return color * GAIN_@;
}

"""
MAIN = """\
float4 main(float3 normal : NORMAL, float3 light : LIGHT) : SV_Target
{
    Surface7 surface = {normal, 0.5};
    return float4(shade7(surface, normal, light), 1);
}
"""


def generate(folder: Path) -> Path:
    for header in range(HEADER_COUNT):
        numbers = range(header * BLOCKS_PER_HEADER, (header + 1) * BLOCKS_PER_HEADER)
        blocks = "".join(BLOCK.replace("@", str(number)) for number in numbers)
        (folder / f"header{header}.hlsli").write_text("#pragma once\n" + blocks)
    includes = "".join(f'#include "header{header}.hlsli"\n' for header in range(HEADER_COUNT))
    (folder / "main.hlsl").write_text(includes + MAIN)
    return folder / "main.hlsl"


def cold_compile(command: list[str]) -> float:
    with subprocess.Popen(command) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit("the shader does not compile")
    return float(usage.ru_utime + usage.ru_stime)


def cost_of(editor: Editor, action: Callable[[], object]) -> float:
    before = editor.cpu_seconds()
    action()
    return editor.cpu_seconds() - before


def measure(editor: Editor, path: Path, run: int) -> dict[str, float]:
    """Types a statement at the start of the last line that closes a function, and removes it."""
    at = editor.texts[path].rindex("\n}") + 1

    def edit(start: int, end: int, text: str, has_errors: bool) -> None:
        editor.edit(path, at + start, at + end, text)
        if any(d["severity"] == 1 for d in editor.diagnostics(path)) != has_errors:
            sys.exit(f"unexpected diagnostics: {editor.diagnostics(path)}")

    def complete(offset: int) -> None:
        if not editor.ask("completion", path, at + offset)["items"]:
            sys.exit("the completion is empty")

    start = f"float4 v{run} = 1; v{run}.x = s"
    costs = {}
    costs["errors, after an edit that makes one"] = cost_of(editor, lambda: edit(0, 0, start, True))
    costs["completion of a name"] = cost_of(editor, lambda: complete(len(start)))
    costs["completion of a member"] = cost_of(editor, lambda: complete(start.index(".") + 1))
    costs["errors, after an edit that leaves none"] = cost_of(
        editor, lambda: edit(len(start) - 1, len(start), "2;", False)
    )
    edit(0, len(start) + 1, "", False)
    return costs


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--runs", type=int, default=21)
    parser.add_argument("refract", type=Path)
    parser.add_argument("file", type=Path, nargs="?")
    parser.add_argument("flags", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    refract = options.refract.resolve()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary).resolve()
        path = options.file.resolve() if options.file else generate(folder)
        flags = [f"-I{Path(f[2:]).resolve()}" if f.startswith("-I") else f for f in options.flags]
        job = [*(flags or ["-T", "ps_6_0"]), "-w", str(path), "-Fo", str(folder / "object")]
        (folder / "shaders.batch").write_text(" ".join(f'"{word}"' for word in job))
        samples = []
        with Editor(refract, folder) as editor:
            editor.open(path)
            editor.diagnostics(path)
            for run in range(options.runs):
                samples.append({"one cold compile": cold_compile([str(refract), *job])})
                samples[-1].update(measure(editor, path, run))
    medians = {name: statistics.median(sample[name] for sample in samples) for name in samples[0]}
    cold = medians["one cold compile"]
    for name, seconds in medians.items():
        print(f"{name:40} {1000 * seconds:7.2f} ms  {seconds / cold:5.2f}x")
    return 1 if max(medians.values()) > cold else 0


if __name__ == "__main__":
    sys.exit(main())
