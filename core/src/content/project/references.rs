//! Checking a level's references to models, texture sets and a sky against its project.

use foldhash::HashSet;

use super::{Project, game_components, sky_image};
use crate::content::geometry::idle_cutters;
use crate::format::problem::{Problem, ProblemCollector, Problems};
use crate::format::text::{closest_match, printable_path, quoted};
use crate::level::component::{AssetMesh, ComponentKind, MaterialScheme, Mesh, MeshRenderer, ParametricBlock};
use crate::level::document::{Checker, Site};
use crate::level::pose::Pose;
use crate::level::scene::Scene;
use crate::level::slot::Slot;

/// Checks a scene in memory against its project. Each problem names an entity, but no position in a file.
pub fn reference_problems(scene: &Scene, project: Option<&Project>) -> Problems {
    let mut findings = ProblemCollector::default();
    check(&mut Checker { scene, offsets: None, findings: &mut findings }, project);
    findings.locate("")
}

pub(super) fn check(checker: &mut Checker, project: Option<&Project>) {
    for (slot, problem) in unlisted_models(checker.scene, project) {
        checker.report(Site::Entity(slot, &["components", "MeshRenderer", "mesh", "id"]), problem);
    }
    check_texture_sets(checker, project);
    sky_image::check(checker, project);
    check_cutters(checker);
    game_components::check(checker, project);
    if let Some(project) = project {
        check_model_files(checker, project);
        if project.file().is_from_original_engine() {
            check_inheritance(checker);
        }
    }
}

/// An error for each entity whose model the catalog lacks. A game does not start on a level that has any.
pub fn unlisted_models(scene: &Scene, project: Option<&Project>) -> Vec<(Slot, Problem)> {
    let entries = project.map(|project| project.catalog().assets.as_slice()).unwrap_or_default();
    let listed: HashSet<_> = entries.iter().map(|entry| entry.id).collect();
    let mut problems = Vec::new();
    for (slot, model) in models(scene).filter(|(_, model)| !listed.contains(&model.id)) {
        let name = quoted(&model.name);
        let id = model.id;
        let problem = match project {
            Some(_) => Problem::error(format!("the model {name} ({id}) is not in the project's catalog"))
                .with_help("import the model and choose it for this entity, or restore the catalog"),
            None => Problem::error(format!("the model {name} ({id}) needs a catalog, and the level is in no project"))
                .with_help("put the level in the project that the model was imported into"),
        };
        let entity = scene.occupied_slot(slot);
        problems.push((slot, problem.about(entity.uuid(), entity.name())));
    }
    problems
}

fn models(scene: &Scene) -> impl Iterator<Item = (Slot, &AssetMesh)> {
    scene.column::<MeshRenderer>().filter_map(|(slot, renderer)| match &renderer.mesh {
        Mesh::Asset(model) => Some((slot, model)),
        _ => None,
    })
}

/// Warns once of each model that the catalog lists but whose file is missing.
fn check_model_files(checker: &mut Checker, project: &Project) {
    let mut seen = HashSet::default();
    for (slot, model) in models(checker.scene).filter(|(_, model)| seen.insert(model.id)) {
        let Some(path) = project.catalog().get(model.id).map(|entry| project.model_path(entry)) else { continue };
        if !path.is_file() {
            let message = format!("the file of the model {} is missing; a box stands in for it", quoted(&model.name));
            let problem = Problem::warning(message).with_help(format!("put it back at {}", printable_path(&path)));
            checker.report(Site::Entity(slot, &["components", "MeshRenderer", "mesh", "id"]), problem);
        }
    }
}

/// Warns once of each texture set that a material names but the project lacks.
fn check_texture_sets(checker: &mut Checker, project: Option<&Project>) {
    let scene = checker.scene;
    // Each material comes with its index in a block's `materials`, if that is where it is.
    let on_meshes =
        scene.column::<MeshRenderer>().map(|(slot, it)| (slot, ComponentKind::MeshRenderer, None, &it.material));
    let on_blocks = scene.column::<ParametricBlock>().flat_map(|(slot, block)| {
        let on_faces = block.materials.iter().enumerate().map(|(index, material)| (Some(index), material));
        let materials = std::iter::once((None, &block.material)).chain(on_faces);
        materials.map(move |(index, material)| (slot, ComponentKind::ParametricBlock, index, material))
    });
    let present = project.map(Project::texture_sets).unwrap_or_default();
    let mut seen = HashSet::default();
    for (slot, kind, index, material) in on_meshes.chain(on_blocks) {
        let name = &material.name;
        if material.scheme == MaterialScheme::TextureSet && seen.insert(name) && !present.contains(name) {
            let help = match closest_match(name, present.iter().map(String::as_str)) {
                Some(meant) => format!("did you mean {}?", quoted(meant)),
                None => "put its folder under the project's Content/Materials".to_owned(),
            };
            let problem =
                Problem::warning(format!("the texture set {} is missing; plain grey stands in for it", quoted(name)));
            let problem = problem.with_help(help);
            let index = index.map(|index| index.to_string());
            let path: &[&str] = match &index {
                Some(index) => &["components", kind.name(), "materials", index, "name"],
                None => &["components", kind.name(), "material", "name"],
            };
            checker.report(Site::Entity(slot, path), problem);
        }
    }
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
