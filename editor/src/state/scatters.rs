//! Adding scatters, and choosing what they copy.

use jarvig_core::component::{Mesh, MeshRenderer, Scatter, Terrain};
use jarvig_core::internal::arrange::bounds_around;
use jarvig_core::internal::geometry::local_bounds;
use jarvig_core::internal::numbered_name;
use jarvig_core::internal::prefab::scatter_prefab;
use jarvig_core::internal::text::quoted;
use jarvig_core::{Edit, Entity, EntityRef};

use super::{EditorState, cause_of, prefab_title};
use crate::action::Scattered;

/// A new scatter leaves cliffs bare.
const STEEPEST_DEG: f32 = 35.0;
/// Its plants are this many times their own width apart.
const WIDTHS_APART: f64 = 1.5;

impl EditorState {
    /// The selected terrain, or the one that the selected entity is under, or else the level's first.
    pub fn terrain_to_scatter_on(&self) -> Option<EntityRef<'_>> {
        let selected = self.selected().next_back().into_iter().flat_map(|it| [Some(it), it.parent()]).flatten();
        let first = self.scene().with::<Terrain>().map(|(entity, _)| entity).min_by_key(|entity| entity.slot());
        selected.filter(|it| it.get::<Terrain>().is_some()).chain(first).next()
    }

    /// Adds a scatter to that terrain, and selects it. With no `what`, it copies a cone.
    pub fn create_scatter(&mut self, what: Option<Scattered>) {
        let Some(terrain) = self.terrain_to_scatter_on() else { return };
        let mut scatter = Scatter::default();
        // With equal seeds, two kinds of plant could stand in the very same places.
        scatter.seed = terrain
            .children()
            .filter_map(EntityRef::get::<Scatter>)
            .map(|it| it.seed)
            .max()
            .unwrap_or(0)
            .wrapping_add(1);
        scatter.coverage.seed = scatter.seed;
        scatter.coverage.slope_deg[1] = STEEPEST_DEG;
        let parent = Some(terrain.uuid());
        let name = match &what {
            Some(Scattered::Prefab(path)) => format!("{} Scatter", prefab_title(path)),
            Some(Scattered::Mesh(Mesh::Asset(model))) => format!("{} Scatter", model.name),
            _ => "Scatter".to_owned(),
        };
        let mut edits = Vec::new();
        if let Some(what) = what {
            let Some(width_m) = self.choose(&what, &mut scatter, &mut edits) else { return };
            scatter.spacing_m = ((10.0 * WIDTHS_APART * width_m).round() / 10.0).clamp(0.3, 1_000.0);
        }
        let mut entity = Entity::new(numbered_name(self.scene(), &name)).with(scatter);
        entity.parent = parent;
        edits.push(Edit::Create(entity));
        self.apply_and_select(&format!("Create {name}"), edits);
    }

    pub fn set_scattered(&mut self, what: &Scattered) {
        let scatters: Vec<_> =
            self.selected().filter_map(|it| Some((it.uuid(), it.get::<Scatter>()?.clone()))).collect();
        let mut edits = Vec::new();
        for (uuid, mut scatter) in scatters {
            if self.choose(what, &mut scatter, &mut edits).is_none() {
                return;
            }
            edits.push(Edit::SetComponent(uuid, scatter.into()));
        }
        self.apply("Change What Is Scattered", edits);
    }

    /// Makes the scatter copy `what`, and returns the width of that. If it cannot, it tells the user why.
    fn choose(&mut self, what: &Scattered, scatter: &mut Scatter, edits: &mut Vec<Edit>) -> Option<f64> {
        let bounds = match what {
            Scattered::Prefab(path) => {
                let refusal =
                    |problems| format!("{} cannot be scattered: {}", quoted(&prefab_title(path)), cause_of(&problems));
                let prefab = self.load_prefab(path).map_err(|problems| self.warn(refusal(problems))).ok()?;
                let unused = Scatter::default();
                scatter.mesh = unused.mesh;
                scatter.material = unused.material;
                edits.push(scatter_prefab(scatter, &prefab));
                bounds_around(prefab.document().entities(), self.project())
            }
            Scattered::Mesh(mesh) => {
                let renderer = MeshRenderer::new(mesh.clone());
                if [mesh, &scatter.mesh].iter().any(|it| matches!(it, Mesh::Asset(_))) {
                    scatter.material = renderer.material.clone();
                }
                scatter.mesh = mesh.clone();
                scatter.prefab.clear();
                scatter.revision.clear();
                local_bounds(&Entity::new("Plant").with(renderer), self.project())
            }
        };
        Some(bounds.map_or(1.0, |bounds| bounds.size().with_y(0.0).max_element()))
    }
}
