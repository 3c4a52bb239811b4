//! The renderer's tests that need its private fields.

use glam::{DQuat, DVec3};
use jarvig_core::component::{Terrain, Transform};
use jarvig_core::internal::machine::Outcome;
use jarvig_core::internal::residency::{RESIDENCY_TABLE, ResidencyEvent, ResidencyRefusal, ResourceClass};
use jarvig_core::internal::task::Task;
use jarvig_core::{Edit, Entity, Pose, SceneWorld};

use super::*;
use crate::frame::{ViewMode, Viewpoint};
use crate::log::logged_errors;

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
