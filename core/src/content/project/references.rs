//! Checking a level's references to models, texture sets and a sky against its project.

use foldhash::HashSet;
use uuid::Uuid;

use super::{Project, game_components, sky_image};
use crate::content::asset::file_problems;
use crate::content::geometry::idle_cutters;
use crate::content::texture::check_texture_set;
use crate::format::problem::{Problem, ProblemCollector, Problems, Severity};
use crate::format::text::{closest_match, quoted};
use crate::level::component::{
    AssetMesh, ComponentKind, Material, MaterialScheme, Mesh, MeshRenderer, ParametricBlock, Scatter, Terrain,
};
use crate::level::document::{Checker, Site};
use crate::level::entity::Entity;
use crate::level::pose::Pose;
use crate::level::scene::Scene;
use crate::level::slot::Slot;

const OF_SCATTER: &[&str] = &["components", "Scatter"];

/// Checks a scene in memory against its project. Each problem names an entity, but no position in a file.
pub fn reference_problems(scene: &Scene, project: Option<&Project>) -> Problems {
    let mut findings = ProblemCollector::default();
    check(&mut Checker { scene, offsets: None, findings: &mut findings }, project, u64::MAX);
    findings.locate("")
}

/// `json_budget` is how much of the models' JSON may be read, in bytes.
pub(super) fn check(checker: &mut Checker, project: Option<&Project>, json_budget: u64) {
    for (slot, path, problem) in unlisted_models(checker.scene, project) {
        checker.report(Site::Entity(slot, path), problem);
    }
    check_texture_sets(checker, project);
    sky_image::check(checker, project);
    check_cutters(checker);
    game_components::check(checker, project);
    if let Some(project) = project {
        check_model_files(checker, project, json_budget);
        if project.file().is_from_original_engine() {
            check_inheritance(checker);
        }
    }
}

/// An error for each entity whose model the catalog lacks. A game does not start on a level that has any.
pub fn unlisted_models(scene: &Scene, project: Option<&Project>) -> Vec<(Slot, &'static [&'static str], Problem)> {
    let entries = project.map(|project| project.catalog().assets.as_slice()).unwrap_or_default();
    let listed: HashSet<_> = entries.iter().map(|entry| entry.id).collect();
    let mut problems = Vec::new();
    for (slot, model, path) in models(scene).filter(|(_, model, _)| !listed.contains(&model.id)) {
        let name = quoted(&model.name);
        let id = model.id;
        let problem = match project {
            Some(_) => Problem::error(format!("the model {name} ({id}) is not in the project's catalog"))
                .with_help("import the model and choose it for this entity, or restore the catalog"),
            None => Problem::error(format!("the model {name} ({id}) needs a catalog, and the level is in no project"))
                .with_help("put the level in the project that the model was imported into"),
        };
        let entity = scene.occupied_slot(slot);
        problems.push((slot, path, problem.about(entity.uuid(), entity.name())));
    }
    problems
}

/// A model that an entity shows, with the path of the key that leads to it.
type ModelUse<'a> = (Slot, &'a AssetMesh, &'static [&'static str]);

fn models(scene: &Scene) -> impl Iterator<Item = ModelUse<'_>> {
    const OF_RENDERER: &[&str] = &["components", "MeshRenderer", "mesh", "id"];
    let of_renderers = scene.column::<MeshRenderer>().map(|(slot, renderer)| (slot, &renderer.mesh, OF_RENDERER));
    let of_scatters = scene.column::<Scatter>().flat_map(|(slot, scatter)| {
        let own = (!scatter.has_prefab()).then_some((slot, &scatter.mesh, OF_SCATTER));
        let of_prefab = scattered_entities(scene, scatter).iter().filter_map(Entity::get::<MeshRenderer>);
        own.into_iter().chain(of_prefab.map(move |renderer| (slot, &renderer.mesh, OF_SCATTER)))
    });
    of_renderers.chain(of_scatters).filter_map(|(slot, mesh, path)| match mesh {
        Mesh::Asset(model) => Some((slot, model, path)),
        _ => None,
    })
}

/// The entities of the prefab that is scattered, as the level stores it.
fn scattered_entities<'a>(scene: &'a Scene, scatter: &Scatter) -> &'a [Entity] {
    let template = scene.header().prefabs.get(&scatter.revision).filter(|_| scatter.has_prefab());
    template.map_or(&[], |template| template.entities())
}

/// A block's materials. Each comes with its index in the block's `materials`, if that is where it is.
fn block_materials(block: &ParametricBlock) -> impl Iterator<Item = (Option<usize>, &Material)> {
    let on_faces = block.materials.iter().enumerate().map(|(index, material)| (Some(index), material));
    std::iter::once((None, &block.material)).chain(on_faces)
}

/// The ids of the models that a scene shows.
pub(crate) fn model_ids(scene: &Scene) -> HashSet<Uuid> {
    models(scene).map(|(_, model, _)| model.id).collect()
}

/// Warns once of each model that the catalog lists, but whose files cannot be used.
fn check_model_files(checker: &mut Checker, project: &Project, mut json_budget: u64) {
    let mut seen = HashSet::default();
    let mut seen_files = HashSet::default();
    let mut shared_files = None;
    for (slot, model, path) in models(checker.scene).filter(|(_, model, _)| seen.insert(model.id)) {
        let Some(entry) = project.catalog_entry(model.id) else { continue };
        let whole = project.model_of(entry);
        let mut problems = Vec::new();
        if entry.is_retired() {
            let (name, piece) = (quoted(&whole.name), quoted(&entry.piece));
            let problem = Problem::warning(format!("the model {name} no longer has {piece}; a box stands in for it"));
            problems.push(problem.with_help("run `jarvig prefab sync`, or choose another mesh for this entity"));
        }
        if seen_files.insert(whole.id) {
            problems.extend(file_problems(project, whole, &mut json_budget));
            let shared_files = shared_files.get_or_insert_with(|| project.catalog().shared_files());
            // The level opens and plays, so here it is only a warning.
            let shared = shared_files.extract_if(.., |(ids, _)| ids.contains(&whole.id));
            problems.extend(shared.map(|(_, problem)| Problem { severity: Severity::Warning, ..problem }));
        }
        for problem in problems {
            checker.report(Site::Entity(slot, path), problem);
        }
    }
}

/// Warns once of each texture set that a material names, if the project lacks it or something is wrong with its images.
fn check_texture_sets(checker: &mut Checker, project: Option<&Project>) {
    let scene = checker.scene;
    // Each material comes with its index in its component's list, if that is where it is.
    let on_meshes =
        scene.column::<MeshRenderer>().map(|(slot, it)| (slot, ComponentKind::MeshRenderer, None, &it.material));
    let on_blocks = scene.column::<ParametricBlock>().flat_map(|(slot, block)| {
        block_materials(block).map(move |(index, material)| (slot, ComponentKind::ParametricBlock, index, material))
    });
    let on_terrains = scene.column::<Terrain>().flat_map(|(slot, terrain)| {
        let layers = terrain.material_layers.iter().enumerate();
        layers.map(move |(index, layer)| (slot, ComponentKind::Terrain, Some(index), &layer.material))
    });
    let on_scatters = scene.column::<Scatter>().flat_map(|(slot, scatter)| {
        let entities = scattered_entities(scene, scatter);
        let on_meshes = entities.iter().filter_map(Entity::get::<MeshRenderer>).map(|renderer| &renderer.material);
        let on_blocks = entities.iter().filter_map(Entity::get).flat_map(block_materials).map(|(_, material)| material);
        let materials =
            (!scatter.has_prefab()).then_some(&scatter.material).into_iter().chain(on_meshes).chain(on_blocks);
        materials.map(move |material| (slot, ComponentKind::Scatter, None, material))
    });
    let present = project.map(Project::texture_set_folders).unwrap_or_default();
    let mut seen = HashSet::default();
    for (slot, kind, index, material) in on_meshes.chain(on_blocks).chain(on_terrains).chain(on_scatters) {
        let name = &material.name;
        if material.scheme != MaterialScheme::TextureSet || !seen.insert(name) {
            continue;
        }
        let index = index.map(|index| index.to_string());
        let path: &[&str] = match (&index, kind) {
            (Some(index), ComponentKind::Terrain) => {
                &["components", kind.name(), "material_layers", index, "material", "name"]
            }
            (Some(index), _) => &["components", kind.name(), "materials", index, "name"],
            (None, _) => &["components", kind.name(), "material", "name"],
        };
        let problems = match present.iter().find(|(set, _)| set == name) {
            Some((_, folder)) => check_texture_set(folder),
            None => vec![missing_texture_set(name, present.iter().map(|(set, _)| set.as_str()))],
        };
        for problem in problems {
            checker.report(Site::Entity(slot, path), problem);
        }
    }
}

fn missing_texture_set<'a>(name: &str, present: impl Iterator<Item = &'a str>) -> Problem {
    let help = match closest_match(name, present) {
        Some(meant) => format!("did you mean {}?", quoted(meant)),
        None => "put its folder under the project's Content/Materials".to_owned(),
    };
    Problem::warning(format!("the texture set {} is missing; plain grey stands in for it", quoted(name)))
        .with_help(help)
}

/// Warns of each cutter that could cut nothing wherever it were moved.
fn check_cutters(checker: &mut Checker) {
    for (cutter, cause) in idle_cutters(checker.scene) {
        let problem = Problem::warning(format!("this cutter has nothing to cut: {cause}"))
            .with_help("a cutter is a block or shape that is a child of what it cuts, or in one group with it");
        checker.report(Site::Entity(cutter.slot(), &["components", "Cutter"]), problem);
    }
}

/// Warns of entities that this engine places differently: in the original engine, only an entity with a Joint inherits
/// its parent's pose.
fn check_inheritance(checker: &mut Checker) {
    let mut moved = (checker.scene.entities())
        .filter(|entity| !entity.has(ComponentKind::Joint) && entity.has(ComponentKind::Transform))
        .filter(|entity| entity.parent_pose() != Pose::IDENTITY);
    let Some(first) = moved.next() else { return };
    let which = match moved.count() {
        0 => "this entity stands".to_owned(),
        others => format!("this entity and {others} more stand"),
    };
    let problem = Problem::warning(format!(
        "{which} elsewhere than in the original engine, where only a Joint makes a child follow its parent"
    ))
    .with_help("check their places; then set the project's `engine_version` to 0.1.0 to end this warning");
    checker.report(Site::Entity(first.slot(), &["parent_uuid"]), problem);
}
