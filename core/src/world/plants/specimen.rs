//! What a scatter copies, as a small world of its own. Meshes, cuts, rays and shapes then work as they do in a level.

use uuid::Uuid;

use crate::content::project::Project;
use crate::format::entity_uuid::EntityUuid;
use crate::level::component::{ComponentKind, Material, Mesh, MeshRenderer, Scatter};
use crate::level::document::LevelDocument;
use crate::level::entity::Entity;
use crate::level::prefab::Template;
use crate::level::scene::Scene;
use crate::limits::SCATTERED_PREFAB_ENTITIES;
use crate::world::SceneWorld;
use crate::world::prefabs::read_template;
use crate::world::raycast::WorldBounds;

const COPIED: [ComponentKind; 5] = [
    ComponentKind::Transform,
    ComponentKind::MeshRenderer,
    ComponentKind::ParametricBlock,
    ComponentKind::Cutter,
    ComponentKind::Collider,
];

/// Where a specimen comes from. Equal origins give equal specimens.
#[derive(Clone, PartialEq)]
pub(super) enum Origin {
    Mesh(Mesh, Material),
    /// A key of the level's `prefabs`.
    Revision(String),
    /// The path of a prefab that the level has no revision of.
    File(String),
}

impl Origin {
    pub fn of(scatter: &Scatter, level: &Scene) -> Self {
        if !scatter.has_prefab() {
            Self::Mesh(scatter.mesh.clone(), scatter.material.clone())
        } else if level.header().prefabs.get(&scatter.revision).is_some() {
            Self::Revision(scatter.revision.clone())
        } else {
            Self::File(scatter.prefab.clone())
        }
    }
}

pub struct Specimen {
    pub(super) origin: Origin,
    /// It is empty if there is a `failure`.
    pub world: SceneWorld,
    /// Around all that it draws.
    pub bounds: Option<WorldBounds>,
    /// Why the prefab cannot be scattered.
    pub(super) failure: Option<String>,
}

impl Specimen {
    pub(super) fn new(origin: Origin, level: &Scene, project: Option<&Project>) -> Self {
        let document = entities_of(&origin, level, project).and_then(|entities| {
            LevelDocument::prefab(Uuid::new_v4(), "Specimen", entities).map_err(|problems| problems.first_error())
        });
        let mut world = document.as_ref().map_or_else(|_| SceneWorld::new_session(), SceneWorld::from_document);
        world.set_project(project.cloned());
        Self { origin, bounds: world.bounds(), world, failure: document.err() }
    }
}

fn entities_of(origin: &Origin, level: &Scene, project: Option<&Project>) -> Result<Vec<Entity>, String> {
    match origin {
        Origin::Mesh(mesh, material) => {
            let renderer = MeshRenderer { material: material.clone(), ..MeshRenderer::new(mesh.clone()) };
            Ok(vec![Entity::with_uuid(EntityUuid::random(), "Plant".to_owned()).with(renderer)])
        }
        Origin::Revision(revision) => level.header().prefabs.get(revision).map_or(Ok(Vec::new()), stripped),
        Origin::File(path) => stripped(&read_template(project, path)?),
    }
}

fn stripped(template: &Template) -> Result<Vec<Entity>, String> {
    let count = template.entities().len();
    if count > SCATTERED_PREFAB_ENTITIES {
        return Err(format!("it has {count} entities, and the limit is {SCATTERED_PREFAB_ENTITIES}"));
    }
    let mut entities = template.entities().to_vec();
    for entity in &mut entities {
        entity.components.retain(|component| COPIED.contains(&component.kind()));
    }
    Ok(entities)
}
