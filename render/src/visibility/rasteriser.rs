//! The choice between the compute rasteriser and the fixed-function one, and between 64-bit and 32-bit atomics.

/// Which triangles go to the fixed-function rasteriser. Those with alpha always do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Rasteriser {
    /// None.
    Compute,
    /// Those that are more than a few pixels across, and need no clipping.
    Hybrid,
    /// All.
    Hardware,
    /// As `auto`, with no 64-bit integers or atomics. A device that lacks them gets this by itself.
    Portable,
    /// As `compute` or `hybrid`, whichever proves faster on this device. They draw the same picture.
    Auto,
}

/// How a batch divides its opaque triangles. Also in `shaders/visibility/work.glsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Division {
    Compute,
    Hybrid,
    Hardware,
}

impl Rasteriser {
    /// Its name on the command line.
    pub(crate) fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// `None` if timing decides.
    pub(super) fn division(self) -> Option<Division> {
        match self {
            Self::Compute => Some(Division::Compute),
            Self::Hybrid => Some(Division::Hybrid),
            Self::Hardware => Some(Division::Hardware),
            Self::Portable | Self::Auto => None,
        }
    }
}

impl From<Division> for Rasteriser {
    fn from(division: Division) -> Self {
        match division {
            Division::Compute => Self::Compute,
            Division::Hybrid => Self::Hybrid,
            Division::Hardware => Self::Hardware,
        }
    }
}
