//! A script's prefabs: placing one, and storing what a scatter names.

use std::path::Path;

use super::script::Script;
use crate::authoring::prefab::{Library, Placement, place, sync_scatter};
use crate::content::scatter::ground_of;
use crate::format::entity_uuid::EntityUuid;
use crate::format::problem::Problems;
use crate::format::text::quoted;
use crate::level::component::{Component, ComponentKind, Scatter, Terrain};
use crate::level::edit::Edit;
use crate::programs::cli::files::project_of;

/// The scatter whose layer or prefab this edit names.
pub fn scatter_to_settle(edit: &Edit) -> Option<EntityUuid> {
    match edit {
        Edit::Create(entity) if entity.get::<Scatter>().is_some() => Some(entity.uuid),
        Edit::AddComponent(entity, Component::Scatter(_)) => Some(*entity),
        Edit::SetField { entity, component: ComponentKind::Scatter, field, .. }
            if field == "prefab" || field == "layer" =>
        {
            Some(*entity)
        }
        _ => None,
    }
}

impl Script<'_> {
    pub fn place_prefab(&mut self, path: &str, placement: Placement) -> Result<(), String> {
        let refuse =
            |problems: Problems| format!("cannot place the prefab {}: {}", quoted(path), problems.first_error());
        let prefab = library_for(&mut self.library, self.path).map_err(refuse)?.load(path).map_err(refuse)?;
        self.budget.spend(&self.scene, prefab.document().entities())?;
        let (edits, root) = place(&self.scene, &prefab, placement).map_err(refuse)?;
        self.apply_all(edits)?;
        self.note_created(root);
        Ok(())
    }

    /// A scatter that named its layer would lose it when that is renamed.
    pub fn store_layer_id(&mut self, uuid: EntityUuid) -> Result<(), String> {
        let id = self.scene.entity(uuid).and_then(|entity| {
            let terrain = ground_of(entity)?.get::<Terrain>()?;
            Some(terrain.material_layers[entity.get::<Scatter>()?.layer_in(terrain)?].id)
        });
        let edit = id.map(|id| Edit::set_field(uuid, ComponentKind::Scatter, "layer", id.to_string()));
        self.apply_all(edit.into_iter().collect()).map(drop)
    }

    pub fn store_scattered_prefab(&mut self, uuid: EntityUuid) -> Result<(), String> {
        let Some(entity) = self.scene.entity(uuid) else { return Ok(()) };
        let Some(scatter) = entity.get::<Scatter>().filter(|scatter| scatter.has_prefab()) else { return Ok(()) };
        // With its old revision, a mistyped path would be taken for a file that has been moved.
        let scatter = &Scatter { revision: String::new(), ..scatter.clone() };
        let edits =
            library_for(&mut self.library, self.path).and_then(|library| sync_scatter(entity, scatter, library));
        let refuse = |cause: Problems| format!("cannot scatter {}: {}", quoted(&scatter.prefab), cause.first_error());
        self.apply_all(edits.map_err(refuse)?).map(drop)
    }
}

/// The library of the project of the level at `path`, which is made when it is first needed.
fn library_for<'a>(library: &'a mut Option<Library>, path: &Path) -> Result<&'a mut Library, Problems> {
    Ok(match library {
        Some(library) => library,
        none => none.insert(Library::new(&project_of(path)?)),
    })
}
