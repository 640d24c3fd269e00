"""Calls the shared library, for the measurements that need many compiles in one context."""

import ctypes
import time
from ctypes import POINTER, Structure, byref, c_char_p, c_int, c_size_t, c_void_p
from dataclasses import dataclass, field
from pathlib import Path

KEEP_NOTHING = c_size_t(-1).value


class ContextOptions(Structure):
    _fields_ = [("struct_size", c_size_t), ("allocator", c_void_p * 3), ("kept_bytes", c_size_t)]


class Options(Structure):
    _fields_ = [
        ("struct_size", c_size_t),
        ("source_name", c_char_p),
        ("source", c_char_p),
        ("source_size", c_size_t),
        ("profile_entry_and_target", c_char_p * 3),
        ("arguments", POINTER(c_char_p)),
        ("argument_count", c_size_t),
    ]


class Output(Structure):
    _fields_ = [("kind", c_int), ("path", c_char_p), ("data", c_void_p), ("size", c_size_t)]


@dataclass(frozen=True)
class Result:
    status: int
    messages: bytes
    outputs: tuple[bytes, ...]
    sources: tuple[bytes, ...]
    seconds: float = field(compare=False)  # CPU time of the call alone.


def load(path: Path) -> ctypes.CDLL:
    library = ctypes.CDLL(str(path.resolve()))
    library.refract_context_create.restype = c_void_p
    library.refract_result_messages.restype = c_char_p
    library.refract_result_source.restype = c_char_p
    library.refract_result_output_at.restype = POINTER(Output)
    return library


class Context:
    def __init__(self, library: ctypes.CDLL, kept_bytes: int = 0) -> None:
        self.library = library
        options = ContextOptions(ctypes.sizeof(ContextOptions), kept_bytes=kept_bytes)
        self.handle = c_void_p(library.refract_context_create(byref(options)))

    def __enter__(self) -> "Context":
        return self

    def __exit__(self, *_: object) -> None:
        self.library.refract_context_destroy(self.handle)

    def compile(self, file: str, arguments: list[str], source: bytes | None = None) -> Result:
        """`source` takes the place of the file's text."""
        library = self.library
        words = (c_char_p * len(arguments))(*(word.encode() for word in arguments))
        options = Options(ctypes.sizeof(Options), file.encode(), source, len(source or b""))
        options.arguments, options.argument_count = words, len(words)
        result = c_void_p()
        start = time.thread_time()
        status = library.refract_compile(self.handle, byref(options), byref(result))
        seconds = time.thread_time() - start
        outputs = (
            library.refract_result_output_at(result, c_size_t(i)).contents
            for i in range(library.refract_result_output_count(result))
        )
        sources = (
            library.refract_result_source(result, c_size_t(i))
            for i in range(library.refract_result_source_count(result))
        )
        answer = Result(
            status,
            library.refract_result_messages(result),
            tuple(ctypes.string_at(output.data, output.size) for output in outputs),
            tuple(sources),
            seconds,
        )
        library.refract_result_destroy(result)
        return answer
