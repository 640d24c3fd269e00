"""Makes a failing program small."""

import re
from collections.abc import Callable

from .model import Block
from .program import Program


def shrink_block(block: Block, program: Program, fails: Callable[[Program], bool]) -> None:
    """Works from the end, so that a declaration is tried once its users are gone."""
    for position in reversed(range(len(block))):
        statement = block.pop(position)
        is_named = statement.defines and re.search(rf"\b{statement.defines}\b", program.source())
        if is_named or not statement.is_removable or not fails(program):
            block.insert(position, statement)
            for inner in statement.blocks:
                shrink_block(inner, program, fails)


def shrink(program: Program, fails: Callable[[Program], bool]) -> None:
    """Removes the statements without which the program still fails."""
    size = 0
    while size != len(program.source()):
        size = len(program.source())
        for block in (program.body, program.definitions):
            shrink_block(block, program, fails)
