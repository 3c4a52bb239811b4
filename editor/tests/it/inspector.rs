//! The inspector.

use egui::{Key, Shape, vec2};
use jarvig_core::component::{
    Camera, Component, ComponentKind, DirectionalLight, MaterialScheme, Mesh, MeshRenderer, ParametricBlock,
    PointLight, Projection, SpotLight, Transform,
};
use jarvig_core::glam::{DQuat, DVec3, dvec3};
use jarvig_core::internal::fields::{Variant, describe};
use jarvig_core::{Edit, Entity};

use crate::harness::{CTRL, NONE, Workspace};

#[test]
fn selecting_and_entering_fields_changes_nothing_even_where_values_are_odd() {
    let workspace = Workspace::lit();
    workspace.change_on_disk(|_| {
        let transform = Transform::at(dvec3(0.123456789012, 1e15, -0.0)).rotated(DQuat::from_xyzw(0.0, 3.0, 0.0, 1.0));
        let mut lamp = PointLight::default();
        (lamp.intensity, lamp.color, lamp.filter_radius) = (-5.0, [7.0, -1.0, 0.3], 99.0);
        vec![Edit::Create(Entity::new("Odd").with(transform).with(lamp))]
    });
    let mut editor = workspace.open();
    editor.choose(&["World Settings", "Ground", "Main Camera", "Odd", "Position X"]);
    for _ in 0..12 {
        editor.key(NONE, Key::Tab);
    }
    editor.choose(&["Softness", "Intensity", "Colour", "Sun"]);
    assert_eq!(editor.state().authored().undo_label(), None);
}

/// The others are the editor's to add. Those of prefabs have no rows, which the tests of prefabs check.
fn can_be_added(kind: ComponentKind) -> bool {
    !matches!(kind, ComponentKind::WorldSettings | ComponentKind::PrefabInstance | ComponentKind::PrefabMember)
}

#[test]
fn every_field_of_every_component_has_a_row() {
    let workspace = Workspace::lit();
    let kinds = || ComponentKind::ALL.iter().copied().filter(|&kind| can_be_added(kind));
    let name = |kind| format!("With {kind}");
    workspace.change_on_disk(|_| {
        kinds().map(|kind| Edit::Create(Entity::new(name(kind)).with(Component::new(kind)))).collect()
    });
    // A rule's fades have rows only once it has limits.
    workspace.change_on_disk(|level| {
        let scatter = level.named("With Scatter").next().unwrap().uuid();
        let limit = |field| Edit::set_field(scatter, ComponentKind::Scatter, field, vec![0, 30]);
        vec![limit("coverage.height_m"), limit("coverage.slope_deg")]
    });
    let mut editor = workspace.open();
    editor.harness.set_size(vec2(1280.0, 2400.0));
    for kind in kinds() {
        editor.click(&name(kind));
        if kind == ComponentKind::Terrain {
            editor.click("Advanced");
        }
        let component = Component::new(kind);
        // A record is a heading, and the scheme is chosen together with the name.
        let is_row = |path: &str| path != "material.scheme" && (path != "material" || kind == ComponentKind::Terrain);
        // The terrain's sizes depend on each other, and have rows of their own. So does its list of layers.
        let has_own_rows = |path: &str| {
            let own_rows = ["width_m", "depth_m", "spacing_m", "heights", "layers", "material_layers"];
            kind == ComponentKind::Terrain && own_rows.contains(&path)
        };
        // A scatter's mesh is chosen in the row of its prefab, and its paint is set with the brush.
        let is_row = |path: &str| {
            is_row(path) && !(kind == ComponentKind::Scatter && ["mesh", "coverage", "coverage.paint"].contains(&path))
        };
        for view in
            describe(component.record()).into_iter().filter(|view| is_row(&view.path) && !has_own_rows(&view.path))
        {
            editor.assert_shows(&format!("About {}", view.path));
        }
    }
}

#[test]
fn no_label_is_cut_off_or_lies_under_its_field_in_a_narrow_panel() {
    let workspace = Workspace::lit();
    let kinds = ComponentKind::ALL.iter().filter(|&&kind| can_be_added(kind));
    let all = kinds.fold(Entity::new("All"), |entity, &kind| entity.with(Component::new(kind)));
    workspace.change_on_disk(|_| vec![Edit::Create(all)]);
    let mut editor = workspace.open();
    for width in [1280.0, 960.0, 640.0] {
        editor.harness.set_size(vec2(width, 8000.0));
        editor.settle();
        for entity in ["World Settings", "All"] {
            editor.choose(&["Window", "Reset Layout", entity]);
            let left = editor.rect("Inspector Tab").left();
            let texts = editor.harness.output().shapes.iter().filter_map(|clipped| match &clipped.shape {
                Shape::Text(text) if (left..left + 12.0).contains(&text.pos.x) => Some(&text.galley),
                _ => None,
            });
            let labels: Vec<_> = texts.map(|galley| (galley.text(), galley.elided)).collect();
            assert!(labels.len() > 7 && labels.iter().all(|(_, is_cut)| !is_cut), "at {width}: {labels:?}");
        }
        let (label, field) = (editor.rect("About translation"), editor.rect("Position X"));
        assert!(!label.shrink(0.5).intersects(field) && field.width() > 36.0, "at {width}");
    }
}

#[test]
fn numbers_are_typed_as_sums_in_their_units_and_held_to_their_ranges() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    editor.choose(&["Create", "Spot Light"]);
    editor.enter("Position Y", "2 * 1,25 m");
    editor.enter("Outer Angle", "45");
    editor.enter("Intensity", "-3");
    editor.enter("Resolution", "511.7");
    editor.enter("Range", "far away");
    let spot = editor.component::<SpotLight>("Spot Light");
    assert_eq!((spot.outer_radians, spot.intensity), (std::f32::consts::FRAC_PI_4, 0.0));
    assert_eq!((spot.shadow_resolution, spot.range_m), (512, SpotLight::default().range_m));
    assert_eq!(editor.component::<Transform>("Spot Light").translation.y, 2.5);
}

#[test]
fn euler_angles_stay_as_typed() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    editor.click("Ground");
    editor.enter("Rotation X", "135");
    editor.enter("Rotation Y", "450");
    editor.choose(&["Sun", "Ground"]);
    assert_eq!(["X", "Y", "Z"].map(|axis| editor.value(&format!("Rotation {axis}"))), ["135", "450", "0"]);
    let forward = editor.entity("Ground").pose().forward();
    assert!(forward.abs_diff_eq(dvec3(0.5_f64.sqrt(), 0.5_f64.sqrt(), 0.0), 1e-12), "{forward}");
}

#[test]
fn a_drag_is_one_step_and_esc_cancels_it() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    editor.click("Ground");
    let (from, x) = (editor.rect("Position X").center(), |editor: &crate::harness::Driver| {
        editor.entity("Ground").pose().position.x
    });
    editor.drag_without_release(from, from + vec2(100.0, 0.0));
    assert!(x(&editor) > 1.0);
    editor.key(NONE, Key::Escape);
    editor.move_to(from + vec2(150.0, 0.0));
    editor.release(from + vec2(150.0, 0.0));
    assert_eq!((x(&editor), editor.is_dirty(), editor.selected()), (0.0, false, vec!["Ground"]));

    editor.drag_by("Position X", vec2(100.0, 0.0));
    assert!(x(&editor) > 1.0);
    editor.click("Undo Set Position");
    assert_eq!((x(&editor), editor.is_dirty()), (0.0, false));
}

#[test]
fn many_entities_are_edited_at_once_and_keep_what_was_not_edited() {
    let workspace = Workspace::sample("startup-camera");
    let mut editor = workspace.open();
    let at = |editor: &crate::harness::Driver| ["Ball", "Crate"].map(|name| editor.entity(name).pose().position);
    let before = at(&editor);
    editor.click("Ball");
    editor.click_holding(CTRL, "Crate");
    assert_eq!((editor.value("Position X"), editor.value("Scale X")), ("—".to_owned(), "1".to_owned()));
    assert!(!editor.shows("Radius"), "only one of them is a sphere");

    editor.enter("Position Y", "4");
    editor.click("Cast Shadows");
    assert_eq!(at(&editor), before.map(|position| position.with_y(4.0)));
    assert!(["Ball", "Crate"].iter().all(|name| !editor.component::<MeshRenderer>(name).cast_shadows));

    editor.drag_by("Position X", vec2(100.0, 0.0));
    let moved = [0, 1].map(|index| at(&editor)[index].x - before[index].x);
    assert!(moved[0] > 1.0 && (moved[0] - moved[1]).abs() < 1e-9, "{moved:?}");
}

#[test]
fn what_was_typed_goes_to_the_entity_it_was_typed_for() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    editor.click("Ground");
    editor.fill("Scale X", "3");
    // Press and release in one frame, as when frames are slow.
    let (pos, button) = (editor.rect("Sun").center(), egui::PointerButton::Primary);
    editor.move_to(pos);
    editor.send([true, false].map(|pressed| egui::Event::PointerButton { pos, button, pressed, modifiers: NONE }));
    editor.settle();
    assert_eq!((editor.entity("Ground").scale().x, editor.entity("Sun").scale()), (3.0, DVec3::ONE));

    editor.fill("Intensity", "7");
    editor.key(CTRL, Key::S);
    assert_eq!(workspace.saved().with::<DirectionalLight>().next().unwrap().1.intensity, 7.0);
}

#[test]
fn components_are_added_reset_and_removed() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    editor.choose(&["Reflection Probe", "Add Component", "Camera", "Projection", "Orthographic"]);
    assert_eq!(editor.component::<Camera>("Reflection Probe").projection, Projection::Orthographic);
    editor.enter("Far", "0.01");
    editor.assert_shows("must exceed");
    editor.choose(&["Camera Options", "Reset Camera"]);
    assert_eq!(editor.component::<Camera>("Reflection Probe"), &Camera::default());
    editor.choose(&["Camera Options", "Remove Camera", "Transform Options", "Remove Transform"]);
    editor.assert_shows("needs a Transform");
    assert_eq!(editor.entity("Reflection Probe").kinds().count(), 2);
}

#[test]
fn a_click_on_a_components_header_folds_it() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    editor.choose(&["Ground", "Mesh Renderer"]);
    assert!(!editor.shows("Roughness"));
    editor.click("Mesh Renderer");
    editor.assert_shows("Roughness");
}

#[test]
fn colours_are_picked_in_srgb_and_stored_linear() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    editor.choose(&["Ground", "Base Colour"]);
    editor.enter("Hex", "#ff8000");
    editor.key(NONE, Key::Escape);
    editor.enter("Emissive Strength", "4");
    let material = &editor.component::<MeshRenderer>("Ground").material;
    assert_eq!((material.base_color, material.emissive), ([1.0, 0.21586, 0.0, 1.0], [4.0, 4.0, 4.0, 1.0]));
    editor.right_click("About material.emissive");
    editor.click("Reset to Default");
    assert_eq!(editor.component::<MeshRenderer>("Ground").material.emissive, [0.0, 0.0, 0.0, 1.0]);
}

#[test]
fn one_strength_for_many_keeps_the_colour_of_each() {
    let workspace = Workspace::lit();
    let lanterns = [("Red", [2.0, 0.0, 0.0, 1.0]), ("Blue", [0.0, 0.25, 0.5, 1.0])];
    let lantern = |(name, emissive)| {
        let mut renderer = MeshRenderer::default();
        renderer.material.emissive = emissive;
        Edit::Create(Entity::new(name).with(renderer))
    };
    workspace.change_on_disk(|_| lanterns.map(lantern).into());
    let mut editor = workspace.open();
    editor.click("Red");
    editor.click_holding(CTRL, "Blue");
    editor.enter("Emissive Strength", "4");
    let glows = lanterns.map(|(name, _)| editor.component::<MeshRenderer>(name).material.emissive);
    assert_eq!(glows, [[4.0, 0.0, 0.0, 1.0], [0.0, 2.0, 4.0, 1.0]]);
}

#[test]
fn meshes_and_textures_are_chosen_from_lists() {
    let workspace = Workspace::sample("lighting-lab");
    let mut editor = workspace.open();
    editor.choose(&["Matte Cube", "Mesh", "Sphere", "Textures", "LabBricks"]);
    let MeshRenderer { mesh, material, .. } = editor.component("Matte Cube");
    assert_eq!(
        (mesh, material.scheme, material.name.as_str()),
        (&Mesh::sphere(0.5), MaterialScheme::TextureSet, "LabBricks")
    );
    editor.choose(&["Normal Map", "OpenGL Positive Y", "Normal Map", "Automatic"]);
    assert_eq!(editor.state().authored().undo_label(), Some("Set Normal Map"));
    assert_eq!(editor.component::<MeshRenderer>("Matte Cube").material.normal_convention, None);
}

#[test]
fn a_block_that_shrinks_takes_its_bevel_and_insets_along() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    editor.choose(&["Create", "Block"]);
    editor.enter("Bevel", "9");
    editor.enter("Inset +Y", "0.01");
    assert_eq!(editor.component::<ParametricBlock>("Block").bevel_m, 0.45);
    editor.enter("Size Y", "0.5");
    let block = editor.component::<ParametricBlock>("Block");
    assert_eq!((block.size_m.y, block.bevel_m, block.inset_m[2]), (0.5, 0.225, 0.01));
}

#[test]
fn a_drag_that_shrinks_a_block_and_grows_it_again_gives_its_bevel_back() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    editor.choose(&["Create", "Block"]);
    editor.enter("Bevel", "0.4");
    let from = editor.rect("Size Y").center();
    editor.drag_without_release(from, from - vec2(60.0, 0.0));
    assert!(editor.component::<ParametricBlock>("Block").bevel_m < 0.3);
    editor.move_to(from + vec2(150.0, 0.0));
    editor.release(from + vec2(150.0, 0.0));
    assert_eq!(editor.component::<ParametricBlock>("Block").bevel_m, 0.4);
}

#[test]
fn the_startup_camera_is_chosen_in_world_settings() {
    let workspace = Workspace::sample("startup-camera");
    let mut editor = workspace.open();
    editor.choose(&["World Settings", "Startup Camera", "Overhead Camera"]);
    assert_eq!(editor.state().scene().settings().startup_camera, Some(editor.entity("Overhead Camera").uuid()));
    editor.choose(&["Startup Camera", "None"]);
    assert_eq!(editor.state().scene().settings().startup_camera, None);
}
