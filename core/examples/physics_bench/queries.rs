//! Times a game's queries after its world has changed, beside a fresh world of the same entities.
//!
//! All times are the process's CPU time.

use std::hint::black_box;

use cpu_time::ProcessTime;
use jarvig_core::component::Transform;
use jarvig_core::glam::{DQuat, DVec3, dvec3};
use jarvig_core::serde_json::{Value, json};
use jarvig_core::{EditError, Entity, EntityHandle, EntityRef, Filter, GameError, Pose, Ray, RuntimeWorld, Volume};

use super::{cube, level, percentile};

const BOXES: usize = 100_000;
/// Each box has 9 square metres.
const SIDE_M: f64 = 950.0;
const QUERIES: usize = 10_000;
const ROUNDS: usize = 9;
const BALL: Volume = Volume::Sphere { radius: 0.3 };

/// Makes one query about a ray, and returns how much it found.
type Query = fn(&mut RuntimeWorld, Ray) -> usize;

const KINDS: [(&str, Query); 4] = [
    ("ray", |world, ray| world.raycast(ray).into_iter().count()),
    ("sweep", |world, ray| {
        world.sweep(BALL, start_of(ray), ray.direction * 10.0, Filter::default()).into_iter().count()
    }),
    ("overlap", |world, ray| world.overlap(BALL, start_of(ray), Filter::default()).len()),
    ("named", |world, _| world.named("Door").count() + world.named("Box").take(1).count()),
];

/// What a game does in each step.
#[derive(Clone, Copy)]
enum Deed {
    /// This many boxes walk at 5 m/s.
    Walk(usize),
    /// This many jump to anywhere.
    Teleport(usize),
    Spawn(usize),
    /// This many of the oldest are destroyed, and as many are spawned.
    Replace(usize),
}

/// A name, how many boxes are chained below each root, what happens in a step, and how many steps.
const HISTORIES: [(&str, usize, Deed, usize); 7] = [
    ("few_walk", 0, Deed::Walk(BOXES / 100), 3600),
    ("all_walk", 0, Deed::Walk(BOXES), 120),
    ("few_teleport", 0, Deed::Teleport(BOXES / 100), 120),
    ("all_teleport", 0, Deed::Teleport(BOXES), 10),
    ("spawn", 0, Deed::Spawn(BOXES / 100), 24),
    ("replace", 0, Deed::Replace(BOXES / 100), 300),
    ("chains_walk", 999, Deed::Walk(1), 120),
];

pub fn figures() -> Result<Value, GameError> {
    let mut figures = json!({});
    for (name, below, deed, steps) in HISTORIES {
        let mut field = Field::new(below)?;
        let mut upkeep = [Vec::new(), Vec::new()];
        for _ in 0..steps {
            field.world.finish_step();
            field.act(deed)?;
            // The first query after a change brings its index up to date.
            for (laps, (_, query)) in upkeep.iter_mut().zip(KINDS) {
                laps.push(time_ms(&mut field.world, query, &[any_ray(&mut field.rng)]).0);
            }
        }
        // Sweeps have ended the step's moves, and a ray should meet one that is still pending.
        field.act(Deed::Walk(1))?;
        figures[name] = compare(&mut field)?;
        figures[name]["ray"]["upkeep_ms"] = percentile(&upkeep[0], 0.5).into();
        figures[name]["sweep"]["upkeep_ms"] = percentile(&upkeep[1], 0.5).into();
    }
    Ok(figures)
}

/// The microseconds that each kind of query takes in the field's world and in a fresh one. The two take turns.
fn compare(field: &mut Field) -> Result<Value, GameError> {
    let boxes = field.world.entities().filter(|entity| entity.uuid() != field.world.settings().entity);
    let mut fresh = level(boxes.map(EntityRef::to_entity))?.instantiate();
    let rays: Vec<Ray> = (0..QUERIES).map(|_| any_ray(&mut field.rng)).collect();
    let mut figures = json!({});
    for (kind, query) in KINDS {
        let mut laps = [Vec::new(), Vec::new()];
        for _ in 0..ROUNDS {
            let [used, fresh] = [&mut field.world, &mut fresh].map(|world| time_ms(world, query, &rays));
            assert_eq!(used.1, fresh.1, "both worlds must find the same");
            laps[0].push(used.0);
            laps[1].push(fresh.0);
        }
        let [used_us, fresh_us] = laps.map(|laps| percentile(&laps, 0.5) * 1000.0 / QUERIES as f64);
        figures[kind] = json!({ "us": used_us, "fresh_us": fresh_us, "ratio": used_us / fresh_us });
    }
    Ok(figures)
}

/// Also returns how much the queries found.
fn time_ms(world: &mut RuntimeWorld, query: Query, rays: &[Ray]) -> (f64, usize) {
    let start = ProcessTime::now();
    let found = rays.iter().map(|&ray| black_box(query(world, ray))).sum();
    (start.elapsed().as_secs_f64() * 1000.0, found)
}

struct Field {
    world: RuntimeWorld,
    /// The oldest first.
    roots: Vec<EntityHandle>,
    rng: fastrand::Rng,
}

impl Field {
    fn new(below_each_root: usize) -> Result<Self, GameError> {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut above = None;
        let boxes = (0..BOXES).map(|number| {
            let place = any_place(&mut rng);
            let mut entity = cube(place);
            if let Some((parent, parents_place)) = above.filter(|_| number % (below_each_root + 1) != 0) {
                entity = cube(place - parents_place).child_of(parent);
            }
            above = Some((entity.uuid, place));
            entity
        });
        let world = level(boxes.chain([Entity::new("Door")]))?.instantiate();
        let roots = world.named("Box").filter(|it| it.parent().is_none()).map(EntityRef::handle).collect();
        Ok(Self { world, roots, rng })
    }

    fn act(&mut self, deed: Deed) -> Result<(), EditError> {
        match deed {
            Deed::Walk(count) => self.world.move_many(&self.roots[..count], |number, _, pose| {
                let (sin, cos) = (number as f64).sin_cos();
                let place = pose.position + dvec3(cos, 0.0, sin) * 5.0 / 60.0;
                pose.position = place.rem_euclid(DVec3::splat(SIDE_M));
            }),
            Deed::Teleport(count) => self.roots[..count].iter().try_for_each(|&root| {
                self.world.update(root, |it: &mut Transform| it.translation = any_place(&mut self.rng))
            }),
            Deed::Spawn(count) => (0..count).try_for_each(|_| {
                self.roots.push(self.world.spawn(cube(any_place(&mut self.rng)))?);
                Ok(())
            }),
            Deed::Replace(count) => {
                self.roots.drain(..count).try_for_each(|root| self.world.destroy(root))?;
                self.act(Deed::Spawn(count))
            }
        }
    }
}

fn any_place(rng: &mut fastrand::Rng) -> DVec3 {
    dvec3(rng.f64() * SIDE_M, 0.5, rng.f64() * SIDE_M)
}

fn any_ray(rng: &mut fastrand::Rng) -> Ray {
    let (sin, cos) = (rng.f64() * std::f64::consts::TAU).sin_cos();
    Ray::new(any_place(rng), dvec3(cos, 0.0, sin)).within(50.0)
}

fn start_of(ray: Ray) -> Pose {
    Pose::new(ray.origin, DQuat::IDENTITY)
}
