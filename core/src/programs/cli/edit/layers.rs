//! The lines of a script that add, move, remove and paint a terrain's layers.

use glam::DVec2;
use serde::Deserialize;
use serde_json::Value;

use super::components::fill_omitted_fields;
use crate::content::terrain::layers::new_layer;
use crate::content::terrain::{Brush, PaintBrush, PaintKind};
use crate::format::entity_uuid::{self, EntityUuid};
use crate::format::fields::{Choice, item_index, set_field};
use crate::format::text::quoted;
use crate::level::component::{Material, MaterialScheme, Scatter, Terrain};
use crate::level::edit::Edit;
use crate::level::scene::Scene;
use crate::limits::TERRAIN_LAYERS;

/// The dabs along a path are this many radii apart, which leaves an even edge.
const DAB_SPACING: f64 = 0.2;
/// Long enough for one dab at full strength to do all that it can.
const DAB_SECONDS: f64 = 10.0;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AddLayer {
    pub entity: String,
    name: Option<String>,
    id: Option<String>,
    /// A texture set's name, or a material of which any field may be omitted.
    material: Option<Value>,
    coverage: Option<Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stroke {
    pub entity: String,
    layer: Option<Value>,
    points: Vec<[f64; 2]>,
    radius_m: f64,
    #[serde(default)]
    brush: BrushName,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
enum BrushName {
    #[default]
    Paint,
    Erase,
    Rule,
}

pub fn add_layer(scene: &Scene, entity: EntityUuid, line: &AddLayer) -> Result<Edit, String> {
    change_terrain(scene, entity, |terrain| {
        if terrain.material_layers.len() >= TERRAIN_LAYERS {
            return Err(format!("the terrain has {TERRAIN_LAYERS} layers, which is the limit"));
        }
        let material = line.material.as_ref();
        let texture_set = material.and_then(|it| it.as_str().or_else(|| texture_set_in(it)));
        let mut layer = new_layer(terrain, &texture_set.map_or_else(Material::default, Material::texture_set));
        for (key, value) in [("material", material.filter(|it| !it.is_string())), ("coverage", line.coverage.as_ref())]
        {
            if let Some(value) = value.map(|value| fill_omitted_fields(&layer, key, value)) {
                set_field(&mut layer, key, &value).map_err(|cause| format!("`{key}`: {cause}"))?;
            }
        }
        if let Some(name) = &line.name {
            layer.name.clone_from(name);
        }
        if let Some(id) = &line.id {
            layer.id = entity_uuid::parse(id).map_err(|cause| format!("{} is not valid: {cause}", quoted(id)))?;
        }
        terrain.material_layers.push(layer);
        Ok(())
    })
}

/// The set that a material names. With no `scheme`, any name that is not a builtin's is one.
fn texture_set_in(material: &Value) -> Option<&str> {
    let name = material.get("name")?.as_str()?;
    let is_builtin = Material::BUILTIN_NAMES.contains(&name) || [Material::GRID, Material::GLASS].contains(&name);
    let is_set = material.get("scheme").map_or(!is_builtin, |it| it.as_str() == MaterialScheme::TextureSet.chosen());
    is_set.then_some(name)
}

/// Moves a layer to `index`, or with none removes it.
pub fn move_layer(scene: &Scene, entity: EntityUuid, layer: &Value, index: Option<usize>) -> Result<Edit, String> {
    change_terrain(scene, entity, |terrain| {
        let moved = terrain.material_layers.remove(layer_index(terrain, layer)?);
        let last = terrain.material_layers.len();
        match index {
            Some(index) if index > last => return Err(format!("`index` must be from 0 to {last}, not {index}")),
            Some(index) => terrain.material_layers.insert(index, moved),
            None => {}
        }
        Ok(())
    })
}

/// Paints one of a terrain's layers, or a scatter, along a path.
pub fn paint(scene: &Scene, entity: EntityUuid, stroke: &Stroke) -> Result<Edit, String> {
    let kind = match stroke.brush {
        BrushName::Paint => PaintKind::Paint,
        BrushName::Erase => PaintKind::Erase,
        BrushName::Rule => PaintKind::Rule,
    };
    let brush = PaintBrush { kind, radius_m: stroke.radius_m, strength: 1.0 };
    if let Some(layer) = &stroke.layer {
        return change_terrain(scene, entity, |terrain| {
            let index = layer_index(terrain, layer)?;
            for center in dabs(terrain, stroke)? {
                brush.apply_to_layer(terrain, index, center, DAB_SECONDS);
            }
            Ok(())
        });
    }
    let found = scene.entity(entity).and_then(|it| it.get::<Scatter>().zip(it.parent()?.get::<Terrain>()));
    let (scatter, terrain) = found.ok_or("`paint` needs a terrain and its `layer`, or a scatter on a terrain")?;
    let mut scatter = scatter.clone();
    for center in dabs(terrain, stroke)? {
        brush.apply(&mut scatter.coverage, terrain, center, DAB_SECONDS);
    }
    Ok(Edit::SetComponent(entity, scatter.into()))
}

fn dabs(terrain: &Terrain, stroke: &Stroke) -> Result<Vec<DVec2>, String> {
    let (least, most) = Brush::radius_range(terrain).into_inner();
    if !(least as f32..=most as f32).contains(&(stroke.radius_m as f32)) {
        let range = format!("from {} to {}", least as f32, most as f32);
        return Err(format!("`radius_m` must be {range} on this terrain, not {}", stroke.radius_m));
    }
    let half = DVec2::new(terrain.width_m.into(), terrain.depth_m.into()) / 2.0;
    let mut centers: Vec<DVec2> = Vec::new();
    for point in stroke.points.iter().copied().map(DVec2::from) {
        if point.abs().cmpgt(half + stroke.radius_m).any() {
            let extent = format!("x from -{0} to {0} and z from -{1} to {1}", half.x as f32, half.y as f32);
            return Err(format!("the point {point} is off the terrain, which has {extent}"));
        }
        let from = centers.last().copied().unwrap_or(point);
        let count = (from.distance(point) / (DAB_SPACING * stroke.radius_m)).ceil().max(1.0);
        centers.extend((1..=count as u32).map(|dab| from.lerp(point, f64::from(dab) / count)));
    }
    Ok(centers)
}

/// `layer` is a name, or a number from 0.
fn layer_index(terrain: &Terrain, layer: &Value) -> Result<usize, String> {
    let key = layer.as_str().map_or_else(|| layer.to_string(), str::to_owned);
    item_index(&terrain.material_layers, &key).map_err(|cause| format!("`layer`: {cause}"))
}

fn change_terrain(
    scene: &Scene,
    uuid: EntityUuid,
    change: impl FnOnce(&mut Terrain) -> Result<(), String>,
) -> Result<Edit, String> {
    let entity = scene.entity(uuid).ok_or_else(|| format!("no entity has the UUID {uuid}"))?;
    let terrain = entity.get::<Terrain>().ok_or_else(|| format!("{} has no Terrain", quoted(entity.name())));
    let mut terrain = terrain?.clone();
    change(&mut terrain)?;
    Ok(Edit::SetComponent(uuid, terrain.into()))
}
