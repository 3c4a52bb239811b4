#!/usr/bin/env python3
"""Generate the ground's texture sets under Content/Materials. Needs numpy and pillow.

Every image tiles. Lengths and heights are in texels, and colours are linear.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from landscape_fields import Field, blurred, mix, noise, smoothstep, unit
from numpy.typing import ArrayLike
from PIL import Image

SIZE = 512
DOWN, ACROSS = np.mgrid[0:SIZE, 0:SIZE].astype(float)


@dataclass
class Surface:
    color: Field
    height: Field
    roughness: float

    def lay(self, random: np.random.Generator, length: float, width: float, base: float, color: ArrayLike) -> None:
        """Drops a blade, a needle or a stone at a random place. It shows where it is higher than what lies there."""
        reach = int(length) + 1
        down, across = np.mgrid[-reach : reach + 1, -reach : reach + 1]
        angle = random.uniform(0, 2 * np.pi)
        along = (across * np.cos(angle) + down * np.sin(angle)) / length
        aside = (down * np.cos(angle) - across * np.sin(angle)) / width
        inside = 1 - along**2 - aside**2
        if width > 3:
            for facet in random.uniform(0, 2 * np.pi, 5):
                inside = np.minimum(inside, 2.2 * (0.7 - along * np.cos(facet) - aside * np.sin(facet)))
        height = base + 0.6 * width * np.sqrt(np.clip(inside, 0, 0.7)) + 0.15 * length * along
        at = ((down + random.integers(SIZE)) % SIZE, (across + random.integers(SIZE)) % SIZE)
        cover = np.clip(inside * width, 0, 1) * (height > self.height[at])
        self.color[at] = mix(self.color[at], color, cover)
        self.height[at] += (height - self.height[at]) * cover


def soil(random: np.random.Generator, dark: ArrayLike, light: ArrayLike, roughness: float) -> Surface:
    lumps = 0.6 * noise(random, SIZE, 7) + 0.6 * noise(random, SIZE, 30) + 0.5 * noise(random, SIZE, 140)
    height = 1.5 * noise(random, SIZE, 10) + 0.45 * noise(random, SIZE, 45) + 0.12 * noise(random, SIZE, 150)
    return Surface(mix(dark, light, smoothstep(-2.5, 2.5, lumps)), height, roughness)


def grass() -> Surface:
    random = np.random.default_rng(1)
    surface = soil(random, [0.03, 0.045, 0.012], [0.06, 0.08, 0.02], 0.95)
    surface.height *= 0.2
    for _ in range(26000):
        rise = random.uniform()
        color = mix([0.085, 0.165, 0.022], [0.22, 0.25, 0.05], random.uniform() ** 2) * (0.6 + 0.55 * rise)
        surface.lay(random, random.uniform(5, 13), 1.2, 1 + 3 * rise, color)
    dry = smoothstep(-1, 2.5, noise(random, SIZE, 6) + 0.6 * noise(random, SIZE, 20))
    surface.color *= mix([0.88, 0.95, 0.95], [1.3, 1.12, 1.1], dry)
    surface.height = 0.5 * surface.height + 1.3 * noise(random, SIZE, 16)
    return surface


def forest_floor() -> Surface:
    """Needles, twigs and moss."""
    random = np.random.default_rng(2)
    surface = soil(random, [0.03, 0.022, 0.012], [0.075, 0.05, 0.026], 0.95)
    for _ in range(13000):
        color = mix([0.07, 0.042, 0.02], [0.21, 0.125, 0.05], random.uniform() ** 2)
        surface.lay(random, random.uniform(4, 9), 0.9, random.uniform(0, 3), color)
    grain = noise(random, SIZE, 130)
    is_moss = smoothstep(-0.3, 0.8, noise(random, SIZE, 6) + 0.6 * noise(random, SIZE, 24) + 0.35 * grain)
    moss = mix([0.03, 0.06, 0.012], [0.085, 0.135, 0.025], smoothstep(-2, 2, grain))
    surface.color = mix(surface.color, moss, is_moss)
    surface.height += is_moss * (2.5 + 0.3 * grain - 0.7 * surface.height)
    for _ in range(60):
        surface.lay(random, random.uniform(12, 36), 1.7, 4, np.array([0.15, 0.11, 0.07]) * random.uniform(0.5, 1.2))
    return surface


def dirt() -> Surface:
    random = np.random.default_rng(3)
    surface = soil(random, [0.17, 0.115, 0.065], [0.31, 0.225, 0.135], 0.92)
    for _ in range(1700):
        size = 1.3 + 7 * random.uniform() ** 9
        color = mix([0.17, 0.135, 0.1], [0.38, 0.33, 0.26], random.uniform())
        surface.lay(random, size * random.uniform(1, 1.5), size, random.uniform(-1, 1.5), color)
    return surface


def scree() -> Surface:
    random = np.random.default_rng(4)
    surface = soil(random, [0.11, 0.1, 0.08], [0.22, 0.195, 0.16], 0.88)
    for _ in range(7000):
        size = 2.2 + 15 * random.uniform() ** 9
        color = mix([0.24, 0.235, 0.23], [0.31, 0.27, 0.21], random.uniform()) * random.uniform(0.6, 1.25)
        surface.lay(random, size * random.uniform(1, 1.6), size, random.uniform(0, 3) + 0.2 * size, color)
    surface.color *= 1 + 0.06 * noise(random, SIZE, 120)[..., None]
    return surface


def slabs(random: np.random.Generator, count: int) -> tuple[Field, Field]:
    """Rock that has split into about this many tilted slabs: its height, and a tone for each slab."""
    across = ACROSS + 4 * noise(random, SIZE, 7) + noise(random, SIZE, 40)
    down = DOWN + 4 * noise(random, SIZE, 7) + noise(random, SIZE, 40)
    height = np.full((SIZE, SIZE), -np.inf)
    tone = np.zeros((SIZE, SIZE))
    for x, y in random.uniform(0, SIZE, (count, 2)):
        dx = (across - x + SIZE / 2) % SIZE - SIZE / 2
        dy = (down - y + SIZE / 2) % SIZE - SIZE / 2
        sides = np.arange(5) * 2 * np.pi / 5 + random.uniform(0, 1.2, 5)
        slab = np.min([(dx * np.cos(a) + 0.75 * dy * np.sin(a)) * random.uniform(0.4, 1) for a in sides], axis=0)
        tone = np.where(slab > height, random.normal(), tone)
        height = np.maximum(height, slab)
    return height - height.mean(), tone


def rock() -> Surface:
    random = np.random.default_rng(5)
    large, large_tone = slabs(random, 26)
    small, small_tone = slabs(random, 240)
    mottle = noise(random, SIZE, 28, 40)
    grain = noise(random, SIZE, 130)
    color = mix([0.21, 0.205, 0.205], [0.28, 0.25, 0.215], smoothstep(-2, 2, large_tone + noise(random, SIZE, 8)))
    color *= np.exp(0.09 * small_tone + 0.08 * mottle + 0.06 * grain)[..., None]
    color *= (0.6 + 0.4 * smoothstep(-14, 4, large + 1.5 * small))[..., None]
    return Surface(color, 0.9 * large + 0.7 * small + 0.6 * mottle + 0.12 * grain, 0.85)


def snow() -> Surface:
    random = np.random.default_rng(6)
    drifts = 4 * noise(random, SIZE, 4, 7) - 1.2 * np.abs(noise(random, SIZE, 9, 20))
    color = mix([0.74, 0.78, 0.84], [0.84, 0.85, 0.87], smoothstep(-9, 6, drifts))
    return Surface(color, drifts + 0.05 * noise(random, SIZE, 90), 0.7)


def normal_map(height: Field) -> Field:
    """With green up, as in OpenGL."""
    to_right = (np.roll(height, -1, 1) - np.roll(height, 1, 1)) / 2
    to_bottom = (np.roll(height, -1, 0) - np.roll(height, 1, 0)) / 2
    return unit(np.dstack([-to_right, to_bottom, np.ones_like(height)])) * 0.5 + 0.5


def srgb(linear: Field) -> Field:
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * np.abs(linear) ** (1 / 2.4) - 0.055)


def write(name: str, surface: Surface) -> None:
    folder = Path(__file__).parent / "Content" / "Materials" / name
    folder.mkdir(parents=True, exist_ok=True)
    hollow = smoothstep(0, 4, blurred(surface.height, 5) - surface.height)
    maps = {
        "Color": srgb(surface.color * (1 - 0.35 * hollow[..., None])),
        "NormalGL": normal_map(blurred(surface.height, 0.8)),
        "Roughness": (surface.roughness + 0.05 * blurred(hollow, 2))[::4, ::4],
        "AmbientOcclusion": (1 - 0.5 * blurred(hollow, 2))[::4, ::4],
    }
    for role, values in maps.items():
        image = Image.fromarray(np.round(np.clip(values, 0, 1) * 255).astype(np.uint8))
        image.save(folder / f"{name}_{role}.jpg", optimize=True, quality=72)


if __name__ == "__main__":
    write("Grass", grass())
    write("ForestFloor", forest_floor())
    write("Dirt", dirt())
    write("Scree", scree())
    write("Rock", rock())
    write("Snow", snow())
