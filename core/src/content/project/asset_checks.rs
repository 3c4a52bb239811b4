//! Checking a project's models and texture sets, whether or not a level uses them.

use std::collections::BTreeMap;

use foldhash::HashMap;
use uuid::Uuid;

use super::{Catalog, CatalogEntry, Project};
use crate::content::asset::{content_problems, file_problems};
use crate::content::texture::check_texture_set;
use crate::format::problem::Problem;
use crate::format::text::{printable, quoted};

impl Project {
    /// Reads the models that have these ids in full, each file once, and returns their problems.
    pub(crate) fn model_problems(&self, ids: impl IntoIterator<Item = Uuid>) -> Vec<Problem> {
        let mut by_model: HashMap<Uuid, Vec<&CatalogEntry>> = HashMap::default();
        for entry in ids.into_iter().filter_map(|id| self.catalog_entry(id)) {
            by_model.entry(self.model_of(entry).id).or_default().push(entry);
        }
        let mut problems = Vec::new();
        for model in &self.catalog().assets {
            let Some(entries) = by_model.get(&model.id) else { continue };
            let mut budget = u64::MAX;
            let mut found = file_problems(self, model, &mut budget);
            if found.is_empty() {
                found = content_problems(self, model, entries);
            }
            problems.extend(found.into_iter().map(|problem| problem.in_file(&self.model_path(model))));
        }
        problems
    }

    /// The problems of every model and texture set.
    pub(crate) fn asset_problems(&self) -> Vec<Problem> {
        // A model that was imported with its nodes may be too large, or too empty, to be read as one mesh.
        let in_use = self.catalog().assets.iter().filter(|entry| !entry.is_retired() && entry.prefab.is_empty());
        let of_sets = self.texture_set_folders().into_iter().flat_map(|(_, folder)| {
            check_texture_set(&folder).into_iter().map(move |problem| problem.in_file(&folder))
        });
        self.model_problems(in_use.map(|entry| entry.id)).into_iter().chain(of_sets).collect()
    }
}

impl Catalog {
    /// A problem for each file that several models name, with their ids. Two branches that each import a `door.gltf`
    /// leave that behind, and git keeps only one of the two files.
    pub(crate) fn shared_files(&self) -> Vec<(Vec<Uuid>, Problem)> {
        let mut by_source: BTreeMap<String, Vec<&CatalogEntry>> = BTreeMap::new();
        for model in self.models() {
            by_source.entry(model.folded_source()).or_default().push(model);
        }
        let shared = by_source.into_values().filter(|models| models.len() > 1);
        shared.map(|models| (models.iter().map(|model| model.id).collect(), shared_file(&models))).collect()
    }
}

fn shared_file(models: &[&CatalogEntry]) -> Problem {
    let describe = |model: &&CatalogEntry| match model.external_source.as_str() {
        "" => format!("{} ({})", quoted(&model.name), model.id),
        original => format!("{} ({}, from {})", quoted(&model.name), model.id, printable(original)),
    };
    let names = models.iter().map(describe).collect::<Vec<_>>().join(" and ");
    let first = models[0];
    let message = format!("the models {names} share the file {}", printable(&first.source));
    let is_copy = |model: &&CatalogEntry| model.source_fingerprint == first.source_fingerprint;
    let problem = match !first.source_fingerprint.is_empty() && models.iter().all(is_copy) {
        true => Problem::warning(message),
        false => Problem::error(format!("{message}, which can hold only one of them")),
    };
    problem.with_help("import each again from its original; one that has lost its file then gets a file of its own")
}
