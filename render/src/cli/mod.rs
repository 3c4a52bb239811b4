//! `jarvig-render`: draws a level with no window, and measures how fast.
//!
//! [`Arguments`] is the command line. `run` opens the level and the device, chooses a viewpoint, and then either
//! settles one picture or times many frames. The figures go into a [`Report`], which prints as lines or as JSON.
//!
//! The level runs no game code and is never saved. Only `--prepare` writes into the project, to fill its mesh cache.

pub(crate) mod arguments;
mod report;
mod timing;
mod viewpoint;

use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;
use jarvig_core::component::Mesh;
use jarvig_core::internal::cli::{
    counted, print_json, print_lines, print_message, print_problems, problems_json, problems_of,
};
use jarvig_core::internal::snapshot::MeshSource;
use jarvig_core::internal::task::Task;
use jarvig_core::internal::text::printable_path;
use jarvig_core::{GameApplication, Level, NoGame, Problem, Problems, RuntimeWorld};
use serde_json::json;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

use self::arguments::Arguments;
use self::report::Report;
use self::timing::{Movers, milliseconds, time_frames};
use crate::error::RenderError;
use crate::frame::Frame;
use crate::gpu::{DeviceOptions, Gpu};
use crate::log::MISSING_FILE;
use crate::meshlets::MeshLibrary;
use crate::renderer::Renderer;
use crate::visibility::Rasteriser;

/// Runs `jarvig-render` with the process's arguments.
pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    // The level's problems already name its missing files, so those warnings are off. They are on for `--prepare`,
    // which also reads models that this level does not use.
    let missing_files = if arguments.prepare { LevelFilter::WARN } else { LevelFilter::OFF };
    let shown = Targets::new().with_default(LevelFilter::INFO).with_target(MISSING_FILE, missing_files);
    let log = tracing_subscriber::fmt().with_writer(std::io::stderr).without_time().with_target(false);
    log.with_ansi(false).finish().with(shown).init();
    match run(&arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(problems) => {
            print_problems(&problems);
            if arguments.json {
                print_json(&json!({ "problems": problems_json(&problems) })).ok();
            }
            ExitCode::FAILURE
        }
    }
}

/// A problem is one line, so a list of devices is joined into it.
pub(crate) fn failed(error: impl ToString) -> Problems {
    Problem::error(error.to_string().replace(":\n  ", ": ").replace("\n  ", "; ")).into()
}

fn run(arguments: &Arguments) -> Result<(), Problems> {
    let level = Level::open(&arguments.path)?;
    if level.problems.has_errors() {
        return Err(level.problems);
    }
    print_problems(&level.problems);
    if arguments.prepare {
        prepare(&level);
        if arguments.output.is_none() && arguments.frames.is_none() && !arguments.json {
            return Ok(());
        }
    }

    let began = Instant::now();
    let portable = arguments.rasteriser == Some(Rasteriser::Portable);
    let options = DeviceOptions { device: arguments.device.clone(), validate: arguments.validate, portable };
    let mut application = GameApplication::new(NoGame);
    // A driver takes long to start and uses only one core, so the level is instantiated meanwhile.
    let opening = Task::spawn("opening the graphics device", move || Gpu::new(&options));
    let started = application.load(level.clone()).and_then(|()| application.start());
    if started.is_ok() {
        drop(application.extract());
    }
    // This comes before any return, since a driver may crash if the process exits while it starts.
    let opened = opening.wait();
    started.map_err(problems_of)?;
    let gpu = opened.map_err(failed)?.map_err(failed)?;
    let world = application.world_mut().expect("a started application has a world");
    let frame = Frame {
        mode: arguments.view,
        quality: arguments.quality,
        exposure_ev: arguments.exposure as f32,
        culling: !arguments.no_culling,
        lod: !arguments.no_lod,
        ..Frame::new(viewpoint::choose(&level, world, arguments.size), arguments.size)
    };
    let report = draw(arguments, gpu.clone(), world, &frame, began).map_err(failed)?;

    let complaints = gpu.validation_messages().len();
    if complaints > 0 {
        let count = counted(complaints, "message", "messages");
        return Err(Problem::error(format!("the Vulkan validation layer gave {count}")).into());
    }
    match &arguments.output {
        Some(path) => print_message(format_args!("Wrote {}.", printable_path(path))),
        None if arguments.frames.is_none() && !arguments.json => {
            print_message("To keep the picture, name a file with -o.")
        }
        None => {}
    }
    if arguments.json { print_json(&report.to_json()) } else { print_lines(report.lines()) }
}

/// Fills the mesh cache for every model of the project. It needs no device.
fn prepare(level: &Level) {
    let entries = level.project.iter().flat_map(|project| &project.catalog().assets);
    let mut count = 0;
    let library = MeshLibrary::new(level.project.as_ref(), true);
    // A model with a prefab is shown by its pieces.
    for entry in entries.filter(|entry| entry.prefab.is_empty() && !entry.is_retired()) {
        // Only one model's meshlets are in memory at a time.
        library.forget_meshes();
        library.prepare(&MeshSource::Mesh(Mesh::asset(entry.id, &entry.name)));
        count += 1;
    }
    print_message(format_args!("Went through the project's {}.", counted(count, "model", "models")));
}

fn draw(
    arguments: &Arguments,
    gpu: Gpu,
    world: &mut RuntimeWorld,
    frame: &Frame,
    began: Instant,
) -> Result<Report, RenderError> {
    let device_ready_ms = milliseconds(began, Instant::now());
    let mut renderer = Renderer::on(gpu)?;
    if let Some(rasteriser) = arguments.rasteriser {
        renderer.tuning_mut().rasteriser = rasteriser;
    }
    if let Some(submission_ms) = arguments.submission_ms {
        renderer.tuning_mut().submission_ms = submission_ms;
    }
    renderer.render_complete(&world.extract(), frame)?;
    renderer.wait_for_frames(0)?;
    let first_frame_ms = milliseconds(began, Instant::now());

    let (times, picture) = match arguments.frames {
        Some(frames) => {
            let warmup = arguments.warmup.unwrap_or((frames / 5).clamp(2, 60));
            let movers = Movers::pick(world, arguments.moving);
            (Some(time_frames(&mut renderer, world, frame, &movers, arguments.fly, [warmup, frames])?), None)
        }
        None => (None, Some(renderer.render_settled(&world.extract(), frame)?)),
    };
    if let Some(path) = &arguments.output {
        let picture = match picture {
            Some(picture) => picture,
            None => renderer.read_picture()?,
        };
        picture.save_png(path)?;
    }
    let device = renderer.device_name().to_owned();
    let longest = renderer.gpu().longest_submission();
    let rasteriser = renderer.rasteriser().map(Rasteriser::name).unwrap_or_default();
    Ok(Report {
        device,
        rasteriser,
        size: frame.size,
        device_ready_ms,
        first_frame_ms,
        times,
        stats: renderer.stats(),
        longest,
    })
}
