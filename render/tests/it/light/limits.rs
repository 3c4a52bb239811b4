//! Levels with more suns, probes or textures than the renderer has room for.

use jarvig_core::Edit;
use jarvig_core::component::{DirectionalLight, Material, Mesh, Transform};
use jarvig_core::glam::{DVec3, Vec3, dvec3};
use jarvig_render::ViewMode;

use super::probes::{add_probe, under_ceiling};
use super::texture_sets::{map_path, stage_in};
use crate::stage::*;
use crate::warnings::warnings_of;

#[test]
fn of_too_many_suns_the_brightest_shine_and_there_is_one_warning() {
    let mut stage = Stage::new(ViewMode::Direct);
    stage.add_floor(matte());
    let add_sun = |stage: &mut Stage, color, lux| {
        let mut sun = light(lux);
        sun.color = color;
        stage.add(Transform::default().rotated(downwards()), DirectionalLight(sun))
    };
    add_sun(&mut stage, [0.0, 0.0, 1.0], 0.1);
    (0..15).for_each(|_| _ = add_sun(&mut stage, [1.0, 0.0, 0.0], 0.11));
    let shines = |stage: &mut Stage| stage.next_frame().at(0.0, 0.0).to_array().map(|code| code > 5.0);
    assert_eq!(warnings_of(|| assert_eq!([true, false, true], shines(&mut stage))), [""; 0]);

    let green = add_sun(&mut stage, [0.0, 1.0, 0.0], 0.12);
    let warnings = warnings_of(|| {
        assert_eq!([true, true, false], shines(&mut stage));
        stage.move_to(green, DVec3::X);
        stage.next_frame();
    });
    assert!(matches!(&warnings[..], [only] if only.contains("17 directional lights")), "{warnings:?}");

    stage.edit(Edit::Delete(green));
    assert_eq!([true, false, true], shines(&mut stage));
}

#[test]
fn of_too_many_probes_the_nearest_are_used_and_there_is_one_warning() {
    let (mut stage, _) = under_ceiling([0.3; 3]);
    let places = || (0..33).map(|index| dvec3(f64::from(index) * 0.7, 0.0, 0.0));
    stage.add_mesh(Transform::at(DVec3::Y * -0.01), Mesh::floor(60.0, 8.0), material([1.0; 3], 1.0, 0.0));
    places().for_each(|place| _ = add_probe(&mut stage, place.with_y(0.1), 0.6));
    let [first, last] = [places().next(), places().next_back()].map(Option::unwrap);
    // The whole row is in the picture from either end.
    stage.frame.size = [7 * SIDE + 6, SIDE];
    let mut mirrors_from = |end: DVec3| {
        stage.frame.viewpoint = from_above(end);
        let shot = stage.next_frame();
        let column = |place: DVec3| ((place.x - end.x) / PIXEL_M + f64::from(shot.0.width / 2)).round() as u32;
        places().filter(|&place| shot.pixel(column(place), SIDE / 2).x < 100.0).collect::<Vec<_>>()
    };
    let warnings = warnings_of(|| assert_eq!([mirrors_from(first), mirrors_from(last)], [[last], [first]]));
    assert!(matches!(&warnings[..], [only] if only.contains("33 reflection probes")), "{warnings:?}");
}

#[test]
fn textures_beyond_a_pools_room_are_shrunk_then_left_out_until_there_is_room() {
    let project = scratch_project();
    let mut stage = stage_in(project.path(), ViewMode::BaseColor);
    // One texture of 512, or sixteen of 128.
    stage.renderer.tuning_mut().texture_pool_bytes = 4 * 512 * 512;
    let place = |index: u32| dvec3(f64::from(index % 6) - 2.5, 0.0, f64::from(index / 6) - 1.0);
    let mut tiles = Vec::new();
    let mut add_tiles = |stage: &mut Stage, count: usize| {
        for _ in 0..count {
            let name = format!("Set{}", tiles.len());
            let red = image::RgbImage::from_pixel(200, 200, [255, 0, 0].into());
            red.save(map_path(project.path(), &name, "Color.png")).unwrap();
            let transform = Transform::at(place(tiles.len() as u32));
            tiles.push(stage.add_mesh(transform, Mesh::floor(1.0, 1.0), Material::texture_set(name)));
        }
        warnings_of(|| drop(stage.settled()))
    };
    let red_tiles = |stage: &mut Stage| {
        let shot = stage.settled();
        (0..18).filter(|&index| shot.at(place(index).x, place(index).z) == Vec3::X * 255.0).collect::<Vec<_>>()
    };

    assert_eq!(add_tiles(&mut stage, 1), [""; 0]);
    let warnings = add_tiles(&mut stage, 16);
    assert!(matches!(&warnings[..], [only] if only.contains("_Color.png") && only.contains("smaller")), "{warnings:?}");
    let warnings = add_tiles(&mut stage, 1);
    assert!(matches!(&warnings[..], [only] if only.contains("Set17") && only.contains("stand-in")), "{warnings:?}");
    assert_eq!(red_tiles(&mut stage), Vec::from_iter(0..17));
    assert_codes(stage.settled().at(place(17).x, place(17).z), encoded(Vec3::splat(0.5)), 1.0);

    stage.edit(Edit::Delete(tiles[0]));
    assert_eq!(red_tiles(&mut stage), Vec::from_iter(1..18));
}
