"""Runs the tests that are programs: cmocka's, unittest's, Node's and the one that uses the DLL."""

import os
import re
import unittest
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from testing.project import ROOT, in_parallel, run
from testing.results import Result, broken, passed, passed_unless, shows_breakdown, skipped
from testing.suites import TOTALS, Request

TIMEOUT_SECONDS = 900
# How a test of the exit status words the death of the command by a signal.
CRASH_STATUS = re.compile(r"-\d+ != ")


def run_unit_program(program: Path) -> list[Result]:
    status, output = run([program], timeout=TIMEOUT_SECONDS)
    passes = re.findall(r"^\[ +OK \] (.*)", output, re.M)
    skips = sorted(set(re.findall(r"^\[ +SKIPPED \] (\w+)$", output, re.M)))
    # cmocka prints the number of tests before it runs them, which shows an early exit.
    planned = sum(map(int, re.findall(r"Running (\d+) test", output)))
    if status or not planned or len(passes) + len(skips) != planned:
        details = re.sub(r"^\[ *(RUN|OK) *\] .*\n", "", output, flags=re.M)
        summary = f"{len(passes)} of {planned} tests pass, and the exit status is {status}"
        return [broken(program.name, f"{summary}\n{details}")]
    return [passed(f"{program.name}.{name}") for name in passes] + [
        skipped(f"{program.name}.{name}", "the test says why when run alone") for name in skips
    ]


def run_unit_tests(folder: Path, request: Request) -> list[Result]:
    names = sorted(source.stem for source in folder.glob("*.c") if request.wants(source.stem))
    programs = [request.build / "unit" / name for name in names]
    return [result for results in in_parallel(run_unit_program, programs) for result in results]


def run_command_tests(folder: Path, request: Request) -> list[Result]:
    os.environ["REFRACT"] = str(request.build / "refract")
    modules = sorted(file for file in folder.glob("test_*.py") if request.wants(file.stem))
    with ProcessPoolExecutor(os.cpu_count()) as pool:
        return [result for results in pool.map(run_module, modules) for result in results]


def run_module(module: Path) -> list[Result]:
    outcomes = Outcomes()
    unittest.TestLoader().discover(str(module.parent), module.name).run(outcomes)
    return outcomes.collect() or [broken(module.stem, "it has no tests")]


class Outcomes(unittest.TestResult):
    """unittest's own way to expect a failure names no message, so it counts as a failure."""

    def __init__(self) -> None:
        super().__init__()
        self.results: dict[str, Result] = {}

    def result_of(self, test: unittest.TestCase) -> Result:
        # A subtest is named after its test and a space; a class that fails to set up, before one.
        name = re.sub(r"^setUp\w+ \((.*)\)", r"\1", test.id()).split()[0]
        return self.results.setdefault(name, Result(name))

    def addSuccess(self, test: unittest.TestCase) -> None:
        self.result_of(test).passed_checks += 1

    def collect(self) -> list[Result]:
        for test, reason in self.skipped:
            self.result_of(test).skips[reason] = 1
        for test, trace in self.failures:
            result = self.result_of(test)
            message = trace.partition("AssertionError: ")[2].partition("\n")[0]
            result.failures.append(re.sub(r"/\S*/", "", message).strip())
            result.details += f"{test}\n{trace}"
            if shows_breakdown(trace) or CRASH_STATUS.match(message):
                result.breakdown = message
        marked = [test for test, _ in self.expectedFailures] + self.unexpectedSuccesses
        for test, trace in self.errors + [(test, "it is an expectedFailure") for test in marked]:
            result = self.result_of(test)
            result.breakdown = trace.strip().split("\n")[-1]
            result.details += f"{test}\n{trace}"
        return list(self.results.values())


def run_node_tests(folder: Path, request: Request) -> list[Result]:
    os.environ["REFRACT"] = str(request.build / "refract")
    files = sorted(file for file in folder.glob("*.test.js") if request.wants(file.name))
    return [result for results in in_parallel(run_node_file, files) for result in results]


def run_node_file(file: Path) -> list[Result]:
    status, output = run(["node", "--test-reporter=tap", file], timeout=TIMEOUT_SECONDS)
    reports = re.findall(r"^(ok|not ok) \d+ - (.*)\n((?: .*\n)*)", output, re.M)
    results = [
        passed_unless(f"{file.name}: {name}", None if verdict == "ok" else f"it fails\n{details}")
        for verdict, name, details in reports
    ]
    is_complete = reports and f"\n1..{len(reports)}\n" in output and " # SKIP" not in output
    if not is_complete or (status and not any(result.breakdown for result in results)):
        results.append(broken(file.name, f"exit status {status}\n{output}"))
    return results


def run_windows_library(_folder: Path, request: Request) -> list[Result]:
    name, folder = "d3dcompiler-test.exe", request.build / "windows-x86_64"
    if not (folder / name).exists():
        return [skipped(name, "this build has no DLL: run `make d3dcompiler`")]
    # Without the override, Wine would fall back on its own library if ours did not load.
    command: list[str | Path] = ["env", "WINEDLLOVERRIDES=d3dcompiler_47=n"]
    command += [ROOT / "tools" / "with-wine.sh", "wine", name]
    status, output = run(command, folder, TIMEOUT_SECONDS)
    totals = TOTALS.search(output)
    if status or not totals or int(totals[2]) or not int(totals[1]):
        return [broken(name, f"exit status {status}\n{output}")]
    return [passed(f"{name}.{number}") for number in range(int(totals[1]))]
