//! Render residency: what the GPU holds for a world, and when it lets go.
//!
//! As in a real renderer, buffers are found by [`MeshId`] alone, and ids are reused by the next world and the next
//! play. So a buffer that stays too long shows up as what the user would see: the wrong shape on the screen.
//!
//! [`Residency`] is the model, and an [`Action`] is anything that bears on what is resident. A [`Fault`] is a mistake
//! planted in the rules, which one of the invariants must notice. It uses no GPU, and does not model what a frame draws.

mod invariants;
mod resources;

use std::collections::{BTreeMap, BTreeSet};

pub use resources::{Buffer, Class, MeshId, Owner, Shape};

use crate::machine::{Claim, Invariant, Machine};

/// The residency model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Residency {
    /// The shapes that can be authored.
    pub authored: &'static [Shape],
    /// The shapes that can be spawned during play.
    pub spawned: &'static [Shape],
    /// The highest mesh id that an authored world gives out.
    pub max_id: u32,
    /// How many actors one play can spawn.
    pub max_spawns: u32,
    /// Whether the editor's tools and the Einstein worker take part.
    pub background: bool,
}

impl Residency {
    /// Explores mesh ids in depth: gaps, undo, aliasing and ids made during play.
    pub const MESHES: Self = Self {
        authored: &[Shape::Block, Shape::Sphere],
        spawned: &[Shape::Sphere, Shape::Capsule],
        max_id: 3,
        max_spawns: 1,
        background: false,
    };
    /// Explores every class of resource, and every order in which the worker's results can arrive.
    pub const CLASSES: Self =
        Self { authored: &[Shape::Block], spawned: &[Shape::Capsule], max_id: 1, max_spawns: 1, background: true };
    /// For random sequences.
    pub const UNBOUNDED: Self = {
        let shapes = &[Shape::Block, Shape::Sphere, Shape::Capsule];
        Self { authored: shapes, spawned: shapes, max_id: u32::MAX, max_spawns: u32::MAX, background: true }
    };
}

/// A world's actors. It has at most one of each shape, drawn with the mesh that the id names.
pub type Actors = BTreeMap<Shape, MeshId>;

/// A runtime world.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Play {
    /// The authored world's mesh table, as it was at the start.
    pub aliased: Actors,
    /// Its actors now.
    pub actors: Actors,
    /// How many it has spawned.
    pub spawns: u32,
}

/// The worlds, and what the renderer holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    /// The authored world.
    pub authored: Actors,
    /// The last mesh id that it gave out.
    pub last_id: u32,
    /// What undo would bring back.
    pub deleted: Option<Shape>,
    /// The runtime world, during play.
    pub play: Option<Play>,
    /// The mesh buffers.
    pub buffers: BTreeMap<MeshId, Buffer>,
    /// Every other class of resource that is held.
    pub held: BTreeMap<Class, Owner>,
    /// The requests that the worker has yet to answer. It does not know when a world is replaced.
    pub worker: BTreeSet<Owner>,
    /// Whether the device, swapchain, pipelines, editor overlays or the project's asset library were destroyed.
    pub host_lost: bool,
}

/// All that bears on residency.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    /// Replace the authored world with an empty one.
    Replace,
    /// Author an actor.
    Create(Shape),
    /// Delete an authored actor, which leaves a gap in the mesh ids.
    Delete(Shape),
    /// Undo the delete that was the last edit.
    Undo,
    /// Start play.
    Play,
    /// Spawn a runtime actor.
    Spawn(Shape),
    /// Destroy a runtime actor.
    Destroy(Shape),
    /// Stop play.
    Stop,
    /// Extract a snapshot, upload what it needs, and draw it.
    Frame,
    /// Drop the last snapshot.
    DropSnapshot,
    /// Evict an actor's mesh from the GPU.
    Evict(Shape),
    /// Hide an entity, freeze a cut, and show the debug view and the terrain grid.
    UseTools,
    /// Ask the worker for Einstein detail.
    Request,
    /// The worker answers the request that was made for this world.
    Deliver(Owner),
}

/// What the caller is told.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Answer {
    /// It was done.
    Done,
    /// A request is in flight already.
    Busy,
    /// The result came too late, and was dropped.
    Dropped,
    /// A frame was drawn.
    Drawn {
        /// The shape on the screen for each actor, in the actors' order.
        picture: Vec<Shape>,
        /// The meshes that had to be uploaded first.
        uploaded: Vec<Shape>,
    },
}

/// Mistakes that the invariants must notice. Each does what its name says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Fault {
    KeptAcrossWorlds(Class),
    ReplaceDestroysHost,
    PlayRenumbersMeshes,
    PlayReleasesEverything,
    PlayEvictsAuthoredMeshes,
    PlayMeshKeptAfterStop,
    DeletedMeshKept,
    SnapshotDropReleases,
    EvictDestroysMesh,
    LateResultAccepted,
    LateResultEndsRequest,
    SecondRequestSent,
}

impl Machine for Residency {
    type State = State;
    type Action = Action;
    type Answer = Answer;
    type Fault = Fault;

    fn initial(&self) -> Vec<State> {
        vec![State::default()]
    }

    fn actions(&self, state: &State) -> Vec<Action> {
        let mut actions = vec![Action::Frame, Action::DropSnapshot];
        let resident = state.shown().iter().filter(|(_, id)| state.buffers.contains_key(id));
        actions.extend(resident.map(|(&shape, _)| Action::Evict(shape)));
        if let Some(play) = &state.play {
            let absent = self.spawned.iter().filter(|shape| !play.actors.contains_key(shape));
            actions.extend(absent.filter(|_| play.spawns < self.max_spawns).copied().map(Action::Spawn));
            actions.extend(play.actors.keys().copied().map(Action::Destroy));
            actions.push(Action::Stop);
        } else {
            actions.extend([Action::Play, Action::Replace]);
        }
        actions.extend(state.authored.keys().copied().map(Action::Delete));
        if state.last_id < self.max_id {
            let absent = self.authored.iter().filter(|shape| !state.authored.contains_key(shape));
            actions.extend(absent.copied().map(Action::Create).chain(state.deleted.map(|_| Action::Undo)));
        }
        if self.background {
            // Tools and requests work on a scene that has been drawn.
            if state.held.contains_key(&Class::PackedScene) {
                actions.extend([Action::UseTools, Action::Request]);
            }
            actions.extend(state.worker.iter().copied().map(Action::Deliver));
        }
        actions
    }

    fn apply(state: &mut State, action: Action, fault: Option<Fault>) -> Answer {
        match action {
            Action::Replace => state.replace(fault),
            Action::Create(shape) => state.create(shape),
            Action::Delete(shape) => state.deleted = state.authored.remove(&shape).map(|_| shape),
            Action::Undo => state.deleted.into_iter().for_each(|shape| state.create(shape)),
            Action::Play => state.start_play(fault),
            Action::Spawn(shape) => state.play.iter_mut().for_each(|play| play.spawn(shape)),
            Action::Destroy(shape) => state.play.iter_mut().for_each(|play| _ = play.actors.remove(&shape)),
            Action::Stop => state.stop_play(fault),
            Action::Frame => return state.frame(fault),
            Action::DropSnapshot if fault == Some(Fault::SnapshotDropReleases) => state.buffers.clear(),
            Action::DropSnapshot => {}
            Action::Evict(shape) => state.evict(shape, fault),
            Action::UseTools => state.hold(Class::OF_TOOLS),
            Action::Request => return state.request(fault),
            Action::Deliver(owner) => return state.deliver(owner, fault),
        }
        Answer::Done
    }

    fn invariants() -> Vec<Invariant<Self>> {
        invariants::all()
    }

    fn witnesses() -> Vec<Claim<Self>> {
        invariants::witnesses()
    }
}

impl Play {
    fn spawn(&mut self, shape: Shape) {
        self.spawns += 1;
        self.actors.insert(shape, self.aliased.get(&shape).copied().unwrap_or(MeshId::Play(self.spawns)));
    }
}

impl State {
    /// The actors that a frame would show: the runtime world's during play, else the authored ones.
    pub fn shown(&self) -> &Actors {
        self.play.as_ref().map_or(&self.authored, |play| &play.actors)
    }

    /// Whether anything of `class` is held.
    pub fn holds(&self, class: Class) -> bool {
        self.held.contains_key(&class) || (class == Class::MeshBuffers && !self.buffers.is_empty())
    }

    fn replace(&mut self, fault: Option<Fault>) {
        let old = std::mem::take(self);
        self.worker = old.worker.iter().map(|_| Owner::Former).collect();
        self.host_lost = old.host_lost;
        match fault {
            Some(Fault::KeptAcrossWorlds(Class::MeshBuffers)) => {
                self.buffers = old.buffers;
                self.buffers.values_mut().for_each(|buffer| buffer.owner = Owner::Former);
            }
            Some(Fault::KeptAcrossWorlds(class)) if old.holds(class) => _ = self.held.insert(class, Owner::Former),
            Some(Fault::ReplaceDestroysHost) => self.host_lost = true,
            _ => {}
        }
    }

    /// Undo takes a new id too. That is the worst that an implementation may do; it is free to revive the old one.
    fn create(&mut self, shape: Shape) {
        self.last_id += 1;
        self.authored.insert(shape, MeshId::Authored(self.last_id));
        self.deleted = None;
    }

    fn start_play(&mut self, fault: Option<Fault>) {
        let mut aliased = self.authored.clone();
        match fault {
            Some(Fault::PlayRenumbersMeshes) => {
                aliased.values_mut().zip(1..).for_each(|(id, n)| *id = MeshId::Authored(n))
            }
            Some(Fault::PlayReleasesEverything) => self.buffers.clear(),
            _ => {}
        }
        self.play = Some(Play { actors: aliased.clone(), aliased, spawns: 0 });
    }

    fn stop_play(&mut self, fault: Option<Fault>) {
        self.play = None;
        self.buffers.retain(|id, _| matches!(id, MeshId::Authored(_)) || fault == Some(Fault::PlayMeshKeptAfterStop));
    }

    fn frame(&mut self, fault: Option<Fault>) -> Answer {
        let mut wanted: BTreeMap<MeshId, Shape> = self.shown().iter().map(|(&shape, &id)| (id, shape)).collect();
        if let Some(play) = self.play.as_ref().filter(|_| fault != Some(Fault::PlayEvictsAuthoredMeshes)) {
            wanted.extend(play.aliased.iter().map(|(&shape, &id)| (id, shape)));
        }
        self.buffers.retain(|id, _| wanted.contains_key(id) || fault == Some(Fault::DeletedMeshKept));
        let mut uploaded = Vec::new();
        for (id, shape) in wanted {
            self.buffers.entry(id).or_insert_with(|| {
                uploaded.push(shape);
                Buffer { shape, owner: Owner::Current }
            });
        }
        self.hold(Class::OF_A_FRAME);
        if let Some(owner) = self.held.remove(&Class::PendingUploads) {
            self.held.insert(Class::EinsteinChunks, owner);
        }
        Answer::Drawn { picture: self.shown().values().map(|id| self.buffers[id].shape).collect(), uploaded }
    }

    fn evict(&mut self, shape: Shape, fault: Option<Fault>) {
        let id = self.shown().get(&shape).copied();
        self.buffers.retain(|&resident, _| Some(resident) != id);
        if fault == Some(Fault::EvictDestroysMesh) {
            self.authored.remove(&shape);
        }
    }

    fn request(&mut self, fault: Option<Fault>) -> Answer {
        if self.holds(Class::RequestInFlight) && fault != Some(Fault::SecondRequestSent) {
            return Answer::Busy;
        }
        self.hold([Class::RequestInFlight]);
        self.worker.insert(Owner::Current);
        Answer::Done
    }

    fn deliver(&mut self, owner: Owner, fault: Option<Fault>) -> Answer {
        self.worker.remove(&owner);
        if owner == Owner::Former && fault != Some(Fault::LateResultAccepted) {
            if fault == Some(Fault::LateResultEndsRequest) {
                self.held.remove(&Class::RequestInFlight);
            }
            return Answer::Dropped;
        }
        self.held.remove(&Class::RequestInFlight);
        self.held.insert(Class::PendingUploads, owner);
        Answer::Done
    }

    fn hold(&mut self, classes: impl IntoIterator<Item = Class>) {
        for class in classes {
            self.held.entry(class).or_insert(Owner::Current);
        }
    }
}
