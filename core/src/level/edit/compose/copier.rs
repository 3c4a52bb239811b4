//! The editor's copies of a selection. They have numbered names, where [`Edit::Duplicate`] adds " Copy".

use glam::{DQuat, DVec3};

use super::{Numbering, shifted, topmost_editable, without_noise};
use crate::format::entity_uuid::EntityUuid;
use crate::level::component::{Joint, Transform};
use crate::level::edit::{Edit, renew_uuids};
use crate::level::entity::Entity;
use crate::level::scene::{EntityRef, Scene};

/// Copies that are yet to be made.
#[derive(Clone, Debug, Default)]
pub struct Copies {
    /// They create every entity of every copy, parents first.
    pub edits: Vec<Edit>,
    /// The copies of the topmost selected entities.
    pub roots: Vec<EntityUuid>,
}

/// Copies the selection in place, except the World Settings entity and its ancestors.
pub fn numbered_copies(scene: &Scene, selection: impl IntoIterator<Item = EntityUuid>) -> Copies {
    let mut copier = Copier::new(scene, selection);
    copier.add(|root| root.subtree().map(EntityRef::to_entity).collect());
    copier.copies
}

/// Numbers the names of the parentless entities that `edits` create, as for a paste.
pub fn number_roots(scene: &Scene, edits: &mut [Edit]) {
    let created = edits.iter_mut().filter_map(|edit| if let Edit::Create(entity) = edit { Some(entity) } else { None });
    let roots: Vec<&mut Entity> = created.filter(|entity| entity.parent.is_none()).collect();
    let mut numbering = Numbering::new(scene, roots.iter().map(|root| root.name.as_str()));
    for root in roots {
        root.name = numbering.next(&root.name);
    }
}

/// Makes any number of copies of one selection.
pub(crate) struct Copier<'a> {
    pub originals: Vec<EntityRef<'a>>,
    pub copies: Copies,
    numbering: Numbering,
}

impl<'a> Copier<'a> {
    pub fn new(scene: &'a Scene, selection: impl IntoIterator<Item = EntityUuid>) -> Self {
        let originals = topmost_editable(scene, selection);
        let numbering = Numbering::new(scene, originals.iter().map(|root| root.name()));
        Self { originals, copies: Copies::default(), numbering }
    }

    /// Adds one copy of the whole selection. `subtree_of` gives an original and then its descendants, as they are to be.
    pub fn add(&mut self, mut subtree_of: impl FnMut(EntityRef) -> Vec<Entity>) {
        let mut entities = Vec::new();
        let mut root_indices = Vec::new();
        for &root in &self.originals {
            root_indices.push(entities.len());
            entities.extend(subtree_of(root));
        }
        renew_uuids(&mut entities, |_| EntityUuid::random());
        for index in root_indices {
            let root = &mut entities[index];
            root.name = self.numbering.next(&root.name);
            self.copies.roots.push(root.uuid);
        }
        self.copies.edits.extend(entities.into_iter().map(Edit::Create));
    }

    /// Adds a copy in which each original is moved by an offset, and turned about its own origin. Both are in world
    /// space.
    pub fn add_moved(&mut self, motion_of: impl Fn(EntityRef) -> (DVec3, DQuat)) {
        self.add(|root| {
            let mut subtree: Vec<Entity> = root.subtree().map(EntityRef::to_entity).collect();
            let (offset, turn) = motion_of(root);
            move_copy(&mut subtree[0], root, offset, turn);
            subtree
        });
    }
}

fn move_copy(copy: &mut Entity, original: EntityRef, offset: DVec3, turn: DQuat) {
    let parent_rotation = original.parent_pose().rotation;
    let turn_in_parent = parent_rotation.conjugate() * turn * parent_rotation;
    let apply = |translation: &mut DVec3, rotation: &mut DQuat| {
        *translation = shifted(*translation, parent_rotation.conjugate() * offset);
        if turn != DQuat::IDENTITY {
            *rotation = without_noise(turn_in_parent * *rotation);
        }
    };
    // Without a Transform, only one that it gains can carry its children along.
    if copy.get::<Transform>().is_none() && original.children().len() > 0 {
        copy.set(Transform::default());
    }
    if let Some(transform) = copy.get_mut::<Transform>() {
        apply(&mut transform.translation, &mut transform.rotation);
    }
    // A body snaps to its joint's rest pose, which would take every copy back to the original.
    if let Some(joint) = copy.get_mut::<Joint>() {
        apply(&mut joint.rest_translation, &mut joint.rest_rotation);
    }
}
