//! How the inspected entities differ from their prefabs. It is cached, because comparing is too slow for every frame.

use jarvig_core::component::PrefabInstance;
use jarvig_core::internal::prefab::{self, Overridden, Override};
use jarvig_core::internal::scene::HistoryPoint;
use jarvig_core::internal::snapshot::WorldId;
use jarvig_core::{EntityRef, EntityUuid};

use super::EditorState;
use super::prefab_library::cause_of;
use crate::action::InstanceOverrides;

#[derive(Default)]
pub struct InspectedOverrides {
    /// All those of the primary entity's instance.
    pub of_instance: Vec<Override>,
    /// Why that instance's prefab does not open.
    pub file_problem: Option<String>,
    /// Those of each inspected entity, the primary one first.
    of_entities: Vec<InstanceOverrides>,
    entities: Vec<EntityUuid>,
    version: Option<(WorldId, HistoryPoint, u64, bool)>,
}

impl InspectedOverrides {
    /// The inspected entities' overrides of one kind, by instance.
    pub fn matching(&self, is_wanted: impl Fn(&Overridden) -> bool) -> Vec<InstanceOverrides> {
        let mut found: Vec<InstanceOverrides> = Vec::new();
        for InstanceOverrides { root, overrides } in &self.of_entities {
            for wanted in overrides.iter().filter(|it| is_wanted(&it.what)).cloned() {
                match found.iter_mut().find(|it| it.root == *root) {
                    Some(instance) => instance.overrides.push(wanted),
                    None => found.push(InstanceOverrides { root: *root, overrides: vec![wanted] }),
                }
            }
        }
        found
    }

    /// Those at these dotted paths of a component, inside them, or of a value that holds one.
    pub fn of_fields(&self, type_name: &str, fields: &[&str]) -> Vec<InstanceOverrides> {
        let is_inside =
            |inner: &str, outer: &str| inner.strip_prefix(outer).is_some_and(|it| it.is_empty() || it.starts_with('.'));
        self.matching(|what| match what {
            Overridden::Field { component, path } => {
                component == type_name && fields.iter().any(|field| is_inside(path, field) || is_inside(field, path))
            }
            _ => false,
        })
    }
}

impl EditorState {
    /// As of the last [`inspect_overrides`](Self::inspect_overrides).
    pub fn overrides(&self) -> &InspectedOverrides {
        &self.overrides
    }

    /// The primary entity is first. A running game has no overrides: what it changes is thrown away.
    pub fn inspect_overrides(&mut self, entities: &[EntityUuid]) {
        let entities = if self.is_playing() { &[] } else { entities };
        let level = self.shown_level();
        let version = Some((level.world_id(), level.history_point(), self.prefab_stamp(), self.in_drag()));
        if self.overrides.version == version && self.overrides.entities == entities {
            return;
        }
        let members = entities.iter().filter_map(|&uuid| level.entity(uuid));
        let of_each = prefab::overrides_of_each(members).into_iter();
        let of_entities = of_each.map(|(root, overrides)| InstanceOverrides { root, overrides }).collect();
        // The list waits for the end of a drag. It costs a whole instance, and would move the field that is dragged.
        if !self.in_drag() {
            let root = entities.first().and_then(|&uuid| level.entity(uuid)?.prefab_root());
            let path = root.and_then(EntityRef::get::<PrefabInstance>).map(|it| it.prefab.clone());
            self.overrides.of_instance = root.map(prefab::overrides).unwrap_or_default();
            self.overrides.file_problem = path.and_then(|path| self.load_prefab(&path).err()).as_ref().map(cause_of);
        }
        self.overrides.of_entities = of_entities;
        self.overrides.entities = entities.to_vec();
        self.overrides.version = version;
    }
}
