#!/usr/bin/env python3
"""Compiles each mix of the SDSL corpus to valid SPIR-V, DXBC and HLSL that compiles again."""

import argparse
import re
import sys
import tempfile
from pathlib import Path

from testing.project import ROOT, in_parallel, run, select_installed_tools
from testing.stride import Mix, read_mixes


def judges(refract: Path, target: str, stage: str) -> list[str | Path]:
    if target == "spirv":
        return ["spirv-val", "--target-env", "vulkan1.1", f"out.{stage}.spv"]
    if target == "dxbc":
        return [refract, "-dumpbin", "--validate", f"out.{stage}.dxbc"]
    entry = ["-T", f"{stage}_5_0", "-E", f"{stage.upper()}Main"]
    return [refract, *entry, "--validate", "out.hlsl", "-Fo", "again"]


def find_fault(refract: Path, mix: Mix) -> str | None:
    with tempfile.TemporaryDirectory() as folder:
        for target in ("spirv", "dxbc", "hlsl"):
            mixing: list[str | Path] = [refract, *mix.arguments, "--target", target, "-Fo", "out"]
            for command in [mixing, *(judges(refract, target, stage) for stage in mix.stages)]:
                status, text = run(command, Path(folder))
                if status:
                    error = re.search(r".*error.*", text)
                    return f"{target}: {error[0] if error else text}"
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stride", type=Path, help="a checkout of stride3d/stride")
    parser.add_argument("--refract", type=Path, default=ROOT / "build" / "refract")
    options = parser.parse_args()
    select_installed_tools()

    mixes = read_mixes(options.stride)
    faults = list(in_parallel(lambda mix: find_fault(options.refract.resolve(), mix), mixes))
    for mix, fault in zip(mixes, faults):
        if fault:
            print(f"FAIL {mix.kind} {mix.name}: {fault}")
    failed = sum(fault is not None for fault in faults)
    print(f"{len(mixes) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
