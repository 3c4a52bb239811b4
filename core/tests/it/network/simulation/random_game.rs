//! A game that does everything that a game can, at random, to a level with every kind of field.

use std::collections::BTreeSet;
use std::path::Path;

use jarvig_core::component::{Component, ComponentKind, Flyer, RigidBody, Terrain, Walker};
use jarvig_core::glam::{DQuat, DVec3, dvec2};
use jarvig_core::internal::fields::{FieldRef, alternative_value, describe, get_field};
use jarvig_core::internal::network::ClientState;
use jarvig_core::serde_json::{Value, json};
use jarvig_core::terrain::{Brush, BrushKind, PaintBrush, PaintKind};
use jarvig_core::{Edit, Entity, EntityUuid, Level, Pose, Rng, RuntimeWorld};
use tempfile::TempDir;

use super::levels::restless;
use super::rig::Simulation;
use crate::files::{contents, write};
use crate::physics::kit::{crate_at, idle};

/// It gives `None` if it could not be done.
type Deed = fn(&mut Vandal, &mut RuntimeWorld) -> Option<()>;

const DEEDS: [(&str, Deed); 16] = [
    ("spawn", Vandal::spawn),
    ("duplicate", Vandal::duplicate),
    ("place a prefab", Vandal::place_prefab),
    ("destroy", Vandal::destroy),
    ("respawn", Vandal::respawn),
    ("replace", Vandal::replace),
    ("reparent", Vandal::reparent),
    ("swap with the parent", Vandal::swap_with_parent),
    ("rename", Vandal::rename),
    ("move", Vandal::displace),
    ("add a component", Vandal::add_component),
    ("remove a component", Vandal::remove_component),
    ("set a field", Vandal::set_field),
    ("set a setting", Vandal::set_setting),
    ("sculpt", Vandal::sculpt),
    ("possess", Vandal::possess),
];

struct Vandal {
    rng: Rng,
    /// Entities that were destroyed, and components that were seen, to be brought back elsewhere.
    graveyard: Vec<Entity>,
    spares: Vec<Component>,
    done: BTreeSet<&'static str>,
}

impl Vandal {
    /// The world refuses many of these deeds, which must then leave no trace on a client either.
    fn act(&mut self, world: &mut RuntimeWorld) {
        let (name, deed) = *self.rng.choose(&DEEDS).unwrap();
        if deed(self, world).is_some() {
            self.done.insert(name);
        }
    }

    fn entity(&mut self, world: &RuntimeWorld) -> Option<EntityUuid> {
        self.rng.choose(&world.entities().map(|it| it.uuid()).collect::<Vec<_>>()).copied()
    }

    fn pose(&mut self) -> Pose {
        let [position, turn] = [20.0, 2.0].map(|it| DVec3::from([(); 3].map(|()| self.rng.number(-it..it))));
        Pose::new(position, DQuat::from_scaled_axis(turn))
    }

    fn spawn(&mut self, world: &mut RuntimeWorld) -> Option<()> {
        let mut entity = crate_at("Crate", self.pose().position);
        entity.uuid = world.new_entity("").uuid;
        entity.parent = self.entity(world).filter(|_| self.rng.chance(0.5));
        world.spawn(entity).ok().map(drop)
    }

    fn duplicate(&mut self, world: &mut RuntimeWorld) -> Option<()> {
        let original = self.entity(world).filter(|_| world.entity_count() < 80)?;
        apply(world, Edit::Duplicate(original))
    }

    fn place_prefab(&mut self, world: &mut RuntimeWorld) -> Option<()> {
        let prefab = self.rng.choose(&["Version1", "Version101"]).filter(|_| world.entity_count() < 80)?;
        world.spawn_prefab(&format!("Content/Prefabs/{prefab}.jarvigprefab"), self.pose()).ok().map(drop)
    }

    fn destroy(&mut self, world: &mut RuntimeWorld) -> Option<()> {
        let doomed = self.entity(world)?;
        let remains: Vec<_> = world.entity(doomed)?.subtree().map(|it| it.to_entity()).collect();
        world.destroy(doomed).ok()?;
        self.graveyard.extend(remains);
        Some(())
    }

    fn respawn(&mut self, world: &mut RuntimeWorld) -> Option<()> {
        self.rng.shuffle(&mut self.graveyard);
        let mut entity = self.graveyard.pop()?;
        entity.parent = entity.parent.filter(|&parent| world.entity(parent).is_some());
        world.spawn(entity).ok().map(drop)
    }

    /// Destroys an entity, and spawns it again in the same step, without its children.
    fn replace(&mut self, world: &mut RuntimeWorld) -> Option<()> {
        let entity = world.entity(self.entity(world)?)?.to_entity();
        world.apply([Edit::Delete(entity.uuid), Edit::Create(entity)]).ok().map(drop)
    }

    fn reparent(&mut self, world: &mut RuntimeWorld) -> Option<()> {
        let edit = Edit::Reparent(self.entity(world)?, self.entity(world).filter(|_| self.rng.chance(0.7)));
        apply(world, edit)
    }

    /// A client that took the second half first would have a loop.
    fn swap_with_parent(&mut self, world: &mut RuntimeWorld) -> Option<()> {
        let child = self.entity(world)?;
        let parent = world.entity(child)?.parent()?.uuid();
        world.apply([Edit::Reparent(child, None), Edit::Reparent(parent, Some(child))]).ok().map(drop)
    }

    fn rename(&mut self, world: &mut RuntimeWorld) -> Option<()> {
        let name = format!("庭 {}", self.rng.integer(0..1000));
        let edit = if self.rng.chance(0.1) { Edit::RenameLevel(name) } else { Edit::Rename(self.entity(world)?, name) };
        apply(world, edit)
    }

    fn displace(&mut self, world: &mut RuntimeWorld) -> Option<()> {
        let entity = self.entity(world)?;
        world.set_pose(entity, self.pose()).ok()
    }

    fn add_component(&mut self, world: &mut RuntimeWorld) -> Option<()> {
        let entity = self.entity(world)?;
        world.insert(entity, self.rng.choose(&self.spares)?.clone()).ok()
    }

    fn remove_component(&mut self, world: &mut RuntimeWorld) -> Option<()> {
        let (entity, kind) = self.component(world)?;
        world.remove(entity, kind).ok()
    }

    fn component(&mut self, world: &RuntimeWorld) -> Option<(EntityUuid, ComponentKind)> {
        let entity = self.entity(world)?;
        Some((entity, *self.rng.choose(&world.entity(entity)?.kinds().collect::<Vec<_>>())?))
    }

    fn set_field(&mut self, world: &mut RuntimeWorld) -> Option<()> {
        let (entity, kind) = self.component(world)?;
        (0..4).filter_map(|_| self.change(world, entity, kind)).last()
    }

    fn set_setting(&mut self, world: &mut RuntimeWorld) -> Option<()> {
        if self.rng.chance(0.2) {
            let camera = self.entity(world).filter(|&it| world.entity(it).unwrap().has(ComponentKind::Camera));
            return apply(world, Edit::SetStartupCamera(camera));
        }
        let entity = world.settings().entity;
        self.change(world, entity, ComponentKind::WorldSettings)
    }

    fn change(&mut self, world: &mut RuntimeWorld, entity: EntityUuid, kind: ComponentKind) -> Option<()> {
        let record = world.entity(entity)?.fields(kind)?;
        let fields = describe(record);
        let field = self.rng.choose(&fields)?;
        let value = match field.value {
            FieldRef::Variant(variant) => {
                alternative_value(variant, self.rng.integer(0..variant.alternatives().len() as i64) as usize)
            }
            FieldRef::Choice(choice) => json!(self.rng.choose(choice.names())?),
            _ => self.varied(get_field(record, &field.path).ok()?),
        };
        let edit = Edit::set_field(entity, kind, &field.path, value);
        drop(fields);
        apply(world, edit)
    }

    fn varied(&mut self, value: Value) -> Value {
        match value {
            Value::Bool(flag) => json!(!flag),
            Value::Number(number) if number.is_u64() && self.rng.chance(0.5) => json!(number.as_u64().unwrap() ^ 1),
            Value::Number(number) => json!(number.as_f64().unwrap() * self.rng.number(0.7..1.1) + 0.01),
            Value::Array(items) if items.first().is_some_and(Value::is_object) => items.into_iter().skip(1).collect(),
            Value::Array(items) => items.into_iter().map(|item| self.varied(item)).collect(),
            other => other,
        }
    }

    fn sculpt(&mut self, world: &mut RuntimeWorld) -> Option<()> {
        let terrains: Vec<_> = world.with::<Terrain>().map(|(entity, _)| entity.uuid()).collect();
        let centre = dvec2(self.rng.number(-2.0..2.0), self.rng.number(-2.0..2.0));
        let layer = self.rng.integer(0..3) as usize;
        let dab = |terrain: &mut Terrain| {
            Brush::new(BrushKind::Raise, 2.0).apply(terrain, centre, 0.1);
            PaintBrush::new(PaintKind::Paint, 2.0).apply_to_layer(terrain, layer, centre, 0.1);
        };
        world.update(*self.rng.choose(&terrains)?, dab).ok()
    }

    fn possess(&mut self, world: &mut RuntimeWorld) -> Option<()> {
        let player = self.rng.choose(world.players())?.id();
        match self.rng.integer(0..4) {
            0 => world.possess(player, self.entity(world)?).ok(),
            1 => world.release(player).ok(),
            2 => world.respawn(player).ok(),
            _ => world.spawn_pawn(player).ok().map(drop),
        }
    }
}

fn apply(world: &mut RuntimeWorld, edit: Edit) -> Option<()> {
    world.apply([edit]).ok().map(drop)
}

/// Much of what a vandal leaves would fall or fly for ever.
fn bring_to_rest(world: &mut RuntimeWorld) {
    for entity in world.entities().map(|it| it.uuid()).collect::<Vec<_>>() {
        world.remove(entity, ComponentKind::Joint).ok();
        world.remove_component::<RigidBody>(entity).ok();
        world.remove_component::<Walker>(entity).ok();
        world.remove_component::<Flyer>(entity).ok();
    }
}

/// A level of a copy of the frozen project.
fn frozen(folder: &TempDir, name: &str) -> Level {
    let original = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/frozen");
    for (path, bytes) in contents(&original) {
        let relative = path.strip_prefix(&original).unwrap_or(&path);
        bytes.map(|bytes| write(folder.path(), relative.to_str().unwrap(), &bytes));
    }
    Level::open(folder.path().join(format!("Content/Levels/{name}.jarviglevel"))).unwrap()
}

/// `SIMULATION_SEEDS=0..500` tries more.
fn seeds() -> std::ops::Range<u64> {
    let given = std::env::var("SIMULATION_SEEDS").unwrap_or_else(|_| "0..6".to_owned());
    let (first, end) = given.split_once("..").expect("SIMULATION_SEEDS is FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}

#[test]
fn clients_converge_whatever_the_game_does_and_whenever_they_join() {
    let folder = TempDir::new().unwrap();
    let levels = ["Version101", "EditedBlocks"].map(|name| frozen(&folder, name));
    let entities = levels.iter().flat_map(|level| level.document.entities());
    let authored = entities.flat_map(|entity| entity.to_entity().components);
    let spares: Vec<_> = authored.chain(ComponentKind::ALL.iter().copied().map(Component::new)).collect();
    let mut done = BTreeSet::new();
    for seed in seeds() {
        let mut vandal = Vandal { rng: Rng::new(seed), graveyard: Vec::new(), spares: spares.clone(), done };
        let mut simulation = Simulation::new(levels[usize::from(seed % 3 == 2)].clone(), seed);
        let early = simulation.join();
        simulation.seats[early].play(restless(seed));
        simulation.sample(1.5, |it| vandal.act(it.world_mut()));
        let meanwhile = simulation.connect(|_| {});
        simulation.sample(2.5, |it| vandal.act(it.world_mut()));
        simulation.wait_for(meanwhile, ClientState::Playing);
        let late = simulation.join();
        simulation.seats[early].hold(idle());
        bring_to_rest(simulation.world_mut());
        simulation.converge([early, meanwhile, late]);
        assert!(simulation.seats.iter().all(|it| it.client.statistics().reconnections == 0));
        done = vandal.done;
    }
    assert_eq!(done, DEEDS.iter().map(|deed| deed.0).collect());
}
