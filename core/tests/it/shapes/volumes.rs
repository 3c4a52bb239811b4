//! Random cuts, against oracles that use no mesh: counting cells for boxes on a grid, and sampling for the rest.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use jarvig_core::Pose;
use jarvig_core::glam::{DQuat, EulerRot, IVec3};
use proptest::prelude::*;

use super::*;
use crate::generate;

/// The cells from `min` up to, but not including, `max`.
#[derive(Clone, Copy, Debug)]
struct Cells {
    min: IVec3,
    max: IVec3,
}

impl Cells {
    fn contains(self, cell: IVec3) -> bool {
        cell.cmpge(self.min).all() && cell.cmplt(self.max).all()
    }

    /// The centre and the size. They are sums of cells, as a designer's nudges are, and so have rounding errors.
    fn measure(self, cell_m: f64) -> (DVec3, DVec3) {
        let along = |count: i32| (0..count.abs()).map(|_| cell_m.copysign(count.into())).sum::<f64>();
        let [min, max] = [self.min, self.max].map(|corner| DVec3::from(corner.to_array().map(along)));
        (min.midpoint(max), max - min)
    }
}

fn lattice(counts: IVec3) -> impl Iterator<Item = IVec3> {
    (0..counts.element_product())
        .map(move |index| IVec3::new(index % counts.x, index / counts.x % counts.y, index / counts.x / counts.y))
}

/// A box, the quarter turns with which it is placed, and whether a scaled cube stands for it.
fn grid_cutter() -> impl Strategy<Value = (Cells, [u8; 3], bool)> {
    let cells = (prop::array::uniform3(-1..4), prop::array::uniform3(1..5))
        .prop_map(|(min, size)| Cells { min: min.into(), max: IVec3::from(min) + IVec3::from(size) });
    (cells, prop::array::uniform3(0..4u8), any::<bool>())
}

fn rotation() -> impl Strategy<Value = DQuat> {
    let angle = || prop_oneof![Just(0.0), Just(PI / 4.0), 0.0..TAU];
    (angle(), angle(), angle()).prop_map(|(a, b, c)| DQuat::from_euler(EulerRot::YXZ, a, b, c))
}

fn frame() -> impl Strategy<Value = Pose> {
    let position = prop_oneof![Just(DVec3::ZERO), Just(dvec3(0.1, 0.7, -12.3)), Just(dvec3(1e9, -1e9, 1e9))];
    (position, rotation()).prop_map(|(position, rotation)| Pose::new(position, rotation))
}

/// A shape that fills the box from -1 to 1, before its transform.
#[derive(Clone, Debug)]
struct Placed {
    kind: usize,
    transform: Transform,
}

impl Placed {
    fn mesh(&self) -> Mesh {
        let size = DVec3::splat(2.0);
        let sized = [Mesh::ramp, Mesh::cylinder, Mesh::cone, Mesh::stairs, Mesh::arch].map(|make| make(size));
        sized.into_iter().chain([Mesh::cube(2.0), Mesh::sphere(1.0)]).nth(self.kind).unwrap()
    }

    fn contains(&self, point: DVec3) -> bool {
        let Transform { translation, rotation, scale, .. } = self.transform;
        let point = rotation.conjugate() * (point - translation) / scale;
        let DVec3 { x, y, z } = point;
        let is_in_shape = match self.kind {
            0 => y < -z,
            1 => x.hypot(z) < 1.0,
            2 => x.hypot(z) < (1.0 - y) / 2.0,
            3 => (y + 1.0) * 5.5 < ((1.0 - z) * 5.5).ceil(),
            4 => x.hypot(y.max(0.0)) > 0.75,
            5 => true,
            _ => point.length() < 1.0,
        };
        is_in_shape && point.abs().max_element() < 1.0
    }
}

fn placed(reach: f64) -> impl Strategy<Value = Placed> {
    let offset = prop::array::uniform3(prop_oneof![Just(0.0), Just(reach / 2.0), -reach..=reach]);
    let scale = prop::array::uniform3(prop_oneof![2 => Just(1.0), 1 => Just(-1.0), 1 => Just(0.5), 2 => 0.3..1.5]);
    let quarter_turns = (0..4, 0..4).prop_map(|(a, b): (i32, i32)| {
        DQuat::from_rotation_y(f64::from(a) * FRAC_PI_2) * DQuat::from_rotation_x(f64::from(b) * FRAC_PI_2)
    });
    (0..7usize, offset, prop_oneof![rotation(), quarter_turns], scale).prop_map(|(kind, offset, rotation, scale)| {
        Placed { kind, transform: Transform::at(offset.into()).rotated(rotation).scaled(scale.into()) }
    })
}

/// Evenly spread points of the box from -1 to 1, which line up with no face.
fn samples(count: u32) -> impl Iterator<Item = DVec3> {
    let step = dvec3(0.819_172_513_396_164, 0.671_043_606_703_789, 0.549_700_477_901_970);
    (0..count).map(move |index| (step * f64::from(index) + 0.5).fract() * 2.0 - 1.0)
}

/// The boolean library, given these faces exactly, leaves a sheet in the hole.
#[test]
fn cutters_that_meet_face_to_face_leave_no_sheet_between_them() {
    const CELL_M: f64 = 33.3;
    let measure = |min: [i32; 3], max: [i32; 3]| Cells { min: min.into(), max: max.into() }.measure(CELL_M);
    let mut world = SceneWorld::new_session();
    let group = add(&mut world, Entity::new("Group"));
    let (center, size) = measure([0, 0, 0], [5, 3, 5]);
    let target = add(&mut world, block("Target", center, size).child_of(group));
    let (center, size) = measure([0, 1, -1], [3, 2, 2]);
    add(&mut world, cutting(shape("Cube", Transform::at(center).scaled(size), Mesh::cube(1.0)), group));
    for (center, size) in [measure([3, -1, 2], [4, 1, 3]), measure([0, 0, 1], [4, 1, 2])] {
        add(&mut world, cutting(block("Block", center, size), group));
    }
    assert!((area(&drawn(&mut world, target)) / (CELL_M * CELL_M) - 126.0).abs() < 1e-3);
}

proptest! {
    #![proptest_config(generate::config(512))]

    /// The area shows a skin or a fin, which has no volume.
    #[test]
    fn boxes_on_a_grid_leave_exactly_their_cells(
        counts in prop::array::uniform3(1..6),
        cutters in prop::collection::vec(grid_cutter(), 1..7),
        cell_m in prop_oneof![Just(0.1), Just(0.25), Just(0.7), Just(33.3)],
        frame in frame(),
        are_children in any::<bool>(),
    ) {
        let whole = Cells { min: IVec3::ZERO, max: counts.into() };
        let mut world = SceneWorld::new_session();
        let group = add(&mut world, Entity::new("Group"));
        let (center, size) = whole.measure(cell_m);
        let transform = Transform::default().posed(frame * Pose::new(center, DQuat::IDENTITY));
        let target = add(&mut world, block("Target", center, size).with(transform).child_of(group));
        for &(cells, turns, is_cube) in &cutters {
            let (center, size) = cells.measure(cell_m);
            let [a, b, c] = turns.map(|turns| f64::from(turns) * FRAC_PI_2);
            let turn = DQuat::from_euler(EulerRot::YXZ, a, b, c);
            let size = (turn.conjugate() * size).abs();
            let transform = Transform::default().posed(frame * Pose::new(center, turn));
            let entity = if is_cube {
                shape("Cutter", transform.scaled(size), Mesh::cube(1.0))
            } else {
                block("Cutter", center, size).with(transform)
            };
            let cutter = add(&mut world, cutting(entity, group));
            if are_children {
                world.apply("Reparent", [Edit::Reparent(cutter, Some(target))]).unwrap();
            }
        }

        let is_left = |cell: IVec3| whole.contains(cell) && !cutters.iter().any(|(cells, ..)| cells.contains(cell));
        let left: Vec<IVec3> = lattice(whole.max).filter(|&cell| is_left(cell)).collect();
        let neighbours = left.iter().flat_map(|&cell| IVec3::AXES.map(|axis| [cell + axis, cell - axis])).flatten();
        let faces = neighbours.filter(|&cell| !is_left(cell)).count();
        let mesh = drawn(&mut world, target);
        assert_volume(&mesh, left.len() as f64 * cell_m.powi(3), 1e-3 * cell_m.powi(3));
        prop_assert!((area(&mesh) / (cell_m * cell_m) - faces as f64).abs() < 1e-3, "{faces} faces, but {}", area(&mesh));
        assert_normals_face_out(&mesh);
        prop_assert_eq!(is_cut(&mut world, target), left.len() < whole.max.element_product() as usize);
    }

    #[test]
    fn turned_and_round_shapes_leave_the_volume_that_sampling_finds(
        target in placed(0.0),
        cutters in prop::collection::vec(placed(1.0), 1..4),
    ) {
        let mut world = SceneWorld::new_session();
        let group = add(&mut world, Entity::new("Group"));
        let uuid = add(&mut world, shape("Target", target.transform.clone(), target.mesh()).child_of(group));
        for cutter in &cutters {
            add(&mut world, cutting(shape("Cutter", cutter.transform.clone(), cutter.mesh()), group));
        }
        const COUNT: u32 = 4000;
        let points = samples(COUNT).map(|point| target.transform.pose().transform_point(point * target.transform.scale));
        let left = points.filter(|&point| target.contains(point) && !cutters.iter().any(|it| it.contains(point)));
        let mesh = drawn(&mut world, uuid);
        // The tolerance is 1.5% of the target's box. The meshes of round shapes are up to 1.2% smaller than the shapes.
        assert_volume(&mesh, 8.0 * left.count() as f64 / f64::from(COUNT), 0.12);
        assert_normals_face_out(&mesh);
    }
}
