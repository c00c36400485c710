"""The picture's frame rate alone, and then with a stream over RTMP to loopback and a `/view` open.

The view is a client that asks for previews as that page does, and decodes none. The effect `counter` writes its step
into a corner, which shows how many of the frames that arrive are new.
"""

import argparse
import json
import socket
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from collections.abc import Generator
from contextlib import ExitStack, contextmanager, suppress
from itertools import pairwise
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

TARGET_FPS = 59.5
WARM_UP_SECONDS = 2
FFMPEG = ["ffmpeg", "-nostdin", "-loglevel", "fatal", "-y"]
COUNTER = """
@group(0) @binding(0) var<uniform> time: f32;
@fragment fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    if all(pixel.xy < vec2f(64)) { return vec4f(round(60 * time) % 8 / 7); }
    return 0.5 + 0.5 * sin(length(pixel.xy) / vec4f(7, 9, 11, 1) + 3 * sin(pixel.x / 40 + time));
}
"""


@contextmanager
def running(*command: str | Path) -> Generator[subprocess.Popen[str]]:
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def get(url: str) -> bytes:
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as answer:
        return answer.read()


def view(url: str, arrivals: list[float]) -> None:
    """Notes when each preview comes, until the server goes."""
    address = urlsplit(url)
    ask = b'{"type":"frame"}'
    ask = bytes([0x81, 0x80 | len(ask), 0, 0, 0, 0]) + ask
    upgrade = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: " + "A" * 22
    with suppress(OSError), socket.create_connection((address.hostname, address.port)) as line:
        line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        line.sendall(f"GET /api/ws HTTP/1.1\r\nHost: {address.netloc}\r\n{upgrade}==\r\n\r\n".encode())
        reader = line.makefile("rb")
        while reader.readline().strip():
            pass
        line.sendall(ask)
        while head := reader.read(2):
            reader.read(int.from_bytes(reader.read({126: 2, 127: 8}.get(head[1], 0)), "big") or head[1])
            if head[0] == 0x82:
                arrivals.append(time.perf_counter())
                line.sendall(ask)


def measure(command: list[str], seconds: float, has_view: bool) -> dict[str, float]:
    """Rates a second."""
    arrivals: list[float] = []
    with running(*command) as server:
        assert server.stdout
        url = server.stdout.readline().split()[-1]
        get(f"{url}api/frame.jpg")
        if has_view:
            threading.Thread(target=view, args=(url, arrivals), daemon=True).start()

        def counts() -> dict[str, Any]:
            status = json.loads(get(f"{url}api/status"))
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
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", nargs="?", default="target/release/cutwater")
    parser.add_argument("--canvas", default="1920x1080")
    parser.add_argument("--effects", nargs="+", default=["counter", "lantern", "flood"])
    parser.add_argument("--seconds", type=float, default=10)
    arguments = parser.parse_args()

    missed = False
    print(f"Frames a second at {arguments.canvas}; the target is {TARGET_FPS} for an effect that has it alone")
    print(f"{'':<10}{'alone':>8}{'with both':>11}{'streamed':>10}{'viewed':>8}")
    for effect in arguments.effects:
        with ExitStack() as stack:
            project = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            (project / "shaders").mkdir()
            (project / "shaders/counter.wgsl").write_text(COUNTER)
            with socket.create_server(("127.0.0.1", 0)) as free:
                url = f"rtmp://127.0.0.1:{free.getsockname()[1]}/live/key"
            receiver = stack.enter_context(running(*FFMPEG, "-listen", "1", "-i", url, "-c", "copy", project / "in.flv"))
            command = [arguments.binary, str(project), "--headless", "--fresh", "--listen", "0"]
            command += ["--effect", effect, "--canvas", arguments.canvas]
            alone = measure(command, arguments.seconds / 2, has_view=False)["drawn"]
            both = measure([*command, "--stream", url], arguments.seconds, has_view=True)
            receiver.wait(10)
            note = f"   {new_share(project / 'in.flv'):.1%} of those streamed are new" if effect == "counter" else ""
        print(f"{effect:<10}{alone:>8.1f}{both['drawn']:>11.1f}{both['sent']:>10.1f}{both['viewed']:>8.1f}{note}")
        missed |= alone >= TARGET_FPS > min(both["drawn"], both["sent"])
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
