#!/usr/bin/env python3
"""Compares Refract's verdicts with those that piglit's GLSL compiler tests expect.

It takes the tests for GLSL 3.30 to 4.60 and GLSL ES 3.00 to 3.20. Like piglit, it only checks each
source, and skips a test that needs an extension to be present, or absent, when it is not.
"""

import argparse
import collections
import re
import sys
from pathlib import Path

from testing.project import ROOT, in_parallel, run

ENDINGS = (".vert", ".frag", ".comp", ".geom", ".tesc", ".tese")
VERSION = re.compile(r"glsl_version:\s*(3\.[0-3]0|4\.[0-6]0)")
EXTENSION_ROW = re.compile(r"^EXTENSION\((\w+),\s*(\w+)", re.MULTILINE)
EXTENSIONS = EXTENSION_ROW.findall((ROOT / "src/front/pp/glsl_extensions.def").read_text())


def is_applicable(text: str, is_es: bool) -> bool:
    profiles = ("BOTH", "ES" if is_es else "DESKTOP")
    supported = {f"GL_{name}" for name, profile in EXTENSIONS if profile in profiles}
    wanted = re.search(r"require_extensions:(.*)", text)
    names = wanted[1].split() if wanted else []
    return all((name.lstrip("!") in supported) != name.startswith("!") for name in names)


def judge(test: Path, refract: Path) -> str | None:
    """Returns None for a file that is not one of the tests."""
    text = test.read_text(errors="replace")
    expected, version = re.search(r"expect_result:\s*(\w+)", text), VERSION.search(text)
    if not expected or not version:
        return None
    status, messages = run([refract, "-fsyntax-only", test])
    is_right = status == (0 if expected[1] == "pass" else 1)
    if not is_applicable(text, is_es=version[1] < "3.30"):
        return f"skipped, {'right' if is_right else 'wrong'} if counted"
    if not is_right:
        print(f"WRONG {test}: {messages.partition('error: ')[2].splitlines()[:1]}", flush=True)
    return f"{'valid' if expected[1] == 'pass' else 'invalid'}, {'right' if is_right else 'wrong'}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where piglit is installed or unpacked")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    options = parser.parse_args()
    tests = sorted(path for path in options.folder.rglob("*") if path.suffix in ENDINGS)
    verdicts = in_parallel(lambda test: judge(test, options.build / "refract"), tests)
    counts = collections.Counter(verdict for verdict in verdicts if verdict)
    for verdict, count in sorted(counts.items()):
        print(f"{count:6} {verdict}")
    return 1 if not counts or counts["valid, wrong"] or counts["invalid, wrong"] else 0


if __name__ == "__main__":
    sys.exit(main())
