"""The time from a save to its pixel, for the first edit of a number, against an edit of code and one of a comment.

Each shader runs paused, with the driver's cache off, and rests between saves. No number changes twice. A comment
is parsed and draws the plain form, with no compile. A number's picture is right if it matches that of the plain form,
which takes over later. Needs ffmpeg and numpy.
"""

import os
import random
import re
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from harness.cutwater import NO_DRIVER_CACHE, Server, command_line, new_project
from harness.pictures import pixels, share_alike

TARGET_MS, TARGET_RATIO, TARGET_RATIO_IN_SOFTWARE = 10, 10, 2
LEAST_SHARE_ALIKE = 0.98

COMMENT = re.compile(r"//.*|/\*[\s\S]*?\*/")
FLOAT = re.compile(r"(?<![\w.])(?:\d+\.\d*|\.\d+)(?![\w.])")
PRODUCT = re.compile(r"(?<=[\w)]) ?\*(?!=)")


@dataclass
class Times:
    """One shader's milliseconds for each kind of edit, and how its edits of numbers went."""

    comment: list[float] = field(default_factory=list)
    number: list[float] = field(default_factory=list)
    code: list[float] = field(default_factory=list)
    compiled: int = 0
    wrong: int = 0


@dataclass
class Editor:
    server: Server
    name: str
    text: str
    rest_seconds: float
    last_save: float = field(default_factory=time.perf_counter)

    def wait_for_plain_form(self) -> None:
        while self.server.get("status")["tuning"]:
            time.sleep(0.05)

    def save(self, text: str) -> tuple[float, bool] | None:
        """The milliseconds to a pixel, and whether they held a compile. An edit that breaks the shader is undone."""
        time.sleep(max(0, self.last_save + self.rest_seconds - time.perf_counter()))
        self.wait_for_plain_form()
        compiled, start = self.server.get("status")["compiled"], time.perf_counter()
        self.server.call("PUT", f"files/{self.name}", text.encode())
        self.server.call("GET", "pixel?x=0.5&y=0.5")
        self.last_save = time.perf_counter()
        if any(found["severity"] == "error" for found in self.server.get("diagnostics")):
            self.server.call("PUT", f"files/{self.name}", self.text.encode())
            return None
        self.text = text
        return 1000 * (self.last_save - start), self.server.get("status")["compiled"] > compiled

    def places(self, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        """Each match outside a comment once, in a seeded order, as it stands after the edits so far."""

        def matches() -> list[re.Match[str]]:
            return list(pattern.finditer(COMMENT.sub(lambda comment: " " * len(comment[0]), self.text)))

        count = len(matches())
        return (matches()[index] for index in random.Random(count).sample(range(count), count))

    def replace(self, place: re.Match[str], text: str) -> tuple[float, bool] | None:
        return self.save(self.text[: place.start()] + text + self.text[place.end() :])

    def shows_what_the_plain_form_will(self) -> bool:
        first = self.server.call("GET", "frame.png")
        self.wait_for_plain_form()
        return share_alike(pixels(first), pixels(self.server.call("GET", "frame.png"))) >= LEAST_SHARE_ALIKE


def measure(editor: Editor, edits: int) -> Times:
    times = Times()
    for place in editor.places(FLOAT):
        if float(place[0]) and (saved := editor.replace(place, f"{1.03 * float(place[0]):.9f}")):
            times.number.append(saved[0])
            times.compiled += saved[1]
            times.wrong += not editor.shows_what_the_plain_form_will()
        if len(times.number) == edits:
            break
    # One more factor is no edit of code where it is folded away or never runs.
    for place in editor.places(PRODUCT):
        if (saved := editor.replace(place, " * 1.001 *")) and saved[1]:
            times.code.append(saved[0])
        if len(times.code) == edits:
            break
    times.comment = [saved[0] for _ in range(edits) if (saved := editor.save(f"{editor.text}\n// More."))]
    return times


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("--shaders", nargs="+", type=Path, default=[Path("shaders/lantern.wgsl")])
    parser.add_argument("--edits", type=int, default=3, help="of each kind, for each shader")
    parser.add_argument("--rest", type=float, default=2, help="seconds between saves")
    parser.add_argument("--size", default="512x512")
    arguments = parser.parse_args()
    os.environ.update(NO_DRIVER_CACHE)

    print("| Shader | A comment, ms | A number | Code | Code over number | Numbers compiled | Pictures wrong |")
    print("|---" * 7 + "|")
    rows, compiled, wrong, adapter = [], 0, 0, ""
    for path in arguments.shaders:
        with new_project(arguments.binary) as project:
            name, text = f"edited{path.suffix}", path.read_text()
            project.write(f"shaders/{name}", text)
            with project.serving("--headless", "--paused", "--effect", "edited", "--size", arguments.size) as server:
                server.call("GET", "frame.png")
                adapter = server.get("status")["adapter"]
                times = measure(Editor(server, name, text, arguments.rest), arguments.edits)
        if not (times.number and times.code):
            sys.exit(f"{path} has no float or no product to edit")
        comment, number, code = median(times.comment), median(times.number), median(times.code)
        rows.append([comment, number, code, code / number])
        compiled, wrong = compiled + times.compiled, wrong + times.wrong
        print(
            f"| {path.name} |",
            *(f"{figure:.1f} |" for figure in rows[-1]),
            f"{times.compiled} | {times.wrong} |",
            flush=True,
        )

    _, number, _, ratio = medians = [median(column) for column in zip(*rows, strict=True)]
    print("| Median, and in all |", *(f"{figure:.1f} |" for figure in medians), f"{compiled} | {wrong} |\n\n{adapter}")
    is_fast = (
        ratio >= TARGET_RATIO_IN_SOFTWARE if "llvmpipe" in adapter else ratio >= TARGET_RATIO and number <= TARGET_MS
    )
    sys.exit(0 if is_fast and not compiled and not wrong else "a target is missed")


if __name__ == "__main__":
    main()
