//! Times updating many instances of a prefab, from noticing that its file changed to the end of the undo step.
//!
//! The last line of output is one JSON object, with the median of five rounds in milliseconds.

use std::error::Error;
use std::time::Instant;

use clap::Parser;
use jarvig_core::component::{ComponentKind, Mesh, MeshRenderer, PointLight};
use jarvig_core::glam::DVec3;
use jarvig_core::internal::prefab::{Library, Placement, create, place, sync};
use jarvig_core::serde_json::json;
use jarvig_core::{Edit, Entity, EntityUuid, LevelDocument, LevelFile, Project, SceneWorld};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const PREFAB: &str = "Content/Lamp.jarvigprefab";

#[derive(Parser)]
struct Arguments {
    /// How many instances the level has. Each has four entities
    #[arg(long, default_value_t = 10_000)]
    instances: u32,
}

fn main() -> Result<()> {
    let instances = Arguments::parse().instances;
    let folder = tempfile::tempdir()?;
    Project::create(folder.path())?;
    let mut library = Library::new(&Project::open(folder.path())?);
    let mut world = SceneWorld::from_document(&LevelDocument::new("Street"));

    let post = Entity::new("Lamp").with(MeshRenderer::new(Mesh::capsule(0.05, 3.0)));
    let root = post.uuid;
    let part = |name| Entity::new(name).with(MeshRenderer::new(Mesh::sphere(0.2))).child_of(root);
    let bulb = part("Bulb").with(PointLight::default());
    let source = bulb.uuid;
    world.apply("Build", [post, part("Base"), part("Shade"), bulb].map(Edit::Create))?;
    world.apply("Make", create(&world, &[root], &mut library, PREFAB)?.0)?;
    let prefab = library.load(PREFAB)?;
    for index in 1..instances {
        let placement = Placement { offset: DVec3::X * f64::from(index), ..Placement::default() };
        world.apply("Place", place(&world, &prefab, placement)?.0)?;
    }

    let brighten = |round| set_light(source, "intensity", round);
    let field = time_updates(&mut world, &mut library, brighten)?;
    let overrides: Vec<Edit> = world.named("Bulb").map(|bulb| set_light(bulb.uuid(), "range_m", 3)).collect();
    world.apply("Override", overrides)?;
    let overridden = time_updates(&mut world, &mut library, |round| brighten(round + 100))?;
    let added = time_updates(&mut world, &mut library, |_| Edit::Create(part("Hook")))?;
    println!(
        "{}",
        json!({ "instances": instances, "field_ms": field, "overridden_ms": overridden, "new_member_ms": added })
    );
    Ok(())
}

fn set_light(entity: EntityUuid, field: &str, value: u32) -> Edit {
    Edit::set_field(entity, ComponentKind::PointLight, field, value)
}

/// Changes the prefab's file in each round, and times the update of the level.
fn time_updates(world: &mut SceneWorld, library: &mut Library, change: impl Fn(u32) -> Edit) -> Result<f64> {
    let mut times = Vec::new();
    for round in 1..=5 {
        let (mut file, prefab) = LevelFile::open(library.project().resolve(PREFAB))?;
        let mut prefab = SceneWorld::from_document(&prefab);
        prefab.apply("Change", [change(round)])?;
        file.save(&prefab.to_document())?;

        let start = Instant::now();
        library.refresh();
        let synced = sync(world, library);
        let instances = synced.instances;
        world.apply("Sync", synced.edits)?;
        times.push(start.elapsed().as_secs_f64() * 1e3);
        assert_eq!(instances, world.named("Lamp").count(), "every instance must have been updated");
    }
    times.sort_by(f64::total_cmp);
    Ok(times[times.len() / 2])
}
