//! Driving the editor as a user does: controls are found by their labels, and worked with pointer and key events.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use egui::{Event, Key, Modifiers, OutputCommand, PointerButton, Pos2, Rect, Vec2, pos2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::{Node, Queryable, by};
use jarvig_core::component::{ComponentType, PlayerStart, Transform};
use jarvig_core::glam::DVec3;
use jarvig_core::internal::project::ProjectSettings;
use jarvig_core::{Edit, Entity, EntityRef, Game, LevelDocument, NoGame, Project, SceneWorld};
use jarvig_editor::internal::{Action, Editor, EditorState, Log, WindowRequest};
use tempfile::TempDir;

pub const NONE: Modifiers = Modifiers::NONE;
pub const CTRL: Modifiers = Modifiers::COMMAND;
/// Long enough for a machine that is busy with other things.
pub const PATIENCE: Duration = Duration::from_secs(180);

/// A folder with a project, and with the preferences of the editors that open it.
pub struct Workspace(TempDir);

impl Workspace {
    /// Where the Player Start of a [`walking`](Self::walking) project is.
    pub const START: DVec3 = DVec3::new(0.0, 0.0, 4.0);

    /// A project with no pawn, whose level is the lit template: Ground, Sun, Reflection Probe and Main Camera.
    pub fn lit() -> Self {
        let workspace = Self::new_project();
        std::fs::write(workspace.settings(), ProjectSettings::default().to_bytes()).unwrap();
        workspace
    }

    /// The same with a new project's walking pawn, and a Player Start.
    pub fn walking() -> Self {
        let workspace = Self::new_project();
        let start = Entity::new("Player Start").with(Transform::at(Self::START)).with(PlayerStart::default());
        workspace.change_on_disk(|_| vec![Edit::Create(start)]);
        workspace
    }

    fn new_project() -> Self {
        let workspace = Self(tempfile::tempdir().unwrap());
        Project::create(workspace.project()).unwrap();
        workspace.write(&LevelDocument::lit("Main").to_bytes());
        workspace
    }

    pub fn settings(&self) -> PathBuf {
        self.project().join(&Project::open(self.project()).unwrap().file().settings)
    }

    /// A copy of one of the samples.
    pub fn sample(name: &str) -> Self {
        let workspace = Self(tempfile::tempdir().unwrap());
        copy_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../samples").join(name), &workspace.project());
        workspace
    }

    pub fn path(&self) -> PathBuf {
        self.0.path().to_owned()
    }

    pub fn project(&self) -> PathBuf {
        self.path().join("Yard")
    }

    pub fn level(&self) -> PathBuf {
        Project::open(self.project()).unwrap().startup_level()
    }

    pub fn bytes(&self) -> Vec<u8> {
        std::fs::read(self.level()).unwrap()
    }

    pub fn saved(&self) -> LevelDocument {
        LevelDocument::open(self.level()).unwrap()
    }

    /// Changes the level's file, as a `git pull` would.
    pub fn change_on_disk(&self, edits: impl FnOnce(&SceneWorld) -> Vec<Edit>) {
        let mut world = SceneWorld::from_document(&self.saved());
        world.apply("", edits(&world)).unwrap();
        self.write(&world.to_document().to_bytes());
    }

    /// In one step, so that the editor never sees half of it.
    pub fn write(&self, bytes: &[u8]) {
        let draft = self.path().join("draft");
        std::fs::write(&draft, bytes).unwrap();
        std::fs::rename(draft, self.level()).unwrap();
    }

    pub fn open(&self) -> Driver {
        self.open_with(NoGame)
    }

    pub fn open_with(&self, game: impl Game + 'static) -> Driver {
        Driver::new(self, game, Action::OpenPath(self.project()))
    }

    pub fn start_screen(&self) -> Driver {
        Driver::new(self, NoGame, Action::FindUnsavedWork)
    }
}

/// Leaves out what an editor that was run on the original has left there, but for the sample's own view.
fn copy_folder(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    for entry in std::fs::read_dir(from).unwrap().map(Result::unwrap) {
        let name = entry.file_name();
        if ["Intermediate", "Journal", "Backup", "Autosaves", "Views", "layout.json"]
            .iter()
            .any(|skipped| name == *skipped)
        {
            continue;
        } else if entry.path().is_dir() {
            copy_folder(&entry.path(), &to.join(name));
        } else {
            std::fs::copy(entry.path(), to.join(name)).unwrap();
        }
    }
}

/// Dropping it is a crash: the editor is given no chance to ask or to tidy up.
pub struct Driver {
    pub harness: Harness<'static, Editor>,
    pub clipboard: String,
    pub has_exited: bool,
    /// The controls that were there before the last click. Of two with one label, the newer is meant: a menu's.
    older: HashSet<u64>,
}

impl Driver {
    fn new(workspace: &Workspace, game: impl Game + 'static, first: Action) -> Self {
        let editor = Editor::new(Box::new(game), Some(workspace.path().join("preferences")), Log::default());
        editor.state.request(first);
        let builder = Harness::builder().with_size(vec2(1280.0, 1000.0)).with_step_dt(0.1);
        let harness = builder.build_state(|ctx, editor: &mut Editor| editor.ui(ctx), editor);
        let mut driver = Self { harness, clipboard: String::new(), has_exited: false, older: HashSet::new() };
        driver.settle();
        driver
    }

    pub fn editor(&self) -> &Editor {
        self.harness.state()
    }

    pub fn state(&self) -> &EditorState {
        &self.editor().state
    }

    pub fn entity(&self, name: &str) -> EntityRef<'_> {
        self.state().scene().named(name).next().unwrap_or_else(|| panic!("no entity is named {name}"))
    }

    pub fn component<T: ComponentType>(&self, name: &str) -> &T {
        self.entity(name).get().unwrap_or_else(|| panic!("{name} has no {}", T::KIND))
    }

    pub fn has(&self, name: &str) -> bool {
        self.state().scene().named(name).next().is_some()
    }

    pub fn selected(&self) -> Vec<&str> {
        self.state().selected().map(EntityRef::name).collect()
    }

    pub fn is_dirty(&self) -> bool {
        self.state().session.is_dirty()
    }

    /// One frame with these events, and the window's part in it.
    pub fn send(&mut self, events: impl IntoIterator<Item = Event>) {
        self.harness.input_mut().events.extend(events);
        self.harness.step();
        for command in &self.harness.output().platform_output.commands {
            if let OutputCommand::CopyText(text) = command {
                self.clipboard.clone_from(text);
            }
        }
        for request in std::mem::take(&mut self.harness.state_mut().window_requests) {
            match request {
                WindowRequest::Paste => self.harness.input_mut().events.push(Event::Paste(self.clipboard.clone())),
                WindowRequest::Exit => self.has_exited = true,
                WindowRequest::RestartGraphics => {}
            }
        }
    }

    /// Runs frames until nothing is going on in the background, and then a few for the layout.
    pub fn settle(&mut self) {
        let mut calm = 0;
        self.wait_for("the editor to settle", |driver| {
            calm = if driver.editor().is_working() { 0 } else { calm + 1 };
            calm > 3
        });
    }

    pub fn wait_for(&mut self, what: &str, mut is_so: impl FnMut(&Self) -> bool) {
        let start = Instant::now();
        while !is_so(self) {
            assert!(start.elapsed() < PATIENCE / 6, "waited in vain for {what}, seeing {:?}", self.labels());
            if self.editor().is_working() || start.elapsed() > Duration::from_millis(300) {
                std::thread::sleep(Duration::from_millis(10));
            }
            self.send([]);
        }
    }

    pub fn wait_to_show(&mut self, text: &str) {
        self.wait_for(text, |driver| driver.shows(text));
        self.settle();
    }

    fn nodes(&self) -> impl Iterator<Item = (Node<'_>, String)> {
        // A field's text is not a label of its own.
        let controls = self.harness.query_all(by()).filter(|node| node.role() != egui::accesskit::Role::TextRun);
        controls.filter_map(|node| Some((node, node.label().or(node.value())?)))
    }

    fn labels(&self) -> Vec<String> {
        self.nodes().map(|(_, label)| label).collect()
    }

    pub fn node(&self, label: &str) -> Node<'_> {
        let found = self.nodes().filter(|(node, own)| own == label && node.raw_bounds().is_some());
        let newest = found.map(|(node, _)| node).min_by_key(|node| self.older.contains(&node.id().0));
        newest.unwrap_or_else(|| panic!("nothing is labelled {label:?} among {:?}", self.labels()))
    }

    /// Whether any label holds this text.
    pub fn shows(&self, text: &str) -> bool {
        self.nodes().any(|(_, label)| label.contains(text))
    }

    #[track_caller]
    pub fn assert_shows(&self, text: &str) {
        assert!(self.shows(text), "{text:?} is not among {:?}", self.labels());
    }

    pub fn is_enabled(&self, label: &str) -> bool {
        !self.node(label).is_disabled()
    }

    /// What a field shows.
    pub fn value(&self, label: &str) -> String {
        self.node(label).value().unwrap_or_default()
    }

    pub fn rect(&self, label: &str) -> Rect {
        let bounds = self.node(label).raw_bounds().unwrap();
        Rect::from_min_max(pos2(bounds.x0 as f32, bounds.y0 as f32), pos2(bounds.x1 as f32, bounds.y1 as f32))
    }

    pub fn move_to(&mut self, pos: Pos2) {
        self.send([Event::PointerMoved(pos)]);
    }

    pub fn button(&mut self, pos: Pos2, button: PointerButton, pressed: bool) {
        let modifiers = self.harness.input().modifiers;
        self.send([Event::PointerButton { pos, button, pressed, modifiers }]);
    }

    pub fn click_at(&mut self, pos: Pos2, button: PointerButton, times: usize) {
        self.older = self.nodes().map(|(node, _)| node.id().0).collect();
        self.move_to(pos);
        for pressed in [true, false].repeat(times) {
            self.button(pos, button, pressed);
        }
        self.settle();
    }

    pub fn click(&mut self, label: &str) {
        self.click_at(self.rect(label).center(), PointerButton::Primary, 1);
    }

    pub fn double_click(&mut self, label: &str) {
        self.click_at(self.rect(label).center(), PointerButton::Primary, 2);
    }

    pub fn right_click(&mut self, label: &str) {
        self.click_at(self.rect(label).center(), PointerButton::Secondary, 1);
    }

    pub fn click_holding(&mut self, modifiers: Modifiers, label: &str) {
        self.harness.input_mut().modifiers = modifiers;
        self.click(label);
        self.harness.input_mut().modifiers = NONE;
    }

    /// Clicks each in turn, as through a menu.
    pub fn choose(&mut self, labels: &[&str]) {
        labels.iter().for_each(|label| self.click(label));
    }

    /// Presses the button, and moves in several steps without letting go.
    pub fn drag_without_release(&mut self, from: Pos2, to: Pos2) {
        self.move_to(from);
        self.button(from, PointerButton::Primary, true);
        (1..=4).for_each(|step| self.move_to(from.lerp(to, step as f32 / 4.0)));
    }

    pub fn release(&mut self, at: Pos2) {
        self.button(at, PointerButton::Primary, false);
        self.settle();
    }

    pub fn drag(&mut self, from: Pos2, to: Pos2) {
        self.drag_without_release(from, to);
        self.release(to);
    }

    pub fn drag_by(&mut self, label: &str, offset: Vec2) {
        let from = self.rect(label).center();
        self.drag(from, from + offset);
    }

    pub fn key(&mut self, modifiers: Modifiers, key: Key) {
        self.send([true, false].map(|pressed| Event::Key {
            key,
            physical_key: None,
            pressed,
            repeat: false,
            modifiers,
        }));
        self.settle();
    }

    pub fn type_text(&mut self, text: &str) {
        self.send([Event::Text(text.to_owned())]);
        self.settle();
    }

    /// Replaces a field's text, and leaves the field open.
    pub fn fill(&mut self, label: &str, text: &str) {
        self.click(label);
        self.key(CTRL, Key::A);
        self.type_text(text);
    }

    pub fn enter(&mut self, label: &str, text: &str) {
        self.fill(label, text);
        self.key(NONE, Key::Enter);
    }

    pub fn drop_file(&mut self, path: &Path) {
        self.harness
            .input_mut()
            .dropped_files
            .push(egui::DroppedFile { path: Some(path.to_owned()), ..Default::default() });
        self.settle();
    }

    /// Lets the editor's timers see this much time pass.
    pub fn poll_after(&mut self, time: Duration) {
        self.harness.state_mut().poll(Instant::now() + time);
    }
}
