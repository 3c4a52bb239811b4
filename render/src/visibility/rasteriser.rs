//! The choice between the compute rasteriser and the fixed-function one.

/// Which triangles go to the fixed-function rasteriser. Those with alpha always do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Rasteriser {
    /// None.
    Compute,
    /// Those that are more than a few pixels across.
    Hybrid,
    /// All.
    Hardware,
}
