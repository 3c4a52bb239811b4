#!/usr/bin/env python3
"""Generate Lighting Lab's two texture sets under Content/Materials. Needs numpy and pillow.

One set is PNG with an OpenGL normal map and the other JPEG with a DirectX one, so the sample uses all four.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

SIZE = 512
Field = NDArray[np.float64]


@dataclass
class Surface:
    """A square patch that tiles. Colour is linear; height is in units of the patch's width."""

    color: Field
    height: Field
    roughness: Field
    occlusion: Field


@dataclass
class Courses:
    """For each texel of a wall or floor: its stone's row and column, and its distance from the joint."""

    row: NDArray[np.int64]
    column: NDArray[np.int64]
    from_joint: Field


def noise(random: np.random.Generator, cycles: float) -> Field:
    """Tiling noise of unit deviation, with about `cycles` features across the patch."""
    frequency = np.fft.fftfreq(SIZE, 1 / SIZE)
    passband = np.exp(-(frequency[:, None] ** 2 + frequency[None, :] ** 2) / cycles**2)
    field = np.fft.ifft2(np.fft.fft2(random.standard_normal((SIZE, SIZE))) * passband).real
    return np.asarray((field - field.mean()) / field.std())


def smoothstep(low: float, high: float, value: Field) -> Field:
    t = np.clip((value - low) / (high - low), 0, 1)
    return np.asarray(t * t * (3 - 2 * t))


def courses(columns: int, rows: int, stagger: float) -> Courses:
    v, u = (np.mgrid[0:SIZE, 0:SIZE] + 0.5) / SIZE
    row = np.floor(v * rows)
    across = u * columns + stagger * (row % 2)
    from_side = (0.5 - np.abs(across % 1 - 0.5)) / columns
    from_bed = (0.5 - np.abs(v * rows % 1 - 0.5)) / rows
    return Courses(row.astype(np.int64), across.astype(np.int64) % columns, np.minimum(from_side, from_bed))


def mix(a: Field, b: Field, share: Field) -> Field:
    return a + (b - a) * share[..., None]


def tiles() -> Surface:
    """Honed limestone in two tones."""
    random = np.random.default_rng(1)
    laid = courses(4, 4, 0)
    stone = smoothstep(0.002, 0.005, laid.from_joint)
    tone = (laid.row + laid.column) % 2 * 0.75 + random.uniform(0, 0.25, (4, 4))[laid.row, laid.column]
    cloud = noise(random, 9) + 0.5 * noise(random, 40)
    color = mix(np.array([0.50, 0.46, 0.40]), np.array([0.33, 0.32, 0.31]), tone) * (1 + 0.045 * cloud[..., None])
    return Surface(
        color=mix(np.array([0.15, 0.14, 0.125]), color, stone),
        height=0.002 * smoothstep(0.001, 0.009, laid.from_joint) + 0.00012 * noise(random, 8),
        roughness=0.9 + (0.04 * noise(random, 7) - 0.46) * stone,
        occlusion=0.55 + 0.45 * smoothstep(0, 0.008, laid.from_joint),
    )


def bricks() -> Surface:
    """Hand-made brick in running bond."""
    random = np.random.default_rng(2)
    laid = courses(4, 12, 0.5)
    from_joint = laid.from_joint + 0.0009 * noise(random, 40)
    brick = smoothstep(0.004, 0.008, from_joint)
    firing = random.uniform(0, 1, (12, 4))[laid.row, laid.column]
    proud = random.uniform(0.004, 0.007, (12, 4))[laid.row, laid.column]
    grain = noise(random, 110)
    color = mix(np.array([0.46, 0.17, 0.09]), np.array([0.27, 0.095, 0.06]), firing)
    color *= 1 + (0.09 * noise(random, 22) + 0.05 * grain)[..., None]
    return Surface(
        color=mix(np.array([0.40, 0.36, 0.31]), color, brick),
        height=proud * smoothstep(0.002, 0.012, from_joint) + 0.0004 * noise(random, 30) + 0.00012 * grain,
        roughness=0.95 - 0.17 * brick + 0.03 * grain,
        occlusion=0.5 + 0.5 * smoothstep(0, 0.012, from_joint),
    )


def normal_map(height: Field, green_is_up: bool) -> Field:
    to_right = (np.roll(height, -1, 1) - np.roll(height, 1, 1)) * SIZE / 2
    to_bottom = (np.roll(height, -1, 0) - np.roll(height, 1, 0)) * SIZE / 2
    normal = np.dstack([-to_right, to_bottom if green_is_up else -to_bottom, np.ones_like(height)])
    return np.asarray(normal / np.linalg.norm(normal, axis=2, keepdims=True) * 0.5 + 0.5)


def srgb(linear: Field) -> Field:
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * np.abs(linear) ** (1 / 2.4) - 0.055)


def write(name: str, surface: Surface, extension: str, normal_role: str) -> None:
    stem = f"{name}_{SIZE}-{extension.upper()}"
    folder = Path(__file__).parent / "Content" / "Materials" / stem
    folder.mkdir(parents=True, exist_ok=True)
    maps = {
        "Color": srgb(surface.color),
        normal_role: normal_map(surface.height, green_is_up=normal_role == "NormalGL"),
        "Roughness": surface.roughness,
        "AmbientOcclusion": surface.occlusion,
    }
    for role, values in maps.items():
        image = Image.fromarray(np.round(np.clip(values, 0, 1) * 255).astype(np.uint8))
        image.save(folder / f"{stem}_{role}.{extension}", optimize=True, quality=88, subsampling=0)


if __name__ == "__main__":
    write("LabTiles", tiles(), "png", "NormalGL")
    write("LabBricks", bricks(), "jpg", "NormalDX")
