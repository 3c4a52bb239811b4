//! Duplicating, repeating, aligning, mirroring and reordering the selection. Core composes the edits.

use jarvig_core::EntityUuid;
use jarvig_core::internal::arrange::{self, Alignment, Duplication};
use jarvig_core::internal::compose::{self, Copies};

use super::EditorState;

/// How many duplicates are remembered, so that Repeat goes on from an earlier one after an undo.
const MAX_DUPLICATIONS: usize = 64;

impl EditorState {
    pub fn duplicate_selection(&mut self) {
        let copies = compose::numbered_copies(self.scene(), self.selection.iter());
        if self.create_copies("Duplicate", copies) {
            self.remember_duplication(Duplication::of(self.scene(), self.selection.as_slice()));
        }
    }

    pub fn can_repeat(&self) -> bool {
        self.last_duplication().is_some()
    }

    pub fn repeat_duplicate(&mut self) {
        let Some((copies, next)) = self.last_duplication().map(|last| last.repeat(self.scene())) else { return };
        if self.create_copies("Repeat Duplicate", copies) {
            self.remember_duplication(next);
        }
    }

    pub fn align_selection(&mut self, axis: usize, alignment: Alignment) {
        let (label, fewest, too_few) = match alignment {
            Alignment::Distribute => ("Distribute", 3, "Select three or more things to distribute"),
            _ => ("Align", 2, "Select two or more things to align"),
        };
        if compose::topmost(self.scene(), self.selection.iter()).len() < fewest {
            return self.warn(too_few);
        }
        let edits = arrange::align(self.scene(), self.project(), self.selection.iter(), axis, alignment);
        if edits.is_empty() {
            self.report_status("They are in place already");
        } else {
            self.apply(label, edits);
        }
    }

    pub fn mirror_selection(&mut self, axis: usize) {
        let edits = arrange::mirror(self.scene(), self.project(), self.selection.iter(), axis);
        if edits.is_empty() {
            self.report_status("The selection is its own mirror image");
        } else {
            self.apply("Mirror", edits);
        }
    }

    pub fn mirror_copy_of_selection(&mut self, axis: usize) {
        let copies = arrange::mirrored_copies(self.scene(), self.project(), self.selection.iter(), axis);
        if self.create_copies("Mirror a Copy", copies) {
            self.report_status("The mirrored copy is selected, and lies where the original does");
        }
    }

    /// Puts the selection just before or after `sibling`, under that entity's parent.
    pub fn place_selection_beside(&mut self, sibling: EntityUuid, after: bool) {
        let edits = compose::place_beside(self.scene(), self.selection.iter(), sibling, after);
        self.apply("Reorder", edits);
    }

    /// Selects the copies. Returns whether there are any.
    fn create_copies(&mut self, label: &str, copies: Copies) -> bool {
        if copies.edits.is_empty() {
            self.refuse_for_world_settings("duplicated");
            return false;
        }
        let created = self.apply(label, copies.edits).is_some();
        if created {
            self.selection.set(copies.roots);
        }
        created
    }

    fn last_duplication(&self) -> Option<&Duplication> {
        self.duplications.iter().rfind(|duplication| duplication.can_repeat(self.scene()))
    }

    fn remember_duplication(&mut self, duplication: Duplication) {
        if self.duplications.len() == MAX_DUPLICATIONS {
            self.duplications.remove(0);
        }
        self.duplications.push(duplication);
    }
}
