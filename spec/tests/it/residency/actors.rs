//! Two ways to give a world the model's actors: as entities that come and go, and as meshes that cutters derive.

use jarvig_core::component::{Cutter, Mesh, MeshRenderer, ParametricBlock, Transform};
use jarvig_core::glam::DVec3;
use jarvig_core::internal::snapshot::MeshSource;
use jarvig_core::{Edit, Entity, EntityRef, EntityUuid, Scene};
use jarvig_spec::residency::Shape;

const SHAPES: [Shape; 3] = [Shape::Block, Shape::Sphere, Shape::Capsule];
/// Where a cutter takes a corner off its parent. At the origin it leaves nothing.
const AT_A_CORNER: DVec3 = DVec3::splat(5.25);

#[derive(Clone, Copy)]
pub enum Actors {
    /// An actor is an entity of that shape, which is created and deleted.
    Plain,
    /// An actor is a cube with a corner cut off, whose size tells the shape. Once made it stays, and it goes from the
    /// picture when it is wholly cut away: a block by moving its cutter, and the others by adding a second one.
    Cut,
}

impl Actors {
    /// The edits that bring an actor into the picture.
    pub fn add(self, scene: &Scene, shape: Shape) -> Vec<Edit> {
        let entity = Entity::new(format!("{shape:?}"));
        match (self, named(scene, shape)) {
            (Self::Plain, _) => vec![Edit::Create(match shape {
                Shape::Block => entity.with(ParametricBlock::default()),
                Shape::Sphere => entity.with(MeshRenderer::new(Mesh::sphere(0.5))),
                Shape::Capsule => entity.with(MeshRenderer::new(Mesh::capsule(0.3, 1.0))),
            })],
            (Self::Cut, None) => {
                let cutter = new_cutter(entity.uuid, AT_A_CORNER);
                vec![Edit::Create(entity.with(MeshRenderer::new(cube_for(shape)))), cutter]
            }
            (Self::Cut, Some(actor)) if shape == Shape::Block => vec![move_cutter(actor, AT_A_CORNER)],
            (Self::Cut, Some(actor)) => vec![Edit::Delete(last_cutter(actor))],
        }
    }

    /// The edit that takes an actor out of the picture.
    pub fn remove(self, scene: &Scene, shape: Shape) -> Edit {
        let actor = find(scene, shape);
        match self {
            Self::Plain => Edit::Delete(actor.uuid()),
            Self::Cut if shape == Shape::Block => move_cutter(actor, DVec3::ZERO),
            Self::Cut => new_cutter(actor.uuid(), DVec3::ZERO),
        }
    }
}

/// The actor that a mesh is drawn for. Neither a cutter's mesh nor an uncut cube may be uploaded.
pub fn shape_of(source: &MeshSource) -> Shape {
    let is_cut_from = |&shape: &Shape| *source.uncut() == MeshSource::Mesh(cube_for(shape));
    match source {
        MeshSource::Block { .. } | MeshSource::Body(_) => Shape::Block,
        MeshSource::Mesh(Mesh::Sphere(_)) => Shape::Sphere,
        MeshSource::Mesh(Mesh::Capsule(_)) => Shape::Capsule,
        MeshSource::Mesh(other) => panic!("no actor is drawn as {other:?}"),
        MeshSource::Cut(_) => SHAPES.into_iter().find(is_cut_from).expect("only actors are cut"),
    }
}

pub fn find(scene: &Scene, shape: Shape) -> EntityRef<'_> {
    named(scene, shape).expect("the model names only actors that exist")
}

fn named(scene: &Scene, shape: Shape) -> Option<EntityRef<'_>> {
    let name = format!("{shape:?}");
    scene.entities().find(|entity| entity.name() == name)
}

fn cube_for(shape: Shape) -> Mesh {
    Mesh::cube(1.0 + f64::from(shape as u8))
}

fn new_cutter(parent: EntityUuid, position: DVec3) -> Edit {
    let cutter = Entity::new("Cutter").with(Transform::at(position)).with(MeshRenderer::new(Mesh::cube(10.0)));
    Edit::Create(cutter.with(Cutter::default()).child_of(parent))
}

fn last_cutter(actor: EntityRef) -> EntityUuid {
    actor.children().next_back().expect("a cut actor has a cutter").uuid()
}

fn move_cutter(actor: EntityRef, position: DVec3) -> Edit {
    Edit::SetComponent(last_cutter(actor), Transform::at(position).into())
}
