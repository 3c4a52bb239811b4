//! Which of two faces shows where they lie in one plane, or nearly so.

use jarvig_core::component::Material;
use jarvig_core::glam::Vec3;
use jarvig_render::internal::Rasteriser;

use super::*;

const RASTERISERS: [Rasteriser; 4] =
    [Rasteriser::Hardware, Rasteriser::Compute, Rasteriser::Hybrid, Rasteriser::Portable];
const RED: [f32; 3] = [1.0, 0.0, 0.0];
const GREEN: [f32; 3] = [0.0, 1.0, 0.0];
const BLUE: [f32; 3] = [0.0, 0.0, 1.0];

/// Walls whose fronts lie in the XY plane of `place`.
struct Walls {
    stage: Stage,
    place: Pose,
}

impl Walls {
    fn new(rasteriser: Rasteriser, place: Pose) -> Self {
        let mut stage = empty_stage();
        stage.frame.mode = ViewMode::BaseColor;
        stage.renderer.tuning_mut().rasteriser = rasteriser;
        Self { stage, place }
    }

    /// `front` is the middle of its front.
    fn add(&mut self, front: DVec3, size: DVec3, material: Material) {
        let center = self.place.position + self.place.rotation * (front - DVec3::Z * size.z / 2.0);
        self.stage.add_mesh(Transform::at(center).rotated(self.place.rotation).scaled(size), Mesh::cube(1.0), material);
    }

    fn skip_slots(&mut self, count: u32) {
        for _ in 0..count {
            put(&mut self.stage, Transform::at(DVec3::Y * -900.0), Mesh::cube(0.1));
        }
    }

    /// From near and far, square on and at a graze, and in an orthographic view. Every pixel of each picture shows the
    /// square metre around the origin.
    fn assert_shows(&mut self, color: [f32; 3], farthest_m: f64) {
        for step in 0..14 {
            let spread = (dvec3(0.82, 0.67, 0.55) * f64::from(step)).fract();
            let rotation = DQuat::from_euler(EulerRot::YXZ, (spread.x - 0.5) * 2.6, (spread.y - 0.5) * 1.2, spread.z);
            let distance = 0.5 * (2.0 * farthest_m).powf(spread.z);
            let pose = self.place * Pose::new(rotation * DVec3::Z * distance, rotation);
            let height = 0.25 * (rotation * DVec3::Z).z;
            self.stage.frame.viewpoint = if step % 4 == 3 {
                Viewpoint::orthographic(pose, height, -5e3, 5e3)
            } else {
                Viewpoint::perspective(pose, (height / distance).to_degrees(), 0.1)
            };
            assert_eq!(self.other_pixels(color), 0, "from {:?}", self.stage.frame.viewpoint);
        }
    }

    fn other_pixels(&mut self, color: [f32; 3]) -> usize {
        let shot = self.stage.next_frame();
        let pixels = (0..SIZE[0] * SIZE[1]).map(|index| shot.pixel(index % SIZE[0], index / SIZE[0]));
        pixels.filter(|codes| !codes.abs_diff_eq(Vec3::from(color) * 255.0, 2.0)).count()
    }
}

fn paint(color: [f32; 3]) -> Material {
    material(color, 0.0, 1.0)
}

fn turned() -> Pose {
    Pose::new(dvec3(3e6, 17.3, -41.7), DQuat::from_euler(EulerRot::YXZ, 0.6, 0.2, -0.1))
}

#[test]
fn of_walls_in_one_plane_the_last_shows_from_every_pose() {
    for rasteriser in RASTERISERS {
        for place in [Pose::IDENTITY, turned()] {
            let mut walls = Walls::new(rasteriser, place);
            walls.add(dvec3(-1.0, 0.2, 0.0), dvec3(4.0, 2.0, 0.2), paint(BLUE));
            walls.add(dvec3(9.0, 1.0, 0.0), dvec3(60.0, 7.0, 0.5), paint(RED));
            walls.skip_slots(31);
            walls.add(dvec3(0.7, 0.0, 0.0), dvec3(3.0, 2.0, 0.1), paint(GREEN));
            walls.assert_shows(GREEN, 300.0);
        }
    }
}

#[test]
fn a_wall_that_is_a_few_pixels_wide_never_shows_through_a_later_one() {
    for rasteriser in RASTERISERS {
        let mut walls = Walls::new(rasteriser, turned());
        for index in 0..25 {
            let front = dvec3(f64::from(index % 5), f64::from(index / 5), 0.0) * 0.03 - dvec3(0.06, 0.06, 0.0);
            walls.add(front, dvec3(0.008, 0.011, 0.004), paint(RED));
        }
        walls.add(DVec3::ZERO, dvec3(3.0, 2.0, 0.1), paint(GREEN));
        walls.assert_shows(GREEN, 30.0);
    }
}

#[test]
fn a_wall_that_is_a_millimetre_in_front_shows() {
    for rasteriser in RASTERISERS {
        let mut walls = Walls::new(rasteriser, turned());
        walls.add(DVec3::Z * 1e-3, dvec3(3.0, 2.0, 0.1), paint(GREEN));
        walls.add(dvec3(9.0, 1.0, 0.0), dvec3(60.0, 7.0, 0.5), paint(RED));
        walls.assert_shows(GREEN, 100.0);
    }
}

#[test]
fn a_pane_in_the_plane_of_a_wall_follows_the_same_rule() {
    let mut pane = Material::glass();
    pane.base_color = [0.0, 1.0, 0.0, 1.0];
    let mut walls = Walls::new(Rasteriser::Compute, turned());
    walls.add(dvec3(9.0, 1.0, 0.0), dvec3(60.0, 7.0, 0.5), paint(RED));
    walls.add(DVec3::ZERO, dvec3(3.0, 2.0, 0.1), pane);
    walls.assert_shows(GREEN, 30.0);
    walls.add(dvec3(-1.0, 0.2, 0.0), dvec3(4.0, 2.0, 0.2), paint(BLUE));
    walls.assert_shows(BLUE, 30.0);
}

#[test]
fn many_layers_that_fill_the_picture_settle_on_the_last() {
    let mut walls = Walls::new(Rasteriser::Compute, Pose::IDENTITY);
    for layer in 0..9 {
        let size = dvec3(40.0, 30.0, 0.2) + f64::from(layer) * 0.37;
        walls.add(DVec3::ZERO, size, paint(if layer == 8 { GREEN } else { RED }));
    }
    walls.stage.frame.viewpoint = looking(dvec3(0.3, 0.2, 3.0), 20.0, -10.0);
    walls.stage.settled();
    assert_eq!(walls.other_pixels(GREEN), 0);
}
