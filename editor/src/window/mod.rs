//! The window and its event loop.
//!
//! [`Host`] owns the [`Editor`] and the winit window. It sleeps until there is input, a repaint request, or a poll of
//! the session is due. [`Screen`] holds everything that belongs to one GPU device. When the device is lost, the host
//! replaces the screen and keeps the editor, so no work is lost. `input` spreads bursts of events over frames, and
//! `capture` gives them to the game in place of egui while that has the pointer.
//!
//! No editing logic is here. The editor runs without this module, and asks for the little that needs a window with a
//! [`WindowRequest`].

mod capture;
mod input;
mod screen;

use std::error::Error;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jarvig_render::internal::Gpu;
use jarvig_render::internal::window::{DeviceLosses, no_window};
use jarvig_render::{DeviceOptions, RenderError};
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::{Window, WindowId};

use self::capture::Capture;
use self::screen::Screen;
use crate::action::Action;
use crate::editor::{Editor, WindowRequest};

/// However slow a frame was, the next is put off for at most this long.
const LONGEST_REST: Duration = Duration::from_secs(1);

/// egui's request for a frame.
struct Repaint {
    at: Instant,
    /// The number of the egui pass that made the request.
    pass: u64,
}

pub fn run(editor: Editor, device: DeviceOptions, lose_device: bool) -> Result<(), Box<dyn Error>> {
    let event_loop = EventLoop::with_user_event().build().map_err(no_window)?;
    let proxy = event_loop.create_proxy();
    let mut host = Host {
        editor,
        device,
        lose_device,
        proxy,
        window: None,
        screen: None,
        repaint_at: None,
        rests_until: Instant::now(),
        losses: DeviceLosses::default(),
        capture: Capture::default(),
        failure: None,
    };
    event_loop.run_app(&mut host)?;
    host.failure.map_or(Ok(()), Err)
}

struct Host {
    editor: Editor,
    device: DeviceOptions,
    /// Whether to simulate the loss of the next device, for `--lose-device`.
    lose_device: bool,
    proxy: EventLoopProxy<Repaint>,
    window: Option<Arc<Window>>,
    screen: Option<Screen>,
    repaint_at: Option<Instant>,
    /// While the editor is a server, only input gets a frame before this.
    rests_until: Instant,
    losses: DeviceLosses,
    capture: Capture,
    failure: Option<Box<dyn Error>>,
}

impl Host {
    /// Opens the window if there is none, and gives it a new device.
    fn start_graphics(&mut self, event_loop: &ActiveEventLoop) -> Result<(), Box<dyn Error>> {
        let window = match &self.window {
            Some(window) => window.clone(),
            None => self.window.insert(Arc::new(open_window(event_loop)?)).clone(),
        };
        // A window can have only one swapchain.
        if let Some(screen) = self.screen.take() {
            screen.drop_ignoring_panic();
        }
        let screen = self.screen.insert(Screen::new(event_loop, window, &self.device)?);
        let proxy = std::sync::Mutex::new(self.proxy.clone());
        screen.context().set_request_repaint_callback(move |request| {
            if let (Some(at), Ok(proxy)) = (Instant::now().checked_add(request.delay), proxy.lock()) {
                proxy.send_event(Repaint { at, pass: request.current_cumulative_pass_nr }).ok();
            }
        });
        self.editor.set_context(screen.context());
        self.editor.attach_gpu(screen.gpu())?;
        let mut gpu = screen.gpu().clone();
        if gpu.is_software() {
            let mut device = self.device.clone();
            device.device = Some(gpu.name().to_owned());
            gpu = Gpu::new(&device)?;
            self.editor.viewport.attach_background_gpu(&gpu)?;
        }
        if self.lose_device {
            self.lose_device = false;
            gpu.fail_next_submission(RenderError::DeviceLost);
        }
        Ok(())
    }

    fn redraw(&mut self, event_loop: &ActiveEventLoop) -> Result<(), Box<dyn Error>> {
        let Some(screen) = &mut self.screen else { return Ok(()) };
        self.repaint_at = None;
        self.capture.poll_pads(&mut self.editor);
        let began = Instant::now();
        if let Err(error) = screen.draw(&mut self.editor) {
            return self.recover(event_loop, error);
        }
        if self.editor.state.is_hosting() {
            // The server shares this thread, and gets two thirds of its time.
            self.rests_until = Instant::now() + (began.elapsed() * 2).min(LONGEST_REST);
        }
        for request in std::mem::take(&mut self.editor.window_requests) {
            match request {
                WindowRequest::Paste => {
                    if let Some(screen) = &mut self.screen {
                        screen.paste();
                    }
                }
                WindowRequest::RestartGraphics => {
                    self.start_graphics(event_loop)?;
                    self.editor.state.report_status("Restarted the graphics");
                }
                WindowRequest::Exit => event_loop.exit(),
            }
        }
        Ok(())
    }

    fn recover(&mut self, event_loop: &ActiveEventLoop, error: RenderError) -> Result<(), Box<dyn Error>> {
        if !self.losses.count(Instant::now()) {
            return Err(error.into());
        }
        self.start_graphics(event_loop)?;
        self.losses.restarted(Instant::now());
        self.editor.state.warn(format!("{error}. The graphics were restarted, and your work is untouched"));
        Ok(())
    }

    fn exit_on_failure(&mut self, event_loop: &ActiveEventLoop, outcome: Result<(), Box<dyn Error>>) {
        if let Err(error) = outcome {
            let kept = "\nYour unsaved work is in the journal, and will be offered when you open the level again";
            self.failure =
                Some(format!("{error}{}", if self.editor.state.session.is_dirty() { kept } else { "" }).into());
            event_loop.exit();
        }
    }
}

fn open_window(event_loop: &ActiveEventLoop) -> Result<Window, winit::error::OsError> {
    const MAX_SIZE: LogicalSize<f64> = LogicalSize::new(1600.0, 960.0);
    let monitor = event_loop.primary_monitor().or_else(|| event_loop.available_monitors().next());
    let room = monitor.map(|monitor| monitor.size().to_logical::<f64>(monitor.scale_factor()));
    let room = room.filter(|room| room.width > 0.0 && room.height > 0.0).unwrap_or(MAX_SIZE);
    let attributes = Window::default_attributes()
        .with_title("JARVIG")
        .with_theme(Some(winit::window::Theme::Dark))
        .with_inner_size(LogicalSize::new(room.width.min(MAX_SIZE.width), room.height.min(MAX_SIZE.height)))
        .with_min_inner_size(LogicalSize::new(640.0, 400.0));
    event_loop.create_window(attributes)
}

impl ApplicationHandler<Repaint> for Host {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.screen.is_none() {
            let outcome = self.start_graphics(event_loop);
            self.exit_on_failure(event_loop, outcome);
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, Repaint { at, pass }: Repaint) {
        // A request older than the last frame is ignored: that frame either met it or made it again.
        if self.screen.as_ref().is_some_and(|screen| pass + 1 >= screen.context().cumulative_pass_nr()) {
            self.repaint_at = Some(self.repaint_at.map_or(at, |other| other.min(at)));
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let (Some(window), Some(screen)) = (&self.window, &mut self.screen) else { return };
        match event {
            WindowEvent::RedrawRequested if !event_loop.exiting() => {
                let outcome = self.redraw(event_loop);
                self.exit_on_failure(event_loop, outcome);
            }
            WindowEvent::CloseRequested => {
                // Commit any text that is being typed, so that it counts as unsaved work.
                screen.context().memory_mut(|memory| memory.stop_text_input());
                self.editor.state.request(Action::Quit);
                window.set_minimized(false);
                window.request_redraw();
            }
            event => self.capture.window_event(&event, &mut self.editor, screen),
        }
        if let (Some(window), Some(screen)) = (&self.window, &mut self.screen) {
            self.capture.follow(window, &mut self.editor, screen);
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        self.capture.device_event(&event, &mut self.editor);
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let now = Instant::now();
        self.editor.poll(now);
        self.repaint_at = self.repaint_at.map(|at| at.max(self.rests_until));
        let due = self.repaint_at.take_if(|at| *at <= now);
        if due.is_some()
            && let Some(window) = &self.window
        {
            window.request_redraw();
        }
        let next_poll = now + self.editor.next_poll();
        event_loop.set_control_flow(ControlFlow::WaitUntil(self.repaint_at.map_or(next_poll, |at| at.min(next_poll))));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The clipboard and the surface need the display, which closes with the loop.
        if let Some(screen) = self.screen.take() {
            screen.drop_ignoring_panic();
        }
    }
}
