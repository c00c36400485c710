"""Processor time and peak memory of each kind of input, at its usual size and at ten times that.

Linux only; needs ffmpeg.
"""

import json
import math
import os
import random
import signal
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from harness.cutwater import Json, Project, Server, Viewer, command_line, new_project

MAIN = "@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f { var x = p.x; %s return vec4f(x); }"
LIST = "/// @max(1048576)\n@group(0) @binding(0) var<storage> items: array<vec4f>;" + MAIN % "x = items[0].x;"
CUBE = "@group(0) @binding(0) var sky: texture_cube<f32>; @group(0) @binding(1) var smoothly: sampler;" + (
    MAIN % "x = textureSample(sky, smoothly, p.xyz).x;"
)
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
    def serving(self, shader: str, *flags: str) -> Generator[Server]:
        self.project.write("a.wgsl", shader)
        forget_peak()
        with self.project.serving("a.wgsl", "--headless", "--fresh", *SMALL, *flags) as server:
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


def toy(lines: int) -> str:
    indices = range(lines // 10)
    functions = (f"float bend{i}(float x) {{\n" + "x = sin(x * 1.5 + 0.25);\n" * 7 + "return x;\n}\n" for i in indices)
    calls = "".join(f"p.x = bend{i}(p.x);" for i in indices)
    return "".join(functions) + f"void mainImage(out vec4 color, vec2 p) {{ {calls} color = p.xxxx; }}"


def translation(trial: Trial, lines: int) -> None:
    trial.project.write("a.glsl", toy(lines))
    trial.run("translate", "a.glsl", "--to", "hlsl", "-o", "out")


def backup(trial: Trial, shaders: int) -> None:
    tabs = [{"type": "image", "code": toy(100)}]
    toys = [{"info": {"name": f"Toy {index}"}, "renderpass": tabs} for index in range(shaders)]
    trial.project.write("backup.json", json.dumps(toys))
    trial.run("import", "backup.json")


def effects(trial: Trial, count: int) -> None:
    for index in range(count):
        trial.project.write(f"shaders/e{index}.wgsl", '#include "lib/noise.wgsl"\n' + function(index) + LIST)
        trial.project.write(f"presets/e{index}/one.json", '{"format": 1, "values": {"items": [[1, 2, 3, 4]]}}')
    trial.run("check")


def torus(triangles: int, materials: int = 1) -> Iterator[str]:
    """The lines of an OBJ file, in bands of the materials `m0` and on."""
    side = math.isqrt(triangles // 2)
    for index in range(side * side):
        u, v = (math.tau * step / side for step in divmod(index, side))
        reach = 2 + math.cos(v)
        yield f"v {reach * math.cos(u):.6f} {math.sin(v):.6f} {reach * math.sin(u):.6f}\n"
    for row in range(side):
        yield f"usemtl m{row % materials}\n"
        for column in range(side):
            corners = [(row + a) % side * side + (column + b) % side + 1 for a, b in [(0, 0), (0, 1), (1, 1), (1, 0)]]
            yield "f {} {} {} {}\n".format(*corners)


def mesh(trial: Trial, triangles: int) -> None:
    with open(trial.project.root / "torus.obj", "w") as file:
        file.writelines(torus(triangles))
    trial.run(*RENDER, "cut", "--set", "mesh=torus.obj", *SMALL)


def textures(trial: Trial, count: int) -> None:
    trial.project.synthesise("%d.jpg", "testsrc2=s=4096x4096", "-frames", str(count))
    trial.project.write("torus.mtl", "".join(f"newmtl m{index}\nmap_Kd {index + 1}.jpg\n" for index in range(count)))
    trial.project.write("torus.obj", "mtllib torus.mtl\n" + "".join(torus(2_000, count)))
    trial.run(*RENDER, "cut", "--set", "mesh=torus.obj", *SMALL)


def image(trial: Trial, megapixels: int) -> None:
    side = math.isqrt(megapixels * 10**6)
    trial.project.synthesise("a.png", f"testsrc2=s={side}x{side}", "-frames", "1")
    trial.run(*RENDER, "mosaic", "--set", "image=a.png", *SMALL)


def panorama(trial: Trial, megapixels: int) -> None:
    height = math.isqrt(megapixels * 10**6 // 2)
    trial.project.synthesise("a.jpg", f"testsrc2=s={2 * height}x{height}", "-frames", "1")
    trial.project.write("a.wgsl", CUBE)
    trial.run(*RENDER, "a.wgsl", "--set", "sky=a.jpg", *SMALL)


def video(trial: Trial, minutes: int) -> None:
    trial.project.synthesise("a.mp4", f"testsrc2=s=64x36:d={60 * minutes}", "-preset", "ultrafast")
    trial.run(*RENDER, "mosaic", "--set", "image=a.mp4", "--time", str(60 * minutes - 1), *SMALL)


def sound(trial: Trial, minutes: int) -> None:
    trial.project.synthesise("a.flac", f"sine=beep_factor=4:r=48000:d={60 * minutes}", "-ac", "2")
    trial.run(*RENDER, "mosaic", "--audio", "a.flac", *SMALL)


def replay(trial: Trial, commands: Iterable[Json]) -> None:
    """To the end of a recording that has one at each step."""
    trial.project.write("shaders/a.wgsl", LIST)
    with open(trial.project.root / "take.jsonl", "w") as file:
        print(json.dumps({"format": 2, "effect": "a", "size": [64, 64]}), file=file)
        for step, command in enumerate(commands):
            print(json.dumps({"step": step, "do": command}), file=file)
    trial.run(*RENDER, "--timeline", "take.jsonl", "--time", "end")


def knob(trial: Trial, minutes: int) -> None:
    values = ([[random.random()] * 4] for _ in range(3600 * minutes))
    replay(trial, ({"type": "update", "path": "items", "value": value} for value in values))


def saves(trial: Trial, count: int) -> None:
    texts = ("".join(map(function, range(first, first + 20))) + LIST for first in range(count))
    replay(trial, ({"type": "save", "files": {"shaders/a.wgsl": text}} for text in texts))


def picture(trial: Trial, megapixels: int) -> None:
    side = math.isqrt(megapixels * 10**6)
    trial.run(*RENDER, "mosaic", "--size", f"{side}x{side}")


def appends(trial: Trial, items: int) -> None:
    with trial.serving(LIST) as server:
        for _ in range(items):
            server.call("POST", "params/a/items", [1, 2, 3, 4])


def drivers(trial: Trial, count: int) -> None:
    with trial.serving(LIST, "--paused") as server:
        server.call("PUT", "params/a/items", [[1, 2, 3, 4]] * count)
        server.call("PUT", "drivers/a", {f"items/{index}/0": "value + sin(time)" for index in range(count)})
        for _ in range(60):
            server.call("POST", "clock/step")
            server.call("GET", "pixel?x=0&y=0")


def upload(trial: Trial, megabytes: int) -> None:
    with trial.serving(LIST) as server:
        server.call("POST", "assets?name=a.mp4", bytes(megabytes * 10**6))


def clients(trial: Trial, count: int) -> None:
    with trial.serving(LIST) as server:
        viewers = [Viewer(server) for _ in range(count)]
        for value in range(9000, 9100):
            server.call("PUT", "params/a/items", [[value] * 4])
            for viewer in viewers:
                while b"[%d," % value not in viewer.receive():
                    pass


CASES = [
    ("Lines of WGSL, checked", shader, 2_000),
    ("Included files, checked", includes, 100),
    ("Effects in a project, each with a preset, checked", effects, 100),
    ("Lines of a Shadertoy, translated to HLSL", translation, 2_000),
    ("Shadertoys in a backup, imported", backup, 40),
    ("Triangles of an OBJ file, drawn by `cut`", mesh, 200_000),
    ("Textures of 4096x4096 on a mesh", textures, 1),
    ("Megapixels of an image, drawn by `mosaic`", image, 4),
    ("Megapixels of a panorama, read as a cube map", panorama, 3),
    ("Minutes of a small video, shown near its end", video, 2),
    ("Minutes of a FLAC file, heard", sound, 2),
    ("Minutes of a timeline in which a knob never rests, played", knob, 10),
    ("Saves of 200 lines in a recording, replayed", saves, 30),
    ("Megapixels of a picture, saved as PNG", picture, 2),
    ("Kilobytes in each of 20 request bodies", body, 200),
    ("Items posted to a list one by one", appends, 1_600),
    ("Drivers, for 60 frames", drivers, 400),
    ("Megabytes of an upload", upload, 20),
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
