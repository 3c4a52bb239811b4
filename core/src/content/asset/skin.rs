//! A skin at rest: where its joints put each vertex when no animation plays.

use foldhash::HashMap;
use glam::{DAffine3, DMat4};
use gltf::json::{Index, Node, Skin};

use super::accessor::Elements;
use super::error::GltfError;
use super::{ModelFile, nodes};

/// A file's skins. Each is worked out when it is first asked for.
#[derive(Default)]
pub(super) struct Skins {
    /// Joints need not be in the scene of the mesh that they move.
    worlds: HashMap<Index<Node>, DAffine3>,
    joints: HashMap<Index<Skin>, Vec<DAffine3>>,
}

impl Skins {
    /// For each joint of the skin, the transform from the mesh's frame to the scene's.
    pub fn joints(&mut self, file: &ModelFile, index: Index<Skin>) -> Result<&[DAffine3], GltfError> {
        if !self.joints.contains_key(&index) {
            let skin = file.get(index, "skin")?;
            let joints = self.read(file, skin).map_err(|error| error.within(format_args!("skin {index}")))?;
            self.joints.insert(index, joints);
        }
        Ok(&self.joints[&index])
    }

    /// The transform from a node's frame to the scene's.
    pub fn world(&mut self, file: &ModelFile, node: Index<Node>) -> Result<DAffine3, GltfError> {
        file.get(node, "node")?;
        if self.worlds.is_empty() {
            self.worlds = nodes::all_trees(file)?.iter().map(|visit| (visit.index, visit.world)).collect();
        }
        self.worlds.get(&node).copied().ok_or_else(|| GltfError::malformed(format!("node {node} is in a cycle")))
    }

    fn read(&mut self, file: &ModelFile, skin: &Skin) -> Result<Vec<DAffine3>, GltfError> {
        let read = |index| Elements::read_each(file, index, 16..=16, skin.joints.len(), "joints");
        let inverse_binds = skin.inverse_bind_matrices.map(read).transpose()?;
        let joint = |(number, &node)| {
            let inverse_bind = inverse_binds.as_ref().map(|all| nodes::affine(&all.floats(number)));
            Ok(self.world(file, node)? * inverse_bind.unwrap_or(DAffine3::IDENTITY))
        };
        skin.joints.iter().enumerate().map(joint).collect()
    }
}

/// Four joints for each vertex, and their weights. A primitive may have several such sets.
pub(super) struct Influences<'a> {
    pub joints: Elements<'a>,
    pub weights: Elements<'a>,
}

/// The blend of the joints' transforms that moves a vertex. One with no weight follows the skin's first joint.
pub(super) fn blend(joints: &[DAffine3], influences: &[Influences], vertex: usize) -> Result<DAffine3, GltfError> {
    let joint = |number: usize| {
        let count = joints.len();
        let absent = || GltfError::malformed(format!("a vertex uses joint {number}, but its skin has only {count}"));
        joints.get(number).copied().ok_or_else(absent)
    };
    let mut sum = DMat4::ZERO;
    let mut total = 0.0;
    for set in influences {
        let pairs = set.joints.floats::<4>(vertex).into_iter().zip(set.weights.floats::<4>(vertex));
        for (number, weight) in pairs.filter(|(_, weight)| *weight > 0.0) {
            sum += DMat4::from(joint(number as usize)?) * f64::from(weight);
            total += f64::from(weight);
        }
    }
    // Quantised weights do not add up to exactly 1.
    if total > 0.0 { Ok(DAffine3::from_mat4(sum / total)) } else { joint(0) }
}
