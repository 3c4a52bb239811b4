"""The shape of the land, and what is painted on it.

There are two terrains: wide mountains with large cells, and in a hole in them the valley floor with small ones. North
is -Z, and the lake's surface is at a height of 0.
"""

from dataclasses import dataclass

import numpy as np
from landscape_fields import Field, blurred, noise, smoothstep

VALLEY_CELLS, VALLEY_SPACING = 336, 1.5
# The path's bends, as X and Z, from the forest in the south down to the shore and along it.
BENDS = [(-95, 240), (-70, 205), (-48, 180), (-39, 152), (-33, 132), (-17, 116), (-12, 96), (-27, 74), (-52, 56),
         (-88, 38), (-122, 0), (-146, -60), (-160, -140), (-158, -235)]
# The X, Z and height of each summit.
PEAKS = [(-110, -1560, 800), (640, -1400, 600), (-900, -1350, 560), (1050, -420, 380), (-1050, -250, 300),
         (330, -1900, 620), (-560, 620, 200), (560, 600, 220), (-430, -720, 170), (470, -640, 200)]


@dataclass
class Land:
    cells: int
    spacing: float
    center_z: float

    def __post_init__(self) -> None:
        self.z, self.x = (np.mgrid[0 : self.cells + 1, 0 : self.cells + 1] - self.cells / 2) * self.spacing
        self.z += self.center_z
        self.heights: Field = np.zeros_like(self.x)

    def read(self, field: Field, x: Field | float, z: Field | float) -> Field:
        """A field of this grid, between its samples."""
        column = np.asarray(x) / self.spacing + self.cells / 2
        row = (np.asarray(z) - self.center_z) / self.spacing + self.cells / 2
        left, top = (np.minimum(place.astype(int), self.cells - 1) for place in (column, row))
        along = column - left
        near, far = (field[at, left] * (1 - along) + field[at, left + 1] * along for at in (top, top + 1))
        return np.asarray(near + (far - near) * (row - top))

    def noise(self, seed: int, feature_m: float) -> Field:
        return noise(np.random.default_rng(seed), self.cells + 1, self.cells * self.spacing / feature_m)

    def into_valley(self) -> Field:
        """How far each sample is inside the edge of the valley's terrain."""
        return np.asarray(VALLEY_CELLS * VALLEY_SPACING / 2 - np.maximum(np.abs(self.x), np.abs(self.z)))

    def ellipse(self, x: float, z: float, across: float, along: float) -> Field:
        """0 at the centre and 1 on the rim."""
        return np.asarray(np.hypot((self.x - x) / across, (self.z - z) / along))


def eroded(heights: Field, spacing: float, rounds: int) -> Field:
    """Rain runs downhill, and cuts deeper the more of it gathers. That leaves branching gullies."""
    random = np.random.default_rng(5)
    side = len(heights)
    steps = [(down, across) for down in (-1, 0, 1) for across in (-1, 0, 1) if down or across]
    offsets = np.array([down * side + across for down, across in steps])
    lengths = np.array([np.hypot(*step) * spacing for step in steps])
    for _ in range(rounds):
        padded = np.pad(heights, 1, constant_values=np.inf)
        drops = np.array([heights - padded[1 + down :, 1 + across :][:side, :side] for down, across in steps])
        slopes = np.maximum(drops, 0) / lengths[:, None, None]
        # Chance keeps the streams off the grid's eight directions.
        way = (slopes * random.uniform(0.4, 1, slopes.shape)).argmax(axis=0)
        slope = np.take_along_axis(slopes, way[None], axis=0)[0]
        below = (np.arange(side * side) + (offsets[way] * (slope > 0)).ravel()).tolist()
        water = [1.0] * (side * side)
        for sample in np.argsort(-heights, axis=None).tolist():
            water[below[sample]] += water[sample]
        cut = slope * np.minimum(0.5 * np.sqrt(np.reshape(water, heights.shape)), 0.6 * spacing)
        heights = heights - (0.4 * cut + 0.6 * blurred(cut, 1.0)) * smoothstep(15, 90, heights)
    return heights


def mountains() -> Land:
    land = Land(320, 9, -630)
    x = land.x + 35 * land.noise(1, 500) + 9 * land.noise(2, 140)
    z = land.z + 35 * land.noise(3, 500) + 9 * land.noise(4, 140)
    cones = [top * np.maximum(1 - np.hypot(x - a, z - b) / (1.2 * top + 260), 0) ** 1.45 for a, b, top in PEAKS]
    massif = np.sum(np.power(cones, 4), axis=0) ** 0.25
    from_axis = np.hypot(x - 20, z - np.clip(z, -560, 120))
    walls = 60 * smoothstep(110, 600, from_axis)
    ridges = sum((0.8 - np.abs(land.noise(6 + index, 620 / 2**index))) * 36 * 0.5**index for index in range(5))
    heights = 4 + walls + 0.85 * massif + ridges * smoothstep(-25, 380, walls + massif)
    heights = eroded(heights, land.spacing, 26)
    heights += 24 * smoothstep(20, 190, land.z) + 26 * np.exp(-(land.ellipse(215, -120, 80, 110) ** 2))
    lake = land.ellipse(5, -230, 135, 285) + 0.07 * land.noise(12, 170) + 0.02 * land.noise(13, 50)
    # Two headlands.
    lake += 0.75 * np.exp(-(land.ellipse(95, -150, 75, 38) ** 2))
    lake += 0.6 * np.exp(-(land.ellipse(-95, -300, 70, 45) ** 2))
    shore = smoothstep(0.8, 1.45, lake)
    land.heights = heights * shore - 7 * (1 - smoothstep(0.5, 1.12, lake))
    return land


def from_path(land: Land) -> Field:
    """The distance to the path, whose corners are cut until it is smooth."""
    points = np.array(BENDS, dtype=float)
    for _ in range(6):
        points = np.stack([0.75 * points[:-1] + 0.25 * points[1:], 0.25 * points[:-1] + 0.75 * points[1:]], axis=1)
        points = points.reshape(-1, 2)
    distance = np.full_like(land.x, np.inf)
    for x, z in points:
        distance = np.minimum(distance, np.hypot(land.x - x, land.z - z))
    return np.asarray(distance)


def valley(around: Land) -> Land:
    """Makes the valley floor, and sinks the mountains out of sight beneath it. The two meet exactly at its edge."""
    land = Land(VALLEY_CELLS, VALLEY_SPACING, 0)
    coarse = around.read(around.heights, land.x, land.z)
    inside = smoothstep(10, 35, land.into_valley())
    path = from_path(land)
    bumps = 0.55 * land.noise(20, 45) + (0.14 * land.noise(21, 12) + 0.03 * land.noise(22, 4)) * smoothstep(1, 6, path)
    fine = blurred(coarse, 3) + bumps * (0.3 + 0.7 * smoothstep(0, 6, coarse)) - 0.15 * (1 - smoothstep(0.5, 2.5, path))
    land.heights = coarse + (fine - coarse) * inside
    around.heights = np.maximum(around.heights - 0.012 * np.maximum(around.into_valley(), 0) ** 2, -40)
    return land


def clearings(land: Land, wide: Land) -> Field:
    """1 where no forest grows: the meadow above the lake, and glades."""
    fringe = wide.read(wide.noise(30, 60), land.x, land.z)
    glades = wide.read(wide.noise(31, 260), land.x, land.z)
    meadow = np.minimum(land.ellipse(-5, 70, 78, 62), land.ellipse(-30, 130, 34, 42)) + 0.08 * fringe
    return np.asarray(np.maximum(1 - smoothstep(0.92, 1.08, meadow), smoothstep(1.0, 1.3, glades + 0.3 * fringe)))
