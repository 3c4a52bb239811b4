//! Traced light: what walls hold out, what bounces, what mirrors show, and how all of it follows changes.

mod changes;
mod energy;
mod mirrors;
mod walls;

use jarvig_core::component::{DirectionalLight, Light, Material, Mesh, PointLight, Transform};
use jarvig_core::glam::{DQuat, DVec3, EulerRot, Vec3, dvec3};
use jarvig_core::{EntityUuid, Pose};
use jarvig_render::{ViewMode, Viewpoint};

use crate::stage::*;

const WALL_M: f64 = 0.02;
/// The inside of the room, from its floor's middle.
const ROOM_LOW: DVec3 = dvec3(-2.0, 0.0, -2.0);
const ROOM_HIGH: DVec3 = dvec3(2.0, 2.5, 2.0);

fn white() -> Material {
    material([0.7; 3], 0.0, 1.0)
}

fn mirror() -> Material {
    material([1.0; 3], 1.0, 0.0)
}

fn turned(yaw_deg: f64, pitch_deg: f64) -> DQuat {
    DQuat::from_euler(EulerRot::YXZ, yaw_deg.to_radians(), pitch_deg.to_radians(), 0.0)
}

fn casting(intensity: f32) -> Light {
    let mut light = light(intensity);
    light.cast_shadows = true;
    light
}

impl Stage {
    fn add_box(&mut self, low: DVec3, high: DVec3, material: Material) -> EntityUuid {
        let mut transform = Transform::at(low.midpoint(high));
        transform.scale = high - low;
        self.add_mesh(transform, Mesh::cube(1.0), material)
    }

    fn add_sun(&mut self, rotation: DQuat, lux: f32) -> EntityUuid {
        self.add(Transform::default().rotated(rotation), DirectionalLight(casting(lux)))
    }

    fn add_lamp(&mut self, position: DVec3, candela: f32) -> EntityUuid {
        self.add(Transform::at(position), PointLight(casting(candela)))
    }

    fn look(&mut self, from: DVec3, rotation: DQuat) {
        self.frame.viewpoint = Viewpoint::perspective(Pose::new(from, rotation), 80.0, 0.05);
    }

    /// The last of some frames, through which the camera turns a little, so that the picture never comes to rest.
    fn after_moving_frames(&mut self, frames: u32) -> Shot {
        let rotation = self.frame.viewpoint.pose.rotation;
        for left in (0..frames).rev() {
            self.frame.viewpoint.pose.rotation = turned(0.05 * f64::from(left % 2 + left.min(1)), 0.0) * rotation;
            self.renderer.render_complete(&self.world.extract(), &self.frame).unwrap();
        }
        Shot(self.renderer.read_picture().unwrap())
    }
}

/// A stage in the dark with a sealed room on a wide ground, seen from inside. Its walls only touch each other.
struct Room {
    stage: Stage,
    /// The wall behind the camera.
    door: EntityUuid,
}

impl Room {
    fn at(origin: DVec3) -> Self {
        let mut stage = Stage::new(ViewMode::Lit);
        stage.add_mesh(Transform::at(origin), Mesh::floor(60.0, 60.0), white());
        let [low, high] = [origin + ROOM_LOW, origin + ROOM_HIGH];
        let [outer_low, outer_high] = [low - dvec3(WALL_M, 0.0, WALL_M), high + WALL_M];
        stage.add_box(outer_low.with_y(high.y), outer_high, white());
        stage.add_box(low.with_x(outer_low.x), high.with_x(low.x), white());
        stage.add_box(low.with_x(high.x), high.with_x(outer_high.x), white());
        stage.add_box(outer_low, dvec3(outer_high.x, high.y, low.z), white());
        let door = stage.add_box(outer_low.with_z(high.z), outer_high.with_y(high.y), white());
        stage.look(origin + dvec3(0.0, 1.25, 1.8), DQuat::IDENTITY);
        Self { stage, door }
    }
}

impl Shot {
    fn brightest(&self) -> f32 {
        pixels().map(|(x, y)| self.pixel(x, y).max_element()).fold(0.0, f32::max)
    }

    /// The mean codes of the pixels up to `reach` from one.
    fn around(&self, x: u32, y: u32, reach: u32) -> Vec3 {
        let near = || pixels().filter(|&(other_x, other_y)| x.abs_diff(other_x).max(y.abs_diff(other_y)) <= reach);
        near().map(|(x, y)| self.pixel(x, y)).sum::<Vec3>() / near().count() as f32
    }

    fn mean(&self) -> Vec3 {
        self.around(0, 0, SIDE)
    }
}
