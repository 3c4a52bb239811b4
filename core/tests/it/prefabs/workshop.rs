//! A project with a level and two prefabs, and the steps that are taken in it. Each step checks its own outcome.

use std::collections::BTreeSet;
use std::path::PathBuf;

use jarvig_core::component::{ParametricBlock, PrefabInstance};
use jarvig_core::glam::DVec3;
use jarvig_core::internal::prefab::{self, Library, Overridden, Override, Placement};
use jarvig_core::uuid::Uuid;
use jarvig_core::{Edit, EntityRef, EntityUuid, LevelDocument, Project, SceneWorld};
use proptest::prelude::*;
use tempfile::TempDir;

use super::changes::{Change, change, part, pick};
use super::model::Model;
use super::values::{Instance, LINK, NAME, PARENT, PLACEMENT, TRANSLATION, differences, values_of, values_of_all};

/// Each may hold instances of those before it.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum File {
    Bulb,
    Lamp,
    Level,
}

impl File {
    fn path(self) -> String {
        format!("Content/Prefabs/{self:?}.jarvigprefab")
    }
}

/// A first number picks the instance, and a second one of its overrides in place of all.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    Change(File, Change),
    Place(File, File),
    Sync(File),
    Revert(File, usize, Option<usize>),
    Apply(File, usize, Option<usize>),
    Unpack(File, usize),
    Reload,
}

pub fn prefab_change() -> impl Strategy<Value = Step> {
    (prop_oneof![Just(File::Bulb), Just(File::Lamp)], change()).prop_map(|(file, change)| Step::Change(file, change))
}

pub fn level_change() -> impl Strategy<Value = Step> {
    prop_oneof![
        8 => change().prop_map(|change| Step::Change(File::Level, change)),
        1 => prop_oneof![Just(File::Bulb), Just(File::Lamp)].prop_map(|prefab| Step::Place(File::Level, prefab)),
    ]
}

pub fn step() -> impl Strategy<Value = Step> {
    let holder = || prop_oneof![3 => Just(File::Level), 1 => Just(File::Lamp)];
    let overrides = || (holder(), 0..4_usize, prop::option::of(0..6_usize));
    prop_oneof![
        10 => prefab_change(),
        12 => level_change(),
        1 => Just(Step::Place(File::Lamp, File::Bulb)),
        4 => holder().prop_map(Step::Sync),
        2 => overrides().prop_map(|(file, instance, which)| Step::Revert(file, instance, which)),
        2 => overrides().prop_map(|(file, instance, which)| Step::Apply(file, instance, which)),
        1 => (holder(), 0..4_usize).prop_map(|(file, instance)| Step::Unpack(file, instance)),
        1 => Just(Step::Reload),
    ]
}

pub struct Workshop {
    pub level: SceneWorld,
    pub model: Model,
    project: Project,
    serial: u32,
    _folder: TempDir,
}

impl Workshop {
    /// The lamp holds a bulb, and the level two lamps and a bulb.
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let project = Project::create(folder.path().join("Yard")).unwrap();
        let level = SceneWorld::from_document(&LevelDocument::new("Main"));
        let mut workshop = Self { level, model: Model::default(), project, serial: 10, _folder: folder };
        for (file, first) in [(File::Bulb, 1), (File::Lamp, 4)] {
            let root = part("Base", first);
            let arm = part("Arm", first + 1).with(ParametricBlock::default()).child_of(root.uuid);
            let tip = part("Tip", first + 2).child_of(arm.uuid);
            let selection = [root.uuid];
            let mut scratch = SceneWorld::new_session();
            scratch.apply("", [root, arm, tip].map(Edit::Create)).unwrap();
            prefab::create(&scratch, &selection, &mut workshop.library(), &file.path()).unwrap();
        }
        workshop.learn();
        workshop.take(Step::Place(File::Lamp, File::Bulb));
        for prefab in [File::Lamp, File::Lamp, File::Bulb] {
            workshop.take(Step::Place(File::Level, prefab));
        }
        workshop
    }

    pub fn take(&mut self, step: Step) {
        self.serial += 1;
        let file = match step {
            Step::Reload => return self.level = reloaded(&self.level),
            Step::Change(file, _) | Step::Place(file, _) | Step::Sync(file) | Step::Unpack(file, _) => file,
            Step::Revert(file, ..) | Step::Apply(file, ..) => file,
        };
        let mut world = match file {
            File::Level => std::mem::replace(&mut self.level, SceneWorld::new_session()),
            _ => self.open(file),
        };
        match step {
            Step::Change(_, change) => self.change(&mut world, change),
            Step::Place(_, prefab) => self.place(&mut world, prefab),
            Step::Sync(_) => self.sync(&mut world),
            Step::Revert(_, instance, which) => self.revert(&mut world, instance, which),
            Step::Apply(_, instance, which) => self.apply(&mut world, instance, which),
            Step::Unpack(_, instance) => unpack(&mut world, instance),
            Step::Reload => {}
        }
        for (root, _) in world.with::<PrefabInstance>() {
            let listed: BTreeSet<_> = prefab::overrides(root).iter().filter_map(key_of).collect();
            let listed = &listed - &self.model.broken_links(&world, root);
            assert_eq!(listed, self.model.overrides(&world, root), "the overrides of {root:?} after {step:?}");
        }
        if file == File::Level {
            self.level = world;
        } else {
            std::fs::write(self.path_of(file), bytes(&world)).unwrap();
            self.learn();
        }
    }

    pub fn sync(&self, world: &mut SceneWorld) {
        let before = world.to_document();
        let mut elsewhere = reloaded(world);
        self.update(world);
        self.model.check_sync(&before, world, &[]);
        assert_eq!(prefab::sync(world, &mut self.library()).edits, [], "a second sync has something to do");
        self.update(&mut elsewhere);
        assert_eq!(text(&elsewhere), text(world), "two people who sync write different bytes");
    }

    /// Puts another version of a prefab in place, as a checkout does, and returns the one that was there.
    pub fn swap_file(&mut self, file: File, version: &[u8]) -> Vec<u8> {
        let replaced = self.read(file);
        std::fs::write(self.path_of(file), version).unwrap();
        self.learn();
        replaced
    }

    pub fn read(&self, file: File) -> Vec<u8> {
        std::fs::read(self.path_of(file)).unwrap()
    }

    /// A sync that is not held to the model.
    pub fn update(&self, world: &mut SceneWorld) {
        let edits = prefab::sync(world, &mut self.library()).edits;
        edit(world, edits);
    }

    /// A new one each time, because files change here faster than their times may show.
    fn library(&self) -> Library {
        Library::new(&self.project)
    }

    fn path_of(&self, file: File) -> PathBuf {
        self.project.resolve(&file.path())
    }

    fn open(&self, file: File) -> SceneWorld {
        SceneWorld::from_document(&LevelDocument::open(self.path_of(file)).unwrap())
    }

    /// Shows the model a new instance of each prefab, once that is seen to be what the prefab's file says.
    fn learn(&mut self) {
        for file in [File::Bulb, File::Lamp] {
            let prefab = self.library().load(&file.path()).unwrap();
            self.model.check_sync(&self.open(file), prefab.document(), &[]);
            let mut scratch = SceneWorld::new_session();
            let (edits, root) = prefab::place(&scratch, &prefab, at(DVec3::ZERO)).unwrap();
            scratch.apply("", edits).unwrap();
            let placed = Instance::of(&scratch, root);
            let settings = prefab.document().settings().entity;
            for entity in prefab.document().entities().filter(|entity| entity.uuid() != settings) {
                let mut wrong = differences(&values_of(entity), &placed.members[&entity.uuid().as_uuid()]);
                wrong.retain(|key| entity.parent().is_some() || !PLACEMENT.contains(&key.as_str()));
                assert!(wrong.is_empty(), "a new instance differs from {entity:?} in {wrong:?}");
            }
            self.model.learn(&scratch, root);
        }
    }

    fn change(&self, world: &mut SceneWorld, change: Change) {
        let before = world.to_document();
        let Some(wanted) = change.edit(world, self.serial) else { return };
        let created = edit(world, vec![wanted.clone()]);
        if let Edit::Duplicate(original) = wanted
            && let Some(root) = before.entity(original).filter(|it| it.get::<PrefabInstance>().is_some())
        {
            let copy = world.entity(created[0]).unwrap();
            assert_eq!(copy.get::<PrefabInstance>(), root.get(), "a copy of an instance is an instance");
            let copied = Instance::of(world, copy.uuid());
            let inside = root.subtree().filter(|it| it.prefab_root().is_some_and(|it| it.uuid() == original));
            assert_eq!(copied.members.len(), inside.count());
        }
    }

    fn place(&self, world: &mut SceneWorld, file: File) {
        let prefab = self.library().load(&file.path()).unwrap();
        let mut placement = at(DVec3::X * 8.0);
        if world.is_prefab() {
            placement.parent = world.roots().map(EntityRef::uuid).find(|&root| root != world.settings().entity);
        }
        let (edits, root) = prefab::place(world, &prefab, placement).unwrap();
        edit(world, edits);
        assert_eq!(prefab::overrides(world.entity(root).unwrap()), []);
    }

    fn revert(&self, world: &mut SceneWorld, instance: usize, which: Option<usize>) {
        let Some((root, chosen)) = choose(world, instance, which) else { return };
        let uuid = root.uuid();
        let mut expected = self.model.overrides(world, root);
        let edits = match prefab::revert(root, &chosen) {
            // One step back alone can make a loop of parents, or need a parent that is gone.
            Err(_) if which.is_some() && chosen.iter().all(is_structural) => return,
            result => result.unwrap(),
        };
        edit(world, edits);
        let root = world.entity(uuid).unwrap();
        if which.is_none() {
            assert_eq!(prefab::overrides(root), []);
            return assert_eq!(Instance::of(world, uuid).members, self.model.base_of(root).members);
        }
        let mut left = self.model.overrides(world, root);
        expected.retain(|key| Some(key) != key_of(&chosen[0]).as_ref());
        if is_structural(&chosen[0]) {
            for keys in [&mut expected, &mut left] {
                keys.retain(|(_, key)| key != PARENT && key != TRANSLATION && key != LINK);
            }
        }
        assert_eq!(left, expected, "after reverting {chosen:?}");
        assert!(!prefab::overrides(root).contains(&chosen[0]), "{chosen:?} is not reverted");
    }

    fn apply(&mut self, world: &mut SceneWorld, instance: usize, which: Option<usize>) {
        self.sync(world);
        let Some((root, chosen)) = choose(world, instance, which) else { return };
        let uuid = root.uuid();
        // The rules do not say what a prefab makes of a reference to something that is only in the level.
        if root.subtree().any(|entity| refers_outside(entity, root, &chosen)) {
            return;
        }
        let before = world.to_document();
        let mut exempt: Vec<EntityUuid> = root.subtree().map(EntityRef::uuid).collect();
        exempt.extend(Instance::of(world, uuid).entities.values());
        let files = || [File::Bulb, File::Lamp].map(|file| self.read(file));
        let files_before = files();
        let edits = match prefab::apply(root, &chosen, &mut self.library()) {
            // The prefab would contain itself, or need something that is only in the level.
            Err(_) if chosen.iter().any(is_structural) => return assert!(files() == files_before),
            result => result.unwrap(),
        };
        edit(world, edits);
        self.learn();
        self.update(world);
        self.model.check_sync(&before, world, &exempt);
        let left = prefab::overrides(world.entity(uuid).unwrap());
        for applied in chosen.iter().filter(|it| !is_structural(it)) {
            assert!(!left.contains(applied), "{applied:?} is still an override");
        }
        if !chosen.iter().any(is_structural) {
            for member in Instance::of(&before, uuid).entities.into_values() {
                let [had, has] = [&*before, &**world].map(|scene| scene.entity(member).map(values_of));
                assert_eq!(has, had, "applying changed the instance itself");
            }
        }
    }
}

fn unpack(world: &mut SceneWorld, instance: usize) {
    let Some((root, _)) = pick(world.with::<PrefabInstance>(), instance) else { return };
    let uuid = root.uuid();
    let before = values_of_all(world);
    let edits = prefab::unpack(root);
    edit(world, edits);
    assert_eq!(values_of_all(world), before);
    let is_tied = |entity: EntityRef| entity.prefab_root().is_some_and(|root| root.uuid() == uuid);
    // The root of a prefab may be an instance of another.
    assert!(!world.entities().any(is_tied) || world.entity(uuid).unwrap().get::<PrefabInstance>().is_some());
}

/// An instance that has overrides, with one of them or all.
fn choose(world: &SceneWorld, instance: usize, which: Option<usize>) -> Option<(EntityRef<'_>, Vec<Override>)> {
    let all = world.with::<PrefabInstance>().map(|(root, _)| (root, prefab::overrides(root)));
    let (root, overrides) = pick(all.filter(|(_, overrides)| !overrides.is_empty()), instance)?;
    Some((root, which.map_or(overrides.clone(), |which| pick(overrides.into_iter(), which).into_iter().collect())))
}

/// Whether the entity refers to one that would not be in the prefab once `chosen` are applied.
fn refers_outside(entity: EntityRef, root: EntityRef, chosen: &[Override]) -> bool {
    let is_added =
        |it: EntityRef| chosen.iter().any(|own| own.entity == it.uuid() && own.what == Overridden::AddedEntity);
    let is_inside = |it: &EntityRef| it.prefab_root().is_some_and(|own| own.uuid() == root.uuid()) || is_added(*it);
    let values = values_of(entity);
    values.get(LINK).is_some_and(|target| !root.subtree().filter(is_inside).any(|it| *target == it.uuid().to_string()))
}

fn is_structural(it: &Override) -> bool {
    matches!(it.what, Overridden::Parent | Overridden::AddedEntity | Overridden::RemovedEntity)
}

/// As the model names it. `None` for a whole entity.
fn key_of(it: &Override) -> Option<(Uuid, String)> {
    let key = match &it.what {
        Overridden::Name => NAME.to_owned(),
        Overridden::Parent => PARENT.to_owned(),
        Overridden::Field { component, path } => format!("{component}/{}", path.trim_end_matches(".x")),
        Overridden::AddedComponent(component) | Overridden::RemovedComponent(component) => format!("{component}/"),
        Overridden::AddedEntity | Overridden::RemovedEntity => return None,
    };
    Some((it.entity.as_uuid(), key))
}

fn at(offset: DVec3) -> Placement {
    Placement { name: None, offset, parent: None }
}

/// Applies the edits, and checks that undo, redo and a reload each give the same bytes.
fn edit(world: &mut SceneWorld, edits: Vec<Edit>) -> Vec<EntityUuid> {
    let before = text(world);
    let point = world.history_point();
    let created = world.apply("", edits).unwrap();
    let after = text(world);
    if world.history_point() != point {
        world.undo();
        assert_eq!(text(world), before, "undo");
        world.redo();
        assert_eq!(text(world), after, "redo");
    }
    assert_eq!(text(&reloaded(world)), after, "a reload");
    created
}

pub fn reloaded(world: &SceneWorld) -> SceneWorld {
    SceneWorld::from_document(&LevelDocument::parse(&bytes(world)).unwrap())
}

fn bytes(world: &SceneWorld) -> Vec<u8> {
    world.to_document().to_bytes()
}

fn text(world: &SceneWorld) -> String {
    String::from_utf8(bytes(world)).unwrap()
}
