//! The residency table.

use crate::machine::{Row, table};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ResidencyState {
    /// Nothing of any world is resident.
    Empty,
    /// One world owns the residency.
    Authored,
    /// A runtime world borrows it, and may have added meshes of its own.
    Playing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ResidencyEvent {
    /// The first snapshot of a world has come.
    PresentWorld,
    ReplaceWorld,
    StartPlay,
    StopPlay,
    /// A snapshot names a mesh of the owning world that is not resident.
    NeedMesh,
    /// It names a mesh made during play that is not resident.
    NeedPlayMesh,
    /// It names a mesh that is resident.
    ReuseMesh,
    Evict,
    DropSnapshot,
    /// Background work is wanted, and none is in flight.
    Request,
    RequestWhileBusy,
    /// The result of the request in flight has come.
    ResultArrives,
    /// The result of any other request has come.
    LateResultArrives,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ResidencyEffect {
    CreateResources,
    /// Drop the one owner of every [`ResourceClass`](super::ResourceClass).
    ReleaseWorld,
    ReleasePlayMeshes,
    UploadMesh,
    EvictMesh,
    IssueTicket,
    ForgetRequest,
    AcceptResult,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum ResidencyRefusal {
    #[error("no world is resident")]
    NoWorld,
    #[error("another world is still resident")]
    WorldResident,
    #[error("play has begun already")]
    AlreadyPlaying,
    #[error("play has not begun")]
    NotPlaying,
    #[error("a request is in flight already")]
    RequestInFlight,
    #[error("the result came after its world had ended")]
    ResultIsLate,
}

pub type ResidencyRow = Row<ResidencyState, ResidencyEvent, ResidencyEffect, ResidencyRefusal>;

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
