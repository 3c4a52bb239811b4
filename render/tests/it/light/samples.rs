//! The sample projects against their golden pictures. `JARVIG_UPDATE_GOLDEN=1` rewrites those; look at them first.

use std::path::Path;
use std::process::Command;

use jarvig_core::glam::{DQuat, EulerRot, dvec3};
use jarvig_core::{Level, Pose, SceneWorld};
use jarvig_render::{Frame, Quality, ViewMode, Viewpoint};

use crate::stage::*;

const SIZE: [u32; 2] = [256, 144];
/// The mean difference, in codes, that is put down to the device.
const TOLERANCE: f32 = 1.0;

#[track_caller]
fn assert_golden(shot: &Shot, name: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/golden").join(name).with_extension("png");
    if std::env::var_os("JARVIG_UPDATE_GOLDEN").is_some() {
        shot.0.save_png(&path).unwrap();
    }
    let (mean, _) = shot.difference(&image::open(&path).unwrap().into_rgba8());
    if mean > TOLERANCE {
        let found = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name).with_extension("png");
        shot.0.save_png(&found).unwrap();
        panic!("{} differs from {} by {mean} codes", found.display(), path.display());
    }
}

/// Lighting Lab is the regression level: content may be added beside it, but it never changes.
#[test]
fn the_lighting_lab_level_is_unchanged_and_both_samples_are_canonical() {
    for (name, version) in [("lighting-lab", 1), ("startup-camera", 2)] {
        let level = Level::open(sample(name)).unwrap();
        assert!(level.problems.is_empty(), "{}", level.problems);
        assert_eq!(level.document.format_version(), version);
        assert!(level.document.to_bytes() == std::fs::read(level.path.unwrap()).unwrap(), "{name} is not canonical");
    }
    let bytes = std::fs::read(sample("lighting-lab/Content/Levels/LightingLab.jarviglevel")).unwrap();
    assert_eq!(xxhash_rust::xxh3::xxh3_128(&bytes), 0x1d353e36cb420cc77a722eae031e904a);
}

#[test]
fn lighting_lab_looks_as_it_did() {
    let world = SceneWorld::from_level(&Level::open(sample("lighting-lab")).unwrap());
    // Not the sample's saved view, which changes whenever someone opens it and flies about.
    let pose = Pose::new(dvec3(1.5, 2.2, 5.5), DQuat::from_euler(EulerRot::YXZ, 0.2, -0.2, 0.0));
    let mut stage = Stage::of(world, Frame::new(Viewpoint::perspective(pose, 60.0, 0.1), SIZE));
    assert_golden(&stage.settled(), "lighting-lab-traced");
    stage.frame.quality = Quality::Low;
    stage.next_frame();
    let passes = stage.renderer.stats().passes;
    for pass in ["shadows", "probes", "shading", "occlusion", "resolve", "display"] {
        assert!(passes.iter().any(|&(name, ms)| name == pass && ms > 0.0), "no time for {pass} in {passes:?}");
    }
    assert_golden(&stage.settled(), "lighting-lab");
    stage.frame.mode = ViewMode::Direct;
    assert_golden(&stage.settled(), "lighting-lab-direct");
}

/// A new process usually gets zeroed memory, and a long session does not. Lavapipe's device memory comes from the C
/// allocator, which these variables make fill it with NaNs.
#[test]
fn the_picture_does_not_depend_on_what_device_memory_held() {
    let folder = tempfile::tempdir().unwrap();
    let picture = |fill: &str, quality: &str| {
        let path = folder.path().join(fill).with_extension("png");
        let mut command = Command::new(env!("CARGO_BIN_EXE_jarvig-render"));
        command.env("MALLOC_PERTURB_", fill).env("MALLOC_MMAP_THRESHOLD_", "33554432");
        let output = command
            .arg(sample("lighting-lab"))
            .args(["--quality", quality, "--size", "48x27", "-o"])
            .arg(&path)
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        image::open(path).unwrap().into_rgba8()
    };
    for quality in ["low", "high"] {
        assert!(picture("1", quality) == picture("255", quality), "at {quality} quality");
    }
}

#[test]
fn startup_camera_looks_as_it_did() {
    let level = Level::open(sample("startup-camera")).unwrap();
    let active = level.document.instantiate().active_camera().unwrap();
    let frame = Frame::new(Viewpoint::of_camera(active.pose, &active.camera), SIZE);
    let mut stage = Stage::of(SceneWorld::from_level(&level), frame);
    stage.frame.quality = Quality::Low;
    assert_golden(&stage.settled(), "startup-camera");
}
