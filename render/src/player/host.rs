//! Joins the game to the window. Each frame takes the input, runs the steps that are due, draws and presents.
//!
//! While the window cannot be seen there are no frames, and so no steps unless the game is on a server. When the device
//! or the surface is lost, the host replaces the [`Screen`] and keeps the [`Run`].

use std::time::{Duration, Instant};

use jarvig_core::FIXED_STEP;
use jarvig_core::internal::cli::Failure;
use jarvig_core::internal::input::{Control, DeviceEvent, Key};
use jarvig_core::internal::task::catch_panic;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;

use super::arguments::Arguments;
use super::desktop::DesktopWindow;
use super::run::{Loaded, Run};
use super::screen::Screen;
use crate::cli::failed;
use crate::error::RenderError;
use crate::gpu::DeviceOptions;
use crate::window::{DeviceLosses, Devices, PointerCapture, no_window};

/// How often a player that draws nothing looks for a signal, and for its window's return.
const POLL_INTERVAL: Duration = Duration::from_millis(250);

pub(super) struct Host<'a> {
    /// `None` only while it is being replaced, and at the end.
    screen: Option<Screen>,
    losses: DeviceLosses,
    desktop: DesktopWindow,
    devices: Devices,
    pointer: PointerCapture,
    run: Box<dyn Run + 'a>,
    arguments: &'a Arguments,
    name: String,
    is_alt_down: bool,
    was_closed: bool,
    frames_presented: u64,
    next_frame: Instant,
}

impl<'a> Host<'a> {
    pub fn open(
        event_loop: &ActiveEventLoop,
        loaded: Box<dyn Loaded + 'a>,
        name: String,
        arguments: &'a Arguments,
    ) -> Result<Self, Failure> {
        let opened = DesktopWindow::open(event_loop, &name, arguments.size, arguments.tile);
        let mut desktop = opened.map_err(|error| failed(no_window(error)))?;
        if arguments.fullscreen {
            desktop.toggle_fullscreen();
        }
        let screen = open_screen(&desktop, arguments).map_err(failed)?;
        Ok(Self {
            // Only now, so that a machine that cannot play does not cost an earlier recording.
            run: loaded.start(arguments)?,
            screen: Some(screen),
            losses: DeviceLosses::default(),
            desktop,
            devices: Devices::new(),
            pointer: PointerCapture::default(),
            arguments,
            name,
            is_alt_down: false,
            was_closed: false,
            frames_presented: 0,
            next_frame: Instant::now(),
        })
    }

    pub fn window_event(&mut self, event: &WindowEvent) {
        self.desktop.follow(event);
        if let WindowEvent::ModifiersChanged(modifiers) = event {
            self.is_alt_down = modifiers.state().alt_key();
        }
        let Some(event) = self.devices.window_event(event) else { return };
        let pressed = match event {
            DeviceEvent::Button { control: Control::Key(key), down: true } => Some(key),
            _ => None,
        };
        match (pressed, self.is_alt_down) {
            (Some(Key::F11), _) | (Some(Key::Enter | Key::NumpadEnter), true) => self.desktop.toggle_fullscreen(),
            // A window manager would have taken these keys, so there is no other way to close the window.
            (Some(Key::F4), true) => self.was_closed = true,
            _ => self.run.event(event),
        }
        // Escape must not wait for a slow frame, nor a loss of focus for a frame that never comes.
        self.update_pointer();
    }

    pub fn device_event(&mut self, event: &winit::event::DeviceEvent) {
        if let Some(event) = self.devices.device_event(event, &self.pointer) {
            self.run.event(event);
        }
    }

    /// Asks for a frame if one is due, and returns when to wake up if no event comes first.
    pub fn schedule(&mut self, now: Instant) -> Instant {
        if self.is_hidden() {
            self.run.skip_time();
            // What is pressed on a gamepad meanwhile must not pile up.
            self.poll_gamepads();
            if self.run.goes_on_unseen() {
                return self.tick_unseen(now);
            }
        } else if now < self.next_frame {
            return self.next_frame;
        } else {
            self.desktop.window.request_redraw();
        }
        now + POLL_INTERVAL
    }

    fn tick_unseen(&mut self, now: Instant) -> Instant {
        if now >= self.next_frame {
            self.next_frame = now + FIXED_STEP;
            self.run.tick(now);
            self.update_title();
        }
        self.next_frame
    }

    fn is_hidden(&self) -> bool {
        // A script that waits for `--frames` must not hang because another window is in front.
        (self.desktop.is_occluded() && self.arguments.frames.is_none()) || self.desktop.is_minimised()
    }

    pub fn frame(&mut self) -> Result<(), RenderError> {
        if self.reason_to_end().is_some() {
            return Ok(());
        }
        let began = Instant::now();
        self.poll_gamepads();
        self.run.tick(began);
        if self.run.reason_to_end().is_some() {
            return Ok(());
        }
        let scene = self.run.scene();
        let Some(screen) = &mut self.screen else { return Ok(()) };
        if scene.as_ref().is_some_and(|(snapshot, _)| screen.must_load(snapshot)) {
            self.run.skip_time();
            if self.run.connection().is_some() {
                self.desktop.set_title(format!("{} (loading)", self.name));
            }
        }
        // A software driver does not wait for the display, and a frame that is not presented waits for nothing.
        let mut must_wait = scene.is_none() || (screen.gpu().is_software() && !self.arguments.no_vsync);
        match screen.draw(scene, self.desktop.size()) {
            Ok(true) => {
                self.frames_presented += u64::from(self.run.has_joined());
                if self.arguments.lose_device && self.frames_presented == 1 {
                    screen.gpu().fail_next_submission(RenderError::DeviceLost);
                }
            }
            Ok(false) => must_wait = true,
            Err(_) if self.desktop.is_destroyed() => {
                self.was_closed = true;
                return Ok(());
            }
            Err(error) => self.recover(error)?,
        }
        self.next_frame = if must_wait { began + FIXED_STEP } else { began };
        self.update_pointer();
        self.update_title();
        Ok(())
    }

    fn recover(&mut self, error: RenderError) -> Result<(), RenderError> {
        // A lost surface is among the driver's errors. Another device would be no larger.
        let may_pass = matches!(error, RenderError::DeviceLost | RenderError::Driver(_));
        if !may_pass || !self.losses.count(Instant::now()) {
            return Err(error);
        }
        tracing::warn!("{error}; restarting the graphics");
        // A window can have only one swapchain.
        self.close_screen();
        self.screen = Some(open_screen(&self.desktop, self.arguments)?);
        self.losses.restarted(Instant::now());
        self.run.skip_time();
        Ok(())
    }

    pub fn close_screen(&mut self) {
        let screen = self.screen.take();
        // vulkano panics when it waits for a lost device.
        catch_panic(|| drop(screen)).ok();
    }

    fn poll_gamepads(&mut self) {
        for event in self.devices.pad_events() {
            self.run.event(event);
        }
    }

    fn update_pointer(&mut self) {
        // Without the focus, Escape would go to another window and the pointer could not be freed.
        let can_capture = self.desktop.window.has_focus() && self.run.no_view().is_none();
        self.pointer.set(&self.desktop.window, can_capture && self.run.wants_pointer());
    }

    fn update_title(&mut self) {
        let note = match self.run.no_view() {
            Some(reason) => Some(format!("no view: {reason}")),
            None => self.run.hints().for_pointer(self.pointer.is_captured()).map(str::to_owned),
        };
        let note = note.filter(|_| self.run.has_joined() || self.pointer.is_captured());
        let notes: Vec<String> = self.run.connection().into_iter().chain(note).collect();
        let title = if notes.is_empty() { self.name.clone() } else { format!("{} ({})", self.name, notes.join(", ")) };
        self.desktop.set_title(title);
    }

    pub fn reason_to_end(&self) -> Option<&'static str> {
        if let Some(reason) = self.run.reason_to_end() {
            Some(reason)
        } else if self.arguments.frames.is_some_and(|frames| self.frames_presented >= frames) {
            Some("frame limit")
        } else {
            self.was_closed.then_some("the window was closed")
        }
    }

    /// Logs the end of the run, and returns the exit status.
    pub fn finish(&mut self, reason: &str) -> u8 {
        let status = self.run.finish();
        tracing::info!(reason, ticks = self.run.ticks(), frames = self.frames_presented, "shutting down");
        status
    }
}

fn open_screen(desktop: &DesktopWindow, arguments: &Arguments) -> Result<Screen, RenderError> {
    let device = DeviceOptions { device: arguments.device.clone(), ..DeviceOptions::default() };
    let quality = arguments.quality.unwrap_or_default();
    let screen = Screen::open(desktop.window.clone(), &device, !arguments.no_vsync, quality)?;
    tracing::info!(device = screen.gpu().name(), quality = quality.name(), "graphics started");
    Ok(screen)
}
