//! What winit does not do on X11. It does not say that a window has been unmapped, which is how some window managers
//! minimise one or change workspace. And it leaves the keyboard's focus to a window manager, though a kiosk has none.
//!
//! These are best efforts: if a request fails, the player goes on as it would on any other system.

pub(super) use self::platform::X11Window;

#[cfg(target_os = "linux")]
mod platform {
    use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
    use winit::window::Window;
    use x11rb::protocol::xproto::{ConnectionExt, EventMask, GetWindowAttributesReply, InputFocus, MapState};
    use x11rb::rust_connection::RustConnection;

    pub struct X11Window {
        connection: RustConnection,
        window: u32,
        root: u32,
    }

    impl X11Window {
        /// `None` unless the window is on an X server.
        pub fn of(window: &Window) -> Option<Self> {
            let RawWindowHandle::Xlib(handle) = window.window_handle().ok()?.as_raw() else { return None };
            let window = handle.window.try_into().ok()?;
            let (connection, _) = RustConnection::connect(None).ok()?;
            let root = connection.get_geometry(window).ok()?.reply().ok()?.root;
            Some(Self { connection, window, root })
        }

        pub fn is_unmapped(&self) -> bool {
            self.attributes(self.window).is_some_and(|window| window.map_state != MapState::VIEWABLE)
        }

        pub fn is_destroyed(&self) -> bool {
            self.attributes(self.window).is_none()
        }

        pub fn has_window_manager(&self) -> bool {
            self.attributes(self.root)
                .is_none_or(|root| root.all_event_masks.contains(EventMask::SUBSTRUCTURE_REDIRECT))
        }

        pub fn take_focus(&self) {
            if let Ok(request) = self.connection.set_input_focus(InputFocus::PARENT, self.window, x11rb::CURRENT_TIME) {
                request.check().ok();
            }
        }

        fn attributes(&self, window: u32) -> Option<GetWindowAttributesReply> {
            self.connection.get_window_attributes(window).ok()?.reply().ok()
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod platform {
    /// There is never one on this system.
    pub enum X11Window {}

    impl X11Window {
        pub fn of(_: &winit::window::Window) -> Option<Self> {
            None
        }

        pub fn is_unmapped(&self) -> bool {
            match *self {}
        }

        pub fn is_destroyed(&self) -> bool {
            match *self {}
        }

        pub fn has_window_manager(&self) -> bool {
            match *self {}
        }

        pub fn take_focus(&self) {
            match *self {}
        }
    }
}
