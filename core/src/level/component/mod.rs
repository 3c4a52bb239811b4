//! The components that an entity can have. Each field has the name, unit and default of its key in the level file.
//!
//! A component is a plain struct that implements [`ComponentType`]. [`Component`] holds a component of any type, and
//! [`ComponentKind`] names a type without its data. An entity has at most one component of each kind. Components have
//! no behaviour, and they refer to models and textures only by id or name.
//!
//! A game adds its own with [`GameComponent`](crate::GameComponent), and an entity has at most one of each such type.
//!
//! Setting a field checks nothing. A component is validated when it enters a level or a world.
//!
//! To make a component, start from its `Default` or a constructor, and change what you need:
//!
//! ```
//! use jarvig_core::component::{Mesh, MeshRenderer};
//!
//! let mut ball = MeshRenderer::new(Mesh::sphere(0.25));
//! ball.material.base_color = [0.8, 0.1, 0.1, 1.0];
//! ```

mod block;
mod block_history;
pub(crate) mod body;
mod camera;
mod collider;
mod columns;
mod component_type;
mod coverage;
mod cutter;
mod face;
mod joint;
mod light;
mod material;
mod mesh;
mod mesh_renderer;
mod pawn;
mod player_start;
mod post_effects;
mod prefab;
mod probe;
pub(crate) mod registry;
mod rigid_body;
mod scatter;
pub(crate) mod shaping;
mod sky;
mod terrain;
mod terrain_layer;
pub(crate) mod transform;
mod world_settings;

pub use block::ParametricBlock;
pub use block_history::{
    BevelEdgesStep, BevelStep, BlockStep, EdgeStep, ExtrudeFacesStep, FaceStep, MirrorStep, SizeStep, SplitStep,
    SubdivideStep, VertexStep,
};
pub use camera::{Camera, Projection};
pub use collider::{Collider, ColliderShape};
pub(crate) use columns::{ColumnId, Columns};
pub use component_type::ComponentType;
pub use coverage::Coverage;
pub use cutter::Cutter;
#[doc(hidden)]
pub use face::FaceId;
pub use face::{Face, FaceMaterial};
pub use joint::{Joint, JointKind};
pub use light::{DirectionalLight, Light, PointLight, SpotLight};
pub use material::{Material, MaterialScheme, NormalConvention, TextureMapping};
pub use mesh::{
    ArchMesh, AssetMesh, CapsuleMesh, ConeMesh, CubeMesh, CylinderMesh, FloorMesh, Mesh, PanelMesh, RampMesh, Shading,
    SphereMesh, StairsMesh, TriangleMesh,
};
pub use mesh_renderer::MeshRenderer;
pub use pawn::{Flyer, Walker};
pub use player_start::PlayerStart;
pub use post_effects::{Bloom, Exposure};
pub use prefab::{PrefabInstance, PrefabMember};
pub use probe::ReflectionProbe;
pub use rigid_body::{BodyKind, RigidBody};
pub use scatter::Scatter;
pub use sky::{Fog, Sky, SkyKind};
pub use terrain::{Cliff, Terrain};
pub use terrain_layer::TerrainLayer;
pub use transform::Transform;
pub use world_settings::{LevelSettings, ProbeUpdatePolicy, WorldSettings};

pub use crate::format::paint::Paint;
pub use crate::format::samples::{Sample, Samples};
pub use crate::level::game_data::GameData;

// Every component, with the first level format version that may hold it. Its own `version` is 1, unless it says more.
registry::components! {
    WorldSettings since 1,
    Transform since 1,
    MeshRenderer since 1,
    DirectionalLight since 1,
    PointLight since 1,
    SpotLight since 1,
    ReflectionProbe since 1,
    Camera since 2,
    Joint since 3,
    Terrain since 4,
    PlayerStart since 5,
    ParametricBlock since 6 up to version 4,
    RigidBody since 101,
    Collider since 101,
    Walker since 101,
    Flyer since 101,
    PrefabInstance since 101,
    PrefabMember since 101,
    Cutter since 101,
    Scatter since 101,
}
