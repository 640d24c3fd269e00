#!/usr/bin/env python3
"""Times Stride's largest material beside glslang on an empty shader, then in a warm context."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from bench import BENCH, find_glslang, own_milliseconds

sys.path.insert(0, str(BENCH.parent / "tools"))
from testing.stride import read_mixes  # noqa: E402

EMPTY_SHADER = "float4 main() : SV_Target { return 0; }\n"
LIGHTS = "LightDirectionalGroup<{}>"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stride", type=Path, help="a checkout of stride3d/stride")
    parser.add_argument("--build", type=Path, default=BENCH.parent / "build")
    parser.add_argument("--runs", type=int, default=21)
    options = parser.parse_args()
    glslang = find_glslang() or sys.exit("glslang was not found")
    [material] = [mix for mix in read_mixes(options.stride) if mix.kind == "material-3"]
    arguments = [*material.arguments, "-spirv"]
    permuted = [text.replace(LIGHTS.format(1), LIGHTS.format("@")) for text in arguments]
    warm_mix = [options.build / "warm-mix", *permuted]

    rows: list[list[float]] = []
    with tempfile.TemporaryDirectory() as folder:
        empty, output = Path(folder) / "empty.hlsl", f"{folder}/output"
        empty.write_text(EMPTY_SHADER)
        ours = [str(options.build / "refract"), *arguments, "-Fo", output]
        peer = [glslang, "-D", "-V", "-S", "frag", "-e", "main", str(empty), "-o", output]
        for _ in range(options.runs):
            first, *later = map(float, subprocess.check_output(warm_mix).split())
            processes = [own_milliseconds(command, 1) for command in (ours, peer)]
            rows.append([*processes, first, later[0], median(later), median(later) / first])
    labels = ("refract mix", "glslang", "first mix", "second mix", "later mixes", "later / first")
    print(f"CPU time in ms, the median of {options.runs} runs")
    for label, column in zip(labels, zip(*rows)):
        print(f"{label:16}{median(column):8.2f}")


if __name__ == "__main__":
    main()
