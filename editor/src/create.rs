//! The name, icon and entity of each entry of the Create menu.

use jarvig_core::Entity;
use jarvig_core::component::{Component, ComponentKind, Mesh, MeshRenderer, Terrain};

use crate::action::Creatable;
use crate::text::title;
use crate::theme::{icon, kinds};

/// The number of cells along each side of a new terrain. Each cell is a metre wide.
const NEW_TERRAIN_CELLS: u32 = 256;

impl Creatable {
    pub fn name(self) -> String {
        title(&format!("{self:?}"))
    }

    pub fn icon(self) -> &'static str {
        match self.component() {
            Some(Component::MeshRenderer(renderer)) => kinds::of_mesh(&renderer.mesh),
            Some(component) => kinds::of_component(component.kind()).0,
            None => icon::FOLDER_SIMPLE,
        }
    }

    /// A new entity of this kind, at the origin.
    pub fn entity(self) -> Entity {
        let entity = Entity::new(self.name());
        match self.component() {
            Some(component) => entity.with(component),
            None => entity,
        }
    }

    fn component(self) -> Option<Component> {
        let mesh = |mesh| MeshRenderer::new(mesh).into();
        Some(match self {
            Self::Block => Component::new(ComponentKind::ParametricBlock),
            Self::Terrain => Terrain::flat([NEW_TERRAIN_CELLS; 2], 1.0).into(),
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
            Self::Group => return None,
        })
    }
}
