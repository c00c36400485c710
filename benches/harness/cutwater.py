"""What the Python benchmarks share: their command line, and the real binary as a process and as a server."""

import argparse
import http.client
import json
import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Generator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

Json = dict[str, Any]

FFMPEG = ["ffmpeg", "-nostdin", "-loglevel", "fatal", "-y"]
# For times that include a compile, which a driver would otherwise remember from an earlier run.
NO_DRIVER_CACHE = {"MESA_SHADER_CACHE_DISABLE": "true", "__GL_SHADER_DISK_CACHE": "0"}
# In seconds. The server closes a connection that has been silent for a little longer.
LONGEST_SILENCE = 10


def command_line(about: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=about, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", nargs="?", type=os.path.abspath, default="target/release/cutwater")
    return parser


@contextmanager
def running(*command: str | Path, **options: Any) -> Generator[subprocess.Popen[Any]]:
    """Ends the process on the way out. `options` are those of `Popen`."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@dataclass
class Project:
    """A folder in which the binary runs."""

    binary: str
    root: Path

    def write(self, name: str, contents: str | bytes) -> None:
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_bytes(contents.encode() if isinstance(contents, str) else contents)

    def synthesise(self, name: str, source: str, *flags: str) -> None:
        """Writes a picture, a video or a sound from one of ffmpeg's generators."""
        subprocess.run([*FFMPEG, "-f", "lavfi", "-i", source, *flags, self.root / name], check=True)

    def launch(self, *args: str, **options: Any) -> AbstractContextManager[subprocess.Popen[bytes]]:
        """Live values stay in the folder, away from the user's own."""
        environment = os.environ | {"CUTWATER_STATE": str(self.root / ".state")}
        return running(self.binary, *args, cwd=self.root, env=environment, **options)

    def run(self, *args: str, **options: Any) -> bytes:
        with self.launch(*args, **options) as process:
            output, _ = process.communicate()
        if process.returncode:
            raise Refused(f"cutwater {' '.join(args)} ended with {process.returncode}")
        return output

    @contextmanager
    def serving(self, *args: str, **options: Any) -> Generator["Server"]:
        with self.launch("run", *args, "--listen", "0", **options) as process:
            assert process.stdout
            yield Server(urlsplit(process.stdout.readline().decode().strip()).netloc, process.pid)


@contextmanager
def new_project(binary: str) -> Generator[Project]:
    with tempfile.TemporaryDirectory() as root:
        yield Project(binary, Path(root))


class Refused(Exception):
    """A command or a request has failed."""


class Server:
    """A running binary, over one connection. Paths run from `/api/`."""

    def __init__(self, address: str, pid: int) -> None:
        self.address, self.pid = address, pid
        self.connection = http.client.HTTPConnection(address)
        self.last_call, self.last_headers = time.monotonic(), http.client.HTTPMessage()

    def call(self, method: str, path: str, body: object = None) -> bytes:
        """Bytes are sent as they are, and any other body as JSON."""
        if time.monotonic() - self.last_call > LONGEST_SILENCE:
            self.connection.close()
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        self.connection.request(method, f"/api/{path}", data)
        answer = self.connection.getresponse()
        content = answer.read()
        self.last_call, self.last_headers = time.monotonic(), answer.headers
        if answer.status >= 400:
            raise Refused(f"{method} {path}: {json.loads(content)['detail']}")
        return content

    def get(self, path: str) -> Any:
        return json.loads(self.call("GET", path))


class Viewer:
    """A WebSocket client. It is written out so that the benchmarks run on a machine with nothing installed."""

    def __init__(self, server: Server) -> None:
        self.socket = socket.create_connection((server.connection.host, server.connection.port))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self.socket.sendall(
            b"GET /api/ws HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
            b"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
        )
        self.reader = self.socket.makefile("rb")
        while self.reader.readline().strip():
            pass

    def send(self, message: Json) -> None:
        """At most 125 bytes of it. The mask is zero."""
        text = json.dumps(message).encode()
        self.socket.sendall(bytes([0x81, 0x80 | len(text), 0, 0, 0, 0]) + text)

    def receive(self) -> bytes:
        head = self.reader.read(2)
        if not head:
            raise ConnectionResetError("the server has closed the WebSocket")
        long_size = self.reader.read({126: 2, 127: 8}.get(head[1], 0))
        return self.reader.read(int.from_bytes(long_size, "big") or head[1])

    def preview(self) -> bytes:
        """Asks for the next one, as the panel and `/view` do."""
        self.send({"type": "frame"})
        return next(message for message in iter(self.receive, None) if not message.startswith(b"{"))

    def close(self) -> None:
        self.reader.close()
        self.socket.close()
