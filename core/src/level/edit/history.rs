//! The undo and redo stacks.

use foldhash::HashSet;

use super::change::{Change, redo_all, undo_all};
use crate::level::scene::Scene;
use crate::level::slot::Slot;
use crate::level::stamp::Stamp;

/// Identifies a state of a world in its undo history. Returning to that state by undo or redo gives an equal point.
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

/// A step that is still collecting changes, as during a drag.
struct OpenStep {
    step: UndoStep,
    /// The slots that already have a change. A drag changes the same slots on every frame, and undo needs only the
    /// first change to each.
    slots: HashSet<Slot>,
    /// Whether an entity was created, deleted or reparented, or the scene replaced. From then on the order of the
    /// changes matters, so all of them are kept.
    restructured: bool,
}

impl History {
    /// Commits any open step, and opens a new one.
    pub fn begin(&mut self, label: &str, scene: &Scene) {
        self.commit(scene);
        self.open = Some(OpenStep::new(label));
    }

    /// Commits any open step, and opens the last one again, so that more changes can join it.
    pub fn reopen(&mut self, scene: &Scene) {
        self.commit(scene);
        self.open = self.done.pop().map(|step| OpenStep { step, slots: HashSet::default(), restructured: false });
    }

    /// Adds changes that have been applied to the open step. If no step is open, they become a step of their own.
    pub fn record(&mut self, label: &str, changes: Vec<Change>, scene: &mut Scene) {
        scene.update_poses();
        let was_open = self.is_open();
        self.open.get_or_insert_with(|| OpenStep::new(label)).extend(changes, scene);
        if !was_open {
            self.commit(scene);
        }
    }

    /// Closes the open step. A step with no net effect is dropped, and leaves the redo stack alone.
    pub fn commit(&mut self, scene: &Scene) {
        if let Some(open) = self.open.take()
            && !open.changed_nothing(scene)
        {
            self.done.push(open.step);
            self.undone.clear();
        }
    }

    /// Undoes and drops the open step.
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
        match &self.open {
            Some(open) if !open.step.changes.is_empty() => open.step.id,
            _ => self.done.last().map_or(HistoryPoint::START, |step| step.id),
        }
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
        self.restructured |= changes.iter().any(|change| restructures(change, scene));
        for change in changes {
            let is_repeat = match change {
                Change::Entity { slot, .. } => !self.slots.insert(slot),
                Change::Header(_) | Change::Scene(_) => false,
            };
            if self.restructured || !is_repeat {
                self.step.changes.push(change);
            }
        }
    }

    /// Whether the scene is as it was before this step. The first change to each part holds that part's old value.
    fn changed_nothing(&self, scene: &Scene) -> bool {
        let mut seen_slots = HashSet::default();
        let mut seen_header = false;
        for change in &self.step.changes {
            let is_first = match change {
                Change::Entity { slot, .. } => seen_slots.insert(*slot),
                Change::Header(_) => !seen_header,
                Change::Scene(_) => true,
            };
            seen_header |= matches!(change, Change::Header(_));
            if is_first && !change.is_no_op(scene) {
                return false;
            }
        }
        true
    }
}

/// Whether a change that has been applied created, deleted or reparented an entity, or replaced the scene.
fn restructures(change: &Change, scene: &Scene) -> bool {
    match change {
        Change::Entity { slot, other } => match (other, scene.at_slot(*slot)) {
            (Some(before), Some(after)) => before.parent != after.parent().map(|parent| parent.uuid()),
            _ => true,
        },
        Change::Header(_) => false,
        Change::Scene(_) => true,
    }
}
