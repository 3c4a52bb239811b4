//! The level in memory: its content, its history, and how two versions of it merge.

use std::ops::Index;

use super::{Fault, State, Turn};

/// One of the two things in a level that can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Field {
    /// The first value of a [`Content`].
    A,
    /// The second.
    B,
}

impl Field {
    /// Both fields.
    pub const ALL: [Self; 2] = [Self::A, Self::B];
}

/// A version of the level: a value for each field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Content(pub [u32; 2]);

impl Index<Field> for Content {
    type Output = u32;

    fn index(&self, field: Field) -> &u32 {
        &self.0[field as usize]
    }
}

impl Content {
    pub(super) fn with(mut self, field: Field, value: u32) -> Self {
        self.0[field as usize] = value;
        self
    }
}

/// Who wins a conflict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// The level.
    Ours,
    /// The file.
    Theirs,
}

/// A three-way merge by field.
pub(super) fn merge(base: Content, ours: Content, theirs: Content, winner: Side) -> Content {
    Content(Field::ALL.map(|field| {
        let only_ours_changed = theirs[field] == base[field];
        let only_theirs_changed = ours[field] == base[field];
        if only_ours_changed || (!only_theirs_changed && winner == Side::Ours) { ours[field] } else { theirs[field] }
    }))
}

/// The fields for which it matters who wins.
pub(super) fn conflicts(base: Content, ours: Content, theirs: Content) -> Vec<Field> {
    let [one, other] = [Side::Ours, Side::Theirs].map(|winner| merge(base, ours, theirs, winner));
    Field::ALL.into_iter().filter(|&field| one[field] != other[field]).collect()
}

impl State {
    /// The current history point.
    pub fn point(&self) -> usize {
        self.undo.len()
    }

    /// Whether the current point is not the one that the file holds.
    pub fn dirty(&self) -> bool {
        self.saved != Some(self.point())
    }

    /// Whether the file alone cannot be counted on to hold the level. A running save may put something else there.
    pub fn at_stake(&self) -> bool {
        self.dirty() || self.saving().is_some()
    }

    pub(super) fn edit(&mut self, field: Field, turn: &mut Turn) {
        let value = self.fresh_value();
        self.dragging = false;
        self.push_point(self.level.with(field, value), turn);
        self.follow_user(turn);
    }

    pub(super) fn undo(&mut self, turn: &mut Turn) {
        let undone = self.point();
        let Some(content) = self.undo.pop() else { return };
        self.level = content;
        self.saved.take_if(|point| *point == undone);
        if let Some(taken) = &mut self.taken {
            taken.point.take_if(|point| *point == undone);
        }
        turn.moved = true;
        self.follow_user(turn);
    }

    pub(super) fn push_point(&mut self, content: Content, turn: &mut Turn) {
        self.undo.push(self.level);
        self.level = content;
        turn.moved = true;
    }

    /// What follows an edit or an undo.
    fn follow_user(&mut self, turn: &mut Turn) {
        if !turn.has(Fault::RevertTakesLaterEdit) {
            self.withdraw_reverts();
        }
        if let Some(held) = self.held() {
            self.decide(held, turn);
        }
        self.settle(turn);
    }
}
