"""Pictures as rows of red, green and blue, and how alike two are."""

import subprocess

import numpy as np

from .cutwater import FFMPEG

# Of 255.
TOLERANCE = 8


def pixels(png: bytes) -> np.ndarray:
    command = [*FFMPEG, "-f", "png_pipe", "-i", "-", "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
    return np.frombuffer(subprocess.check_output(command, input=png), np.uint8).reshape(-1, 3)


def share_alike(one: np.ndarray, other: np.ndarray) -> float:
    return float(np.mean(np.abs(one.astype(int) - other).max(axis=1) <= TOLERANCE))
