"""Runs shaders through run-suite and cases.py, and applies the list of known failures."""

import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path

from testing.known import KnownFailures
from testing.project import ROOT, SHARED, TESTS, run
from testing.tally import Tally

MODEL_FAMILIES = {"spirv": ["2", "4", "6"], "dxbc": ["4"], "d3d9": ["2"]}
SOURCE_TARGETS = ("glsl450", "essl310", "wgsl", "hlsl")
TOTALS = re.compile(r"^(\d+) passed, (\d+) failed(?:, (\d+) skipped)?\r?$", re.M)
OUTCOME = re.compile(r"^(FAIL|SKIP) (\S+): (.*(?:\n    .*)*)", re.M)


def is_compile_only() -> bool:
    return bool(os.environ.get("REFRACT_COMPILE_ONLY"))


def judge(group: str, output: str, folder: Path, tally: Tally) -> None:
    totals = TOTALS.search(output)
    if not totals:
        tally.fail(group, output)
        return
    tally.passed += int(totals[1])
    known = KnownFailures(group, tally)
    for outcome, path, details in OUTCOME.findall(output):
        file = path.removeprefix(f"{folder}/")
        if outcome == "SKIP":
            known.skip(file, details.split("\n")[0])
        else:
            known.fail(file, details)
    if not is_compile_only():
        known.report_unexpected_passes()


@dataclass(frozen=True)
class Suite:
    group: str
    folder: Path
    arguments: tuple[str, ...]

    def run(self, build: Path, tally: Tally) -> None:
        if not self.folder.is_dir():
            tally.skip(self.group, f"there is no folder {self.folder}")
        else:
            options = ["--verbose", *(["--compile-only"] if is_compile_only() else [])]
            _, output = run([build / "run-suite", *options, *self.arguments, self.folder])
            judge(self.group, output, self.folder, tally)


def list_suites() -> list[Suite]:
    own = [
        Suite(
            f"shaders-{target}{level}",
            TESTS / "shaders",
            ("--target", target, "--flags", f"{level} --validate"),
        )
        for target in MODEL_FAMILIES
        for level in ("-O0", "-O3")
    ]
    own += [
        Suite(f"shaders-{target}", TESTS / "shaders", ("--target", target, "--flags", "--validate"))
        for target in SOURCE_TARGETS
    ]
    vkd3d = [
        Suite(
            f"vkd3d-{target}-{models}",
            SHARED / "suites" / "vkd3d",
            ("--target", target, "--models", models, "--flags", "--validate"),
        )
        for target, families in {**MODEL_FAMILIES, "glsl450": ["4"]}.items()
        for models in families
    ]
    offload = Suite("offload-spirv", SHARED / "suites" / "offload", ("--flags", "--validate"))
    on_cpu = [
        Suite("shaders-cpu", TESTS / "shaders", ("--target", "cpu", "--models", "6")),
        Suite("waves-cpu-jit", SHARED / "suites" / "offload" / "WaveOps", ("--target", "cpu-jit")),
    ]
    return [*own, *vkd3d, *on_cpu, offload]


def run_cases(build: Path, tally: Tally) -> None:
    folder = SHARED / "cases"
    if not folder.is_dir():
        tally.skip("cases", f"there is no folder {folder}")
        return
    _, output = run([sys.executable, SHARED / "tools" / "cases.py", build / "refract", folder])
    judge("cases", output, folder, tally)


def run_windows_library(build: Path, tally: Tally) -> None:
    folder = build / "windows-x86_64"
    if not (folder / "d3dcompiler-test.exe").exists():
        tally.skip("d3dcompiler", "this build has no DLL: run `make d3dcompiler`")
        return
    status, output = run([ROOT / "tools" / "with-wine.sh", "wine", "d3dcompiler-test.exe"], folder)
    totals = TOTALS.search(output)
    tally.passed += int(totals[1]) if totals else 0
    if status or not totals:
        tally.fail("d3dcompiler", output)
