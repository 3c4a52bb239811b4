//! What the Edit and Create menus do to the selection. Core composes the edits.

use jarvig_core::internal::{arrange, compose};
use jarvig_core::{Edit, Entity, EntityRef, EntityUuid, Scene};

use super::EditorState;
use crate::text::count;

impl EditorState {
    /// Adds an entity under a name that no other has, and selects it.
    pub fn create(&mut self, mut entity: Entity) {
        let label = format!("Create {}", entity.name);
        entity.name = unused_name(self.scene(), &entity.name);
        self.apply_and_select(&label, vec![Edit::Create(entity)]);
    }

    pub fn delete_selection(&mut self) {
        let edits = compose::delete(self.scene(), self.selection.iter());
        if self.is_about_more_than_settings(&edits, "deleted") {
            self.apply("Delete", edits);
        }
    }

    pub fn duplicate_selection(&mut self) {
        let edits = compose::duplicate(self.scene(), self.selection.iter());
        if self.is_about_more_than_settings(&edits, "duplicated") {
            self.apply_and_select("Duplicate", edits);
        }
    }

    pub fn group_selection(&mut self) {
        let edits = compose::group(self.scene(), self.selection.iter(), &unused_name(self.scene(), "Group"));
        if self.is_about_more_than_settings(&edits, "grouped") {
            self.apply_and_select("Group", edits);
        }
    }

    pub fn reparent_selection(&mut self, parent: Option<EntityUuid>) {
        let tops = compose::topmost(self.scene(), self.selection.iter());
        let edits: Vec<_> = tops.into_iter().map(|entity| Edit::Reparent(entity.uuid(), parent)).collect();
        self.apply(if parent.is_some() { "Reparent" } else { "Unparent" }, edits);
    }

    pub fn apply_textures(&mut self, entities: Vec<EntityUuid>, texture_set: &str) {
        let entities = entities.into_iter().filter_map(|uuid| self.scene().entity(uuid));
        let edits: Vec<_> = entities.flat_map(|entity| arrange::apply_texture_set(entity, texture_set)).collect();
        if edits.is_empty() {
            self.warn("A texture set goes on a mesh or a block");
        } else {
            self.apply("Set Textures", edits);
        }
    }

    /// The selection as level JSON.
    pub fn copy_selection(&mut self) -> Option<String> {
        let text = compose::copy(self.scene(), self.selection.iter());
        if self.is_about_more_than_settings(text.as_slice(), "copied") {
            self.say(format!("Copied {}", count(self.selection.len(), "entity", "entities")));
        }
        text
    }

    pub fn paste(&mut self, text: &str) {
        match compose::paste(text) {
            Ok((edits, tops)) => {
                if self.apply("Paste", edits).is_some() {
                    self.selection.set(tops);
                }
            }
            Err(problems) => {
                let cause = problems.iter().find(|problem| problem.is_error()).map(|problem| &problem.message);
                self.warn(format!("The clipboard holds no entities to paste: {}", cause.map_or("", |cause| cause)));
            }
        }
    }

    /// Selects what `related` gives for the selected entities, unless that is nothing.
    pub fn select_related(&mut self, related: impl Fn(EntityRef) -> Vec<EntityUuid>) {
        let found: Vec<_> = self.selected().flat_map(related).collect();
        if !found.is_empty() {
            self.selection.set(found);
        }
    }

    /// Hides the selection or, if all of it is hidden, shows it again.
    pub fn toggle_hidden(&mut self) {
        if self.selection.iter().all(|entity| self.hidden.contains(entity)) {
            self.hidden.retain(|entity| !self.selection.contains(entity));
        } else {
            self.hidden.extend(self.selection.iter());
        }
    }

    fn apply_and_select(&mut self, label: &str, edits: Vec<Edit>) {
        if let Some(created) = self.apply(label, edits).filter(|created| !created.is_empty()) {
            self.selection.set(created);
        }
    }

    fn is_about_more_than_settings<T>(&mut self, outcome: &[T], verb: &str) -> bool {
        if outcome.is_empty() {
            self.warn(format!("A level has exactly one World Settings, so it cannot be {verb}"));
        }
        !outcome.is_empty()
    }
}

/// "Block", then "Block 2", and so on past the highest number in use.
fn unused_name(scene: &Scene, base: &str) -> String {
    let number = |entity: EntityRef| match entity.name().strip_prefix(base)? {
        "" => Some(1),
        rest => rest.strip_prefix(' ')?.parse::<u32>().ok(),
    };
    scene.entities().filter_map(number).max().map_or(base.to_owned(), |last| format!("{base} {}", u64::from(last) + 1))
}
