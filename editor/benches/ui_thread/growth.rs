//! How the cost of each action grows, from a level of N entities to one of ten times as many.
//!
//! `cargo bench -p jarvig_editor --bench ui_thread -- --growth N [SHAPE...]`
//!
//! It needs no GPU. An action's cost is the CPU time and the peak memory of the UI thread, over the frame that performs
//! it and the next: the panels, the edit, the journal and extraction. It fails if a cost grows too fast.

use std::error::Error;
use std::path::Path;
use std::time::Duration;

use egui::{Context, Event, Key, Modifiers, OutputCommand, PointerButton, Pos2, RawInput, Rect, pos2};
use jarvig_core::component::{Material, Mesh, MeshRenderer, ParametricBlock, Transform};
use jarvig_core::glam::DVec3;
use jarvig_core::internal::arrange::Alignment;
use jarvig_core::internal::compose::TransformDrag;
use jarvig_core::internal::scene::FolderEdit;
use jarvig_core::{Edit, Entity, EntityUuid, LevelDocument, NoGame, Project, SceneWorld};
use jarvig_editor::internal::{
    Action, ArrangeAction, Creatable, Editor, EditorState, Log, PrefabAction, Tab, Tool, ViewportAction,
};

use crate::cost::Cost;

const SHAPES: [&str; 8] = ["flat", "deep", "wide", "broom", "same-named", "long-named", "filed", "warnings"];
/// A cost below these is noise, and counts as these when it is divided by.
const LEAST: Cost = Cost { ms: 2.0, mib: 0.5 };

/// How a cost may grow with ten times the entities. As the square, it would be a hundred times as large.
#[derive(Clone, Copy)]
enum Growth {
    Constant = 3,
    Linear = 25,
}

struct Row {
    name: &'static str,
    growth: Growth,
    cost: Cost,
}

/// Writes a project whose level has this shape, and returns the entities in file order.
fn write_project(folder: &Path, shape: &str, count: usize) -> Result<Vec<EntityUuid>, Box<dyn Error>> {
    let all: Vec<EntityUuid> = std::iter::repeat_with(EntityUuid::random).take(count).collect();
    let create = |index: usize| {
        let name = match shape {
            "same-named" => "Prop".to_owned(),
            "long-named" if index == 1 => "Long ".repeat(2 * count),
            _ => format!("Prop {index}"),
        };
        let parent = match shape {
            "deep" => index.checked_sub(1),
            "wide" => index.min(1).checked_sub(1),
            "broom" => index.min(count / 2).checked_sub(1),
            _ => None,
        };
        let is_link = shape == "deep" || (shape == "broom" && index < count / 2);
        let cell = if is_link { DVec3::X } else { DVec3::new((index % 100) as f64, 1.0, (index / 100) as f64) };
        let mut entity = Entity::new(name).with(Transform::at(2.0 * cell));
        entity.uuid = all[index];
        entity.parent = parent.map(|parent| all[parent]);
        Edit::Create(match shape {
            "warnings" => entity.with(MeshRenderer::new(Mesh::asset(EntityUuid::random().as_uuid(), "Lost"))),
            _ => entity.with(ParametricBlock::default()),
        })
    };
    let mut world = SceneWorld::from_document(&LevelDocument::new("Main"));
    world.apply("", (0..count).map(create))?;
    if shape == "filed" {
        let edits = [FolderEdit::Create { name: "Props".to_owned(), parent: 0 }, FolderEdit::put(all.clone(), 1)];
        let locks = Edit::SetLocked(all[count / 4..count / 2].to_vec(), true);
        world.apply("", edits.map(Edit::Folders).into_iter().chain([locks]))?;
    }
    Project::create(folder)?;
    std::fs::write(Project::open(folder)?.startup_level(), world.to_document().to_bytes())?;
    Ok(all)
}

struct Bench {
    editor: Editor,
    ctx: Context,
    clipboard: String,
    rows: Vec<Row>,
}

impl Bench {
    fn frame(&mut self, events: Vec<Event>) {
        let screen_rect = Some(Rect::from_min_max(Pos2::ZERO, pos2(1600.0, 900.0)));
        let input = RawInput { events, screen_rect, predicted_dt: 0.1, ..RawInput::default() };
        for command in self.ctx.run(input, |ctx| self.editor.ui(ctx)).platform_output.commands {
            if let OutputCommand::CopyText(text) = command {
                self.clipboard = text;
            }
        }
        self.editor.state.extract();
    }

    fn settle(&mut self) {
        self.frame(Vec::new());
        while self.editor.is_working() {
            std::thread::sleep(Duration::from_millis(50));
            self.frame(Vec::new());
        }
    }

    fn measure(&mut self, name: &'static str, growth: Growth, work: impl FnOnce(&mut Self)) {
        self.frame(Vec::new());
        let cost = Cost::of(|| {
            work(self);
            self.frame(Vec::new());
            self.frame(Vec::new());
        });
        self.rows.push(Row { name, growth, cost });
    }

    fn act(&mut self, name: &'static str, growth: Growth, action: Action) {
        self.measure(name, growth, |bench| bench.editor.state.request(action));
    }

    /// Measures what must make an undo step, and leaves that step in place.
    fn edit(&mut self, name: &'static str, growth: Growth, edit: impl FnOnce(&mut EditorState)) {
        let before = self.editor.state.authored().history_point();
        self.measure(name, growth, |bench| edit(&mut bench.editor.state));
        let state = &self.editor.state;
        let alert = state.alert.as_ref().map(|alert| &alert.text);
        assert!(state.authored().history_point() != before, "{name} changed nothing: {alert:?}");
    }

    fn try_edit(&mut self, name: &'static str, growth: Growth, edit: impl FnOnce(&mut EditorState)) {
        self.edit(name, growth, edit);
        self.editor.state.undo();
    }

    fn try_action(&mut self, name: &'static str, action: Action) {
        self.try_edit(name, Growth::Linear, |state| state.request(action));
    }

    /// Those that change the hierarchy list the outliner's rows again, and a new name is looked for among all names.
    fn one_entity(&mut self, all: &[EntityUuid]) {
        let last = all[all.len() - 1];
        // The first edit of a session writes the start of its journal.
        self.editor.state.apply("", [Edit::Rename(last, "Last".to_owned())]);
        self.settle();
        self.measure("one: idle frames", Growth::Constant, |_| {});
        self.act("one: frame all", Growth::Constant, Action::Viewport(ViewportAction::FrameAll));
        self.measure("one: select", Growth::Linear, |bench| bench.editor.state.selection.set([last]));
        self.edit("one: drag", Growth::Constant, drag);
        self.act("one: undo a drag", Growth::Constant, Action::Undo);
        self.try_edit("one: rename", Growth::Linear, |state| {
            drop(state.apply("", [Edit::Rename(last, "X".to_owned())]))
        });
        self.try_action("one: lock", Action::Arrange(ArrangeAction::Lock));
        self.try_action("one: duplicate", Action::Duplicate);
        self.try_action("one: create", Action::Create(Creatable::Block));
        self.try_action("one: delete", Action::Delete);
        self.act("one: hide", Growth::Linear, Action::Hide);
        self.editor.state.show_all();
        self.editor.state.selection.set([all[1]]);
        self.measure("one: inspect", Growth::Linear, |_| {});
    }

    fn whole_level(&mut self) {
        let key = |key, modifiers| Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers };
        self.measure("search", Growth::Linear, |bench| {
            bench.editor.state.request(Action::Find);
            bench.frame(Vec::new());
            bench.frame(Vec::new());
            bench.frame(vec![Event::Text("prop".to_owned())]);
            bench.frame(vec![key(Key::Escape, Modifiers::NONE)]);
        });
        self.editor.state.selection.clear();
        self.editor.state.tool = Tool::Select;
        self.measure("box select", Growth::Linear, |bench| {
            let (button, modifiers) = (PointerButton::Primary, Modifiers::NONE);
            let [from, to] = [pos2(400.0, 160.0), pos2(1150.0, 600.0)];
            bench.frame(vec![
                Event::PointerMoved(from),
                Event::PointerButton { pos: from, button, pressed: true, modifiers },
            ]);
            bench.frame(vec![Event::PointerMoved(to)]);
            bench.frame(vec![Event::PointerButton { pos: to, button, pressed: false, modifiers }]);
        });
        assert!(!self.editor.state.selection.is_empty(), "the box holds nothing");
        self.editor.state.tool = Tool::Move;
        self.act("problems panel", Growth::Linear, Action::Show(Tab::Problems));
        self.act("select all", Growth::Linear, Action::SelectAll);
        self.act("hide all", Growth::Linear, Action::Hide);
        self.act("show all", Growth::Linear, Action::ShowAll);
        self.try_action("new folder", Action::NewFolder);
        self.edit("lock all", Growth::Linear, |state| state.request(Action::Arrange(ArrangeAction::Lock)));
        self.act("select all unlocked", Growth::Linear, Action::SelectAll);
        self.editor.state.undo();
    }

    /// On the second half of the level. `target` is not in it.
    fn half(&mut self, half: &[EntityUuid], target: EntityUuid) {
        self.measure("half: select", Growth::Linear, |bench| bench.editor.state.selection.set(half.to_vec()));
        self.measure("half: idle frames", Growth::Constant, |_| {});
        self.act("half: frame", Growth::Linear, Action::Viewport(ViewportAction::FrameSelection));
        self.act("half: isolate", Growth::Linear, Action::Arrange(ArrangeAction::Isolate));
        self.editor.state.show_all();
        self.try_edit("half: drag", Growth::Linear, drag);
        self.act("half: copy", Growth::Linear, Action::Copy);
        self.try_action("half: paste", Action::PasteText(self.clipboard.clone()));
        self.try_action("half: duplicate", Action::Duplicate);
        self.try_action("half: group", Action::Group);
        self.try_edit("half: reparent", Growth::Linear, |state| state.reparent_selection(target));
        self.try_edit("half: reorder", Growth::Linear, |state| state.place_selection_beside(target, false));
        self.try_action("half: mirror", Action::Arrange(ArrangeAction::Mirror(0)));
        self.try_action("half: material", Action::ApplyTextures(Material::grid()));
        // These do nothing in some shapes.
        for (name, action) in [
            ("half: align", Action::Arrange(ArrangeAction::Align(0, Alignment::Min))),
            ("half: drop to floor", Action::Viewport(ViewportAction::DropToFloor)),
            ("half: make cutters", Action::Viewport(ViewportAction::ToggleCutter)),
            ("half: unparent", Action::Unparent),
        ] {
            let before = self.editor.state.authored().history_point();
            self.act(name, Growth::Linear, action);
            if self.editor.state.authored().history_point() != before {
                self.editor.state.undo();
            }
        }
        self.edit("half: delete", Growth::Linear, EditorState::delete_selection);
        self.act("half: undo a delete", Growth::Linear, Action::Undo);
        self.edit("half: make a prefab", Growth::Linear, |state| drop(state.make_prefab("Content/Half.jarvigprefab")));
        self.settle();
        self.editor.state.selection.set(half.to_vec());
        self.try_action("half: unpack", Action::Prefab(PrefabAction::Unpack));
    }

    fn play(&mut self) {
        self.act("play", Growth::Linear, Action::Play);
        self.act("stop", Growth::Linear, Action::Stop);
    }
}

fn drag(state: &mut EditorState) {
    let drag = TransformDrag::new(state.scene(), state.selection.iter());
    state.begin_drag("Move");
    for step in [1.0, 2.0] {
        state.apply("Move", drag.translate(DVec3::Y * step));
    }
    state.commit_drag();
}

fn rows(shape: &str, count: usize) -> Result<Vec<Row>, Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let project = folder.path().join("Yard");
    let all = write_project(&project, shape, count)?;
    let editor = Editor::new(Box::new(NoGame), None, Log::default());
    let mut bench = Bench { editor, ctx: Context::default(), clipboard: String::new(), rows: Vec::new() };
    bench.editor.state.request(Action::OpenPath(project));
    for _ in 0..3 {
        bench.settle();
    }
    if !bench.editor.state.has_level() {
        return Err("the level does not open".into());
    }
    bench.one_entity(&all);
    bench.whole_level();
    bench.half(&all[count / 2..], all[1]);
    bench.play();
    Ok(bench.rows)
}

pub fn run(count: usize, shapes: &[String]) -> Result<(), Box<dyn Error>> {
    if count < 100 || shapes.iter().any(|shape| !SHAPES.contains(&shape.as_str())) {
        return Err(format!("N must be at least 100, and a shape one of: {}", SHAPES.join(", ")).into());
    }
    println!("| Level | Action | {count}, ms | {0}, ms | Ratio | {count}, MiB | {0}, MiB | Ratio | |", 10 * count);
    println!("|---|---|--:|--:|--:|--:|--:|--:|---|");
    let mut failures = 0;
    for shape in SHAPES.into_iter().filter(|&shape| shapes.is_empty() || shapes.iter().any(|it| it == shape)) {
        for (Row { name, growth, cost: small }, Row { cost: large, .. }) in
            rows(shape, count)?.into_iter().zip(rows(shape, 10 * count)?)
        {
            let time = large.ms / small.ms.max(LEAST.ms);
            let memory = large.mib / small.mib.max(LEAST.mib);
            let is_too_fast = time.max(memory) > f64::from(growth as u8);
            failures += usize::from(is_too_fast);
            let verdict = if is_too_fast { "grows too fast" } else { "" };
            let times = format!("{:.1} | {:.1} | {time:.1}", small.ms, large.ms);
            println!("| {shape} | {name} | {times} | {:.1} | {:.1} | {memory:.1} | {verdict} |", small.mib, large.mib);
        }
    }
    if failures > 0 { Err(format!("costs that grow too fast: {failures}").into()) } else { Ok(()) }
}
