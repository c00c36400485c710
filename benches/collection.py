"""How well a folder of other people's shaders runs: files of any dialect, or exports from Shadertoy, one in each file.

All are checked. Of those that pass, `--watched` are drawn at random to have five random places watched in each, and
`--compared` Shadertoys with buffers to have their picture compared with Mesa's own. Needs ffmpeg, numpy and moderngl.
"""

import json
import math
import random
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import quote, unquote, urlencode

import moderngl
from harness import opengl
from harness.cutwater import Json, Project, Refused, command_line, new_project
from harness.pictures import pixels, share_alike

SHADER_ENDINGS = {".wgsl", ".glsl", ".frag", ".fs"}
PLACES_EACH = 5
SIZE, FRAME, LEAST_ALIKE = (96, 54), 30, 0.99

NOT_CODE = re.compile(r"//.*|/\*[\s\S]*?\*/|#(?:.*\\\s*\n)*.*")
TOKEN = re.compile(r"[{}]|[\w.]+|[-+*/<>=!&|]+")
NO_VALUE = re.compile(r"if|else|for|while|do|switch|case|default|break|continue|return|discard|const|let|var")


def shaders_in(folder: Path) -> list[Path]:
    """JSON beside a shader of the same name is its settings."""
    shaders = [path for path in folder.iterdir() if path.suffix in SHADER_ENDINGS]
    return sorted(shaders + list(set(folder.glob("*.json")) - {path.with_suffix(".json") for path in shaders}))


def add(project: Project, path: Path) -> str | None:
    """With the files that belong to it. Gives the new effect's name, unless the import is refused."""
    if path.suffix != ".json":
        text = path.read_text(errors="replace")
        for part in path.parent.iterdir():
            if part.is_file() and (part.stem == path.stem or part.name in text):
                project.write(f"shaders/{part.name}", part.read_bytes())
        return path.stem
    try:
        return project.run("import", str(path), stderr=subprocess.DEVNULL).decode().strip()
    except Refused:
        return None


def passing(binary: str, shaders: list[Path]) -> list[Path]:
    with new_project(binary) as project:
        effects = {path: add(project, path) for path in shaders}
        with project.launch("check", "--json", stderr=subprocess.DEVNULL) as check:
            diagnostics = json.loads(check.communicate()[0])
    broken = {None} | {found["effect"] for found in diagnostics if found["severity"] == "error"}
    return [path for path, effect in effects.items() if effect not in broken]


def places(file: Path, root: Path) -> Iterator[str]:
    """A query for each name, number and operator between braces."""
    code = NOT_CODE.sub(lambda found: re.sub(".", " ", found[0]), file.read_text(errors="replace"))
    depth = 0
    for line, text in enumerate(code.split("\n"), 1):
        for token in TOKEN.finditer(text):
            depth += (token[0] == "{") - (token[0] == "}")
            if depth and token[0] not in "{}" and not NO_VALUE.fullmatch(token[0]):
                place = {"file": file.relative_to(root), "line": line, "column": token.start() + 1}
                yield urlencode(place, quote_via=quote)


def watch(project: Project, effect: str) -> Iterator[str]:
    """What comes of each watch."""
    root = project.root / "shaders"
    files = sorted(file for file in root.rglob("*") if file.suffix in SHADER_ENDINGS and file.stem != "sound")
    flags = ["--effect", effect, "--headless", "--paused", "--size", "64x36"]
    with project.serving(*flags, stderr=subprocess.DEVNULL) as server:
        for place in random.choices([place for file in files for place in places(file, root)], k=PLACES_EACH):
            try:
                server.call("GET", f"watch.png?{place}")
            except Refused as refusal:
                print(f"{effect}: {refusal}", file=sys.stderr)
                yield "refused"
            else:
                legend = json.loads(unquote(server.last_headers["Cutwater-Legend"]))
                yield "never run" if legend["unreached"] == math.prod(legend["size"]) else "shown"


def compare(project: Project, effect: str, toy: Json) -> str:
    try:
        theirs = opengl.draw(toy, SIZE, FRAME)
    except moderngl.Error:
        return "refused by Mesa"
    flags = ["--size", "{}x{}".format(*SIZE), "--time", str(FRAME / 60), "-o", "ours.png"]
    try:
        project.run("render", effect, *flags, stderr=subprocess.DEVNULL)
    except Refused:
        return "not drawn"
    alike = share_alike(pixels((project.root / "ours.png").read_bytes()), theirs)
    print(f"{effect}: {alike:.1%} of pixels alike", file=sys.stderr)
    return "match" if alike >= LEAST_ALIKE else "differ"


def each_alone(binary: str, shaders: list[Path], count: int) -> Iterator[tuple[Project, str, Path]]:
    """A sample, each in a project of its own."""
    for path in random.Random(1).sample(shaders, min(count, len(shaders))):
        with new_project(binary) as project:
            effect = add(project, path)
            assert effect, "it was imported before"
            yield project, effect, path


def report(what: str, outcomes: Iterable[str]) -> None:
    if counts := Counter(outcomes):
        print(f"Of {counts.total()} {what}:", ", ".join(f"{count} {name}" for name, count in counts.most_common()))


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("--folder", type=Path, default=Path("docs"))
    parser.add_argument("--watched", type=int, default=50)
    parser.add_argument("--compared", type=int, default=40)
    arguments = parser.parse_args()

    random.seed(1)
    shaders = shaders_in(arguments.folder.resolve())
    good = passing(arguments.binary, shaders)
    print(f"{len(good)} of {len(shaders)} pass the check ({len(good) / len(shaders):.1%})")

    sample = each_alone(arguments.binary, good, arguments.watched)
    report("places", (outcome for project, effect, _ in sample for outcome in watch(project, effect)))

    toys = {path: json.loads(path.read_bytes()) for path in good if path.suffix == ".json"}
    sample = each_alone(arguments.binary, [path for path in toys if opengl.can_draw(toys[path])], arguments.compared)
    report("pictures", (compare(project, effect, toys[path]) for project, effect, path in sample))


if __name__ == "__main__":
    main()
