#!/usr/bin/env python3
"""Measures the corpus's jobs to SPIR-V: peak memory, a batch on two threads, and time by phase.

The jobs are those that DXC compiles too. Check the corpus out first. It needs GNU time.
"""

import argparse
import csv
import re
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PHASES = ("preprocess", "parse", "irgen", "optimise", "layout", "emit")
BATCH_RUNS = 7


@dataclass(frozen=True)
class Job:
    folder: Path
    arguments: list[str]


def read_jobs(job_list: Path, sources: Path) -> list[Job]:
    jobs = []
    with job_list.open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            entry = [] if row["profile"].startswith("lib") else ["-E", row["entry"]]
            flags = f"-spirv -no-warnings {row['spirv_flags']} {row['flags']}".split()
            arguments = [*flags, "-T", row["profile"], *entry, row["file"]]
            if row["dxc_ms"] and not row["profile"].startswith("fx"):
                jobs.append(Job(sources / row["repo"].replace("/", "+"), arguments))
    return jobs


def measure_singly(refract: Path, jobs: list[Job], output: Path) -> Counter[str]:
    """Prints the memory, and returns the microseconds of each phase."""
    phases: Counter[str] = Counter()
    megabytes = []
    for job in jobs:
        command = [
            "time",
            "-f",
            "peak %M",
            str(refract),
            *job.arguments,
            "--time",
            "-Fo",
            str(output),
        ]
        done = subprocess.run(command, cwd=job.folder, capture_output=True, text=True, check=True)
        log = done.stdout + done.stderr
        megabytes += [int(size) * 1024 / 1e6 for size in re.findall(r"^peak (\d+)$", log, re.M)]
        for name, milliseconds in re.findall(r"^time (\S+) +([\d.]+) ms$", log, re.M):
            phases[name] += round(1000 * float(milliseconds))
    print(
        f"{len(jobs)} jobs; peak memory in MB: median {statistics.median(megabytes):.1f}, "
        f"largest {max(megabytes):.1f}"
    )
    return phases


def batch_seconds(refract: Path, batches: dict[Path, Path], threads: int) -> float:
    start = time.perf_counter()
    for folder, batch in batches.items():
        subprocess.run([refract, "batch", batch, "-j", str(threads)], cwd=folder, check=True)
    return time.perf_counter() - start


def measure_batches(refract: Path, jobs: list[Job], scratch: Path) -> None:
    batches = {job.folder: scratch / job.folder.name for job in jobs}
    for number, job in enumerate(jobs):
        words = [*job.arguments, "-Fo", str(scratch / f"{number}.spv")]
        with batches[job.folder].open("a") as batch:
            print(*('"' + word.replace('"', '""') + '"' for word in words), file=batch)
    rounds = [[batch_seconds(refract, batches, n) for n in (1, 2)] for _ in range(BATCH_RUNS)]
    one, two = min(times[0] for times in rounds), min(times[1] for times in rounds)
    print(f"batches: {one:.3f} s on one thread, {two:.3f} s on two, {one / two:.2f}x")


def chart(phases: Counter[str]) -> str:
    total = sum(phases[name] for name in PHASES)
    parts = ['<rect width="520" height="190" fill="white"/>']
    for row, name in enumerate(PHASES):
        share, top = phases[name] / total, 10 + 29 * row
        length = round(900 * share)
        parts.append(f'<text x="90" y="{top + 16}" text-anchor="end">{name}</text>')
        parts.append(f'<rect x="100" y="{top}" width="{length}" height="22" fill="#3b6ea5"/>')
        parts.append(f'<text x="{108 + length}" y="{top + 16}">{share:.0%}</text>')
    opening = '<svg xmlns="http://www.w3.org/2000/svg" width="520" height="190"'
    opening += ' font-family="sans-serif" font-size="14">'
    return "\n".join([opening, *parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("refract", type=Path, help="the command to measure")
    parser.add_argument("--list", type=Path, default=ROOT.parent / "shared/corpus/hlsl.tsv")
    parser.add_argument(
        "--sources", type=Path, default=Path(tempfile.gettempdir()) / "refract-corpus"
    )
    parser.add_argument("--chart", type=Path, help="write the shares of the phases as SVG")
    options = parser.parse_args()
    refract, jobs = options.refract.resolve(), read_jobs(options.list, options.sources)
    with tempfile.TemporaryDirectory() as scratch:
        phases = measure_singly(refract, jobs, Path(scratch) / "output")
        measure_batches(refract, jobs, Path(scratch))
    print("ms in all jobs:", ", ".join(f"{name} {phases[name] // 1000}" for name in PHASES))
    if options.chart:
        options.chart.write_text(chart(phases))


if __name__ == "__main__":
    main()
