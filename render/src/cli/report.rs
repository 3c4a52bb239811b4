//! The figures that `jarvig-render` prints.

use jarvig_core::internal::text::printable;
use serde_json::{Map, Value, json};

use super::timing::FrameTimes;
use crate::gpu::LongestSubmission;
use crate::renderer::FrameStats;

pub(super) struct Report {
    pub device: String,
    /// The one in use at the end.
    pub rasteriser: String,
    pub size: [u32; 2],
    /// This time and the next are measured from when the level has been parsed.
    pub device_ready_ms: f64,
    pub first_frame_ms: f64,
    /// Only `--frames` gives them.
    pub times: Option<FrameTimes>,
    pub stats: FrameStats,
    /// Of the whole run.
    pub longest: LongestSubmission,
}

impl Report {
    pub fn to_json(&self) -> Value {
        let rounded = |ms: f64| (ms * 1e3).round() / 1e3;
        let Self { stats, times, size: [width, height], .. } = self;
        let passes: Map<_, _> = stats.passes.iter().map(|&(name, ms)| (name.to_owned(), rounded(ms).into())).collect();
        json!({
            "device": self.device,
            "rasteriser": self.rasteriser,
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
            "submissions": stats.submissions,
            "longest_submission_ms": rounded(self.longest.ms),
            "longest_submission_pass": self.longest.pass,
        })
    }

    pub fn lines(&self) -> Vec<String> {
        let Self { stats, size: [width, height], .. } = self;
        let passes: Vec<_> = stats.passes.iter().map(|(name, ms)| format!("{name} {ms:.2}")).collect();
        let mut lines = vec![
            format!("device       {}, {width}x{height}", printable(&self.device)),
            format!("rasteriser   {}", self.rasteriser),
            format!("instances    {}, with {} triangles drawn", stats.instances, stats.triangles_drawn),
            format!("resident     {:.1} MiB", stats.resident_bytes as f64 / f64::from(1 << 20)),
            format!("first frame  {:.0} ms", self.first_frame_ms),
            format!("last frame   {:.2} ms on the GPU: {}", stats.gpu_ms, passes.join(", ")),
            format!("submissions  {} in the last frame, and none over {:.2} ms", stats.submissions, self.longest.ms),
        ];
        if let Some(FrameTimes { median, p99, cpu }) = &self.times {
            lines.push(format!("frame time   {median:.2} ms median, {p99:.2} ms p99, {cpu:.2} ms of CPU"));
        }
        lines
    }
}
