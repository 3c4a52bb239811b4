#!/usr/bin/env python3
"""Generate the level and its prefabs, in place of those that are there. Needs numpy, and `jarvig` on the PATH.

Run make_landscape_models.py first. The level is an ordinary one, and can be sculpted and painted in the editor.
"""

import base64
import itertools
import json
import subprocess
import uuid
from pathlib import Path
from typing import Any

import numpy as np
from landscape_fields import Field, smoothstep
from landscape_ground import Land, clearings, from_path, mountains, valley

PROJECT = Path(__file__).parent
Json = dict[str, Any]
# The width and the height of each tree's trunk, as far as it stops a walker.
TRUNKS = {"Spruce": (0.55, 12), "Fir": (0.7, 16), "YoungSpruce": (0.3, 5), "Birch": (0.36, 8)}
TRUNKS |= {"MountainSpruce": (0.55, 12), "MountainFir": (0.7, 16)}
TREE_LINE_M = 210
FOREST = "Forest Floor"
# The X and Z of the camera and of the player's start, and how far both are turned to the left.
VIEW = (-39.0, 152.0)
VIEW_TURN_DEG = -4


def jarvig(*arguments: str | Path, edits: list[Json] | None = None) -> Json:
    command = ["jarvig", *arguments, "--json"]
    done = subprocess.run(command, input=json.dumps(edits), stdout=subprocess.PIPE, text=True, check=True)
    return dict(json.loads(done.stdout.splitlines()[-1]))


def id_of(name: str) -> str:
    """The same in every run, so that running this again changes only what has changed."""
    return str(uuid.UUID(bytes=uuid.uuid5(uuid.NAMESPACE_OID, name).bytes, version=4))


def create(name: str, *components: Json, parent: str | None = None) -> Json:
    return {"op": "create", "name": name, "uuid": id_of(f"{parent}/{name}"), "parent": parent, "components": components}


def placed(position: tuple[float, float, float], turn_deg: float = 0, pitch_deg: float = 0) -> Json:
    turn, pitch = np.radians([turn_deg, pitch_deg]) / 2
    sin, cos = np.sin(pitch), np.cos(pitch)
    rotation = np.round([np.cos(turn) * sin, np.sin(turn) * cos, -np.sin(turn) * sin, np.cos(turn) * cos], 9) + 0
    return {"type": "Transform", "translation": np.round(position, 2).tolist(), "rotation": rotation.tolist()}


def start_file(path: Path, header: Json, root: str, root_id: str, component: Json) -> None:
    """Writes a level or a prefab that has one entity."""
    entity = {"uuid": root_id, "name": root, "parent_uuid": None, "components": [{**component, "version": 1}]}
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps({**header, "format_version": 101, "name": path.stem, "entities": [entity]}))


def model(name: str) -> Json:
    asset = jarvig("import", PROJECT, PROJECT / "Content" / "Meshes" / f"{name}.glb")
    material = {"scheme": "jarvig.mesh", "name": "Imported", "base_color": [1] * 4, "metallic": 1, "roughness": 1}
    return {"mesh": {"scheme": "jarvig.asset", "id": asset["id"], "name": name}, "material": material}


def tree(name: str) -> Json:
    """Makes a prefab whose trunk is solid, and whose boughs are not."""
    path = f"Content/Prefabs/{name}.jarvigprefab"
    header = {"schema": "jarvig.prefab", "prefab_uuid": id_of(path)}
    start_file(PROJECT / path, header, name, id_of(name), {**placed((0, 0, 0)), "scale": [1, 1, 1]})
    width, height = TRUNKS[name]
    trunk = {"type": "Collider", "shape": "capsule", "size_m": [width, height, width]}
    edits = [
        create("Foliage", {"type": "MeshRenderer", **model(name)}, {"type": "Collider", "shape": "none"}, parent=name),
        create("Trunk", placed((0, height / 2 - 0.5, 0)), trunk, parent=name),
    ]
    jarvig("edit", PROJECT / path, edits=edits)
    return {"prefab": path, "solid": True}


def paint(amounts: Field) -> str:
    """A coverage's `paint`, from 1 where it is painted on to -1 where it is painted out."""
    data = bytearray()
    values = np.round(np.round(np.clip(amounts, -1, 1) * 8) / 8 * 127).astype(int).ravel().tolist()
    for value, run in itertools.groupby(values):
        number = 2 * len(list(run))
        while number >= 128:
            data.append(number & 127 | 128)
            number >>= 7
        data += bytes([number, value & 255])
    return f"{len(amounts) - 1}x{len(amounts) - 1}:{base64.b64encode(data).decode()}"


def rule(height: tuple[float, float] = (-1e5, 1e5), slope: tuple[float, float] = (0, 90), **more: Any) -> Json:
    return {"by_rule": True, "height_m": height, "slope_deg": slope, **more}


def textured(texture_set: str, tile_m: float, tint: tuple[float, ...]) -> Json:
    material = {"scheme": "jarvig.material", "name": texture_set, "base_color": [*tint, 1], "metallic": 0}
    return material | {"roughness": 1, "emissive": [0, 0, 0, 1], "mapping": "world", "tile_m": [tile_m, tile_m]}


def layer(name: str, texture_set: str, tile_m: float, coverage: Json, tint: tuple[float, ...] = (1, 1, 1)) -> Json:
    return {"id": id_of(name), "name": name, "material": textured(texture_set, tile_m, tint), "coverage": coverage}


def terrain(land: Land, chunk_cells: int, layers: list[Json]) -> Json:
    heights = np.round(land.heights * 64) / 64
    return {
        "type": "Terrain",
        "width_m": land.cells * land.spacing,
        "depth_m": land.cells * land.spacing,
        "spacing_m": land.spacing,
        "chunk_m": chunk_cells * land.spacing,
        "height_min": -50,
        "height_max": 50 * np.ceil(heights.max() / 50 + 1),
        "heights": base64.b64encode(heights.astype("<f4").tobytes()).decode(),
        "layers": base64.b64encode(bytes(heights.size)).decode(),
        "material_layers": layers,
    }


def lowland_layers(bare: Field) -> list[Json]:
    """What both terrains have, so that they meet without a seam. `bare` is 1 where the forest is painted out."""
    dry = rule(patchiness=0.6, patch_size_m=35, seed=3)
    forest = rule((2.5, 1e5), (0, 45), height_blend_m=1.5, paint=paint(-bare))
    return [
        layer("Grass", "Grass", 2.5, {}),
        layer("Dry Grass", "Grass", 3, dry, tint=(1.25, 1.05, 1.1)),
        layer(FOREST, "ForestFloor", 3, forest),
        layer("Shore", "Scree", 2.2, rule((-1e5, 0.35), height_blend_m=0.7, patch_size_m=8), tint=(1.15, 1.1, 1)),
    ]


def scatter(name: str, parent: str, plant: Json, spacing_m: float, on: str, coverage: Json, **more: Any) -> Json:
    seed = uuid.UUID(id_of(name)).int % 1000
    fields = {"spacing_m": spacing_m, "seed": seed, "layer": on and id_of(on), "coverage": {"seed": seed, **coverage}}
    return create(name, {"type": "Scatter", **plant, **fields, **more}, parent=parent)


def forests(off_path: str) -> list[Json]:
    trees = {name: tree(name) for name in TRUNKS}
    low = rule(paint=off_path)
    high = rule((0, TREE_LINE_M - 70), height_blend_m=70, patch_size_m=70)
    groves = rule((0, 12), height_blend_m=50, patchiness=0.55, patch_size_m=70)
    stands = {"patchiness": 0.4, "patch_size_m": 70}
    return [
        scatter("Spruces", "Valley", trees["Spruce"], 8, FOREST, low, scale=[0.7, 1.3]),
        scatter("Firs", "Valley", trees["Fir"], 11, FOREST, low | stands, scale=[0.75, 1.25]),
        scatter("Young Spruces", "Valley", trees["YoungSpruce"], 14, FOREST, low, scale=[0.5, 1.4]),
        scatter("Birches", "Valley", trees["Birch"], 11, FOREST, groves | {"paint": off_path}, scale=[0.8, 1.35]),
        scatter("Mountain Spruces", "Mountains", trees["MountainSpruce"], 8, FOREST, high, scale=[0.6, 1.3]),
        scatter("Mountain Firs", "Mountains", trees["MountainFir"], 11, FOREST, high | stands, scale=[0.75, 1.25]),
        scatter("Mountain Birches", "Mountains", trees["Birch"], 13, FOREST, groves, scale=[0.9, 1.45]),
    ]


def undergrowth(off_path: str) -> list[Json]:
    rock = {"material": textured("Rock", 2.4, (1.3, 1.3, 1.2)) | {"mapping": "object"}, "lean": 0.9, "tilt_deg": 15}
    boulder = model("Boulder") | rock | {"solid": True, "scale": [0.4, 1.5]}
    stone = model("Stone") | rock | {"scale": [0.25, 1], "view_distance_m": 90}
    bush = model("Bush") | {"scale": [0.6, 1.5], "lean": 0.5, "view_distance_m": 250}
    fern = model("Fern") | {"lean": 0.6, "view_distance_m": 60}
    small = {"lean": 0.7, "sink_m": 0, "cast_shadows": False, "view_distance_m": 70}
    grass = model("Grass") | small
    clumps = rule((1.2, 1e5), height_blend_m=0.3, patchiness=0.6, patch_size_m=14, paint=off_path)
    drifts = rule(patchiness=0.7, patch_size_m=7)
    return [
        scatter("Boulders", "Valley", boulder, 13, "", rule((-1, 1e5), patchiness=0.5, paint=off_path)),
        scatter("Stones", "Valley", stone, 4, "", rule(patchiness=0.6)),
        scatter("Bushes", "Valley", bush, 7, "", clumps),
        scatter("Ferns", "Valley", fern, 1.5, FOREST, rule(patchiness=0.45, patch_size_m=9)),
        scatter("Grass", "Valley", grass, 0.42, "Grass", rule(), scale=[0.6, 1.2]),
        scatter("Dry Grass", "Valley", grass, 0.5, "Dry Grass", rule(), scale=[0.8, 1.5]),
        scatter("Daisies", "Valley", model("Daisies") | small, 0.8, "Grass", drifts),
        scatter("Cranesbill", "Valley", model("Cranesbill") | small, 0.7, "Dry Grass", drifts),
    ]


def main() -> None:
    wide = mountains()
    floor = valley(wide)
    path = from_path(floor)
    off_path = paint(smoothstep(3, 4.5, path) - 1)
    near_layers = lowland_layers(np.maximum(clearings(floor, wide), 1 - smoothstep(2, 5, path))) + [
        layer("Rock", "Rock", 9, rule(slope=(42, 90))),
        layer("Path", "Dirt", 2.5, {"paint": paint(1 - smoothstep(0.7, 2.3, path))}),
    ]
    far_layers = lowland_layers(np.maximum(clearings(wide, wide), wide.into_valley() > 0)) + [
        layer("Alp", "Grass", 8, rule((TREE_LINE_M + 40, 1e5), height_blend_m=80, patch_size_m=90), (1.15, 0.85, 1.2)),
        layer("Scree", "Scree", 9, rule((340, 1e5), height_blend_m=110, patch_size_m=120), (0.8, 0.8, 0.8)),
        layer("Rock", "Rock", 70, rule((110, 1e5), (48, 90), height_blend_m=60, patch_size_m=60), (0.7, 0.69, 0.67)),
        layer("Snow", "Snow", 30, rule((480, 1e5), (0, 47), height_blend_m=150, slope_blend_deg=12, patch_size_m=90)),
    ]
    x, z = VIEW
    ground = float(floor.read(floor.heights, x, z))
    water = {"base_color": [0.008, 0.04, 0.045, 1], "roughness": 0.06}
    lake = {"type": "MeshRenderer", "cast_shadows": False, "material": water}
    lake["mesh"] = {"name": "floor", "width_m": 400, "depth_m": 720}
    sun = {"type": "DirectionalLight", "color": [1, 0.93, 0.8], "intensity": 4.2, "shadow_distance_m": 0}
    edits = [
        create("Camera", placed((x, ground + 3.4, z), VIEW_TURN_DEG, 0.5),
               {"type": "Camera", "vertical_fov_deg": 52, "far_m": 5000}),
        create("Player Start", placed((x, ground + 0.1, z), VIEW_TURN_DEG), {"type": "PlayerStart"}),
        create("Sun", placed((0, 80, 100), -76, -35), sun | {"shadow_resolution": 2048}),
        create("Valley", terrain(floor, 48, near_layers)),
        create("Mountains", placed((0, 0, wide.center_z)), terrain(wide, 32, far_layers)),
        create("Lake", placed((5, 0, -230)), lake),
        *forests(off_path),
        *undergrowth(off_path),
        {"op": "set_startup_camera", "entity": "Camera"},
    ]
    air = {"sky.kind": "physical", "sky.haze": 0.8, "sky.brightness": 1.1}
    air |= {"fog.enabled": True, "fog.visibility_m": 15000, "fog.falloff_m": 200}
    air |= {"fog.color": [0.62, 0.78, 1], "fog.start_m": 60}
    # The eye adapts a little under the trees.
    air |= {"exposure.automatic": True, "exposure.max_brighten_ev": 1.3, "exposure.max_darken_ev": 0}
    for field, value in air.items():
        edits.append({"op": "set_field", "entity": "World Settings", "component": "WorldSettings"})
        edits[-1] |= {"field": field, "value": value}

    level = PROJECT / "Content" / "Levels" / "Landscape.jarviglevel"
    settings = {"entity": id_of("World Settings"), "enabled": True, "intensity": 0.6, "probe_update_policy": "static"}
    settings |= {"upper": [0.55, 0.68, 0.86], "lower": [0.22, 0.16, 0.11]}
    header = {"schema": "jarvig.level", "level_uuid": id_of("Landscape"), "world_settings": settings}
    start_file(level, header, "World Settings", id_of("World Settings"), {"type": "WorldSettings"})
    jarvig("edit", level, edits=edits)
    jarvig("prefab", "sync", PROJECT)


if __name__ == "__main__":
    main()
