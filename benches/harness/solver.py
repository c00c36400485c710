"""What the benchmarks of the liquid solvers share: a paused server to step, the timings, and the command line."""

import json
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .cutwater import Json, Project, Server, command_line, new_project

TIMED_FRAMES = 300


@dataclass
class Figure:
    name: str
    value: float
    most: float
    least: float = 0

    def is_met(self) -> bool:
        return self.least <= self.value <= self.most

    def __str__(self) -> str:
        target = f"{self.least} to {self.most}" if self.least else self.most
        return f"{self.name:<18}{self.value:>9.3g}   target {target}{'' if self.is_met() else '   MISSED'}"


@dataclass
class Solver:
    server: Server
    effect: str

    def start(self, params: Json) -> None:
        self.server.call("PATCH", f"params/{self.effect}", params)
        self.server.call("POST", "clock/reset")

    def step(self, frames: int) -> None:
        self.server.call("POST", "clock/step", {"frames": frames})

    def wait(self) -> None:
        """Reading a buffer waits for the GPU, and this one is tiny."""
        self.server.call("GET", "buffers/search")

    def particles(self, layout: np.dtype) -> np.ndarray:
        places = np.frombuffer(self.server.call("GET", "buffers/particles?raw=true"), layout)
        return places[places["alive"] != 0]


def step_ms(solver: Solver, params: Json) -> float:
    """The mean wall time of a step, with nothing drawn."""
    solver.start(params)
    solver.step(1)
    solver.wait()
    start = time.perf_counter()
    solver.step(TIMED_FRAMES)
    solver.wait()
    return (time.perf_counter() - start) * 1000 / TIMED_FRAMES


def frame_ms(project: Project, effect: str, params: Json) -> float:
    """The median wall time of a step and its picture, at 1080p."""
    settings = [f"--set={name}={json.dumps(value)}" for name, value in params.items()]
    flags = ["--size", "1920x1080", "--frames", f"0..{TIMED_FRAMES}", "--json", *settings]
    return json.loads(project.run("profile", effect, *flags))["frame_ms"]


def main(effect: str, about: str, accuracy: Callable[[Solver, Json], list[Figure]], timed: Json, count: int) -> int:
    """Reports `accuracy`, and the speed of the scene `timed`, at each count. Gives the exit code."""
    parser = command_line(about)
    parser.add_argument("--project", help="a folder with an edited copy of the effect")
    parser.add_argument("--counts", type=int, nargs="+", default=[count])
    parser.add_argument("--params", type=json.loads, default={}, help="more parameters, as JSON")
    parser.add_argument("--only", choices=["accuracy", "speed"])
    arguments = parser.parse_args()

    missed = False
    with new_project(arguments.binary) as project:
        if arguments.project:
            shutil.copytree(arguments.project, project.root, dirs_exist_ok=True)
        with project.serving("--effect", effect, "--headless", "--paused", "--size", "64x48") as server:
            print(server.get("status")["adapter"])
            solver = Solver(server, effect)
            for particles in arguments.counts:
                params = arguments.params | {"count": particles}
                print(f"\n{particles:,} particles")
                if arguments.only != "speed":
                    for figure in accuracy(solver, params):
                        print(f"  {figure}")
                        missed |= not figure.is_met()
                if arguments.only != "accuracy":
                    print(f"  {'step, ms':<18}{step_ms(solver, timed | params):>9.2f}")
                    print(f"  {'1080p frame, ms':<18}{frame_ms(project, effect, timed | params):>9.2f}")
    return int(missed)
