#!/usr/bin/env python3
"""Runs the project's tests, and the shared suites if ../shared or $REFRACT_SHARED exists."""

import sys

from testing.diagnostics import run_diagnostics
from testing.programs import run_command_tests, run_unit_tests
from testing.project import select_installed_tools
from testing.random_groups import run_planted_faults, run_random_programs
from testing.suites import list_suites, run_cases, run_windows_library
from testing.tally import Group, run_groups

GROUPS: dict[str, Group] = {
    "unit": run_unit_tests,
    "diagnostics": run_diagnostics,
    "cli": run_command_tests,
    **{suite.group: suite.run for suite in list_suites()},
    "random-programs": run_random_programs,
    "planted-faults": run_planted_faults,
    "cases": run_cases,
    "d3dcompiler": run_windows_library,
}

if __name__ == "__main__":
    select_installed_tools()
    sys.exit(run_groups(GROUPS, __doc__))
