//! What is always true of the startup camera, and what is sometimes true.

use super::Fault::*;
use super::{Action, Actor, Answer, Entity, StartupCamera, State};
use crate::machine::{Claim, Invariant, invariants, witnesses};

type Step = crate::machine::Step<StartupCamera>;

pub fn all() -> Vec<Invariant<StartupCamera>> {
    invariants! {
        no_fallback_and_no_scan: [FallBackToAnother, ScanWhenAbsent, PriorityWins],
        active_exactly_while_enabled: [DisabledCounts, ResolvedOnlyAtStart],
        bad_reference_is_corrupt: [DanglingAccepted, VersionOneAccepted],
        disabled_camera_is_legal: [DisabledRefused],
        absent_key_stays_absent: [KeyAlwaysWritten],
    }
}

fn no_fallback_and_no_scan(step: &Step) -> bool {
    step.after.active.is_none() || step.after.active == step.after.level.reference
}

fn active_exactly_while_enabled(step: &Step) -> bool {
    step.after.active.is_some() == (named_in_world(&step.after) == Some(Entity::Enabled))
}

fn bad_reference_is_corrupt(step: &Step) -> bool {
    let State { level, loaded, .. } = step.after;
    !loaded || named_in_file(&step.after).is_none_or(|entity| entity.has_camera() && level.version >= 2)
}

fn disabled_camera_is_legal(step: &Step) -> bool {
    let names_disabled = step.before.level.version >= 2 && named_in_file(&step.before) == Some(Entity::Disabled);
    !names_disabled || step.answer != Answer::Corrupt
}

fn absent_key_stays_absent(step: &Step) -> bool {
    let level = step.before.level;
    step.action != Action::Write
        || step.answer == Answer::Written { key: level.reference.is_some(), version: level.version }
}

pub fn witnesses() -> Vec<Claim<StartupCamera>> {
    witnesses! {
        missing_entity_is_refused: |s| refused(s) == Some(Entity::Missing),
        entity_without_camera_is_refused: |s| refused(s) == Some(Entity::NoCamera),
        version_one_is_refused: |s| refused(s) == Some(Entity::Enabled),
        later_camera_of_lower_priority_is_active: |s| {
            let State { level, world, active, .. } = s.after;
            world == Some([Entity::Enabled; 2]) && level.favourite == Actor::First && active == Some(Actor::Second)
        },
        none_is_active_beside_an_enabled_camera: |s| {
            s.after.world == Some([Entity::Disabled, Entity::Enabled]) && s.after.level.reference == Some(Actor::First)
        },
        active_camera_is_destroyed: |s| s.before.active.is_some() && named_in_world(&s.after) == Some(Entity::Missing),
        camera_is_enabled_again: |s| named_in_world(&s.before) == Some(Entity::Disabled) && s.after.active.is_some(),
    }
}

fn named_in_file(state: &State) -> Option<Entity> {
    Some(state.level.entities[state.level.reference? as usize])
}

fn named_in_world(state: &State) -> Option<Entity> {
    Some(state.world?[state.level.reference? as usize])
}

/// What the reference names, in a file that this step refused.
fn refused(step: &Step) -> Option<Entity> {
    named_in_file(&step.before).filter(|_| step.answer == Answer::Corrupt)
}
