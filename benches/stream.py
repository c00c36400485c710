"""The picture's frame rate alone, and then with a stream over RTMP to loopback and a `/view` open.

The view is a client that asks for previews as that page does, and decodes none. The effect `counter` writes its step
into a corner, which shows how many of the frames that arrive are new.
"""

import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from harness.cutwater import FFMPEG, Project, Viewer, command_line, new_project, running

TARGET_FPS = 59.5
WARM_UP_SECONDS = 2
COUNTER = """
@group(0) @binding(0) var<uniform> time: f32;
@fragment fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    if all(pixel.xy < vec2f(64)) { return vec4f(round(60 * time) % 8 / 7); }
    return 0.5 + 0.5 * sin(length(pixel.xy) / vec4f(7, 9, 11, 1) + 3 * sin(pixel.x / 40 + time));
}
"""


def view(viewer: Viewer, arrivals: list[float]) -> None:
    """Notes when each preview comes, until the server goes."""
    with suppress(ConnectionError):
        while viewer.preview():
            arrivals.append(time.perf_counter())


def measure(project: Project, flags: list[str], seconds: float, has_view: bool) -> dict[str, float]:
    """Rates a second."""
    arrivals: list[float] = []
    with project.serving(*flags, stderr=subprocess.DEVNULL) as server:
        server.call("GET", "frame.jpg")
        if has_view:
            threading.Thread(target=view, args=(Viewer(server), arrivals), daemon=True).start()

        def counts() -> dict[str, float]:
            status = server.get("status")
            stream = status["stream"] or {"frames": 0, "dropped": 0}
            sent = stream["frames"] - stream["dropped"]
            return {"time": time.perf_counter(), "drawn": status["drawn"], "sent": sent, "viewed": len(arrivals)}

        time.sleep(WARM_UP_SECONDS)
        before = counts()
        time.sleep(seconds)
        after = counts()
    return {name: (after[name] - before[name]) / (after["time"] - before["time"]) for name in after}


def new_share(video: Path) -> float:
    """Of the frames after the warm-up, those whose corner differs from the last one's."""
    corner = ["-vf", "crop=32:32:0:0,scale=1:1", "-pix_fmt", "gray", "-f", "rawvideo", "-"]
    greys = subprocess.check_output([*FFMPEG, "-ss", str(WARM_UP_SECONDS), "-i", video, *corner])
    return sum(abs(last - grey) > 16 for last, grey in pairwise(greys)) / (len(greys) - 1)


def main() -> int:
    parser = command_line(__doc__)
    parser.add_argument("--canvas", default="1920x1080")
    parser.add_argument("--effects", nargs="+", default=["counter", "lantern", "flood"])
    parser.add_argument("--seconds", type=float, default=10)
    arguments = parser.parse_args()

    missed = False
    print(f"Frames a second at {arguments.canvas}; the target is {TARGET_FPS} for an effect that has it alone")
    print(f"{'':<10}{'alone':>8}{'with both':>11}{'streamed':>10}{'viewed':>8}")
    for effect in arguments.effects:
        with socket.create_server(("127.0.0.1", 0)) as free:
            url = f"rtmp://127.0.0.1:{free.getsockname()[1]}/live/key"
        with new_project(arguments.binary) as project:
            project.write("shaders/counter.wgsl", COUNTER)
            flags = ["--headless", "--fresh", "--effect", effect, "--canvas", arguments.canvas]
            received = project.root / "in.flv"
            with running(*FFMPEG, "-listen", "1", "-i", url, "-c", "copy", received) as receiver:
                alone = measure(project, flags, arguments.seconds / 2, has_view=False)["drawn"]
                both = measure(project, [*flags, "--stream", url], arguments.seconds, has_view=True)
                receiver.wait(10)
            note = f"   {new_share(received):.1%} of those streamed are new" if effect == "counter" else ""
        print(f"{effect:<10}{alone:>8.1f}{both['drawn']:>11.1f}{both['sent']:>10.1f}{both['viewed']:>8.1f}{note}")
        missed |= alone >= TARGET_FPS > min(both["drawn"], both["sent"])
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
