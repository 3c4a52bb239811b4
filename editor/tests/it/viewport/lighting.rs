//! The quality of the lighting, as the renderer is asked for it.

use egui::{Key, vec2};
use jarvig_render::internal::Gpu;
use jarvig_render::{DeviceOptions, Frame, Quality};

use crate::harness::{Driver, NONE, Workspace};

fn frame(editor: &Driver) -> Frame {
    editor.editor().viewport.frame(editor.state())
}

#[test]
fn the_quality_is_high_until_it_is_changed_and_then_holds_in_play_and_next_time() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    assert_eq!(frame(&editor).quality, Quality::High);
    editor.choose(&["Lighting Quality", "Low"]);
    assert_eq!(frame(&editor).quality, Quality::Low);
    assert!(!editor.state().session.is_dirty());
    editor.key(NONE, Key::F5);
    assert_eq!(frame(&editor).quality, Quality::Low);
    drop(editor);

    let mut editor = workspace.open();
    assert_eq!(frame(&editor).quality, Quality::Low);
    editor.choose(&["View", "Lighting Quality", "High"]);
    drop(editor);
    assert_eq!(frame(&workspace.open()).quality, Quality::High);
}

#[test]
fn a_quality_of_a_later_release_counts_as_high_and_is_kept() {
    let workspace = Workspace::lit();
    let file = workspace.path().join("preferences/editor.json");
    std::fs::create_dir_all(file.parent().unwrap()).unwrap();
    std::fs::write(&file, r#"{"quality": "ultra"}"#).unwrap();
    assert_eq!(frame(&workspace.open()).quality, Quality::High);
    let saved = std::fs::read_to_string(file).unwrap();
    assert!(saved.contains("Yard") && saved.contains("ultra"), "{saved}");
}

#[test]
fn only_a_software_device_at_high_quality_gets_a_smaller_picture() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    let panel = editor.rect("Level view").size();
    let gpu = Gpu::new(&DeviceOptions::default()).unwrap();
    editor.harness.state_mut().attach_gpu(&gpu).unwrap();
    let size = |editor: &Driver| vec2(frame(editor).size[0] as f32, frame(editor).size[1] as f32);
    let share = size(&editor) / panel;
    assert_eq!((share.x < 0.9, frame(&editor).draft), (gpu.is_software(), gpu.is_software()));
    assert!((share.x - share.y).abs() < 0.005, "{share:?}");
    editor.choose(&["Lighting Quality", "Low"]);
    assert_eq!(size(&editor), panel);
}
