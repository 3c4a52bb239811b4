//! A model's nodes in the engine's terms, and the distinct meshes that they show.
//!
//! In glTF a child inherits its parent's scale. Here it does not, so each node's transform in the world is split into a
//! pose and a scale. A rotated child of a stretched parent is sheared, which no entity can be: it gets a mesh of its own.

use foldhash::HashMap;
use glam::{DAffine3, DMat3, DQuat, DVec3};

use super::{AssetError, ModelFile, ModelNode};
use crate::level::pose::Pose;

/// A smaller shear is rounding noise.
const LEAST_SHEAR: f64 = 1e-4;

pub(super) struct Hierarchy {
    /// Parents come before their children.
    pub nodes: Vec<PosedNode>,
    pub pieces: Vec<Piece>,
    by_key: HashMap<String, usize>,
}

pub(super) struct PosedNode {
    pub node: ModelNode,
    /// In the file's world.
    pub pose: Pose,
    pub scale: DVec3,
    /// An index into [`Hierarchy::pieces`].
    pub piece: Option<usize>,
}

/// A mesh that one or more nodes show.
pub(super) struct Piece {
    /// Unique in the file. It is made of names, so that it survives when an exporter numbers the nodes anew.
    pub key: String,
    /// The file's index of a node that shows it.
    pub node: u32,
    /// What is baked into its triangles.
    pub shear: DAffine3,
}

impl Hierarchy {
    pub fn of(file: &ModelFile) -> Result<Self, AssetError> {
        let mut hierarchy = Self { nodes: Vec::new(), pieces: Vec::new(), by_key: HashMap::default() };
        let mut shared: HashMap<u32, usize> = HashMap::default();
        let mut namesakes: HashMap<String, usize> = HashMap::default();
        for node in file.nodes()? {
            let (rotation, stretch) = split(node.world.matrix3);
            let scale = scale_of(stretch);
            let piece = node.mesh.as_ref().map(|mesh| {
                let name = [mesh.name.as_str(), &node.name].into_iter().find(|it| !it.is_empty()).unwrap_or("Mesh");
                let mut add = |name, shear| hierarchy.add_piece(name, node.index, shear, &mut namesakes);
                match scale {
                    Some(_) => *shared.entry(mesh.first_node).or_insert_with(|| add(name.into(), DAffine3::IDENTITY)),
                    None => add(format!("{name} (sheared {})", node.name), DAffine3::from_mat3(stretch)),
                }
            });
            let pose = Pose::new(node.world.translation, rotation);
            hierarchy.nodes.push(PosedNode { node, pose, scale: scale.unwrap_or(DVec3::ONE), piece });
        }
        Ok(hierarchy)
    }

    pub fn piece(&self, key: &str) -> Option<&Piece> {
        self.by_key.get(key).map(|&index| &self.pieces[index])
    }

    fn add_piece(&mut self, name: String, node: u32, shear: DAffine3, namesakes: &mut HashMap<String, usize>) -> usize {
        let count = namesakes.entry(name.clone()).or_insert(1);
        let mut key = name.clone();
        while self.by_key.contains_key(&key) {
            *count += 1;
            key = format!("{name} #{count}");
        }
        self.by_key.insert(key.clone(), self.pieces.len());
        self.pieces.push(Piece { key, node, shear });
        self.pieces.len() - 1
    }
}

impl Piece {
    /// What turns the node's mesh into the model that the catalog lists.
    pub fn transform(&self, scale: f64) -> DAffine3 {
        DAffine3::from_scale(DVec3::splat(scale)) * self.shear
    }
}

/// Splits a matrix into a rotation and what is applied before it. The rotation keeps the direction of Z, along which
/// lights and cameras look, so a mirror ends up on X.
fn split(matrix: DMat3) -> (DQuat, DMat3) {
    let DMat3 { x_axis, y_axis, z_axis } = matrix;
    let z = z_axis.try_normalize().or(x_axis.cross(y_axis).try_normalize()).unwrap_or(DVec3::Z);
    let mut candidates = [y_axis.normalize_or_zero(), z.cross(x_axis).normalize_or_zero(), DVec3::Y].into_iter();
    let upright = candidates.find(|it| it.cross(z).length() > 1e-9).unwrap_or(DVec3::X);
    let x = upright.cross(z).normalize();
    let rotation = DMat3::from_cols(x, z.cross(x), z);
    (DQuat::from_mat3(&rotation).normalize(), rotation.transpose() * matrix)
}

/// The scale along each axis, unless the matrix shears.
fn scale_of(stretch: DMat3) -> Option<DVec3> {
    let scale = DVec3::new(stretch.x_axis.x, stretch.y_axis.y, stretch.z_axis.z);
    let shear = stretch - DMat3::from_diagonal(scale);
    (0..3).all(|axis| shear.col(axis).length() <= LEAST_SHEAR * scale[axis].abs()).then_some(scale)
}
