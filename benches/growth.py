"""Processor time and peak memory of each kind of input, at its usual size and at ten times that.

Linux only; needs ffmpeg.
"""

import math
import os
import random
import signal
from collections.abc import Callable, Generator
from contextlib import contextmanager
from pathlib import Path

from harness.cutwater import Project, Server, Viewer, command_line, new_project

MAIN = "@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f { var x = p.x; %s return vec4f(x); }"
LIST = "/// @max(1048576)\n@group(0) @binding(0) var<storage> items: array<vec4f>;" + MAIN % "x = items[0].x;"
RENDER = ["render", "-o", "out.png"]
SMALL = ["--size", "64x64"]


class Trial:
    """A project in which the binary runs once."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.ms = self.mib = 0.0

    def run(self, *args: str) -> None:
        forget_peak()
        with self.project.launch(*args) as process:
            assert process.stdout
            process.stdout.read()
            self.wait(process.pid)

    @contextmanager
    def serving(self, shader: str) -> Generator[Server]:
        self.project.write("a.wgsl", shader)
        forget_peak()
        with self.project.serving("a.wgsl", "--headless", "--fresh", *SMALL) as server:
            yield server
            os.kill(server.pid, signal.SIGTERM)
            self.wait(server.pid)

    def wait(self, pid: int) -> None:
        _, status, usage = os.wait4(pid, 0)
        assert status == 0, "cutwater failed"
        self.ms, self.mib = 1e3 * (usage.ru_utime + usage.ru_stime), usage.ru_maxrss / 1024


def forget_peak() -> None:
    """A child's peak memory starts at its parent's, which making an input has raised."""
    Path("/proc/self/clear_refs").write_text("5")


def function(index: int) -> str:
    return f"fn bend{index}(x: f32) -> f32 {{\n" + "_ = sin(x * 1.5 + 0.25);\n" * 7 + "return x + 1;\n}\n"


def body(trial: Trial, kilobytes: int) -> None:
    with trial.serving(LIST) as server:
        for _ in range(20):
            items = [[round(random.random(), 6)] * 4 for _ in range(kilobytes * 1000 // 42)]
            server.call("PUT", "params/a/items", items)


def shader(trial: Trial, lines: int) -> None:
    indices = range(lines // 10)
    trial.project.write("a.wgsl", "".join(map(function, indices)) + MAIN % "".join(f"x = bend{i}(x);" for i in indices))
    trial.run("check", "a.wgsl")


def includes(trial: Trial, files: int) -> None:
    for index in range(files):
        trial.project.write(f"{index}.wgsl", '#include "0.wgsl"\n' + function(index))
    trial.project.write("a.wgsl", "".join(f'#include "{index}.wgsl"\n' for index in range(files)) + MAIN % "")
    trial.run("check", "a.wgsl")


def mesh(trial: Trial, triangles: int) -> None:
    side = math.isqrt(triangles // 2)
    with open(trial.project.root / "torus.obj", "w") as file:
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
    side = math.isqrt(megapixels * 10**6)
    trial.project.synthesise("a.png", f"testsrc2=s={side}x{side}", "-frames", "1")
    trial.run(*RENDER, "mosaic", "--set", "image=a.png", *SMALL)


def picture(trial: Trial, megapixels: int) -> None:
    side = math.isqrt(megapixels * 10**6)
    trial.run(*RENDER, "mosaic", "--size", f"{side}x{side}")


def appends(trial: Trial, items: int) -> None:
    with trial.serving(LIST) as server:
        for _ in range(items):
            server.call("POST", "params/a/items", [1, 2, 3, 4])


def clients(trial: Trial, count: int) -> None:
    with trial.serving(LIST) as server:
        viewers = [Viewer(server) for _ in range(count)]
        for value in range(9000, 9100):
            server.call("PUT", "params/a/items", [[value] * 4])
            for viewer in viewers:
                while b"[%d," % value not in viewer.receive():
                    pass


CASES = [
    ("Kilobytes in each of 20 request bodies", body, 200),
    ("Lines of a shader, checked", shader, 2_000),
    ("Included files, checked", includes, 100),
    ("Triangles of an OBJ file, drawn by `cut`", mesh, 200_000),
    ("Megapixels of an image, drawn by `mosaic`", image, 4),
    ("Megapixels of a picture, saved as PNG", picture, 2),
    ("Items posted to a list one by one", appends, 1_600),
    ("WebSocket clients that hear 100 changes", clients, 40),
]


def measure(binary: str, case: Callable[[Trial, int], None], size: int) -> Trial:
    with new_project(binary) as project:
        trial = Trial(project)
        case(trial, size)
    return trial


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("--only", nargs="+", choices=[case.__name__ for _, case, _ in CASES])
    arguments = parser.parse_args()
    print("| Input | Usual size | ms | MiB | Ten times: ms | MiB |\n|---|---|---|---|---|---|")
    for name, case, size in CASES:
        if arguments.only and case.__name__ not in arguments.only:
            continue
        # The first run fills the driver's cache.
        _, *trials = [measure(arguments.binary, case, size * times) for times in (1, 1, 10)]
        figures = " | ".join(f"{trial.ms:,.0f} | {trial.mib:,.0f}" for trial in trials)
        print(f"| {name} | {size:,} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
