#!/usr/bin/env python3
"""Checks the form of the project's C, C++, Python, JavaScript and TypeScript.

The build folder need only be configured.
"""

import json
import os
import re
import sys
from pathlib import Path

from testing.boundaries import find_boundary_faults
from testing.includes import find_include_faults
from testing.project import ROOT, in_parallel, run
from testing.tally import Group, Tally, run_groups

MAX_FILE_LINES = 1000
SCRIPTS = (".js", ".mjs", ".cjs", ".ts")
NODE_PROGRAMS = ROOT / "node_modules" / ".bin"
GCC_FLAGS = r" -(flto|fno-|fprofile|specs|Wno-missing-profile|Wno-coverage)\S*"


def project_files(*suffixes: str) -> list[Path]:
    files: list[Path] = []
    for parent, folders, names in os.walk(ROOT):
        left_out = (".", "node_modules", "build") if Path(parent) == ROOT else (".", "node_modules")
        folders[:] = [name for name in folders if not name.startswith(left_out)]
        files += [Path(parent, name) for name in names if name.endswith(suffixes)]
    return sorted(files)


def record_command(tally: Tally, name: str, command: list[str | Path]) -> None:
    status, output = run(command)
    tally.record(name, output if status else None)


def check_format(_build: Path, tally: Tally) -> None:
    files = project_files(".c", ".h", ".cpp", ".hpp")
    record_command(tally, "clang-format", ["clang-format", "--dry-run", "--Werror", *files])


def check_tidiness(build: Path, tally: Tally) -> None:
    entries = json.loads((build / "compile_commands.json").read_text())
    # A file may be built twice. It is checked once, without the flags that only GCC knows.
    by_file = {entry["file"]: entry for entry in reversed(entries)}
    for entry in by_file.values():
        entry["command"] = re.sub(GCC_FLAGS, "", entry["command"])
    folder = build / "tidy"
    folder.mkdir(exist_ok=True)
    (folder / "compile_commands.json").write_text(json.dumps(list(by_file.values())))
    outcomes = in_parallel(lambda file: run(["clang-tidy", "--quiet", "-p", folder, file]), by_file)
    failures = [output for status, output in outcomes if status]
    tally.record("clang-tidy", "".join(failures) if failures else None)


def check_layout(_build: Path, tally: Tally) -> None:
    faults = [
        f"{file.relative_to(ROOT)}: {fault}"
        for file in project_files(".c", ".h", ".def")
        for fault in find_include_faults(file)
    ]
    tally.record("includes", "\n".join(faults) or None)
    core = ROOT / "src"
    faults = [
        fault
        for file in project_files(".c", ".h", ".def")
        if file.is_relative_to(core)
        for fault in find_boundary_faults(file.relative_to(core).as_posix(), file.read_text())
    ]
    tally.record("boundaries", "\n".join(faults) or None)
    long_files = [
        f"{file.relative_to(ROOT)} has over {MAX_FILE_LINES} lines"
        for file in project_files(".c", ".h", ".cpp", ".hpp", ".py", *SCRIPTS)
        if file.read_bytes().count(b"\n") > MAX_FILE_LINES
    ]
    tally.record("file lengths", "\n".join(long_files) or None)


def check_python(build: Path, tally: Tally) -> None:
    files = project_files(".py")
    record_command(tally, "flake8", ["flake8", "--max-line-length", "100", *files])
    record_command(tally, "mypy", ["mypy", "--strict", "--cache-dir", build / "mypy", *files])


def check_scripts(_build: Path, tally: Tally) -> None:
    files = project_files(*SCRIPTS)
    record_command(tally, "eslint", [NODE_PROGRAMS / "eslint", "--max-warnings", "0", *files])
    projects = project_files("tsconfig.json")
    outcomes = in_parallel(
        lambda project: run([NODE_PROGRAMS / "tsc", "--listFiles", "--project", project]), projects
    )
    lines = [line for _, output in outcomes for line in output.splitlines()]
    checked = {Path(line) for line in lines if Path(line).is_absolute()}
    messages = [line for line in lines if Path(line) not in checked]
    tally.record("tsc", "\n".join(messages) if any(status for status, _ in outcomes) else None)
    unchecked = [f"{f.relative_to(ROOT)} is in no tsconfig.json" for f in files if f not in checked]
    tally.record("files that tsc checks", "\n".join(unchecked) or None)


GROUPS: dict[str, Group] = {
    "format": check_format,
    "layout": check_layout,
    "python": check_python,
    "scripts": check_scripts,
    "tidy": check_tidiness,
}

if __name__ == "__main__":
    sys.exit(run_groups(GROUPS, __doc__))
