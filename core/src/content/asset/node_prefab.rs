//! The prefab of a model's nodes. Importing again keeps each entity's UUID, and what a designer has added.

use std::path::Path;

use foldhash::{HashMap, HashSet};
use uuid::Uuid;

use super::copy::portable_name;
use super::destination::{content_directory, names_in, numbered};
use super::hierarchy::{Hierarchy, PosedNode};
use super::pieces::Pieces;
use super::spelling::folded;
use super::{AssetError, LightKind, node_entities};
use crate::content::project::{CatalogEntry, PREFAB_EXTENSION, Project};
use crate::format::entity_uuid::EntityUuid;
use crate::format::problem::Problems;
use crate::level::component::Transform;
use crate::level::document::LevelDocument;
use crate::level::entity::Entity;
use crate::level::scene::EntityRef;

/// The UUIDs of imported entities end as their prefab's does, which tells them from those that a designer has added.
const MARK_START: usize = 12;

/// Where a model's prefab is, or goes.
pub(super) struct NodePrefab {
    /// Relative to the project's folder.
    pub path: String,
    uuid: Uuid,
    /// What the file holds now.
    pub previous: Option<LevelDocument>,
}

impl NodePrefab {
    /// Finds the model's prefab, even if it has been moved, or else a name that no file has.
    pub fn locate(project: &Project, model: &CatalogEntry) -> Result<Self, AssetError> {
        let uuid = Uuid::new_v5(&Uuid::NAMESPACE_OID, model.id.as_bytes());
        let found = |path: String, prefab: LevelDocument| {
            (prefab.level_uuid() == uuid).then_some(Self { path, uuid, previous: Some(prefab) })
        };
        if !model.prefab.is_empty() && project.resolve(&model.prefab).exists() {
            let (_, prefab) = project.open_prefab(&model.prefab).map_err(|problems| {
                let cause = format!("the model's prefab cannot be read: {}", problems.first_error());
                AssetError::new(&project.resolve(&model.prefab), cause, "Mend it, or delete it to have it made anew")
            })?;
            if let Some(own) = found(model.prefab.clone(), prefab) {
                return Ok(own);
            }
        }
        let was_made = project.catalog().assets.iter().any(|entry| entry.piece_of == model.id);
        let others = if was_made { project.prefabs().0 } else { Vec::new() };
        let mut others = others.iter().filter_map(|path| project.relative(path));
        let moved = others.find_map(|path| found(path.clone(), project.open_prefab(&path).ok()?.1));
        Ok(moved.unwrap_or_else(|| Self { path: unused_path(project, &model.name), uuid, previous: None }))
    }

    /// The prefab's new content. `file` is the model's, for errors.
    pub fn to_bytes(
        &self,
        file: &Path,
        model: &CatalogEntry,
        hierarchy: &Hierarchy,
        pieces: &Pieces,
    ) -> Result<Vec<u8>, AssetError> {
        let refused = |cause: String| AssetError::new(file, cause, "Import it without its nodes, or export it again");
        let entities = self.with_added(self.entities(model, hierarchy, pieces));
        let prefab = match &self.previous {
            Some(previous) => {
                let settings = previous.entity(previous.settings().entity).map(EntityRef::to_entity);
                LevelDocument::assemble(previous.header_as_saved(), settings.into_iter().chain(entities))
            }
            None => LevelDocument::prefab(self.uuid, &model.name, entities),
        };
        let invalid = |problems: Problems| refused(format!("its nodes make no prefab: {}", problems.first_error()));
        prefab.and_then(|prefab| prefab.try_to_bytes()).map_err(invalid)
    }

    /// The root, and then an entity for each node.
    fn entities(&self, model: &CatalogEntry, hierarchy: &Hierarchy, pieces: &Pieces) -> Vec<Entity> {
        let previous = |uuid| self.previous.as_ref()?.entity(uuid).map(EntityRef::to_entity);
        let root = self.marked(Uuid::new_v5(&self.uuid, b"root"));
        let new_root = || Entity::with_uuid(root, model.name.clone()).with(Transform::default());
        let mut entities = vec![previous(root).unwrap_or_else(new_root)];
        let names: Vec<&str> = hierarchy.nodes.iter().map(name_of).collect();
        let by_name = self.previous_by_name(&names, root);
        let mut namesakes: HashMap<(EntityUuid, &str), usize> = HashMap::default();
        let mut taken = HashSet::default();
        for (node, &name) in hierarchy.nodes.iter().zip(&names) {
            let parent = node.node.parent.map_or(root, |parent| entities[parent + 1].uuid);
            let count = namesakes.entry((parent, name)).or_default();
            let mut uuid = loop {
                let derived = self.marked(Uuid::new_v5(&parent.as_uuid(), format!("{count} {name}").as_bytes()));
                *count += 1;
                if !taken.contains(&derived) {
                    break derived;
                }
            };
            if let Some(&moved) = by_name.get(name).filter(|moved| !taken.contains(*moved)) {
                uuid = moved;
            }
            taken.insert(uuid);
            let mut entity = previous(uuid).unwrap_or_else(|| Entity::with_uuid(uuid, String::new()));
            entity.name = name.to_owned();
            entity.parent = Some(parent);
            node_entities::update(&mut entity, node, hierarchy, pieces, model.scale);
            entities.push(entity);
        }
        entities
    }

    /// The last import's entities whose names are unique, both then and in `names`. Such a node keeps its UUID even if
    /// it has another parent now.
    fn previous_by_name(&self, names: &[&str], root: EntityUuid) -> HashMap<&str, EntityUuid> {
        let previous = self.previous.iter().flat_map(|prefab| prefab.saved_entities());
        let previous: Vec<_> = previous.filter(|it| self.is_imported(it.uuid()) && it.uuid() != root).collect();
        let mut counts: HashMap<&str, [usize; 2]> = HashMap::default();
        for entity in &previous {
            counts.entry(entity.name()).or_default()[0] += 1;
        }
        for name in names {
            counts.entry(name).or_default()[1] += 1;
        }
        previous.iter().filter(|it| counts[it.name()] == [1, 1]).map(|it| (it.name(), it.uuid())).collect()
    }

    /// Appends the entities that a designer has added. One whose parent has left the file goes to the root, and stays
    /// where it was.
    fn with_added(&self, mut entities: Vec<Entity>) -> Vec<Entity> {
        let Some(previous) = &self.previous else { return entities };
        let root = entities[0].uuid;
        let root_pose = previous.entity(root).map(EntityRef::pose);
        let present: HashSet<EntityUuid> = entities.iter().map(|entity| entity.uuid).collect();
        for added in previous.saved_entities().filter(|it| !self.is_imported(it.uuid())) {
            let mut entity = added.to_entity();
            if entity.parent.is_some_and(|parent| self.is_imported(parent) && !present.contains(&parent)) {
                entity.parent = Some(root);
                let pose = root_pose.map_or(added.pose(), |root| added.pose().relative_to(root));
                entity.set(added.get::<Transform>().cloned().unwrap_or_default().posed(pose));
            }
            entities.push(entity);
        }
        entities
    }

    fn marked(&self, uuid: Uuid) -> EntityUuid {
        let mut bytes = uuid.into_bytes();
        bytes[MARK_START..].copy_from_slice(&self.uuid.as_bytes()[MARK_START..]);
        EntityUuid(Uuid::from_bytes(bytes))
    }

    fn is_imported(&self, entity: EntityUuid) -> bool {
        self.marked(entity.as_uuid()) == entity
    }
}

/// A node with no name is named for what it holds.
fn name_of(PosedNode { node, .. }: &PosedNode) -> &str {
    match (&node.mesh, &node.light) {
        _ if !node.name.trim().is_empty() => &node.name,
        (Some(mesh), _) if !mesh.name.trim().is_empty() => &mesh.name,
        (Some(_), _) => "Mesh",
        (_, Some(light)) if matches!(light.kind, LightKind::Directional) => "Sun",
        (_, Some(_)) => "Light",
        _ if node.camera.is_some() => "Camera",
        _ => "Node",
    }
}

fn unused_path(project: &Project, name: &str) -> String {
    let folder = format!("{}/Prefabs", content_directory(project));
    let taken: HashSet<String> = names_in(&project.resolve(&folder)).iter().map(|name| folded(name)).collect();
    let stem = portable_name(name);
    let mut names = numbered(&stem, "-").map(|name| format!("{name}.{PREFAB_EXTENSION}"));
    format!("{folder}/{}", names.find(|name| !taken.contains(&folded(name))).expect("only so many names can be taken"))
}
