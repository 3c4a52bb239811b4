use jarvig_core::internal::machine::Outcome;
use jarvig_core::internal::residency::{RESIDENCY_TABLE, ResidencyEvent, ResidencyRefusal};
use jarvig_core::{Pose, SceneWorld};

use super::*;
use crate::frame::{ViewMode, Viewpoint};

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

/// Programs may rely on these, so losing one would break them.
#[test]
fn the_public_types_can_cross_threads() {
    fn shared<T: Send + Sync + 'static>() {}
    shared::<(Frame, Picture, FrameStats, FrameStatus, crate::overlay::Pick, DeviceOptions, RenderError)>();
    let renderer = Renderer::on(Gpu::for_tests()).unwrap();
    assert_eq!(std::thread::spawn(move || renderer.stats()).join().unwrap(), FrameStats::default());
}
