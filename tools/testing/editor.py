"""A small client of `refract lsp`, for the tests, the tools and the benchmark."""

import json
import os
import re
import select
import subprocess
import sys
import tempfile
import time
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse

PATIENCE_S = 120
LINE_END = re.compile(r"\r\n|\r|\n")


class ServerError(Exception):
    """The server has ended, or hangs."""


class Refusal(Exception):
    """The server has answered a request with an error."""


def units(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def position_of(text: str, index: int) -> dict[str, int]:
    lines = LINE_END.split(text[:index])
    return {"line": len(lines) - 1, "character": units(lines[-1])}


@lru_cache(maxsize=1)
def line_starts(text: str) -> list[int]:
    return [0, *(end.end() for end in LINE_END.finditer(text))]


def index_of(text: str, position: dict[str, int]) -> int:
    start = line_starts(text)[position["line"]]
    encoded = text[start:start + position["character"]].encode("utf-16-le")
    return start + len(encoded[: 2 * position["character"]].decode("utf-16-le"))


def text_in(text: str, span: Any) -> str:
    return text[index_of(text, span["start"]):index_of(text, span["end"])]


def apply_edits(text: str, edits: list[Any]) -> str:
    spans = [
        (index_of(text, edit["range"]["start"]), index_of(text, edit["range"]["end"]), edit)
        for edit in edits
    ]
    for start, end, edit in sorted(spans, key=lambda span: -span[0]):
        text = text[:start] + edit["newText"] + text[end:]
    return text


def path_of(uri: str) -> Path:
    return Path(unquote(urlparse(uri).path))


def read_text(path: Path) -> str:
    """As an editor would show it."""
    data = path.read_bytes()
    try:
        return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("latin-1")


class Editor:
    def __init__(self, command: Path, root: Path | None, options: Any = None) -> None:
        self.process = subprocess.Popen(
            [command, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
        )
        self.sent = bytearray()
        self.received = b""
        self.count = 0
        self.texts: dict[Path, str] = {}
        self.versions: dict[Path, int] = {}
        self.published: dict[Path, Any] = {}
        self.warnings: list[str] = []
        start = {"rootUri": root and root.as_uri(), "initializationOptions": options}
        self.capabilities = self.request("initialize", start)["capabilities"]
        self.notify("initialized", {})

    def __enter__(self) -> "Editor":
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        with self.process:
            if failure and not issubclass(failure, Refusal):
                self.process.kill()
                if issubclass(failure, ServerError):
                    self.keep_messages()
                return
            self.request("shutdown", None)
            self.notify("exit", None)
        if self.process.returncode:
            raise ServerError(f"the server ended with status {self.process.returncode}")

    def keep_messages(self) -> None:
        with tempfile.NamedTemporaryFile(prefix="refract-lsp-", delete=False) as file:
            file.write(self.sent)
        print(f"To repeat the failure: refract lsp < {file.name}", file=sys.stderr)

    def send_bytes(self, body: bytes) -> None:
        assert self.process.stdin
        data = memoryview(b"Content-Length: %d\r\n\r\n" % len(body) + body)
        self.sent += data
        try:
            while data:
                data = data[os.write(self.process.stdin.fileno(), data):]
        except BrokenPipeError as error:
            raise ServerError("the server has ended") from error

    def notify(self, method: str, parameters: Any, **more: Any) -> None:
        message = {"jsonrpc": "2.0", "method": method, "params": parameters, **more}
        self.send_bytes(json.dumps(message).encode())

    def receive(self) -> Any:
        assert self.process.stdout
        while True:
            head, blank, rest = self.received.partition(b"\r\n\r\n")
            size = int(head.split()[1]) if blank else -1
            if 0 <= size <= len(rest):
                break
            if not select.select([self.process.stdout], [], [], PATIENCE_S)[0]:
                raise ServerError("the server hangs")
            more = os.read(self.process.stdout.fileno(), 1 << 20)
            if not more:
                raise ServerError("the server has ended")
            self.received += more
        self.received = rest[size:]
        message = json.loads(rest[:size].decode())
        if message.get("method") == "textDocument/publishDiagnostics":
            self.published[path_of(message["params"]["uri"])] = message["params"]
        elif message.get("method") == "window/showMessage":
            self.warnings.append(message["params"]["message"])
        return message

    def request(self, method: str, parameters: Any) -> Any:
        self.count += 1
        self.notify(method, parameters, id=self.count)
        while (message := self.receive()).get("id") != self.count:
            pass
        if "error" in message:
            raise Refusal(message["error"]["message"])
        return message["result"]

    def open(self, path: Path, text: str | None = None) -> None:
        self.texts[path] = read_text(path) if text is None else text
        self.versions[path] = self.versions.get(path, 0) + 1
        document = {"uri": path.as_uri(), "version": self.versions[path], "text": self.texts[path]}
        self.notify("textDocument/didOpen", {"textDocument": document})

    def close(self, path: Path) -> None:
        self.notify("textDocument/didClose", {"textDocument": {"uri": path.as_uri()}})
        del self.texts[path]

    def edit(self, path: Path, start: int, end: int, new: str) -> None:
        text = self.texts[path]
        span = {"start": position_of(text, start), "end": position_of(text, end)}
        self.texts[path] = text[:start] + new + text[end:]
        self.versions[path] += 1
        document = {"uri": path.as_uri(), "version": self.versions[path]}
        change = {"textDocument": document, "contentChanges": [{"range": span, "text": new}]}
        self.notify("textDocument/didChange", change)

    def diagnostics(self, path: Path, anew: bool = False) -> list[Any]:
        """Waits for those of the present version, or with `anew` for the next that come."""
        if anew:
            self.published.pop(path, None)
        while self.published.get(path, {}).get("version") != self.versions[path]:
            self.receive()
        return list(self.published[path]["diagnostics"])

    def ask(self, method: str, path: Path, index: int = 0, **more: Any) -> Any:
        position = position_of(self.texts[path], index)
        parameters = {"textDocument": {"uri": path.as_uri()}, "position": position, **more}
        prefix = "" if method.startswith("refract/") else "textDocument/"
        return self.request(prefix + method, parameters)

    def tokens(self, path: Path) -> list[tuple[int, str, str, list[str]]]:
        """The semantic tokens, each as its index in the text, its text, type and modifiers."""
        legend = self.capabilities["semanticTokensProvider"]["legend"]
        data = self.ask("semanticTokens/full", path)["data"]
        text = self.texts[path]
        tokens, line, column = [], 0, 0
        for at in range(0, len(data), 5):
            down, right, length, kind, bits = data[at:at + 5]
            line, column = line + down, right if down else column + right
            start = index_of(text, {"line": line, "character": column})
            end = index_of(text, {"line": line, "character": column + length})
            modifiers = [name for i, name in enumerate(legend["tokenModifiers"]) if bits >> i & 1]
            tokens.append((start, text[start:end], legend["tokenTypes"][kind], modifiers))
        return tokens

    def cpu_seconds(self) -> float:
        """All that the server has used so far. Only Linux tells it so exactly."""
        folder = Path(f"/proc/{self.process.pid}")
        # The count is up to date once the process sleeps.
        while (folder / "stat").read_text().rpartition(")")[2].split()[0] == "R":
            time.sleep(0.001)
        return int((folder / "schedstat").read_text().split()[0]) / 1e9
