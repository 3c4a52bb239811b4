//! The player's window as the desktop sees it: its size, title, full screen, and whether it can be seen.

use std::sync::Arc;

use winit::dpi::{LogicalSize, PhysicalPosition, PhysicalSize, Size};
use winit::error::OsError;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::monitor::MonitorHandle;
use winit::window::{Fullscreen, Window};

use super::x11::X11Window;

const DEFAULT_SIZE: LogicalSize<f64> = LogicalSize::new(1280.0, 720.0);
const WIDEST_TILE: f64 = 640.0;
const TILES_IN_A_ROW: u32 = 4;
/// The room around a tile, for the frame and the title bar that the desktop adds.
const TILE_MARGIN: LogicalSize<f64> = LogicalSize::new(8.0, 40.0);

/// A window's place among several. They fill rows from the bottom left, so the top of the editor stays in sight.
#[derive(Clone, Copy, Debug)]
pub struct Tile {
    /// Counted from 0.
    pub index: u32,
    /// How many windows there are.
    pub count: u32,
}

impl Tile {
    /// Its corner and size on a screen of this size and scale.
    fn on(self, screen: PhysicalSize<u32>, scale: f64) -> (PhysicalPosition<i32>, PhysicalSize<u32>) {
        let margin = TILE_MARGIN.to_physical::<u32>(scale);
        let columns = self.count.clamp(3, TILES_IN_A_ROW);
        let width = (screen.width / columns).saturating_sub(margin.width).clamp(16, (WIDEST_TILE * scale) as u32);
        let size = PhysicalSize::new(width, width * 9 / 16);
        let left = self.index % columns * (size.width + margin.width);
        let top = screen.height.saturating_sub((self.index / columns + 1) * (size.height + margin.height));
        (PhysicalPosition::new(left, top).cast(), size)
    }
}

pub(super) struct DesktopWindow {
    pub window: Arc<Window>,
    x11: Option<X11Window>,
    title: String,
    /// As last reported. Asking winit costs a round trip on X11, and panics if the window has just been destroyed.
    size: [u32; 2],
    is_occluded: bool,
    /// Where no window manager keeps track of it: the size to return to from full screen.
    windowed_size: Option<PhysicalSize<u32>>,
}

impl DesktopWindow {
    pub fn open(
        event_loop: &ActiveEventLoop,
        title: &str,
        size: Option<[u32; 2]>,
        tile: Option<Tile>,
    ) -> Result<Self, OsError> {
        let size = size.map_or_else(|| default_size(event_loop), |size| PhysicalSize::<u32>::from(size).into());
        let mut attributes = Window::default_attributes().with_title(title).with_inner_size(size);
        if let Some((tile, monitor)) = tile.zip(main_monitor(event_loop)) {
            let (corner, size) = tile.on(monitor.size(), monitor.scale_factor());
            let origin = monitor.position();
            let corner = PhysicalPosition::new(origin.x + corner.x, origin.y + corner.y);
            attributes = attributes.with_position(corner).with_inner_size(size);
        }
        let window = Arc::new(event_loop.create_window(attributes)?);
        let x11 = X11Window::of(&window);
        let size = window.inner_size().into();
        let opened = Self { window, x11, size, title: title.to_owned(), is_occluded: false, windowed_size: None };
        opened.focus_if_unmanaged();
        Ok(opened)
    }

    pub fn follow(&mut self, event: &WindowEvent) {
        match event {
            WindowEvent::Resized(size) => self.size = (*size).into(),
            WindowEvent::Occluded(is_occluded) => self.is_occluded = *is_occluded,
            WindowEvent::MouseInput { .. } if !self.window.has_focus() => self.focus_if_unmanaged(),
            _ => {}
        }
    }

    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Whether another program has destroyed the window. The event that says so may come after a frame has failed.
    pub fn is_destroyed(&self) -> bool {
        self.x11.as_ref().is_some_and(X11Window::is_destroyed)
    }

    /// Whether other windows cover all of it.
    pub fn is_occluded(&self) -> bool {
        self.is_occluded
    }

    pub fn is_minimised(&self) -> bool {
        // A window that has the focus is on the screen, which saves asking the X server in each frame.
        let is_away =
            || self.window.is_minimized() == Some(true) || self.x11.as_ref().is_some_and(|it| it.is_unmapped());
        self.size().contains(&0) || (!self.window.has_focus() && is_away())
    }

    pub fn set_title(&mut self, title: String) {
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }
    }

    pub fn toggle_fullscreen(&mut self) {
        if self.unmanaged().is_none() {
            let fullscreen = self.window.fullscreen().is_none().then_some(Fullscreen::Borderless(None));
            return self.window.set_fullscreen(fullscreen);
        }
        // The new size arrives as an event, like any other.
        if let Some(size) = self.windowed_size.take() {
            let _ = self.window.request_inner_size(size);
        } else if let Some(monitor) = self.window.current_monitor() {
            self.windowed_size = Some(self.size.into());
            self.window.set_outer_position(monitor.position());
            let _ = self.window.request_inner_size(monitor.size());
        }
    }

    fn focus_if_unmanaged(&self) {
        if let Some(x11) = self.unmanaged() {
            x11.take_focus();
        }
    }

    /// The window, if it is on an X server that has no window manager.
    fn unmanaged(&self) -> Option<&X11Window> {
        self.x11.as_ref().filter(|x11| !x11.has_window_manager())
    }
}

fn main_monitor(event_loop: &ActiveEventLoop) -> Option<MonitorHandle> {
    let monitor = event_loop.primary_monitor().or_else(|| event_loop.available_monitors().next());
    monitor.filter(|monitor| monitor.size().width > 1 && monitor.size().height > 1)
}

fn default_size(event_loop: &ActiveEventLoop) -> Size {
    let room = main_monitor(event_loop).map_or(DEFAULT_SIZE, |it| it.size().to_logical::<f64>(it.scale_factor()));
    LogicalSize::new(room.width.min(DEFAULT_SIZE.width), room.height.min(DEFAULT_SIZE.height)).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiles_lie_on_the_screen_below_its_top_and_do_not_overlap() {
        for (width, height, scale) in [(1280, 720, 1.0), (1920, 1080, 1.0), (3840, 2160, 2.0), (5120, 1440, 1.0)] {
            for count in 1..=8 {
                let edges = |index| {
                    let (corner, size) = Tile { index, count }.on(PhysicalSize::new(width, height), scale);
                    let corner = corner.cast::<u32>();
                    [corner.x, corner.y, corner.x + size.width, corner.y + size.height]
                };
                for index in 0..count {
                    let [left, top, right, bottom] = edges(index);
                    assert!(right <= width && bottom <= height && top >= height / 4, "{index} of {count}");
                    let is_apart = |it: [u32; 4]| it[2] <= left || right <= it[0] || it[3] <= top || bottom <= it[1];
                    assert!((0..index).map(edges).all(is_apart), "{index} of {count}");
                }
            }
        }
    }
}
