"""Turns the rows of the shared corpus/sdsl.tsv into arguments of `refract mix`."""

import csv
from dataclasses import dataclass
from pathlib import Path

from testing.project import SHARED

PROFILE_LEVELS = ("9_1", "9_2", "9_3", "10_0", "10_1", "11_0", "11_1", "11_2")


@dataclass(frozen=True)
class Mix:
    name: str
    kind: str
    stages: list[str]
    arguments: list[str]


def base_macros() -> list[str]:
    macros = ["STRIDE_GRAPHICS_API_VULKAN=1", "STRIDE_GRAPHICS_PROFILE=0xB000"]
    macros += ["STRIDE_RENDER_TARGET_COUNT=1", "STRIDE_MULTISAMPLE_COUNT=1"]
    for level in PROFILE_LEVELS:
        major, minor = map(int, level.split("_"))
        macros.append(f"GRAPHICS_PROFILE_LEVEL_{level}={major << 12 | minor << 8:#x}")
    return macros


def mix_of(row: dict[str, str], stride: Path) -> Mix:
    folders = row["search_folders"].split(";")
    # Such a test defines several classes in one file.
    if row["kind"] == "upstream-render" and row["mixins"] != row["name"]:
        folders.append(row["origin"])
    arguments = ["mix", row["mixins"], "-no-warnings"]
    arguments += [f"-I{stride.resolve() / folder}" for folder in folders]
    for macro in row["macros"].replace(";", " ").split():
        if macro != "-":
            arguments += [f"-D{text}" for text in (base_macros() if macro == "BASE" else [macro])]
    return Mix(row["name"], row["kind"], row["stages"].lower().split(","), arguments)


def read_mixes(stride: Path) -> list[Mix]:
    with open(SHARED / "corpus" / "sdsl.tsv", newline="", encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [mix_of(row, stride) for row in rows]
