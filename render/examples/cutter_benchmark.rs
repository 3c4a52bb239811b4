//! Times the CPU's work for a frame in which a cutter is dragged: the edit, the cut and extraction, preparing the new
//! mesh, and recording the frame.
//!
//! The last line of output is one JSON object.

use std::error::Error;
use std::f64::consts::FRAC_PI_2;
use std::time::Instant;

use clap::Parser;
use jarvig_core::component::{Cutter, Mesh, MeshRenderer, ParametricBlock, Transform};
use jarvig_core::glam::{DQuat, DVec3, dvec3};
use jarvig_core::{Edit, Entity, EntityUuid, Pose, SceneWorld};
use jarvig_render::{DeviceOptions, Frame, Renderer, Viewpoint};
use serde_json::{Value, json};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[derive(Parser)]
struct Arguments {
    /// How many frames each drag takes
    #[arg(long, default_value_t = 600, value_parser = clap::value_parser!(u32).range(1..))]
    steps: u32,
}

fn main() -> Result<()> {
    let steps = Arguments::parse().steps;
    let mut renderer = Renderer::new(&DeviceOptions::default())?;
    let mut report = json!({ "device": renderer.device_name() });
    report["twenty_windows"] = drag(&mut renderer, wall_with(window), steps)?;
    report["twenty_portholes"] = drag(&mut renderer, wall_with(porthole), steps)?;
    report["thousand_walls"] = drag(&mut renderer, street(), steps)?;
    println!("{report}");
    Ok(())
}

fn block(center: DVec3, size_m: DVec3) -> Entity {
    let mut block = ParametricBlock::default();
    block.size_m = size_m;
    Entity::new("Block").with(Transform::at(center)).with(block)
}

fn window(center: DVec3) -> Entity {
    block(center, dvec3(1.0, 1.25, 0.25)).with(Cutter::default())
}

fn porthole(center: DVec3) -> Entity {
    let along_z = Transform::at(center).rotated(DQuat::from_rotation_x(FRAC_PI_2));
    let cylinder = MeshRenderer::new(Mesh::cylinder(dvec3(1.0, 0.25, 1.0)));
    Entity::new("Porthole").with(along_z).with(cylinder).with(Cutter::default())
}

/// A wall with two rows of ten cutters.
fn wall_with(cutter: fn(DVec3) -> Entity) -> Vec<Entity> {
    let wall = block(DVec3::ZERO, dvec3(22.0, 6.0, 0.25));
    let uuid = wall.uuid;
    let place = |index: u32| dvec3(f64::from(index % 10) * 2.0 - 9.0, f64::from(index / 10) * 3.0 - 1.5, 0.0);
    [wall].into_iter().chain((0..20).map(|index| cutter(place(index)).child_of(uuid))).collect()
}

/// One group of 1,000 walls and 200 windows.
fn street() -> Vec<Entity> {
    let group = Entity::new("Street");
    let uuid = group.uuid;
    let place = |index: u32| dvec3(f64::from(index % 40) * 4.0, 0.0, f64::from(index / 40) * -3.0);
    let walls = (0..1000).map(|index| block(place(index), dvec3(4.0, 3.0, 0.25)));
    let windows = (0..200).map(|index| window(place(5 * index) + DVec3::Y * 0.001 * f64::from(index)));
    [group].into_iter().chain(walls.chain(windows).map(|member| member.child_of(uuid))).collect()
}

/// Drags the last entity to and fro, across its neighbours and the wall's edges. No frame repeats an earlier cut.
fn drag(renderer: &mut Renderer, entities: Vec<Entity>, steps: u32) -> Result<Value> {
    let mut world = SceneWorld::new_session();
    let created = world.apply("Build", entities.into_iter().map(Edit::Create))?;
    let cutter: EntityUuid = *created.last().ok_or("the level is empty")?;
    let start = world.entity(cutter).ok_or("the cutter is missing")?.pose();
    // The picture is small, because the GPU's time is not measured.
    let frame = Frame::new(Viewpoint::perspective(Pose::new(DVec3::Z * 20.0, DQuat::IDENTITY), 60.0, 0.1), [160, 90]);
    let started = Instant::now();
    let snapshot = world.extract();
    let first_extraction_ms = milliseconds_since(started);
    renderer.render_settled(&snapshot, &frame)?;
    drop(snapshot);

    let uploads = renderer.stats().mesh_uploads;
    let mut cut_times = Vec::new();
    let mut frame_times = Vec::new();
    world.begin("Drag");
    for step in (1..=steps).map(f64::from) {
        renderer.wait_for_frames(0)?;
        let offset = dvec3(5.0 * (step * 0.031).cos() - 4.0, 1.4 * (step * 0.047).sin(), 0.0);
        let started = Instant::now();
        world.apply("Drag", [Edit::SetPose(cutter, Pose { position: start.position + offset, ..start })])?;
        let snapshot = world.extract();
        cut_times.push(milliseconds_since(started));
        renderer.render(&snapshot, &frame)?;
        frame_times.push(milliseconds_since(started));
    }
    renderer.wait_for_frames(0)?;
    Ok(json!({
        "first_extraction_ms": first_extraction_ms,
        "edit_and_cut": summary(cut_times),
        "whole_frame": summary(frame_times),
        "meshes_uploaded": renderer.stats().mesh_uploads - uploads,
    }))
}

fn milliseconds_since(start: Instant) -> f64 {
    start.elapsed().as_micros() as f64 / 1000.0
}

fn summary(mut times_ms: Vec<f64>) -> Value {
    times_ms.sort_by(f64::total_cmp);
    let at = |share: f64| times_ms[(times_ms.len() as f64 * share).ceil() as usize - 1];
    json!({ "median_ms": at(0.5), "p99_ms": at(0.99), "max_ms": at(1.0) })
}
