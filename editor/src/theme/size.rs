//! Sizes, in points.

pub const TEXT_SMALL: f32 = 11.0;
pub const TEXT: f32 = 13.0;
pub const TEXT_HEADING: f32 = 17.0;
pub const TEXT_TITLE: f32 = 30.0;
pub const ICON: f32 = 15.0;
pub const ICON_LARGE: f32 = 32.0;

pub const GAP_SMALL: f32 = 4.0;
pub const GAP: f32 = 8.0;
pub const GAP_LARGE: f32 = 16.0;

/// The height of a field or of a row in a list.
pub const ROW: f32 = 22.0;
/// The side of an icon button.
pub const BUTTON: f32 = 24.0;
/// The width of an icon that shares a row with a field.
pub const ROW_BUTTON: f32 = 18.0;
pub const RADIUS: u8 = 4;
pub const RADIUS_LARGE: u8 = 8;

/// The length of a gizmo's arms.
pub const GIZMO: f32 = 88.0;
pub const GIZMO_STROKE: f32 = 4.0;
/// The radius of a block's handle, and how near to one a press must be.
pub const HANDLE: f32 = 6.0;
pub const HANDLE_REACH: f32 = 11.0;
/// How near to a line a click must be.
pub const LINE_REACH: f32 = 4.0;
/// How near to a vertex or a face a drag must come, to snap to it.
pub const SNAP_REACH: f32 = 12.0;
/// The radius of a light's or camera's icon in the viewport.
pub const MARKER: f32 = 12.0;
/// The width of a line that is drawn over the picture, and of the selection's outline.
pub const WIRE: f32 = 1.0;
pub const OUTLINE: f32 = 3.0;
pub const TRIAD: f32 = 76.0;
/// The width of the field for a snapping step.
pub const SNAP_STEP: f32 = 64.0;
/// The width of the frame statistics.
pub const STATISTICS: f32 = 176.0;

/// From one level of a tree to the next.
pub const INDENT: f32 = 14.0;
pub const TAB_BAR: f32 = 26.0;
pub const MENU_BAR: f32 = 34.0;
pub const STATUS_BAR: f32 = 24.0;
/// The height of a dialog's buttons.
pub const DIALOG_BUTTON: f32 = 28.0;
pub const DIALOG_WIDTH: f32 = 460.0;
pub const DIALOG_WIDTH_LARGE: f32 = 680.0;
/// The tallest that a list in a dialog grows before it scrolls.
pub const DIALOG_LIST: f32 = 320.0;
pub const DIALOG_WIDTH_WIDEST: f32 = 820.0;
/// The width of a list that is searched.
pub const PICKER: f32 = 300.0;
pub const MENU_WIDTH: f32 = 230.0;
/// The Create menu has two columns.
pub const CREATE_MENU_WIDTH: f32 = 330.0;
pub const SEARCH_WIDTH: f32 = 200.0;
/// The widths of the side panels, and the height of the one below, in the standard layout.
pub const OUTLINER: f32 = 232.0;
pub const INSPECTOR: f32 = 324.0;
pub const CONTENT: f32 = 162.0;
/// The picture on a tile of the content browser.
pub const THUMBNAIL: egui::Vec2 = egui::vec2(104.0, 78.0);
