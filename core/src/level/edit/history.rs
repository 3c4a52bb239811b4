//! Undo and redo.

use foldhash::HashSet;

use super::change::{Change, redo_all, undo_all};
use crate::level::scene::Scene;
use crate::level::slot::Slot;
use crate::level::stamp::Stamp;

/// Names a state of a world in its undo history. Undo and redo come back to an equal point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct HistoryPoint(Stamp);

impl HistoryPoint {
    /// Before the first edit.
    pub const START: Self = Self(Stamp::NONE);
}

#[derive(Default)]
pub struct History {
    done: Vec<UndoStep>,
    undone: Vec<UndoStep>,
    open: Option<OpenStep>,
}

struct UndoStep {
    label: String,
    id: HistoryPoint,
    changes: Vec<Change>,
}

struct OpenStep {
    step: UndoStep,
    /// The slots that have a change. A drag changes the same few on every frame.
    slots: HashSet<Slot>,
    /// Whether an entity came, went or changed parent. From then on the order of changes matters, and all are kept.
    restructured: bool,
}

impl History {
    pub fn begin(&mut self, label: &str, scene: &Scene) {
        self.commit(scene);
        self.open = Some(OpenStep::new(label));
    }

    /// Adds to the open step or, if there is none, makes a step of these changes alone.
    pub fn record(&mut self, label: &str, changes: Vec<Change>, scene: &mut Scene) {
        scene.update_poses();
        let was_open = self.is_open();
        self.open.get_or_insert_with(|| OpenStep::new(label)).extend(changes, scene);
        if !was_open {
            self.commit(scene);
        }
    }

    pub fn commit(&mut self, scene: &Scene) {
        if let Some(OpenStep { step, .. }) = self.open.take().filter(|open| !open.changed_nothing(scene)) {
            self.done.push(step);
            self.undone.clear();
        }
    }

    pub fn cancel(&mut self, scene: &mut Scene) {
        if let Some(mut open) = self.open.take() {
            undo_all(&mut open.step.changes, scene);
        }
    }

    pub fn undo(&mut self, scene: &mut Scene) -> bool {
        self.commit(scene);
        let Some(mut step) = self.done.pop() else { return false };
        undo_all(&mut step.changes, scene);
        self.undone.push(step);
        true
    }

    pub fn redo(&mut self, scene: &mut Scene) -> bool {
        self.commit(scene);
        let Some(mut step) = self.undone.pop() else { return false };
        redo_all(&mut step.changes, scene);
        self.done.push(step);
        true
    }

    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub fn undo_label(&self) -> Option<&str> {
        self.done.last().map(|step| step.label.as_str())
    }

    pub fn redo_label(&self) -> Option<&str> {
        self.undone.last().map(|step| step.label.as_str())
    }

    pub fn point(&self) -> HistoryPoint {
        let under_way = self.open.as_ref().map(|open| &open.step).filter(|step| !step.changes.is_empty());
        under_way.or(self.done.last()).map_or(HistoryPoint::START, |step| step.id)
    }
}

impl OpenStep {
    fn new(label: &str) -> Self {
        let step = UndoStep { label: label.to_owned(), id: HistoryPoint::START, changes: Vec::new() };
        Self { step, slots: HashSet::default(), restructured: false }
    }

    fn extend(&mut self, changes: Vec<Change>, scene: &Scene) {
        if changes.is_empty() {
            return;
        }
        self.step.id = HistoryPoint(Stamp::fresh());
        self.restructured |= changes.iter().any(|change| match change {
            Change::Entity { slot, other } => {
                let parent_now = scene.at_slot(*slot).map(|entity| entity.parent().map(|parent| parent.uuid()));
                other.as_ref().is_none_or(|other| Some(other.parent) != parent_now)
            }
            Change::Header(_) => false,
            Change::Scene(_) => true,
        });
        for change in changes {
            let repeats = matches!(change, Change::Entity { slot, .. } if !self.slots.insert(slot));
            if self.restructured || !repeats {
                self.step.changes.push(change);
            }
        }
    }

    /// Each part's first change holds what that part was before the step.
    fn changed_nothing(&self, scene: &Scene) -> bool {
        let (mut slots, mut header_seen) = (HashSet::default(), false);
        let mut firsts = self.step.changes.iter().filter(|change| match change {
            Change::Entity { slot, .. } => slots.insert(*slot),
            Change::Header(_) => !std::mem::replace(&mut header_seen, true),
            Change::Scene(_) => true,
        });
        firsts.all(|change| change.is_idle(scene))
    }
}
