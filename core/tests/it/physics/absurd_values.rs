//! No number that a level or a game can supply makes physics panic, or spoils the rest of the world.

use jarvig_core::component::{
    Collider, ColliderShape, ComponentKind, Flyer, Joint, JointKind, Mesh, MeshRenderer, ParametricBlock, RigidBody,
    Terrain, Transform, Walker,
};
use jarvig_core::glam::{DVec3, dvec3};
use jarvig_core::{Edit, Entity, Filter, Join, PawnKind, Pose, SavedGame, Volume};
use serde_json::{Value, json};

use super::kit::*;

const ABSURD: [f64; 10] = [0.0, -1.0, 1e-300, 1e-9, 0.01, 80.0, 1e12, 1e300, -1e300, f64::MAX];

/// A walker and a crate beside these entities, and a bystander on a floor and a layer of its own.
fn with_company(entities: impl IntoIterator<Item = Entity>) -> Yard {
    let apart =
        |entity| placed(entity, at(DVec3::X * 500.0)).with(made(|it: &mut Collider| (it.layer, it.mask) = (2, 2)));
    let company = [floor(), crate_at("Crate", dvec3(0.3, 2.0, -1.0)), start_at(DVec3::ZERO)];
    let bystanders = [floor(), crate_at("Bystander", DVec3::Y * 0.5)].map(apart);
    let mut yard = Yard::new(DVec3::ZERO, company.into_iter().chain(bystanders).chain(entities));
    yard.join(PawnKind::Walk);
    yard
}

#[track_caller]
fn assert_survives(yard: &mut Yard) {
    yard.hold(forward(), 8);
    yard.world_mut().sweep(Volume::Sphere { radius: 0.5 }, at(DVec3::Y * 5.0), DVec3::NEG_Y * 9.0, Filter::default());
    assert_finite(yard);
    assert_near!(yard.position("Bystander"), dvec3(500.0, 0.5, 0.0), GAP);
    let saved = SavedGame::parse(&yard.world().to_saved_game().to_bytes()).unwrap();
    assert_eq!(saved.restore(&yard.app.level().unwrap().document).unwrap().state_hash(), yard.world().state_hash());
}

#[track_caller]
pub fn assert_finite(yard: &Yard) {
    let world = yard.world();
    assert!(world.with::<Transform>().all(|(_, it)| it.translation.is_finite() && it.rotation.is_finite()));
    assert!(world.with::<RigidBody>().all(|(_, it)| it.velocity.is_finite() && it.angular_velocity.is_finite()));
    assert!(world.with::<Walker>().all(|(_, it)| it.velocity.is_finite() && it.pitch_rad.is_finite()));
    let mut contacts = world.contact_events().iter();
    assert!(contacts.all(|it| it.point.is_finite() && it.normal.is_finite() && it.impulse.is_finite()));
}

fn odd() -> Entity {
    empty("Odd", dvec3(0.0, 1.0, -1.0))
}

/// Sets each field to each absurd value in turn. A value may be refused, but some must be taken.
fn try_fields(entity: &Entity, component: ComponentKind, fields: &[&str], value: fn(f64) -> Value) {
    for field in fields {
        let mut taken = 0;
        for number in ABSURD {
            println!("{component}.{field} = {} in {:?}", value(number), entity.components);
            let mut yard = with_company([entity.clone()]);
            yard.run(1);
            let edit = Edit::set_field(yard.id("Odd"), component, field, value(number));
            if yard.world_mut().apply([edit]).is_ok() {
                assert_survives(&mut yard);
                taken += 1;
            }
        }
        assert!(taken > 0, "{component}.{field} takes no value at all");
    }
}

fn try_numbers(entity: &Entity, component: ComponentKind, numbers: &[&str], vectors: &[&str]) {
    try_fields(entity, component, numbers, |it| json!(it));
    try_fields(entity, component, vectors, |it| json!([it, it, it]));
    try_fields(entity, component, vectors, |it| json!([1.0, it, 1.0]));
}

#[test]
fn any_scale_or_position_of_any_shape() {
    let shapes = [
        odd().with(ParametricBlock::default()),
        odd().with(made(|it: &mut ParametricBlock| it.bevel_m = 0.1)),
        odd().with(MeshRenderer::new(Mesh::capsule(0.3, 1.0))),
        odd().with(MeshRenderer::new(Mesh::floor(3.0, 3.0))),
        odd().with(Terrain::flat([4, 4], 1.0)),
        odd().with(collider(ColliderShape::Sphere, DVec3::ONE)),
        odd().with(MeshRenderer::new(Mesh::floor(3.0, 3.0))).with(collider(ColliderShape::Hull, DVec3::ZERO)),
        trigger("Odd", DVec3::Y, DVec3::ONE),
    ];
    for shape in shapes {
        for entity in [shape.clone().with(RigidBody::default()), shape] {
            try_numbers(&entity, ComponentKind::Transform, &[], &["scale", "translation"]);
        }
    }
}

#[test]
fn any_size_of_a_mesh_or_a_collider() {
    let cube = odd().with(MeshRenderer::new(Mesh::cube(1.0))).with(RigidBody::default());
    try_numbers(&cube, ComponentKind::MeshRenderer, &["mesh.size_m"], &[]);
    for shape in [ColliderShape::Box, ColliderShape::Sphere, ColliderShape::Capsule, ColliderShape::Mesh] {
        let entity = cube.clone().with(collider(shape, DVec3::ZERO));
        try_numbers(&entity, ComponentKind::Collider, &["friction", "restitution"], &["size_m", "center_m"]);
    }
}

#[test]
fn any_number_of_a_body() {
    for body in [RigidBody::default(), kinematic()] {
        let entity = odd().with(ParametricBlock::default()).with(body);
        let numbers = ["mass_kg", "gravity_scale", "linear_damping", "angular_damping"];
        try_numbers(&entity, ComponentKind::RigidBody, &numbers, &["velocity", "angular_velocity"]);
        try_numbers(&entity, ComponentKind::Transform, &[], &["translation"]);
    }
}

#[test]
fn any_number_of_a_pawn() {
    let walker = odd().with(made(|it: &mut Walker| (it.wish_velocity, it.jump) = (DVec3::Z, true)));
    let numbers = [
        "radius_m",
        "height_m",
        "acceleration",
        "step_height_m",
        "max_slope_deg",
        "jump_height_m",
        "gravity",
        "push_force",
    ];
    try_numbers(&walker, ComponentKind::Walker, &numbers, &["wish_velocity", "velocity"]);
    let flyer = odd().with(made(|it: &mut Flyer| it.wish_velocity = DVec3::Z));
    try_numbers(&flyer, ComponentKind::Flyer, &["radius_m", "eye_height_m"], &["wish_velocity"]);
    for pawn in [walker, flyer] {
        try_numbers(&pawn, ComponentKind::Transform, &[], &["scale", "translation"]);
    }
}

#[test]
fn any_number_of_a_joint() {
    for kind in [JointKind::Fixed, JointKind::Hinge, JointKind::Ball, JointKind::Universal, JointKind::Prismatic] {
        let limb = crate_at("Odd", DVec3::Y * 3.0).with(made(|it: &mut Joint| it.kind = kind));
        let numbers = ["stiffness", "damping", "swing_rad", "hinge_max_rad", "linear_min_m"];
        try_numbers(&limb, ComponentKind::Joint, &numbers, &["rest_translation", "axis", "secondary_axis"]);
    }
}

#[test]
fn components_that_make_no_sense_together() {
    let parallel_axes = made(|it: &mut Joint| (it.kind, it.secondary_axis) = (JointKind::Universal, it.axis));
    let entities = [
        odd().with(RigidBody::default()),
        odd().with(RigidBody::default()).with(Walker::default()).with(Flyer::default()),
        odd().with(Walker::default()).with(Joint::default()).with(Terrain::flat([4, 4], 1.0)),
        odd().with(collider(ColliderShape::Mesh, DVec3::ZERO)).with(kinematic()).with(Joint::default()),
        trigger("Odd", DVec3::Y, DVec3::ONE).with(Walker::default()),
        crate_at("Odd", DVec3::Y).with(parallel_axes),
    ];
    for entity in entities {
        let mut child = entity.clone().child_of(entity.uuid);
        child.uuid = jarvig_core::EntityUuid::random();
        assert_survives(&mut with_company([entity, child]));
    }
}

#[test]
fn any_force_query_input_or_eye() {
    for number in ABSURD.into_iter().chain([f64::NAN, f64::INFINITY]) {
        println!("with {number}");
        let mut yard = with_company([]);
        let (body, vector) = (yard.id("Crate"), DVec3::splat(number));
        let world = yard.world_mut();
        // Each may be refused.
        for _ in 0..2 {
            let _ = (world.apply_force(body, vector), world.apply_torque(body, vector));
            let _ = (world.apply_impulse(body, vector), world.apply_impulse_at(body, DVec3::X, vector));
        }
        let _ = world.join(Join::default().pawn(PawnKind::Walk).eye(Pose { position: vector, ..Pose::IDENTITY }));
        let volumes = [
            Volume::Sphere { radius: number },
            Volume::Capsule { radius: 0.3, height: number },
            Volume::Box { size: vector },
            Volume::Sphere { radius: 0.5 },
        ];
        for volume in volumes {
            for (from, by) in [(DVec3::Y * 5.0, DVec3::NEG_Y * 9.0), (vector, DVec3::NEG_Y), (DVec3::Y * 5.0, -vector)]
            {
                let hit = world.sweep(volume, at(from), by, Filter::default());
                assert!(hit.is_none_or(|it| it.distance.is_finite() && it.point.is_finite() && it.normal.is_finite()));
                world.overlap(volume, at(from), Filter::default());
            }
        }
        yard.hold(looking(number, number).with("Move", jarvig_core::glam::DVec2::splat(number)), 3);
        assert_survives(&mut yard);
    }
}
