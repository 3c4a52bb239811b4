//! Isolate: showing only the selection while editing. It is never saved, and Play shows everything.

use foldhash::HashSet;
use jarvig_core::component::ComponentKind;
use jarvig_core::internal::compose::topmost;
use jarvig_core::{EntityRef, EntityUuid};

use super::EditorState;

#[derive(Default)]
pub struct Isolation {
    /// What is hidden is listed, not what is shown, so that an entity made meanwhile can be seen. `None` when off.
    left_out: Option<HashSet<EntityUuid>>,
    stamp: u64,
}

impl Isolation {
    pub fn end(&mut self) {
        self.left_out = None;
        self.stamp += 1;
    }

    /// Trades what is hidden with `other`, as a level is set aside and resumed.
    pub fn swap(&mut self, other: &mut Self) {
        std::mem::swap(&mut self.left_out, &mut other.left_out);
        self.stamp += 1;
    }
}

impl EditorState {
    pub fn is_isolating(&self) -> bool {
        self.isolation.left_out.is_some() && !self.is_playing()
    }

    pub fn is_hidden_by_isolate(&self, entity: EntityUuid) -> bool {
        !self.is_playing() && self.isolation.left_out.as_ref().is_some_and(|left_out| left_out.contains(&entity))
    }

    /// Changes whenever [`hidden_with_descendants`](Self::hidden_with_descendants) may have, in one hierarchy.
    pub fn hidden_stamp(&self) -> u64 {
        self.hidden.stamp() + self.isolation.stamp
    }

    /// Shows only the selection or, if Isolate is on, everything again.
    pub fn toggle_isolation(&mut self) {
        if self.is_isolating() {
            return self.isolation.end();
        }
        let scene = self.scene();
        let mut left_out: HashSet<EntityUuid> = scene.entities().map(EntityRef::uuid).collect();
        // A cutter can be seen only in what it cuts.
        let cut = self.selected().filter(|entity| entity.has(ComponentKind::Cutter)).filter_map(EntityRef::parent);
        for entity in topmost(scene, self.selection.iter().chain(cut.map(EntityRef::uuid)))
            .into_iter()
            .flat_map(EntityRef::subtree)
        {
            left_out.remove(&entity.uuid());
        }
        // Plants are painted on their ground.
        for ground in self.selected().filter(|entity| entity.has(ComponentKind::Scatter)).filter_map(EntityRef::parent)
        {
            left_out.remove(&ground.uuid());
        }
        self.isolation.left_out = Some(left_out);
        self.isolation.stamp += 1;
    }

    /// Shows what was hidden by hand, and ends Isolate.
    pub fn show_all(&mut self) {
        self.hidden.clear();
        self.isolation.end();
    }

    /// The entities of the level that Isolate hides.
    pub(super) fn hidden_by_isolate(&self) -> impl Iterator<Item = EntityUuid> {
        let left_out = self.isolation.left_out.iter().filter(|_| !self.is_playing()).flatten().copied();
        left_out.filter(|&uuid| self.scene().entity(uuid).is_some())
    }
}
