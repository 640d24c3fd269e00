"""Which tests there are, and on which targets each suite runs."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from testing.diagnostics import run_diagnostics
from testing.generators import run_judges
from testing.programs import run_command_tests, run_node_tests, run_unit_tests, run_windows_library
from testing.project import ROOT, SHARED, TESTS
from testing.random_groups import run_planted_faults, run_random_programs
from testing.results import Result
from testing.runs import ESSL, GLSL, ONE_RUN, ONE_RUN_PER_ROUTE, Run, runs_on
from testing.suites import (
    Request,
    run_own_shaders,
    run_shaders_for_one_target,
    run_shared_shaders,
    run_values,
    run_verdicts,
)

FAULTS = SHARED / "faults"
MAIN_TARGETS = ("spirv", "dxbc", "d3d9", "dxil", "cpu", "cpu-jit", "hlsl", "wgsl")
SAMPLED_TARGETS = (*MAIN_TARGETS, "glsl450", "essl320")
FAST_TARGETS = (*MAIN_TARGETS, *GLSL, *ESSL, "glsl-vulkan")
EVERY_TARGET = (*FAST_TARGETS, "msl")


@dataclass(frozen=True)
class Suite:
    name: str
    folder: Path
    run_tests: Callable[[Path, Request], list[Result]]
    runs: tuple[Run, ...] = ONE_RUN
    watches_compiler: bool = True
    """Whether a sanitized build that runs no code has anything to find in it."""

    def group_name(self, run: Run) -> str:
        return "-".join(filter(None, [self.name, run.target, run.level]))


SUITES = (
    Suite("unit", TESTS / "unit", run_unit_tests),
    Suite("diagnostics", TESTS / "diagnostics", run_diagnostics),
    Suite("cli", TESTS / "cli", run_command_tests),
    Suite("shaders", TESTS / "shaders", run_own_shaders, runs_on(EVERY_TARGET)),
    Suite(
        "vkd3d",
        SHARED / "suites" / "vkd3d",
        run_shared_shaders,
        (*runs_on(SAMPLED_TARGETS), *runs_on(["msl"], ["O3"])),
    ),
    Suite(
        "offload",
        SHARED / "suites" / "offload",
        run_shared_shaders,
        runs_on(["spirv", "dxil", "cpu", "cpu-jit", "hlsl", "glsl-vulkan"]),
    ),
    Suite("cases", SHARED / "cases", run_values),
    Suite("faults-values", FAULTS / "values", run_values),
    Suite("faults-verdicts", FAULTS / "verdicts", run_verdicts),
    Suite("faults-vkd3d", FAULTS / "vkd3d", run_shared_shaders, runs_on(FAST_TARGETS)),
    Suite(
        "faults-suite",
        FAULTS / "suite",
        run_shaders_for_one_target,
        runs_on(["dxbc", "d3d9", "hlsl", "wgsl"]),
    ),
    Suite("judges", ROOT / "tools", run_judges, watches_compiler=False),
    Suite("random-programs", ROOT / "tools", run_random_programs, ONE_RUN_PER_ROUTE),
    Suite("planted-faults", ROOT / "src", run_planted_faults, watches_compiler=False),
    Suite("web", TESTS / "web", run_node_tests, watches_compiler=False),
    Suite("d3dcompiler", TESTS / "d3dcompiler", run_windows_library, watches_compiler=False),
)
