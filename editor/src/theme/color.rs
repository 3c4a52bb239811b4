//! Colours, named for their use.

use egui::Color32;

const fn rgb(hex: u32) -> Color32 {
    Color32::from_rgb((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}

/// Behind the panels: the menu bar, tab strips and the gaps between panels.
pub const BACKDROP: Color32 = rgb(0x141519);
pub const PANEL: Color32 = rgb(0x202228);
/// Section headers, cards, menus and dialogs.
pub const RAISED: Color32 = rgb(0x2a2d35);
/// Behind a text field.
pub const FIELD: Color32 = rgb(0x16171b);
pub const CONTROL: Color32 = rgb(0x343842);
pub const CONTROL_HOVERED: Color32 = rgb(0x414652);
pub const BORDER: Color32 = rgb(0x373b45);
/// Laid over a row under the pointer.
pub const HOVER: Color32 = Color32::from_rgba_premultiplied(12, 12, 13, 12);
/// Behind text and buttons that float over the picture.
pub const OVERLAY: Color32 = Color32::from_rgba_premultiplied(16, 17, 21, 215);
/// Dims what a dialog blocks.
pub const SCRIM: Color32 = Color32::from_black_alpha(140);
pub const SHADOW: Color32 = Color32::from_black_alpha(110);

pub const TEXT_STRONG: Color32 = rgb(0xf4f5f8);
pub const TEXT: Color32 = rgb(0xd0d3db);
pub const TEXT_WEAK: Color32 = rgb(0x969ba8);
pub const TEXT_FAINT: Color32 = rgb(0x686d7a);

pub const ACCENT: Color32 = rgb(0x5c9dff);
/// A fill under strong text: the default button, a tool that is on.
pub const ACCENT_FILL: Color32 = rgb(0x2f66c4);
/// Behind a selected row.
pub const ACCENT_WASH: Color32 = rgb(0x2a4470);
/// Around selected things in the viewport.
pub const SELECTION: Color32 = rgb(0xffa53d);
/// The signs that a game is running.
pub const PLAY: Color32 = rgb(0x4fcf8a);
pub const PLAY_WASH: Color32 = rgb(0x173527);
pub const WARNING: Color32 = rgb(0xf2c14e);
pub const ERROR: Color32 = rgb(0xff7570);

/// X, Y and Z.
pub const AXES: [Color32; 3] = [rgb(0xf0605d), rgb(0x86c94a), rgb(0x5c9dff)];

pub const GEOMETRY: Color32 = rgb(0x8fb8f2);
pub const LIGHT: Color32 = rgb(0xf5d06f);
pub const CAMERA: Color32 = rgb(0xc9a2f5);
pub const PROBE: Color32 = rgb(0x6fd6d0);
pub const GAMEPLAY: Color32 = rgb(0x8fd98a);
pub const FOLDER: Color32 = rgb(0xd2b078);
/// Instances of prefabs, and their overrides.
pub const PREFAB: Color32 = rgb(0x5fc8ff);
pub const PREFAB_WASH: Color32 = rgb(0x18324a);
/// The outline of something solid, and of a trigger.
pub const COLLIDER: Color32 = rgb(0x4fd4f0);
pub const TRIGGER: Color32 = rgb(0xf58ad8);
/// A trigger with something in it.
pub const TRIGGER_VISITED: Color32 = rgb(0xfff36b);
/// The outline of a cutter.
pub const CUTTER: Color32 = rgb(0xff6b85);
pub const CUTTER_SELECTED: Color32 = rgb(0xff1744);
/// A wall where a plan cuts it.
pub const SECTION: Color32 = rgb(0x1c2230);
pub const SECTION_EDGE: Color32 = rgb(0xdfe6f5);
pub const SECTION_SELECTED: Color32 = rgb(0x8a5316);
/// The mark where something has snapped.
pub const SNAP: Color32 = rgb(0x5ff5d8);
pub const RULER: Color32 = rgb(0xffe066);
/// The grid around the pointer, on the surface that is drawn on.
pub const DRAW_GRID: Color32 = rgb(0x1fa8e8);

/// A gizmo's or block's handle, under the pointer.
pub const HANDLE_HOT: Color32 = rgb(0xffe066);
/// The gizmo handles that belong to no single axis.
pub const GIZMO_RING: Color32 = rgb(0xc4c8d2);
/// The strongest lines of the grid in a plan, or in a view from the side.
pub const GRID_LINE: Color32 = rgb(0x56688c);
/// The edges of a block that is being shaped.
pub const BLOCK_EDGE: Color32 = Color32::from_rgba_premultiplied(110, 110, 114, 114);
/// An arrow from a selected entity to one that it refers to, and an arrow that leads to the selection.
pub const LINK: Color32 = rgb(0x7dffb0);
pub const LINK_FAINT: Color32 = Color32::from_rgba_premultiplied(84, 150, 110, 170);
