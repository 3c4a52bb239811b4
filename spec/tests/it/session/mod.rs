//! The real session against the session model, and in a simulation of whole editors.

mod computer;
mod desk;
mod edited_level;
mod levels;
mod mishaps;
mod planted_faults;
mod rows;
mod shared_folders;
mod simulation;

use desk::Desk;
use jarvig_core::internal::session::Rules;
use jarvig_spec::session::{Action, Luck, Session};

use crate::harness::sequences::{Endless, assert_long_sequences_conform};
use crate::harness::{Trial, assert_conforms, every_edge};

impl Endless for Desk {
    const MODEL: Session = Session::UNBOUNDED;

    /// Most sessions should last a while, and most of their work should go well.
    fn weight(action: Action) -> usize {
        match action {
            Action::Close(_) | Action::Kill | Action::PowerCut { .. } => 1,
            Action::FinishJob(Luck::Fine) | Action::FinishFlush(Luck::Fine) | Action::Tick | Action::MendJournal => 24,
            Action::Edit(_) | Action::Undo | Action::Continue | Action::CancelDrag | Action::AnswerDiscard => 16,
            _ => 6,
        }
    }
}

fn every_edge_of_every_scope() -> Vec<Trial<Rules>> {
    Session::SCOPES.iter().flat_map(|&scope| every_edge::<Desk>(scope)).collect()
}

#[test]
fn every_edge_conforms() {
    assert_conforms(&every_edge_of_every_scope(), Rules::STANDARD);
}

#[test]
fn long_sequences_conform() {
    assert_long_sequences_conform::<Desk>();
}

/// Rare runs: an unsynced Save As, and a restored untitled level whose project is then renamed.
#[test]
fn past_findings_stay_mended() {
    for seed in [8630, 4944] {
        simulation::simulate(Rules::STANDARD, seed..seed + 1).unwrap_or_else(|failure| panic!("{failure}"));
    }
}

/// `SIMULATION_SEEDS=0..10000` gives other runs, and more.
#[test]
fn simulated_editors_lose_no_edit() {
    let range = std::env::var("SIMULATION_SEEDS").unwrap_or("0..300".to_owned());
    let (first, end) = range.split_once("..").expect("SIMULATION_SEEDS is a range, such as 0..10000");
    let seeds = first.parse().unwrap()..end.parse().unwrap();
    let steps = seeds.clone().count() * simulation::RUN_LENGTH;
    let kept = simulation::simulate(Rules::STANDARD, seeds).unwrap_or_else(|failure| panic!("{failure}"));
    println!("{steps} steps, after which an edit was found safe {kept} times");
    assert!(kept > steps, "the oracle had next to nothing to check");
}
