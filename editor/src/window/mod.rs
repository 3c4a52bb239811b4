//! The window and its event loop. It sleeps until there is input, news from a thread, or a poll is due.

mod input;
mod screen;

use std::error::Error;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jarvig_render::{DeviceOptions, RenderError};
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::{Window, WindowId};

use self::screen::Screen;
use crate::action::Action;
use crate::editor::{Editor, WindowRequest};

/// A device that is lost this often in a row, each time within `STEADY`, is given up on.
const MOST_LOSSES: u32 = 3;
const STEADY: Duration = Duration::from_secs(10);

/// When egui wants its next frame, and the number of the pass that said so.
struct Repaint(Instant, u64);

pub fn run(editor: Editor, device: DeviceOptions, lose_device: bool) -> Result<(), Box<dyn Error>> {
    let no_display = |error: winit::error::EventLoopError| {
        // winit begins its message with a place in its own source.
        let error = error.to_string();
        let cause = error.split_once(".rs:").and_then(|(_, rest)| rest.split_once(": ")).map_or(&*error, |(_, it)| it);
        format!("no window can be opened: {}. jarvig-render draws a level with no display", cause.trim_end_matches('.'))
    };
    let event_loop = EventLoop::with_user_event().build().map_err(no_display)?;
    let proxy = event_loop.create_proxy();
    let mut host = Host {
        editor,
        device,
        lose_device,
        proxy,
        window: None,
        screen: None,
        repaint_at: None,
        losses: None,
        failure: None,
    };
    event_loop.run_app(&mut host)?;
    host.failure.map_or(Ok(()), Err)
}

struct Host {
    editor: Editor,
    device: DeviceOptions,
    /// Whether the next device is to fail as a lost one does.
    lose_device: bool,
    proxy: EventLoopProxy<Repaint>,
    window: Option<Arc<Window>>,
    screen: Option<Screen>,
    repaint_at: Option<Instant>,
    /// How many losses have come in a row, and when the last did.
    losses: Option<(u32, Instant)>,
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
        self.screen.take().into_iter().for_each(Screen::abandon);
        let screen = self.screen.insert(Screen::new(event_loop, window, &self.device)?);
        let proxy = std::sync::Mutex::new(self.proxy.clone());
        screen.context().set_request_repaint_callback(move |request| {
            if let (Some(at), Ok(proxy)) = (Instant::now().checked_add(request.delay), proxy.lock()) {
                proxy.send_event(Repaint(at, request.current_cumulative_pass_nr)).ok();
            }
        });
        self.editor.adopt(screen.context());
        self.editor.attach(screen.gpu())?;
        if std::mem::take(&mut self.lose_device) {
            screen.gpu().fail_next_submission(RenderError::DeviceLost);
        }
        Ok(())
    }

    fn redraw(&mut self, event_loop: &ActiveEventLoop) -> Result<(), Box<dyn Error>> {
        let Some(screen) = &mut self.screen else { return Ok(()) };
        self.repaint_at = None;
        if let Err(error) = screen.draw(&mut self.editor) {
            return self.recover(event_loop, error);
        }
        for request in std::mem::take(&mut self.editor.window_requests) {
            match request {
                WindowRequest::Paste => self.screen.iter_mut().for_each(Screen::paste),
                WindowRequest::RestartGraphics => {
                    self.start_graphics(event_loop)?;
                    self.editor.state.say("Restarted the graphics");
                }
                WindowRequest::Exit => event_loop.exit(),
            }
        }
        Ok(())
    }

    fn recover(&mut self, event_loop: &ActiveEventLoop, error: RenderError) -> Result<(), Box<dyn Error>> {
        let in_a_row = self.losses.filter(|(_, last)| last.elapsed() < STEADY).map_or(1, |(count, _)| count + 1);
        if in_a_row > MOST_LOSSES {
            return Err(error.into());
        }
        self.start_graphics(event_loop)?;
        self.losses = Some((in_a_row, Instant::now()));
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
    const LARGEST: LogicalSize<f64> = LogicalSize::new(1600.0, 960.0);
    let monitor = event_loop.primary_monitor().or_else(|| event_loop.available_monitors().next());
    let room = monitor.map(|monitor| monitor.size().to_logical::<f64>(monitor.scale_factor()));
    let room = room.filter(|room| room.width > 0.0 && room.height > 0.0).unwrap_or(LARGEST);
    let attributes = Window::default_attributes()
        .with_title("JARVIG")
        .with_theme(Some(winit::window::Theme::Dark))
        .with_inner_size(LogicalSize::new(room.width.min(LARGEST.width), room.height.min(LARGEST.height)))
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

    fn user_event(&mut self, _: &ActiveEventLoop, Repaint(at, pass): Repaint) {
        // A request from before the last frame has been met by it, or has been made again.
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
                // What is being typed counts as work.
                screen.context().memory_mut(|memory| memory.stop_text_input());
                self.editor.state.request(Action::Quit);
                window.set_minimized(false);
                window.request_redraw();
            }
            event => screen.take_event(&event),
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let now = Instant::now();
        self.editor.poll(now);
        if let (Some(window), Some(_)) = (&self.window, self.repaint_at.take_if(|at| *at <= now)) {
            window.request_redraw();
        }
        let next_poll = now + self.editor.next_poll();
        event_loop.set_control_flow(ControlFlow::WaitUntil(self.repaint_at.map_or(next_poll, |at| at.min(next_poll))));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The clipboard and the surface need the display, which closes with the loop.
        self.screen.take().into_iter().for_each(Screen::abandon);
    }
}
