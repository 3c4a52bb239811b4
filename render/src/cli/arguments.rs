//! The command line of `jarvig-render`.

use std::path::PathBuf;

use clap::Parser;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use jarvig_core::internal::cli::parse_size;

use crate::frame::{EXPOSURE_LIMIT_EV, Quality, ViewMode};
use crate::visibility::Rasteriser;

const EXPOSURE_LIMIT: f64 = EXPOSURE_LIMIT_EV as f64;
const FLY_LIMIT_M: f64 = 1e6;

/// Draws a level with no window, and measures how fast.
///
/// It looks through the level's startup camera. If there is none it uses the editor's saved view, or else frames
/// the whole level.
#[derive(Parser)]
#[command(name = "jarvig-render", version)]
pub(super) struct Arguments {
    /// A project file, its folder, or a level
    pub path: PathBuf,
    /// Write the picture here
    #[arg(short, long, value_name = "PNG")]
    pub output: Option<PathBuf>,
    /// The picture's width and height in pixels
    #[arg(long, value_name = "WxH", default_value = "1920x1080", value_parser = parse_size)]
    pub size: [u32; 2],
    /// What the colours mean
    #[arg(long, default_value = "lit", ignore_case = true, value_parser = view_mode())]
    pub view: ViewMode,
    /// The lighting: high has global illumination and reflections, and low is faster
    #[arg(long, default_value = "high", ignore_case = true, value_parser = quality())]
    pub quality: Quality,
    /// Brighten the picture by this many stops, from -16 to 16
    #[arg(long, value_name = "EV", default_value = "0", allow_negative_numbers = true, value_parser = within(-EXPOSURE_LIMIT, EXPOSURE_LIMIT))]
    pub exposure: f64,
    /// Time this many frames while the camera turns left 0.1 degree a frame, in place of settling one picture
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub frames: Option<u32>,
    /// Draw this many untimed frames first [default: a fifth of --frames, from 2 to 60]
    #[arg(long, value_name = "N", requires = "frames")]
    pub warmup: Option<u32>,
    /// Move this share of the meshes, from 0 to 1, in every frame
    #[arg(long, value_name = "FRACTION", default_value = "0", requires = "frames", value_parser = within(0.0, 1.0))]
    pub moving: f64,
    /// Move the camera forward this far in every frame
    #[arg(long, value_name = "METRES_A_FRAME", default_value = "0", requires = "frames", allow_negative_numbers = true, value_parser = within(-FLY_LIMIT_M, FLY_LIMIT_M))]
    pub fly: f64,
    /// Draw what is out of view or hidden too
    #[arg(long)]
    pub no_culling: bool,
    /// Draw every mesh in full detail
    #[arg(long)]
    pub no_lod: bool,
    /// Prepare every model of the project, and keep the result under Intermediate/
    #[arg(long)]
    pub prepare: bool,
    /// The device's number, or part of its name [default: the best one]
    #[arg(long)]
    pub device: Option<String>,
    /// Which triangles go to the fixed-function rasteriser [default: auto]
    #[arg(long)]
    pub rasteriser: Option<Rasteriser>,
    /// Split a frame into submissions that should each take the device at most this long [default: 12.5 on a GPU]
    #[arg(long, value_name = "MS", value_parser = within(1e-3, 1e9))]
    pub submission_ms: Option<f64>,
    /// Turn on the Vulkan validation layer, and fail if it says anything
    #[arg(long)]
    pub validate: bool,
    /// Print the figures as one line of JSON
    #[arg(long)]
    pub json: bool,
}

fn within(least: f64, most: f64) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let value = text.parse().ok().filter(|value| (least..=most).contains(value));
        value.ok_or_else(|| format!("expected a number from {least} to {most}"))
    }
}

fn view_mode() -> impl TypedValueParser<Value = ViewMode> {
    one_of(ViewMode::ALL, ViewMode::name)
}

pub(crate) fn quality() -> impl TypedValueParser<Value = Quality> {
    one_of(Quality::ALL, Quality::name)
}

fn one_of<T>(all: &'static [T], name_of: fn(T) -> &'static str) -> impl TypedValueParser<Value = T>
where
    T: Copy + Default + Send + Sync + 'static,
{
    PossibleValuesParser::new(all.iter().copied().map(name_of)).map(move |name| {
        all.iter().copied().find(|&value| name_of(value).eq_ignore_ascii_case(&name)).unwrap_or_default()
    })
}
