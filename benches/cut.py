#!/usr/bin/env python3
"""Times `cut` with few and many holes, still and all moving, beside Manifold rebuilding the same solid.

    python3 benches/cut.py --size 1280x720

Needs numpy, and manifold3d unless `--no-peer` is given. Exits 1 if a target is missed.
"""

import json
import statistics
import sys
import time
from typing import NamedTuple

import numpy as np
from harness.cutwater import Project, command_line, new_project
from numpy.typing import NDArray

Floats = NDArray[np.float64]

SPHERE_SEGMENTS = 32
MOST_FOR_MANY_HOLES = 2.0
LEAST_OVER_PEER = 10.0
BEVEL = 0.02
MOST_FOR_BEVEL = 2.0


class Mesh(NamedTuple):
    points: Floats
    faces: NDArray[np.uint32]


class Holes(NamedTuple):
    centres: Floats
    radii: Floats


def unit(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def knot(triangles: int) -> Mesh:
    """The built-in knot at any fineness, centred and 2 long."""
    rows = round((triangles / 20) ** 0.5)
    columns = -(-triangles // (2 * rows))
    t = np.linspace(0, 2 * np.pi, columns, endpoint=False)[:, None]
    around = np.linspace(0, 2 * np.pi, rows, endpoint=False)[:, None, None]
    flat = 2.3 * np.exp(-2j * t) - np.exp(1j * t) - 0.15 * np.exp(-5j * t)
    spine = np.hstack([flat.imag, flat.real, np.sin(3 * t)])
    tangent = unit(np.roll(spine, -1, axis=0) - np.roll(spine, 1, axis=0))
    side = unit(np.cross(tangent, (0, 0, 1)))
    points = (spine + 0.76 * (np.cos(around) * side + np.sin(around) * np.cross(side, tangent))).reshape(-1, 3)
    low, high = points.min(axis=0), points.max(axis=0)

    a = np.arange(rows * columns, dtype=np.uint32).reshape(rows, columns)
    b, d = np.roll(a, -1, axis=1), np.roll(a, -1, axis=0)
    c = np.roll(b, -1, axis=0)
    faces = np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)
    return Mesh((points - (low + high) / 2) * 2 / (high - low).max(), faces)


def as_ply(mesh: Mesh) -> bytes:
    header = (
        f"ply\nformat binary_little_endian 1.0\nelement vertex {len(mesh.points)}\n"
        "property float x\nproperty float y\nproperty float z\n"
        f"element face {len(mesh.faces)}\nproperty list uint uint vertex_indices\nend_header\n"
    )
    faces = np.insert(mesh.faces, 0, 3, axis=1)
    return header.encode() + mesh.points.astype("<f4").tobytes() + faces.astype("<u4").tobytes()


def scatter(mesh: Mesh, count: int) -> Holes:
    """Holes on the surface, which shrink as they grow in number so that they take about the same volume."""
    random = np.random.default_rng(count)
    largest = 0.8 / count ** (1 / 3)
    a, b, c = mesh.points[mesh.faces.T]
    areas = np.linalg.norm(np.cross(b - a, c - a), axis=1)
    centres = random.choice((a + b + c) / 3, count, p=areas / areas.sum())
    return Holes(centres, random.uniform(0.4 * largest, largest, count))


def as_json(centres: Floats, radii: Floats) -> list[dict[str, object]]:
    return [{"position": centre, "radius": radius} for centre, radius in zip(centres.tolist(), radii.tolist())]


def cutwater_ms(project: Project, holes: Holes, size: str, moving: bool, bevel: float = 0) -> float:
    """The median frame, CPU work included. Moving holes are in a transition; still ones are binned afresh too."""
    drifted = holes.centres + np.random.default_rng(0).normal(0, 0.05, holes.centres.shape)
    moves = [{"at": 0, "path": "holes", "value": as_json(drifted, holes.radii), "over": 10, "ease": "linear"}]
    project.write("scene.json", json.dumps({"mesh": "knot.ply", "holes": as_json(*holes), "bevel": bevel}))
    project.write("moves.json", json.dumps(moves if moving else []))
    flags = ["--params", "scene.json", "--timeline", "moves.json", "--size", size, "--json"]
    return json.loads(project.run("profile", "cut", *flags))["frame_ms"]


def manifold_ms(mesh: Mesh, holes: Holes) -> float:
    """The boolean alone: its inputs are built beforehand, and nothing is uploaded or drawn."""
    import manifold3d

    solid = manifold3d.Manifold(manifold3d.Mesh(mesh.points.astype(np.float32), mesh.faces))
    ball = manifold3d.Manifold.sphere(1, SPHERE_SEGMENTS)
    balls = [ball.scale([radius] * 3).translate(centre.tolist()) for centre, radius in zip(*holes)]
    assert all(part.num_tri() for part in [solid, *balls])
    start = time.perf_counter()
    assert manifold3d.Manifold.batch_boolean([solid, *balls], manifold3d.OpType.Subtract).num_tri()
    return (time.perf_counter() - start) * 1e3


def main() -> int:
    parser = command_line(__doc__)
    parser.add_argument("--size", default="1280x720")
    parser.add_argument("--triangles", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--no-peer", action="store_true")
    args = parser.parse_args()

    mesh = knot(args.triangles)
    scenes = {count: scatter(mesh, count) for count in (64, 1024, 4096)}
    times: dict[str, list[float]] = {}
    with new_project(args.binary) as project:
        project.write("knot.ply", as_ply(mesh))
        # Taking turns puts any drift of the machine on all of them alike.
        for _ in range(args.rounds):
            for count, holes in scenes.items():
                for motion in ("still", "moving"):
                    frame = cutwater_ms(project, holes, args.size, motion == "moving")
                    times.setdefault(f"cut, {count} {motion} holes", []).append(frame)
                if count == 1024:
                    frame = cutwater_ms(project, holes, args.size, False, BEVEL)
                    times.setdefault("cut, 1024 bevelled holes", []).append(frame)
                if count == 1024 and not args.no_peer:
                    times.setdefault("Manifold, 1024 holes", []).append(manifold_ms(mesh, holes))

    median = {name: statistics.median(runs) for name, runs in times.items()}
    print(f"{len(mesh.faces)} triangles at {args.size}")
    for name, ms in median.items():
        print(f"{name:24}{ms:10.2f} ms")
    growth = 0.0
    for motion in ("still", "moving"):
        ratio = median[f"cut, 4096 {motion} holes"] / median[f"cut, 64 {motion} holes"]
        print(f"4096 {motion} holes cost {ratio:.2f}x what 64 do; the target is {MOST_FOR_MANY_HOLES:g}x or less")
        growth = max(growth, ratio)
    bevelled = median["cut, 1024 bevelled holes"] / median["cut, 1024 still holes"]
    print(f"a bevel of {BEVEL} costs {bevelled:.2f}x; the target is under {MOST_FOR_BEVEL:g}x")
    missed = growth > MOST_FOR_MANY_HOLES or bevelled >= MOST_FOR_BEVEL
    if args.no_peer:
        return int(missed)
    lead = median["Manifold, 1024 holes"] / median["cut, 1024 moving holes"]
    print(f"cut is {lead:.1f}x as fast as Manifold; the target is {LEAST_OVER_PEER:g}x or more")
    return int(missed or lead < LEAST_OVER_PEER)


if __name__ == "__main__":
    sys.exit(main())
