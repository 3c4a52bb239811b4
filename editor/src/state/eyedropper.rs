//! The eyedropper, which sets an entity reference by the next click in the viewport or the outliner.

use jarvig_core::internal::snapshot::WorldId;
use jarvig_core::{EntityLink, EntityUuid};

use super::{EditorState, GameField};

pub struct Eyedropper {
    pub field: GameField,
    /// The field's name in the inspector.
    pub label: String,
    /// The selection's stamp and the world when it was taken. It ends when either changes.
    taken_at: (u64, WorldId),
}

impl EditorState {
    pub fn eyedropper(&self) -> Option<&Eyedropper> {
        self.eyedropper.as_ref().filter(|it| it.taken_at == (self.selection.stamp(), self.scene().world_id()))
    }

    /// Takes the eyedropper for a field of the selected entities.
    pub fn take_eyedropper(&mut self, field: GameField, label: String) {
        if !self.refuse_for_preview() {
            let taken_at = (self.selection.stamp(), self.scene().world_id());
            self.eyedropper = Some(Eyedropper { field, label, taken_at });
        }
    }

    pub fn put_eyedropper_away(&mut self) {
        self.eyedropper = None;
    }

    pub fn pick_with_eyedropper(&mut self, target: EntityUuid) {
        let Some(Eyedropper { field, label, .. }) = self.eyedropper.take() else { return };
        let spec = self.component_types().get(&field.type_name);
        let link = |_: &_| Some(EntityLink::from(target).to_json());
        let edits = self.selected().filter_map(|entity| {
            let changed = field.place.changed(spec, &entity.game_data(&field.type_name)?, &link).transpose()?;
            Some(changed.map(|data| jarvig_core::Edit::SetComponent(entity.uuid(), data.into())))
        });
        match edits.collect::<Result<Vec<_>, _>>() {
            Ok(edits) => drop(self.apply(&format!("Set {label}"), edits)),
            Err(cause) => self.warn(cause),
        }
    }
}
