"""Direct3D's rules for constant and structured buffers, kept apart from the compiler's own."""

import struct

from .model import Frame, Member

REGISTER = 4  # Words.
PADDING = 0x7F


def round_up(offset: int, alignment: int) -> int:
    return -(-offset // alignment) * alignment


def word_offsets(member: Member, offset: int, alignment: int) -> list[int]:
    """Returns the word of each scalar, if the first free word is `offset`.

    Aggregates and the vectors of a matrix start at a multiple of `alignment`, which no vector
    straddles.
    """
    type = member.type
    if type.is_vector_or_scalar:
        fits = offset % alignment + type.width <= alignment
        start = offset if fits else round_up(offset, alignment)
        return list(range(start, start + type.width))
    offset = round_up(offset, alignment)
    if type.length or type.members:
        words: list[int] = []
        for part in [member._replace(type=type.element)] * type.length or type.members:
            words += word_offsets(part, offset, alignment)
            offset = round_up(max(words) + 1, alignment if type.length else 1)
        return words
    stride = round_up(type.width if member.is_row_major else type.rows, alignment)
    down, across = (stride, 1) if member.is_row_major else (1, stride)
    cells = [(row, column) for row in range(type.rows) for column in range(type.width)]
    return [offset + row * down + column * across for row, column in cells]


def bits_of(kind: str, number: int) -> int:
    if kind == "float":
        return int.from_bytes(struct.pack("<f", number), "little")
    return number % 2**32


def pack(members: list[Member], inputs: Frame, alignment: int) -> list[int]:
    words: dict[int, int] = {}
    for member in members:
        offsets = word_offsets(member, max(words, default=-1) + 1, alignment)
        words.update(zip(offsets, map(bits_of, member.type.kinds(), inputs[member.name])))
    return [words.get(offset, PADDING) for offset in range(max(words) + 1)]


def pack_constants(members: list[Member], inputs: Frame) -> list[int]:
    words = pack(members, inputs, REGISTER)
    return words + [PADDING] * (-len(words) % REGISTER)


def pack_structured(array: Member, inputs: Frame) -> list[int]:
    return pack([array], inputs, 1)


def in_registers(words: list[int]) -> list[list[int]]:
    return [words[start:start + REGISTER] for start in range(0, len(words), REGISTER)]
