//! How much work goes into the lighting.

/// How much work goes into the lighting.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Quality {
    /// The sky and probes light every surface, dimmed only by what is in the picture. It is cheaper, but the sky shines
    /// through roofs.
    Low,
    /// Global illumination and reflections: light reaches a surface only along a path.
    #[default]
    High,
}

impl Quality {
    /// Every quality, lowest first. A release may add more.
    pub const ALL: &[Self] = &[Self::Low, Self::High];

    /// Its name on a command line, such as `low`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::High => "high",
        }
    }

    /// Its name in a menu, such as "Low".
    #[doc(hidden)]
    pub fn label(self) -> &'static str {
        match self {
            Self::Low => "Low",
            Self::High => "High",
        }
    }
}
