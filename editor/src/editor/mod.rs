//! The whole editor except its window. It runs without a display or a GPU, which is how the tests drive it.
//!
//! [`Editor`] owns the [`EditorState`] and every panel. [`Editor::ui`] runs one frame, in this order:
//!
//! 1. It takes the results of background work, and ticks the running game.
//! 2. It turns shortcuts and dropped files into actions.
//! 3. It draws the bars, the panels and the dialogs. They may edit the world and queue more actions.
//! 4. It performs the queued actions (`perform`).
//! 5. It polls the session, and starts the background work that the frame's changes call for.
//!
//! What needs the window, such as reading the clipboard, is left for the caller as a [`WindowRequest`].

mod perform;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use egui::{CentralPanel, Context, Event, Frame, Key, LayerId, Order};
use jarvig_core::internal::text::printable;
use jarvig_core::{Game, Phase};
use jarvig_render::RenderError;
use jarvig_render::internal::Gpu;

use crate::action::Tab;
use crate::commands::palette::Palette;
use crate::commands::{dropped_files, shortcuts};
use crate::content::ContentBrowser;
use crate::files::{Arrival, Files};
use crate::inspector::Inspector;
use crate::log::Log;
use crate::outliner::Outliner;
use crate::problems::ProblemList;
use crate::shell::{self, Alert, Dock, HelpPage, Panels};
use crate::state::EditorState;
use crate::theme::fonts::Fonts;
use crate::theme::{color, style};
use crate::viewport::Viewport;
use crate::widgets::is_typing;

/// What only the window can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WindowRequest {
    /// Send the clipboard's text as a paste event.
    Paste,
    RestartGraphics,
    Exit,
}

pub struct Editor {
    pub state: EditorState,
    pub viewport: Viewport,
    pub window_requests: Vec<WindowRequest>,
    dock: Dock,
    outliner: Outliner,
    inspector: Inspector,
    content: ContentBrowser,
    problems: ProblemList,
    files: Files,
    palette: Option<Palette>,
    help: Option<HelpPage>,
    device_name: Option<String>,
    alert: Alert,
    fonts: Fonts,
    /// The context that has been given the theme. A new device brings a new one.
    ctx: Option<Context>,
    keyboard: Keyboard,
    acted: bool,
    /// When the running game was last ticked, on egui's clock.
    ticked_at: Option<f64>,
}

/// Who had the keyboard when the last frame ended. egui lets go of it on Esc before the editor sees the key.
#[derive(Clone, Copy, PartialEq)]
enum Keyboard {
    Shortcuts,
    /// A text field or a menu. Saving and playing still work.
    Shared,
    Dialog,
}

impl Editor {
    /// `preferences` is the folder for the list of recent projects, and for levels that have no place of their own.
    pub fn new(game: Box<dyn Game>, preferences: Option<PathBuf>, log: Log) -> Self {
        Self {
            state: EditorState::new(game, log),
            viewport: Viewport::default(),
            window_requests: Vec::new(),
            dock: Dock::default(),
            outliner: Outliner::default(),
            inspector: Inspector::default(),
            content: ContentBrowser::default(),
            problems: ProblemList::default(),
            files: Files::new(preferences),
            palette: None,
            help: None,
            device_name: None,
            alert: Alert::default(),
            fonts: Fonts::of_system(),
            ctx: None,
            keyboard: Keyboard::Shortcuts,
            acted: false,
            ticked_at: None,
        }
    }

    /// Gives a context the theme. Its fonts are there from the next frame on.
    pub fn adopt(&mut self, ctx: &Context) {
        style::install(ctx);
        self.fonts.install(ctx);
        self.files.preferences.apply(ctx);
        self.state.cancel_drag();
        (self.ctx, self.ticked_at) = (Some(ctx.clone()), None);
    }

    /// Takes a device: at the start, and again after one is lost.
    pub fn attach(&mut self, gpu: &Gpu) -> Result<(), RenderError> {
        self.device_name = Some(gpu.name().to_owned());
        self.content.attach(gpu);
        self.viewport.attach(gpu)
    }

    /// One frame.
    pub fn ui(&mut self, ctx: &Context) {
        if self.ctx.as_ref() != Some(ctx) {
            return self.adopt(ctx);
        }
        self.catch_up(ctx);
        self.take_input(ctx);
        ctx.layer_painter(LayerId::background()).rect_filled(ctx.screen_rect(), 0, color::BACKDROP);

        if self.state.has_level() {
            shell::menu_bar::show(ctx, &mut self.state, &mut self.viewport, self.files.preferences.recent());
            shell::status_bar::show(ctx, &self.state, &self.viewport, &self.files);
        }
        CentralPanel::default().frame(Frame::NONE).show(ctx, |ui| {
            if self.state.has_level() {
                self.show_panels(ui);
            } else {
                shell::start_screen::show(ui, &self.state, &self.files);
            }
        });
        self.show_what_floats(ctx);

        let requests = self.state.take_requests();
        self.acted = !requests.is_empty();
        if self.acted {
            ctx.request_repaint();
        }
        for action in requests {
            self.perform(ctx, action);
        }
        self.finish_frame(ctx);
    }

    /// Keeps the journal, the autosave and the watch on the file going. It asks for a frame only if it has news.
    pub fn poll(&mut self, now: Instant) {
        let events = self.state.session.poll(now);
        let Some(ctx) = self.ctx.as_ref().filter(|_| !events.is_empty()) else { return };
        events.into_iter().for_each(|event| self.files.session_event(&mut self.state, event));
        ctx.request_repaint();
    }

    /// Whether the last frame carried out an action. What that opened takes a frame before it can be typed into.
    pub fn just_acted(&self) -> bool {
        self.acted
    }

    /// The longest that the next [`poll`](Self::poll) should wait.
    pub fn next_poll(&self) -> Duration {
        self.state.session.next_poll()
    }

    /// Whether something is being loaded, saved, imported or looked up in the background.
    pub fn is_working(&self) -> bool {
        let panels = self.content.is_listing() || self.problems.is_checking() || self.fonts.is_searching();
        panels || self.viewport.is_waiting_to_drop() || self.files.is_working() || self.state.session.is_busy()
    }

    pub fn title(&self) -> String {
        if !self.state.has_level() {
            return "JARVIG".to_owned();
        }
        let mark = if self.state.session.is_dirty() { "*" } else { "" };
        let project = self.state.project().map(|project| format!(" - {}", project.name())).unwrap_or_default();
        let playing = if self.state.is_playing() { format!(" ({})", self.state.phase()) } else { String::new() };
        printable(&format!("{mark}{}{project} - JARVIG{playing}", self.state.level_title())).into_owned()
    }

    fn catch_up(&mut self, ctx: &Context) {
        if let Some(arrival) = self.files.keep_up(ctx, &mut self.state) {
            self.arrive(ctx, arrival);
        }
        if ctx.input(|input| input.events.contains(&Event::WindowFocused(true))) {
            self.state.content_may_have_changed();
        }
        let now = ctx.input(|input| input.time);
        if let Some(then) = self.ticked_at {
            self.state.tick(Duration::from_secs_f64((now - then).max(0.0)));
        }
        if !self.files.is_asking(&self.state) {
            self.viewport.continue_drop(ctx, &mut self.state);
        }
        self.state.prune_selection();
        self.viewport.catch_up(&self.state);
    }

    /// Leaves the open level, which the user has agreed to.
    fn arrive(&mut self, ctx: &Context, arrival: Arrival) {
        if self.state.has_level() {
            self.viewport.remember(&self.state);
            self.dock.remember(&self.state);
        }
        (self.outliner, self.inspector, self.problems) = Default::default();
        match arrival {
            Arrival::Level(opened) => {
                let folder = self.state.has_level().then(|| self.state.saved_folder());
                self.state.replace_session(Some(opened.session));
                self.state.say(opened.greeting);
                self.problems.of_file = opened.problems;
                if Some(self.state.saved_folder()) != folder {
                    self.dock.recall(ctx, &self.state);
                }
                if opened.has_problems {
                    self.dock.bring_forward(Tab::Problems);
                }
            }
            Arrival::StartScreen => self.state.replace_session(None),
            Arrival::Exit => {
                self.state.replace_session(None);
                self.window_requests.push(WindowRequest::Exit);
            }
        }
    }

    fn take_input(&mut self, ctx: &Context) {
        if self.state.in_drag() && ctx.input(|input| input.key_pressed(Key::Escape)) {
            return self.state.cancel_drag();
        }
        let is_dragging = self.state.in_drag() || self.viewport.is_busy() || egui::DragAndDrop::has_any_payload(ctx);
        if !is_dragging && self.keyboard != Keyboard::Dialog {
            shortcuts::collect(ctx, &self.state, self.keyboard == Keyboard::Shared);
        }
        if !self.files.is_asking(&self.state) {
            dropped_files::collect(ctx, &self.state);
        }
    }

    fn show_panels(&mut self, ui: &mut egui::Ui) {
        let Self { dock, state, viewport, outliner, inspector, content, problems, .. } = self;
        dock.show(ui, Panels { state, viewport, outliner, inspector, content, problems });
    }

    fn show_what_floats(&mut self, ctx: &Context) {
        if let Some(mut palette) = self.palette.take() {
            self.palette = palette.show(ctx, &self.state, |action| self.allows(action)).then_some(palette);
        }
        self.help.take_if(|page| !page.show(ctx, self.device_name.as_deref()));
        self.files.show(ctx, &mut self.state);
        self.alert.show(ctx, &mut self.state);
        dropped_files::hint(ctx);
    }

    fn finish_frame(&mut self, ctx: &Context) {
        self.poll(Instant::now());
        self.problems.keep_up(ctx, &mut self.state);
        self.content.keep_up(ctx, &mut self.state);
        if let Err(error) = self.fonts.cover_frame(ctx) {
            self.state.report_error(error.to_string());
        }
        if self.state.alert.is_some() {
            // It was raised after this frame's alert was drawn.
            ctx.request_repaint();
        }

        self.ticked_at = (self.state.phase() == Phase::Running).then(|| ctx.input(|input| input.time));
        if self.ticked_at.is_some() {
            ctx.request_repaint();
        }
        let has_dialog = self.palette.is_some() || self.help.is_some() || self.files.is_asking(&self.state);

        self.keyboard = match () {
            () if has_dialog => Keyboard::Dialog,
            () if is_typing(ctx) || has_menu(ctx) => Keyboard::Shared,
            () => Keyboard::Shortcuts,
        };
    }
}

/// Whether a menu or a popup was drawn in this frame, and was not closed by it.
fn has_menu(ctx: &Context) -> bool {
    let floating: Vec<LayerId> =
        ctx.memory(|memory| memory.layer_ids().filter(|it| it.order == Order::Foreground).collect());
    let is_drawn =
        |&layer: &LayerId| ctx.graphics(|graphics| graphics.get(layer).is_some_and(|shapes| !shapes.is_empty()));
    let closes = |input: &egui::InputState| {
        input.pointer.primary_clicked() || input.key_pressed(Key::Escape) || input.key_pressed(Key::Enter)
    };
    floating.iter().any(is_drawn) && !ctx.input(closes)
}
