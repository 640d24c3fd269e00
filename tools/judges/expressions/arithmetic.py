"""The scalar operations that the machines share. A value is its bits, or None if it is undefined.

Compilers may assume finite numbers and hardware may flush denormals, so an operation that makes
any other number is undefined.
"""

import math
import operator
import random
import struct
from collections.abc import Callable, Sequence
from typing import Any

Value = int | None

FLOAT_FORMATS = {16: struct.Struct("<e"), 32: struct.Struct("<f"), 64: struct.Struct("<d")}
LEAST_NORMAL = {16: 2.0**-14, 32: 2.0**-126, 64: 2.0**-1022}
# How far a compiler's choice of instructions may move a rounded result, relative to its size.
ROUNDING_ERROR = {16: 2.0**-9, 32: 2.0**-21, 64: 2.0**-50}
# Direct3D's inverse trigonometric functions are polynomials with this absolute error.
POLYNOMIAL_ERROR = 1e-4
POLYNOMIALS = {"asin", "acos", "atan", "atan2"}


def float_of(bits: int, width: int) -> float:
    return float(FLOAT_FORMATS[width].unpack(bits.to_bytes(width // 8, "little"))[0])


def bits_of(number: float, width: int) -> int:
    try:
        return int.from_bytes(FLOAT_FORMATS[width].pack(number), "little")
    except OverflowError:
        return bits_of(math.copysign(math.inf, number), width)


def wrapped(number: int, width: int) -> int:
    return number & ((1 << width) - 1)


def signed(bits: int, width: int) -> int:
    return bits - (bits >> (width - 1) << width)


def is_ordinary(number: float, width: int) -> bool:
    return number == 0 or LEAST_NORMAL[width] <= abs(number) < math.inf


def quotient(x: int, y: int) -> int:
    return abs(x) // abs(y) * (-1 if (x < 0) != (y < 0) else 1)


def half_toward_zero(number: float) -> int:
    bits = bits_of(number, 16)
    return bits - 1 if abs(float_of(bits, 16)) > abs(number) else bits


def power(base: float, exponent: float) -> float:
    """Hardware computes it by a logarithm, so a negative base has no power."""
    return math.exp2(math.log2(base) * exponent) if base or exponent <= 0 else 0.0


def smoothstep(low: float, high: float, x: float) -> float:
    t = min(max((x - low) / (high - low), 0.0), 1.0)
    return t * t * (3 - 2 * t)


REAL_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "fadd": operator.add,
    "fsub": operator.sub,
    "fmul": operator.mul,
    "fdiv": operator.truediv,
    "fmad": lambda x, y, z: x * y + z,
    "fneg": operator.neg,
    "fabs": abs,
    "fsign": lambda x: (x > 0) - (x < 0),
    "fmin": min,
    "fmax": max,
    "fclamp": lambda x, low, high: min(max(x, low), high),
    "saturate": lambda x: min(max(x, 0.0), 1.0),
    "floor": math.floor,
    "ceil": math.ceil,
    "trunc": math.trunc,
    "round": round,
    "frac": lambda x: x - math.floor(x),
    "rcp": lambda x: 1 / x,
    "sqrt": math.sqrt,
    "rsqrt": lambda x: 1 / math.sqrt(x),
    "exp": math.exp,
    "exp2": math.exp2,
    "log": math.log,
    "log2": math.log2,
    "pow": power,
    "sin": math.sin,
    "cos": math.cos,
    "tan": math.tan,
    "asin": math.asin,
    "acos": math.acos,
    "atan": math.atan,
    # Only SPIR-V has it, and leaves the origin open: see `angle-of-origin` among the differences.
    "atan2": lambda y, x: math.atan2(y, x) if x or y else math.pi / 2,
    "sinh": math.sinh,
    "cosh": math.cosh,
    "tanh": math.tanh,
    "lerp": lambda x, y, amount: x + (y - x) * amount,
    "step": lambda edge, x: x >= edge,
    "smoothstep": smoothstep,
    "fconvert": lambda x: x,
}
# These are never exact: hardware approximates them, or compilers spell them with reciprocals.
APPROXIMATE = {"fdiv", "rcp", "sqrt", "rsqrt", "exp", "exp2", "log", "log2", "pow", "lerp"}

RELATIONS: dict[str, Callable[[float, float], bool]] = {
    name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")
}

# These take numbers, with a sign if the operation's name has the prefix "s" and none if "u".
INTEGER_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "mad": lambda x, y, z: x * y + z,
    "div": quotient,
    "rem": lambda x, y: x - y * quotient(x, y),
    "mod": operator.mod,
    "neg": operator.neg,
    "abs": abs,
    "sign": lambda x: (x > 0) - (x < 0),
    "min": min,
    "max": max,
    "clamp": lambda x, low, high: min(max(x, low), high),
    "not": operator.invert,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "shl": operator.lshift,
    "shr": operator.rshift,
    "countbits": int.bit_count,
    "lowest": lambda x: (x & -x).bit_length() - 1,
    "highest": lambda x: (~x if x < 0 else x).bit_length() - 1,
    "convert": lambda x: x,
    **RELATIONS,
}


class Arithmetic:
    """With a seed it is disturbed, to show which results depend on rounding or on an accident.

    Every inexact result is then moved a little, and a division by zero or an overflow gives 1.
    """

    def __init__(self, seed: int | None = None) -> None:
        self.noise = None if seed is None else random.Random(seed)

    def accident(self, stand_in: int) -> Value:
        return stand_in if self.noise else None

    def rounded(self, number: float, width: int, name: str = "") -> Value:
        bits = bits_of(number, width)
        result = float_of(bits, width)
        if not is_ordinary(result, width) or (result == 0 and number != 0):
            return self.accident(bits_of(1, width))
        is_short = float_of(bits_of(number, 32), 32) == number
        if self.noise and (result != number or not is_short or name in APPROXIMATE):
            number *= 1 + self.noise.choice((-1, 1)) * ROUNDING_ERROR[width]
        if self.noise and name in POLYNOMIALS:
            number += self.noise.choice((-1, 1)) * POLYNOMIAL_ERROR
        return bits_of(number, width) if self.noise else bits

    def real(self, name: str, width: int, operands: Sequence[Value], result_width: int) -> Value:
        """A function or a relation of floats, or their conversion to an integer."""
        numbers = [math.nan if bits is None else float_of(bits, width) for bits in operands]
        if None in operands or any(0 < abs(number) < LEAST_NORMAL[width] for number in numbers):
            return None
        if name in RELATIONS:
            return int(RELATIONS[name](*numbers))
        if name in ("isnan", "isinf", "isfinite"):
            return int(getattr(math, name)(numbers[0]))
        if name in ("fmin", "fmax"):
            numbers = [number for number in numbers if not math.isnan(number)] * 2
        if not numbers or any(map(math.isnan, numbers)):
            return None
        if name in ("to_signed", "to_unsigned", "half_toward_zero") and math.isinf(numbers[0]):
            return None
        if name in ("to_signed", "to_unsigned"):
            least = -(1 << (result_width - 1)) if name == "to_signed" else 0
            whole = math.trunc(numbers[0])
            fits = least <= whole < least + (1 << result_width)
            return wrapped(whole, result_width) if fits else None
        if name == "half_toward_zero":
            return half_toward_zero(numbers[0])
        if name == "frac" and self.noise and abs(numbers[0]) * ROUNDING_ERROR[width] >= 1:
            return bits_of(0.5, width)  # Rounding has left no fraction that means anything.
        if name == "fmad" and self.noise:  # Whether it is fused is left to the hardware.
            product = self.real("fmul", width, operands[:2], width)
            return self.real("fadd", width, [product, operands[2]], width)
        if name == "frem":
            ratio = self.real("trunc", width, [self.real("fdiv", width, operands, width)], width)
            multiple = self.real("fmul", width, [ratio, operands[1]], width)
            return self.real("fsub", width, [operands[0], multiple], width)
        try:
            return self.rounded(float(REAL_FUNCTIONS[name](*numbers)), result_width, name)
        except ArithmeticError:
            return self.accident(bits_of(1, result_width))
        except ValueError:
            return None

    def integer(self, name: str, width: int, operands: Sequence[Value], result_width: int) -> Value:
        """The name begins with "s" or "u", which says how the operands are read."""
        numbers = [bits for bits in operands if bits is not None]
        if len(numbers) < len(operands):
            deciding = {"and": 0, "mul": 0, "or": wrapped(-1, width)}.get(name[1:])
            return deciding if deciding in numbers else None
        if name[0] == "s":
            numbers = [signed(bits, width) for bits in numbers]
        name = name[1:]
        if name == "to_float":
            return self.rounded(float(numbers[0]), result_width)
        if name == "from_half":
            return self.real("fconvert", 16, [wrapped(numbers[0], 16)], 32)
        if name == "reverse":
            return int(f"{numbers[0]:0{width}b}"[::-1], 2)
        if name in ("shl", "shr") and not 0 <= numbers[1] < width:
            return None
        if name in ("div", "rem", "mod") and (numbers[1] == 0 or numbers == [-1 << width - 1, -1]):
            return self.accident(1)
        return wrapped(int(INTEGER_FUNCTIONS[name](*numbers)), result_width)

    def dot(self, width: int, left: Sequence[Value], right: Sequence[Value]) -> Value:
        total: Value = 0
        for pair in zip(left, right):
            total = self.real("fadd", width, [total, self.real("fmul", width, pair, width)], width)
        return total


def select(condition: Value, if_true: Value, if_false: Value) -> Value:
    return None if condition is None else if_true if condition else if_false


def joined(low: Value, high: Value, width: int = 32) -> Value:
    return None if low is None or high is None else high << width | low


def halves(value: Value, width: int = 32) -> list[Value]:
    return [None, None] if value is None else [wrapped(value, width), value >> width]


class Unsupported(Exception):
    """The code has something that the machine cannot run."""


# What a shader stored: four words for each element of its output buffer.
Stores = dict[int, list[Value]]
