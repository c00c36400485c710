#!/usr/bin/env python3
"""Measures the accuracy and the speed of `spill` through the real binary. Needs numpy.

    cargo build --release && python3 benches/spill.py --counts 20000 1000000

The vessel is a cube with a wall of 0.1, filled to 80%. Exits with 1 if the liquid misses an accuracy target. Times
depend on the adapter, so they are only reported.
"""

import sys

import numpy as np
from harness.cutwater import Json
from harness.solver import Figure, Solver, main

GRAVITY = 9.81
# The cavity's half side, and the liquid's top.
INSIDE = 0.9
LEVEL = 0.6
AREA = (2 * INSIDE) ** 2
VOLUME = AREA * (LEVEL + INSIDE)
CUBE: Json = {"mesh": "cube", "wall": 0.1, "fill_percent": 80, "gravity": [0, -GRAVITY, 0], "holes": []}

HOLE_HEIGHT = -0.5
HOLE_RADIUS = 0.15
HOLE: Json = {"position": [0.95, HOLE_HEIGHT, 0], "radius": HOLE_RADIUS, "shape": "cylinder", "rotation": [0, 0, 90]}

# `Particle` of shaders/spill/lattice.wgsl.
PARTICLE = np.dtype([("position", "<f4", 3), ("alive", "<u4"), ("velocity", "<f4", 3), ("foam", "<f4")])


def in_cavity(solver: Solver) -> np.ndarray:
    particles = solver.particles(PARTICLE)
    return particles[(np.abs(particles["position"]) < INSIDE + 0.02).all(axis=1)]


def compression(positions: np.ndarray, particle_volume: float) -> float:
    """The share of the particles that are in excess of what their cubes should hold, about 512 each."""
    side = max(round(2 * INSIDE / np.cbrt(512 * particle_volume)), 1)
    cubes = np.clip(((positions / INSIDE + 1) / 2 * side).astype(int), 0, side - 1)
    counts = np.bincount(cubes @ [1, side, side * side])
    return float(np.maximum(counts - (2 * INSIDE / side) ** 3 / particle_volume, 0).sum() / len(positions))


def sealed(solver: Solver, params: Json) -> list[Figure]:
    solver.start(CUBE | params)
    seeded = len(in_cavity(solver))
    worst_level, worst_compression = 0.0, 0.0
    for _ in range(10):
        solver.step(60)
        particles = in_cavity(solver)
        depth = 2 * (particles["position"][:, 1].mean(dtype=float) + INSIDE)
        worst_level = max(worst_level, abs(depth / (LEVEL + INSIDE) - 1))
        worst_compression = max(worst_compression, compression(particles["position"], VOLUME / seeded))
    return [
        Figure("count error", abs(seeded / params["count"] - 1), 0.05),
        Figure("lost", seeded - len(particles), 0),
        Figure("level error", worst_level, 0.02),
        Figure("compression", worst_compression, 0.01),
        Figure("still speed", float(np.linalg.norm(particles["velocity"], axis=1).max()), 0.05),
    ]


def draining(solver: Solver, params: Json) -> list[Figure]:
    """By Torricelli's law the square root of the head falls steadily, at a rate that gives the coefficient."""
    solver.start(CUBE | {"holes": [HOLE]} | params)
    particle_volume = VOLUME / len(in_cavity(solver))

    def level() -> float:
        return len(in_cavity(solver)) * particle_volume / AREA - INSIDE

    heads: list[float] = []
    while len(heads) < 60 and (not heads or heads[-1] > 2 * HOLE_RADIUS):
        solver.step(30)
        heads.append(level() - HOLE_HEIGHT)
    seconds = np.arange(len(heads)) / 2
    slope, start = np.polyfit(seconds, np.sqrt(heads), 1)
    coefficient = -slope * 2 * AREA / (np.pi * HOLE_RADIUS**2 * np.sqrt(2 * GRAVITY))
    misfit = np.abs((start + slope * seconds) ** 2 - heads).max() / (LEVEL - HOLE_HEIGHT)

    # The last of it runs over the hole's lip as over a weir, ever more slowly.
    solver.step(3 * 60 * 60)
    over_lip = (level() - (HOLE_HEIGHT - HOLE_RADIUS)) / np.cbrt(particle_volume)
    return [
        Figure("coefficient", coefficient, 0.8, least=0.55),
        Figure("misfit to the law", misfit, 0.02),
        Figure("spacings over lip", over_lip, 2, least=-2),
    ]


def accuracy(solver: Solver, params: Json) -> list[Figure]:
    return sealed(solver, params) + draining(solver, params)


if __name__ == "__main__":
    sys.exit(main("spill", __doc__, accuracy, timed=CUBE | {"holes": [HOLE]}, count=10000))
