//! Placing cutters: through a wall under a drawn footprint, as a door or a window, or by making one of a block.

use glam::DVec3;

use super::draw_plane::DrawPlane;
use super::sketch::{Sketch, transform_of};
use super::snap::without_mesh_noise;
use super::solid::OrientedBox;
use crate::content::geometry::{can_be_cut, has_volume, is_group};
use crate::format::entity_uuid::EntityUuid;
use crate::level::component::{Component, ComponentKind, Material, ParametricBlock};
use crate::level::edit::Edit;
use crate::level::entity::Entity;
use crate::level::scene::{AncestorSearch, EntityRef, Scene};
use crate::world::raycast::{Ray, SpatialQuery};

/// How far a cutter stands out of each side of what it cuts.
const OVERHANG_M: f64 = 0.05;
/// Boxes that are nearer than this touch, and those that are deeper inside each other overlap.
const TOUCH_M: f64 = 0.01;
/// What is behind a wall is cut too if it is no thicker than this. A wall that is met end-on is thicker.
const MAX_LAYER_M: f64 = 1.0;
const MAX_LAYERS: usize = 4;

/// A wall or a floor, with those that lie back to back with it, such as the walls of two rooms.
#[derive(Clone, Debug)]
pub struct CutLayers(Vec<EntityUuid>);

impl CutLayers {
    /// The layers behind a point on a face of `target`. `None` if that cannot be cut.
    pub fn behind(query: SpatialQuery, target: EntityRef, point: DVec3, normal: DVec3) -> Option<Self> {
        let start = point + normal * TOUCH_M;
        let depth_of = |it: OrientedBox| (start - it.pose.position).dot(normal) + it.reach(normal);
        let mut depth_m = depth_of(OrientedBox::of(target).filter(|_| can_be_cut(target))?);
        let mut layers = vec![target.uuid()];
        while layers.len() < MAX_LAYERS {
            let is_layer = |entity: EntityRef| {
                is_thin(entity, normal) && can_be_cut(entity) && !entity.is_locked() && !layers.contains(&entity.uuid())
            };
            let Some(hit) = query.raycast(Ray::new(start, -normal).within(depth_m + TOUCH_M), is_layer) else { break };
            depth_m = depth_m.max(depth_of(OrientedBox::of(query.scene().entity(hit.entity)?)?));
            layers.push(hit.entity);
        }
        Some(Self(layers))
    }

    /// The layers behind the sketch's far corner, if the sketch began on the edge of a floor or the end of a wall and
    /// has now reached a thinner wall in the same plane. A door that is drawn upwards must not trench the floor.
    pub fn thinner_at_end(&self, query: SpatialQuery, sketch: &Sketch) -> Option<Self> {
        let normal = sketch.plane.normal();
        if is_thin(query.scene().entity(*self.0.first()?)?, normal) {
            return None;
        }
        let inside =
            sketch.plane.project(sketch.plane.to_world(sketch.end + (sketch.start - sketch.end).signum() * TOUCH_M));
        let point = sketch.plane.to_world(inside);
        let is_thinner = |entity: EntityRef| is_thin(entity, normal) && !entity.is_locked();
        let hit = query.raycast(Ray::new(point + normal * TOUCH_M, -normal).within(2.0 * TOUCH_M), is_thinner)?;
        Self::behind(query, query.scene().entity(hit.entity)?, point, normal)
    }

    /// How many there are.
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// The cutters that take the sketch's footprint right through every layer.
    ///
    /// Each is a child of the layer that it cuts, so that it moves with it. One that must cut several members of a
    /// group is a member of that group.
    pub fn cutters(&self, scene: &Scene, sketch: &Sketch, name: &str) -> Vec<Entity> {
        let axis = sketch.plane.axis;
        let mut spans: Vec<(EntityRef, f64, f64)> = Vec::new();
        for layer in self.0.iter().filter_map(|&uuid| scene.entity(uuid)) {
            let Some(bounds) = OrientedBox::of(layer).map(|it| it.bounds_in(sketch.plane.frame)) else { continue };
            let from_m = bounds.min[axis];
            let to_m = bounds.max[axis];
            let hole = sketch.volume_between(from_m, to_m);
            let is_cut_too = |other: EntityRef| self.0.contains(&other.uuid()) || overlap_m(other, &hole).is_some();
            let parent = parent_to_cut(layer, is_cut_too);
            match spans.iter_mut().find(|(known, ..)| known.uuid() == parent.uuid()) {
                Some(span) => *span = (parent, span.1.min(from_m), span.2.max(to_m)),
                None => spans.push((parent, from_m, to_m)),
            }
        }
        let cutter = |(parent, from_m, to_m): (EntityRef, f64, f64)| {
            let volume = sketch.volume_between(from_m - OVERHANG_M, to_m + OVERHANG_M);
            let mut block = ParametricBlock { material: Material::grid(), ..ParametricBlock::default() };
            block.resize(volume.size_m);
            let placed = Entity::new(name).with(transform_of(volume.pose.relative_to(parent.pose())));
            placed.with(block).with(Component::new(ComponentKind::Cutter)).child_of(parent.uuid())
        };
        spans.into_iter().map(cutter).collect()
    }
}

fn is_thin(entity: EntityRef, direction: DVec3) -> bool {
    OrientedBox::of(entity).is_some_and(|it| 2.0 * it.reach(direction) <= MAX_LAYER_M + TOUCH_M)
}

/// The parent that a cutter needs to cut `target`: its group if another member `is_cut_too`, and otherwise itself.
fn parent_to_cut<'a>(target: EntityRef<'a>, is_cut_too: impl Fn(EntityRef) -> bool) -> EntityRef<'a> {
    let cuts_others = |group: &EntityRef| group.children().any(|it| it.uuid() != target.uuid() && is_cut_too(it));
    target.parent().filter(|&parent| is_group(parent)).filter(cuts_others).unwrap_or(target)
}

/// How deep the hole is in the entity. `None` if it would not cut it.
fn overlap_m(entity: EntityRef, hole: &OrientedBox) -> Option<f64> {
    let depth_m = OrientedBox::of(entity)?.penetration_m(hole);
    (depth_m > TOUCH_M && can_be_cut(entity)).then_some(depth_m)
}

/// The blocks and shapes that a cutter is subtracted from.
fn targets_of(cutter: EntityRef<'_>) -> impl Iterator<Item = EntityRef<'_>> {
    let members = cutter.parent().filter(|&parent| is_group(parent)).into_iter().flat_map(EntityRef::children);
    cutter.parent().into_iter().chain(members).filter(|&entity| can_be_cut(entity))
}

/// Makes cutters of these blocks and shapes or, if all are cutters, makes them solid again.
///
/// A new cutter that would cut nothing where it is in the hierarchy moves under what it overlaps most, or else
/// under what it touches, so that it cuts once it is pushed in.
pub fn toggle_cutters(query: SpatialQuery, selection: impl IntoIterator<Item = EntityUuid>) -> Vec<Edit> {
    let entities = selection.into_iter().filter_map(|uuid| query.scene().entity(uuid));
    let solids: Vec<EntityRef> = entities.filter(|&entity| has_volume(entity)).collect();
    if solids.iter().all(|entity| entity.has(ComponentKind::Cutter)) {
        return solids.iter().map(|entity| Edit::RemoveComponent(entity.uuid(), ComponentKind::Cutter)).collect();
    }
    let selected: foldhash::HashSet<EntityUuid> = solids.iter().map(|entity| entity.uuid()).collect();
    let mut edits = Vec::new();
    let mut targets_by_parent = foldhash::HashMap::default();
    let mut search = AncestorSearch::default();
    for solid in solids.into_iter().filter(|&entity| can_be_cut(entity)) {
        edits.push(Edit::AddComponent(solid.uuid(), Component::new(ComponentKind::Cutter)));
        let Some(hole) = OrientedBox::of(solid) else { continue };
        let depth_in = |other: EntityRef| overlap_m(other, &hole).filter(|_| !selected.contains(&other.uuid()));
        let targets: &Vec<EntityRef> = targets_by_parent
            .entry(solid.parent().map(EntityRef::slot))
            .or_insert_with(|| targets_of(solid).filter(|target| !selected.contains(&target.uuid())).collect());
        if targets.iter().any(|&target| depth_in(target).is_some()) {
            continue;
        }
        let is_free =
            |&other: &EntityRef| search.find(other, |it| it.has_own_lock() || selected.contains(&it.uuid())).is_none();
        let others = query.entities_in(hole.bounds().grown(TOUCH_M)).into_iter().filter(is_free);
        let cuttable = others.filter(|&other| can_be_cut(other));
        let depths = cuttable.filter_map(|other| Some((other, OrientedBox::of(other)?.penetration_m(&hole))));
        let deepest = depths.filter(|it| it.1 > -TOUCH_M).max_by(|a, b| a.1.total_cmp(&b.1));
        if let Some((target, _)) = deepest {
            let parent = parent_to_cut(target, |other| depth_in(other).is_some());
            edits.push(Edit::Reparent(solid.uuid(), Some(parent.uuid())));
        }
    }
    edits
}

/// A hole of a standard size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Opening {
    width_m: f64,
    height_m: f64,
    /// The height of its lower edge above the floor.
    sill_m: f64,
}

impl Opening {
    /// Wide and tall enough for the default walking pawn.
    pub const DOOR: Self = Self { width_m: 1.0, height_m: 2.25, sill_m: 0.0 };
    /// Its top is level with a door's.
    pub const WINDOW: Self = Self { width_m: 1.5, height_m: 1.25, sill_m: 1.0 };

    /// Its footprint on a face, as near to a local point as the face's edges allow. In a wall it stands at its height
    /// above the floor.
    pub fn sketch(self, query: SpatialQuery, plane: DrawPlane, near: DVec3, step_m: f64) -> Sketch {
        let [across, up] = plane.axes_in_plane();
        let mut size_m = DVec3::ZERO;
        size_m[across] = self.width_m;
        size_m[up] = self.height_m;
        let mut start = plane.snap(near - size_m / 2.0, step_m);
        if let Some(face) = plane.face_of {
            if plane.axis != 1 {
                start.y = floor_beside(query, &plane, near).unwrap_or(face.min.y) + self.sill_m;
            }
            start = start.min(face.max - size_m).max(face.min);
            start[plane.axis] = plane.level_m;
        }
        Sketch { plane, start, end: start + size_m, height_m: 0.0, is_wide: false }
    }
}

/// The local height of the floor on either side of a wall, where that is a little above the wall's foot.
fn floor_beside(query: SpatialQuery, plane: &DrawPlane, near: DVec3) -> Option<f64> {
    const THICKEST_FLOOR_M: f64 = 0.5;
    let wall = plane.face_of?;
    let down = plane.frame.rotation * DVec3::NEG_Y;
    let floor_at = |side_m: f64| {
        let mut above = near.with_y(wall.min.y + THICKEST_FLOOR_M + TOUCH_M);
        above[plane.axis] = side_m;
        let hit = query.raycast(Ray::new(plane.to_world(above), down).within(THICKEST_FLOOR_M), |_| true)?;
        Some(without_mesh_noise(plane.to_local(hit.position).y))
    };
    [wall.min[plane.axis] - TOUCH_M, wall.max[plane.axis] + TOUCH_M].into_iter().filter_map(floor_at).reduce(f64::max)
}

/// Among these entities, the block with the upright face that is turned most towards a viewer who looks along
/// `view_direction`. The point in the middle of that face and its normal come with it.
pub fn wall_in_view<'a>(
    entities: impl Iterator<Item = EntityRef<'a>>,
    view_direction: DVec3,
) -> Option<(EntityRef<'a>, DVec3, DVec3)> {
    let mut origin = None;
    let mut best = None;
    let mut best_score = f64::NEG_INFINITY;
    for entity in entities.filter(|&entity| can_be_cut(entity)) {
        let Some(wall) = OrientedBox::of(entity) else { continue };
        // A wall or a floor is cut the thin way. The other ways count only for a cube.
        for axis in (0..3).filter(|&axis| wall.size_m[axis] <= wall.size_m.min_element() + TOUCH_M) {
            let outward = wall.pose.rotation * DVec3::AXES[axis];
            let normal = outward * -outward.dot(view_direction).signum();
            let point = wall.pose.position + normal * wall.size_m[axis] / 2.0;
            let is_upright = f64::from(normal.y.abs() < 0.5);
            // Of two walls that face the same way, the nearer wins.
            let nearness = -1e-6 * (point - *origin.get_or_insert(point)).dot(view_direction);
            let score = 2.0 * is_upright - normal.dot(view_direction) + nearness;
            if score > best_score {
                best_score = score;
                best = Some((entity, point, normal));
            }
        }
    }
    best
}
