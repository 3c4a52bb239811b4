//! The builtin shapes that every version of the level format has.

use crate::format::fields::declare::{choice, record};
use crate::format::fields::{Rules, Unit};
use crate::limits::SPHERE_DIVISIONS;

record! {
    /// A cube.
    pub struct CubeMesh {
        /// The length of an edge.
        size_m: f64 = 1.0, unit(Unit::Metres), usually_not_negative();
    }
}

record! {
    /// A sphere.
    pub struct SphereMesh {
        /// Smooth, or with visible facets.
        shading: Shading = Shading::Smooth;
        /// The radius.
        radius_m: f64 = 0.5, unit(Unit::Metres), usually_not_negative();
        /// Divisions around the equator; at least 3 are used.
        segments: u32 = 32, within(0.0, SPHERE_DIVISIONS as f64), usually(3.0, SPHERE_DIVISIONS as f64);
        /// Divisions from pole to pole; at least 2 are used.
        rings: u32 = 24, within(0.0, SPHERE_DIVISIONS as f64), usually(2.0, SPHERE_DIVISIONS as f64);
    }
}

record! {
    /// A capsule along Y.
    pub struct CapsuleMesh {
        /// The radius.
        radius_m: f64 = 0.3, unit(Unit::Metres), usually_not_negative();
        /// The length of the straight part.
        height_m: f64 = 1.2, unit(Unit::Metres), usually_not_negative();
    }
}

record! {
    /// A rectangle that faces +Y.
    pub struct FloorMesh {
        /// The extent along X.
        width_m: f64 = 10.0, unit(Unit::Metres), usually_not_negative();
        /// The extent along Z.
        depth_m: f64 = 10.0, unit(Unit::Metres), usually_not_negative();
    }
}

record! {
    /// A rectangle that faces +X.
    pub struct PanelMesh {
        /// The extent along Y.
        width_m: f64 = 1.0, unit(Unit::Metres), usually_not_negative();
        /// The extent along Z.
        height_m: f64 = 1.0, unit(Unit::Metres), usually_not_negative();
    }
}

record! {
    /// A triangle of fixed size.
    pub struct TriangleMesh {}
}

impl Rules for CubeMesh {}
impl Rules for SphereMesh {}
impl Rules for CapsuleMesh {}
impl Rules for FloorMesh {}
impl Rules for PanelMesh {}
impl Rules for TriangleMesh {}

choice! {
    /// How the normals of a round shape run.
    pub enum Shading {
        /// Blended across the edges, so that the surface looks curved.
        Smooth = "smooth",
        /// Flat on each triangle.
        Flat = "flat",
    }
}
