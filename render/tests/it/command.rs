//! `jarvig-render`, as a process.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use jarvig_core::component::{Camera, Mesh, MeshRenderer, Transform};
use jarvig_core::glam::DVec3;
use jarvig_core::internal::project::ViewportPose;
use jarvig_core::serde_json::{self, Value};
use jarvig_core::{Edit, Entity, Project, SceneWorld};
use tempfile::TempDir;

use crate::model::write_dome;
use crate::stage::{sample, scratch_project};

fn command(path: &Path, flags: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_jarvig-render"));
    command.arg(path).args(["--size", "32x18", "--view", "normal"]).args(flags.split_whitespace());
    command
}

/// The last line of standard output, and all of standard error.
fn finished(output: Output, status: i32) -> (Value, String) {
    let [out, messages] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(output.status.code(), Some(status), "{messages}");
    (out.lines().last().and_then(|line| serde_json::from_str(line).ok()).unwrap_or_default(), messages)
}

fn run(path: &Path, flags: &str, status: i32) -> (Value, String) {
    finished(command(path, flags).output().unwrap(), status)
}

/// A project with a cube at the origin, and a Camera that looks away from it.
fn project(names_the_camera: bool) -> TempDir {
    let mut world = SceneWorld::new_session();
    let camera = Entity::new("Camera").with(Transform::at(DVec3::Z * -5.0)).with(Camera::default());
    let startup = Edit::SetStartupCamera(names_the_camera.then_some(camera.uuid));
    let cube = Entity::new("Cube").with(Transform::default()).with(MeshRenderer::new(Mesh::cube(1.0)));
    world.apply("Build", [Edit::Create(camera), Edit::Create(cube), startup]).unwrap();
    let folder = scratch_project();
    fs::write(folder.path().join("Level.jarviglevel"), world.to_document().to_bytes()).unwrap();
    folder
}

/// The view does not show the origin.
fn save_view(folder: &Path) {
    let mut saved = ViewportPose::default();
    saved.position = DVec3::X * 50.0;
    let path = folder.join("Saved/Editor/viewport.json");
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, saved.to_bytes()).unwrap();
}

#[test]
fn it_writes_a_picture_and_reports_every_figure() {
    let (folder, out) = (project(true), tempfile::tempdir().unwrap());
    let picture = out.path().join("picture.png");
    let mut command = command(folder.path(), "--json --validate --frames 4 --moving 1 --no-culling --no-lod");
    let (report, _) = finished(command.arg("-o").arg(&picture).output().unwrap(), 0);
    assert_eq!(image::image_dimensions(&picture).unwrap(), (32, 18));
    for key in
        ["first_frame_ms", "median_ms", "p99_ms", "cpu_ms", "resident_bytes", "dispatches", "longest_submission_ms"]
    {
        assert!(report[key].as_f64().unwrap() > 0.0, "{key} in {report}");
    }
    assert!(report["device"].is_string() && report["passes_ms"]["rasterising"].is_number());
    assert_eq!(["instances", "triangles_drawn", "cluster_candidates"].map(|key| &report[key]), [1, 12, 0]);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2, "it wrote into the project");
}

#[test]
fn it_splits_frames_as_finely_as_it_is_told() {
    let folder = project(false);
    let submissions = |ms: &str| {
        let (report, _) = run(folder.path(), &format!("--json --frames 1 --warmup 0 --submission-ms {ms}"), 0);
        assert!(report["longest_submission_pass"].is_string(), "{report}");
        report["submissions"].as_u64().unwrap()
    };
    assert_eq!(submissions("1e9"), 1);
    // Even at the least factor, the guesses for a frame come to more than this.
    assert!(submissions("0.001") > 1);
    run(folder.path(), "--submission-ms 0", 2);
}

#[test]
fn it_says_which_rasteriser_drew() {
    let folder = project(true);
    for name in ["portable", "compute"] {
        let (report, _) = run(folder.path(), &format!("--json --validate --rasteriser {name}"), 0);
        assert_eq!(report["rasteriser"], name);
    }
}

#[test]
fn it_looks_through_the_startup_camera_or_the_saved_view_or_at_everything() {
    let sees = |folder: &TempDir| {
        let (report, messages) = run(folder.path(), "--json", 0);
        (report["triangles_drawn"] == 12, messages)
    };
    assert_eq!(sees(&project(true)), (false, String::new()));

    let folder = project(false);
    let (sees_the_cube, messages) = sees(&folder);
    assert!(sees_the_cube && messages.contains("no startup camera") && messages.contains("frames the whole level"));

    save_view(folder.path());
    let (sees_the_cube, messages) = sees(&folder);
    assert!(!sees_the_cube && messages.contains("saved view"), "{messages}");
}

#[test]
fn the_first_timed_frame_has_the_cameras_pose_and_later_ones_have_flown_on() {
    let (folder, out) = (project(true), tempfile::tempdir().unwrap());
    // The camera looks away from the cube, so flying backwards brings the cube into view.
    let sees_the_cube = |flags| run(folder.path(), &format!("--json {flags}"), 0).0["triangles_drawn"] == 12;
    assert!(!sees_the_cube("--frames 1 --warmup 8 --fly 1") && !sees_the_cube("--frames 4 --fly -1"));
    assert!(sees_the_cube("--frames 9 --fly -1"));

    let picture = |flags| {
        let path = out.path().join("picture.png");
        finished(command(&sample("startup-camera"), flags).arg("-o").arg(&path).output().unwrap(), 0);
        image::open(path).unwrap()
    };
    let first = picture("--frames 1 --warmup 1");
    assert!(picture("--frames 1 --warmup 20 --fly 0.3") == first);
    assert!(picture("--frames 2 --warmup 20 --fly 0.3") != first);
}

#[test]
fn a_level_in_no_project_has_its_saved_view_beside_it() {
    let folder = project(false);
    fs::remove_file(folder.path().join("Scratch.jarvigproject")).unwrap();
    save_view(folder.path());
    let (_, messages) = run(&folder.path().join("Level.jarviglevel"), "", 0);
    assert!(messages.contains("saved view"), "{messages}");
}

#[test]
fn a_level_too_wide_to_frame_is_still_drawn() {
    let mut world = SceneWorld::new_session();
    let cube = |x| Entity::new("Cube").with(Transform::at(DVec3::X * x)).with(MeshRenderer::new(Mesh::cube(1.0)));
    world.apply("Build", [f64::MIN, f64::MAX].map(cube).map(Edit::Create)).unwrap();
    let folder = scratch_project();
    fs::write(folder.path().join("Level.jarviglevel"), world.to_document().to_bytes()).unwrap();
    assert_eq!(run(folder.path(), "--json", 0).0["instances"], 2);
}

#[test]
fn a_missing_model_is_warned_of_once() {
    let folder = project(true);
    let imported = Project::open(folder.path()).unwrap().import(write_dome(folder.path(), 2), |_| {}).unwrap();
    let mut world = SceneWorld::new_session();
    world.set_project(Some(imported.project.clone()));
    world.apply("Place", [Edit::Create(imported.entry.to_entity())]).unwrap();
    fs::write(folder.path().join("Level.jarviglevel"), world.to_document().to_bytes()).unwrap();
    fs::remove_file(imported.project.model_path(&imported.entry)).unwrap();
    let (_, messages) = run(folder.path(), "", 0);
    assert_eq!(messages.matches("box stands in").count(), 1, "{messages}");
}

#[test]
fn preparing_fills_the_cache_and_needs_no_device() {
    let folder = project(true);
    Project::open(folder.path()).unwrap().import(write_dome(folder.path(), 20), |_| {}).unwrap();
    finished(without_driver(command(folder.path(), "--prepare")), 0);
    assert_eq!(fs::read_dir(folder.path().join("Intermediate/Meshes")).unwrap().count(), 1);
}

fn without_driver(mut command: Command) -> Output {
    command.env("VK_ICD_FILENAMES", "none.json").env("VK_DRIVER_FILES", "none.json").output().unwrap()
}

#[test]
fn what_goes_wrong_is_named() {
    let folder = project(true);
    let (report, messages) = finished(without_driver(command(folder.path(), "--json")), 1);
    assert!(messages.contains("mesa-vulkan-drivers") && report["problems"][0]["severity"] == "error", "{messages}");
    assert!(run(folder.path(), "--device no-such-card", 1).1.contains("The devices are: 0: "));
    assert!(run(&folder.path().join("Absent.jarviglevel"), "", 1).1.contains("Absent.jarviglevel"));
    let unwritable = command(folder.path(), "-o").arg(folder.path().join("absent/picture.png")).output().unwrap();
    assert!(finished(unwritable, 1).1.contains("picture.png"));
    for flags in ["--frames 0", "--frames 2 --moving 1.5", "--moving 0.5", "--exposure nan", "--rasteriser pen"] {
        run(folder.path(), flags, 2);
    }
    for flags in ["--quality medium", "--fly 0.1", "--frames 2 --fly nan", "--frames 2 --fly 1e300"] {
        run(folder.path(), flags, 2);
    }
}
