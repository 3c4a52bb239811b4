//! The geometry that a mesh renderer draws: a builtin shape, or a reference to an imported model.

mod basic;
mod sized;

pub use basic::{CapsuleMesh, CubeMesh, FloorMesh, PanelMesh, Shading, SphereMesh, TriangleMesh};
pub use sized::{ArchMesh, ConeMesh, CylinderMesh, RampMesh, StairsMesh};
use uuid::Uuid;

use crate::format::fields::declare::{record, variant};
use crate::format::fields::{Rules, Tag};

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
        /// A wedge that rises towards -Z.
        Ramp(RampMesh) = builtin("ramp"),
        /// A cylinder along Y.
        Cylinder(CylinderMesh) = builtin("cylinder"),
        /// A cone that points along +Y.
        Cone(ConeMesh) = builtin("cone"),
        /// A straight flight of stairs that rises towards -Z.
        Stairs(StairsMesh) = builtin("stairs"),
        /// A piece of wall with a round-topped opening along Z.
        Arch(ArchMesh) = builtin("arch"),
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
    /// An imported model.
    pub struct AssetMesh {
        /// The model's id in the project's catalog.
        id: Uuid = Uuid::nil();
        /// A label. The model is never found by it.
        name: String = "Model".to_owned();
    }
}

impl Rules for AssetMesh {}
