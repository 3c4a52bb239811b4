//! Times a flight over the largest legal terrain with Einstein detail on, and then a brush stroke on it. With
//! `--plants`, a forest covers it.
//!
//! The last line of output is one JSON object.

use std::error::Error;
use std::path::PathBuf;
use std::time::Instant;

use clap::Parser;
use jarvig_core::component::{DirectionalLight, Mesh, Scatter, Terrain, Transform};
use jarvig_core::glam::{DQuat, DVec2, DVec3, EulerRot, Vec3Swizzles, dvec2, dvec3};
use jarvig_core::internal::residency::ResourceClass;
use jarvig_core::internal::terrain::Grid;
use jarvig_core::limits::TERRAIN_CELLS;
use jarvig_core::terrain::{Brush, BrushKind};
use jarvig_core::{Edit, Entity, EntityUuid, Pose, Ray, SceneWorld};
use jarvig_render::{DeviceOptions, Frame, Renderer, Viewpoint};
use serde_json::{Value, json};

const STEP_SECONDS: f64 = 1.0 / 60.0;
const CIRCUIT_RADIUS_M: f64 = 600.0;
const ALTITUDE_M: f64 = 3.0;

#[derive(Parser)]
struct Arguments {
    /// The picture's height in pixels; it is 16:9
    #[arg(long, default_value_t = 1080)]
    height: u32,
    /// How long to fly
    #[arg(long, default_value_t = 10.0)]
    seconds: f64,
    /// How fast to fly, in metres a second
    #[arg(long, default_value_t = 20.0)]
    speed: f64,
    /// How many steps each brush takes
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..))]
    steps: u32,
    /// How many plants to scatter over it, all within view
    #[arg(long, default_value_t = 0)]
    plants: u32,
    /// Where to write the flight's last frame
    #[arg(short, long)]
    output: Option<PathBuf>,
}

struct Bench {
    renderer: Renderer,
    world: SceneWorld,
    ground: EntityUuid,
    size: [u32; 2],
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Arguments::parse();
    let sun = Transform::default().rotated(DQuat::from_euler(EulerRot::YXZ, 1.0, -0.5, 0.0));
    let entities =
        [Entity::new("Ground").with(mountains()), Entity::new("Sun").with(sun).with(DirectionalLight::default())];
    let mut world = SceneWorld::new_session();
    let ground = world.apply("Create", entities.map(Edit::Create))?[0];
    if arguments.plants > 0 {
        world.apply("Create", [Edit::Create(Entity::new("Forest").with(forest(arguments.plants)).child_of(ground))])?;
    }
    let size = [arguments.height * 16 / 9, arguments.height];
    let mut bench = Bench { renderer: Renderer::new(&DeviceOptions::default())?, world, ground, size };

    let mut report = json!({ "device": bench.renderer.device_name(), "size": size, "flight": bench.fly(arguments.seconds, arguments.speed)? });
    if let Some(path) = &arguments.output {
        bench.renderer.read_picture()?.save_png(path)?;
    }
    let largest = *Brush::radius_range(bench.terrain()).end();
    for (name, kind, radius_m) in [
        ("raise", BrushKind::Raise, 16.0),
        ("raise", BrushKind::Raise, largest),
        ("smooth", BrushKind::Smooth, largest),
    ] {
        report[format!("{name}_{radius_m}_m")] = bench.stroke(Brush::new(kind, radius_m), arguments.steps)?;
    }
    println!("{report}");
    Ok(())
}

/// Crossed waves from a kilometre down to a few metres, so that every level of detail has work to do.
fn mountains() -> Terrain {
    let mut terrain = Terrain::flat([TERRAIN_CELLS; 2], 1.0);
    let waves: Vec<_> =
        (0..16).map(|wave| (DVec2::from_angle(2.4 * f64::from(wave)), 160.0 * 0.7f64.powi(wave))).collect();
    let height =
        |at: DVec2| waves.iter().map(|&(along, length)| 0.11 * length * (at.dot(along) / length).sin()).sum::<f64>();
    terrain.heights = Grid::of(&terrain).all().iter().map(|sample| height(sample.as_dvec2()) as f32).collect();
    terrain.einstein = true;
    terrain
}

fn forest(plants: u32) -> Scatter {
    let mut forest = Scatter::of_mesh(Mesh::Cone(Default::default()));
    forest.spacing_m = f64::from(TERRAIN_CELLS) / f64::from(plants).sqrt();
    forest.scale = [1.0, 2.0];
    forest.sink_m = -0.4;
    forest.view_distance_m = 1e5;
    forest
}

impl Bench {
    fn terrain(&self) -> &Terrain {
        self.world.entity(self.ground).and_then(|ground| ground.get()).expect("the terrain is never deleted")
    }

    fn frame_over(&self, point: DVec2, altitude: f64, pitch: f64) -> Frame {
        let position = dvec3(point.x, self.terrain().height_at(point).unwrap_or(0.0) + altitude, point.y);
        Frame::new(Viewpoint::perspective(Pose::new(position, DQuat::from_rotation_x(pitch)), 60.0, 0.1), self.size)
    }

    /// Drawing waits for the frame before last, so the gaps between calls are those between the GPU's completions.
    fn fly(&mut self, seconds: f64, speed: f64) -> Result<Value, Box<dyn Error>> {
        let path = |elapsed: f64| DVec2::from_angle(-elapsed * speed / CIRCUIT_RADIUS_M) * CIRCUIT_RADIUS_M;
        let loading = Instant::now();
        self.renderer.render_settled(&self.world.extract(), &self.frame_over(path(0.0), ALTITUDE_M, -0.2))?;
        let first_picture_s = loading.elapsed().as_secs_f64();
        let (uploads, started) = (self.renderer.stats().mesh_uploads, Instant::now());
        let (mut times, mut relief_chunks, mut last) = (Vec::new(), Vec::new(), started);
        while times.is_empty() || started.elapsed().as_secs_f64() < seconds {
            let frame = self.frame_over(path(started.elapsed().as_secs_f64()), ALTITUDE_M, -0.2);
            self.renderer.render(&self.world.extract(), &frame)?;
            times.push(std::mem::replace(&mut last, Instant::now()).elapsed().as_secs_f64() * 1000.0);
            relief_chunks.push(self.renderer.resource_count(ResourceClass::EinsteinChunks));
        }
        let (stats, mut report) = (self.renderer.stats(), summary(times));
        report["first_picture_s"] = first_picture_s.into();
        report["instances"] = stats.instances.into();
        report["frames"] = relief_chunks.len().into();
        report["chunks_uploaded"] = (stats.mesh_uploads - uploads).into();
        report["fewest_relief_chunks"] = relief_chunks.iter().min().copied().into();
        report["most_relief_chunks"] = relief_chunks.iter().max().copied().into();
        report["triangles_drawn"] = stats.triangles_drawn.into();
        report["resident_bytes"] = stats.resident_bytes.into();
        Ok(report)
    }

    /// A step is all that the editor's thread does for the brush: the ray, the edit, and recording the next frame.
    fn stroke(&mut self, brush: Brush, steps: u32) -> Result<Value, Box<dyn Error>> {
        let frame = self.frame_over(dvec2(0.0, brush.radius_m * 2.0), brush.radius_m * 2.0, -0.8);
        self.renderer.render_settled(&self.world.extract(), &frame)?;
        let mut times = Vec::new();
        self.world.begin("Stroke");
        for step in 0..steps {
            self.renderer.wait_for_frames(0)?;
            let started = Instant::now();
            let (eye, target) =
                (frame.viewpoint.pose.position, DVec3::X * f64::from(step % 100) * brush.radius_m * 0.01);
            let ray = Ray::new(eye, target.with_y(-20.0) - eye);
            let hit =
                self.world.raycast_where(ray, |it| it.uuid() == self.ground).ok_or("the brush missed the ground")?;
            let mut terrain = self.terrain().clone();
            brush.apply(&mut terrain, hit.position.xz(), STEP_SECONDS);
            self.world.apply("Stroke", [Edit::SetComponent(self.ground, terrain.into())])?;
            self.renderer.render(&self.world.extract(), &frame)?;
            times.push(started.elapsed().as_secs_f64() * 1000.0);
        }
        self.world.cancel();
        Ok(summary(times))
    }
}

fn summary(mut times_ms: Vec<f64>) -> Value {
    times_ms.sort_by(f64::total_cmp);
    let at = |share: f64| (times_ms[(times_ms.len() as f64 * share).ceil() as usize - 1] * 1000.0).round() / 1000.0;
    json!({ "median_ms": at(0.5), "p99_ms": at(0.99), "max_ms": at(1.0) })
}
