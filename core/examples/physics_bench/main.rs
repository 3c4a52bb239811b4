//! Times physics on one of three scenes, or a game's queries, and prints the figures as a line of JSON.
//!
//! ```sh
//! cargo run --release -p jarvig_core --example physics_bench -- pile
//! ```
//!
//! `samples/benchmarks/compare-physics` runs it beside Godot. A step's time is that of a whole tick, with the game's
//! own code.

mod queries;

use std::time::Instant;

use clap::{Parser, ValueEnum};
use jarvig_core::component::{
    Collider, Mesh, MeshRenderer, ParametricBlock, PlayerStart, RigidBody, Transform, Walker,
};
use jarvig_core::glam::{DQuat, DVec2, DVec3, Vec3Swizzles, dvec3};
use jarvig_core::serde_json::{Value, json};
use jarvig_core::{
    Edit, Entity, EntityHandle, FIXED_STEP, Filter, Game, GameApplication, GameError, Input, Join, LevelDocument,
    NoGame, PawnKind, Pose, RuntimeWorld, SceneWorld, Volume,
};

const STEPS: usize = 600;
const WALKERS: usize = 500;
const SPEED: f64 = 4.0;

#[derive(Parser)]
struct Arguments {
    scene: Scene,
}

#[derive(Clone, Copy, ValueEnum)]
enum Scene {
    /// 4,000 boxes drop into 400 columns
    Pile,
    /// 500 walkers go in circles among 10,000 boxes
    Crowd,
    /// The first step of one player among 100,000 boxes
    Static,
    /// Rays, sweeps, overlaps and names among 100,000 boxes that move, come and go, beside a fresh world
    Queries,
}

fn main() -> Result<(), GameError> {
    let (scene, mut figures) = match Arguments::parse().scene {
        Scene::Pile => ("pile", pile()?),
        Scene::Crowd => ("crowd", crowd()?),
        Scene::Static => ("static", first_step()?),
        Scene::Queries => ("queries", queries::figures()?),
    };
    figures["scene"] = scene.into();
    figures["threads"] = rayon::current_num_threads().into();
    println!("{figures}");
    Ok(())
}

fn pile() -> Result<Value, GameError> {
    let mut body = RigidBody::default();
    (body.linear_damping, body.angular_damping) = (0.0, 0.0);
    let layer = |j: i32| grid(20, 20, 1.1).map(move |at| at.with_y(1.1 * f64::from(j + 1)));
    let boxes = (0..10).flat_map(layer).map(|at| cube(at).with(body.clone()));
    let mut app = started(NoGame, level(boxes.chain([floor()]))?)?;
    let laps: Vec<f64> = (0..STEPS).map(|_| timed_step(&mut app)).collect();

    let bodies = || running(&app).with::<RigidBody>();
    let mut figures = times(&laps);
    figures["mean_height_m"] = mean(bodies().map(|(entity, _)| entity.pose().position.y)).into();
    // Only a body that sleeps has no velocity at all.
    figures["asleep"] = bodies().filter(|(_, body)| body.velocity == DVec3::ZERO).count().into();
    Ok(figures)
}

/// Steers each walker round a circle of its own. One that a box deflects does not steer back.
#[derive(Default)]
struct Circling {
    walkers: Vec<EntityHandle>,
}

impl Game for Circling {
    fn start(&mut self, world: &mut RuntimeWorld) -> Result<(), GameError> {
        self.walkers = world.with::<Walker>().map(|(entity, _)| entity.handle()).collect();
        Ok(())
    }

    fn step(&mut self, world: &mut RuntimeWorld) {
        for (number, &walker) in self.walkers.iter().enumerate() {
            let (sin, cos) = (SPEED * world.tick() as f64 / (60.0 * circle_radius(number))).sin_cos();
            let steer = |it: &mut Walker| it.wish_velocity = dvec3(-sin, 0.0, cos) * SPEED;
            world.update(walker, steer).expect("no walker is destroyed");
        }
    }
}

fn circle_radius(walker: usize) -> f64 {
    (2 + walker % 5) as f64
}

fn crowd() -> Result<Value, GameError> {
    let mut ignores_walkers = Collider::default();
    (ignores_walkers.layer, ignores_walkers.mask) = (2, 1);
    let walkers = (0..WALKERS).map(|n| {
        let feet = dvec3(16.0 * (n % 25) as f64 - 192.0 + circle_radius(n), 0.1, 16.0 * (n / 25) as f64 - 152.0);
        Entity::new("Walker").with(Transform::at(feet)).with(Walker::default()).with(ignores_walkers.clone())
    });
    let entities = grid(100, 100, 4.0).map(cube).chain([floor()]).chain(walkers);
    let mut app = started(Circling::default(), level(entities)?)?;

    let feet = |world: &RuntimeWorld| -> Vec<DVec3> { world.with::<Walker>().map(|it| it.0.pose().position).collect() };
    let mut laps = Vec::new();
    let mut walked = 0.0;
    for _ in 0..STEPS {
        let before = feet(running(&app));
        laps.push(timed_step(&mut app));
        walked += before.iter().zip(feet(running(&app))).map(|(from, to)| from.xz().distance(to.xz())).sum::<f64>();
    }

    let walkers = || running(&app).with::<Walker>();
    let mut figures = times(&laps);
    let centres = walkers().map(|(entity, walker)| entity.pose().position.y + walker.height_m / 2.0);
    figures["mean_height_m"] = mean(centres).into();
    figures["mean_walked_m"] = (walked / WALKERS as f64).into();
    figures["grounded"] = walkers().filter(|(_, walker)| walker.grounded).count().into();
    Ok(figures)
}

fn first_step() -> Result<Value, GameError> {
    let centres = || grid(400, 250, 4.0);
    let on_a_box = Entity::new("Start").with(Transform::at(dvec3(2.0, 1.0, 2.0))).with(PlayerStart::default());
    let parsed = LevelDocument::parse(&level(centres().map(cube).chain([on_a_box]))?.to_bytes())?;

    let start = Instant::now();
    let mut app = started(NoGame, parsed)?;
    let world = app.world_mut().ok_or("the game has ended")?;
    let player = world.join(Join::default().pawn(PawnKind::Walk))?;
    world.set_input(player, Input::default().with("Move", DVec2::Y))?;
    app.tick(FIXED_STEP);
    let first_step_ms = start.elapsed().as_secs_f64() * 1000.0;

    let world = app.world_mut().ok_or("the game has ended")?;
    let grounded = world.with::<Walker>().filter(|(_, walker)| walker.grounded).count();
    // From below, where the pawn is not in the way.
    let is_hit = |&centre: &DVec3| {
        let from = Pose::new(centre - DVec3::Y, DQuat::IDENTITY);
        let hit = world.sweep(Volume::Sphere { radius: 0.1 }, from, DVec3::Y, Filter::default());
        hit.and_then(|hit| world.entity(hit.handle)).is_some_and(|entity| entity.pose().position == centre)
    };
    let hits = centres().filter(is_hit).count();
    Ok(json!({ "first_step_ms": first_step_ms, "boxes_hit_by_sweeps": hits, "grounded": grounded }))
}

/// The centres of boxes that stand on the floor, in a grid around the origin.
fn grid(columns: u32, rows: u32, spacing_m: f64) -> impl Iterator<Item = DVec3> {
    let offset = move |index: u32, count: u32| spacing_m * (f64::from(index) - f64::from(count - 1) / 2.0);
    (0..columns).flat_map(move |i| (0..rows).map(move |k| dvec3(offset(i, columns), 0.5, offset(k, rows))))
}

fn cube(centre: DVec3) -> Entity {
    Entity::new("Box").with(Transform::at(centre)).with(MeshRenderer::new(Mesh::cube(1.0)))
}

fn floor() -> Entity {
    let mut slab = ParametricBlock::default();
    slab.size_m = dvec3(500.0, 1.0, 500.0);
    Entity::new("Floor").with(Transform::at(dvec3(0.0, -0.5, 0.0))).with(slab)
}

fn level(entities: impl Iterator<Item = Entity>) -> Result<LevelDocument, GameError> {
    let mut world = SceneWorld::from_document(&LevelDocument::new("Benchmark"));
    world.apply("Build", entities.map(Edit::Create))?;
    Ok(world.to_document().with_derived_uuids("physics benchmark"))
}

fn started<G: Game>(game: G, level: LevelDocument) -> Result<GameApplication<G>, GameError> {
    let mut app = GameApplication::new(game);
    app.load(level)?;
    app.start()?;
    Ok(app)
}

fn running<G: Game>(app: &GameApplication<G>) -> &RuntimeWorld {
    app.world().expect("nothing ends the game")
}

/// The milliseconds that one step takes.
fn timed_step<G: Game>(app: &mut GameApplication<G>) -> f64 {
    let start = Instant::now();
    assert_eq!(app.tick(FIXED_STEP), 1);
    start.elapsed().as_secs_f64() * 1000.0
}

fn times(laps: &[f64]) -> Value {
    json!({
        "median_ms": percentile(laps, 0.5),
        "p99_ms": percentile(laps, 0.99),
        "first_120_median_ms": percentile(&laps[..120], 0.5),
    })
}

/// By nearest rank.
fn percentile(laps: &[f64], fraction: f64) -> f64 {
    let mut sorted = laps.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[(fraction * laps.len() as f64).ceil() as usize - 1]
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.collect();
    values.iter().sum::<f64>() / values.len() as f64
}
