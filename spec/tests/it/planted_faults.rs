//! Seven mistakes that an engine could plausibly make, planted in the real code and caught.
//!
//! Four are wrong tables. The core has no effect that could make the other three, so they are planted just outside it:
//! in the disk, or in a shim that stands where the caller does.

use jarvig_core::component::Camera;
use jarvig_core::internal::residency::{RESIDENCY_TABLE, ResidencyEffect};
use jarvig_core::internal::save::{SAVE_TABLE, SaveEffect};
use jarvig_spec::Step;
use jarvig_spec::camera::{self, StartupCamera};
use jarvig_spec::graph::Walk;
use jarvig_spec::lifecycle::{self, Action, Call, Lifecycle};
use jarvig_spec::residency::{self, Residency, Shape};
use jarvig_spec::save::Stage;

use crate::camera::{Cameras, compare_active};
use crate::harness::mutation::without_effect;
use crate::harness::{Subject, Verdict, assert_caught, every_edge, replay, run};
use crate::lifecycle::application::{App, Application, ObedientGame, act};
use crate::residency::host::{AttentiveHost, SilentHost};
use crate::save::sabotage::outages;

#[test]
fn no_fsync() {
    let table = without_effect(SAVE_TABLE, SaveEffect::SyncTemporary);
    assert_caught(run(&outages(|_, _| {}), table), "after an outage, the disk holds Found { level: Some(Damaged)");
}

#[test]
fn no_folder_sync() {
    let table = without_effect(SAVE_TABLE, SaveEffect::SyncFolder);
    assert_caught(run(&outages(|_, _| {}), table), "after an outage, the disk holds Found { level: None");
}

#[test]
fn delete_before_rename() {
    let trials = outages(|call, volume| {
        if let Some(node) = volume.node(&call.path).filter(|_| call.stage == Stage::Rename) {
            volume.change(Some(&call.path), None, node.clone());
        }
    });
    assert_caught(run(&trials, SAVE_TABLE), "after an outage, the disk holds Found { level: None");
}

#[test]
fn fallback_to_another_camera() {
    struct FallsBack(Cameras);
    impl Subject for FallsBack {
        type Model = StartupCamera;
        type Table = ();
        const TABLE: () = ();

        fn new(start: &camera::State, (): ()) -> Self {
            Self(Cameras::new(start, Cameras::TABLE))
        }

        fn follow(&mut self, step: &Step<StartupCamera>) -> Verdict {
            self.0.act(step)?;
            let world = self.0.app.world().filter(|world| world.settings().startup_camera.is_some());
            let another = || Some(world?.with::<Camera>().find(|(_, camera)| camera.enabled)?.0.uuid());
            compare_active(self.0.app.active_camera().map(|active| active.uuid).or_else(another), &step.after)
        }
    }
    assert_caught(run(&every_edge::<FallsBack>(StartupCamera), ()), "the active camera: the core has Some");
}

#[test]
fn clock_reset_on_stop() {
    struct StartsAfresh(Application);
    impl Subject for StartsAfresh {
        type Model = Lifecycle;
        type Table = ();
        const TABLE: () = ();

        fn new(start: &lifecycle::State, (): ()) -> Self {
            Self(Application::new(start, Application::TABLE))
        }

        fn follow(&mut self, step: &Step<Lifecycle>) -> Verdict {
            let app = &mut self.0.app;
            let result = act(app, step.action);
            if step.action == Action::Call(Call::Stop) && result.is_ok() {
                // A new application, stopped on the same level, differs from the old one only by its clock.
                let old = std::mem::replace(app, App::new(ObedientGame::default()).catch_panics());
                app.load(old.level().unwrap().clone()).and_then(|()| app.start()).and_then(|()| app.stop()).unwrap();
            }
            self.0.compare(step, result)
        }
    }
    assert_caught(run(&every_edge::<StartsAfresh>(Lifecycle::BOUNDED), ()), "the clock: the core has 0");
}

#[test]
fn residency_kept_across_worlds() {
    use residency::Action::{Create, Frame, Replace};
    let table = without_effect(RESIDENCY_TABLE, ResidencyEffect::ReleaseWorld);
    assert_caught(run(&every_edge::<AttentiveHost>(Residency::CLASSES), table), "worlds with live resources");

    // What the user would see: the new level's block has the old level's MeshId(1), so it is never uploaded.
    let actions = vec![Create(Shape::Sphere), Frame, Replace, Create(Shape::Block), Frame];
    assert_caught(replay::<SilentHost>(&Walk { start: Default::default(), actions }, table), "the picture");
}

#[test]
fn play_time_mesh_id_reused_after_stop() {
    use residency::Action::{Frame, Play, Spawn, Stop};
    let table = without_effect(RESIDENCY_TABLE, ResidencyEffect::ReleasePlayMeshes);
    assert_caught(run(&every_edge::<AttentiveHost>(Residency::MESHES), table), "the resident meshes");

    // What the user would see: the second play's capsule is drawn as the first one's sphere.
    let actions = vec![Play, Spawn(Shape::Sphere), Frame, Stop, Play, Spawn(Shape::Capsule), Frame];
    let replayed = replay::<SilentHost>(&Walk { start: Default::default(), actions }, table);
    assert_caught(replayed, "the picture: the core has [Some(Sphere)], but should have [Some(Capsule)]");
}
