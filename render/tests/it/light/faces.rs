//! Blocks whose faces have materials of their own, and glass.

use jarvig_core::component::{
    Cutter, DirectionalLight, Face, FaceMaterial, Material, Mesh, MeshRenderer, ParametricBlock, Transform,
};
use jarvig_core::glam::{DQuat, DVec3, Vec3, dvec3};
use jarvig_core::{Edit, Entity, LevelDocument, Pose};
use jarvig_render::{Quality, ViewMode, Viewpoint};

use crate::stage::*;

const COLORS: [[f32; 3]; 6] =
    [[1.0, 0.0, 0.0], [0.0, 1.0, 1.0], [0.0, 1.0, 0.0], [1.0, 0.0, 1.0], [0.0, 0.0, 1.0], [1.0, 1.0, 0.0]];

/// A cube of 4 m. The first face has the block's own material.
fn six_colours() -> ParametricBlock {
    let mut block = ParametricBlock::default();
    block.size_m = DVec3::splat(4.0);
    block.material = material(COLORS[0], 0.0, 1.0);
    for (slot, face) in (0..).zip(Face::ALL).skip(1) {
        block.materials.push(material(COLORS[slot as usize], 0.0, 1.0));
        block.face_materials.push(FaceMaterial::new(face, slot));
    }
    block
}

/// A slab of 4 m by 4 m, 2 m above the floor.
fn pane(stage: &mut Stage, material: Material, top: Option<Material>) {
    let mut block = ParametricBlock::default();
    block.size_m = dvec3(4.0, 0.1, 4.0);
    block.material = material;
    block.face_materials.extend(top.as_ref().map(|_| FaceMaterial::new(Face::Top, 1)));
    block.materials.extend(top);
    stage.add(Transform::at(2.0 * DVec3::Y), block);
}

#[test]
fn each_face_has_its_own_material_with_or_without_a_bevel_and_insets() {
    let mut stage = Stage::new(ViewMode::BaseColor);
    let turn = DQuat::from_rotation_y(0.5);
    let cube = stage.add(Transform::default().rotated(turn), six_colours());
    for (bevel_m, inset_m) in [(0.0, 0.0), (0.3, 0.8)] {
        let mut block = six_colours();
        block.bevel_m = bevel_m;
        block.inset_m = [inset_m; 6];
        stage.edit(Edit::SetComponent(cube, block.into()));
        for (face, color) in Face::ALL.into_iter().zip(COLORS) {
            let rotation = turn * DQuat::from_rotation_arc(DVec3::Z, face.normal());
            let eye = Pose::new(rotation * DVec3::Z * 10.0, rotation);
            stage.frame.viewpoint = Viewpoint::orthographic(eye, f64::from(SIDE) * PIXEL_M, 0.1, 100.0);
            let shot = stage.settled();
            // The outer four are on the rim of an inset.
            for (x, y) in [(0.0, 0.0), (1.3, 0.0), (-1.3, 0.0), (0.0, 1.3), (0.0, -1.3)] {
                assert_codes(shot.at(x, y), encoded(color.into()), 2.0);
            }
        }
    }
}

#[test]
fn a_cut_surface_has_the_main_material_or_on_a_bevelled_block_that_of_the_parallel_face() {
    const MAIN: [f32; 3] = [0.3, 0.2, 0.1];
    for bevel_m in [0.0, 0.01] {
        let mut stage = Stage::new(ViewMode::BaseColor);
        let mut block = six_colours();
        block.materials.push(std::mem::replace(&mut block.material, material(MAIN, 0.0, 1.0)));
        block.face_materials.push(FaceMaterial::new(Face::Right, 6));
        block.bevel_m = bevel_m;
        let cube = stage.add(Transform::default(), block);
        let mut notch = ParametricBlock::default();
        notch.size_m = DVec3::splat(2.0);
        let cutter = Entity::new("Notch").with(Transform::at(DVec3::splat(2.0))).with(notch).with(Cutter::default());
        stage.edit(Edit::Create(cutter.child_of(cube)));
        // From above the corner, the middle of the picture shows the notch's floor, and then its two walls.
        let rotation = DQuat::from_rotation_y(45_f64.to_radians()) * DQuat::from_rotation_x(-0.6);
        let eye = Pose::new(DVec3::ONE + rotation * DVec3::Z * 10.0, rotation);
        stage.frame.viewpoint = Viewpoint::orthographic(eye, f64::from(SIDE) * PIXEL_M, 0.1, 100.0);
        let shot = stage.settled();
        for (x, y, face) in [(0.0, 0.4, Face::Top), (-0.4, -0.2, Face::Right), (0.4, -0.2, Face::Front)] {
            let color = if bevel_m == 0.0 { MAIN } else { COLORS[face as usize] };
            assert_codes(shot.at(x, y), encoded(color.into()), 2.0);
        }
        assert_codes(shot.at(-1.5, 1.0), encoded(COLORS[Face::Front as usize].into()), 2.0);
    }
}

#[test]
fn glass_shows_what_is_behind_it_on_a_whole_block_or_on_one_face() {
    for &quality in Quality::ALL {
        for (whole, top) in [(Material::glass(), None), (matte(), Some(Material::glass()))] {
            let mut stage = Stage::lit_at(quality);
            stage.add_floor(glowing([0.5, 0.2, 0.0]));
            pane(&mut stage, whole, top);
            let [r, g, b, alpha] = Material::glass().base_color;
            let transmission = Vec3::new(r, g, b) * (1.0 - alpha) * (1.0 - 0.08 / 1.04);
            stage.settled().assert_radiance(0.0, 0.0, Vec3::new(0.5, 0.2, 0.0) * transmission);
        }
    }
}

#[test]
fn clear_glass_reflects_the_sky_from_both_its_surfaces() {
    for &quality in Quality::ALL {
        let mut stage = Stage::lit_at(quality);
        stage.set_sky([2.0; 3], [2.0; 3]);
        stage.add_floor(material([0.0; 3], 1.0, 1.0));
        let mut clear = Material::glass();
        clear.base_color[3] = 0.0;
        pane(&mut stage, clear, None);
        assert_codes(stage.settled().at(0.0, 0.0), displayed(Vec3::splat(2.0 * 0.08 / 1.04)), 4.0);
    }
}

#[test]
fn glass_casts_no_shadow_and_another_material_with_alpha_is_as_opaque_as_ever() {
    let floor_beside = |material: Option<Material>| {
        let mut stage = Stage::new(ViewMode::Direct);
        stage.add_floor(matte());
        let mut sun = DirectionalLight(light(2.0));
        sun.cast_shadows = true;
        stage.add(Transform::default().rotated(DQuat::from_rotation_z(0.7) * downwards()), sun);
        if let Some(material) = material {
            let mut cube = MeshRenderer::new(Mesh::cube(2.0));
            cube.material = material;
            stage.add(Transform::at(DVec3::Y), cube);
        }
        stage.settled()
    };
    let mut faded = matte();
    faded.base_color[3] = 0.1;
    let [bare, glass, faded, solid] = [None, Some(Material::glass()), Some(faded), Some(matte())].map(floor_beside);
    assert!(solid.at(1.8, 0.0).x + 50.0 < bare.at(1.8, 0.0).x);
    assert_codes(glass.at(1.8, 0.0), bare.at(1.8, 0.0), 2.0);
    faded.assert_matches(&solid, 0);
}

#[test]
fn a_body_is_drawn_with_the_materials_of_its_faces_cut_or_not() {
    let level = include_bytes!("../../../../core/tests/frozen/Content/Levels/EditedBlocks.jarviglevel");
    let level = LevelDocument::parse(level).unwrap();
    // An L, whose seat is the half towards +X.
    let bench = level.named("Bench").next().unwrap().get::<ParametricBlock>().unwrap();
    let [main, seat] = [&bench.material, &bench.materials[0]].map(|it| encoded(Vec3::from_slice(&it.base_color)));
    let mut stage = Stage::new(ViewMode::BaseColor);
    let uuid = stage.add(Transform::default().scaled(DVec3::splat(2.0)), bench.clone());
    for is_cut in [false, true] {
        let shot = stage.settled();
        assert_codes(shot.at(-1.0, 0.0), main, 2.0);
        assert_codes(shot.at(1.0, 0.0), if is_cut { main } else { seat }, 2.0);
        assert_codes(shot.at(1.0, 0.8), seat, 2.0);
        let dent = Entity::new("Dent").with(Transform::at(DVec3::X)).with(ParametricBlock::default());
        stage.edit(Edit::Create(dent.with(Cutter::default()).child_of(uuid)));
    }
}
