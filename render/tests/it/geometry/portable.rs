//! The rasterisers that a device may get by itself all draw one picture, bit for bit.

use jarvig_core::component::{DirectionalLight, Material, PointLight, ReflectionProbe};
use jarvig_core::serde_json::json;
use jarvig_render::internal::Rasteriser;
use jarvig_render::{Quality, Renderer};
use tempfile::TempDir;

use super::*;
use crate::light::models::with_model_of;
use crate::stage::light;

/// Triangles of every size, a cutout, more panes than a pixel keeps, faces in one plane, shadows, a probe and an outline.
fn yard() -> (Stage, TempDir, EntityUuid) {
    let holes = image::RgbaImage::from_fn(64, 64, |x, y| [if (x / 8 + y / 8) % 2 == 0 { 255 } else { 0 }; 4].into());
    let masked = json!({"alphaMode": "MASK", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}});
    let (mut stage, folder) = with_model_of(&holes, None, ViewMode::Lit, masked, [1.0; 4]);
    stage.frame.size = [97, 61];
    stage.frame.viewpoint = looking(dvec3(1.0, 3.0, 6.0), 10.0, -25.0);
    stage.set_sky([0.4; 3], [0.1; 3]);
    put(&mut stage, Transform::default(), Mesh::floor(300.0, 300.0));
    let ball = stage.add_mesh(Transform::at(dvec3(-2.0, 1.0, 1.0)), sphere(1.0, 32), material([0.9; 3], 1.0, 0.1));
    for index in 0..6 {
        let step = f64::from(index);
        let color = [0.15 * index as f32, 0.8, 0.3];
        let wall = Transform::at(dvec3(0.7 * step - 3.0, 1.0, -3.0)).scaled(dvec3(3.0, 2.0 + 0.3 * step, 0.2));
        stage.add_mesh(wall, Mesh::cube(1.0), material(color, 0.0, 0.7));
        let mut glass = Material::glass();
        glass.base_color = [color[0], color[1], color[2], 0.3];
        let pane = Transform::at(dvec3(2.0 - 0.1 * step, 1.5, 2.0 + 0.2 * step)).scaled(dvec3(1.0, 1.0, 0.02));
        stage.add_mesh(pane, Mesh::cube(1.0), glass);
    }
    // Two panes with the same depth keys both count.
    for _ in 0..2 {
        stage.add_mesh(Transform::at(dvec3(-0.5, 0.6, 3.0)), Mesh::cube(0.8), Material::glass());
    }
    let mut shadowed = light(2.0);
    (shadowed.cast_shadows, shadowed.shadow_resolution) = (true, 128);
    stage.add(Transform::default().rotated(DQuat::from_rotation_x(-1.0)), DirectionalLight(shadowed.clone()));
    stage.add(Transform::at(dvec3(0.0, 2.5, 0.0)), PointLight(shadowed));
    let mut probe = ReflectionProbe::default();
    (probe.radius_m, probe.resolution) = (10.0, 32);
    stage.add(Transform::at(2.0 * DVec3::Y), probe);
    (stage, folder, ball)
}

fn start_again(stage: &mut Stage, rasteriser: Rasteriser) {
    stage.renderer = Renderer::on(stage.renderer.gpu().clone()).unwrap();
    stage.renderer.tuning_mut().rasteriser = rasteriser;
}

/// Every view reads only the visibility buffer, the shadow maps and the probes, and these two show all of them.
#[test]
fn portable_compute_and_hybrid_draw_and_pick_alike() {
    let (mut stage, _folder, ball) = yard();
    let modes = [ViewMode::Normal, ViewMode::Lit];
    stage.frame.quality = Quality::Low;
    let [reference, others @ ..] = [Rasteriser::Compute, Rasteriser::Hybrid, Rasteriser::Portable].map(|rasteriser| {
        start_again(&mut stage, rasteriser);
        stage.renderer.set_selection(&[ball]);
        // Settling waits for the cutout's image, and shifts the camera by many fractions of a pixel.
        let shots = modes.map(|mode| {
            stage.frame.mode = mode;
            if mode == modes[0] { stage.settled() } else { stage.next_frame() }
        });
        let snapshot = stage.world.extract();
        let pick = |step| stage.renderer.pick(&snapshot, [step * 37 % 97, step]).unwrap();
        let picks: Vec<_> = (0..60).step_by(3).map(pick).collect();
        assert_eq!(stage.renderer.rasteriser(), Some(rasteriser));
        (rasteriser, shots, picks, shown(&mut stage))
    });
    assert!(reference.3.len() > 12, "{:?}", reference.3);
    for (rasteriser, shots, picks, entities) in others {
        for (mode, (shot, expected)) in modes.iter().zip(shots.iter().zip(&reference.1)) {
            assert_eq!(differing_pixels(shot, expected, 0), 0, "{rasteriser:?} in {mode:?}");
        }
        assert_eq!((&picks, &entities), (&reference.2, &reference.3), "{rasteriser:?}");
    }
}

/// The cutout passes through the ball, and its image arrives after the first frame.
#[test]
fn an_outline_follows_a_cutout_that_gets_its_holes_later() {
    let (mut stage, _folder, ball) = yard();
    stage.frame.mode = ViewMode::Normal;
    stage.frame.quality = Quality::Low;
    stage.renderer.set_selection(&[ball]);
    let first = stage.settled();
    let viewpoint = std::mem::replace(&mut stage.frame.viewpoint, looking(DVec3::Y, 0.0, 0.0));
    stage.next_frame();
    stage.frame.viewpoint = viewpoint;
    assert_eq!(differing_pixels(&stage.settled(), &first, 0), 0);
}

#[test]
fn live_frames_try_the_other_rasteriser_and_show_the_same() {
    let mut stage = crowd(4);
    let poses = [0.0, 1.0].map(|yaw| looking(dvec3(0.3, 0.5, 9.0), yaw, -10.0));
    stage.settled();
    let expected = poses.map(|pose| {
        stage.frame.viewpoint = pose;
        stage.next_frame()
    });
    // The hybrid rasteriser has draw calls, and the other has none. A trial waits for pipelines to compile.
    let mut have_drawn = [false; 2];
    for frame in 0..20_000 {
        stage.frame.viewpoint = poses[frame % 2];
        stage.renderer.render(&stage.world.extract(), &stage.frame).unwrap();
        assert_eq!(stage.renderer.read_picture().unwrap(), expected[frame % 2].0, "frame {frame}");
        have_drawn[usize::from(stage.renderer.stats().draw_calls > 0)] = true;
        if have_drawn == [true; 2] {
            return;
        }
    }
    panic!("there was no trial");
}
