//! Capturing the pointer, for mouse look.

use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::{CursorGrabMode, Window};

/// Whether a window holds the pointer.
#[derive(Default)]
pub struct PointerCapture {
    pub(super) captured: bool,
    /// An X server sends each raw movement twice to a client that holds the pointer: once to the grab, and once as usual.
    pub(super) doubles_movements: bool,
}

impl PointerCapture {
    /// Hides the pointer and keeps it in the window, or frees it. Call it each frame: the system refuses a capture
    /// while the window is not yet on the screen or another program holds the pointer, and this then tries again.
    pub fn set(&mut self, window: &Window, wanted: bool) {
        if wanted == self.captured {
            return;
        }
        if wanted {
            // X11 can only confine the pointer, and macOS can only lock it.
            let locked = window.set_cursor_grab(CursorGrabMode::Locked);
            self.captured = locked.or_else(|_| window.set_cursor_grab(CursorGrabMode::Confined)).is_ok();
            let handle = window.window_handle().map(|handle| handle.as_raw());
            self.doubles_movements = matches!(handle, Ok(RawWindowHandle::Xlib(_) | RawWindowHandle::Xcb(_)));
        } else {
            // This fails only if the window or the display is gone, and the capture with it.
            window.set_cursor_grab(CursorGrabMode::None).ok();
            self.captured = false;
        }
        window.set_cursor_visible(!self.captured);
    }

    /// Whether the system has granted the capture.
    pub fn is_captured(&self) -> bool {
        self.captured
    }
}
