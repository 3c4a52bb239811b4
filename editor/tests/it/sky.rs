//! The sky, fog, bloom and exposure in World Settings.

use egui::{Key, Shape, vec2};
use jarvig_core::component::{Sky, SkyKind};

use crate::harness::{CTRL, Workspace};

#[test]
fn rows_appear_once_they_have_an_effect_and_their_labels_fit() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    editor.harness.set_size(vec2(1280.0, 1600.0));
    editor.click("World Settings");
    assert!(editor.shows("Sky Colour") && !editor.shows("Haze") && !editor.shows("Visibility"));

    editor.choose(&["Kind of Sky", "Physical", "Height Fog", "Use Bloom", "Automatic"]);
    assert!(!editor.shows("Sky Colour"));
    for (label, value) in [("Haze", "3"), ("Visibility", "80"), ("Amount", "0.25"), ("Max Brighten", "2")] {
        editor.enter(label, value);
    }
    let is_cut = |shape: &Shape| matches!(shape, Shape::Text(text) if text.galley.elided);
    assert!(!editor.harness.output().shapes.iter().any(|clipped| is_cut(&clipped.shape)));
    editor.key(CTRL, Key::S);
    let saved = workspace.saved().settings().clone();
    assert_eq!((saved.sky.kind, saved.sky.haze, saved.fog.visibility_m), (SkyKind::Physical, 3.0, 80.0));
    assert_eq!((saved.bloom.amount, saved.exposure.max_brighten_ev), (0.25, 2.0));
}

#[test]
fn an_image_is_dropped_on_the_window_or_chosen_from_the_project() {
    let workspace = Workspace::lit();
    let download = workspace.path().join("dusk.hdr");
    for file in [&download, &workspace.project().join("Content/noon.exr")] {
        std::fs::write(file, "#?RADIANCE").unwrap();
    }
    let mut editor = workspace.open();
    editor.drop_file(&download);
    assert_eq!(editor.state().scene().settings().sky, Sky::image("Content/Skies/dusk.hdr"));
    assert!(workspace.project().join("Content/Skies/dusk.hdr").is_file());

    editor.choose(&["World Settings", "Image"]);
    assert!(editor.shows("Skies/dusk.hdr") && editor.is_enabled("Import Sky…"));
    editor.click("noon.exr");
    assert_eq!(editor.state().scene().settings().sky, Sky::image("Content/noon.exr"));
    editor.key(CTRL, Key::Z);
    editor.key(CTRL, Key::Z);
    assert_eq!(editor.state().scene().settings().sky, Sky::default());
}
