#!/usr/bin/env python3
"""Compiles the corpus's GLSL jobs with Refract and with glslang, one after the other.

It prints the ratio of their CPU times, then runs the two builds of each vertex, fragment and
compute job against each other.
"""

import argparse
import csv
import os
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from testing.project import ROOT, SHARED, select_installed_tools

Job = dict[str, str]

RUNNABLE_STAGES = ("vert", "frag", "comp")
# As glslc does.
ALLOW_INCLUDES = "-P#extension GL_GOOGLE_include_directive : enable"


def cpu_seconds(command: list[str], folder: Path) -> float | None:
    """Returns None if the command fails."""
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, cwd=folder, stdout=quiet, stderr=quiet) as process:
        _, status, usage = os.wait4(process.pid, 0)
    return None if status else usage.ru_utime + usage.ru_stime


def build_job(name: str, job: Job, options: argparse.Namespace, folder: Path) -> float | None:
    """Returns how many times longer glslang takes, or None if either compiler refuses the job."""
    sources = options.sources / job["repo"].replace("/", "+")
    tested, reference = folder / "tested" / name, folder / "reference" / name
    environment = job["spirv_flags"].partition("=")[2]
    common = [*job["flags"].split(), job["file"], "-o"]
    refract = str(options.build.resolve() / "refract")
    own_command = [refract, "--stage", job["stage"], f"--target-env={environment}"]
    peer_command = ["glslang", "-S", job["stage"], "--target-env", environment, ALLOW_INCLUDES]
    ours = cpu_seconds([*own_command, *common, str(tested)], sources)
    theirs = cpu_seconds([*peer_command, *common, str(reference)], sources)
    if not ours or not theirs or job["stage"] not in RUNNABLE_STAGES:
        tested.unlink(missing_ok=True)
    if not ours or not theirs:
        print(f"NOT BUILT {name}: {'glslang' if ours else 'refract'}", flush=True)
        return None
    return theirs / ours


def compare(jobs: dict[str, Job], options: argparse.Namespace, folder: Path) -> int:
    for side in ("tested", "reference"):
        (folder / side).mkdir(parents=True, exist_ok=True)
    ratios = [ratio for item in jobs.items() if (ratio := build_job(*item, options, folder))]
    if not ratios:
        return 1
    mean = statistics.geometric_mean(ratios)
    print(f"glslang takes {mean:.1f} times the CPU time, over {len(ratios)} jobs", flush=True)
    runner = options.build / "run-differential"
    return subprocess.call([runner, folder / "tested", folder / "reference"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    corpus = Path(tempfile.gettempdir()) / "refract-corpus"
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    parser.add_argument("--jobs", type=Path, default=SHARED / "corpus" / "glsl.tsv")
    parser.add_argument("--sources", type=Path, default=corpus, help="the checked-out corpus")
    parser.add_argument("--only", default="", help="a regular expression over the jobs' names")
    parser.add_argument("--keep", type=Path, help="keep the builds here")
    options = parser.parse_args()
    select_installed_tools()
    with options.jobs.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    named = {f"{number:03}-{Path(job['file']).name}": job for number, job in enumerate(rows)}
    jobs = {name: job for name, job in named.items() if re.search(options.only, name)}
    with tempfile.TemporaryDirectory() as temporary:
        return compare(jobs, options, (options.keep or Path(temporary)).resolve())


if __name__ == "__main__":
    sys.exit(main())
