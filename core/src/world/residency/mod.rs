//! Residency: the lifetime of a world's GPU resources. They belong to one world, and are released with it.
//!
//! A renderer keeps its per-world state in a type that implements [`WorldResources`], and a [`Residency`] owns that
//! value. Each frame, [`Residency::present`] compares the snapshot with what is resident and fires events at
//! [`RESIDENCY_TABLE`], whose effects create, upload, evict and release. During Play, the runtime world borrows the
//! authored world's resources. Background work holds a [`Ticket`], so that a result for a replaced world is dropped.
//!
//! This module makes no GPU calls and has no memory budget. It holds only the rules, so that they can be tested
//! without a GPU.

mod resources;
mod table;

use std::collections::BTreeSet;

pub use resources::{ResourceClass, WorldResources};
pub use table::{RESIDENCY_TABLE, ResidencyEffect, ResidencyEvent, ResidencyRefusal, ResidencyRow, ResidencyState};

use super::MeshId;
use super::snapshot::RenderSceneSnapshot;
use crate::content::geometry::MeshSource;
use crate::level::scene::WorldId;
use crate::level::stamp::Stamp;
use crate::machine::Machine;

/// Identifies one background request. It is unique within the process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ticket(Stamp);

/// The owner of a world's resources. Only it creates them, drops them, and uploads or evicts their meshes.
pub struct Residency<R> {
    machine: Machine<ResidencyState, ResidencyEvent, ResidencyEffect, ResidencyRefusal>,
    resources: Option<R>,
    /// The last snapshot's [`owner`](RenderSceneSnapshot::owner).
    owner: Option<WorldId>,
    /// The last snapshot's [`play`](RenderSceneSnapshot::play) world.
    play: Option<WorldId>,
    resident: BTreeSet<MeshId>,
    /// The stamp of the mesh table that `resident` matches. A frame with the same stamp skips comparing the meshes.
    synced_stamp: Option<Stamp>,
    in_flight: Option<Ticket>,
}

/// The data that an event's effects need.
enum Payload<'a, R> {
    Nothing,
    NewWorld(&'a mut dyn FnMut() -> Option<R>),
    Mesh(MeshId, Option<&'a MeshSource>),
}

type FireResult = Result<&'static [ResidencyEffect], ResidencyRefusal>;

impl<R: WorldResources> Default for Residency<R> {
    fn default() -> Self {
        Self::with_table(RESIDENCY_TABLE)
    }
}

impl<R: WorldResources> Residency<R> {
    /// An empty residency that follows this transition table. Tests pass a table with a changed row.
    pub fn with_table(table: &'static [ResidencyRow]) -> Self {
        Self {
            machine: Machine::new(table, ResidencyState::Empty),
            resources: None,
            owner: None,
            play: None,
            resident: BTreeSet::new(),
            synced_stamp: None,
            in_flight: None,
        }
    }

    /// The current state in the transition table.
    pub fn state(&self) -> ResidencyState {
        self.machine.state()
    }

    /// The resident world's resources, if a world is resident.
    pub fn resources(&self) -> Option<&R> {
        self.resources.as_ref()
    }

    /// The resident world's resources, to change.
    pub fn resources_mut(&mut self) -> Option<&mut R> {
        self.resources.as_mut()
    }

    fn resident_meshes(&self) -> impl Iterator<Item = MeshId> {
        self.resident.iter().copied()
    }

    /// Whether a background request has begun, and has neither finished nor been cancelled.
    pub fn request_in_flight(&self) -> bool {
        self.in_flight.is_some()
    }

    /// Releases all of the resident world's resources immediately. Call it when the world is replaced.
    pub fn replace_world(&mut self) -> Result<(), ResidencyRefusal> {
        self.fire(ResidencyEvent::ReplaceWorld, Payload::Nothing)?;
        self.owner = None;
        self.play = None;
        Ok(())
    }

    /// Releases the meshes created during play immediately. Call it when play stops.
    pub fn stop_play(&mut self) -> Result<(), ResidencyRefusal> {
        self.fire(ResidencyEvent::StopPlay, Payload::Nothing)?;
        self.play = None;
        Ok(())
    }

    /// Makes exactly the snapshot's meshes resident, and returns the resources. It calls `create` for a new world.
    ///
    /// The snapshot identifies its worlds. So even if a host forgets [`replace_world`](Self::replace_world) or
    /// [`stop_play`](Self::stop_play), one world is never drawn with another's meshes.
    pub fn present(
        &mut self,
        snapshot: &RenderSceneSnapshot,
        create: impl FnOnce() -> R,
    ) -> Result<&mut R, ResidencyRefusal> {
        if self.owner.is_some_and(|owner| owner != snapshot.owner()) {
            self.replace_world()?;
        }
        if self.owner.is_none() {
            let mut create = Some(create);
            let mut create_once = || create.take().map(|create| create());
            self.fire(ResidencyEvent::PresentWorld, Payload::NewWorld(&mut create_once))?;
            self.owner = Some(snapshot.owner());
        }
        if self.play.is_some() && self.play != snapshot.play() {
            self.stop_play()?;
        }
        if self.play != snapshot.play() {
            self.fire(ResidencyEvent::StartPlay, Payload::Nothing)?;
            self.play = snapshot.play();
        }
        if self.synced_stamp != Some(snapshot.meshes_stamp()) {
            self.sync_meshes(snapshot)?;
        }
        self.resources.as_mut().ok_or(ResidencyRefusal::NoWorld)
    }

    /// Reports that a frame is done with its snapshot. This releases nothing.
    pub fn drop_snapshot(&mut self) -> Result<(), ResidencyRefusal> {
        self.fire(ResidencyEvent::DropSnapshot, Payload::Nothing).map(drop)
    }

    /// Frees a mesh's buffers. The world keeps the mesh, and the next snapshot that names it uploads it again.
    pub fn evict(&mut self, id: MeshId) -> Result<(), ResidencyRefusal> {
        self.fire(ResidencyEvent::Evict, Payload::Mesh(id, None)).map(drop)
    }

    /// Begins a background request for the resident world. It is refused while another request is in flight.
    pub fn begin_request(&mut self) -> Result<Ticket, ResidencyRefusal> {
        let event = if self.in_flight.is_some() { ResidencyEvent::RequestWhileBusy } else { ResidencyEvent::Request };
        self.fire(event, Payload::Nothing)?;
        self.in_flight.ok_or(ResidencyRefusal::NoWorld)
    }

    /// Ends a background request, and returns the resources to store its result in. On an error, drop the result.
    pub fn finish_request(&mut self, ticket: Ticket) -> Result<&mut R, ResidencyRefusal> {
        let awaited = self.in_flight == Some(ticket);
        let event = if awaited { ResidencyEvent::ResultArrives } else { ResidencyEvent::LateResultArrives };
        let accepted = self.fire(event, Payload::Nothing)?.contains(&ResidencyEffect::AcceptResult);
        self.resources.as_mut().filter(|_| accepted).ok_or(ResidencyRefusal::ResultIsLate)
    }

    /// Evicts the resident meshes that the snapshot lacks, and uploads the snapshot's meshes that are not resident.
    fn sync_meshes(&mut self, snapshot: &RenderSceneSnapshot) -> Result<(), ResidencyRefusal> {
        let unused: Vec<MeshId> = self.resident_meshes().filter(|&id| snapshot.mesh_source(id).is_none()).collect();
        for id in unused {
            self.evict(id)?;
        }
        for (id, source) in snapshot.meshes() {
            let event = match (self.resident.contains(&id), id.is_play_time()) {
                (true, _) => ResidencyEvent::ReuseMesh,
                (false, false) => ResidencyEvent::NeedMesh,
                (false, true) => ResidencyEvent::NeedPlayMesh,
            };
            self.fire(event, Payload::Mesh(id, Some(source)))?;
        }
        self.synced_stamp = Some(snapshot.meshes_stamp());
        Ok(())
    }

    /// Fires an event, carries out its effects, and returns them.
    fn fire(&mut self, event: ResidencyEvent, mut payload: Payload<R>) -> FireResult {
        let effects = self.machine.fire(event)?;
        for effect in effects {
            match (effect, &mut payload) {
                (ResidencyEffect::CreateResources, Payload::NewWorld(create)) => self.resources = create(),
                (ResidencyEffect::ReleaseWorld, _) => {
                    self.resources = None;
                    self.resident.clear();
                    self.synced_stamp = None;
                }
                (ResidencyEffect::ReleasePlayMeshes, _) => {
                    let made_in_play: Vec<MeshId> = self.resident_meshes().filter(|id| id.is_play_time()).collect();
                    for id in made_in_play {
                        self.release_mesh(id);
                    }
                }
                (ResidencyEffect::UploadMesh, &mut Payload::Mesh(id, Some(source))) => {
                    self.resident.insert(id);
                    if let Some(resources) = &mut self.resources {
                        resources.upload_mesh(id, source);
                    }
                }
                (ResidencyEffect::EvictMesh, &mut Payload::Mesh(id, _)) => self.release_mesh(id),
                (ResidencyEffect::IssueTicket, _) => self.in_flight = Some(Ticket(Stamp::fresh())),
                (ResidencyEffect::ForgetRequest, _) => self.in_flight = None,
                // `finish_request` carries out `AcceptResult`. The others need a payload that this event lacks.
                (
                    ResidencyEffect::AcceptResult
                    | ResidencyEffect::CreateResources
                    | ResidencyEffect::UploadMesh
                    | ResidencyEffect::EvictMesh,
                    _,
                ) => {}
            }
        }
        Ok(effects)
    }

    fn release_mesh(&mut self, id: MeshId) {
        if self.resident.remove(&id) {
            if let Some(resources) = &mut self.resources {
                resources.evict_mesh(id);
            }
            self.synced_stamp = None;
        }
    }
}
