//! The entity of one of a model's nodes, with its mesh, light and camera.

use glam::{DQuat, DVec3};

use super::hierarchy::{Hierarchy, PosedNode};
use super::pieces::Pieces;
use super::{LightKind, NodeCamera, NodeLight};
use crate::level::component::{
    Camera, Component, ComponentKind, DirectionalLight, Light, Mesh, MeshRenderer, PointLight, Projection, SpotLight,
    Transform,
};
use crate::level::entity::Entity;
use crate::level::pose::Pose;

/// At the default exposure, a brighter sun turns all that it lights white. So does a brighter lamp, for metres around.
const GLARING_LUX: f32 = 50.0;
const GLARING_CANDELA: f32 = 1000.0;
const LEAST_DISTANCE_M: f32 = 1e-4;

/// Sets what the file decides of `entity`, which is either new or from the last import. The rest of it stays.
pub(super) fn update(entity: &mut Entity, posed: &PosedNode, hierarchy: &Hierarchy, pieces: &Pieces, scale: f64) {
    let node = &posed.node;
    let in_prefab = |it: &PosedNode| Pose::new(it.pose.position * scale + pieces.offset, it.pose.rotation);
    let parent = node.parent.map_or(Pose::IDENTITY, |parent| in_prefab(&hierarchy.nodes[parent]));
    let pose = in_prefab(posed).relative_to(parent);
    entity.set(Transform {
        translation: pose.position.map(tidy),
        rotation: DQuat::from_array(pose.rotation.to_array().map(tidy)),
        scale: if posed.piece.is_some() { posed.scale.map(shortest) } else { DVec3::ONE },
    });

    let renderer = posed.piece.map(|piece| {
        let entry = &pieces.entries[piece];
        let fresh = MeshRenderer::new(Mesh::asset(entry.id, &entry.name));
        let kept = entity.get::<MeshRenderer>().unwrap_or(&fresh);
        MeshRenderer { mesh: fresh.mesh.clone(), visible: node.visible && kept.visible, ..kept.clone() }.into()
    });
    let light = node.light.as_ref().map(|light| light_component(entity, light, node.visible, scale as f32));
    let camera = node.camera.as_ref().map(|camera| camera_component(entity, camera, scale as f32));
    let of_file: Vec<Component> = [renderer, light, camera].into_iter().flatten().collect();
    for kind in [
        ComponentKind::MeshRenderer,
        ComponentKind::DirectionalLight,
        ComponentKind::PointLight,
        ComponentKind::SpotLight,
        ComponentKind::Camera,
    ] {
        match of_file.iter().find(|component| component.kind() == kind) {
            Some(component) => entity.set(component.clone()),
            None => drop(entity.remove(kind)),
        }
    }
}

/// glTF's lux and candela are the engine's too, so the intensity stays as it is at any scale.
fn light_component(entity: &Entity, light: &NodeLight, visible: bool, scale: f32) -> Component {
    let lit = |kept: Option<&Light>| {
        let kept = kept.cloned().unwrap_or_default();
        Light {
            enabled: visible && kept.enabled,
            color: light.color,
            intensity: light.intensity,
            range_m: light.range.map_or(0.0, |range| (range * scale).min(f32::MAX)),
            ..kept
        }
    };
    match light.kind {
        LightKind::Directional => DirectionalLight(lit(entity.get::<DirectionalLight>().map(|it| &it.0))).into(),
        LightKind::Point => PointLight(lit(entity.get::<PointLight>().map(|it| &it.0))).into(),
        LightKind::Spot { inner_radians, outer_radians } => {
            SpotLight(Light { inner_radians, outer_radians, ..lit(entity.get::<SpotLight>().map(|it| &it.0)) }).into()
        }
    }
}

fn camera_component(entity: &Entity, camera: &NodeCamera, scale: f32) -> Component {
    let kept = entity.get::<Camera>().cloned().unwrap_or_default();
    let distance = |length: f32| (length * scale).clamp(LEAST_DISTANCE_M, f32::MAX / 4.0);
    let camera = match *camera {
        NodeCamera::Perspective { vertical_fov_radians, near, far } => Camera {
            projection: Projection::Perspective,
            vertical_fov_deg: shortest(vertical_fov_radians.to_degrees().clamp(0.01, 179.0).into()),
            near_m: distance(near),
            far_m: far.map_or(kept.far_m, distance),
            ..kept
        },
        NodeCamera::Orthographic { half_height, near, far } => Camera {
            projection: Projection::Orthographic,
            ortho_height_m: shortest(distance(2.0 * half_height.abs()).into()),
            near_m: distance(near),
            far_m: distance(far).max(distance(near).next_up()),
            ..kept
        },
    };
    camera.into()
}

/// Blender exports watts as the lux and candela of the real world, which the default exposure is not set for.
pub(super) fn glare_warning(hierarchy: &Hierarchy) -> Option<String> {
    let (node, light, unit) = hierarchy.nodes.iter().find_map(|PosedNode { node, .. }| {
        let light = node.light.as_ref()?;
        let (glaring, unit) = match light.kind {
            LightKind::Directional => (GLARING_LUX, "lux"),
            _ => (GLARING_CANDELA, "candela"),
        };
        (light.intensity > glaring).then_some((node, light, unit))
    })?;
    Some(format!(
        "the light \"{}\" has {:.0} {unit}, which is very bright at the default exposure: lower the exposure in World \
         Settings, or export the lights as Unitless",
        node.name, light.intensity
    ))
}

/// The number as the file's `f32` would be written: 0.1, and not 0.10000000149.
fn shortest(value: f64) -> f64 {
    (value as f32).to_string().parse().unwrap_or(value)
}

/// Also drops what rounding leaves of a zero.
fn tidy(value: f64) -> f64 {
    if value.abs() < 1e-9 { 0.0 } else { shortest(value) }
}
