//! `jarvig-render`.

mod arguments;
mod timing;
mod viewpoint;

use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;
use jarvig_core::component::Mesh;
use jarvig_core::internal::cli::{counted, print_json, print_lines, problems_json, problems_of, say, show};
use jarvig_core::internal::snapshot::MeshSource;
use jarvig_core::internal::text::{printable, printable_path};
use jarvig_core::{GameApplication, Level, NoGame, Problem, Problems, RuntimeWorld};
use serde_json::{Map, Value, json};

use self::arguments::Arguments;
use self::timing::{FrameTimes, Movers, milliseconds, time_frames};
use crate::clusters::MeshLibrary;
use crate::gpu::Gpu;
use crate::{DeviceOptions, Frame, FrameStats, RenderError, Renderer};

/// Runs `jarvig-render` with the process's arguments.
pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let log = tracing_subscriber::fmt().with_writer(std::io::stderr).with_max_level(tracing::Level::INFO);
    log.without_time().with_target(false).with_ansi(false).init();
    match run(&arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(problems) => {
            show(&problems);
            if arguments.json {
                print_json(&json!({ "problems": problems_json(&problems) })).ok();
            }
            ExitCode::FAILURE
        }
    }
}

fn failed(error: RenderError) -> Problems {
    Problem::error(error.to_string()).into()
}

fn run(arguments: &Arguments) -> Result<(), Problems> {
    let level = Level::open(&arguments.path)?;
    if level.problems.has_errors() {
        return Err(level.problems);
    }
    show(&level.problems);
    if arguments.prepare {
        prepare(&level);
        if arguments.output.is_none() && arguments.frames.is_none() && !arguments.json {
            return Ok(());
        }
    }

    let began = Instant::now();
    let options = DeviceOptions { device: arguments.device.clone(), validate: arguments.validate };
    let mut application = GameApplication::new(NoGame);
    // A driver takes long to start, and needs only one core.
    let gpu = std::thread::scope(|scope| {
        let opening = scope.spawn(|| Gpu::new(&options, None));
        application.load(level.clone()).and_then(|()| application.start()).map_err(problems_of)?;
        drop(application.extract());
        opening.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).map_err(failed)
    })?;
    let world = application.world_mut().expect("a started application has a world");
    let frame = Frame {
        mode: arguments.view,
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
        Some(path) => say(format_args!("Wrote {}.", printable_path(path))),
        None if arguments.frames.is_none() && !arguments.json => say("To keep the picture, name a file with -o."),
        None => {}
    }
    if arguments.json { print_json(&report.to_json()) } else { print_lines(report.lines()) }
}

/// Needs no device.
fn prepare(level: &Level) {
    let entries = level.project.iter().flat_map(|project| &project.catalog().assets);
    let mut count = 0;
    for entry in entries {
        // A library for each, so that only one model is in memory at a time.
        let library = MeshLibrary::new(level.project.as_ref(), true);
        library.prepare(&MeshSource::Mesh(Mesh::asset(entry.id, &entry.name)));
        count += 1;
    }
    say(format_args!("Went through the project's {}.", counted(count, "model", "models")));
}

fn draw(
    arguments: &Arguments,
    gpu: Gpu,
    world: &mut RuntimeWorld,
    frame: &Frame,
    began: Instant,
) -> crate::Result<Report> {
    let device_ready_ms = milliseconds(began, Instant::now());
    let mut renderer = Renderer::on(gpu)?;
    if let Some(rasteriser) = arguments.rasteriser {
        renderer.tuning_mut().rasteriser = rasteriser;
    }
    renderer.render_complete(&world.extract(), frame)?;
    renderer.wait_for_frames(0)?;
    let first_frame_ms = milliseconds(began, Instant::now());

    let (times, picture) = match arguments.frames {
        Some(frames) => {
            let warmup = arguments.warmup.unwrap_or((frames / 5).clamp(2, 60));
            let movers = Movers::pick(world, arguments.moving);
            (Some(time_frames(&mut renderer, world, frame, &movers, [warmup, frames])?), None)
        }
        None => (None, Some(renderer.render_settled(&world.extract(), frame)?)),
    };
    if let Some(path) = &arguments.output {
        picture.map_or_else(|| renderer.read_picture(), Ok)?.save_png(path)?;
    }
    let device = renderer.device_name().to_owned();
    Ok(Report { device, size: frame.size, device_ready_ms, first_frame_ms, times, stats: renderer.stats() })
}

struct Report {
    device: String,
    size: [u32; 2],
    /// This and the next count from the parsed level.
    device_ready_ms: f64,
    first_frame_ms: f64,
    /// Only `--frames` gives them.
    times: Option<FrameTimes>,
    stats: FrameStats,
}

impl Report {
    fn to_json(&self) -> Value {
        let rounded = |ms: f64| (ms * 1e3).round() / 1e3;
        let Self { stats, times, size: [width, height], .. } = self;
        let passes: Map<_, _> = stats.passes.iter().map(|&(name, ms)| (name.to_owned(), rounded(ms).into())).collect();
        json!({
            "device": self.device,
            "size": format!("{width}x{height}"),
            "device_ready_ms": rounded(self.device_ready_ms),
            "first_frame_ms": rounded(self.first_frame_ms),
            "median_ms": rounded(times.as_ref().map_or(stats.gpu_ms, |times| times.median)),
            "p99_ms": rounded(times.as_ref().map_or(stats.gpu_ms, |times| times.p99)),
            "cpu_ms": times.as_ref().map(|times| rounded(times.cpu)),
            "gpu_ms": rounded(stats.gpu_ms),
            "passes_ms": passes,
            "instances": stats.instances,
            "triangles_drawn": stats.triangles_drawn,
            "cluster_candidates": stats.cluster_candidates,
            "draw_calls": stats.draw_calls,
            "dispatches": stats.dispatches,
            "resident_bytes": stats.resident_bytes,
        })
    }

    fn lines(&self) -> Vec<String> {
        let Self { stats, size: [width, height], .. } = self;
        let passes: Vec<_> = stats.passes.iter().map(|(name, ms)| format!("{name} {ms:.2}")).collect();
        let mut lines = vec![
            format!("device       {}, {width}x{height}", printable(&self.device)),
            format!("instances    {}, with {} triangles drawn", stats.instances, stats.triangles_drawn),
            format!("resident     {:.1} MiB", stats.resident_bytes as f64 / f64::from(1 << 20)),
            format!("first frame  {:.0} ms", self.first_frame_ms),
            format!("last frame   {:.2} ms on the GPU: {}", stats.gpu_ms, passes.join(", ")),
        ];
        lines.extend(self.times.as_ref().map(|FrameTimes { median, p99, cpu }| {
            format!("frame time   {median:.2} ms median, {p99:.2} ms p99, {cpu:.2} ms of CPU")
        }));
        lines
    }
}
