//! Values that the viewport derives from the level and the selection, cached until those change.

use foldhash::HashSet;
use glam::DVec3;
use jarvig_core::component::{LevelSettings, Transform};
use jarvig_core::internal::arrange::LevelBounds;
use jarvig_core::internal::compose::topmost;
use jarvig_core::internal::scene::{Slot, Stamp};
use jarvig_core::internal::snapshot::{ChangeCursor, WorldId};
use jarvig_core::{EntityRef, EntityUuid, Pose, Project, WorldBounds};

use super::collider_index::ColliderIndex;
use super::game_index::GameIndex;
use super::link_lines::{self, LinkLine};
use crate::state::EditorState;

#[derive(Default)]
pub struct SceneCache {
    /// Increases whenever the active world, the project's files, the selection or the hidden entities change.
    pub revision: u64,
    /// The same, but for the selection.
    pub level_revision: u64,
    /// The selected entities and their descendants. There are none while the game has the pointer.
    pub outlined: Cached<(u64, Stamp, bool), Vec<EntityUuid>>,
    pub hidden: Cached<(u64, Stamp), HashSet<EntityUuid>>,
    /// The gizmo's pose: the selection's mean position, with the primary entity's rotation.
    pub pivot: Cached<u64, Option<Pose>>,
    /// Up to date only in [`shown_bounds`](Self::shown_bounds).
    bounds: LevelBounds,
    /// What `bounds` leaves out.
    unmeasured: HashSet<Slot>,
    /// Its catalog has the sizes of the models in `bounds`.
    measured_in: Option<Project>,
    pub game: GameIndex,
    pub colliders: ColliderIndex,
    /// Up to date only after [`sync_link_lines`](Self::sync_link_lines).
    pub link_lines: Cached<(u64, u64, Stamp), Vec<LinkLine>>,
    /// The ids of the authored world and of the active one.
    worlds: Option<(WorldId, WorldId)>,
    cursor: ChangeCursor,
    settings: Option<LevelSettings>,
    content_stamp: u64,
    /// The tick at which an entity last changed during play, until the drawn poses have caught up with that change.
    changed_at_tick: Option<u64>,
    blend_stamp: u64,
    local_stamp: u64,
}

pub struct SyncOutcome {
    pub world_was_replaced: bool,
}

impl SceneCache {
    pub fn sync(&mut self, state: &EditorState) -> SyncOutcome {
        let scene = state.scene();
        let worlds = (state.authored().world_id(), scene.world_id());
        let world_was_replaced = self.worlds.is_none_or(|(authored, _)| authored != worlds.0);
        if self.worlds != Some(worlds) {
            self.worlds = Some(worlds);
            self.outlined.key = None;
            self.hidden.key = None;
        }

        let changed = scene.changes(&mut self.cursor);
        self.game.note_changes(scene, &changed);
        self.colliders.note_changes(scene, &changed);
        let entities_changed = self.drawn_poses_changed(state, !changed.is_empty());
        let settings_changed = self.settings.as_ref() != Some(scene.settings());
        self.settings = Some(scene.settings().clone());
        let content_changed = self.content_stamp != state.content_stamp();
        self.content_stamp = state.content_stamp();
        let hidden_changed =
            self.hidden.refresh((state.hidden_stamp(), scene.hierarchy_stamp()), || state.hidden_with_descendants());
        let is_played = state.game_has_pointer();
        let outlined_changed =
            self.outlined.refresh((state.selection.stamp(), scene.hierarchy_stamp(), is_played), || {
                let roots = if is_played { Vec::new() } else { roots(state) };
                roots.into_iter().flat_map(EntityRef::subtree).map(EntityRef::uuid).collect()
            });
        let local_changed = std::mem::replace(&mut self.local_stamp, state.local_stamp()) != state.local_stamp();
        let level_changed = entities_changed || local_changed || settings_changed || content_changed || hidden_changed;
        self.level_revision += u64::from(level_changed);
        self.revision += u64::from(level_changed || outlined_changed);
        self.pivot.refresh(self.revision, || pivot(state));
        let has_other_models =
            content_changed && state.project().map(Project::catalog) != self.measured_in.as_ref().map(Project::catalog);
        if has_other_models {
            self.bounds = LevelBounds::default();
            self.measured_in = state.project().cloned();
        }
        if world_was_replaced {
            // While the level opens, so that the first Frame All is as quick as the others.
            self.shown_bounds(state);
        }
        SyncOutcome { world_was_replaced }
    }

    /// The AABB around all that is not hidden, as of the last [`sync`](Self::sync).
    pub fn shown_bounds(&mut self, state: &EditorState) -> Option<WorldBounds> {
        let scene = state.scene();
        let hidden = self.hidden.value.iter().filter_map(|&uuid| scene.entity(uuid)).map(EntityRef::slot).collect();
        self.unmeasured.symmetric_difference(&hidden).for_each(|&slot| self.bounds.forget(slot));
        self.unmeasured = hidden;
        self.bounds.measure(scene, state.project(), |entity| !self.unmeasured.contains(&entity.slot()))
    }

    /// Whether the entities would be drawn differently now. In play, poses are interpolated, so what has moved in a
    /// step goes on moving in the picture until the next.
    fn drawn_poses_changed(&mut self, state: &EditorState, entities_changed: bool) -> bool {
        let is_new_blend = std::mem::replace(&mut self.blend_stamp, state.blend_stamp()) != state.blend_stamp();
        let was_moving = self.changed_at_tick.is_some();
        let tick = state.runtime().map(|world| world.tick());
        if entities_changed {
            self.changed_at_tick = tick;
        } else if self.changed_at_tick != tick {
            self.changed_at_tick = None;
        }
        entities_changed || was_moving && is_new_blend
    }

    pub fn sync_link_lines(&mut self, state: &EditorState) {
        self.game.read_links(state.scene());
        let key = (state.selection.stamp(), self.game.links_version, state.scene().hierarchy_stamp());
        self.link_lines.refresh(key, || link_lines::of_selection(state, &self.game));
    }
}

/// The selected entities that have no selected ancestor.
fn roots(state: &EditorState) -> Vec<EntityRef<'_>> {
    topmost(state.scene(), state.selection.iter())
}

fn pivot(state: &EditorState) -> Option<Pose> {
    let mut movable = roots(state);
    movable.retain(|entity| entity.get::<Transform>().is_some());
    let primary = movable.iter().find(|entity| Some(entity.uuid()) == state.selection.primary()).or(movable.last())?;
    // Summing offsets from one entity keeps the precision that a sum of large positions would lose.
    let Pose { position, rotation } = primary.pose();
    let offsets: DVec3 = movable.iter().map(|entity| entity.pose().position - position).sum();
    let mean = position + offsets / movable.len() as f64;
    mean.is_finite().then(|| Pose::new(mean, rotation))
}

/// A cached value, with the key that it was computed for.
#[derive(Default)]
pub struct Cached<K, V> {
    key: Option<K>,
    /// Increases each time the value is computed.
    pub version: u64,
    pub value: V,
}

impl<K: PartialEq, V> Cached<K, V> {
    /// Computes the value again if the key has changed, and returns whether it did.
    fn refresh(&mut self, key: K, make: impl FnOnce() -> V) -> bool {
        let is_stale = self.key.as_ref() != Some(&key);
        if is_stale {
            *self = Self { key: Some(key), version: self.version + 1, value: make() };
        }
        is_stale
    }
}
