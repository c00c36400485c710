"""What the benchmarks of the liquid solvers share: a paused server to step, the timings, and the command line."""

import argparse
import json
import os
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Callable, Generator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

Json = dict[str, Any]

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
class Server:
    url: str
    effect: str

    def call(self, method: str, path: str, body: Json | None = None) -> bytes:
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(f"{self.url}/api/{path}", data, method=method)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
            return answer.read()

    def start(self, params: Json) -> None:
        self.call("PATCH", f"params/{self.effect}", params)
        self.call("POST", "clock/reset")

    def step(self, frames: int) -> None:
        self.call("POST", "clock/step", {"frames": frames})

    def wait(self) -> None:
        """Reading a buffer waits for the GPU, and this one is tiny."""
        self.call("GET", "buffers/search")

    def particles(self, layout: np.dtype) -> np.ndarray:
        places = np.frombuffer(self.call("GET", "buffers/particles?raw=true"), layout)
        return places[places["alive"] != 0]


@contextmanager
def serve(binary: str, project: str, effect: str) -> Generator[Server]:
    flags = f"--effect {effect} --headless --paused --fresh --size 64x48 --listen 127.0.0.1:0".split()
    with subprocess.Popen([binary, "run", project, *flags], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            url = next(word for word in process.stdout.readline().split() if "://" in word)
            yield Server(url.rstrip("/"), effect)
        finally:
            process.terminate()


def step_ms(server: Server, params: Json) -> float:
    """The mean wall time of a step, with nothing drawn."""
    server.start(params)
    server.step(1)
    server.wait()
    start = time.perf_counter()
    server.step(TIMED_FRAMES)
    server.wait()
    return (time.perf_counter() - start) * 1000 / TIMED_FRAMES


def frame_ms(binary: str, project: str, effect: str, params: Json) -> float:
    """The median wall time of a step and its picture, at 1080p."""
    settings = [f"--set={name}={json.dumps(value)}" for name, value in params.items()]
    flags = ["--project", project, "--size", "1920x1080", "--frames", f"0..{TIMED_FRAMES}", "--json", *settings]
    return json.loads(subprocess.check_output([binary, "profile", effect, *flags]))["frame_ms"]


def main(effect: str, about: str, accuracy: Callable[[Server, Json], list[Figure]], timed: Json, count: int) -> int:
    """Reports `accuracy`, and the speed of the scene `timed`, at each count. Gives the exit code."""
    parser = argparse.ArgumentParser(description=about, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--binary", default=os.path.join("target", "release", "cutwater"))
    parser.add_argument("--project", help="a folder with an edited copy of the effect")
    parser.add_argument("--counts", type=int, nargs="+", default=[count])
    parser.add_argument("--params", type=json.loads, default={}, help="more parameters, as JSON")
    parser.add_argument("--only", choices=["accuracy", "speed"])
    arguments = parser.parse_args()

    missed = False
    with tempfile.TemporaryDirectory() as empty, serve(arguments.binary, arguments.project or empty, effect) as server:
        print(json.loads(server.call("GET", "status"))["adapter"])
        for particles in arguments.counts:
            params = arguments.params | {"count": particles}
            print(f"\n{particles:,} particles")
            if arguments.only != "speed":
                for figure in accuracy(server, params):
                    print(f"  {figure}")
                    missed |= not figure.is_met()
            if arguments.only != "accuracy":
                print(f"  {'step, ms':<18}{step_ms(server, timed | params):>9.2f}")
                whole = frame_ms(arguments.binary, arguments.project or empty, effect, timed | params)
                print(f"  {'1080p frame, ms':<18}{whole:>9.2f}")
    return int(missed)
