//! Mirroring a selection.
//!
//! A pose cannot hold a reflection, but two reflections make a rotation. So each entity is reflected in the mirror, and
//! again along one of its own axes, its *flip axis*. Where its geometry is symmetric along that axis, the second
//! reflection changes nothing that can be seen. Only a model, a terrain or a block of a fixed shape needs a negative
//! scale.

use foldhash::HashMap;
use glam::{DQuat, DVec3};

use super::{bounds_around, to_micrometres};
use crate::content::project::Project;
use crate::format::entity_uuid::EntityUuid;
use crate::level::component::{
    Collider, ComponentKind, Face, Joint, JointKind, Mesh, MeshRenderer, ParametricBlock, RigidBody, Terrain, Transform,
};
use crate::level::edit::Edit;
use crate::level::edit::compose::{Copier, Copies, shifted, topmost, without_noise};
use crate::level::entity::Entity;
use crate::level::scene::{EntityRef, Scene};

const X: usize = 0;
const Y: usize = 1;
const Z: usize = 2;

/// Mirrors the selection about its centre. `axis` is the one that is reversed: 0 to 2 for the world's X, Y and Z.
pub fn mirror(
    scene: &Scene,
    project: Option<&Project>,
    selection: impl IntoIterator<Item = EntityUuid>,
    axis: usize,
) -> Vec<Edit> {
    let roots = topmost(scene, selection);
    let plane = Plane::through_center(&roots, project, axis);
    let mut edits = Vec::new();
    for root in roots {
        for (old, new) in root.subtree().map(EntityRef::to_entity).zip(mirrored_subtree(root, plane)) {
            let changed = new.components.into_iter().filter(|component| !old.components.contains(component));
            edits.extend(changed.map(|component| Edit::SetComponent(old.uuid, component)));
        }
    }
    edits
}

/// Like [`mirror`], but leaves the selection as it is, and makes a mirrored copy of it.
pub fn mirrored_copies(
    scene: &Scene,
    project: Option<&Project>,
    selection: impl IntoIterator<Item = EntityUuid>,
    axis: usize,
) -> Copies {
    let mut copier = Copier::new(scene, selection);
    let plane = Plane::through_center(&copier.originals, project, axis);
    copier.add(|root| mirrored_subtree(root, plane));
    copier.copies
}

#[derive(Clone, Copy)]
struct Plane {
    point: DVec3,
    /// A unit vector.
    normal: DVec3,
}

impl Plane {
    fn through_center(roots: &[EntityRef], project: Option<&Project>, axis: usize) -> Self {
        let bounds = bounds_around(roots.iter().flat_map(|root| root.subtree()), project);
        let point = bounds.map_or(DVec3::ZERO, |bounds| bounds.center().map(to_micrometres));
        Self { point, normal: DVec3::AXES[axis] }
    }

    fn through_origin(axis: usize) -> Self {
        Self { point: DVec3::ZERO, normal: DVec3::AXES[axis] }
    }

    fn reflect_point(self, point: DVec3) -> DVec3 {
        shifted(point, self.normal * (-2.0 * (point - self.point).dot(self.normal)))
    }

    fn reflect_vector(self, vector: DVec3) -> DVec3 {
        Self { point: DVec3::ZERO, ..self }.reflect_point(vector)
    }

    /// The rotation that is a reflection along `flip_axis`, then `rotation`, then a reflection in this plane. Each
    /// reflection is a half turn about its normal and a change of sign, and the signs cancel.
    fn reflect_rotation(self, rotation: DQuat, flip_axis: usize) -> DQuat {
        let half_turn = |axis: DVec3| DQuat::from_vec4(axis.extend(0.0));
        let reflected = half_turn(self.normal) * rotation * half_turn(-DVec3::AXES[flip_axis]);
        without_noise(if reflected.dot(rotation) < 0.0 { -reflected } else { reflected })
    }
}

/// `root` and then its descendants, mirrored in a plane of the world.
fn mirrored_subtree(root: EntityRef, plane_in_world: Plane) -> Vec<Entity> {
    let parent = root.parent_pose();
    let to_parent = parent.rotation.conjugate();
    let plane_of_root = Plane {
        point: to_parent * (plane_in_world.point - parent.position),
        normal: to_parent * plane_in_world.normal,
    };
    // The mirror in each entity's own space, for its children.
    let mut planes: HashMap<EntityUuid, Plane> = HashMap::default();
    let mirrored = |original: EntityRef| {
        let mut entity = original.to_entity();
        let plane = entity.parent.and_then(|parent| planes.get(&parent).copied()).unwrap_or(plane_of_root);
        let own_plane = reflect(&mut entity, original, plane).map_or(plane, Plane::through_origin);
        planes.insert(entity.uuid, own_plane);
        if let Some(body) = entity.get_mut::<RigidBody>() {
            body.velocity = plane_in_world.reflect_vector(body.velocity);
            body.angular_velocity = opposite(plane_in_world.reflect_vector(body.angular_velocity));
        }
        entity
    };
    root.subtree().map(mirrored).collect()
}

/// Reflects one entity in a plane of its parent's space. Returns its flip axis, or `None` if it has no Transform.
fn reflect(entity: &mut Entity, original: EntityRef, plane: Plane) -> Option<usize> {
    let transform = entity.get_mut::<Transform>()?;
    let rotation = transform.pose().rotation;
    let symmetries = symmetric_axes(original);
    let axis = flip_axis(original, symmetries, rotation.conjugate() * plane.normal);
    transform.translation = plane.reflect_point(transform.translation);
    transform.rotation = plane.reflect_rotation(rotation, axis);
    let flip = Plane::through_origin(axis);
    if symmetries.contains(&axis) {
        if let Some(block) = entity.get_mut::<ParametricBlock>() {
            swap_opposite_faces(block, axis);
        }
        if let Some(collider) = entity.get_mut::<Collider>() {
            collider.center_m = flip.reflect_vector(collider.center_m);
        }
    } else {
        transform.scale[axis] = 0.0 - transform.scale[axis];
    }
    if let Some(joint) = entity.get_mut::<Joint>() {
        joint.rest_translation = plane.reflect_point(joint.rest_translation);
        joint.rest_rotation = plane.reflect_rotation(joint.rest_rotation, axis);
        // A mirrored turn goes the other way round. Reversing its axis says so, and the limits stay as they are.
        let slides = joint.kind == JointKind::Prismatic;
        for direction in [&mut joint.axis, &mut joint.secondary_axis] {
            let reflected = flip.reflect_vector(*direction);
            *direction = if slides { reflected } else { opposite(reflected) };
        }
    }
    Some(axis)
}

/// The entity's own axes along which its geometry is the same both ways.
fn symmetric_axes(entity: EntityRef) -> &'static [usize] {
    if entity.get::<Terrain>().is_some() || entity.get().is_some_and(ParametricBlock::has_fixed_shape) {
        return &[];
    }
    match entity.get::<MeshRenderer>().map(|renderer| &renderer.mesh) {
        None | Some(Mesh::Cube(_) | Mesh::Sphere(_) | Mesh::Capsule(_)) => &[X, Y, Z],
        // A ring has a corner at +X, and one opposite it only if it has an even number.
        Some(Mesh::Cylinder(it)) if it.segments % 2 == 1 => &[Y, Z],
        Some(Mesh::Cone(it)) if it.segments % 2 == 1 => &[Z],
        Some(Mesh::Cylinder(_)) => &[X, Y, Z],
        Some(Mesh::Floor(_) | Mesh::Cone(_) | Mesh::Arch(_)) => &[X, Z],
        Some(Mesh::Ramp(_) | Mesh::Stairs(_)) => &[X],
        Some(Mesh::EmissivePanel(_)) => &[Y, Z],
        Some(Mesh::NearTriangle(_) | Mesh::FarTriangle(_) | Mesh::Asset(_)) => &[],
    }
}

/// Of the axes that will do, the one nearest to the mirror's normal, so that the entity turns as little as it can.
fn flip_axis(entity: EntityRef, symmetries: &[usize], normal_in_entity: DVec3) -> usize {
    let candidates: &[usize] = match symmetries {
        // Its -Z and its up must become their mirror images.
        [] | [X, ..] if has_a_front(entity) => &[X],
        [] => &[X, Y, Z],
        symmetries => symmetries,
    };
    let nearer = |best: usize, axis: usize| {
        if normal_in_entity[axis].abs() > normal_in_entity[best].abs() + 1e-9 { axis } else { best }
    };
    candidates.iter().copied().reduce(nearer).unwrap_or(X)
}

/// Whether the way that the entity faces matters, as for a spot light or a camera. A game's component may care too.
/// An instance is turned to face the mirrored way, so that members on its middle plane get no overrides.
fn has_a_front(entity: EntityRef) -> bool {
    use ComponentKind::*;
    let kinds = [SpotLight, DirectionalLight, Camera, PlayerStart, Walker, Flyer, Game, PrefabInstance];
    kinds.into_iter().any(|kind| entity.has(kind))
}

fn swap_opposite_faces(block: &mut ParametricBlock, axis: usize) {
    block.inset_m.swap(2 * axis, 2 * axis + 1);
    let [positive, negative] = [2 * axis, 2 * axis + 1].map(|index| Face::ALL[index].id());
    for entry in block.face_materials.iter_mut().filter(|entry| [positive, negative].contains(&entry.face)) {
        entry.face = positive + negative - entry.face;
        // The original engine would find the old face again by these names.
        entry.provenance.clear();
    }
}

/// Unlike `-vector`, it never gives a negative zero.
fn opposite(vector: DVec3) -> DVec3 {
    DVec3::ZERO - vector
}
