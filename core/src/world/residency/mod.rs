//! Render residency belongs to one world, and ends with it.
//!
//! The rules live here, where they can be checked with no GPU. A renderer supplies the resources and no rules.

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

/// Names one background request. No other request of this process has the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ticket(Stamp);

/// The owner of a world's resources. Only it creates them, drops them, and uploads or evicts their meshes.
pub struct Residency<R> {
    machine: Machine<ResidencyState, ResidencyEvent, ResidencyEffect, ResidencyRefusal>,
    resources: Option<R>,
    /// The worlds of the last snapshot.
    owner: Option<WorldId>,
    play: Option<WorldId>,
    resident: BTreeSet<MeshId>,
    /// The mesh table that `resident` matches, so that a frame with no new mesh looks at none.
    matched_stamp: Option<Stamp>,
    in_flight: Option<Ticket>,
}

/// What an event is about.
enum Subject<'a, R> {
    Nothing,
    NewWorld(&'a mut dyn FnMut() -> Option<R>),
    Mesh(MeshId, Option<&'a MeshSource>),
}

type Fired = Result<&'static [ResidencyEffect], ResidencyRefusal>;

impl<R: WorldResources> Default for Residency<R> {
    fn default() -> Self {
        Self::with_table(RESIDENCY_TABLE)
    }
}

impl<R: WorldResources> Residency<R> {
    pub fn with_table(table: &'static [ResidencyRow]) -> Self {
        let (resources, owner, play, resident, matched_stamp, in_flight) = Default::default();
        let machine = Machine::new(table, ResidencyState::Empty);
        Self { machine, resources, owner, play, resident, matched_stamp, in_flight }
    }

    pub fn state(&self) -> ResidencyState {
        self.machine.state()
    }

    pub fn resources(&self) -> Option<&R> {
        self.resources.as_ref()
    }

    pub fn resources_mut(&mut self) -> Option<&mut R> {
        self.resources.as_mut()
    }

    fn resident_meshes(&self) -> impl Iterator<Item = MeshId> {
        self.resident.iter().copied()
    }

    pub fn request_in_flight(&self) -> bool {
        self.in_flight.is_some()
    }

    /// The world has been replaced: releases all of it, now.
    pub fn replace_world(&mut self) -> Result<(), ResidencyRefusal> {
        self.fire(ResidencyEvent::ReplaceWorld, Subject::Nothing)?;
        (self.owner, self.play) = (None, None);
        Ok(())
    }

    /// Play has stopped: releases the meshes made during it, now.
    pub fn stop_play(&mut self) -> Result<(), ResidencyRefusal> {
        self.fire(ResidencyEvent::StopPlay, Subject::Nothing)?;
        self.play = None;
        Ok(())
    }

    /// Makes resident exactly the meshes that the snapshot names.
    ///
    /// A snapshot says which worlds it comes from, so a host that forgets to announce a replacement or a stop still
    /// cannot have one world drawn with another's meshes.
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
            self.fire(ResidencyEvent::PresentWorld, Subject::NewWorld(&mut || create.take().map(|create| create())))?;
            self.owner = Some(snapshot.owner());
        }
        if self.play.is_some() && self.play != snapshot.play() {
            self.stop_play()?;
        }
        if self.play != snapshot.play() {
            self.fire(ResidencyEvent::StartPlay, Subject::Nothing)?;
            self.play = snapshot.play();
        }
        if self.matched_stamp != Some(snapshot.meshes_stamp()) {
            self.match_meshes(snapshot)?;
        }
        self.resources.as_mut().ok_or(ResidencyRefusal::NoWorld)
    }

    /// A frame is done with its snapshot. That releases nothing.
    pub fn drop_snapshot(&mut self) -> Result<(), ResidencyRefusal> {
        self.fire(ResidencyEvent::DropSnapshot, Subject::Nothing).map(drop)
    }

    /// Frees a mesh's buffers. The world's mesh lives on, and the next snapshot that names it uploads it again.
    pub fn evict(&mut self, id: MeshId) -> Result<(), ResidencyRefusal> {
        self.fire(ResidencyEvent::Evict, Subject::Mesh(id, None)).map(drop)
    }

    /// Asks leave to start background work for this world. One request is in flight at a time.
    pub fn begin_request(&mut self) -> Result<Ticket, ResidencyRefusal> {
        let event = if self.in_flight.is_some() { ResidencyEvent::RequestWhileBusy } else { ResidencyEvent::Request };
        self.fire(event, Subject::Nothing)?;
        self.in_flight.ok_or(ResidencyRefusal::NoWorld)
    }

    /// A result has come. Gives the resources to put it in, unless it must be dropped.
    pub fn finish_request(&mut self, ticket: Ticket) -> Result<&mut R, ResidencyRefusal> {
        let awaited = self.in_flight == Some(ticket);
        let event = if awaited { ResidencyEvent::ResultArrives } else { ResidencyEvent::LateResultArrives };
        let accepted = self.fire(event, Subject::Nothing)?.contains(&ResidencyEffect::AcceptResult);
        self.resources.as_mut().filter(|_| accepted).ok_or(ResidencyRefusal::ResultIsLate)
    }

    fn match_meshes(&mut self, snapshot: &RenderSceneSnapshot) -> Result<(), ResidencyRefusal> {
        let retired: Vec<MeshId> = self.resident_meshes().filter(|&id| snapshot.mesh_source(id).is_none()).collect();
        retired.into_iter().try_for_each(|id| self.evict(id))?;
        for (id, source) in snapshot.meshes() {
            let event = match (self.resident.contains(&id), id.is_play_time()) {
                (true, _) => ResidencyEvent::ReuseMesh,
                (false, false) => ResidencyEvent::NeedMesh,
                (false, true) => ResidencyEvent::NeedPlayMesh,
            };
            self.fire(event, Subject::Mesh(id, Some(source)))?;
        }
        self.matched_stamp = Some(snapshot.meshes_stamp());
        Ok(())
    }

    fn fire(&mut self, event: ResidencyEvent, mut subject: Subject<R>) -> Fired {
        let effects = self.machine.fire(event)?;
        for effect in effects {
            match (effect, &mut subject) {
                (ResidencyEffect::CreateResources, Subject::NewWorld(create)) => self.resources = create(),
                (ResidencyEffect::ReleaseWorld, _) => {
                    (self.resources, self.resident, self.matched_stamp) = Default::default()
                }
                (ResidencyEffect::ReleasePlayMeshes, _) => {
                    let made_in_play: Vec<MeshId> = self.resident_meshes().filter(|id| id.is_play_time()).collect();
                    made_in_play.into_iter().for_each(|id| self.release_mesh(id));
                }
                (ResidencyEffect::UploadMesh, &mut Subject::Mesh(id, Some(source))) => {
                    self.resident.insert(id);
                    self.resources.iter_mut().for_each(|resources| resources.upload_mesh(id, source));
                }
                (ResidencyEffect::EvictMesh, &mut Subject::Mesh(id, _)) => self.release_mesh(id),
                (ResidencyEffect::IssueTicket, _) => self.in_flight = Some(Ticket(Stamp::fresh())),
                (ResidencyEffect::ForgetRequest, _) => self.in_flight = None,
                // `finish_request` hands over the resources; the others need a subject that this event lacks.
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
            self.resources.iter_mut().for_each(|resources| resources.evict_mesh(id));
            self.matched_stamp = None;
        }
    }
}
