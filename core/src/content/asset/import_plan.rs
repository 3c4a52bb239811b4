//! Working out all that an import will write, before it writes anything.

use std::path::{Path, PathBuf};

use uuid::Uuid;

use super::copy::ModelCopy;
use super::destination::{self, Destination};
use super::hierarchy::Hierarchy;
use super::loader::read_whole;
use super::node_prefab::NodePrefab;
use super::original::Originals;
use super::pieces::{Pieces, describe};
use super::{AssetError, ImportOptions, ModelFile, node_entities};
use crate::content::project::{Catalog, CatalogEntry, Project};
use crate::limits;

pub(super) struct ImportPlan {
    pub destination: Destination,
    /// The model's file, canonical.
    pub origin: PathBuf,
    pub entry: CatalogEntry,
    pub catalog: Catalog,
    /// The content of the entry's prefab, if that is to be written.
    pub prefab: Option<Vec<u8>>,
    pub warnings: Vec<String>,
}

impl ImportPlan {
    /// Reads all the model's triangles, so that a damaged model is refused now.
    pub fn new(project: &Project, path: &Path, copy: &ModelCopy, options: &ImportOptions) -> Result<Self, AssetError> {
        let file = copy.file;
        let origin = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let originals = Originals::of(project);
        let destination = destination::choose(project, copy, &origin, &originals);
        let mut catalog = project.catalog().clone();
        let index = destination.existing_entry.unwrap_or_else(|| {
            let name = unused_name(project, file, &origin);
            catalog.assets.push(CatalogEntry { id: Uuid::new_v4(), name, ..CatalogEntry::default() });
            catalog.assets.len() - 1
        });
        let before = catalog.assets[index].clone();
        let mut entry = CatalogEntry {
            id: before.id,
            name: before.name,
            source: destination.source.clone(),
            external_source: before.external_source,
            source_fingerprint: destination::fingerprint(&file.bytes),
            scale: options.scale.unwrap_or(before.scale),
            pivot: options.pivot.unwrap_or(before.pivot),
            prefab: before.prefab,
            ..CatalogEntry::default()
        };
        if !destination.in_place {
            copy.check(path, project)?;
            entry.external_source = originals.spelling(&origin);
        }

        let mut warnings = file.materials().warnings;
        let keeps_nodes = options.nodes.unwrap_or(!entry.prefab.is_empty());
        let mut prefab = None;
        // Levels may go on showing the pieces of a model whose prefab is no longer made.
        if keeps_nodes || catalog.assets.iter().any(|listed| listed.piece_of == entry.id) {
            let hierarchy = Hierarchy::of(file)?;
            refuse_if_too_many_nodes(path, &hierarchy)?;
            let pieces = Pieces::measure(file, &hierarchy, &mut entry)?;
            pieces.list_in(&mut catalog, &entry);
            if keeps_nodes {
                refuse_if_empty(path, &hierarchy)?;
                let target = NodePrefab::locate(project, &entry)?;
                entry.prefab = target.path.clone();
                catalog.assets[index] = entry.clone();
                // After a pull, the catalog and the prefab already fit the model.
                let is_current = destination.in_place && target.previous.is_some() && catalog == *project.catalog();
                if !is_current || options.nodes.is_some() {
                    prefab = Some(target.to_bytes(path, &entry, &hierarchy, &pieces)?);
                }
                warnings.extend(node_entities::glare_warning(&hierarchy));
            }
        }
        if !keeps_nodes {
            let parts = read_whole(file, &entry, ModelFile::shapes_of)?;
            describe(&mut entry, &parts);
            entry.prefab.clear();
            warnings.extend(file.flattening_warnings());
        }
        catalog.assets[index] = entry.clone();
        catalog.raise_version_if_needed();
        // A catalog that would not open again must never be written.
        Catalog::parse(&catalog.to_bytes()).map_err(|problems| {
            let cause = format!("the catalog cannot list it: {}", problems.first_error());
            AssetError::new(path, cause, "Export the model again, or import it at another scale")
        })?;
        Ok(Self { destination, origin, entry, catalog, prefab, warnings })
    }
}

fn refuse_if_too_many_nodes(path: &Path, hierarchy: &Hierarchy) -> Result<(), AssetError> {
    // The prefab's root is an entity too.
    let (count, limit) = (hierarchy.nodes.len(), limits::PREFAB_ENTITIES - 1);
    if count <= limit {
        return Ok(());
    }
    let cause = format!("it has {count} nodes, and the limit is {limit}");
    Err(AssetError::new(path, cause, "Import it without its nodes, or split it into several models"))
}

fn refuse_if_empty(path: &Path, hierarchy: &Hierarchy) -> Result<(), AssetError> {
    if hierarchy.nodes.iter().any(|it| it.piece.is_some() || it.node.light.is_some() || it.node.camera.is_some()) {
        return Ok(());
    }
    let cause = "none of its nodes has triangles, a light or a camera";
    Err(AssetError::new(path, cause, "Import it without its nodes, or export a scene with at least one mesh of faces"))
}

/// A display name that no catalog entry has: the file's stem, with a number added if needed.
fn unused_name(project: &Project, file: &ModelFile, origin: &Path) -> String {
    let (stem, _) = destination::name_of(file, origin);
    let is_unused = |name: &String| project.catalog().assets.iter().all(|entry| entry.name != *name);
    destination::numbered(&stem, " ").find(is_unused).expect("only so many names can be taken")
}
