//! Frames that are split into many submissions, as they are on a card that takes long over them.

use jarvig_core::component::{DirectionalLight, Material, Mesh, Transform};
use jarvig_core::glam::{DQuat, DVec3, dvec3};
use jarvig_render::{FrameStats, Quality};

use crate::light::probes::add_probe;
use crate::stage::*;

/// Meshlets, large triangles, glass, a mirror and shadows, in a picture that is large enough to be shaded in bands.
fn yard(quality: Quality) -> Stage {
    let mut stage = Stage::lit_at(quality);
    stage.frame.size = [372, 356];
    stage.set_sky([0.4; 3], [0.1; 3]);
    stage.add_floor(matte());
    let materials = [material([0.8, 0.2, 0.2], 0.0, 0.8), material([0.9; 3], 1.0, 0.0), Material::glass()];
    for index in 0..9 {
        let at = dvec3(f64::from(index % 3 - 1) * 2.0, 1.0, f64::from(index / 3 - 1) * 2.0);
        let mesh = if index % 2 == 0 { Mesh::sphere(0.7) } else { Mesh::cube(1.0) };
        stage.add_mesh(Transform::at(at), mesh, materials[index as usize / 3].clone());
    }
    let mut sun = light(2.0);
    (sun.cast_shadows, sun.shadow_resolution) = (true, 256);
    stage.add(Transform::default().rotated(DQuat::from_rotation_x(-1.0)), DirectionalLight(sun));
    add_probe(&mut stage, 3.0 * DVec3::Y, 10.0);
    stage
}

/// The first frame of a new renderer, for which no pass has been timed.
fn first_frame(stage: &mut Stage, submission_ms: f64) -> (Shot, FrameStats) {
    stage.renderer = jarvig_render::Renderer::on(stage.renderer.gpu().clone()).unwrap();
    stage.renderer.tuning_mut().submission_ms = submission_ms;
    (stage.next_frame(), stage.renderer.stats())
}

#[test]
fn a_split_frame_shows_the_same_picture() {
    for quality in [Quality::High, Quality::Low] {
        let mut stage = yard(quality);
        let (whole, whole_stats) = first_frame(&mut stage, f64::INFINITY);
        let (split, stats) = first_frame(&mut stage, 2.0);
        split.assert_matches(&whole, 0);
        assert_eq!(whole_stats.submissions, 1);
        // So many also need more timestamps than there is room for at first.
        assert!(stats.submissions > 128, "{stats:?}");
        assert!(stats.dispatches > whole_stats.dispatches && stats.draw_calls > whole_stats.draw_calls, "{stats:?}");
        assert_eq!(stats.triangles_drawn, whole_stats.triangles_drawn);
        let names = |stats: &FrameStats| stats.passes.iter().map(|&(name, _)| name).collect::<Vec<_>>();
        assert_eq!(names(&stats), names(&whole_stats));
    }
}
