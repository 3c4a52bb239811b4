//! The builtin shapes that fill a box of a given size, centred on the origin as a block is.

use glam::{DVec3, dvec3};

use super::{Mesh, Shading};
use crate::format::fields::declare::record;
use crate::format::fields::{Rules, Unit};
use crate::limits::{SHAPE_SEGMENTS, STAIR_STEPS};

impl Mesh {
    /// The shortest side of a ramp, cylinder, cone, flight of stairs or arch.
    pub const MIN_SIZE_M: f64 = 0.01;
    /// The longest side of a ramp, cylinder, cone, flight of stairs or arch.
    pub const MAX_SIZE_M: f64 = 1000.0;

    /// A ramp that fills a box of this size.
    pub fn ramp(size_m: DVec3) -> Self {
        Self::Ramp(RampMesh { size_m })
    }

    /// A smooth cylinder that fills a box of this size.
    pub fn cylinder(size_m: DVec3) -> Self {
        Self::Cylinder(CylinderMesh { size_m, ..CylinderMesh::default() })
    }

    /// A smooth cone that fills a box of this size.
    pub fn cone(size_m: DVec3) -> Self {
        Self::Cone(ConeMesh { size_m, ..ConeMesh::default() })
    }

    /// Stairs that fill a box of this size, with as many steps as suit its height.
    pub fn stairs(size_m: DVec3) -> Self {
        Self::Stairs(StairsMesh { size_m, ..StairsMesh::default() })
    }

    /// An arch that fills a box of this size.
    pub fn arch(size_m: DVec3) -> Self {
        Self::Arch(ArchMesh { size_m, ..ArchMesh::default() })
    }

    /// The size of a ramp, cylinder, cone, flight of stairs or arch. `None` for any other mesh.
    pub fn size_m(&self) -> Option<DVec3> {
        match *self {
            Self::Ramp(RampMesh { size_m })
            | Self::Cylinder(CylinderMesh { size_m, .. })
            | Self::Cone(ConeMesh { size_m, .. })
            | Self::Stairs(StairsMesh { size_m, .. })
            | Self::Arch(ArchMesh { size_m, .. }) => Some(size_m),
            _ => None,
        }
    }

    /// Sets the size, clamped to its limits. It does nothing to a mesh that has no [`size_m`](Self::size_m).
    pub fn resize(&mut self, new_size_m: DVec3) {
        if let Self::Ramp(RampMesh { size_m })
        | Self::Cylinder(CylinderMesh { size_m, .. })
        | Self::Cone(ConeMesh { size_m, .. })
        | Self::Stairs(StairsMesh { size_m, .. })
        | Self::Arch(ArchMesh { size_m, .. }) = self
        {
            *size_m = new_size_m.clamp(DVec3::splat(Self::MIN_SIZE_M), DVec3::splat(Self::MAX_SIZE_M));
        }
    }
}

record! {
    /// A wedge that rises towards -Z.
    pub struct RampMesh {
        /// The width, the rise and the run.
        size_m: DVec3 = dvec3(2.0, 1.0, 3.0), unit(Unit::Metres), within(Mesh::MIN_SIZE_M, Mesh::MAX_SIZE_M);
    }
}

record! {
    /// A cylinder along Y.
    pub struct CylinderMesh {
        /// The full extents. It is oval if X and Z differ.
        size_m: DVec3 = dvec3(1.0, 2.0, 1.0), unit(Unit::Metres), within(Mesh::MIN_SIZE_M, Mesh::MAX_SIZE_M);
        /// How many sides it has.
        segments: u32 = 32, within(3.0, SHAPE_SEGMENTS as f64), optional();
        /// Smooth, or with visible sides.
        shading: Shading = Shading::Smooth, optional();
    }
}

record! {
    /// A cone that points along +Y.
    pub struct ConeMesh {
        /// The full extents. It is oval if X and Z differ.
        size_m: DVec3 = DVec3::ONE, unit(Unit::Metres), within(Mesh::MIN_SIZE_M, Mesh::MAX_SIZE_M);
        /// How many sides it has.
        segments: u32 = 32, within(3.0, SHAPE_SEGMENTS as f64), optional();
        /// Smooth, or with visible sides.
        shading: Shading = Shading::Smooth, optional();
    }
}

record! {
    /// A straight flight of stairs that rises towards -Z.
    pub struct StairsMesh {
        /// The width, the rise and the run of the whole flight.
        size_m: DVec3 = dvec3(1.5, 2.0, 3.0), unit(Unit::Metres), within(Mesh::MIN_SIZE_M, Mesh::MAX_SIZE_M);
        /// How many steps there are. With 0, the height decides: each step rises about 0.18 m.
        steps: u32 = 0, within(0.0, STAIR_STEPS as f64), optional();
    }
}

impl StairsMesh {
    const COMFORTABLE_RISE_M: f64 = 0.18;

    /// How many steps are built: `steps`, or if that is 0, as many as suit the height.
    pub fn step_count(&self) -> u32 {
        let by_height = (self.size_m.y / Self::COMFORTABLE_RISE_M).round() as u32;
        (if self.steps == 0 { by_height } else { self.steps }).clamp(1, STAIR_STEPS)
    }
}

record! {
    /// A piece of wall with a round-topped opening along Z.
    pub struct ArchMesh {
        /// The outer width, height and depth.
        size_m: DVec3 = dvec3(2.5, 3.0, 0.5), unit(Unit::Metres), within(Mesh::MIN_SIZE_M, Mesh::MAX_SIZE_M);
        /// How much wall is left beside and above the opening. At most 0.45 of the width and of the height is used.
        thickness_m: f64 = 0.25, unit(Unit::Metres), within(Mesh::MIN_SIZE_M, Mesh::MAX_SIZE_M), optional();
        /// How many straight pieces the curve has.
        segments: u32 = 16, within(2.0, SHAPE_SEGMENTS as f64), optional();
    }
}

/// These shapes need level version 101.
macro_rules! own_values {
    ($($record:ty),*) => {$(
        impl Rules for $record {
            fn has_own_value(&self) -> bool {
                true
            }
        }
    )*};
}

own_values!(RampMesh, CylinderMesh, ConeMesh, StairsMesh, ArchMesh);
