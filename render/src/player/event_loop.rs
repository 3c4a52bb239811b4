//! winit's event loop, which passes each event on to the [`Host`] and ends the run.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use jarvig_core::internal::cli::Failure;
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

use super::arguments::Arguments;
use super::host::Host;
use super::run::Loaded;
use crate::cli::failed;
use crate::window::no_window;

/// Opens a window and plays in it. Returns the exit status.
pub(super) fn play<'a>(
    loaded: Box<dyn Loaded + 'a>,
    name: String,
    arguments: &'a Arguments,
    was_signalled: &'a AtomicBool,
) -> Result<u8, Failure> {
    let event_loop = EventLoop::new().map_err(|error| failed(no_window(error)))?;
    let mut app = App { loaded: Some((loaded, name)), arguments, was_signalled, host: None, outcome: Ok(0) };
    event_loop.run_app(&mut app).map_err(|error| failed(format!("the display was lost: {error}")))?;
    app.outcome
}

/// winit opens a window only from inside its loop, so this holds the game until then.
struct App<'a> {
    loaded: Option<(Box<dyn Loaded + 'a>, String)>,
    arguments: &'a Arguments,
    was_signalled: &'a AtomicBool,
    host: Option<Host<'a>>,
    outcome: Result<u8, Failure>,
}

impl App<'_> {
    /// Closes the window now, since its surface needs the display, which closes with the loop.
    fn end(&mut self, event_loop: &ActiveEventLoop, reason: Result<&str, Failure>) {
        event_loop.exit();
        let mut host = self.host.take();
        self.outcome = reason.map(|reason| host.as_mut().map_or(0, |host| host.finish(reason)));
        if let Some(host) = &mut host {
            host.close_screen();
        }
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some((loaded, name)) = self.loaded.take() else { return };
        match Host::open(event_loop, loaded, name, self.arguments) {
            Ok(host) => self.host = Some(host),
            Err(failure) => self.end(event_loop, Err(failure)),
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(host) = &mut self.host else { return };
        match event {
            WindowEvent::RedrawRequested => {
                if let Err(error) = host.frame() {
                    self.end(event_loop, Err(failed(error).into()));
                }
            }
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.end(event_loop, Ok("the window was closed")),
            event => host.window_event(&event),
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let Some(host) = &mut self.host {
            host.device_event(&event);
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(host) = &mut self.host else { return };
        let signal = self.was_signalled.load(Ordering::Relaxed).then_some("signal");
        match host.reason_to_end().or(signal) {
            Some(reason) => self.end(event_loop, Ok(reason)),
            None => event_loop.set_control_flow(ControlFlow::WaitUntil(host.schedule(Instant::now()))),
        }
    }

    fn exiting(&mut self, event_loop: &ActiveEventLoop) {
        // macOS ends the loop by itself, for Quit in the menu.
        if self.host.is_some() {
            self.end(event_loop, Ok("quit"));
        }
    }
}
