#!/usr/bin/env python3
"""Generate the house's texture sets under Content/Materials. Needs numpy and pillow.

Each image shows one square metre, which is the default tile size of a texture that is laid by the metre.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

SIZE = 512
Field = NDArray[np.float64]
DOWN, ACROSS = (np.mgrid[0:SIZE, 0:SIZE] + 0.5) / SIZE


@dataclass
class Surface:
    """A square metre that tiles. Colour is linear, and height is in metres."""

    color: Field
    height: Field
    roughness: Field


def noise(random: np.random.Generator, across: float, down: float) -> Field:
    """Tiling noise of unit deviation, with about this many features in each direction."""
    frequency = np.fft.fftfreq(SIZE, 1 / SIZE)
    passband = np.exp(-((frequency[:, None] / down) ** 2) - (frequency[None, :] / across) ** 2)
    field = np.fft.ifft2(np.fft.fft2(random.standard_normal((SIZE, SIZE))) * passband).real
    return np.asarray((field - field.mean()) / field.std())


def smoothstep(low: float, high: float, value: Field) -> Field:
    t = np.clip((value - low) / (high - low), 0, 1)
    return np.asarray(t * t * (3 - 2 * t))


def mix(a: Field, b: Field, share: Field) -> Field:
    return a + (b - a) * share[..., None]


def from_joint(position: Field, count: int) -> Field:
    """The distance in metres to the nearest joint, if `position` counts pieces and a metre holds `count` of them."""
    return np.asarray((0.5 - np.abs(position % 1 - 0.5)) / count)


def per_piece(random: np.random.Generator, row: Field, column: Field, rows: int, columns: int) -> Field:
    """One number from 0 to 1 for each brick, board or tile."""
    values = random.uniform(0, 1, (rows, columns))
    return np.asarray(values[np.floor(row).astype(int) % rows, np.floor(column).astype(int) % columns])


def brick() -> Surface:
    random = np.random.default_rng(1)
    row = DOWN * 12
    column = ACROSS * 4 + 0.5 * (np.floor(row) % 2)
    inside = np.minimum(from_joint(row, 12), from_joint(column, 4)) + 0.0007 * noise(random, 35, 35)
    is_brick = smoothstep(0.0035, 0.007, inside)
    color = mix(np.array([0.42, 0.16, 0.09]), np.array([0.29, 0.10, 0.065]), per_piece(random, row, column, 12, 4))
    color *= 1 + (0.06 * noise(random, 18, 24) + 0.035 * noise(random, 90, 90))[..., None]
    return Surface(
        color=mix(np.array([0.47, 0.43, 0.37]), color, is_brick),
        height=0.004 * smoothstep(0.002, 0.011, inside) + 0.0003 * noise(random, 28, 28),
        roughness=0.95 - 0.13 * is_brick,
    )


def floorboards() -> Surface:
    """Oak boards that run across the image, with staggered ends."""
    random = np.random.default_rng(2)
    row = DOWN * 8
    board = np.floor(row).astype(int)
    column = ACROSS + np.array([0.1, 0.55, 0.3, 0.8, 0.2, 0.65, 0.4, 0.9])[board]
    inside = np.minimum(from_joint(row, 8), from_joint(column, 1) + 0.0008)
    is_wood = smoothstep(0.0005, 0.003, inside)
    grain = noise(random, 3, 110) + 0.7 * noise(random, 2, 28)
    grain = np.take_along_axis(grain, (column * SIZE).astype(int) % SIZE, axis=1)
    color = mix(np.array([0.42, 0.25, 0.12]), np.array([0.31, 0.17, 0.08]), per_piece(random, row, column, 8, 1))
    return Surface(
        color=mix(np.array([0.09, 0.05, 0.025]), color * (1 + 0.07 * grain[..., None]), is_wood),
        height=0.0012 * smoothstep(0, 0.005, inside) + 0.00003 * grain,
        roughness=0.9 - (0.42 - 0.025 * grain) * is_wood,
    )


def plaster() -> Surface:
    random = np.random.default_rng(3)
    mottle = 0.006 * noise(random, 9, 9) + 0.008 * noise(random, 50, 50)
    return Surface(
        color=np.array([0.76, 0.72, 0.64]) * (1 + mottle[..., None]),
        height=0.0003 * noise(random, 10, 10) + 0.0001 * noise(random, 55, 55),
        roughness=0.88 + 0.02 * noise(random, 10, 10),
    )


def roof_tiles() -> Surface:
    """Slate-grey plain tiles. Each course overlaps the one below it."""
    random = np.random.default_rng(4)
    row = DOWN * 6
    column = ACROSS * 5 + 0.5 * (np.floor(row) % 2)
    exposed = row % 1
    is_tile = smoothstep(0.001, 0.005, from_joint(column, 5))
    camber = 1 - (2 * (column % 1) - 1) ** 2
    color = mix(np.array([0.115, 0.125, 0.15]), np.array([0.075, 0.08, 0.10]), per_piece(random, row, column, 6, 5))
    color *= 1 + (0.06 * noise(random, 14, 8) + 0.03 * noise(random, 80, 80))[..., None]
    shade = (0.35 + 0.65 * smoothstep(0, 0.22, exposed)) * (0.35 + 0.65 * is_tile)
    lip = exposed * smoothstep(0, 0.05, 1 - exposed)
    return Surface(
        color=color * shade[..., None] * 1.4,
        height=0.012 * lip + 0.004 * camber + 0.002 * is_tile + 0.0002 * noise(random, 30, 30),
        roughness=0.7 + 0.04 * noise(random, 12, 12),
    )


def normal_map(height: Field) -> Field:
    """With green up, as in OpenGL."""
    to_right = (np.roll(height, -1, 1) - np.roll(height, 1, 1)) * SIZE / 2
    to_bottom = (np.roll(height, -1, 0) - np.roll(height, 1, 0)) * SIZE / 2
    normal = np.dstack([-to_right, to_bottom, np.ones_like(height)])
    return np.asarray(normal / np.linalg.norm(normal, axis=2, keepdims=True) * 0.5 + 0.5)


def srgb(linear: Field) -> Field:
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * np.abs(linear) ** (1 / 2.4) - 0.055)


def write(name: str, surface: Surface) -> None:
    folder = Path(__file__).parent / "Content" / "Materials" / name
    folder.mkdir(parents=True, exist_ok=True)
    maps = {"Color": srgb(surface.color), "NormalGL": normal_map(surface.height), "Roughness": surface.roughness}
    for role, values in maps.items():
        image = Image.fromarray(np.round(np.clip(values, 0, 1) * 255).astype(np.uint8))
        image.save(folder / f"{name}_{role}.jpg", optimize=True, quality=82, subsampling=0)


if __name__ == "__main__":
    write("Brick", brick())
    write("Floorboards", floorboards())
    write("Plaster", plaster())
    write("RoofTiles", roof_tiles())
