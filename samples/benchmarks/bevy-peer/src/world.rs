//! Bevy's scene path (`DynamicWorld` and RON) and its headless tick.

use std::any::TypeId;

use bevy::{
    asset::{AssetPath, LoadFromPath, uuid::Uuid},
    ecs::entity::EntityHashMap,
    prelude::*,
    reflect::TypeRegistry,
    transform::systems::StaticTransformOptimizations,
    world_serialization::{DynamicWorld, serde::WorldDeserializer},
};
use serde::{Deserialize, Serialize, de::DeserializeSeed};
use serde_json::{Value, json};

use crate::{
    Movers, Outcome,
    level::{Lamp, Lens, Level, Part, Shape, Surface},
    percentile, timed,
};

const ROUNDS: usize = 5;
/// A tick is too short for five samples to settle.
const TICKS: usize = 201;

#[derive(Clone, Component, Reflect, Serialize, Deserialize)]
#[reflect(Component, Clone, Serialize, Deserialize)]
struct Identity(Uuid);

#[derive(Clone, Component, Reflect, Serialize, Deserialize)]
#[reflect(Component, Clone, Serialize, Deserialize)]
struct Renderer {
    visible: bool,
    cast_shadows: bool,
    receive_shadows: bool,
    mesh: Shape,
    material: Surface,
}

#[derive(Clone, Component, Reflect, Serialize, Deserialize)]
#[reflect(Component, Clone, Serialize, Deserialize)]
enum Light {
    Directional(Lamp),
    Point(Lamp),
    Spot(Lamp),
}

struct NoAssets;

impl LoadFromPath for NoAssets {
    fn load_from_path_erased(&mut self, _: TypeId, path: AssetPath<'static>) -> UntypedHandle {
        unreachable!("no saved component holds a handle, yet {path} was asked for")
    }
}

/// Only authored data is registered, so `GlobalTransform` is not saved.
fn registry() -> TypeRegistry {
    let mut registry = TypeRegistry::new();
    registry.register::<Name>();
    registry.register::<Transform>();
    registry.register::<ChildOf>();
    registry.register::<Children>();
    registry.register::<Identity>();
    registry.register::<Renderer>();
    registry.register::<Light>();
    registry.register::<Lens>();
    registry
}

fn convert(level: &Level) -> Outcome<World> {
    let mut world = World::new();
    let spawned = level.spawn_hierarchy(&mut world)?;
    for (record, entity) in level.entities.iter().zip(spawned) {
        let mut entity = world.entity_mut(entity);
        entity.insert(Identity(record.uuid));
        for part in &record.components {
            match part {
                Part::MeshRenderer(r) => entity.insert(Renderer {
                    visible: r.visible,
                    cast_shadows: r.cast_shadows,
                    receive_shadows: r.receive_shadows,
                    mesh: r.mesh,
                    material: r.material,
                }),
                Part::DirectionalLight(lamp) => entity.insert(Light::Directional(*lamp)),
                Part::PointLight(lamp) => entity.insert(Light::Point(*lamp)),
                Part::SpotLight(lamp) => entity.insert(Light::Spot(*lamp)),
                Part::Camera(lens) => entity.insert(*lens),
                Part::Transform { .. } | Part::Other => continue,
            };
        }
    }
    Ok(world)
}

/// Entities, meshes and parented entities: what a round trip has to keep.
fn census(world: &mut World) -> [usize; 3] {
    [
        world.query::<&Identity>().iter(world).count(),
        world.query::<&Renderer>().iter(world).count(),
        world.query::<&ChildOf>().iter(world).count(),
    ]
}

fn load(text: &str, registry: &TypeRegistry) -> Outcome<DynamicWorld> {
    let seed = WorldDeserializer { type_registry: registry, load_from_path: &mut NoAssets };
    Ok(seed.deserialize(&mut ron::Deserializer::from_str(text)?)?)
}

fn median_tick(app: &mut App) -> f64 {
    let mut samples = Vec::new();
    for _ in 0..10 + TICKS {
        timed(&mut samples, || app.update());
    }
    percentile(&samples[10..], 0.5)
}

pub fn run(path: &str) -> Outcome<Value> {
    let registry = registry();
    let (name, mut source) = {
        let level = Level::read(path)?;
        (level.name.clone(), convert(&level)?)
    };
    let expected = census(&mut source);

    let (mut save, mut text) = (Vec::new(), String::new());
    for _ in 0..ROUNDS {
        drop(text);
        let extracted;
        (text, extracted) = timed(&mut save, || {
            let extracted = DynamicWorld::from_world_with(&source, &registry);
            extracted.serialize(&registry).map(|text| (text, extracted))
        })?;
        drop(extracted);
    }
    drop(source);

    let (mut loads, mut scene) = (Vec::new(), DynamicWorld::default());
    for _ in 0..ROUNDS {
        drop(scene);
        scene = timed(&mut loads, || load(&text, &registry))?;
    }
    let ron_bytes = text.len();
    drop(text);

    let write = |world: &mut World| scene.write_to_world_with(world, &mut EntityHashMap::default(), &registry);
    let (mut instantiate, mut dropped) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        let mut world = World::new();
        timed(&mut instantiate, || write(&mut world))?;
        if census(&mut world) != expected {
            return Err("the round trip lost entities or components".into());
        }
        timed(&mut dropped, || drop(world));
    }

    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin));
    app.add_systems(Update, |mut movers: ResMut<Movers>, mut transforms: Query<&mut Transform>| {
        movers.advance(&mut transforms);
    });
    app.finish();
    app.cleanup();
    let world = app.world_mut();
    write(world)?;
    let mut meshes: Vec<Entity> = (world.query_filtered::<Entity, With<Renderer>>()).iter(world).collect();
    meshes.sort_by_key(|entity| entity.index_u32());

    app.insert_resource(Movers::pick(&meshes, 0.0));
    let mut first_tick = Vec::new();
    timed(&mut first_tick, || app.update());
    let tick_still = median_tick(&mut app);

    let movers = Movers::pick(&meshes, 0.01);
    let (moved, witness) = (movers.entities.len(), movers.entities.first().copied());
    let place = |app: &App| witness.and_then(|e| app.world().get::<GlobalTransform>(e).copied());
    let before = place(&app);
    app.insert_resource(movers);
    let tick_moving = median_tick(&mut app);
    if witness.is_some() && place(&app) == before {
        return Err("a moved transform did not propagate".into());
    }
    app.insert_resource(StaticTransformOptimizations::Disabled);
    let tick_moving_untracked = median_tick(&mut app);

    Ok(json!({
        "command": "world",
        "level": name,
        "entities": expected[0],
        "ron_bytes": ron_bytes,
        "save_ms": percentile(&save, 0.5),
        "load_ms": percentile(&loads, 0.5),
        "instantiate_ms": percentile(&instantiate, 0.5),
        "drop_ms": percentile(&dropped, 0.5),
        "first_tick_ms": percentile(&first_tick, 0.5),
        "tick_still_ms": tick_still,
        "moved": moved,
        "tick_moving_ms": tick_moving,
        "tick_moving_no_static_tracking_ms": tick_moving_untracked,
    }))
}
