#!/usr/bin/env python3
"""Generate the plants and rocks as .glb files under Content/Meshes. Needs numpy.

Each is one opaque mesh with vertex colours, in metres, with its origin at its foot. Foliage has normals that point out
of the crown and not out of each leaf, so that it is lit softly, and keeps its look as the renderer simplifies it.
"""

import itertools
import json
import struct
from pathlib import Path

import numpy as np
from landscape_fields import Field, mix, unit
from numpy.typing import ArrayLike

UP = np.array([0.0, 1.0, 0.0])
GOLDEN_ANGLE = 2.399963
Random = np.random.Generator


def level(angle: float) -> Field:
    return np.array([np.cos(angle), 0, np.sin(angle)])


class Model:
    def __init__(self) -> None:
        self.vertices: list[Field] = []
        self.triangles: list[tuple[int, int, int]] = []

    def vertex(self, position: ArrayLike, normal: ArrayLike, color: ArrayLike) -> int:
        self.vertices.append(np.array([position, unit(normal), color]))
        return len(self.vertices) - 1

    def band(self, lower: list[int], upper: list[int]) -> None:
        """Joins two rings, either of which may be one vertex."""
        for side in range(max(len(lower), len(upper))):
            a, b = lower[side % len(lower)], lower[(side + 1) % len(lower)]
            c, d = upper[side % len(upper)], upper[(side + 1) % len(upper)]
            self.triangles += [corners for corners in [(a, c, b), (b, c, d)] if len(set(corners)) == 3]

    def sheet(self, triangles: list[tuple[int, int, int]]) -> None:
        """Triangles that show from both sides with the same normals, as a thin leaf lets light through."""
        self.triangles += triangles + [(a, c, b) for a, b, c in triangles]

    def tube(self, path: Field, radii: ArrayLike, colors: Field, random: Random, sides: int) -> None:
        """A trunk or a branch, which ends in a point. `colors` has one for each point of the path."""
        rings = [[self.vertex(path[0], path[0] - path[1], colors[0])]]
        ridges = random.uniform(0.75, 1.15, sides)
        for point, ahead, radius, color in zip(path[:-1], unit(np.diff(path, axis=0)), np.asarray(radii), colors):
            right = unit(np.cross(ahead, [0.01, 0, 1]))
            angles = np.arange(sides) * 2 * np.pi / sides
            outward = np.outer(np.cos(angles), right) + np.outer(np.sin(angles), np.cross(right, ahead))
            tones = ridges * random.uniform(0.75, 1.2, sides)
            places = point + outward * radius * ridges[:, None] ** 0.5
            rings.append([self.vertex(at, out, color * tone) for at, out, tone in zip(places, outward, tones)])
        rings.append([self.vertex(path[-1], UP, colors[-1])])
        for lower, upper in itertools.pairwise(rings):
            self.band(lower, upper)

    def ball(self, rings: int, sides: int) -> tuple[range, Field]:
        """Adds a unit sphere, for the caller to shape. Returns its vertices' indices and directions."""
        first = len(self.vertices)
        lower = [self.vertex(-UP, -UP, UP)]
        for ring in range(1, rings):
            rise = np.pi * ring / rings
            around = (np.arange(sides) + 0.5 * ring) * 2 * np.pi / sides
            directions = [level(angle) * np.sin(rise) - UP * np.cos(rise) for angle in around]
            upper = [self.vertex(direction, direction, UP) for direction in directions]
            self.band(lower, upper)
            lower = upper
        self.band(lower, [self.vertex(UP, UP, UP)])
        return range(first, len(self.vertices)), np.array(self.vertices[first:])[:, 0]

    def write(self, name: str) -> None:
        """Positions take 16 bits and normals 8, as KHR_mesh_quantization allows."""
        positions, normals, colors = np.array(self.vertices).transpose(1, 0, 2)
        step = float(np.abs(positions).max()) / 4000
        places = np.round(positions / step)
        padded = [np.pad(values, [(0, 0), (0, 1)]) for values in (places, np.round(normals * 127))]
        opaque = np.pad(np.round(np.clip(colors, 0, 1) * 255), [(0, 0), (0, 1)], constant_values=255)
        arrays = [padded[0].astype("<i2"), padded[1].astype("i1"), opaque.astype("u1"), np.array(self.triangles, "<u2")]
        starts = np.cumsum([0] + [array.nbytes for array in arrays]).tolist()
        views = [{"buffer": 0, "byteOffset": at, "byteLength": array.nbytes} for at, array in zip(starts, arrays)]
        views[0]["byteStride"], views[1]["byteStride"] = 8, 4
        bounds = {"min": places.min(axis=0).tolist(), "max": places.max(axis=0).tolist()}
        count = len(places)
        primitive = {"attributes": {"POSITION": 0, "NORMAL": 1, "COLOR_0": 2}, "indices": 3, "material": 0}
        document = {
            "asset": {"version": "2.0"},
            "extensionsUsed": ["KHR_mesh_quantization"],
            "extensionsRequired": ["KHR_mesh_quantization"],
            "scene": 0,
            "scenes": [{"nodes": [0]}],
            "nodes": [{"name": name, "mesh": 0, "scale": [step] * 3}],
            "meshes": [{"primitives": [primitive]}],
            "materials": [{"name": name, "pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 1}}],
            "accessors": [
                {"bufferView": 0, "componentType": 5122, "count": count, "type": "VEC3", **bounds},
                {"bufferView": 1, "componentType": 5120, "count": count, "type": "VEC3", "normalized": True},
                {"bufferView": 2, "componentType": 5121, "count": count, "type": "VEC4", "normalized": True},
                {"bufferView": 3, "componentType": 5123, "count": arrays[3].size, "type": "SCALAR"},
            ],
            "bufferViews": views,
            "buffers": [{"byteLength": starts[-1]}],
        }
        text = json.dumps(document, separators=(",", ":")).encode()
        data = b"".join(array.tobytes() for array in arrays)
        chunks = [(b"JSON", text + b" " * (-len(text) % 4)), (b"BIN\0", data + b"\0" * (-len(data) % 4))]
        body = b"".join(struct.pack("<I", len(chunk)) + kind + chunk for kind, chunk in chunks)
        path = Path(__file__).parent / "Content" / "Meshes" / f"{name}.glb"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"glTF" + struct.pack("<II", 2, 12 + len(body)) + body)


def bough(model: Model, random: Random, foot: Field, reach: Field, droop: float, teeth: int, colors: Field) -> None:
    """A closed spray of needles: a ridge, with twigs that hang to each side. `colors` are its depths and its tips."""
    length = float(np.linalg.norm(reach))
    out = unit(reach * [1, 0, 1])
    side = np.cross(UP, out) + UP * random.normal(0, 0.15)
    tone = random.uniform(0.8, 1.2)

    def point(along: float, aside: float, drop: float, light: float, lean: float = 0.7) -> int:
        sag = droop * np.sin(2.3 * along) + drop
        position = foot + reach * along + (side * aside - UP * sag) * length
        return model.vertex(position, out * 0.8 + side * aside * 2 + UP * lean, mix(colors[0], colors[1], light) * tone)

    root, tip = point(0, 0, 0, 0), point(1, 0, 0, 1)
    steps = np.linspace(0.3, 0.85, teeth)
    ridge = [point(along, 0, -0.02, 0.65 * along) for along in steps]
    keel = point(0.5, 0, 0.17, 0.05, -0.3)
    for sign in (1, -1):
        triangles = []
        last_ridge, last_notch = root, root
        for along, top in zip(steps, ridge):
            width = (0.36 - 0.27 * along) * random.uniform(0.7, 1.3)
            tooth = point(along + 0.1, sign * width, width * random.uniform(0.3, 0.9), 0.45 + 0.55 * along)
            notch = point(along + 0.2 / teeth, sign * width * 0.3, 0.03, 0.4 * along)
            triangles += [(last_ridge, top, last_notch), (last_notch, top, tooth), (top, notch, tooth)]
            triangles += [(keel, last_notch, tooth), (keel, tooth, notch)]
            last_ridge, last_notch = top, notch
        triangles += [(last_ridge, tip, last_notch), (keel, last_notch, tip)]
        model.triangles += [(a, b, c) if sign > 0 else (c, b, a) for a, b, c in triangles if len({a, b, c}) == 3]


def conifer(seed: int, height: float, bare: float, radius: float, boughs: int, droop: float, tips: ArrayLike) -> Model:
    """`bare` is the height of the lowest boughs, and `radius` their length."""
    random, model = np.random.default_rng(seed), Model()
    colors = np.array([np.multiply(tips, [0.25, 0.32, 0.4]), tips])
    rises = np.array([-0.8, 0.05, 0.45, 0.5 * bare + 0.3, bare + 0.4, 0.6 * height, height])
    girths = 0.014 * height * np.array([1.9, 1.45, 1.05, 0.95, 0.85, 0.45])
    model.tube(np.outer(rises, UP), girths, np.tile([0.11, 0.07, 0.045], (7, 1)), random, 9)
    # A dark core stops the sky from showing through, and is what remains of a distant tree.
    shares = np.array([0.06, 0.1, 0.35, 0.65, 1.0])
    core = np.outer(bare + shares * (height - bare), UP)
    shades = mix(colors[0], colors[1], 0.2 + 0.5 * shares)
    model.tube(core, radius * np.array([0.05, 0.36, 0.29, 0.16]), shades, random, 7)
    for index in range(boughs):
        share = 0.97 * (1 - (1 - index / boughs) ** 0.8) + 0.02
        length = radius * (0.09 + 0.91 * (1 - share) ** 0.9) * random.uniform(0.72, 1.15)
        lift = -0.08 + 0.7 * share**2 + random.normal(0, 0.06)
        reach = unit(level(index * GOLDEN_ANGLE + random.normal(0, 0.25)) + UP * lift) * length
        teeth = 5 if share < 0.3 else 4 if share < 0.6 else 2
        bough(model, random, UP * (bare + share * (height - bare)), reach, droop, teeth, colors)
    return model


def tiered_conifer(seed: int, height: float, bare: float, radius: float, tips: ArrayLike) -> Model:
    """A stack of ragged cones, with a twentieth of the triangles. Tens of thousands of these cover the mountains."""
    random, model = np.random.default_rng(seed), Model()
    depths = np.multiply(tips, [0.25, 0.32, 0.4])
    trunk = np.outer([-2.5, -2, bare + 1, 0.6 * height], UP)
    model.tube(trunk, [0.017 * height, 0.012 * height], np.tile([0.11, 0.07, 0.045], (4, 1)), random, 5)
    crown = height - bare
    for share in np.linspace(0, 0.87, 9):
        rim = []
        middle = UP * (bare + share * crown)
        count = 14 if share < 0.5 else 10
        for index, angle in enumerate(np.arange(count) * 2 * np.pi / count + random.uniform(0, 2 * np.pi)):
            reach = random.uniform(0.8, 1.1) if index % 2 else random.uniform(0.45, 0.6)
            out = level(angle + random.normal(0, 0.08))
            position = middle + (out - UP * random.uniform(0.1, 0.35)) * reach * radius * (1.03 - share)
            rim.append(model.vertex(position, out * 0.8 + UP * 0.7, mix(depths, tips, min(reach, 0.9))))
        top = middle + UP * min(0.22, 1 - share) * crown
        model.band([model.vertex(middle + 0.04 * crown * UP, UP, depths)], rim)
        model.band(rim, [model.vertex(top, UP, mix(depths, tips, 0.1 + 0.6 * share))])
    return model


def leaf_cloud(model: Model, random: Random, center: Field, radius: float, crown: Field, leaves: int, size: float,
               colors: Field) -> None:
    """A dark ball with folded leaves all over it. `crown` is the middle of the whole plant."""
    squash = np.array([1, 0.8, 1])
    away = unit(center - crown)
    tone = random.uniform(0.85, 1.15)
    for index, direction in zip(*model.ball(4, 6)):
        position = center + direction * squash * radius * random.uniform(0.6, 0.8)
        color = mix(colors[0], colors[1], 0.25 + 0.2 * direction[1])
        model.vertices[index] = np.array([position, unit(direction + 0.5 * away + 0.3 * UP), color])
    for _ in range(leaves):
        direction = unit(unit(random.normal(size=3)) + 0.45 * away)
        depth = random.uniform(0.75, 1.1)
        middle = center + direction * squash * radius * depth
        facing = unit(direction + 0.4 * UP + random.normal(0, 0.45, 3))
        along = unit(np.cross(facing, random.normal(size=3))) * size * random.uniform(0.7, 1.2)
        across = np.cross(facing, along) * 0.6
        normal = direction + 0.5 * away + 0.5 * UP + 0.6 * facing
        color = mix(colors[0], colors[1], depth - 0.35 + 0.2 * direction[1] + random.uniform(0, 0.2)) * tone
        fold = facing * size * 0.3
        a, b, c, d = (model.vertex(middle + to, normal, color) for to in (along, across - fold, -along, -across - fold))
        model.triangles += [(a, b, c), (a, c, d), (b, a, d), (b, d, c)]


def birch() -> Model:
    random, model = np.random.default_rng(11), Model()
    colors = np.array([[0.035, 0.075, 0.014], [0.24, 0.33, 0.045]])
    rises = np.concatenate([[-0.8], np.linspace(0.1, 5, 22), [7, 9, 11.5]])
    path = np.outer(rises, UP) + np.outer(0.16 * np.sin(rises * 0.55), level(0.5))
    bark = mix([0.6, 0.58, 0.52], [0.09, 0.08, 0.07], (rises < 0.4) | (random.uniform(size=len(rises)) < 0.22))
    model.tube(path, 0.17 - 0.012 * rises + 0.06 * (rises < 0.2), bark, random, 7)
    for index, share in enumerate(np.linspace(0, 1, 24)):
        spread = 2.3 * np.sin(np.pi * (0.22 + 0.78 * share)) ** 0.8 if share < 1 else 0
        center = UP * (4.4 + 7.4 * share) + level(index * GOLDEN_ANGLE) * spread * random.uniform(0.65, 1.1)
        fork = UP * (center[1] - 0.9 * spread - 0.5)
        branch = np.array([fork, mix(fork, center, 0.55) - 0.25 * UP, center])
        model.tube(branch, [0.05, 0.035], np.tile([0.3, 0.28, 0.24], (3, 1)), random, 3)
        leaf_cloud(model, random, center, random.uniform(0.85, 1.25), 7 * UP, 62, 0.25, colors)
    return model


def bush() -> Model:
    random, model = np.random.default_rng(12), Model()
    colors = np.array([[0.035, 0.08, 0.018], [0.16, 0.28, 0.05]])
    for index in range(6):
        center = level(index * GOLDEN_ANGLE) * 0.27 * index**0.6 + UP * (0.75 - 0.11 * index)
        leaf_cloud(model, random, center, random.uniform(0.45, 0.6), -0.2 * UP, 85, 0.095, colors)
    return model


def boulder(seed: int, size: list[float]) -> Model:
    """A ball that planes have cut into facets. The level gives it the Rock texture set."""
    random, model = np.random.default_rng(seed), Model()
    indices, directions = model.ball(18, 30)
    facets = unit(random.normal(size=(30, 3)))
    nearness = np.maximum(directions @ facets.T / random.uniform(0.62, 0.9, 30), 0) ** 40
    radii = (nearness.sum(axis=1) + 1) ** (-1 / 40) + random.normal(0, 0.006, len(directions))
    normals = unit(unit(nearness @ facets + directions) / size + random.normal(0, 0.03, directions.shape))
    colors = np.full_like(directions, 0.25)
    positions = (directions * radii[:, None] + 0.25 * UP) * size
    for index, vertex in zip(indices, np.stack([positions, normals, colors], axis=1)):
        model.vertices[index] = vertex
    return model


def fern() -> Model:
    random, model = np.random.default_rng(15), Model()
    for index in range(9):
        out = level(index * GOLDEN_ANGLE)
        side = np.cross(UP, out)
        reach, rise = 0.45 + 0.06 * index, 0.75 - 0.04 * index
        steps = np.linspace(0, 1, 13)
        spine = np.outer(steps * reach, out) + np.outer(np.sin(2.1 * steps) * rise, UP)
        colors = mix([0.035, 0.09, 0.015], [0.13, 0.26, 0.04], steps) * random.uniform(0.8, 1.15)
        stalk = [model.vertex(point, UP, color * 0.8) for point, color in zip(spine, colors)]
        for step in range(1, 12):
            width = 0.2 * np.sin(np.pi * steps[step] ** 0.7) + 0.02
            left, right = (
                model.vertex(spine[step + 1] + (to - 0.3 * UP) * width, UP + 0.4 * to, colors[step] * 1.15)
                for to in (side, -side)
            )
            a, b = stalk[step : step + 2]
            model.triangles += [(a, b, left), (b, a, right), (a, left, right), (b, right, left)]
    return model


def blades(model: Model, random: Random, count: int, height: float) -> None:
    for index in range(count):
        foot = level(index * GOLDEN_ANGLE) * 0.33 * np.sqrt(index / count) - 0.04 * UP
        lean = level(random.uniform(0, 2 * np.pi))
        length = height * random.uniform(0.5, 1.2)
        side = np.cross(UP, lean) * 0.012
        color = mix([0.12, 0.22, 0.03], [0.3, 0.33, 0.07], random.uniform() ** 2)
        knee = foot + (0.6 * UP + 0.14 * lean) * length
        normal = UP + 0.3 * lean
        root = model.vertex(foot, normal, color * 0.55)
        left, right = (model.vertex(knee + to, normal, color) for to in (side, -side))
        tip = model.vertex(foot + (UP + lean * random.uniform(0.3, 0.7)) * length, normal, color * 1.25)
        model.sheet([(root, left, right), (left, tip, right)])


def grass() -> Model:
    model = Model()
    blades(model, np.random.default_rng(16), 32, 0.33)
    return model


def flowers(seed: int, petal: ArrayLike, heart: ArrayLike) -> Model:
    random, model = np.random.default_rng(seed), Model()
    for index in range(5):
        foot = level(index * GOLDEN_ANGLE) * 0.13 * np.sqrt(index) - 0.04 * UP
        head = foot * 1.4 + UP * random.uniform(0.33, 0.52)
        side = level(random.uniform(0, 2 * np.pi))
        stalk = [foot + 0.008 * side, foot - 0.008 * side, head]
        a, b, c = (model.vertex(point, UP, [0.1, 0.19, 0.03]) for point in stalk)
        model.sheet([(a, b, c)])
        middle = model.vertex(head, UP, heart)
        for angle in np.arange(5) * 2 * np.pi / 5:
            ends = [level(angle + turn) for turn in (-0.45, 0.45)]
            a, b = (model.vertex(head + 0.04 * (to + UP * (0.4 + 0.5 * to @ side)), UP, petal) for to in ends)
            model.sheet([(middle, a, b)])
    return model


if __name__ == "__main__":
    conifer(1, 17, 2.6, 3.7, 130, 0.24, [0.1, 0.185, 0.045]).write("Spruce")
    conifer(2, 22, 6.0, 3.3, 120, 0.16, [0.07, 0.155, 0.06]).write("Fir")
    conifer(3, 7, 0.7, 2.1, 75, 0.12, [0.12, 0.2, 0.04]).write("YoungSpruce")
    tiered_conifer(4, 17, 3.0, 3.6, [0.058, 0.11, 0.026]).write("MountainSpruce")
    tiered_conifer(5, 22, 5.5, 3.3, [0.04, 0.088, 0.034]).write("MountainFir")
    birch().write("Birch")
    bush().write("Bush")
    boulder(13, [1.3, 1.0, 1.05]).write("Boulder")
    boulder(14, [0.55, 0.25, 0.4]).write("Stone")
    fern().write("Fern")
    grass().write("Grass")
    flowers(17, [0.85, 0.85, 0.8], [0.8, 0.55, 0.05]).write("Daisies")
    flowers(18, [0.3, 0.16, 0.7], [0.5, 0.3, 0.7]).write("Cranesbill")
