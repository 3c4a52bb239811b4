//! The whole editor except its window. It runs without a display or a GPU, which is how the tests drive it.
//!
//! [`Editor`] owns the [`EditorState`] and every panel. [`Editor::ui`] runs one frame, in this order:
//!
//! 1. It takes the results of background work, ticks the running game, and runs its hook.
//! 2. It turns shortcuts and dropped files into actions.
//! 3. It draws the bars, the panels and the dialogs. They may edit the world and queue more actions.
//! 4. It performs the queued actions (`perform`).
//! 5. It polls the session, and starts the background work that the frame's changes call for.
//!
//! What needs the window, such as reading the clipboard, is left for the caller as a [`WindowRequest`].

mod perform;
mod prefabs;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use egui::{CentralPanel, Context, CursorIcon, Event, Frame, Key, LayerId, Modifiers, Order};
use jarvig_core::internal::input::DeviceEvent;
use jarvig_core::internal::text::printable;
use jarvig_core::{Game, Phase};
use jarvig_render::RenderError;
use jarvig_render::internal::Gpu;

use self::prefabs::PanelsSetAside;
use crate::action::Tab;
use crate::array_panel::ArrayPanel;
use crate::commands::palette::Palette;
use crate::commands::{dropped_files, shortcuts};
use crate::content::ContentBrowser;
use crate::files::{Files, LoadedDestination, Settling};
use crate::input_editor::InputEditor;
use crate::inspector::Inspector;
use crate::log::Log;
use crate::multiplayer_dialog;
use crate::outliner::Outliner;
use crate::prefabs::{MakePrefab, bar};
use crate::problems::ProblemList;
use crate::shell::{self, Alert, Dock, HelpPage, Panels};
use crate::state::{EditorState, TypesFileWatch};
use crate::theme::fonts::Fonts;
use crate::theme::{color, style};
use crate::type_editor::TypeEditor;
use crate::viewport::Viewport;
use crate::widgets::is_typing;

/// A request for something that only the window can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WindowRequest {
    /// Send the clipboard's text as a paste event.
    Paste,
    RestartGraphics,
    Exit,
}

pub struct Editor {
    /// The program's name, for the window's title.
    pub name: &'static str,
    pub state: EditorState,
    pub viewport: Viewport,
    pub window_requests: Vec<WindowRequest>,
    dock: Dock,
    outliner: Outliner,
    inspector: Inspector,
    content: ContentBrowser,
    problems: ProblemList,
    files: Files,
    array_panel: Option<ArrayPanel>,
    palette: Option<Palette>,
    help: Option<HelpPage>,
    shows_multiplayer_dialog: bool,
    type_editor: Option<TypeEditor>,
    input_editor: Option<InputEditor>,
    make_prefab: Option<MakePrefab>,
    /// One for each level that the state has set aside.
    panels_set_aside: Vec<PanelsSetAside>,
    types_file: TypesFileWatch,
    device_name: Option<String>,
    alert: Alert,
    fonts: Fonts,
    /// The egui context that has the theme installed. Each new device comes with a new context.
    ctx: Option<Context>,
    keyboard: Keyboard,
    acted: bool,
    /// When the running game was last ticked, on egui's clock.
    ticked_at: Option<f64>,
}

/// What had the keyboard when the last frame ended. It is remembered because egui drops the focus on Esc before the
/// editor sees that key.
#[derive(Clone, Copy, PartialEq)]
enum Keyboard {
    Shortcuts,
    /// A text field or a menu has it. Only some shortcuts work, such as Save and Play.
    Shared,
    Dialog,
}

impl Editor {
    /// `preferences` is the folder for the user's settings, and for the journals of levels that have neither a file nor
    /// a project.
    pub fn new(game: Box<dyn Game>, preferences: Option<PathBuf>, log: Log) -> Self {
        let files = Files::new(preferences);
        let mut viewport = Viewport::default();
        viewport.set_quality(files.preferences.quality());
        let mut state = EditorState::new(game, log);
        state.multiplayer = files.preferences.multiplayer();
        Self {
            name: "JARVIG",
            state,
            viewport,
            window_requests: Vec::new(),
            dock: Dock::default(),
            outliner: Outliner::default(),
            inspector: Inspector::default(),
            content: ContentBrowser::default(),
            problems: ProblemList::default(),
            files,
            array_panel: None,
            palette: None,
            help: None,
            shows_multiplayer_dialog: false,
            type_editor: None,
            input_editor: None,
            make_prefab: None,
            panels_set_aside: Vec::new(),
            types_file: TypesFileWatch::default(),
            device_name: None,
            alert: Alert::default(),
            fonts: Fonts::of_system(),
            ctx: None,
            keyboard: Keyboard::Shortcuts,
            acted: false,
            ticked_at: None,
        }
    }

    /// Installs the theme in a new egui context. The fonts take effect in the next frame.
    pub fn set_context(&mut self, ctx: &Context) {
        style::install(ctx);
        self.fonts.install(ctx);
        self.files.preferences.apply(ctx);
        self.state.cancel_drag();
        self.ctx = Some(ctx.clone());
        self.ticked_at = None;
    }

    /// Gives the editor a device to draw with. Call it at the start, and again after a device is lost.
    pub fn attach_gpu(&mut self, gpu: &Gpu) -> Result<(), RenderError> {
        self.device_name = Some(gpu.name().to_owned());
        self.content.attach_gpu(gpu);
        self.viewport.attach_gpu(gpu)
    }

    /// Runs one frame.
    pub fn ui(&mut self, ctx: &Context) {
        if self.ctx.as_ref() != Some(ctx) {
            return self.set_context(ctx);
        }
        self.begin_frame(ctx);
        self.collect_input_actions(ctx);
        ctx.layer_painter(LayerId::background()).rect_filled(ctx.screen_rect(), 0, color::BACKDROP);

        if self.state.has_level() {
            shell::menu_bar::show(ctx, &mut self.state, &mut self.viewport, self.files.preferences.recent());
            bar::show(ctx, &self.state);
            shell::status_bar::show(ctx, &self.state, &self.viewport, &self.files);
            if let Some(settling) = &mut self.files.settling {
                settling.show(ctx, &mut self.state);
            }
        }
        CentralPanel::default().frame(Frame::NONE).show(ctx, |ui| {
            if self.state.has_level() {
                self.show_panels(ui);
            } else {
                shell::start_screen::show(ui, &self.state, &self.files);
            }
        });
        self.show_dialogs_and_alerts(ctx);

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

    /// Runs the session's journal, autosave and file watcher, and watches the types file, the prefabs, the models and the
    /// textures. It also runs the server of a Play with several players. It requests a frame only if something has happened.
    pub fn poll(&mut self, now: Instant) {
        let has_served_news = self.state.serve();
        // A question about unsaved work must not be about an update that came in behind it.
        let has_followed = !self.files.has_dialog_open(&self.state) && self.state.follow_prefabs(now);
        let events = self.state.session.poll(now);
        let has_failed = self.state.poll_set_aside(now);
        let types_changed = self.types_file.poll(now, &mut self.state);
        let files_changed = self.files.watch_assets(now, &mut self.state) || types_changed;
        let has_picture = self.viewport.has_new_picture();
        let has_news =
            has_served_news || has_followed || has_failed || files_changed || has_picture || !events.is_empty();
        let Some(ctx) = self.ctx.as_ref().filter(|_| has_news) else { return };
        for event in events {
            self.files.handle_session_event(&mut self.state, event);
        }
        ctx.request_repaint();
    }

    /// Takes what the window's keyboard, mouse and gamepads report, playing or not.
    pub fn device_event(&mut self, event: DeviceEvent) {
        if let Some(dialog) = &mut self.input_editor {
            dialog.device_event(event);
        }
        self.state.device_event(event);
    }

    /// Whether the window should poll the gamepads.
    pub fn wants_devices(&self) -> bool {
        self.state.is_playing() || self.input_editor.as_ref().is_some_and(InputEditor::is_listening)
    }

    /// Whether the last frame performed an action. A field that the action opened needs one more frame before it can
    /// take text.
    pub fn just_acted(&self) -> bool {
        self.acted
    }

    /// The longest that the next [`poll`](Self::poll) should wait.
    pub fn next_poll(&self) -> Duration {
        let others = [self.viewport.next_poll(), self.files.assets.next_poll(), self.state.next_serve()];
        others.into_iter().flatten().fold(self.state.next_poll(), Duration::min)
    }

    /// Whether something is being loaded, saved, imported or looked up in the background.
    pub fn is_working(&self) -> bool {
        let panels = self.content.is_listing() || self.problems.is_checking() || self.fonts.is_searching();
        let sessions = self.state.sessions().any(|session| session.is_busy());
        panels || sessions || self.viewport.is_waiting_to_drop() || self.files.is_working()
    }

    pub fn title(&self) -> String {
        if !self.state.has_level() {
            return self.name.to_owned();
        }
        let mark = if self.state.session.is_dirty() { "*" } else { "" };
        let project = self.state.project().map(|project| format!(" - {}", project.name())).unwrap_or_default();
        let mode = match &self.files.settling {
            _ if self.state.is_playing() => format!(" ({})", self.state.phase()),
            Some(settling) => format!(" ({})", settling.summary()),
            None if self.state.is_in_prefab() => " (Prefab)".to_owned(),
            None => String::new(),
        };
        printable(&format!("{mark}{}{project} - {}{mode}", self.state.level_title(), self.name)).into_owned()
    }

    fn begin_frame(&mut self, ctx: &Context) {
        if let Some(loaded) = self.files.poll(ctx, &mut self.state) {
            self.replace_level(ctx, loaded);
        }
        if ctx.input(|input| input.events.contains(&Event::WindowFocused(true))) {
            self.state.content_may_have_changed();
        }
        let now = ctx.input(|input| input.time);
        if let Some(last_tick) = self.ticked_at {
            self.state.tick(Duration::from_secs_f64((now - last_tick).max(0.0)));
        }
        self.state.present(Duration::from_secs_f32(ctx.input(|input| input.unstable_dt).max(0.0)));
        if !self.files.has_dialog_open(&self.state) {
            self.viewport.continue_drop(ctx, &mut self.state);
        }
        self.state.prune_selection();
        self.viewport.reload_stale_assets(&mut self.state);
        self.viewport.sync(&self.state);
        if let Some(bounds) = self.files.settling.as_mut().and_then(Settling::take_focus) {
            self.viewport.frame_with_editor_camera(bounds, &mut self.state);
        }
    }

    /// Replaces the open level with what was loaded. The user has already saved or discarded any changes.
    fn replace_level(&mut self, ctx: &Context, loaded: LoadedDestination) {
        if self.state.has_level() {
            self.viewport.save_view(&self.state);
            self.dock.save_layout(&self.state);
        }
        let sets_aside = matches!(loaded, LoadedDestination::Prefab(_));
        if sets_aside {
            self.set_panels_aside();
        }
        self.outliner = Outliner::default();
        self.inspector = Inspector::default();
        self.problems = ProblemList::default();
        self.type_editor = None;
        self.input_editor = None;
        self.make_prefab = None;
        match loaded {
            LoadedDestination::Level(opened) | LoadedDestination::Prefab(opened) => {
                let folder = self.state.has_level().then(|| self.state.saved_folder());
                if sets_aside {
                    self.state.enter_session(opened.session);
                } else {
                    self.state.replace_session(Some(opened.session));
                }
                if self.state.is_in_prefab() {
                    self.outliner.unfold_roots(self.state.scene());
                }
                self.state.report_status(opened.status_message);
                if let Some(settling) = &mut self.files.settling {
                    settling.begin(&mut self.state);
                }
                if opened.keeps_view {
                    self.viewport.keep_view(&self.state);
                }
                self.problems.of_file = opened.problems;
                if Some(self.state.saved_folder()) != folder {
                    self.dock.load_layout(ctx, &self.state);
                }
                if opened.has_problems {
                    self.dock.activate_tab(Tab::Problems);
                }
            }
            LoadedDestination::Back(way) => self.resume_level(ctx, way),
            LoadedDestination::StartScreen => self.state.replace_session(None),
            LoadedDestination::Exit => {
                self.state.replace_session(None);
                self.window_requests.push(WindowRequest::Exit);
            }
        }
    }

    fn collect_input_actions(&mut self, ctx: &Context) {
        if self.state.in_drag() && ctx.input(|input| input.key_pressed(Key::Escape)) {
            return self.state.cancel_drag();
        }
        if self.state.eyedropper().is_some() && ctx.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape)) {
            self.state.put_eyedropper_away();
        }
        let is_dragging = self.state.in_drag() || self.viewport.is_busy() || egui::DragAndDrop::has_any_payload(ctx);
        if !is_dragging && self.keyboard != Keyboard::Dialog {
            shortcuts::collect(ctx, &self.state, self.keyboard == Keyboard::Shared);
        }
        if !self.files.has_dialog_open(&self.state) && !self.edits_project_file() {
            dropped_files::collect(ctx, &self.state);
        }
    }

    /// Whether a dialog is open that will write a file of the open project.
    fn edits_project_file(&self) -> bool {
        self.type_editor.is_some() || self.input_editor.is_some() || self.make_prefab.is_some()
    }

    fn show_panels(&mut self, ui: &mut egui::Ui) {
        let Self { dock, state, viewport, outliner, inspector, content, problems, .. } = self;
        let preview = self.files.settling.as_ref().filter(|_| state.is_previewing()).map(Settling::caption);
        dock.show(ui, Panels { state, viewport, outliner, inspector, content, problems, preview });
    }

    fn show_dialogs_and_alerts(&mut self, ctx: &Context) {
        if let Some(mut palette) = self.palette.take() {
            self.palette = palette.show(ctx, &self.state, |action| self.allows(action)).then_some(palette);
        }
        if let Some(page) = self.help
            && !page.show(ctx, self.device_name.as_deref())
        {
            self.help = None;
        }
        self.shows_multiplayer_dialog = self.shows_multiplayer_dialog && multiplayer_dialog::show(ctx, &mut self.state);
        self.array_panel.take_if(|panel| !panel.show(ctx, self.viewport.corner(), &mut self.state));
        self.type_editor.take_if(|dialog| !dialog.show(ctx, &mut self.state));
        self.input_editor.take_if(|dialog| !dialog.show(ctx, &mut self.state));
        self.make_prefab.take_if(|dialog| !dialog.show(ctx, &mut self.state));
        self.files.show(ctx, &mut self.state);
        self.alert.show(ctx, &mut self.state);
        dropped_files::hint(ctx);
    }

    fn finish_frame(&mut self, ctx: &Context) {
        self.poll(Instant::now());
        self.files.preferences.set_quality(self.viewport.quality());
        if !self.shows_multiplayer_dialog {
            self.files.preferences.set_multiplayer(self.state.multiplayer);
        }
        self.problems.poll(ctx, &mut self.state);
        self.content.poll(ctx, &mut self.state);
        if let Err(error) = self.fonts.load_missing_fonts(ctx) {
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
        let has_own_dialog =
            self.palette.is_some() || self.help.is_some() || self.shows_multiplayer_dialog || self.edits_project_file();
        let has_dialog = has_own_dialog || self.files.has_dialog_open(&self.state);
        if has_dialog {
            self.state.free_pointer();
        }
        if self.state.game_has_pointer() {
            self.dock.activate_tab(Tab::Viewport);
            ctx.set_cursor_icon(CursorIcon::None);
            // Space and Enter would press a control that has the focus.
            ctx.memory_mut(|memory| memory.stop_text_input());
        }

        self.keyboard = if has_dialog {
            Keyboard::Dialog
        } else if is_typing(ctx) || has_menu(ctx) {
            Keyboard::Shared
        } else {
            Keyboard::Shortcuts
        };
    }
}

/// Whether a menu or a popup was drawn in this frame and is still open.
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
