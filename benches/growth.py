"""Processor time and peak memory of each kind of input, at its usual size and at ten times that. Unix only."""

import argparse
import http.client
import json
import math
import os
import random
import socket
import struct
import subprocess
import tempfile
import zlib
from collections.abc import Callable, Generator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

MAIN = "@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f { var x = p.x; %s return vec4f(x); }"
LIST = "/// @max(1048576)\n@group(0) @binding(0) var<storage> items: array<vec4f>;" + MAIN % "x = items[0].x;"
RENDER = ["render", "-o", "out.png"]
SMALL = ["--size", "64x64"]


class Trial:
    """A project in which the binary runs once."""

    def __init__(self, binary: Path, folder: Path) -> None:
        self.binary, self.folder = binary, folder
        self.ms = self.mib = 0.0

    def write(self, name: str, contents: str | bytes) -> None:
        (self.folder / name).write_bytes(contents.encode() if isinstance(contents, str) else contents)

    @contextmanager
    def running(self, *args: str) -> Generator[subprocess.Popen[str]]:
        environment = {**os.environ, "CUTWATER_STATE": str(self.folder / "state")}
        process = subprocess.Popen(
            [self.binary, *args], cwd=self.folder, env=environment, text=True, stdout=subprocess.PIPE
        )
        try:
            yield process
        finally:
            _, status, usage = os.wait4(process.pid, 0)
        assert status == 0, f"cutwater {' '.join(args)} failed"
        self.ms, self.mib = 1e3 * (usage.ru_utime + usage.ru_stime), usage.ru_maxrss / 1024

    def run(self, *args: str) -> None:
        with self.running(*args):
            pass

    @contextmanager
    def serving(self, shader: str) -> Generator[http.client.HTTPConnection]:
        self.write("a.wgsl", shader)
        with self.running("a.wgsl", "--headless", "--fresh", "--listen", "0", *SMALL) as process:
            try:
                assert process.stdout
                yield http.client.HTTPConnection(urlsplit(process.stdout.readline().strip()).netloc)
            finally:
                process.terminate()


def call(server: http.client.HTTPConnection, method: str, path: str, body: str | None = None) -> None:
    server.request(method, f"/api/{path}", body)
    response = server.getresponse()
    answer = response.read()
    assert response.status < 400, answer


def function(index: int) -> str:
    return f"fn bend{index}(x: f32) -> f32 {{\n" + "_ = sin(x * 1.5 + 0.25);\n" * 7 + "return x + 1;\n}\n"


def body(trial: Trial, kilobytes: int) -> None:
    with trial.serving(LIST) as server:
        for _ in range(20):
            items = [[round(random.random(), 6)] * 4 for _ in range(kilobytes * 1000 // 42)]
            call(server, "PUT", "params/a/items", json.dumps(items))


def shader(trial: Trial, lines: int) -> None:
    indices = range(lines // 10)
    trial.write("a.wgsl", "".join(map(function, indices)) + MAIN % "".join(f"x = bend{i}(x);" for i in indices))
    trial.run("check", "a.wgsl")


def includes(trial: Trial, files: int) -> None:
    for index in range(files):
        trial.write(f"{index}.wgsl", '#include "0.wgsl"\n' + function(index))
    trial.write("a.wgsl", "".join(f'#include "{index}.wgsl"\n' for index in range(files)) + MAIN % "")
    trial.run("check", "a.wgsl")


def mesh(trial: Trial, triangles: int) -> None:
    side = math.isqrt(triangles // 2)
    with open(trial.folder / "torus.obj", "w") as file:
        for index in range(side * side):
            u, v = (math.tau * step / side for step in divmod(index, side))
            reach = 2 + math.cos(v)
            file.write(f"v {reach * math.cos(u):.6f} {math.sin(v):.6f} {reach * math.sin(u):.6f}\n")
        for index in range(side * side):
            row, column = divmod(index, side)
            corners = [(row + a) % side * side + (column + b) % side + 1 for a, b in [(0, 0), (0, 1), (1, 1), (1, 0)]]
            file.write("f {} {} {} {}\n".format(*corners))
    trial.run(*RENDER, "cut", "--set", "mesh=torus.obj", *SMALL)


def image(trial: Trial, megapixels: int) -> None:
    def chunk(data: bytes) -> bytes:
        return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

    side = math.isqrt(megapixels * 10**6)
    packer, row = zlib.compressobj(1), b"\0" + random.randbytes(3 * side)
    pixels = b"".join(packer.compress(row) for _ in range(side)) + packer.flush()
    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0)
    trial.write("a.png", b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(b"IDAT" + pixels) + chunk(b"IEND"))
    trial.run(*RENDER, "mosaic", "--set", "image=a.png", *SMALL)


def picture(trial: Trial, megapixels: int) -> None:
    side = math.isqrt(megapixels * 10**6)
    trial.run(*RENDER, "mosaic", "--size", f"{side}x{side}")


def appends(trial: Trial, items: int) -> None:
    with trial.serving(LIST) as server:
        for _ in range(items):
            call(server, "POST", "params/a/items", "[1, 2, 3, 4]")


def clients(trial: Trial, count: int) -> None:
    with trial.serving(LIST) as server:
        viewers = [socket.create_connection((server.host, server.port)) for _ in range(count)]
        for viewer in viewers:
            viewer.sendall(
                b"GET /api/ws HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
                b"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
            )
        for value in range(9000, 9100):
            call(server, "PUT", "params/a/items", json.dumps([[value] * 4]))
            for viewer in viewers:
                heard = b""
                while b"[%d," % value not in heard:
                    heard += viewer.recv(1 << 16)


CASES: list[tuple[str, Callable[[Trial, int], None], int]] = [
    ("Kilobytes in each of 20 request bodies", body, 200),
    ("Lines of a shader, checked", shader, 2_000),
    ("Included files, checked", includes, 100),
    ("Triangles of an OBJ file, drawn by `cut`", mesh, 200_000),
    ("Megapixels of an image, drawn by `mosaic`", image, 4),
    ("Megapixels of a picture, saved as PNG", picture, 2),
    ("Items posted to a list one by one", appends, 1_600),
    ("WebSocket clients that hear 100 changes", clients, 40),
]


def measure(binary: Path, case: Callable[[Trial, int], None], size: int) -> Trial:
    with tempfile.TemporaryDirectory() as folder:
        trial = Trial(binary, Path(folder))
        case(trial, size)
    return trial


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=Path("target/release/cutwater"))
    binary = parser.parse_args().binary.resolve()
    print("| Input | Usual size | ms | MiB | Ten times: ms | MiB |\n|---|---|---|---|---|---|")
    for name, case, size in CASES:
        # The first run fills the driver's cache.
        _, *trials = [measure(binary, case, size * times) for times in (1, 1, 10)]
        figures = " | ".join(f"{trial.ms:,.0f} | {trial.mib:,.0f}" for trial in trials)
        print(f"| {name} | {size:,} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
