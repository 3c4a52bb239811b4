//! The residency state machine: its states, events, effects, refusals and transition table.

use crate::machine::{Row, table};

/// Which worlds are using the renderer's resources.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ResidencyState {
    /// No world is resident.
    Empty,
    /// One world owns the resources.
    Authored,
    /// A runtime world borrows the owner's resources, and may have added meshes of its own.
    Playing,
}

/// An input to the residency state machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ResidencyEvent {
    /// The first snapshot of a world has arrived.
    PresentWorld,
    /// The host has replaced the world, or a snapshot of another world has arrived.
    ReplaceWorld,
    /// The first snapshot of a runtime world that plays the owner has arrived.
    StartPlay,
    /// That runtime world has ended.
    StopPlay,
    /// A snapshot names a mesh of the owning world that is not resident.
    NeedMesh,
    /// A snapshot names a mesh created during play that is not resident.
    NeedPlayMesh,
    /// A snapshot names a mesh that is resident.
    ReuseMesh,
    /// A mesh's buffers are to be freed.
    Evict,
    /// A frame is done with its snapshot.
    DropSnapshot,
    /// Background work is requested, and no request is in flight.
    Request,
    /// Background work is requested while another request is in flight.
    RequestWhileBusy,
    /// The result of the request in flight has arrived.
    ResultArrives,
    /// The result of any other request has arrived.
    LateResultArrives,
}

/// An action that a transition tells [`Residency`](super::Residency) to carry out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ResidencyEffect {
    /// Create the new world's [`WorldResources`](super::WorldResources).
    CreateResources,
    /// Drop the world's resources, of every [`ResourceClass`](super::ResourceClass).
    ReleaseWorld,
    /// Evict every mesh that was created during play.
    ReleasePlayMeshes,
    /// Upload the event's mesh.
    UploadMesh,
    /// Evict the event's mesh.
    EvictMesh,
    /// Record a new request as in flight.
    IssueTicket,
    /// Stop waiting for the request in flight, if there is one.
    ForgetRequest,
    /// Let the caller store its result in the resources.
    AcceptResult,
}

/// Why an event is not allowed in the current state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum ResidencyRefusal {
    /// The event needs a resident world.
    #[error("no world is resident")]
    NoWorld,
    /// The resident world must be replaced before another is presented.
    #[error("another world is still resident")]
    WorldResident,
    /// Only one runtime world can borrow the resources at a time.
    #[error("play has begun already")]
    AlreadyPlaying,
    /// The event is allowed only during play.
    #[error("play has not begun")]
    NotPlaying,
    /// Only one background request can be in flight at a time.
    #[error("a request is in flight already")]
    RequestInFlight,
    /// The result's ticket is not the one in flight, so the result must be dropped.
    #[error("the result came after its world had ended")]
    ResultIsLate,
}

/// One row of [`RESIDENCY_TABLE`].
pub type ResidencyRow = Row<ResidencyState, ResidencyEvent, ResidencyEffect, ResidencyRefusal>;

/// The outcome of every event in every state.
pub const RESIDENCY_TABLE: &[ResidencyRow] = {
    use {ResidencyEffect::*, ResidencyEvent::*, ResidencyRefusal::*, ResidencyState::*};
    table! {
        Empty,    PresentWorld      => Go(Authored, &[CreateResources]);
        Empty,    ReplaceWorld      => Go(Empty, &[]);
        Empty,    StartPlay         => Refuse(NoWorld);
        Empty,    StopPlay          => Refuse(NoWorld);
        Empty,    NeedMesh          => Refuse(NoWorld);
        Empty,    NeedPlayMesh      => Refuse(NoWorld);
        Empty,    ReuseMesh         => Refuse(NoWorld);
        Empty,    Evict             => Refuse(NoWorld);
        Empty,    DropSnapshot      => Go(Empty, &[]);
        Empty,    Request           => Refuse(NoWorld);
        Empty,    RequestWhileBusy  => Refuse(NoWorld);
        Empty,    ResultArrives     => Refuse(ResultIsLate);
        Empty,    LateResultArrives => Refuse(ResultIsLate);

        Authored, PresentWorld      => Refuse(WorldResident);
        Authored, ReplaceWorld      => Go(Empty, &[ForgetRequest, ReleaseWorld]);
        Authored, StartPlay         => Go(Playing, &[]);
        Authored, StopPlay          => Refuse(NotPlaying);
        Authored, NeedMesh          => Go(Authored, &[UploadMesh]);
        Authored, NeedPlayMesh      => Refuse(NotPlaying);
        Authored, ReuseMesh         => Go(Authored, &[]);
        Authored, Evict             => Go(Authored, &[EvictMesh]);
        Authored, DropSnapshot      => Go(Authored, &[]);
        Authored, Request           => Go(Authored, &[IssueTicket]);
        Authored, RequestWhileBusy  => Refuse(RequestInFlight);
        Authored, ResultArrives     => Go(Authored, &[ForgetRequest, AcceptResult]);
        Authored, LateResultArrives => Refuse(ResultIsLate);

        Playing,  PresentWorld      => Refuse(WorldResident);
        Playing,  ReplaceWorld      => Go(Empty, &[ForgetRequest, ReleaseWorld]);
        Playing,  StartPlay         => Refuse(AlreadyPlaying);
        Playing,  StopPlay          => Go(Authored, &[ReleasePlayMeshes]);
        Playing,  NeedMesh          => Go(Playing, &[UploadMesh]);
        Playing,  NeedPlayMesh      => Go(Playing, &[UploadMesh]);
        Playing,  ReuseMesh         => Go(Playing, &[]);
        Playing,  Evict             => Go(Playing, &[EvictMesh]);
        Playing,  DropSnapshot      => Go(Playing, &[]);
        Playing,  Request           => Go(Playing, &[IssueTicket]);
        Playing,  RequestWhileBusy  => Refuse(RequestInFlight);
        Playing,  ResultArrives     => Go(Playing, &[ForgetRequest, AcceptResult]);
        Playing,  LateResultArrives => Refuse(ResultIsLate);
    }
};
