#!/usr/bin/env python3
"""Times the corpus's vertex, pixel and compute jobs to MSL, beside DXC followed by SPIRV-Cross.

A time is the least CPU time of the whole process over the runs. A job counts only if both routes
give MSL. DXC is $DXC, or else `dxc` on the path. Check the corpus out first.
"""

import argparse
import csv
import os
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path
from statistics import geometric_mean, median

from bench import BENCH, cpu_milliseconds, find_dxc

FXC_ONLY_FLAGS = ("-Ges", "-Gec")
Job = dict[str, str]


def read_jobs(job_list: Path) -> list[Job]:
    with job_list.open(encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [row for row in rows if row["dxc_ms"] and row["profile"][:2] in ("vs", "ps", "cs")]


def commands_of(job: Job, refract: Path, dxc: str, scratch: str) -> dict[str, list[str]]:
    """DXC has only model 6, so it gets the nearest profile that it takes."""
    source = ["-no-warnings", "-E", job["entry"], job["file"]]
    flags = job["flags"].split()
    vulkan = [flag for flag in job["spirv_flags"].split() + flags if flag not in FXC_ONLY_FLAGS]
    spirv, metal = f"{scratch}/shader.spv", f"{scratch}/shader.metal"
    ours = [str(refract), "--target", "msl", "-T", job["profile"], *flags, *source, "-Fo", metal]
    return {
        "Refract": ours,
        "DXC": [dxc, "-spirv", "-T", job["dxc_profile"], *vulkan, *source, "-Fo", spirv],
        "SPIRV-Cross": ["spirv-cross", "--msl", "--msl-version", "30000", spirv, "--output", metal],
    }


def measure(options: argparse.Namespace, dxc: str, scratch: str) -> None:
    refract, sources = options.refract.resolve(), options.sources.resolve()
    timings: list[dict[str, float]] = []
    left_out: Counter[str] = Counter()
    for job in read_jobs(options.list)[::options.every]:
        os.chdir(sources / job["repo"].replace("/", "+"))
        times = {}
        for name, command in commands_of(job, refract, dxc, scratch).items():
            time = cpu_milliseconds(command, options.runs)
            if not time:
                left_out[name] += 1
                break
            times[name] = time
        else:
            timings.append(times)
    for name, count in left_out.items():
        print(f"{count} jobs are left out because {name} fails")
    if not timings:
        sys.exit("no job gives MSL by both routes")
    totals = {name: sum(times[name] for times in timings) for name in timings[0]}
    ratios = [(times["DXC"] + times["SPIRV-Cross"]) / times["Refract"] for times in timings]
    print(f"{len(timings)} jobs; ms in all:", ", ".join(f"{n} {t:.0f}" for n, t in totals.items()))
    print(
        f"Refract is {geometric_mean(ratios):.1f}x as fast as both (geometric mean); "
        f"median {median(ratios):.1f}x, least {min(ratios):.1f}x, "
        f"in all {(totals['DXC'] + totals['SPIRV-Cross']) / totals['Refract']:.1f}x"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("refract", type=Path, help="the command to time")
    parser.add_argument("--list", type=Path, default=BENCH.parents[1] / "shared/corpus/hlsl.tsv")
    parser.add_argument(
        "--sources", type=Path, default=Path(tempfile.gettempdir()) / "refract-corpus"
    )
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth job")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    dxc = find_dxc()
    if not dxc or not shutil.which("spirv-cross"):
        sys.exit("this needs DXC and spirv-cross")
    with tempfile.TemporaryDirectory() as scratch:
        measure(options, os.path.abspath(dxc), scratch)


if __name__ == "__main__":
    main()
