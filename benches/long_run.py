"""A show that goes on for twenty minutes, to find what fails or leaks with time. Linux only; needs ffmpeg.

A song plays, a video shows and all is recorded, while a script fades from effect to effect, applies presets, sets
drivers, breaks and mends a shader, and connects and drops viewers. Exits with 1 if a request fails, or if memory,
threads or open files still grow in the second half.
"""

import json
import random
import subprocess
import sys
import time
from collections import deque
from pathlib import Path
from typing import NamedTuple

from harness.cutwater import Project, Refused, Server, Viewer, command_line, new_project

# Effects and their seconds. The simulations are brief, since each takes all that a software driver has.
ROUND = [("liquid", 0.4), ("pulse", 4), ("silk", 0.4), ("mosaic", 4), ("flood", 0.4), ("pulse", 4), ("mosaic", 4)]
FADE_SECONDS = 0.3
VIEWERS = 3
CONFIG = """
[params]
mosaic.image = "clip.mp4"
liquid.count = 200
flood.count = 1000
silk.count = 1000
"""
# A kick at 120 beats a minute, over a rising tone.
SONG = "aevalsrc='0.6 * sin(400 * t) * exp(-20 * mod(t, 0.5)) + 0.1 * sin(2000 * t + 100 * t * t)':d=20"
PULSE = """
@group(0) @binding(0) var<uniform> time: f32;
/// @range(0, 2) @drive(value + audio.bass)
@group(0) @binding(1) var<uniform> glow: f32;
/// @default(audio)
@group(0) @binding(2) var sound: texture_2d<f32>;
/// @default(effect:mosaic)
@group(0) @binding(3) var behind: texture_2d<f32>;
@group(0) @binding(4) var smoothly: sampler;

@fragment
fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
    return glow * textureSample(sound, smoothly, uv) + textureSample(behind, smoothly, uv) * %s;
}
"""


class Reading(NamedTuple):
    mib: float
    threads: int
    files: int

    @staticmethod
    def of(pid: int) -> "Reading":
        process = Path(f"/proc/{pid}")
        status = dict(line.split(":", 1) for line in (process / "status").read_text().splitlines())
        resident = int(status["VmRSS"].split()[0]) / 1024
        return Reading(resident, int(status["Threads"]), len(list((process / "fd").iterdir())))


# From the third quarter to the fourth. Caches fill before that, and pools of threads grow and shrink.
MOST_GAINED = Reading(mib=10, threads=2, files=2)


def new_code() -> str:
    """One of too many shaders for any cache to hold."""
    calls = random.choices(["sin", "cos", "tanh", "fract", "abs"], k=8)
    return PULSE % ("(".join(calls) + f"(time * {random.random():.4f}" + ")" * len(calls))


class Show:
    def __init__(self, project: Project, server: Server) -> None:
        self.project, self.server = project, server
        self.viewers: deque[Viewer] = deque()
        self.requests = self.failures = 0

    def call(self, method: str, path: str, body: object = None) -> None:
        self.requests += 1
        try:
            self.server.call(method, path, body)
        except Refused as refusal:
            self.failures += 1
            print(refusal, file=sys.stderr)

    def present(self, effect: str) -> None:
        self.call("PUT", f"active?over={FADE_SECONDS}", {"effect": effect})
        self.call("PUT", f"presets/{effect}/mine")
        self.call("POST", f"presets/{effect}/mine/apply?over=1")
        self.call("PUT", "drivers/pulse/glow", f"value + {random.random():.3f} * beat.phase")
        if effect == "pulse":
            self.project.write("shaders/pulse.wgsl", PULSE % "(")
            time.sleep(0.3)
            self.call("PUT", "files/pulse.wgsl", new_code().encode())
        self.viewers.append(Viewer(self.server))
        if len(self.viewers) > VIEWERS:
            self.viewers.popleft().close()
        for viewer in self.viewers:
            viewer.preview()
        self.call("GET", "frame.png")
        self.call("GET", "health")

    def play_round(self) -> Reading:
        for effect, seconds in ROUND:
            end = time.monotonic() + seconds
            self.present(effect)
            time.sleep(max(end - time.monotonic(), 0))
        return Reading.of(self.server.pid)


def quarters(readings: list[Reading]) -> list[Reading]:
    """The least of each figure in each. A leak raises that, and a passing peak does not."""
    parts = [readings[len(readings) * index // 4 : len(readings) * (index + 1) // 4] for index in range(4)]
    return [Reading(*map(min, zip(*part))) for part in parts]


def main() -> int:
    parser = command_line(__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    arguments = parser.parse_args()

    random.seed(1)
    with new_project(arguments.binary) as project:
        project.write("config.toml", CONFIG)
        project.write("shaders/pulse.wgsl", new_code())
        project.synthesise("clip.mp4", "testsrc2=s=160x90:r=24:d=7")
        project.synthesise("song.flac", SONG)
        flags = ["--headless", "--size", "160x90", "--audio", "song.flac", "--record", "take.jsonl"]
        with project.serving(*flags, stderr=subprocess.DEVNULL) as server:
            show, readings = Show(project, server), []
            end = time.monotonic() + 60 * arguments.minutes
            while time.monotonic() < end or len(readings) < 4:
                readings.append(show.play_round())
                print(f"Round {len(readings)}: {readings[-1]}", file=sys.stderr)
            seconds = json.loads(server.call("DELETE", "recording"))["seconds"]
        megabytes = (project.root / "take.jsonl").stat().st_size / 1e6

    print(f"{len(readings) * len(ROUND)} fades; {show.failures} of {show.requests} requests failed")
    print(f"The recording has {seconds:.0f} s in {megabytes:.0f} MB")
    print("| Quarter | MiB | Threads | Open files |\n|---|---|---|---|")
    least = quarters(readings)
    for number, reading in enumerate(least, 1):
        print(f"| {number} | {reading.mib:.0f} | {reading.threads} | {reading.files} |")
    leaks = any(fourth - third > most for third, fourth, most in zip(least[2], least[3], MOST_GAINED))
    return int(leaks or show.failures > 0)


if __name__ == "__main__":
    sys.exit(main())
