//! A model's tree of nodes, with their meshes, lights and cameras.

use foldhash::{HashMap, HashSet};
use glam::{DAffine3, DQuat, Mat4, Vec3, Vec4};
use gltf::json::extensions::scene::khr_lights_punctual::{Light, Type};
use gltf::json::validation::Checked;
use gltf::json::{Camera, Index, Mesh, Node, Skin};

use super::error::{AssetError, GltfError};
use super::extensions::{INSTANCING, VISIBILITY};
use super::{ModelFile, primitive};

/// A node of a model's default scene.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelNode {
    /// Its index in the file.
    pub index: u32,
    /// As in the file; may be empty.
    pub name: String,
    /// Its parent's position in the list of nodes, which is before its own.
    pub parent: Option<usize>,
    /// From its frame to its parent's.
    pub local: DAffine3,
    /// From its frame to the scene's.
    pub world: DAffine3,
    /// False if the file hides it or one of its ancestors.
    pub visible: bool,
    /// Its mesh, if that has triangles.
    pub mesh: Option<NodeMesh>,
    /// Its light, which shines along -Z.
    pub light: Option<NodeLight>,
    /// Its camera, which looks along -Z.
    pub camera: Option<NodeCamera>,
}

/// The mesh that a node shows.
#[derive(Clone, Debug, PartialEq)]
pub struct NodeMesh {
    /// As in the file; may be empty.
    pub name: String,
    /// The index in the file of the first node that has the same triangles in its own frame. It may be this node.
    pub first_node: u32,
}

/// A light of `KHR_lights_punctual`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NodeLight {
    /// Its shape.
    pub kind: LightKind,
    /// Linear, from 0 to 1.
    pub color: [f32; 3],
    /// In lux for a directional light, and in candela for the others.
    pub intensity: f32,
    /// How far it reaches, in metres, if that is limited.
    pub range: Option<f32>,
}

/// The shape of a light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LightKind {
    /// Parallel rays.
    Directional,
    /// Rays in all directions.
    Point,
    /// A cone.
    Spot {
        /// The angle from the axis at which it starts to fade.
        inner_radians: f32,
        /// The angle from the axis at which it ends.
        outer_radians: f32,
    },
}

/// A camera's projection, as in the file. Lengths are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NodeCamera {
    /// Rays from a point.
    Perspective {
        /// The angle from the bottom of the picture to the top.
        vertical_fov_radians: f32,
        /// The nearest distance that is drawn.
        near: f32,
        /// The furthest, if there is one.
        far: Option<f32>,
    },
    /// Parallel rays.
    Orthographic {
        /// From the middle of the picture to its top.
        half_height: f32,
        /// The nearest distance that is drawn.
        near: f32,
        /// The furthest.
        far: f32,
    },
}

impl ModelFile {
    /// The nodes of the default scene, each after its parent.
    pub fn nodes(&self) -> Result<Vec<ModelNode>, AssetError> {
        list(self).map_err(|error| error.in_file(self.path()))
    }

    /// What is lost when the whole scene becomes one mesh, besides what [`Self::materials`] warns of.
    pub fn flattening_warnings(&self) -> Vec<String> {
        let has_lights = self.root.nodes.iter().any(|node| light_index(node).is_some());
        let warning = "lights are left out: import the file's nodes (--nodes) to keep them";
        has_lights.then(|| warning.to_owned()).into_iter().collect()
    }
}

/// A node's place in a tree.
pub(super) struct Visit<'a> {
    pub index: Index<Node>,
    pub node: &'a Node,
    parent: Option<usize>,
    pub world: DAffine3,
    pub visible: bool,
}

/// What decides the shape of a node's mesh, before the node's transform and its instances.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Pose {
    pub mesh: Index<Mesh>,
    pub skin: Option<Index<Skin>>,
    /// The bits of the morph weights, if the node replaces the mesh's.
    pub weights: Option<Vec<u32>>,
}

impl Pose {
    pub fn of(node: &Node) -> Option<Self> {
        let weights = node.weights.as_ref().map(|weights| weights.iter().map(|weight| weight.to_bits()).collect());
        Some(Self { mesh: node.mesh?, skin: node.skin, weights })
    }
}

/// The nodes of the default scene, each after its parent. A file that names none shows its first that has nodes, and
/// a file with no such scene shows every node.
pub(super) fn default_scene(file: &ModelFile) -> Result<Vec<Visit<'_>>, GltfError> {
    let named = file.root.scene.map(|index| file.get(index, "scene")).transpose()?;
    match named.or_else(|| file.root.scenes.iter().find(|scene| !scene.nodes.is_empty())) {
        Some(scene) => walk(file, &scene.nodes),
        None => all_trees(file),
    }
}

/// Every node of the file, whatever its scene.
pub(super) fn all_trees(file: &ModelFile) -> Result<Vec<Visit<'_>>, GltfError> {
    let nodes = &file.root.nodes;
    let children: HashSet<_> = nodes.iter().flat_map(|node| node.children.iter().flatten()).collect();
    let roots: Vec<_> = (0..nodes.len() as u32).map(Index::new).filter(|node| !children.contains(node)).collect();
    walk(file, &roots)
}

fn walk<'a>(file: &'a ModelFile, roots: &[Index<Node>]) -> Result<Vec<Visit<'a>>, GltfError> {
    let mut visits: Vec<Visit> = Vec::new();
    let mut visited = vec![false; file.root.nodes.len()];
    let mut pending: Vec<_> = roots.iter().rev().map(|&root| (root, None::<usize>)).collect();
    while let Some((index, parent)) = pending.pop() {
        let node = file.get(index, "node")?;
        if std::mem::replace(&mut visited[index.value()], true) {
            return Err(GltfError::malformed(format!("node {index} has two parents, or is its own ancestor")));
        }
        let above = parent.map(|parent| &visits[parent]);
        let world = above.map_or(DAffine3::IDENTITY, |above| above.world) * local_transform(node);
        let is_hidden = extension(node, VISIBILITY).is_some_and(|visibility| visibility["visible"] == false);
        let visible = !is_hidden && above.is_none_or(|above| above.visible);
        pending.extend(node.children.iter().flatten().rev().map(|&child| (child, Some(visits.len()))));
        visits.push(Visit { index, node, parent, world, visible });
    }
    Ok(visits)
}

fn extension<'a>(node: &'a Node, name: &str) -> Option<&'a serde_json::Value> {
    node.extensions.as_ref()?.others.get(name)
}

fn local_transform(node: &Node) -> DAffine3 {
    match &node.matrix {
        Some(matrix) => affine(matrix),
        None => compose(node.translation, node.rotation.map(|rotation| rotation.0), node.scale),
    }
}

/// A matrix as glTF stores it.
pub(super) fn affine(columns: &[f32; 16]) -> DAffine3 {
    DAffine3::from_mat4(Mat4::from_cols_array(columns).as_dmat4())
}

pub(super) fn compose(translation: Option<[f32; 3]>, rotation: Option<[f32; 4]>, scale: Option<[f32; 3]>) -> DAffine3 {
    let rotation = rotation.and_then(|rotation| Vec4::from(rotation).as_dvec4().try_normalize());
    DAffine3::from_scale_rotation_translation(
        scale.map_or(Vec3::ONE, Vec3::from).as_dvec3(),
        rotation.map_or(DQuat::IDENTITY, DQuat::from_vec4),
        translation.map_or(Vec3::ZERO, Vec3::from).as_dvec3(),
    )
}

fn list(file: &ModelFile) -> Result<Vec<ModelNode>, GltfError> {
    let has_triangles = |mesh: &Mesh| {
        // A primitive with a fault counts, so that reading it reports the fault.
        mesh.primitives.iter().any(|it| !matches!(primitive::declared_triangles(file, it), Ok(0)))
    };
    let with_triangles: Vec<bool> = file.root.meshes.iter().map(has_triangles).collect();
    let mut first_nodes = HashMap::default();
    let mut describe = |&Visit { index, node, parent, world, visible }: &Visit| {
        if !world.is_finite() {
            return Err(GltfError::malformed("its transform is not a number, or is absurdly large"));
        }
        let index = index.value() as u32;
        let mut mesh = None;
        if let Some(pose) = Pose::of(node) {
            let name = file.get(pose.mesh, "mesh")?.name.clone().unwrap_or_default();
            let is_drawn = with_triangles[pose.mesh.value()];
            let is_unique = pose.skin.is_some() || extension(node, INSTANCING).is_some();
            let first_node = if is_unique { index } else { *first_nodes.entry(pose).or_insert(index) };
            mesh = is_drawn.then_some(NodeMesh { name, first_node });
        }
        Ok(ModelNode {
            index,
            name: node.name.clone().unwrap_or_default(),
            parent,
            local: local_transform(node),
            world,
            visible,
            mesh,
            light: light_index(node).map(|index| file.get(index, "light")).transpose()?.and_then(light),
            camera: node.camera.map(|index| file.get(index, "camera")).transpose()?.and_then(camera),
        })
    };
    let visits = default_scene(file)?;
    let within = |visit: &Visit, error: GltfError| error.within(format_args!("node {}", visit.index));
    visits.iter().map(|visit| describe(visit).map_err(|error| within(visit, error))).collect()
}

fn light_index(node: &Node) -> Option<Index<Light>> {
    Some(node.extensions.as_ref()?.khr_lights_punctual.as_ref()?.light)
}

/// `None` for a kind that glTF does not have.
fn light(light: &Light) -> Option<NodeLight> {
    use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};
    let kind = match light.type_ {
        Checked::Valid(Type::Directional) => LightKind::Directional,
        Checked::Valid(Type::Point) => LightKind::Point,
        Checked::Valid(Type::Spot) => {
            let spot = light.spot.as_ref();
            let outer_radians = spot.map_or(FRAC_PI_4, |spot| spot.outer_cone_angle.clamp(0.0, FRAC_PI_2));
            let inner_radians = spot.map_or(0.0, |spot| spot.inner_cone_angle.clamp(0.0, outer_radians));
            LightKind::Spot { inner_radians, outer_radians }
        }
        Checked::Invalid => return None,
    };
    Some(NodeLight {
        kind,
        color: light.color.map(|channel| channel.clamp(0.0, 1.0)),
        intensity: light.intensity.clamp(0.0, f32::MAX),
        range: light.range.filter(|range| *range > 0.0 && range.is_finite()),
    })
}

fn camera(camera: &Camera) -> Option<NodeCamera> {
    let size = |value: f32| value.abs().min(f32::MAX);
    match (&camera.perspective, &camera.orthographic) {
        (Some(lens), _) => Some(NodeCamera::Perspective {
            vertical_fov_radians: size(lens.yfov),
            near: size(lens.znear),
            far: lens.zfar.map(size),
        }),
        (None, Some(lens)) => Some(NodeCamera::Orthographic {
            half_height: size(lens.ymag),
            near: size(lens.znear),
            far: size(lens.zfar),
        }),
        (None, None) => None,
    }
}
