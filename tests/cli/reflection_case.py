"""A test case that compiles a shader and reads its reflection."""

import json
from typing import Any

from command_case import CommandCase

Json = dict[str, Any]


class ReflectionCase(CommandCase):
    def reflect(self, source: str | bytes, flags: str) -> Json:
        self.write("a.hlsl", source)
        self.compile(*flags.split(), "a.hlsl", "--reflect", "a.json")
        reflection: Json = json.loads(self.text("a.json"))
        return reflection

    def resources(self, source: str, flags: str) -> dict[str, Json]:
        return {item["name"]: item for item in self.reflect(source, flags)["resources"]}
