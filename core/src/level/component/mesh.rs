//! The geometry that a mesh renderer draws: a builtin shape, or a reference to an imported model.

use uuid::Uuid;

use crate::format::fields::declare::{choice, record, variant};
use crate::format::fields::{Rules, Tag, Unit};
use crate::limits::SPHERE_DIVISIONS;

const fn builtin(name: &'static str) -> [Tag; 2] {
    [Tag::Text("scheme", "jarvig.builtin"), Tag::Text("name", name)]
}

variant! {
    /// A builtin shape with its dimensions, or an imported model.
    pub enum Mesh as "mesh" {
        /// A cube.
        Cube(CubeMesh) = builtin("cube"),
        /// A sphere.
        Sphere(SphereMesh) = builtin("sphere"),
        /// A capsule along Y.
        Capsule(CapsuleMesh) = builtin("capsule"),
        /// A rectangle that faces +Y.
        Floor(FloorMesh) = builtin("floor"),
        /// A rectangle that faces +X. It glows only if its material does.
        EmissivePanel(PanelMesh) = builtin("emissive_panel"),
        /// The small triangle of the bootstrap world.
        NearTriangle(TriangleMesh) = builtin("near_triangle"),
        /// The large triangle of the bootstrap world.
        FarTriangle(TriangleMesh) = builtin("far_triangle"),
        /// A model that the project's catalog lists.
        Asset(AssetMesh) = [Tag::Text("scheme", "jarvig.asset")],
    }
}

impl Mesh {
    /// A cube whose edges are `size_m` long.
    pub fn cube(size_m: f64) -> Self {
        Self::Cube(CubeMesh { size_m })
    }

    /// A smooth sphere.
    pub fn sphere(radius_m: f64) -> Self {
        Self::Sphere(SphereMesh { radius_m, ..SphereMesh::default() })
    }

    /// A capsule whose straight part is `height_m` long.
    pub fn capsule(radius_m: f64, height_m: f64) -> Self {
        Self::Capsule(CapsuleMesh { radius_m, height_m })
    }

    /// A floor, `width_m` along X and `depth_m` along Z.
    pub fn floor(width_m: f64, depth_m: f64) -> Self {
        Self::Floor(FloorMesh { width_m, depth_m })
    }

    /// A panel, `width_m` along Y and `height_m` along Z.
    pub fn panel(width_m: f64, height_m: f64) -> Self {
        Self::EmissivePanel(PanelMesh { width_m, height_m })
    }

    /// The model with this catalog id. The name is only a label.
    pub fn asset(id: Uuid, name: impl Into<String>) -> Self {
        Self::Asset(AssetMesh { id, name: name.into() })
    }
}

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

record! {
    /// An imported model.
    pub struct AssetMesh {
        /// The model's id in the project's catalog.
        id: Uuid = Uuid::nil();
        /// A label. The model is never found by it.
        name: String = "Model".to_owned();
    }
}

impl Rules for CubeMesh {}
impl Rules for SphereMesh {}
impl Rules for CapsuleMesh {}
impl Rules for FloorMesh {}
impl Rules for PanelMesh {}
impl Rules for TriangleMesh {}
impl Rules for AssetMesh {}

choice! {
    /// How a sphere's normals run.
    pub enum Shading {
        /// Away from the centre.
        Smooth = "smooth",
        /// Flat on each triangle.
        Flat = "flat",
    }
}
