//! Creates a new project, with a starter level.

use std::path::Path;

use glam::{DQuat, DVec3, dvec3};

use crate::authoring::git::ATTRIBUTES;
use crate::content::project::{PROJECT_EXTENSION, Project, ProjectFile, ProjectSettings, relative_path};
use crate::format::problem::{Problem, Problems};
use crate::level::component::{
    ComponentKind, Light, Material, Mesh, MeshRenderer, ParametricBlock, PointLight, Transform,
};
use crate::level::document::LevelDocument;
use crate::level::edit::Edit;
use crate::level::entity::Entity;
use crate::save::{Expected, SaveRequest, add_missing_lines};
use crate::world::SceneWorld;

const IGNORED: [&str; 2] = ["Saved/", "Intermediate/"];
const CONTENT_FOLDERS: [&str; 3] = ["Levels", "Materials", "Meshes"];

impl Project {
    /// Makes a project, named after its folder, with a lit starter level, a `.gitignore` and a `.gitattributes`.
    ///
    /// The folder must be new, or hold only hidden files such as `.git`.
    pub fn create(folder: impl AsRef<Path>) -> Result<Self, Problems> {
        let folder = folder.as_ref();
        let failed = |cause| Problem::error(format!("cannot make a project here: {cause}")).in_file(folder);
        std::fs::create_dir_all(folder).map_err(failed)?;
        let mut entries = std::fs::read_dir(folder).map_err(failed)?.flatten();
        if entries.any(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")) {
            let problem = Problem::error("this folder is not empty").with_help("name a new or an empty folder");
            return Err(problem.in_file(folder).into());
        }
        let absolute_path = folder.canonicalize().map_err(failed)?;
        let name = absolute_path.file_name().unwrap_or("Untitled".as_ref());
        let file = ProjectFile::new(&name.to_string_lossy());

        for content in CONTENT_FOLDERS {
            std::fs::create_dir_all(folder.join(&file.content_directory).join(content)).map_err(failed)?;
        }
        add_missing_lines(&folder.join(".gitignore"), &IGNORED)?;
        add_missing_lines(&folder.join(".gitattributes"), &ATTRIBUTES)?;
        // The project file comes last, so that there is never one without its level.
        let path = folder.join(name).with_added_extension(PROJECT_EXTENSION);
        for (path, bytes) in [
            (&relative_path::resolve(folder, &file.startup_level), starter_level().to_bytes()),
            (&relative_path::resolve(folder, &file.settings), ProjectSettings::default().to_bytes()),
            (&path, file.to_bytes()),
        ] {
            SaveRequest { expected: Expected::Nothing, ..SaveRequest::file(path, &bytes) }.run()?;
        }
        Self::open(path)
    }
}

/// The lit template, with a few entities that demonstrate blocks, meshes and lights.
fn starter_level() -> LevelDocument {
    let surface = |[red, green, blue]: [f32; 3], metallic, roughness| Material {
        base_color: [red, green, blue, 1.0],
        metallic,
        roughness,
        ..Material::default()
    };
    let block = |name: &str, center: DVec3, yaw_deg: f64, size_m: DVec3, color| {
        let transform = Transform::at(center).rotated(DQuat::from_rotation_y(yaw_deg.to_radians()));
        let material = surface(color, 0.0, 0.7);
        Entity::new(name).with(transform).with(ParametricBlock {
            size_m,
            bevel_m: 0.04,
            material,
            ..Default::default()
        })
    };
    let ball = MeshRenderer { material: surface([0.95, 0.75, 0.4], 1.0, 0.25), ..MeshRenderer::new(Mesh::sphere(0.8)) };
    let PointLight(default_light) = PointLight::default();
    let lamp = PointLight(Light { color: [1.0, 0.7, 0.4], intensity: 4.0, ..default_light });
    let props = [
        block("Platform", dvec3(0.0, 0.15, 0.0), 0.0, dvec3(7.0, 0.3, 4.5), [0.6, 0.58, 0.54]),
        block("Wall", dvec3(-1.0, 1.7, -1.9), 0.0, dvec3(4.6, 2.8, 0.3), [0.16, 0.33, 0.42]),
        block("Crate", dvec3(-1.7, 0.9, 0.3), 25.0, DVec3::splat(1.2), [0.62, 0.22, 0.11]),
        Entity::new("Ball").with(Transform::at(dvec3(1.4, 1.1, 0.4))).with(ball),
        Entity::new("Lamp").with(Transform::at(dvec3(-0.4, 2.4, -0.7))).with(lamp),
    ];
    let mut world = SceneWorld::from_document(&LevelDocument::lit("Main"));
    let daylight = Edit::set_field(world.settings().entity, ComponentKind::WorldSettings, "intensity", 0.6);
    world.apply("Furnish", props.map(Edit::Create).into_iter().chain([daylight])).expect("the starter level is valid");
    world.to_document()
}
