//! The name, icon and entity of each entry of the Create menu.

use glam::{DVec3, dvec3};
use jarvig_core::Entity;
use jarvig_core::component::{
    Collider, ColliderShape, Component, ComponentKind, Material, Mesh, MeshRenderer, ParametricBlock, RigidBody,
    Terrain,
};
use jarvig_core::internal::blockout::Opening;

use crate::action::Creatable;
use crate::text::title;
use crate::theme::{icon, kinds};

/// The number of cells along each side of a new terrain. Each cell is a metre wide.
const NEW_TERRAIN_CELLS: u32 = 256;
/// Heavy enough not to fly off at a touch, and light enough for the default pawn to push.
const CRATE_KG: f64 = 20.0;

impl Creatable {
    pub fn name(self) -> String {
        title(&format!("{self:?}"))
    }

    pub fn icon(self) -> &'static str {
        match self.component() {
            _ if self == Self::Plane => icon::SQUARE,
            _ if self == Self::DoorCutter => icon::DOOR,
            _ if self == Self::WindowCutter => icon::SQUARES_FOUR,
            _ if self == Self::Crate => kinds::of_component(ComponentKind::RigidBody).0,
            Some(Component::Collider(collider)) => kinds::of_collider(&collider).0,
            Some(Component::MeshRenderer(renderer)) => kinds::of_mesh(&renderer.mesh),
            Some(component) => kinds::of_component(component.kind()).0,
            None => icon::FOLDER_SIMPLE,
        }
    }

    /// A new entity of this kind, at the origin.
    pub fn entity(self) -> Entity {
        let entity = Entity::new(self.name());
        match self.component() {
            Some(block) if self == Self::Crate => entity.with(block).with(RigidBody::dynamic(CRATE_KG)),
            Some(component) => entity.with(component),
            None => entity,
        }
    }

    /// The same, with this material in place of the measuring grid.
    pub fn entity_with(self, material: Option<&Material>) -> Entity {
        let mut entity = self.entity();
        let replace = |own: &mut Material| {
            if let Some(material) = material.filter(|_| *own == Material::grid()) {
                own.clone_from(material);
            }
        };
        if let Some(block) = entity.get_mut::<ParametricBlock>() {
            replace(&mut block.material);
        }
        if let Some(renderer) = entity.get_mut::<MeshRenderer>() {
            replace(&mut renderer.material);
        }
        entity
    }

    /// The hole that it cuts, and the name of its entity. Such an entry is made from the wall that it is for.
    pub fn opening(self) -> Option<(Opening, &'static str)> {
        match self {
            Self::DoorCutter => Some((Opening::DOOR, "Door")),
            Self::WindowCutter => Some((Opening::WINDOW, "Window")),
            _ => None,
        }
    }

    fn component(self) -> Option<Component> {
        let mesh = |mesh| {
            let mut renderer = MeshRenderer::new(mesh);
            renderer.material = Material::grid();
            renderer.into()
        };
        let block = |size_m| {
            let mut block = ParametricBlock::default();
            block.size_m = size_m;
            block.material = Material::grid();
            block.into()
        };
        Some(match self {
            Self::Block => block(DVec3::ONE),
            Self::Plane => block(ParametricBlock::plane().size_m),
            Self::Ramp => mesh(Mesh::Ramp(Default::default())),
            Self::Stairs => mesh(Mesh::Stairs(Default::default())),
            Self::Cylinder => mesh(Mesh::Cylinder(Default::default())),
            Self::Cone => mesh(Mesh::Cone(Default::default())),
            Self::Arch => mesh(Mesh::Arch(Default::default())),
            Self::Terrain => Terrain::flat([NEW_TERRAIN_CELLS; 2], 1.0).into(),
            Self::Scatter => Component::new(ComponentKind::Scatter),
            Self::Cube => mesh(Mesh::Cube(Default::default())),
            Self::Sphere => mesh(Mesh::Sphere(Default::default())),
            Self::Capsule => mesh(Mesh::Capsule(Default::default())),
            Self::Floor => mesh(Mesh::Floor(Default::default())),
            Self::EmissivePanel => {
                let mut panel = MeshRenderer::new(Mesh::EmissivePanel(Default::default()));
                panel.material.emissive = [4.0, 3.7, 3.2, 1.0];
                panel.into()
            }
            Self::DirectionalLight => Component::new(ComponentKind::DirectionalLight),
            Self::PointLight => Component::new(ComponentKind::PointLight),
            Self::SpotLight => Component::new(ComponentKind::SpotLight),
            Self::ReflectionProbe => Component::new(ComponentKind::ReflectionProbe),
            Self::Camera => Component::new(ComponentKind::Camera),
            Self::PlayerStart => Component::new(ComponentKind::PlayerStart),
            Self::Trigger => standing(Collider::trigger(DVec3::splat(2.0))),
            Self::InvisibleWall => {
                let mut wall = Collider::new(ColliderShape::Box);
                wall.size_m = dvec3(4.0, 3.0, 0.25);
                standing(wall)
            }
            Self::Crate => {
                let mut block = ParametricBlock::default();
                block.size_m = DVec3::splat(0.8);
                block.bevel_m = 0.02;
                block.material.base_color = [0.48, 0.28, 0.12, 1.0];
                block.into()
            }
            Self::Group | Self::DoorCutter | Self::WindowCutter => return None,
        })
    }
}

/// Moves the collider up, so that it stands on whatever its entity is put on.
fn standing(mut collider: Collider) -> Component {
    collider.center_m.y = collider.size_m.y / 2.0;
    collider.into()
}
