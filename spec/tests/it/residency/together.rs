//! The same host against the model of lifecycle and residency together.

use jarvig_core::LevelDocument;
use jarvig_spec::Step;
use jarvig_spec::lifecycle::{self, Call};
use jarvig_spec::together::{Action, State, Together};

use super::host::AttentiveHost;
use crate::harness::sequences::{Endless, assert_long_sequences_conform};
use crate::harness::{Subject, Verdict, assert_conforms, every_edge};
use crate::lifecycle::application::{act, compare_answer_and_phase};

#[test]
fn every_edge_conforms() {
    assert_conforms(&every_edge::<Editor>(Together::BOUNDED), Editor::TABLE);
}

#[test]
fn long_sequences_conform() {
    assert_long_sequences_conform::<Editor>();
}

struct Editor(AttentiveHost);

impl Endless for Editor {
    const MODEL: Together = Together::UNBOUNDED;

    fn weight(action: Action) -> usize {
        if let Action::Scene(action) = action { AttentiveHost::weight(action) } else { 1 }
    }
}

impl Subject for Editor {
    type Model = Together;
    type Table = <AttentiveHost as Subject>::Table;
    const TABLE: Self::Table = AttentiveHost::TABLE;

    fn new(start: &State, table: Self::Table) -> Self {
        Self(AttentiveHost::new(&start.scene, table))
    }

    fn follow(&mut self, step: &Step<Together>) -> Verdict {
        let Self(host) = self;
        for call in &step.answer.application {
            let result = match (step.action, call.action) {
                (Action::NewLevel, _) => host.app.load(LevelDocument::new("Empty")),
                (_, lifecycle::Action::Call(Call::Load(_))) => host.load_authored(),
                (_, lifecycle::Action::Call(Call::Start(game))) => {
                    host.app.game_mut().start = Some(game);
                    host.start_play()
                }
                (_, action) => act(&mut host.app, action),
            };
            compare_answer_and_phase(&host.app, call, result)?;
        }
        step.answer.scene.iter().try_for_each(|step| host.follow_in_scene(step))?;
        host.compare(&step.after.scene)
    }
}
