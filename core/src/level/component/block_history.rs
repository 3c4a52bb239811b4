//! The entries of a block's `history`.

use foldhash::HashSet;
use glam::DVec3;

use crate::format::fields::declare::{record, variant};
use crate::format::fields::{FieldErrors, Rules, Tag, Unit};

const MAX_ID: f64 = u32::MAX as f64;

variant! {
    /// One entry in a block's history.
    pub enum BlockStep as "history" {
        /// The block was resized.
        Size(SizeStep) = [Tag::Text("op", "size")],
        /// A face was pulled.
        Extrude(FaceStep) = [Tag::Text("op", "extrude")],
        /// A face was inset.
        Inset(FaceStep) = [Tag::Text("op", "inset")],
        /// The edges were bevelled.
        Bevel(BevelStep) = [Tag::Text("op", "bevel")],
        /// The block was mirrored.
        Mirror(MirrorStep) = [Tag::Text("op", "mirror")],
        /// An edge was moved.
        MoveEdge(EdgeStep) = [Tag::Text("op", "move-edge")],
        /// An edge was pulled out into a new face.
        ExtrudeEdge(EdgeStep) = [Tag::Text("op", "extrude-edge")],
        /// An edge got a vertex in its middle.
        SplitEdge(SplitStep) = [Tag::Text("op", "split-edge")],
        /// A face was divided into a grid.
        SubdivideFace(SubdivideStep) = [Tag::Text("op", "subdivide-face")],
        /// A vertex was moved.
        MoveVertex(VertexStep) = [Tag::Text("op", "move-vertex")],
        /// Faces of an edited shape were pulled.
        ExtrudeFaces(ExtrudeFacesStep) = [Tag::Text("op", "extrude-faces")],
        /// Some edges were bevelled.
        BevelEdges(BevelEdgesStep) = [Tag::Text("op", "bevel-edges")],
    }
}

record! {
    /// A resize.
    pub struct SizeStep {
        /// The new extents.
        size_m: DVec3 = DVec3::ONE, unit(Unit::Metres);
    }
}

record! {
    /// A change to one face.
    pub struct FaceStep {
        /// 0 to 5 for +X, -X, +Y, -Y, +Z, -Z.
        face: u32 = 0, within(0.0, 5.0);
        /// How far.
        distance_m: f64 = 0.0, unit(Unit::Metres);
    }
}

record! {
    /// A bevel.
    pub struct BevelStep {
        /// How far.
        distance_m: f64 = 0.0, unit(Unit::Metres);
    }
}

record! {
    /// A mirroring.
    pub struct MirrorStep {
        /// 0 to 2 for X, Y, Z.
        axis: u32 = 0, within(0.0, 2.0);
    }
}

record! {
    /// A change to one edge.
    pub struct EdgeStep {
        /// The edge's id.
        edge: u32 = 1, within(1.0, MAX_ID);
        /// How far, along each axis.
        delta_m: DVec3 = DVec3::ZERO, unit(Unit::Metres);
    }
}

record! {
    /// A split of one edge.
    pub struct SplitStep {
        /// The edge's id.
        edge: u32 = 1, within(1.0, MAX_ID);
    }
}

record! {
    /// A division of one face.
    pub struct SubdivideStep {
        /// The face's id.
        face: u32 = 1, within(1.0, MAX_ID);
        /// The number of columns.
        u: u32 = 1, within(1.0, 8.0);
        /// The number of rows.
        v: u32 = 1, within(1.0, 8.0);
    }
}

record! {
    /// A move of one vertex.
    pub struct VertexStep {
        /// The vertex's id.
        vertex: u32 = 1, within(1.0, MAX_ID);
        /// How far, along each axis.
        delta_m: DVec3 = DVec3::ZERO, unit(Unit::Metres);
    }
}

record! {
    /// An extrusion of faces.
    pub struct ExtrudeFacesStep {
        /// The faces' ids, each once.
        faces: Vec<u32> = vec![1];
        /// How far, along each axis. It is not zero.
        delta_m: DVec3 = DVec3::X, unit(Unit::Metres);
    }
}

record! {
    /// A bevel of some edges.
    pub struct BevelEdgesStep {
        /// The edges' ids, each once.
        edges: Vec<u32> = vec![1];
        /// How far.
        distance_m: f64 = 0.1, unit(Unit::Metres), positive();
    }
}

impl Rules for ExtrudeFacesStep {
    fn check(&self, errors: &mut FieldErrors) {
        check_ids("faces", &self.faces, errors);
        if self.delta_m == DVec3::ZERO {
            errors.add("delta_m", "must not be zero");
        }
    }
}

impl Rules for BevelEdgesStep {
    fn check(&self, errors: &mut FieldErrors) {
        check_ids("edges", &self.edges, errors);
    }
}

fn check_ids(key: &str, ids: &[u32], errors: &mut FieldErrors) {
    if ids.contains(&0) || ids.iter().collect::<HashSet<_>>().len() < ids.len() {
        errors.add(key, "must hold ids above 0, each of them once");
    }
}

impl Rules for SizeStep {}
impl Rules for FaceStep {}
impl Rules for BevelStep {}
impl Rules for MirrorStep {}
impl Rules for EdgeStep {}
impl Rules for SplitStep {}
impl Rules for SubdivideStep {}
impl Rules for VertexStep {}
