//! What the Edit and Create menus do to the selection. Core composes the edits.

use foldhash::HashSet;
use jarvig_core::component::{Component, ComponentKind, Transform};
use jarvig_core::internal::{compose, numbered_name};
use jarvig_core::{Edit, Entity, EntityRef, EntityUuid};

use super::EditorState;
use crate::text::{count, type_title};

impl EditorState {
    /// Adds an entity under a unique name, and selects it.
    pub fn create(&mut self, mut entity: Entity) {
        let label = format!("Create {}", entity.name);
        entity.name = numbered_name(self.scene(), &entity.name);
        self.apply_and_select(&label, vec![Edit::Create(entity)]);
    }

    pub fn delete_selection(&mut self) {
        let edits = compose::delete(self.scene(), self.selection.iter());
        if edits.is_empty() {
            self.refuse_for_world_settings("deleted");
        } else {
            self.apply("Delete", edits);
        }
    }

    pub fn group_selection(&mut self) {
        let edits = compose::group(self.scene(), self.selection.iter(), &numbered_name(self.scene(), "Group"));
        if edits.is_empty() {
            self.refuse_for_world_settings("grouped");
        } else {
            self.apply_and_select("Group", edits);
        }
    }

    pub fn reparent_selection(&mut self, parent: EntityUuid) {
        let roots = compose::topmost(self.scene(), self.selection.iter());
        let edits: Vec<_> = roots.into_iter().map(|entity| Edit::Reparent(entity.uuid(), Some(parent))).collect();
        self.apply("Reparent", edits);
    }

    pub fn unparent_selection(&mut self) {
        self.apply("Unparent", compose::unparent(self.scene(), self.selection.iter()));
    }

    /// Adds a component to each selected entity that lacks one of its type, with a Transform if it has none.
    pub fn add_component(&mut self, title: &str, component: Component) {
        let mut edits = Vec::new();
        for entity in self.selected() {
            // A game's rules for the whole level can go on World Settings, which has no place.
            let is_placed = !(entity.has(ComponentKind::WorldSettings) && component.kind() == ComponentKind::Game);
            if is_placed && !entity.has(ComponentKind::Transform) && component.kind() != ComponentKind::Transform {
                edits.push(Edit::AddComponent(entity.uuid(), Transform::default().into()));
            }
            if entity.type_names().all(|name| name != component.type_name()) {
                edits.push(Edit::AddComponent(entity.uuid(), fitted_to(entity, component.clone())));
            }
        }
        self.apply(&format!("Add {title}"), edits);
    }

    pub fn add_game_component(&mut self, type_name: &str) {
        if let Some(spec) = self.component_types().get(type_name) {
            self.add_component(&type_title(type_name), spec.default_component().into());
        }
    }

    /// The selection as level JSON.
    pub fn copy_selection(&mut self) -> Option<String> {
        let copied = compose::copy(self.scene(), self.selection.iter());
        let text = match copied {
            Ok(text) => text,
            Err(problems) => {
                let cause = problems.first().map_or("", |problem| problem.message.as_str());
                self.warn(format!("The selection cannot be copied: {cause}"));
                return None;
            }
        };
        if text.is_none() {
            self.refuse_for_world_settings("copied");
        } else {
            self.report_status(format!("Copied {}", count(self.selection.len(), "entity", "entities")));
        }
        text
    }

    pub fn paste(&mut self, text: &str) {
        match compose::paste(text) {
            Ok((mut edits, roots)) => {
                compose::number_roots(self.scene(), &mut edits);
                if self.apply("Paste", edits).is_some() {
                    self.selection.set(roots);
                    if self.selected().flat_map(EntityRef::subtree).any(|it| it.has(ComponentKind::PrefabInstance)) {
                        self.instances_may_be_stale();
                    }
                }
            }
            Err(problems) => {
                let cause = problems.iter().find(|problem| problem.is_error()).map(|problem| &problem.message);
                self.warn(format!("The clipboard holds no entities to paste: {}", cause.map_or("", |cause| cause)));
            }
        }
    }

    /// Selects the entities that `related` returns for the selected ones. If there are none, the selection stays.
    pub fn select_related(&mut self, related: impl Fn(EntityRef) -> Vec<EntityUuid>) {
        let found: Vec<_> = self.selected().flat_map(related).collect();
        if !found.is_empty() {
            self.selection.set(found);
        }
    }

    /// Hides the entities or, if all of them are hidden, shows them again.
    pub fn toggle_hidden(&mut self, entities: Vec<EntityUuid>) {
        if entities.iter().all(|&entity| self.hidden.contains(entity)) {
            let shown: HashSet<EntityUuid> = entities.into_iter().collect();
            self.hidden.retain(|entity| !shown.contains(&entity));
        } else {
            self.hidden.extend(entities);
        }
    }

    pub(super) fn apply_and_select(&mut self, label: &str, edits: Vec<Edit>) {
        if let Some(created) = self.apply(label, edits).filter(|created| !created.is_empty()) {
            self.selection.set(created);
        }
    }

    /// Core leaves World Settings out of these operations, so an empty result means that nothing else was selected.
    pub(super) fn refuse_for_world_settings(&mut self, verb: &str) {
        self.warn(format!("A level has exactly one World Settings, so it cannot be {verb}"));
    }
}

/// A new component as it should start on this entity. A body snaps to its joint's rest pose, so a joint rests where the
/// entity is now.
pub fn fitted_to(entity: EntityRef, mut component: Component) -> Component {
    if let (Component::Joint(joint), Some(transform)) = (&mut component, entity.get::<Transform>()) {
        joint.rest_translation = transform.translation;
        joint.rest_rotation = transform.rotation;
    }
    component
}
