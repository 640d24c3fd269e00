"""Applies the list of known failures to one group of tests."""

import os
from fnmatch import fnmatch

from testing.project import ROOT, TESTS
from testing.tally import Tally

LIST = TESTS / "known-failures.txt"


def current_conditions() -> set[str]:
    """The names that may stand in brackets in the list of known failures."""
    driver = os.environ.get("VK_ICD_FILENAMES", "/usr/")
    return {
        "always",
        "system-mesa" if driver.startswith("/usr/") else "recent-mesa",
        "vkd3d" if os.environ.get("VKD3D_COMPILER") else "wine",
    }


class KnownFailures:
    def __init__(self, group: str, tally: Tally) -> None:
        self.group, self.tally = group, tally
        self.patterns: set[str] = set()
        self.seen: set[str] = set()
        conditions, applies = current_conditions(), True
        for line in LIST.read_text().splitlines():
            if line.startswith("["):
                applies = set(line.strip("[]").split()) <= conditions
            elif line and not line.startswith("#"):
                groups, files, _cause = line.split(maxsplit=2)
                if applies and fnmatch(group, groups):
                    self.patterns.add(files)

    def expects(self, file: str) -> bool:
        matching = {pattern for pattern in self.patterns if fnmatch(file, pattern)}
        self.seen |= matching
        return bool(matching)

    def fail(self, file: str, details: str) -> None:
        if self.expects(file):
            self.tally.known += 1
        else:
            self.tally.fail(f"{self.group} {file}", details)

    def skip(self, file: str, reason: str) -> None:
        self.expects(file)
        self.tally.skip(f"{self.group} {file}", reason)

    def report_unexpected_passes(self) -> None:
        for pattern in sorted(self.patterns - self.seen):
            print(f"UNEXPECTED PASS {self.group} {pattern}: take it off {LIST.relative_to(ROOT)}")
