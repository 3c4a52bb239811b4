//! The core's `Residency` against the residency model.

mod actors;
mod gpu;
pub mod host;
mod together;

use host::{AttentiveHost, CuttingHost, Host, SilentHost};
use jarvig_core::internal::machine::{Outcome, Row};
use jarvig_core::internal::residency::{
    RESIDENCY_TABLE, ResidencyEvent, ResidencyRefusal, ResidencyRow, ResidencyState, ResourceClass,
};
use jarvig_spec::residency::{Action, Class, Residency};

use crate::harness::mutation::{Census, assert_every_row_matters};
use crate::harness::sequences::{Endless, assert_long_sequences_conform, long_sequences};
use crate::harness::{Trial, assert_conforms, every_edge};

impl<const ANNOUNCES: bool, const CUTS: bool> Endless for Host<ANNOUNCES, CUTS> {
    const MODEL: Residency = Residency::UNBOUNDED;

    /// A world must last a while to gather gaps in its ids.
    fn weight(action: Action) -> usize {
        match action {
            Action::Replace => 1,
            Action::Frame => 9,
            _ => 3,
        }
    }
}

fn edges() -> Vec<Trial<&'static [ResidencyRow]>> {
    let with_both_hosts =
        |bounds| every_edge::<AttentiveHost>(bounds).into_iter().chain(every_edge::<SilentHost>(bounds));
    [Residency::CLASSES, Residency::MESHES].into_iter().flat_map(with_both_hosts).collect()
}

#[test]
fn every_edge_conforms() {
    assert_conforms(&edges(), RESIDENCY_TABLE);
}

#[test]
fn long_sequences_conform() {
    assert_long_sequences_conform::<AttentiveHost>();
    assert_long_sequences_conform::<SilentHost>();
}

#[test]
fn meshes_that_cutters_derive_conform() {
    assert_long_sequences_conform::<CuttingHost>();
}

#[test]
fn every_row_matters() {
    use {ResidencyEvent::*, ResidencyState::*};
    // With no ticket issued and no result accepted, the caller is given the same refusal as before.
    let harmless =
        [(Empty, Request), (Empty, LateResultArrives), (Authored, LateResultArrives), (Playing, LateResultArrives)];
    let harmless = harmless.map(|(state, event)| Row { state, event, outcome: Outcome::Go(state, &[]) });
    // What a silent host has kept from the renderer is no part of the model's state, so edges alone do not cover it.
    let trials = long_sequences::<SilentHost>().into_iter().chain(edges()).collect();
    let census = assert_every_row_matters(RESIDENCY_TABLE, unreachable, &harmless, trials);
    assert_eq!(census, Census { reached: 29, unreachable: 10, mutants: 107 });
}

/// `present` works out its own events, always in a sound order, so no caller can bring these about.
fn unreachable(state: ResidencyState, event: ResidencyEvent) -> Option<ResidencyRefusal> {
    use {ResidencyEvent::*, ResidencyRefusal::*, ResidencyState::*};
    match (state, event) {
        (Empty, StartPlay | NeedMesh | NeedPlayMesh | ReuseMesh | RequestWhileBusy) => Some(NoWorld),
        (Empty, ResultArrives) => Some(ResultIsLate),
        (Authored | Playing, PresentWorld) => Some(WorldResident),
        (Authored, NeedPlayMesh) => Some(NotPlaying),
        (Playing, StartPlay) => Some(AlreadyPlaying),
        _ => None,
    }
}

#[test]
fn the_core_lists_the_same_classes() {
    assert_eq!(Class::ALL.into_iter().filter_map(gpu::core_class).collect::<Vec<_>>(), ResourceClass::ALL);
}
