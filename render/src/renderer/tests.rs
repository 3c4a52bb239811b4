//! The renderer's tests that need its private fields.

use glam::{DQuat, DVec3};
use jarvig_core::component::{Material, Mesh, MeshRenderer, Terrain, Transform};
use jarvig_core::internal::machine::Outcome;
use jarvig_core::internal::residency::{RESIDENCY_TABLE, ResidencyEvent, ResidencyRefusal, ResourceClass};
use jarvig_core::internal::task::Task;
use jarvig_core::{Edit, Entity, Pose, SceneWorld};

use super::*;
use crate::frame::{ViewMode, Viewpoint};
use crate::log::logged_errors;
use crate::visibility::Rasteriser;

/// The event has no effect to look for, so a table that refuses it shows that it fires.
#[test]
fn a_frame_ends_by_telling_the_residency_table_that_its_snapshot_is_dropped() {
    let mut table = RESIDENCY_TABLE.to_vec();
    for row in table.iter_mut().filter(|row| row.event == ResidencyEvent::DropSnapshot) {
        row.outcome = Outcome::Refuse(ResidencyRefusal::ResultIsLate);
    }
    let mut renderer = Renderer::on(Gpu::for_tests()).unwrap();
    renderer.residency = Residency::with_table(table.leak());
    let frame =
        Frame { mode: ViewMode::Normal, ..Frame::new(Viewpoint::perspective(Pose::IDENTITY, 60.0, 0.1), [4; 2]) };

    let error = renderer.render(&SceneWorld::new_session().extract(), &frame).unwrap_err();
    assert!(error.to_string().ends_with(&ResidencyRefusal::ResultIsLate.to_string()), "{error}");
    assert!(renderer.read_picture().is_ok(), "the event came before the frame");
}

#[test]
fn relief_whose_task_panics_is_reported_once_and_the_picture_still_settles() {
    let mut terrain = Terrain::flat([16, 16], 1.0);
    terrain.einstein = true;
    let mut world = SceneWorld::new_session();
    world.apply("Create", [Edit::Create(Entity::new("Ground").with(Transform::default()).with(terrain))]).unwrap();
    let snapshot = world.extract();
    let viewpoint = Viewpoint::perspective(Pose::new(DVec3::Y, DQuat::IDENTITY), 60.0, 0.1);
    let frame = Frame { mode: ViewMode::Normal, ..Frame::new(viewpoint, [128; 2]) };
    let mut renderer = Renderer::on(Gpu::for_tests()).unwrap();
    renderer.render(&snapshot, &frame).unwrap();

    let (request, _) = renderer.relief_tasks.wait_next(None).expect("the first frame asks for relief");
    renderer.relief_tasks.spawn(request, || panic!("no noise"));
    let errors = logged_errors(|| drop(renderer.render_settled(&snapshot, &frame).unwrap()));
    assert!(matches!(&errors[..], [error] if error.ends_with("building terrain relief: no noise")), "{errors:?}");
    assert!(!renderer.request_in_flight());
    assert_eq!(renderer.resource_count(ResourceClass::EinsteinChunks), 0);
    assert!(renderer.resource_count(ResourceClass::TerrainGridMeshes) > 0);

    renderer.replace_world();
    renderer.render_settled(&snapshot, &frame).unwrap();
    assert!(renderer.resource_count(ResourceClass::EinsteinChunks) > 0);
}

/// Programs may rely on these, so losing one would break them.
#[test]
fn the_public_types_can_cross_threads() {
    fn shared<T: Send + Sync + 'static>() {}
    shared::<(Frame, Picture, FrameStats, FrameStatus, crate::overlay::Pick, DeviceOptions, RenderError)>();
    let renderer = Renderer::on(Gpu::for_tests()).unwrap();
    assert_eq!(Task::spawn("reading the statistics", move || renderer.stats()).wait().unwrap(), FrameStats::default());
}

/// A sphere on a floor, behind four panes of glass.
fn draw_panes(gpu: &Gpu, size: [u32; 2]) -> Result<(Picture, Option<Rasteriser>)> {
    let thing = |z: f64, mesh: Mesh, material: Material| {
        let mut renderer = MeshRenderer::new(mesh);
        renderer.material = material;
        Edit::Create(Entity::new("Thing").with(Transform::at(DVec3::new(0.1 * z, -0.4, z))).with(renderer))
    };
    let solids = [Mesh::sphere(1.0), Mesh::floor(90.0, 90.0)].map(|mesh| thing(-5.0, mesh, Material::default()));
    let panes = [-2.0, -2.4, -2.8, -3.2].map(|z| thing(z, Mesh::cube(0.3), Material::glass()));
    let mut world = SceneWorld::new_session();
    world.apply("Create", solids.into_iter().chain(panes)).unwrap();
    let viewpoint = Viewpoint::perspective(Pose::new(DVec3::ZERO, DQuat::from_rotation_z(0.1)), 50.0, 0.1);
    let mut renderer = Renderer::on(gpu.clone())?;
    renderer.render_complete(&world.extract(), &Frame { mode: ViewMode::Normal, ..Frame::new(viewpoint, size) })?;
    Ok((renderer.read_picture()?, renderer.rasteriser()))
}

#[test]
fn the_smallest_device_draws_the_same_picture_and_refuses_a_larger_one() {
    let gpu = Gpu::smallest();
    let (picture, rasteriser) = draw_panes(&gpu, [128; 2]).unwrap();
    assert_eq!(rasteriser, Some(Rasteriser::Portable));
    assert_eq!(picture, draw_panes(&Gpu::for_tests(), [128; 2]).unwrap().0);
    // There is room for one layer of glass.
    draw_panes(&gpu, [256; 2]).unwrap();
    let refusal = draw_panes(&gpu, [257, 256]).unwrap_err();
    assert!(matches!(&refusal, RenderError::TooLarge(why) if why.contains("Small cannot draw 257x256")), "{refusal}");
    assert_eq!(gpu.validation_messages(), Vec::<String>::new());
}
