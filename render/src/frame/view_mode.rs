//! The ways to colour a picture.

/// What the picture's colours mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ViewMode {
    /// The level as it is meant to look.
    #[default]
    Lit,
    /// Suns, lamps and their shadows only, on black.
    Direct,
    /// The materials' base colour.
    BaseColor,
    /// The shading normal, in world axes.
    Normal,
    /// The materials' roughness.
    Roughness,
    /// How metallic the materials are.
    Metallic,
    /// Ambient occlusion.
    Occlusion,
    /// Which of the sun's shadow cascades covers each pixel.
    Cascades,
    /// How many point and spot lights are tested at each pixel.
    LightCount,
    /// A colour for each meshlet. Small meshes, which have no meshlets, are grey.
    Clusters,
    /// Each meshlet's LOD, from red for the finest through green to blue.
    Detail,
}

impl ViewMode {
    /// Every mode. A release may add more.
    pub const ALL: &[Self] = &[
        Self::Lit,
        Self::Direct,
        Self::BaseColor,
        Self::Normal,
        Self::Roughness,
        Self::Metallic,
        Self::Occlusion,
        Self::Cascades,
        Self::LightCount,
        Self::Clusters,
        Self::Detail,
    ];

    /// Its name on a command line, such as `base-color`.
    pub fn name(self) -> &'static str {
        self.names().0
    }

    /// Its name in a menu, such as "Base Colour".
    #[doc(hidden)]
    pub fn label(self) -> &'static str {
        self.names().1
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Lit => ("lit", "Lit"),
            Self::Direct => ("direct", "Direct"),
            Self::BaseColor => ("base-color", "Base Colour"),
            Self::Normal => ("normal", "Normal"),
            Self::Roughness => ("roughness", "Roughness"),
            Self::Metallic => ("metallic", "Metallic"),
            Self::Occlusion => ("occlusion", "Occlusion"),
            Self::Cascades => ("cascades", "Cascades"),
            Self::LightCount => ("light-count", "Light Count"),
            Self::Clusters => ("clusters", "Clusters"),
            Self::Detail => ("detail", "Detail"),
        }
    }
}
