//! The part of a level document that both subcommands need.
//!
//! The components register their serde forms with reflection, which is the
//! quickest way through Bevy's scene serializer.

use std::collections::HashMap;

use bevy::{asset::uuid::Uuid, prelude::*};
use serde::{Deserialize, Serialize};

use crate::Outcome;

#[derive(Deserialize)]
pub struct Level {
    pub name: String,
    pub world_settings: Settings,
    pub entities: Vec<Record>,
}

#[derive(Deserialize)]
pub struct Settings {
    pub enabled: bool,
    pub intensity: f32,
    pub upper: [f32; 3],
    pub lower: [f32; 3],
    pub startup_camera: Option<Uuid>,
}

#[derive(Deserialize)]
pub struct Record {
    pub uuid: Uuid,
    pub name: String,
    pub parent_uuid: Option<Uuid>,
    pub components: Vec<Part>,
}

#[derive(Deserialize)]
#[serde(tag = "type")]
pub enum Part {
    Transform {
        translation: Vec3,
        rotation: Quat,
        scale: Vec3,
    },
    MeshRenderer(RendererRecord),
    DirectionalLight(Lamp),
    PointLight(Lamp),
    SpotLight(Lamp),
    Camera(Lens),
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub struct RendererRecord {
    pub visible: bool,
    pub cast_shadows: bool,
    pub receive_shadows: bool,
    #[serde(with = "ShapeRecord")]
    pub mesh: Shape,
    pub material: Surface,
}

/// How the level spells a [`Shape`]; RON keeps serde's plain spelling.
#[derive(Deserialize)]
#[serde(remote = "Shape", tag = "name", rename_all = "snake_case")]
enum ShapeRecord {
    Cube {
        size_m: f32,
    },
    Sphere {
        radius_m: f32,
        segments: u32,
        rings: u32,
    },
    Floor {
        width_m: f32,
        depth_m: f32,
    },
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
pub enum Shape {
    Cube { size_m: f32 },
    Sphere { radius_m: f32, segments: u32, rings: u32 },
    Floor { width_m: f32, depth_m: f32 },
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
pub struct Surface {
    pub base_color: [f32; 4],
    pub metallic: f32,
    pub roughness: f32,
    pub emissive: [f32; 4],
}

#[derive(Clone, Copy, Reflect, Serialize, Deserialize)]
pub struct Lamp {
    pub enabled: bool,
    pub color: [f32; 3],
    pub intensity: f32,
    pub range_m: f32,
    pub inner_radians: f32,
    pub outer_radians: f32,
    pub cast_shadows: bool,
}

#[derive(Clone, Copy, Component, Reflect, Serialize, Deserialize)]
#[reflect(Component, Clone, Serialize, Deserialize)]
pub struct Lens {
    pub enabled: bool,
    pub vertical_fov_deg: f32,
    pub near_m: f32,
    pub far_m: f32,
}

impl Level {
    pub fn read(path: &str) -> Outcome<Self> {
        let bytes = std::fs::read(path).map_err(|e| format!("{path}: {e}"))?;
        Ok(serde_json::from_slice(&bytes).map_err(|e| format!("{path}: {e}"))?)
    }

    /// Spawns every record with its name, transform and parent, in document order.
    pub fn spawn_hierarchy(&self, world: &mut World) -> Outcome<Vec<Entity>> {
        let bundles = self.entities.iter().map(|record| (Name::new(record.name.clone()), record.transform()));
        let spawned: Vec<Entity> = world.spawn_batch(bundles).collect();
        let by_uuid: HashMap<Uuid, Entity> =
            (self.entities.iter().map(|record| record.uuid)).zip(spawned.iter().copied()).collect();
        for (record, &entity) in self.entities.iter().zip(&spawned) {
            if let Some(uuid) = record.parent_uuid {
                let parent = by_uuid.get(&uuid).ok_or_else(|| format!("{}: no parent {uuid}", record.name))?;
                world.entity_mut(entity).insert(ChildOf(*parent));
            }
        }
        Ok(spawned)
    }
}

impl Record {
    fn transform(&self) -> Transform {
        let pose = self.components.iter().find_map(|part| match *part {
            Part::Transform { translation, rotation, scale } => {
                Some(Transform { translation, rotation: rotation.normalize(), scale })
            }
            _ => None,
        });
        pose.unwrap_or_default()
    }
}
