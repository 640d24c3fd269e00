"""Runs the tests that are programs: cmocka's in tests/unit and unittest's in tests/cli."""

import os
import re
import unittest
from pathlib import Path

from testing.known import KnownFailures
from testing.project import TESTS, in_parallel, run
from testing.tally import Tally

TIMEOUT_SECONDS = 600


def run_unit_tests(build: Path, tally: Tally) -> None:
    names = sorted(source.stem for source in (TESTS / "unit").glob("*_test.c"))
    outcomes = in_parallel(lambda n: run([build / "unit" / n], timeout=TIMEOUT_SECONDS), names)
    for name, (status, output) in zip(names, outcomes):
        passed = re.findall(r"^\[ +OK \] ", output, re.M)
        tally.passed += len(passed)
        for skipped in sorted(set(re.findall(r"^\[ +SKIPPED \] (\w+)$", output, re.M))):
            tally.skip(f"{name} {skipped}", "the test says why when run alone")
        if status or not passed:
            details = re.sub(r"^\[ *(RUN|OK) *\] .*\n", "", output, flags=re.M)
            tally.fail(name, f"{details}\nexit status {status}")


def run_command_tests(build: Path, tally: Tally) -> None:
    os.environ["REFRACT"] = str(build / "refract")
    result = unittest.TestResult()
    unittest.TestLoader().discover(str(TESTS / "cli")).run(result)
    failures = result.failures + result.errors
    known = KnownFailures("cli", tally)
    for test, trace in failures:
        known.fail(test.id(), trace)
    known.report_unexpected_passes()
    for test, reason in result.skipped:
        tally.skip(test.id(), reason)
    # Each failed subtest has an entry of its own, named after its test and a space.
    unsuccessful = {test.id().split()[0] for test, _ in failures + result.skipped}
    tally.passed += max(result.testsRun - len(unsuccessful), 0)
