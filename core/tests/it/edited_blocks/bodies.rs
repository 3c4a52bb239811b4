//! A body is checked, triangulated, drawn, hit and cut.

use std::f64::consts::TAU;

use jarvig_core::component::{Cutter, FaceId, Material, Transform};
use jarvig_core::glam::{DVec2, DVec3, dvec2, dvec3};
use jarvig_core::internal::arrange::{apply_material, face_id_under, paint_face};
use jarvig_core::internal::geometry::{MeshData, build, build_by_slot};
use jarvig_core::internal::snapshot::MeshSource;
use jarvig_core::limits::{BODY_CORNERS, BODY_FACE_CORNERS, BODY_WORK_PER_CORNER};
use jarvig_core::serde_json::json;
use jarvig_core::{Entity, Ray};
use proptest::prelude::*;

use super::*;
use crate::generate;
use crate::geometry::{is_closed, volume};

/// Gives a block these points, centred, and these faces of indices from 0.
fn set_body(block: &mut Value, points: &[DVec3], faces: &[Vec<usize>]) {
    let [min, max] = [DVec3::min, DVec3::max].map(|pick| points.iter().copied().reduce(pick).unwrap());
    let centred = points.iter().map(|&point| point - min.midpoint(max));
    let vertices: Vec<Value> = centred.zip(1..).map(|(it, id)| json!([id, it.x, it.y, it.z])).collect();
    let sides = faces.iter().flat_map(|face| face.iter().zip(face.iter().cycle().skip(1)));
    let edges: Vec<Value> =
        sides.filter(|(a, b)| a < b).zip(1..).map(|((a, b), id)| json!([id, a + 1, b + 1])).collect();
    let ids = |(id, face): (usize, &Vec<usize>)| Value::from_iter([id].iter().chain(face).map(|index| index + 1));
    let faces: Vec<Value> = faces.iter().enumerate().map(ids).collect();
    block["size_m"] = json!((max - min).to_array());
    block["body"] = json!({"next_id": 1_000_000, "vertices": vertices, "edges": edges, "faces": faces});
}

/// A counter-clockwise outline, 1 m thick along Z.
fn prism(outline: &[DVec2]) -> (Vec<DVec3>, Vec<Vec<usize>>) {
    let count = outline.len();
    let points = [1.0, 0.0].iter().flat_map(|&z| outline.iter().map(move |corner| corner.extend(z)));
    let walls = (0..count).map(|it| vec![it, it + count, (it + 1) % count + count, (it + 1) % count]);
    (points.collect(), [(0..count).collect(), (count..2 * count).rev().collect()].into_iter().chain(walls).collect())
}

fn read_prism(outline: &[DVec2]) -> (LevelDocument, Problems) {
    let (points, faces) = prism(outline);
    read_with("Dented", |block| set_body(block, &points, &faces))
}

fn circle(count: usize, radius: impl Fn(usize) -> f64) -> Vec<DVec2> {
    (0..count).map(|index| DVec2::from_angle(TAU * index as f64 / count as f64) * radius(index)).collect()
}

/// A bar with teeth of these heights. A height of 0 leaves corners in a straight line.
fn comb(heights: &[u8]) -> Vec<DVec2> {
    let teeth = heights
        .iter()
        .enumerate()
        .rev()
        .flat_map(|(index, &height)| [index + 1, index].map(|x| dvec2(x as f64 / 4.0, 1.0 + f64::from(height))));
    let mut outline: Vec<DVec2> =
        [DVec2::ZERO, DVec2::X * heights.len() as f64 / 4.0].into_iter().chain(teeth).collect();
    outline.dedup();
    outline
}

fn area(mesh: &MeshData) -> f64 {
    mesh.triangles().map(|[a, b, c]| f64::from((b - a).cross(c - a).length()) / 2.0).sum()
}

/// Triangles that overlap, or that leave the outline, would add to the area.
#[track_caller]
fn assert_covers(outline: &[DVec2]) {
    let (level, warnings) = read_prism(outline);
    assert!(warnings.is_empty(), "{warnings}");
    let mesh = build(&MeshSource::of_block(block(&level, "Dented"))).unwrap();
    let sides = || outline.iter().zip(outline.iter().cycle().skip(1));
    let inside: f64 = sides().map(|(a, b)| a.perp_dot(*b) / 2.0).sum();
    let expected = 2.0 * inside + sides().map(|(a, b)| a.distance(*b)).sum::<f64>();
    assert!((area(&mesh) / expected - 1.0).abs() < 1e-5, "{} is not {expected}", area(&mesh));
    assert!(is_closed(&mesh) && mesh.triangle_count() == 4 * outline.len() - 4);
    assert!(mesh.triangles().all(|[a, b, c]| (b - a).cross(c - a).length() > 0.0));
}

proptest! {
    #![proptest_config(generate::config(48))]

    #[test]
    fn any_concave_face_is_covered_exactly(heights in prop::collection::vec(0..4_u8, 1..24), start in 0..50_usize) {
        let star = circle(heights.len() + 2, |it| 1.0 + f64::from(heights[it % heights.len()]));
        for mut outline in [comb(&heights), star] {
            let count = outline.len();
            outline.rotate_left(start % count);
            assert_covers(&outline);
        }
    }
}

#[test]
fn large_faces_are_within_the_limit_of_work() {
    assert_covers(&circle(BODY_FACE_CORNERS, |_| 20.0));
    assert_covers(&comb(&[0, 1].repeat(150)));
}

#[test]
fn a_face_that_is_not_flat_folds_as_in_the_original_and_is_faceted() {
    let mesh = build(&MeshSource::of_block(block(&frozen(), "Dented"))).unwrap();
    // The top is a fan from its vertex 3, so both its halves lean towards the lowered corner.
    assert!(is_closed(&mesh) && (volume(&mesh) - (1.0 - 0.5 / 3.0)).abs() < 1e-6, "{}", volume(&mesh));
    for ([a, b, c], vertices) in mesh.triangles().zip(mesh.indices.chunks(3)) {
        let normal = (b - a).cross(c - a).normalize();
        assert!(vertices.iter().all(|&it| normal.abs_diff_eq(mesh.normals[it as usize].into(), 1e-6)));
    }
}

#[track_caller]
fn assert_stands_in((level, warnings): (LevelDocument, Problems), cause: &str) {
    assert!(warnings.len() == 1 && warnings[0].message.contains(cause), "not {cause:?}: {warnings}");
    assert!(warnings[0].message.contains("a box stands in") && warnings[0].place.is_some());
    let block = block(&level, "Dented");
    assert!(matches!(MeshSource::of_block(block), MeshSource::Block { .. }) && block.has_fixed_shape());
    assert!(saved(entity(&level, "Dented"))["body"]["vertices"].is_array());
}

#[test]
fn a_body_that_breaks_a_rule_is_kept_and_drawn_as_the_box() {
    type Change = fn(&mut Value);
    let cases: [(&str, Change); 15] = [
        ("its `next_id`", |body| body["next_id"] = json!(-1)),
        ("below `next_id`", |body| body["next_id"] = json!(20)),
        ("the id 0 in `faces`", |body| body["faces"][0][0] = json!(0)),
        ("the id 1 twice in `vertices`", |body| body["vertices"][1][0] = json!(1)),
        ("has no `edges`", |body| body["edges"] = json!({})),
        ("at `faces.2`", |body| body["faces"][2] = json!("top")),
        ("three finite numbers", |body| body["vertices"][0][1] = json!(null)),
        ("a vertex that does not exist", |body| body["faces"][0][1] = json!(19)),
        ("each of them once", |body| body["faces"][0][1] = json!(4)),
        ("along no edge", |body| drop(body["edges"].as_array_mut().unwrap().pop())),
        ("is not closed", |body| drop(body["faces"].as_array_mut().unwrap().pop())),
        ("which no face uses", |body| body["vertices"].as_array_mut().unwrap().push(json!([9, 0, 0, 0]))),
        ("shorter than 0.0001 m", |body| body["vertices"][7][2] = json!(-0.49999)),
        ("but `size_m` is", |body| body["vertices"][7][2] = json!(1e300)),
        ("not on the origin", |body| body["vertices"][7][2] = json!(0.5001)),
    ];
    for (cause, change) in cases {
        assert_stands_in(read_with("Dented", |block| change(&mut block["body"])), cause);
    }
}

#[test]
fn a_body_that_meets_itself_or_is_inside_out_is_drawn_as_the_box() {
    let square = [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y];
    let (cube, faces) = prism(&square);
    let with_second_cube = |scale: f64, offset: DVec3| {
        let points: Vec<DVec3> = cube.iter().copied().chain(cube.iter().map(|&it| it * scale + offset)).collect();
        let more = faces.iter().map(|face| face.iter().map(|index| index + 8).collect());
        read_with("Dented", |block| set_body(block, &points, &faces.iter().cloned().chain(more).collect::<Vec<_>>()))
    };
    assert!(with_second_cube(1.0, DVec3::X * 2.0).1.is_empty());
    assert_stands_in(with_second_cube(1.0, dvec3(0.3, 0.4, 0.6)), "pierces the face");
    // Here the edges pass through the diagonals of the face that they pierce.
    assert_stands_in(with_second_cube(0.5, dvec3(0.25, 0.25, 0.75)), "pierces the face");
    assert_stands_in(with_second_cube(0.5, dvec3(1.0, 1.0, 0.25)), "T-junction");
    assert_stands_in(read_prism(&[DVec2::ZERO, DVec2::Y, DVec2::ONE, DVec2::X]), "inside out");
    assert_stands_in(read_prism(&[DVec2::ZERO, DVec2::ONE, DVec2::X, DVec2::Y]), "has no area");
}

#[test]
fn a_body_past_a_limit_is_drawn_as_the_box() {
    assert_stands_in(read_prism(&circle(BODY_FACE_CORNERS + 1, |_| 20.0)), "limit of 4096 corners");
    let too_many = |block: &mut Value| block["body"]["edges"] = vec![0; BODY_CORNERS + 1].into();
    assert_stands_in(read_with("Dented", too_many), "limit of 200000 corners");

    // Every side of a cone meets every other at its tip.
    let count = 5 * BODY_WORK_PER_CORNER;
    let points: Vec<DVec3> = circle(count, |_| 20.0).iter().map(|it| it.extend(0.0)).chain([DVec3::Z]).collect();
    let sides = (0..count).map(|it| vec![it, (it + 1) % count, count]);
    let faces: Vec<Vec<usize>> = sides.chain([(0..count).rev().collect()]).collect();
    assert_stands_in(read_with("Dented", |block| set_body(block, &points, &faces)), "too intricate");
}

/// The area that each slot covers, in what a renderer would draw for the bench.
fn painted_areas(level: &LevelDocument) -> Vec<(usize, f64)> {
    let snapshot = SceneWorld::from_document(level).extract();
    let instance = snapshot.instances(snapshot.slot_of(id(level, "Bench")).unwrap())[1].unwrap();
    let source = snapshot.mesh_source(instance.mesh).unwrap();
    assert!(is_closed(&build(source).unwrap()));
    build_by_slot(source).unwrap().iter().map(|(slot, mesh)| (*slot, (area(mesh) * 1e3).round() / 1e3)).collect()
}

#[test]
fn faces_keep_their_materials_through_a_cut_which_has_the_main_one() {
    let level = frozen();
    assert_eq!(painted_areas(&level), [(0, 12.0), (1, 1.0), (2, 1.0)]);
    let mut shaft = ParametricBlock::default();
    shaft.size_m = dvec3(0.5, 4.0, 0.5);
    let shaft = Entity::new("Shaft").with(Transform::at(DVec3::X / 2.0)).with(shaft).with(Cutter::default());
    let cut = after(&level, [Edit::Create(shaft.child_of(id(&level, "Bench")))]);
    assert_eq!(painted_areas(&cut), [(0, 12.0 - 0.25 + 2.0), (1, 0.75), (2, 1.0)]);
}

#[test]
fn a_body_cuts_as_its_shape() {
    let level = frozen();
    let mut slab = ParametricBlock::default();
    slab.size_m = dvec3(6.0, 6.0, 0.5);
    let slab = Entity::new("Slab").with(slab);
    let cutter = Entity::new("Hole").with(block(&level, "Bench").clone()).with(Cutter::default()).child_of(slab.uuid);
    let level = after(&level, [slab, cutter].map(Edit::Create));
    let snapshot = SceneWorld::from_document(&level).extract();
    let instance = snapshot.instances(snapshot.slot_of(id(&level, "Slab")).unwrap())[1].unwrap();
    let left = volume(&build(snapshot.mesh_source(instance.mesh).unwrap()).unwrap());
    assert!((left - (36.0 - 3.0) * 0.5).abs() < 1e-4, "{left}");
}

#[test]
fn a_ray_hits_the_body_and_the_face_under_it_can_be_painted() {
    let level = frozen();
    let world = SceneWorld::from_document(&level);
    let bench = entity(&level, "Bench");
    assert!(world.raycast(Ray::new(dvec3(1.4, 1.4, 5.0), DVec3::NEG_Z)).is_none());
    let face_along = |origin, direction, distance: f64| {
        let hit = world.raycast(Ray::new(origin, direction)).unwrap();
        assert!((hit.position.distance(origin) - distance).abs() < 1e-6);
        face_id_under(bench, hit.position, hit.normal).unwrap()
    };
    assert_eq!(face_along(dvec3(1.5, 5.0, 0.1), DVec3::NEG_Y, 4.0), FaceId(21));
    assert_eq!(face_along(dvec3(1.0002, 5.0, 0.1), DVec3::NEG_Y, 4.0), FaceId(21));
    assert_eq!(face_along(dvec3(0.5, 5.0, 0.1), DVec3::NEG_Y, 3.0), FaceId(3));
    assert_eq!(face_along(dvec3(3.0, 1.5, 0.1), DVec3::NEG_X, 2.0), FaceId(22));

    let painted = after(&level, [paint_face(bench, FaceId(22), &Material::texture_set("Moss")).unwrap()]);
    let name_on = |face| block(&painted, "Bench").material_of(FaceId(face)).name.as_str();
    assert_eq!([21, 22].map(name_on), ["standard_white", "Moss"]);
    let covered = after(&painted, apply_material(&painted, &[bench.uuid()], &Material::texture_set("Oak")));
    assert_eq!(painted_areas(&covered), [(0, 14.0)]);
    assert_eq!(saved(entity(&covered, "Bench"))["body"], saved(bench)["body"]);
}
