//! `EXT_mesh_gpu_instancing`: a node that shows its mesh many times.

use std::collections::BTreeMap;

use glam::DAffine3;
use gltf::json::{Accessor, Index, Node};
use serde::Deserialize;

use super::accessor::Elements;
use super::error::GltfError;
use super::extensions::{self, INSTANCING};
use super::{ModelFile, nodes};

#[derive(Deserialize)]
struct Extension {
    #[serde(default)]
    attributes: BTreeMap<String, Index<Accessor>>,
}

/// The copies of a node's mesh. A plain node has one.
pub(super) struct Instances {
    attributes: BTreeMap<String, Index<Accessor>>,
    /// As declared: nothing has been read yet.
    pub count: usize,
}

impl Instances {
    pub fn of(file: &ModelFile, node: &Node) -> Result<Self, GltfError> {
        let extension = extensions::read::<Extension>(node.extensions.as_ref().map(|all| &all.others), INSTANCING)?;
        let attributes = extension.map(|extension| extension.attributes).unwrap_or_default();
        let count = match attributes.values().next() {
            Some(&first) => usize::try_from(file.get(first, "accessor")?.count.0).unwrap_or(usize::MAX),
            None => 1,
        };
        Ok(Self { attributes, count })
    }

    /// Each copy's transform in the node's frame.
    pub fn transforms<'a>(&self, file: &'a ModelFile) -> Result<impl Iterator<Item = DAffine3> + use<'a>, GltfError> {
        let read = |name: &str, width: usize| {
            let index = self.attributes.get(name);
            index.map(|&index| Elements::read_each(file, index, width..=width, self.count, "instances")).transpose()
        };
        let translations = read("TRANSLATION", 3)?;
        let rotations = read("ROTATION", 4)?;
        let scales = read("SCALE", 3)?;
        Ok((0..self.count).map(move |copy| {
            nodes::compose(
                translations.as_ref().map(|all| all.floats(copy)),
                rotations.as_ref().map(|all| all.floats(copy)),
                scales.as_ref().map(|all| all.floats(copy)),
            )
        }))
    }
}
