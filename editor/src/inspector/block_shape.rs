//! The rows for a block whose shape was edited in the original engine.

use egui::Ui;
use jarvig_core::Edit;
use jarvig_core::component::ParametricBlock;

use super::form::{Form, MAX_COMPARED};
use crate::theme::color;
use crate::widgets::{Emphasis, note, text_button};

impl Form<'_> {
    /// Says why the block lacks some of the usual rows, and offers to make it a plain box again.
    pub fn block_shape(&mut self, ui: &mut Ui) {
        let mut blocks = self.entities().take(MAX_COMPARED).filter_map(|entity| entity.get::<ParametricBlock>());
        let Some(block) = blocks.find(|block| !block.takes_cuts()) else { return };
        if let Some(cause) = block.stand_in_cause() {
            note(ui, &format!("A box stands in for this shape, because {cause}. The shape is kept."), color::WARNING);
        }
        let text = if block.has_fixed_shape() {
            let [x, y, z] = block.size_m.as_vec3().to_array();
            format!("Shaped in the original engine, at {x} × {y} × {z} m. Resize it with its scale or its handles.")
        } else {
            "Its edges were split in the original engine, so it takes no bevel or inset.".to_owned()
        };
        note(ui, &text, color::TEXT_WEAK);
        let button = text_button(ui, "Make Plain Box", Emphasis::Plain);
        if button.on_hover_text("Discards the edited shape, and leaves an ordinary block of the same size.").clicked() {
            let edits = self.entities().filter_map(|entity| {
                let block = entity.get::<ParametricBlock>().filter(|block| !block.takes_cuts())?;
                Some(Edit::SetComponent(entity.uuid(), block.to_plain().into()))
            });
            self.request_checked("Make Plain Box".to_owned(), false, Ok(edits.collect()));
        }
    }
}
