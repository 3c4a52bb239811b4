//! How long everyday operations hold up the UI thread on a large level.
//!
//! `cargo bench -p jarvig_editor --bench ui_thread -- LEVEL`
//!
//! It drives the real editor with pointer and key events, at 1600x900. A frame's time covers everything that the UI
//! thread does except waiting for the GPU: the panels, the edit, the journal, tessellation, extraction, and recording
//! and submitting the renderer's frame. An operation's time is that of its slowest frame. A click in the viewport
//! includes the wait for the GPU's pick.
//!
//! With `--growth N` in place of a level, it compares each action's cost at two sizes: see [`growth`].

mod cost;
mod growth;

use std::error::Error;
use std::path::Path;
use std::time::{Duration, Instant};

use egui::{Context, Event, Key, Modifiers, PointerButton, Pos2, RawInput, Rect, pos2};
use jarvig_core::NoGame;
use jarvig_editor::internal::{Action, Editor, Log};
use jarvig_render::DeviceOptions;
use jarvig_render::internal::Gpu;

const ROUNDS: usize = 15;
const BUDGET_MS: f64 = 16.0;
const IN_THE_VIEWPORT: Pos2 = pos2(760.0, 410.0);

struct Bench {
    editor: Editor,
    ctx: Context,
    gpu: Gpu,
    slowest: Duration,
    results: Vec<(&'static str, Vec<f64>)>,
}

impl Bench {
    fn frame(&mut self, events: Vec<Event>) {
        let screen_rect = Some(Rect::from_min_max(Pos2::ZERO, pos2(1600.0, 900.0)));
        let input = RawInput { events, screen_rect, predicted_dt: 0.1, ..RawInput::default() };

        let start = Instant::now();
        let output = self.ctx.run(input, |ctx| self.editor.ui(ctx));
        std::hint::black_box(self.ctx.tessellate(output.shapes, output.pixels_per_point));
        self.editor.viewport.draw(&mut self.editor.state).expect("the frame is drawn");
        self.slowest = self.slowest.max(start.elapsed());
        self.gpu.queue().with(|mut queue| queue.wait_idle()).expect("the frame finishes");
    }

    fn key(&mut self, modifiers: Modifiers, key: Key) {
        let event = |pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers };
        self.frame(vec![event(true), event(false)]);
        self.frame(Vec::new());
    }

    fn click(&mut self, pos: Pos2) {
        let modifiers = Modifiers::NONE;
        let event = |pressed| Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers };
        self.frame(vec![Event::PointerMoved(pos), event(true), event(false)]);
        self.frame(Vec::new());
    }

    fn time(&mut self, name: &'static str, operation: impl FnOnce(&mut Self)) {
        self.slowest = Duration::ZERO;
        operation(self);
        let time_ms = self.slowest.as_secs_f64() * 1e3;
        match self.results.iter_mut().find(|(known, _)| *known == name) {
            Some((_, times)) => times.push(time_ms),
            None => self.results.push((name, vec![time_ms])),
        }
    }

    /// Times each operation once, and asserts that it had its effect.
    fn round(&mut self, round: usize) {
        let count = |bench: &Self| bench.editor.state.scene().entity_count();
        let entities = count(self);
        let before = self.editor.state.selection.primary();
        self.time("idle frame", |bench| bench.frame(Vec::new()));
        self.time("select", |bench| bench.click(pos2(120.0, 109.0 + 22.0 * (4 + round % 10) as f32)));
        let selected =
            self.editor.state.selection.primary().filter(|&now| Some(now) != before).expect("a new selection");

        let name = format!("Renamed {round}");
        self.time("rename", |bench| {
            bench.key(Modifiers::NONE, Key::F2);
            bench.frame(vec![Event::Text(name.clone())]);
            bench.key(Modifiers::NONE, Key::Enter);
        });
        assert_eq!(self.editor.state.scene().entity(selected).map(|entity| entity.name()), Some(name.as_str()));

        self.time("delete", |bench| bench.key(Modifiers::NONE, Key::Delete));
        assert!(count(self) < entities);
        self.time("undo", |bench| bench.key(Modifiers::COMMAND, Key::Z));
        assert_eq!(count(self), entities);

        self.time("search", |bench| {
            bench.key(Modifiers::COMMAND, Key::F);
            for letter in "e 12".chars() {
                bench.frame(vec![Event::Text(letter.into())]);
            }
            assert!(bench.ctx.wants_keyboard_input());
            bench.key(Modifiers::NONE, Key::Escape);
        });

        self.time("play", |bench| bench.key(Modifiers::NONE, Key::F5));
        assert!(self.editor.state.is_playing());
        self.time("stop", |bench| bench.key(Modifiers::NONE, Key::F8));
        assert!(!self.editor.state.is_playing());

        let eye = |bench: &Self| bench.editor.viewport.frame(&bench.editor.state).viewpoint;
        self.key(Modifiers::NONE, Key::F);
        let near = eye(self);
        self.key(Modifiers::NONE, Key::Escape);
        assert!(self.editor.state.selection.is_empty());
        self.time("click", |bench| bench.click(IN_THE_VIEWPORT));
        assert!(!self.editor.state.selection.is_empty());

        self.key(Modifiers::NONE, Key::Escape);
        self.time("frame all", |bench| bench.key(Modifiers::NONE, Key::Home));
        assert_ne!(eye(self), near);
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let level = std::env::args().skip(1).find(|argument| !argument.starts_with("--"));
    let level = level.ok_or("name a level, such as one that `make-level grid` wrote, or give `--growth N`")?;
    if std::env::args().any(|argument| argument == "--growth") {
        let shapes: Vec<String> = std::env::args().skip(1).filter(|it| !it.starts_with("--")).skip(1).collect();
        return growth::run(level.parse()?, &shapes);
    }
    // A copy, so that the journal is not left beside the level.
    let folder = tempfile::tempdir()?;
    let copy = folder.path().join(Path::new(&level).file_name().ok_or("that is not a file")?);
    std::fs::copy(&level, &copy)?;

    let mut editor = Editor::new(Box::new(NoGame), None, Log::default());
    let gpu = Gpu::new(&DeviceOptions::default())?;
    editor.attach_gpu(&gpu)?;
    let mut bench = Bench { editor, gpu, ctx: Context::default(), slowest: Duration::ZERO, results: Vec::new() };
    bench.editor.state.request(Action::OpenPath(copy));
    while bench.ctx.cumulative_pass_nr() < 3 || bench.editor.is_working() || bench.ctx.has_requested_repaint() {
        bench.frame(Vec::new());
    }
    if !bench.editor.state.has_level() {
        return Err("the level does not open".into());
    }
    for round in 0..ROUNDS {
        bench.round(round);
    }

    println!("{} entities, on {}", bench.editor.state.scene().entity_count(), bench.gpu.name());
    println!("{:<12}{:>10}{:>10}{:>10}   of {ROUNDS} rounds, in ms", "", "best", "median", "worst");
    for (name, mut times) in bench.results {
        times.sort_by(f64::total_cmp);
        let best = times[0];
        let median = times[ROUNDS / 2];
        let worst = times[ROUNDS - 1];
        println!(
            "{name:<12}{best:>10.2}{median:>10.2}{worst:>10.2}{}",
            if worst < BUDGET_MS { "" } else { "   over budget" }
        );
    }
    Ok(())
}
