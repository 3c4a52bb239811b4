//! The figure that is drawn for a player whose pawn has nothing to see: a body with a pack, and a head with a visor.

use glam::{DQuat, DVec3, dvec3};

use super::shown::uuid_of;
use crate::content::texture::srgb_to_linear;
use crate::format::entity_uuid::EntityUuid;
use crate::level::component::{ComponentKind, Flyer, Material, Mesh, MeshRenderer, Transform, Walker};
use crate::level::entity::Entity;
use crate::level::pose::Pose;
use crate::level::scene::EntityRef;
use crate::world::RuntimeWorld;
use crate::world::players::{Player, PlayerId};
use crate::world::snapshot::RenderSceneSnapshot;

/// The first player's hue, in degrees: blue.
const FIRST_HUE: f64 = 212.0;
/// The golden angle, which keeps any run of players far apart in hue.
const HUE_STEP: f64 = 137.508;
const HELMET: [f32; 3] = [0.8, 0.8, 0.78];
const VISOR: [f32; 3] = [0.01, 0.012, 0.02];
const PACK: [f32; 3] = [0.1, 0.11, 0.13];
/// The head's radius, as a share of the pawn's.
const HEAD_SIZE: f64 = 0.75;

#[derive(Clone, Copy, Hash)]
enum Part {
    Body,
    Pack,
    Head,
    Visor,
}

impl Part {
    const ALL: [Self; 4] = [Self::Body, Self::Pack, Self::Head, Self::Visor];

    fn uuid(self, player: PlayerId) -> EntityUuid {
        uuid_of(("jarvig stand-in", player, self))
    }
}

pub(super) fn has_part(player: PlayerId, uuid: EntityUuid) -> bool {
    Part::ALL.iter().any(|part| part.uuid(player) == uuid)
}

/// The parts with their poses in the world. There are none if the player has no pawn, or one that can be seen.
pub(super) fn parts(world: &RuntimeWorld, snapshot: &RenderSceneSnapshot, player: &Player) -> Vec<(Entity, Pose)> {
    let pawn = player.pawn().and_then(|pawn| world.entity(pawn)).filter(|pawn| !pawn.subtree().any(is_visible));
    let Some((pawn, pose)) = pawn.and_then(|pawn| Some((pawn, snapshot.drawn_pose(pawn.uuid())?))) else {
        return Vec::new();
    };
    let mut figure = Figure { player: player.id(), parts: Vec::new() };
    let colour = colour_of(player.id());
    if let Some(walker) = pawn.get::<Walker>() {
        figure.add_walker(walker, pose, colour);
    } else {
        let Flyer { radius_m, eye_height_m, .. } = pawn.get::<Flyer>().cloned().unwrap_or_default();
        let eye = Pose { position: pose.position + DVec3::Y * eye_height_m, ..pose };
        figure.add_head(eye, radius_m * HEAD_SIZE, colour);
    }
    figure.parts
}

fn is_visible(entity: EntityRef) -> bool {
    let has_mesh = entity.get::<MeshRenderer>().is_some_and(|renderer| renderer.visible);
    (has_mesh || entity.has(ComponentKind::ParametricBlock)) && !entity.has(ComponentKind::Cutter)
}

struct Figure {
    player: PlayerId,
    parts: Vec<(Entity, Pose)>,
}

impl Figure {
    fn add_walker(&mut self, walker: &Walker, feet: Pose, colour: [f32; 3]) {
        let radius = walker.radius_m;
        let head_radius = (radius * HEAD_SIZE).min(walker.height_m / 6.0);
        // The head sinks a little into the body, so that there is no gap.
        let body_height = walker.height_m - 1.7 * head_radius;
        // A squat pawn has no room for a round capsule, and gets a flattened one.
        let straight = (body_height - 2.0 * radius).max(0.1 * radius);
        let squash = body_height / (straight + 2.0 * radius);
        let body = Transform::at(DVec3::Y * body_height / 2.0).scaled(dvec3(1.0, squash, 1.0));
        self.add(Part::Body, feet, body, Mesh::capsule(radius, straight), paint(colour, 0.55));

        let pack_size = dvec3(0.68 * radius, 0.13 * body_height, 0.42 * radius);
        let pack = Transform::at(dvec3(0.0, 0.63 * body_height, 0.85 * radius)).scaled(pack_size);
        self.add(Part::Pack, feet, pack, Mesh::capsule(1.0, 1.0), paint(PACK, 0.7));

        let head = Pose::new(DVec3::Y * (walker.height_m - head_radius), DQuat::from_rotation_x(walker.pitch_rad));
        self.add_head(feet * head, head_radius, HELMET);
    }

    fn add_head(&mut self, pose: Pose, radius: f64, colour: [f32; 3]) {
        let head = Transform::default().scaled(DVec3::splat(radius));
        self.add(Part::Head, pose, head, Mesh::sphere(1.0), paint(colour, 0.35));
        let visor = Transform::at(dvec3(0.0, 0.05, -0.44) * radius).scaled(dvec3(0.8, 0.56, 0.66) * radius);
        self.add(Part::Visor, pose, visor, Mesh::sphere(1.0), paint(VISOR, 0.15));
    }

    fn add(&mut self, part: Part, frame: Pose, transform: Transform, mesh: Mesh, material: Material) {
        let pose = frame * transform.pose();
        let entity = Entity::with_uuid(part.uuid(self.player), String::new()).with(transform);
        self.parts.push((entity.with(MeshRenderer { material, ..MeshRenderer::new(mesh) }), pose));
    }
}

fn paint([red, green, blue]: [f32; 3], roughness: f32) -> Material {
    Material { base_color: [red, green, blue, 1.0], roughness, ..Material::default() }
}

/// A bright colour, in linear light.
fn colour_of(player: PlayerId) -> [f32; 3] {
    const VALUE: f64 = 0.9;
    const SATURATION: f64 = 0.68;
    let hue = FIRST_HUE + HUE_STEP * f64::from(player.0.saturating_sub(1));
    [5.0, 3.0, 1.0].map(|channel: f64| {
        let sixth = (channel + hue / 60.0) % 6.0;
        let share = 1.0 - SATURATION * sixth.min(4.0 - sixth).clamp(0.0, 1.0);
        srgb_to_linear((VALUE * share) as f32)
    })
}
