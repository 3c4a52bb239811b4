//! The mark on a row whose value is not the prefab's, and the items that it adds to the row's menu.

use egui::{Rect, Response, Sense, Ui, WidgetType, vec2};

use crate::action::{Action, InstanceOverrides, PrefabAction};
use crate::commands::menus;
use crate::state::EditorState;
use crate::theme::{color, size};
use crate::widgets::labelled;

const BAR_WIDTH: f32 = 3.0;

/// Draws a bar in the margin beside a row's label, if there are any `overrides`. `name` is the row's.
pub fn mark_override(ui: &Ui, label: &Response, name: &str, overrides: &[InstanceOverrides]) {
    if overrides.is_empty() {
        return;
    }
    let margin = Rect::from_min_size(label.rect.min - vec2(size::GAP, 0.0), vec2(size::GAP, label.rect.height()));
    ui.painter().rect_filled(margin.shrink2(vec2((size::GAP - BAR_WIDTH) / 2.0, 1.0)), 1, color::PREFAB);
    let mark = ui.interact(margin, label.id.with("override"), Sense::hover());
    labelled(mark, WidgetType::Other, &format!("{name} Is Overridden"))
        .on_hover_text("This differs from the prefab. Right-click the label to revert or apply it.");
}

/// Revert and Apply, if there are any `overrides`. Only one instance's can be applied.
pub fn override_items(ui: &mut Ui, state: &EditorState, overrides: &[InstanceOverrides]) {
    if overrides.is_empty() {
        return;
    }
    menus::item(ui, state, Action::Prefab(PrefabAction::Revert(overrides.to_vec())));
    if let [only] = overrides {
        menus::item(ui, state, Action::Prefab(PrefabAction::Apply(only.clone())));
    }
}
