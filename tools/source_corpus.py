#!/usr/bin/env python3
"""Writes the corpus as shader source, and has another compiler judge each file.

glslang judges GLSL and Dawn judges WGSL, of the jobs up to model 5. $DXC judges HLSL, of the jobs
that it compiles itself. A job that Refract refuses by naming what the target lacks is counted
apart.
"""

import argparse
import csv
import os
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

from differential import FXC_ONLY_FLAGS, GLSLANG_STAGES, Job, job_name
from testing.project import ROOT, SHARED, TESTS, in_parallel, run, select_installed_tools

LACKING = re.compile(
    r"error: (.*(?:lowest version that has it|only glsl-vulkan|no version of|WGSL has no).*)"
)
# glslang takes far longer to start than to check a file.
FILES_PER_CALL = 64


def applies(job: Job, target: str) -> bool:
    if job["profile"].startswith("fx"):
        return False
    return job["dxc"] == "ok" if target == "hlsl" else int(job["profile"].split("_")[1]) < 6


def entry_arguments(job: Job) -> list[str]:
    return [] if job["profile"].startswith("lib") else ["-E", job["entry"]]


def first_error(text: str) -> str:
    return next((line for line in text.splitlines() if "error" in line.lower()), text.strip())


def write_source(job: Job, output: Path, options: argparse.Namespace) -> str | None:
    """Returns the error, if there is one."""
    command = [options.build.resolve() / "refract", "--target", options.target]
    command += ["-T", job["profile"], *entry_arguments(job), *job["flags"].split(), job["file"]]
    sources = options.sources / job["repo"].replace("/", "+")
    status, text = run([*command, "-Fo", output], cwd=sources)
    return first_error(text) if status else None


def judge_hlsl(job: Job, file: Path) -> str | None:
    flags = [flag for flag in job["flags"].split() if flag not in FXC_ONLY_FLAGS]
    command = [os.environ["DXC"], "-spirv", *job["spirv_flags"].split(), "-T", job["dxc_profile"]]
    status, text = run([*command, *entry_arguments(job), *flags, file, "-Fo", os.devnull])
    return first_error(text) if status else None


def judge_glsl(files: list[Path], target: str) -> dict[Path, str]:
    """Returns the errors. Only a group that fails is taken apart."""
    if target == "glsl-vulkan" and len(files) == 1:
        status, text = run(["glslang", "-V", "-o", os.devnull, *files])
    elif target == "glsl-vulkan":
        status, text = 1, ""  # Here glslang would link the files.
    else:
        status, text = run(["glslang", *files])
    if not status:
        return {}
    if len(files) == 1:
        return {files[0]: first_error(text)}
    half = len(files) // 2
    return judge_glsl(files[:half], target) | judge_glsl(files[half:], target)


def judge_wgsl(files: list[Path]) -> dict[Path, str]:
    status, text = run(["node", TESTS / "runner" / "webgpu" / "judge.mjs", *files])
    if status:
        sys.exit(f"Dawn did not run; tools/install.sh installs it\n{text}")
    refusals = (line.split("\t") for line in text.splitlines() if "\t" in line)
    return {Path(file): error for file, error in refusals}


def judge(jobs: dict[Path, Job], target: str) -> dict[Path, str]:
    files = list(jobs)
    if target == "wgsl":
        return judge_wgsl(files)
    if target == "hlsl":
        errors = in_parallel(lambda file: judge_hlsl(jobs[file], file), files)
        return {file: error for file, error in zip(files, errors) if error}
    groups = [files[i:i + FILES_PER_CALL] for i in range(0, len(files), FILES_PER_CALL)]
    outcomes = in_parallel(lambda group: judge_glsl(group, target), groups)
    return {file: error for errors in outcomes for file, error in errors.items()}


def check(named: dict[str, Job], options: argparse.Namespace, folder: Path) -> int:
    folder.mkdir(parents=True, exist_ok=True)
    jobs = {}
    for name, job in named.items():
        is_glsl = options.target not in ("hlsl", "wgsl")
        suffix = GLSLANG_STAGES[job["profile"][:2]] if is_glsl else options.target
        jobs[folder / f"{name}.{suffix}"] = job
    outcomes = in_parallel(lambda file: write_source(jobs[file], file, options), jobs)
    refusals: Counter[str] = Counter()
    errors = {}
    for file, error in zip(jobs, outcomes):
        if error and (lacking := LACKING.search(error)):
            refusals[lacking[1]] += 1
        elif error:
            errors[file] = error
    written = {file: jobs[file] for file, error in zip(jobs, outcomes) if not error}
    errors |= judge(written, options.target)

    for file, error in errors.items():
        print(f"FAIL {file.name}: {error.replace(str(file), '')}")
    for reason, count in refusals.most_common():
        print(f"{count:5} refused: {reason}")
    accepted = len(jobs) - len(errors) - refusals.total()
    print(f"{accepted} passed, {len(errors)} failed, {refusals.total()} refused")
    return 1 if errors else 0


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    corpus = Path(tempfile.gettempdir()) / "refract-corpus"
    parser.add_argument("target", help="hlsl, wgsl, or one of the GLSL targets")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    parser.add_argument("--jobs", type=Path, default=SHARED / "corpus" / "hlsl.tsv")
    parser.add_argument("--sources", type=Path, default=corpus, help="the checked-out corpus")
    parser.add_argument("--only", default="", help="a regular expression over the jobs' names")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth job")
    parser.add_argument("--keep", type=Path, help="keep the written files here")
    options = parser.parse_args()
    if options.target == "hlsl" and "DXC" not in os.environ:
        parser.error("set DXC to the path of dxc")
    select_installed_tools()

    with options.jobs.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    named = [(job_name(n, job), job) for n, job in enumerate(rows) if applies(job, options.target)]
    jobs = dict([entry for entry in named if re.search(options.only, entry[0])][::options.every])
    with tempfile.TemporaryDirectory() as temporary:
        return check(jobs, options, (options.keep or Path(temporary)).resolve() / options.target)


if __name__ == "__main__":
    sys.exit(main())
