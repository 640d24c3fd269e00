"""Counts outcomes, and is the command line that run_tests.py and lint.py share."""

import argparse
import fnmatch
import textwrap
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from testing.project import ROOT


@dataclass
class Tally:
    passed: int = 0
    failed: int = 0
    skipped: int = 0
    known: int = 0

    def fail(self, name: str, details: str) -> None:
        self.failed += 1
        print(f"FAIL {name}\n{textwrap.indent(details.rstrip(), '    ')}", flush=True)

    def skip(self, name: str, reason: str) -> None:
        self.skipped += 1
        print(f"SKIP {name}: {reason}", flush=True)

    def record(self, name: str, failure: str | None) -> None:
        if failure is None:
            self.passed += 1
        else:
            self.fail(name, failure)

    def add(self, other: "Tally") -> None:
        self.passed += other.passed
        self.failed += other.failed
        self.skipped += other.skipped
        self.known += other.known

    def __str__(self) -> str:
        known = f", {self.known} known to fail" if self.known else ""
        return f"{self.passed} passed, {self.failed} failed, {self.skipped} skipped{known}"


Group = Callable[[Path, Tally], None]
"""Checks something about the programs in a build folder."""


def run_groups(groups: dict[str, Group], description: str | None) -> int:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    parser.add_argument("--totals", type=Path, help="append the passes and failures to this file")
    parser.add_argument(
        "groups", nargs="*", metavar="GROUP", help=f"wildcards over {', '.join(groups)}"
    )
    arguments = parser.parse_args()
    patterns = arguments.groups or ["*"]
    for pattern in patterns:
        if not fnmatch.filter(groups, pattern):
            parser.error(f"no group matches {pattern}")

    total = Tally()
    for name, group in groups.items():
        if not any(fnmatch.fnmatch(name, pattern) for pattern in patterns):
            continue
        tally, start = Tally(), time.monotonic()
        group(arguments.build.resolve(), tally)
        print(f"== {name}: {tally} ({time.monotonic() - start:.0f} s)", flush=True)
        total.add(tally)
    if arguments.totals:
        with arguments.totals.open("a") as totals:
            print(total.passed, total.failed, file=totals)
    print(total)
    return 1 if total.failed else 0
