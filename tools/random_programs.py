#!/usr/bin/env python3
"""Runs random programs on a target, at -O0 and -O3, and shrinks those that give wrong results."""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from generator.program import FILE_HEADER, Program, generate
from generator.shrink import shrink
from testing.project import ROOT, select_installed_tools

PROGRAMS_PER_FILE = 10


def failures(programs: list[Program], options: argparse.Namespace, level: str) -> str:
    """Returns the runner's report, or nothing if every program passes."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "random.shader_test"
        path.write_text(FILE_HEADER + "".join(program.section() for program in programs))
        command = [options.build / "run-suite", "-j1", "--target", options.target]
        command += ["--models", options.models, "-f", f"{level} --validate", path]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    is_clean = done.stdout.endswith("1 passed, 0 failed, 0 skipped\n") and "PART" not in done.stdout
    return "" if is_clean else re.sub(r"\S*random.shader_test: ", "", done.stdout + done.stderr)


def check(program: Program, options: argparse.Namespace, level: str) -> bool:
    report = failures([program], options, level)
    if not report:
        return True
    print(f"FAIL seed {program.seed} at {level}: {report.splitlines()[0]}", flush=True)
    if options.keep:
        shrink(program, lambda candidate: bool(failures([candidate], options, level)))
        options.keep.mkdir(parents=True, exist_ok=True)
        path = options.keep / f"{options.target}-{program.seed}{level}.shader_test"
        path.write_text(FILE_HEADER + program.section())
    return False


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--target", default="spirv", help="as for run-suite")
    parser.add_argument("--models", default="4", choices=("4", "6"))
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--keep", type=Path, help="a folder for the shrunk failures")
    options = parser.parse_args()
    select_installed_tools()

    seeds = range(options.first, options.first + options.count)
    failed: set[int] = set()
    for start in range(0, len(seeds), PROGRAMS_PER_FILE):
        batch = seeds[start:start + PROGRAMS_PER_FILE]
        programs = [generate(seed) for seed in batch]
        for level in ("-O0", "-O3"):
            if failures(programs, options, level):
                culprits = {seed for seed in batch if not check(generate(seed), options, level)}
                failed |= culprits or set(batch)
    print(f"{len(seeds) - len(failed)} passed, {len(failed)} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
