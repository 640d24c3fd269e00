#!/usr/bin/env python3
"""Prints docs/glsl-extensions.md, from the compiler's tables of extensions and features."""

import re
from pathlib import Path

FRONT = Path(__file__).resolve().parent.parent / "src" / "front"
PROFILES = {"BOTH": "", "DESKTOP": "Desktop", "ES": "ES"}
HEAD = """\
# GLSL's extensions

Refract has these, and defines a macro for each. Any other is an error if the source requires it,
and a warning if the source only enables it. Extensions of one family often turn on the same things,
so Refract accepts more than each promises. A dash stands for what works without the directive.
[GLSL as input](glsl.md#what-depends-on-the-target) says which targets can express what.

`tools/glsl_extensions.py` makes this page from the compiler's own table.

| Extension | Only in | Turns on |
|---|---|---|"""


def main() -> None:
    features = (FRONT / "glsl" / "features.def").read_text()
    meanings = dict(re.findall(r'^FEATURE\((\w+),.*?"(.*)"\)$', features, re.MULTILINE))
    extensions = (FRONT / "pp" / "glsl_extensions.def").read_text()
    print(HEAD)
    for name, profiles, row in re.findall(r"^EXTENSION\((\w+), *(\w+),(.*)", extensions, re.M):
        named_first = reversed(re.findall(r"F\((\w+)\)", row))
        what = ". ".join(filter(None, (meanings[feature] for feature in named_first)))
        print(f"| `GL_{name}` | {PROFILES[profiles]} | {what or '–'} |".replace("|  |", "| |"))


if __name__ == "__main__":
    main()
