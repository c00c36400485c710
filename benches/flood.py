#!/usr/bin/env python3
"""Measures the accuracy and the speed of `flood` through the real binary. Needs numpy.

    cargo build --release && python3 benches/flood.py --counts 16000 1000000

Exits with 1 if the liquid misses an accuracy target. Times depend on the adapter, so they are only reported.
"""

import sys

import numpy as np
from harness.cutwater import Json
from harness.solver import Figure, Solver, main

TANK = (4.0, 3.0)
COLUMN = (1.0, 2.0)
GRAVITY = 9.81
FRAMES = 300
# The wave presses into the top corner for some 40 frames. A particle within 2 cm of the ceiling for longer hangs.
HANGING_FRAMES = 45
EMPTY: Json = {"tank": TANK, "obstacles": [], "emitters": [], "drains": [], "bodies": []}

# The front of a collapsing column twice as high as wide: time T = t * sqrt(2 g / width) against distance in widths.
# Measured by J. C. Martin and W. J. Moyce, Phil. Trans. R. Soc. A 244 (1952), as the Ocellaris solver tabulates it.
FRONT_TIMES = np.array([0.41, 0.84, 1.19, 1.43, 1.63, 1.83, 1.98, 2.2, 2.32, 2.51, 2.65])
FRONT_DISTANCES = np.array([1.11, 1.22, 1.44, 1.67, 1.89, 2.11, 2.33, 2.56, 2.78, 3.0, 3.22])
# Their gate took time to lift, so a simulation's T is shifted by this much.
GATE_DELAY = 0.175

# `Particle` of shaders/flood/grid.wgsl.
PARTICLE = np.dtype([("position", "<f4", 2), ("velocity", "<f4", 2), ("foam", "<f4"), ("alive", "<u4")])


def compression(positions: np.ndarray, particle_area: float) -> float:
    """The share of the particles that are in excess of what their squares should hold, about 256 each."""
    shape = np.maximum(np.round(np.array(TANK) / np.sqrt(256 * particle_area)), 1).astype(int)
    squares = np.minimum((positions / TANK * shape).astype(int), shape - 1)
    counts = np.bincount(squares[:, 0] * shape[1] + squares[:, 1])
    full = TANK[0] * TANK[1] / shape.prod() / particle_area
    return float(np.maximum(counts - full, 0).sum() / len(positions))


def dam_break(solver: Solver, params: Json) -> Json:
    solver.start(EMPTY | {"column": COLUMN} | params)
    seeded = len(solver.particles(PARTICLE))
    times, fronts = [GATE_DELAY], [COLUMN[0]]
    highest, worst_compression, hanging, frame = 0.0, 0.0, 0, 0
    frames_at_the_ceiling = np.zeros(seeded, int)
    while frame < FRAMES:
        before_the_wall = fronts[-1] < 0.95 * TANK[0]
        stride = 2 if before_the_wall else 10 - frame % 10
        solver.step(stride)
        frame += stride
        positions = solver.particles(PARTICLE)["position"]
        worst_compression = max(worst_compression, compression(positions, COLUMN[0] * COLUMN[1] / seeded))
        frames_at_the_ceiling = (frames_at_the_ceiling + stride) * (positions[:, 1] > TANK[1] - 0.02)
        hanging = max(hanging, int((frames_at_the_ceiling > HANGING_FRAMES).sum()))
        if before_the_wall:
            times.append(frame / 60 * np.sqrt(2 * GRAVITY / COLUMN[0]) + GATE_DELAY)
            fronts.append(float(positions[:, 0].max()))
            highest = max(highest, float(positions[:, 1].max()))
    errors = np.interp(FRONT_TIMES, times, fronts) / COLUMN[0] / FRONT_DISTANCES - 1
    return {
        "front error": float(np.abs(errors).max()),
        "compression": worst_compression,
        "lost": seeded - int(((positions >= 0) & (positions <= TANK)).all(axis=1).sum()),
        "above the column": max(highest - COLUMN[1], 0),
        "on the ceiling": hanging,
    }


def still_water(solver: Solver, params: Json) -> Json:
    depth = 0.5
    solver.start(EMPTY | {"column": [TANK[0], depth]} | params)
    solver.step(FRAMES)
    particles = solver.particles(PARTICLE)
    return {
        "still level": abs(2 * float(particles["position"][:, 1].mean(dtype=float)) / depth - 1),
        "still speed": float(np.linalg.norm(particles["velocity"], axis=1).max()),
    }


def floating_balls(solver: Solver, params: Json) -> Json:
    radius, depth, densities = 0.25, 1.0, [0.25, 0.5, 0.75]
    places = [[0.8 + 1.2 * i, depth] for i in range(3)]
    balls = [{"position": at, "radius": radius, "density": density} for at, density in zip(places, densities)]
    solver.start(EMPTY | {"column": [TANK[0], depth], "bodies": balls} | params)
    liquid_area = len(solver.particles(PARTICLE)) * TANK[0] * depth / params["count"]
    solver.step(FRAMES)
    heights = []
    for _ in range(30):
        solver.step(4)
        heights.append([body["position"][1] for body in solver.server.get("buffers/body_states")])
    level = (liquid_area + sum(densities) * np.pi * radius**2) / TANK[0]
    half_angles = np.arccos(np.clip((np.mean(heights, axis=0) - level) / radius, -1, 1))
    shares_under = (half_angles - np.sin(2 * half_angles) / 2) / np.pi
    return {"floating error": float(np.abs(shares_under - densities).max())}


TARGETS = {
    "front error": 0.1,
    "compression": 0.01,
    "lost": 0,
    "above the column": 0,
    "on the ceiling": 0,
    "still level": 0.02,
    "still speed": 0.05,
    "floating error": 0.05,
}


def accuracy(solver: Solver, params: Json) -> list[Figure]:
    figures = dam_break(solver, params) | still_water(solver, params) | floating_balls(solver, params)
    return [Figure(name, value, TARGETS[name]) for name, value in figures.items()]


if __name__ == "__main__":
    sys.exit(main("flood", __doc__, accuracy, timed=EMPTY | {"column": COLUMN}, count=16000))
