//! Measures Bevy on our level documents. Each subcommand prints one JSON line.

mod level;
mod render;
mod world;

use std::{process::ExitCode, time::Instant};

use bevy::prelude::{Entity, Query, Resource, Transform};

const BEVY_VERSION: &str = "0.19.1";
const USAGE: &str = "\
usage: bevy-peer world LEVEL
       bevy-peer render LEVEL [--size 1920x1080] [--frames 300] [--warmup 60] [--png OUT]
           [--moving FRACTION]   move this share of the meshes every frame
           [--in-flight 2]       frames the GPU may owe; 1 waits for each frame at once
           [--gpu-culling]       NoCpuCulling on every mesh
           [--prepass]           depth prepass
           [--occlusion]         depth prepass and occlusion culling for the camera
           [--shadow-occlusion]  occlusion culling for directional shadows too";

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let args: Vec<&str> = args.iter().map(String::as_str).collect();
    let report = match args[..] {
        ["world", path] => world::run(path),
        ["render", path, ref rest @ ..] => render::Options::parse(rest).and_then(|options| render::run(path, &options)),
        _ => Err(USAGE.into()),
    };
    match report {
        Ok(mut report) => {
            report["bevy"] = BEVY_VERSION.into();
            report["cores"] = bevy::tasks::available_parallelism().into();
            report["peak_rss_mib"] = peak_rss_mib().into();
            println!("{report}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

/// The whole process's high-water mark, the reading of the level included.
fn peak_rss_mib() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|l| l.strip_prefix("VmHWM:"))?;
    Some(line.split_whitespace().next()?.parse::<u64>().ok()? / 1024)
}

/// Runs `work` and appends the milliseconds it took to `samples`.
fn timed<T>(samples: &mut Vec<f64>, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    samples.push(start.elapsed().as_secs_f64() * 1e3);
    result
}

fn rounded(ms: f64) -> f64 {
    (ms * 1e3).round() / 1e3
}

/// Nearest-rank percentile; `share` is 0.5 for the median.
fn percentile(samples: &[f64], share: f64) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    let rank = (sorted.len() as f64 * share).ceil() as usize;
    rounded(sorted[rank.max(1) - 1])
}

/// The entities that move, spread evenly over the level's meshes.
#[derive(Resource)]
struct Movers {
    entities: Vec<Entity>,
    step: u32,
}

impl Movers {
    fn pick(meshes: &[Entity], fraction: f64) -> Self {
        let count = (meshes.len() as f64 * fraction).round() as usize;
        let entities = (0..count).map(|i| meshes[(2 * i + 1) * meshes.len() / (2 * count)]).collect();
        Self { entities, step: 0 }
    }

    /// Bobs each mover by a centimetre: thirty steps up, thirty down.
    fn advance(&mut self, transforms: &mut Query<&mut Transform>) {
        let rise = if self.step % 60 < 30 { 0.01 } else { -0.01 };
        self.step += 1;
        let mut found = transforms.iter_many_mut(&self.entities);
        while let Some(mut transform) = found.fetch_next() {
            transform.translation.y += rise;
        }
    }
}
