"""From a sound's first sample in PulseAudio to the frame that shows its onset. Linux only.

Clicks are played into a null sink. A second recorder on the sink's monitor tells when each was there, and the
picture is asked for over and over until it is white.
"""

import os
import random
import statistics
import struct
import subprocess
import threading
import time
from contextlib import ExitStack
from typing import IO

from harness.cutwater import Server, command_line, new_project, running

RATE = 44_100
CLICKS = 40
TARGET_MS = 2 * 1000 / 60
SHADER = """
/// @range(0, 1) @drive(audio.onset > 0.5)
@group(0) @binding(0) var<uniform> flash: f32;
@fragment fn main() -> @location(0) vec4f { return vec4f(vec3f(flash), 1); }
"""


def clicks() -> bytes:
    """At uneven times, so that they meet the frames at every phase."""
    random.seed(1)
    click = struct.pack("<500h", *[12_000 if index // 25 % 2 else -12_000 for index in range(500)])
    return b"".join(bytes(2 * random.randrange(RATE // 2, RATE * 3 // 4)) + click for _ in range(CLICKS + 1))


def note_starts(monitor: IO[bytes], starts: list[float]) -> None:
    while not monitor.closed and (piece := monitor.read(1 << 16)):
        now, sound = time.perf_counter(), piece.lstrip(b"\0")
        if sound and not (starts and now - starts[-1] < 0.3):
            starts.append(now - len(sound) / 2 / RATE)


def measure(server: Server, starts: list[float]) -> list[float]:
    def picture() -> bytes:
        time.sleep(0.001)
        return server.call("GET", "frame.png")

    dark, delays = picture(), []
    with running("pacat", "--format=s16le", "--channels=1", "--latency-msec=200", "--raw", "clicks.raw"):
        for _ in range(CLICKS):
            while picture() == dark:
                pass
            shown = time.perf_counter()
            while picture() != dark:
                pass
            delays.append(1e3 * (shown - starts[-1]))
    return delays


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("--device", default="system")
    arguments = parser.parse_args()
    with new_project(arguments.binary) as project, ExitStack() as stack:
        folder = str(project.root)
        os.chdir(folder)
        os.environ.update(HOME=folder, XDG_RUNTIME_DIR=folder, PULSE_SERVER=f"unix:{folder}/socket")
        project.write("flash.wgsl", SHADER)
        project.write("clicks.raw", clicks())
        modules = ["-L", f"module-null-sink rate={RATE} norewinds=1"]
        modules += ["-L", f"module-native-protocol-unix auth-anonymous=1 socket={folder}/socket"]
        stack.enter_context(running("pulseaudio", "-n", "--exit-idle-time=-1", *modules, stderr=subprocess.DEVNULL))
        while subprocess.run(["pactl", "info"], capture_output=True, check=False).returncode:
            time.sleep(0.1)
        flags = ["--headless", "--size", "64x64", "--audio", arguments.device]
        server = stack.enter_context(project.serving("flash.wgsl", *flags))
        monitor = stack.enter_context(running("parec", "--format=s16le", "--channels=1", "--latency-msec=6", bufsize=0))
        starts: list[float] = []
        threading.Thread(target=note_starts, args=(monitor.stdout, starts), daemon=True).start()
        delays = sorted(measure(server, starts))
    median, late = statistics.median(delays), delays[len(delays) * 9 // 10 - 1]
    print(f"sound to picture: median {median:.1f} ms, 90% within {late:.1f}, worst {delays[-1]:.1f}")
    print(f"target: {TARGET_MS:.1f} ms, which is two frames")
    raise SystemExit(delays[-1] > TARGET_MS)


if __name__ == "__main__":
    main()
