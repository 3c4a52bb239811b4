//! Flattens a model's scene, or one of its nodes, into one mesh for each material.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;

use foldhash::HashMap;
use glam::DAffine3;
use gltf::json::{Index, Mesh, Node};

use super::budget::{Budget, SPLIT_IT};
use super::error::{AssetError, GltfError};
use super::instances::Instances;
use super::nodes::{self, Pose};
use super::primitive::{self, Deformation};
use super::skin::Skins;
use super::{ModelFile, ModelPart, material, placing};
use crate::content::geometry::MeshData;
use crate::limits::MODEL_MORPH_TARGETS;

impl ModelFile {
    /// The triangles in their resting shape, moved by `transform`: one part for each material in use.
    ///
    /// They are those of the default scene. With `node`, an index in the file, they are those of that node's own mesh,
    /// in the node's frame.
    pub fn parts_of(&self, node: Option<u32>, transform: DAffine3) -> Result<Vec<ModelPart>, AssetError> {
        bake(self, node, transform, Detail::Surfaces).map_err(|error| error.in_file(self.path()))
    }

    /// The same triangles as [`Self::parts_of`], sooner: they have no UVs, colours or tangents.
    pub fn shapes_of(&self, node: Option<u32>, transform: DAffine3) -> Result<Vec<ModelPart>, AssetError> {
        bake(self, node, transform, Detail::Shapes).map_err(|error| error.in_file(self.path()))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Detail {
    Shapes,
    Surfaces,
}

/// A node that shows a mesh.
struct Placement {
    node: Index<Node>,
    /// From the node's frame to that of the result.
    from_node: DAffine3,
    /// From the scene's frame to that of the result. A skinned mesh ignores its node's transform, and uses this.
    from_scene: DAffine3,
    instances: Instances,
}

/// The nodes that show each shape, which is then read only once.
type Placements = BTreeMap<Pose, Vec<Placement>>;

/// The primitives of a mesh that have triangles, by number, and how many triangles they declare together.
#[derive(Default)]
struct Faces {
    primitives: Vec<usize>,
    triangles: usize,
}

fn bake(file: &ModelFile, node: Option<u32>, transform: DAffine3, detail: Detail) -> Result<Vec<ModelPart>, GltfError> {
    let mut baker = Baker {
        file,
        detail,
        skins: Skins::default(),
        budget: Budget::new(file.limits.decoded_bytes),
        parts: BTreeMap::new(),
    };
    let placements = baker.placements(node.map(Index::new), transform)?;
    let faces = count_triangles(file, &placements)?;
    for (pose, placements) in &placements {
        baker.add(pose, &faces[&pose.mesh].primitives, placements)?;
    }
    let parts = baker.parts.into_iter().map(|(material, mesh)| ModelPart { mesh, material });
    let parts: Vec<_> = parts.filter(|part| part.mesh.triangle_count() > 0).collect();
    if parts.is_empty() {
        return Err(GltfError::new("its scene has no triangles", "Export a scene with at least one mesh of faces"));
    }
    Ok(parts)
}

/// Triangles are counted before any are read, because a small file can show many primitives many times.
fn count_triangles(file: &ModelFile, placements: &Placements) -> Result<HashMap<Index<Mesh>, Faces>, GltfError> {
    let mut meshes = HashMap::default();
    let mut count = 0_usize;
    for (pose, placements) in placements {
        if let Entry::Vacant(unknown) = meshes.entry(pose.mesh) {
            unknown.insert(faces_of(file, pose.mesh)?);
        }
        for placement in placements {
            count = count.saturating_add(meshes[&pose.mesh].triangles.saturating_mul(placement.instances.count));
        }
    }
    match file.limits.triangles {
        limit if count > limit => {
            Err(GltfError::new(format!("it has {count} triangles, and the limit is {limit}"), SPLIT_IT))
        }
        _ => Ok(meshes),
    }
}

fn faces_of(file: &ModelFile, mesh: Index<Mesh>) -> Result<Faces, GltfError> {
    let mut faces = Faces::default();
    for (number, source) in file.get(mesh, "mesh")?.primitives.iter().enumerate() {
        let triangles = primitive::declared_triangles(file, source).map_err(in_primitive(mesh, number))?;
        faces.triangles = faces.triangles.saturating_add(triangles);
        faces.primitives.extend((triangles > 0).then_some(number));
    }
    Ok(faces)
}

fn in_primitive(mesh: Index<Mesh>, number: usize) -> impl Fn(GltfError) -> GltfError + Copy {
    move |error| error.within(format_args!("mesh {mesh}, primitive {number}"))
}

fn in_node(node: Index<Node>) -> impl Fn(GltfError) -> GltfError {
    move |error| error.within(format_args!("node {node}"))
}

struct Baker<'a> {
    file: &'a ModelFile,
    detail: Detail,
    skins: Skins,
    budget: Budget,
    /// By material.
    parts: BTreeMap<usize, MeshData>,
}

impl Baker<'_> {
    fn placements(&mut self, only: Option<Index<Node>>, transform: DAffine3) -> Result<Placements, GltfError> {
        let file = self.file;
        let mut placements = Placements::new();
        let mut place = |index, node: &Node, from_node, from_scene| {
            let Some(pose) = Pose::of(node) else { return Ok(()) };
            let instances = Instances::of(file, node).map_err(in_node(index))?;
            if instances.count > 0 {
                placements.entry(pose).or_default().push(Placement { node: index, from_node, from_scene, instances });
            }
            Ok::<_, GltfError>(())
        };
        if let Some(index) = only {
            let node = file.get(index, "node")?;
            let to_node = node.skin.map(|_| self.skins.world(file, index)).transpose()?.map(|world| world.inverse());
            // A node that is scaled flat has no frame to return to.
            let to_node = to_node.filter(DAffine3::is_finite).unwrap_or(DAffine3::IDENTITY);
            place(index, node, transform, transform * to_node)?;
        } else {
            for visit in nodes::default_scene(file)?.iter().filter(|visit| visit.visible) {
                place(visit.index, visit.node, transform * visit.world, transform)?;
            }
        }
        Ok(placements)
    }

    /// Reads these primitives of a mesh, and adds a copy for each instance of each placement.
    fn add(&mut self, pose: &Pose, primitives: &[usize], placements: &[Placement]) -> Result<(), GltfError> {
        let file = self.file;
        let mesh = file.get(pose.mesh, "mesh")?;
        if primitives.is_empty() {
            return Ok(());
        }
        let targets = weighted_targets(pose, mesh)?;
        let joints = pose.skin.map(|skin| self.skins.joints(file, skin)).transpose()?;
        for &number in primitives {
            let source = &mesh.primitives[number];
            let within = in_primitive(pose.mesh, number);
            let material = material::index_of(file, source.material).map_err(within)?;
            let required = (self.detail == Detail::Surfaces).then(|| material::required_attributes(file, material));
            let joints = joints.filter(|_| primitive::has_joints(source));
            let deformation = Deformation { targets: &targets, joints };
            let shape = primitive::read(file, source, required, deformation, &self.budget).map_err(within)?;

            let two_sided = file.root.materials.get(material).is_some_and(|material| material.double_sided);
            let part = self.parts.entry(material).or_insert_with(|| MeshData { two_sided, ..MeshData::default() });
            for placement in placements {
                let frame = if joints.is_some() { placement.from_scene } else { placement.from_node };
                for instance in placement.instances.transforms(file).map_err(in_node(placement.node))? {
                    placing::append(part, &shape, frame * instance).map_err(within)?;
                }
            }
        }
        Ok(())
    }
}

/// The morph targets whose weight is not zero, by number. A node's weights replace its mesh's.
fn weighted_targets(pose: &Pose, mesh: &Mesh) -> Result<Vec<(usize, f32)>, GltfError> {
    let of_node = pose.weights.as_deref().map(bytemuck::cast_slice::<u32, f32>);
    let weights = of_node.or(mesh.weights.as_deref()).unwrap_or_default();
    let targets: Vec<_> = weights.iter().copied().enumerate().filter(|(_, weight)| *weight != 0.0).collect();
    if targets.len() > MODEL_MORPH_TARGETS {
        let (mesh, count) = (pose.mesh, targets.len());
        let cause = format!("mesh {mesh} has {count} morph targets in use, and the limit is {MODEL_MORPH_TARGETS}");
        return Err(GltfError::new(cause, "Apply its shape keys, and export it again"));
    }
    Ok(targets)
}
