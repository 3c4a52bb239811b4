//! `jarvig bench`.

use std::hint::black_box;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use serde::de::IgnoredAny;
use serde_json::Value;

use super::files::level_path;
use super::{Outcome, Status};
use crate::content::level_file::LevelFile;
use crate::content::level_text::LevelText;
use crate::content::project::{Level, Project};
use crate::content::saved_paths::SavedPaths;
use crate::format::problem::{Problem, Problems};
use crate::game::application::{FIXED_STEP, Game, GameApplication, GameError};
use crate::level::component::{ComponentKind, MeshRenderer, Transform};
use crate::level::document::LevelDocument;
use crate::level::edit::Edit;
use crate::level::scene::{EntityHandle, EntityRef};
use crate::programs::output::{print_json, print_lines, problems_of};
use crate::save::{Content, Expected, Pieces, read_file};
use crate::task::{Task, TaskResult};
use crate::world::{RuntimeWorld, SceneWorld};

const ROUNDS: usize = 5;
/// One tick is too short to time, so a round is the mean of a second of them.
const TICKS: u32 = 60;
/// One mesh in this many moves.
const MOVING_STRIDE: usize = 100;

#[derive(clap::Args)]
pub struct Arguments {
    /// The level; a project stands for its startup level
    level: PathBuf,
    /// Also time serde_json on the same text. It needs many times the level's size in memory
    #[arg(long)]
    serde_json: bool,
    /// Also time whole saves, backups included, in a temporary folder inside this one
    #[arg(long, value_name = "FOLDER")]
    save_in: Option<PathBuf>,
}

/// Moves its entities in every step. The step then brings their world poses, and their children's, up to date.
struct Movers {
    moving: bool,
    entities: Vec<EntityHandle>,
}

impl Game for Movers {
    fn start(&mut self, world: &mut RuntimeWorld) -> Result<(), GameError> {
        let meshes = world.with::<MeshRenderer>().filter(|_| self.moving);
        self.entities = meshes.step_by(MOVING_STRIDE).map(|(entity, _)| entity.handle()).collect();
        Ok(())
    }

    fn step(&mut self, world: &mut RuntimeWorld) {
        let rise = if world.tick().is_multiple_of(2) { 0.01 } else { -0.01 };
        world.move_many(&self.entities, |_, _, pose| pose.position.y += rise).expect("a mesh has a Transform");
    }
}

pub fn run(arguments: &Arguments, json: bool) -> Outcome {
    let path = level_path(&arguments.level)?;
    let bytes = read_file(&path)?;
    let level = LevelDocument::parse(&bytes).map_err(|problems| problems.in_file(&path))?;
    let text = LevelText::of(&level).map_err(|problems| problems.in_file(&path))?;
    // These come first, since memory that later rounds have freed would hide what a save takes.
    let save_figures = arguments.save_in.as_deref().map(|folder| save_figures(&level, folder)).transpose()?;
    let playable = Level::new(level.clone(), Project::find_for(&path)?);
    let mut figures = vec![
        ("load_ms", median(|| Ok(timed(|| LevelDocument::parse(&bytes))))?),
        ("save_ms", median(|| Ok(write_pieces(&text)))?),
        ("to_bytes_ms", median(|| Ok(timed(|| level.to_bytes())))?),
        ("instantiate_ms", median(|| Ok(timed(|| level.instantiate())))?),
        (
            "drop_ms",
            median(|| {
                let world = level.instantiate();
                Ok(timed(|| drop(world)))
            })?,
        ),
        ("tick_static_ms", median(|| tick(&playable, false))?),
        ("tick_moving_ms", median(|| tick(&playable, true))?),
        ("edit_undo_ms", median(|| Ok(edit_and_undo(&level)))?),
    ];
    figures.extend(save_figures.into_iter().flatten());
    if arguments.serde_json {
        figures.extend(serde_json_figures(&level.to_bytes())?);
    }
    if json {
        let mut result: Value = figures.into_iter().collect();
        result["entities"] = level.entity_count().into();
        print_json(&result)?;
    } else {
        let width = figures.iter().map(|(name, _)| name.len() + 2).max().unwrap_or_default();
        print_lines(figures.iter().map(|(name, milliseconds)| format!("{name:<width$}{milliseconds:>14.6}")))?;
    }
    Ok(Status::Success)
}

/// The step of a save that makes the text, with the disk left out.
fn write_pieces(text: &LevelText) -> f64 {
    // A save knows this from its check.
    text.fingerprint();
    timed(|| Content::Pieces(text).write(&mut |piece| std::io::sink().write_all(black_box(piece))))
}

/// The time of a save over an earlier version, and the most that the saves add to the resident memory.
fn save_figures(level: &LevelDocument, parent: &Path) -> Result<[(&'static str, f64); 2], Problems> {
    let folder = tempfile::tempdir_in(parent)
        .map_err(|cause| Problem::error(format!("cannot make a folder here: {cause}")).in_file(parent))?;
    // The backups must not go into a project that the folder lies in.
    let path = folder.path().join("Bench.jarviglevel");
    let mut file = LevelFile::from_parts(&path, SavedPaths::within(&path, folder.path()), Expected::Nothing);
    let mut world = SceneWorld::from_document(level);
    let mut save_next_version = |version: usize| {
        let rename = Edit::RenameLevel(format!("Version {version}"));
        world.apply("Rename", [rename]).map_err(|error| Problem::error(error.to_string()))?;
        let level = world.to_document();
        let start = Instant::now();
        file.save(&level)?;
        Ok::<_, Problems>(start.elapsed().as_secs_f64() * 1000.0)
    };
    let mut versions = 1..;
    let (time, growth) = with_peak_growth(|| {
        save_next_version(0)?;
        median(|| save_next_version(versions.next().unwrap_or_default()))
    });
    let growth = growth.map_err(|error| Problem::error(error.to_string()))?;
    Ok([("save_file_ms", time?), ("save_file_mib", growth as f64 / f64::from(1 << 20))])
}

/// Also returns the most bytes by which the resident memory grew during `work`. It looks every millisecond.
fn with_peak_growth<T>(work: impl FnOnce() -> T) -> (T, TaskResult<usize>) {
    let resident = || memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem);
    let before = resident();
    let (working, ended) = channel::<()>();
    let watcher = Task::spawn("watching the memory", move || {
        let is_working = || ended.recv_timeout(Duration::from_millis(1)) == Err(RecvTimeoutError::Timeout);
        std::iter::from_fn(|| is_working().then(resident)).fold(before, usize::max) - before
    });
    let result = work();
    drop(working);
    (result, watcher.wait())
}

/// What serde_json takes for a level's text. A `Value` keeps unknown keys, and checks nothing but the syntax.
///
/// The scan builds nothing at all, so no reader made with serde_json could be faster.
fn serde_json_figures(text: &[u8]) -> Result<[(&'static str, f64); 3], Problems> {
    let scan = median(|| Ok(timed(|| serde_json::from_slice::<IgnoredAny>(text))))?;
    let load = median(|| Ok(timed(|| serde_json::from_slice::<Value>(text))))?;
    let tree: Value = serde_json::from_slice(text)
        .map_err(|cause| Problem::error(format!("serde_json cannot read this level: {cause}")))?;
    let save = median(|| Ok(timed(|| serde_json::to_vec_pretty(&tree))))?;
    Ok([("serde_json_scan_ms", scan), ("serde_json_load_ms", load), ("serde_json_save_ms", save)])
}

/// The milliseconds that `work` takes. Its result is dropped outside the measurement.
fn timed<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    let _made = black_box(work());
    start.elapsed().as_secs_f64() * 1000.0
}

fn median(round: impl FnMut() -> Result<f64, Problems>) -> Result<f64, Problems> {
    let mut times = std::iter::repeat_with(round).take(ROUNDS).collect::<Result<Vec<_>, _>>()?;
    times.sort_by(f64::total_cmp);
    Ok(times[ROUNDS / 2])
}

/// The slowest of three kinds of edit, each the first in a new world, where it must copy the pages that it changes.
fn edit_and_undo(level: &LevelDocument) -> f64 {
    let is_leaf = |entity: &EntityRef| entity.children().len() == 0;
    let Some(leaf) = level.with::<Transform>().map(|(entity, _)| entity).filter(is_leaf).last() else { return 0.0 };
    let moved = Edit::set_field(leaf.uuid(), ComponentKind::Transform, "translation.y", 12.5);
    let times = [moved, Edit::Delete(leaf.uuid()), Edit::Duplicate(leaf.uuid())].map(|edit| {
        let mut world = SceneWorld::from_document(level);
        timed(|| (world.apply("Edit", [edit]), world.undo()))
    });
    times.into_iter().fold(0.0, f64::max)
}

fn tick(level: &Level, moving: bool) -> Result<f64, Problems> {
    let mut application = GameApplication::new(Movers { moving, entities: Vec::new() });
    application.load(level.clone()).and_then(|()| application.start()).map_err(problems_of)?;
    // The first move copies the pages that the world shared with its document. That is starting, not ticking.
    application.tick(FIXED_STEP);
    Ok(timed(|| (0..TICKS).map(|_| application.tick(black_box(FIXED_STEP))).sum::<u32>()) / f64::from(TICKS))
}
