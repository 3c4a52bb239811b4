//! Numbered copies, Repeat, Array, Align, Mirror, and lifting out what is buried.

use jarvig_core::component::{
    ConeMesh, Cutter, CylinderMesh, Mesh, MeshRenderer, ParametricBlock, SpotLight, Terrain, Transform, Walker,
};
use jarvig_core::glam::{DQuat, DVec3, EulerRot, UVec3, dvec3};
use jarvig_core::internal::arrange::{
    Alignment, ArrayLayout, Duplication, Ring, align, array, bounds_around, drop_to_floor, mirror, mirrored_copies,
};
use jarvig_core::internal::compose::{TransformDrag, numbered_copies};
use jarvig_core::internal::{numbered_name, numbered_names};
use jarvig_core::uuid::Uuid;
use jarvig_core::{Edit, EditErrorKind, Entity, EntityRef, EntityUuid, Pose, Ray, Scene, SceneWorld};

fn block(name: &str, at: DVec3, size_m: DVec3) -> Entity {
    let mut block = ParametricBlock::default();
    block.size_m = size_m;
    Entity::new(name).with(Transform::at(at)).with(block)
}

fn world_of(entities: impl IntoIterator<Item = Entity>) -> SceneWorld {
    let mut world = SceneWorld::new_session();
    world.apply("", entities.into_iter().map(Edit::Create)).unwrap();
    world
}

fn named<'a>(scene: &'a Scene, name: &str) -> EntityRef<'a> {
    scene.named(name).next().unwrap_or_else(|| panic!("nothing is named {name}"))
}

fn ids<const N: usize>(scene: &Scene, names: [&str; N]) -> [EntityUuid; N] {
    names.map(|name| named(scene, name).uuid())
}

fn position(scene: &Scene, name: &str) -> DVec3 {
    named(scene, name).pose().position
}

#[test]
fn copies_are_numbered_on_from_the_highest_and_members_keep_their_names() {
    let lamp = Entity::new("Lamp");
    let bulb = Entity::new("Bulb").child_of(lamp.uuid);
    let others = ["Lamp 7", "Step 09", "Lamp +9", "Bay 99999999999999999999", "Shelf 2"].map(Entity::new);
    let mut world = world_of([lamp, bulb].into_iter().chain(others));
    assert_eq!(["Door", "Shelf", "Lamp"].map(|name| numbered_name(&world, name)), ["Door", "Shelf", "Lamp 8"]);
    assert_eq!(Vec::from_iter(numbered_names(&world, "Door").take(3)), ["Door", "Door 2", "Door 3"]);

    let copies =
        numbered_copies(&world, ids(&world, ["Lamp", "Bulb", "Lamp 7", "Step 09", "Bay 99999999999999999999"]));
    let created = world.apply("", copies.edits).unwrap();
    let names: Vec<&str> = created.iter().map(|&uuid| world.entity(uuid).unwrap().name()).collect();
    assert_eq!(names, ["Lamp 8", "Bulb", "Lamp 9", "Step 10", "Bay 99999999999999999999 2"]);
    assert_eq!(copies.roots.len(), 4);
}

#[test]
fn repeat_goes_on_round_the_corner() {
    let mut world = world_of([block("Step", dvec3(2.0, 0.0, 0.0), DVec3::ONE)]);
    let copies = numbered_copies(&world, ids(&world, ["Step"]));
    world.apply("", copies.edits).unwrap();
    let mut last = Duplication::of(&world, &copies.roots);
    let quarter = DQuat::from_rotation_y(90_f64.to_radians());
    world.apply("", TransformDrag::new(&world, copies.roots.clone()).rotate(DVec3::ZERO, quarter)).unwrap();
    world.apply("", TransformDrag::new(&world, copies.roots).translate(DVec3::Y * 0.1)).unwrap();
    for _ in 0..3 {
        let (copies, next) = last.repeat(&world);
        world.apply("", copies.edits).unwrap();
        last = next;
    }
    let places = ["Step 3", "Step 4", "Step 5"].map(|name| position(&world, name));
    assert_eq!(places, [dvec3(-2.0, 0.2, 0.0), dvec3(0.0, 0.3, 2.0), dvec3(2.0, 0.4, 0.0)]);
    assert!(named(&world, "Step 3").pose().forward().abs_diff_eq(DVec3::Z, 1e-12));
    world.undo();
    assert!(!last.can_repeat(&world));
}

#[test]
fn arrays_fill_their_layouts_in_world_space_and_have_a_limit() {
    let turned = Entity::new("Turned").with(Transform::default().rotated(DQuat::from_rotation_y(0.7)));
    let post = block("Post", DVec3::ZERO, DVec3::ONE).child_of(turned.uuid);
    let mut world = world_of([turned, post]);
    let post = ids(&world, ["Post"]);
    let ring = Ring { count: 4, center: DVec3::X, axis: DVec3::Y, arc_degrees: 360.0, rise_m: 0.0, turns_copies: true };
    let half = Ring { count: 3, arc_degrees: 180.0, rise_m: 0.5, ..ring };
    for (layout, expected) in [
        (ArrayLayout::Line { count: 3, step_m: dvec3(1.0, 0.5, 0.0) }, vec![[1.0, 0.5, 0.0], [2.0, 1.0, 0.0]]),
        (ArrayLayout::Line { count: 0, step_m: DVec3::X }, vec![]),
        (
            ArrayLayout::Grid { counts: UVec3::new(1, 2, 2), step_m: dvec3(1.0, 2.0, 3.0) },
            vec![[0.0, 0.0, 3.0], [0.0, 2.0, 0.0], [0.0, 2.0, 3.0]],
        ),
        (ArrayLayout::Ring(ring), vec![[1.0, 0.0, 1.0], [2.0, 0.0, 0.0], [1.0, 0.0, -1.0]]),
        (ArrayLayout::Ring(half), vec![[1.0, 0.5, 1.0], [2.0, 1.0, 0.0]]),
    ] {
        let copies = array(&world, post, layout).unwrap();
        world.begin("");
        world.apply("", copies.edits).unwrap();
        assert_eq!(copies.roots.len(), expected.len());
        for (copy, place) in copies.roots.into_iter().zip(expected) {
            assert!(world.entity(copy).unwrap().pose().position.abs_diff_eq(place.into(), 1e-9), "{layout:?}");
        }
        world.cancel();
    }
    let huge = ArrayLayout::Grid { counts: UVec3::MAX, step_m: DVec3::ONE };
    assert_eq!(array(&world, post, huge).unwrap_err().kind(), EditErrorKind::Limit);
}

#[test]
fn aligning_goes_by_bounds() {
    for (alignment, expected) in [
        (Alignment::Min, [0.0, 0.5, 1.5]),
        (Alignment::Center, [5.75; 3]),
        (Alignment::Max, [11.5, 11.0, 10.0]),
        (Alignment::Distribute, [0.0, 4.25, 10.0]),
    ] {
        let blocks = [("A", 0.0, 1.0), ("B", 2.0, 2.0), ("C", 10.0, 4.0)];
        let mut world = world_of(blocks.map(|(name, z, size)| block(name, dvec3(size, 0.0, z), DVec3::splat(size))));
        world.apply("", align(&world, None, ids(&world, ["C", "A", "B"]), 2, alignment)).unwrap();
        assert_eq!(["A", "B", "C"].map(|name| position(&world, name).z), expected);
        assert_eq!(position(&world, "B").x, 2.0);
        assert!(align(&world, None, ids(&world, ["A", "B", "C"]), 2, alignment).is_empty());
    }
}

/// A turned group under a turned parent, with something of each kind of symmetry in it.
fn lopsided_group() -> SceneWorld {
    let turned =
        |at: DVec3, seed: f64| Transform::at(at).rotated(DQuat::from_euler(EulerRot::YXZ, seed, seed / 3.0, 0.2));
    let site = Entity::new("Site").with(turned(dvec3(1.0, 2.0, 3.0), 0.4));
    let group = Entity::new("Group").with(turned(DVec3::X, 1.1)).child_of(site.uuid);
    let bare = Entity::new("Bare").child_of(group.uuid);
    let mut wall = block("Wall", DVec3::ZERO, dvec3(4.0, 3.0, 1.0)).with(turned(DVec3::Z, 2.0)).child_of(bare.uuid);
    wall.get_mut::<ParametricBlock>().unwrap().inset_m = [0.3, 0.0, 0.2, 0.0, 0.0, 0.1];
    let door = block("Door", dvec3(0.6, -0.5, 0.0), dvec3(0.7, 1.0, 3.0)).with(Cutter::default()).child_of(wall.uuid);
    let mut prism = CylinderMesh::default();
    prism.segments = 3;
    let mut spike = ConeMesh::default();
    spike.segments = 5;
    let meshes = [
        Mesh::floor(2.0, 3.0),
        Mesh::panel(1.0, 2.0),
        Mesh::asset(Uuid::new_v4(), "Statue"),
        Mesh::Cylinder(prism),
        Mesh::Cone(spike),
        Mesh::Cylinder(Default::default()),
        Mesh::Cone(Default::default()),
        Mesh::Ramp(Default::default()),
        Mesh::Stairs(Default::default()),
        Mesh::Arch(Default::default()),
    ];
    let parts = meshes.into_iter().zip(1..).map(|(mesh, index)| {
        let at = turned(dvec3(index.into(), -2.0, 3.0), index.into());
        Entity::new(format!("Part {index}")).with(at).with(MeshRenderer::new(mesh)).child_of(wall.uuid)
    });
    let parts: Vec<Entity> = parts.collect();
    let spot = Entity::new("Spot").with(turned(DVec3::Y, 2.5)).with(SpotLight::default()).child_of(group.uuid);
    world_of([site, group, bare, wall, door, spot].into_iter().chain(parts))
}

#[test]
fn a_mirrored_group_is_hit_by_mirrored_rays_and_only_a_model_gets_a_negative_scale() {
    for axis in 0..3 {
        let before = lopsided_group();
        let mut after = SceneWorld::from_document(&before.to_document());
        after.apply("", mirror(&before, None, ids(&before, ["Group"]), axis)).unwrap();
        let center = bounds_around(named(&before, "Group").subtree(), None).unwrap().center();
        let flip = DVec3::ONE - 2.0 * DVec3::AXES[axis];
        let image = |point: DVec3| center + (point - center) * flip;

        for entity in named(&before, "Group").subtree().filter(|entity| entity.object_id().is_some()) {
            let mut hits = 0;
            for index in 0..200 {
                let wobble = |rate: f64| dvec3((rate * 1.3).sin(), (rate * 2.9).cos(), (rate * 0.7).sin());
                let from = entity.pose().position + wobble(index.into()).normalize() * 9.0;
                let direction = entity.pose().position + wobble(f64::from(index) * 7.7) * 0.9 - from;
                let is_it = |other: EntityRef| other.uuid() == entity.uuid();
                let old = before.raycast_where(Ray::new(from, direction), is_it).map(|hit| hit.distance);
                let new = after.raycast_where(Ray::new(image(from), direction * flip), is_it).map(|hit| hit.distance);
                assert!((old.unwrap_or(-1.0) - new.unwrap_or(-1.0)).abs() < 1e-3, "{entity:?}: {old:?}, {new:?}");
                hits += usize::from(old.is_some());
            }
            assert!(hits > 3 || entity.name() == "Door", "{entity:?}");
            let is_negative = after.entity(entity.uuid()).unwrap().scale().min_element() < 0.0;
            assert_eq!(is_negative, entity.name() == "Part 3", "{entity:?}");
        }
        let [old, new] = [&before, &after].map(|world| named(world, "Spot").pose());
        assert!(new.position.abs_diff_eq(image(old.position), 1e-5));
        assert!(new.forward().abs_diff_eq(old.forward() * flip, 1e-12));
        assert!((new.rotation * DVec3::Y).abs_diff_eq(old.rotation * DVec3::Y * flip, 1e-12));
    }
}

#[test]
fn a_mirrored_pawn_faces_the_mirrored_way() {
    let pawn = Entity::new("Guard").with(Transform::default()).with(Walker::default());
    let mut world = world_of([pawn]);
    world.apply("", mirror(&world, None, ids(&world, ["Guard"]), 2)).unwrap();
    assert!(named(&world, "Guard").pose().forward().abs_diff_eq(DVec3::Z, 1e-9));
}

#[test]
fn square_things_stay_unturned_and_mirroring_twice_changes_no_byte() {
    for axis in 0..3 {
        let mut world =
            world_of([block("A", dvec3(0.1, 0.2, 0.3), DVec3::ONE), block("B", DVec3::splat(4.0), DVec3::ONE)]);
        let bytes = world.to_document().to_bytes();
        let both = ids(&world, ["A", "B"]);
        world.apply("", mirror(&world, None, both, axis)).unwrap();
        assert_eq!((position(&world, "A")[axis], named(&world, "A").pose().rotation), (4.0, DQuat::IDENTITY));
        world.apply("", mirror(&world, None, both, axis)).unwrap();
        assert_eq!(world.to_document().to_bytes(), bytes);

        world.apply("", mirrored_copies(&world, None, both, axis).edits).unwrap();
        assert_eq!(position(&world, "B 2")[axis], position(&world, "A")[axis]);
    }
}

#[test]
fn scaled_stairs_are_resized() {
    let mut world = world_of([Entity::new("Stairs")
        .with(Transform::default())
        .with(MeshRenderer::new(Mesh::Stairs(Default::default())))]);
    let size = |world: &SceneWorld| named(world, "Stairs").get::<MeshRenderer>().unwrap().mesh.size_m().unwrap();
    let factors = dvec3(1.0, 2.0, 3.0);
    let expected = size(&world) * factors;
    world.apply("", TransformDrag::new(&world, ids(&world, ["Stairs"])).scale(Pose::IDENTITY, factors)).unwrap();
    assert_eq!((size(&world), named(&world, "Stairs").scale()), (expected, DVec3::ONE));
}

#[test]
fn a_cutter_that_sticks_out_does_not_hold_its_wall_up() {
    let wall = block("Wall", DVec3::Y * 5.0, dvec3(4.0, 2.0, 0.2));
    let door = block("Door", DVec3::NEG_Y, DVec3::ONE).with(Cutter::default()).child_of(wall.uuid);
    let mut world = world_of([wall, door]);
    let edits = drop_to_floor(&world, None, ids(&world, ["Wall"]), |ray, accept| world.raycast_where(ray, accept));
    world.apply("", edits).unwrap();
    assert_eq!(position(&world, "Wall").y, 1.0);
}

#[test]
fn a_buried_prop_is_lifted_out_and_one_under_a_ceiling_is_not() {
    let slab = |y: f64, thickness: f64| block("Slab", DVec3::Y * y, dvec3(8.0, thickness, 8.0));
    let sheet =
        |y: f64| Entity::new("Floor").with(Transform::at(DVec3::Y * y)).with(MeshRenderer::new(Mesh::floor(8.0, 8.0)));
    let hill = || Entity::new("Hill").with(Transform::at(DVec3::Y * 6.0)).with(Terrain::flat([8, 8], 1.0));
    let wall = block("Wall", dvec3(0.8, 5.0, 0.0), dvec3(1.0, 10.0, 8.0));
    for (case, surroundings, from_y, floor_y) in [
        ("inside a slab", vec![sheet(0.0), slab(3.0, 4.0)], 3.0, 5.0),
        ("inside a slab under a ceiling", vec![slab(3.0, 4.0), slab(9.0, 1.0)], 3.0, 5.0),
        ("inside two slabs", vec![slab(3.0, 4.0), slab(4.0, 4.0)], 3.0, 6.0),
        ("inside a slab below the ground plane", vec![slab(-3.0, 4.0)], -3.0, -1.0),
        ("sunk to its waist", vec![slab(3.0, 4.0)], 5.0, 5.0),
        ("under terrain", vec![hill(), sheet(0.0)], 2.0, 6.0),
        ("under the only floor", vec![sheet(0.0)], -2.0, 0.0),
        ("just under a raised floor", vec![sheet(5.0)], 4.0, 5.0),
        ("in a room", vec![slab(0.0, 1.0), slab(4.0, 1.0)], 2.8, 0.5),
        ("between two floors", vec![sheet(0.0), sheet(4.0)], 3.0, 0.0),
        ("in a cellar", vec![hill(), slab(0.0, 1.0), slab(4.0, 1.0)], 2.0, 0.5),
        ("grazing a wall", vec![sheet(0.0), wall], 2.0, 0.0),
    ] {
        let mut world = world_of(surroundings.into_iter().chain([block("Prop", DVec3::Y * from_y, DVec3::ONE)]));
        // The second drop must leave it where it is.
        for _ in 0..2 {
            let edits =
                drop_to_floor(&world, None, ids(&world, ["Prop"]), |ray, accept| world.raycast_where(ray, accept));
            world.apply("", edits).unwrap();
            assert_eq!(position(&world, "Prop").y - 0.5, floor_y, "{case}");
        }
    }
}
