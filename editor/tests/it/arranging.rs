//! Locks, Isolate, groups, reordering and the Arrange menu.

use egui::{Key, Modifiers, PointerButton, Vec2, vec2};
use jarvig_core::component::{Cutter, ParametricBlock, PointLight, PrefabInstance, Transform};
use jarvig_core::glam::{DVec3, dvec3};
use jarvig_core::{Entity, EntityRef};

use crate::harness::{CTRL, Driver, NONE, Workspace};
use crate::viewport::{block, stage};

const LEFT: DVec3 = dvec3(-2.0, 0.0, 0.0);
const RIGHT: DVec3 = dvec3(2.0, 0.0, 0.0);
const BACK: DVec3 = dvec3(0.0, 0.0, -3.0);

/// House holds Room and Shed. Room holds Wall, with Sill on it, and Table. Rock stands alone.
fn house() -> Workspace {
    let house = Entity::new("House").with(Transform::default());
    let room = Entity::new("Room").with(Transform::default()).child_of(house.uuid);
    let wall = block("Wall", LEFT).child_of(room.uuid);
    let sill = block("Sill", DVec3::Y * 1.5).child_of(wall.uuid);
    let table = block("Table", RIGHT).child_of(room.uuid);
    let shed = block("Shed", BACK).child_of(house.uuid);
    stage([house, room, wall, sill, table, shed, block("Rock", DVec3::Z * 3.0)])
}

fn position(editor: &Driver, name: &str) -> DVec3 {
    editor.entity(name).pose().position
}

fn roots(editor: &Driver) -> Vec<&str> {
    editor.state().scene().roots().skip(1).map(EntityRef::name).collect()
}

fn click_holding(editor: &mut Driver, modifiers: Modifiers, point: DVec3) {
    editor.harness.input_mut().modifiers = modifiers;
    editor.click_on(point);
    editor.harness.input_mut().modifiers = NONE;
}

#[test]
fn clicks_go_into_a_group_one_level_at_a_time() {
    let workspace = house();
    let mut editor = workspace.open();
    editor.key(NONE, Key::Q);
    let sill = position(&editor, "Sill");
    for (point, expected) in [
        (sill, "House"),
        (sill, "Room"),
        (sill, "Sill"),
        (sill, "Sill"),
        (RIGHT, "Table"),
        (BACK, "Shed"),
        (LEFT, "Room"),
        (DVec3::Z * 3.0, "Rock"),
        (RIGHT, "House"),
    ] {
        editor.click_on(point);
        assert_eq!(editor.selected(), [expected]);
    }
    click_holding(&mut editor, Modifiers::ALT, LEFT);
    assert_eq!(editor.selected(), ["Wall"]);
    click_holding(&mut editor, Modifiers::SHIFT, RIGHT);
    assert_eq!(editor.selected(), ["Wall", "Table"]);

    editor.key(NONE, Key::Escape);
    let view = editor.rect("Level view").shrink(8.0);
    editor.drag(view.left_bottom(), view.right_top());
    assert_eq!(editor.selected(), ["House", "Rock"]);
}

#[test]
fn an_instance_is_a_group_even_if_its_root_has_a_shape() {
    let post = block("Post", LEFT).with(PrefabInstance::default());
    let shade = block("Shade", DVec3::Y * 1.5).child_of(post.uuid);
    let workspace = stage([post, shade]);
    let mut editor = workspace.open();
    editor.key(NONE, Key::Q);
    for expected in ["Post", "Shade"] {
        editor.click_on(position(&editor, "Shade"));
        assert_eq!(editor.selected(), [expected]);
    }
}

#[test]
fn a_lock_refuses_every_route_and_clicks_pass_it_by() {
    let workspace = stage([block("Wall", DVec3::ZERO), block("Crate", RIGHT + DVec3::Y)]);
    let mut editor = workspace.open();
    editor.click("Wall");
    editor.key(NONE, Key::L);
    editor.key(CTRL, Key::S);
    assert!(workspace.saved().named("Wall").all(EntityRef::is_locked));

    let arm = editor.on_arm(DVec3::ZERO, DVec3::X, 60.0);
    editor.drag_between(arm, arm + DVec3::X);
    assert!(editor.selected().is_empty(), "it has no gizmo, so that drag was a selection box");
    editor.click("Wall");
    editor.enter("Position Y", "4");
    editor.assert_shows("it is locked, so it cannot be moved");
    editor.enter("Size X", "4");
    editor.assert_shows("cannot be reshaped");
    editor.key(NONE, Key::End);
    editor.key(NONE, Key::Delete);
    editor.assert_shows("cannot be deleted");
    editor.click_holding(CTRL, "Crate");
    editor.choose(&["Arrange", "Align", "Align Max Y"]);
    assert!(!editor.is_dirty() && !editor.state().in_drag());

    editor.key(NONE, Key::Q);
    editor.click_on(DVec3::ZERO);
    assert!(editor.selected().is_empty());
    let view = editor.rect("Level view").shrink(8.0);
    editor.drag(view.left_bottom(), view.right_top());
    assert_eq!(editor.selected(), ["Crate"]);

    editor.click("Wall");
    editor.key(CTRL, Key::D);
    assert!(!editor.entity("Wall 2").is_locked());
    editor.click("Unlock Wall");
    assert!(!editor.entity("Wall").is_locked());
}

#[test]
fn isolate_hides_the_rest_from_clicks_and_not_from_play_or_the_file() {
    let lamp = Entity::new("Lamp").with(Transform::at(BACK)).with(PointLight::default());
    let workspace = stage([block("Wall", LEFT), block("Crate", RIGHT), lamp]);
    let mut editor = workspace.open();
    editor.click("Wall");
    editor.key(NONE, Key::I);
    editor.assert_shows("Isolated");
    for point in [RIGHT, BACK] {
        editor.click_on(point);
        assert!(editor.selected().is_empty() && !editor.is_dirty());
    }
    editor.key(CTRL, Key::A);
    editor.key(CTRL, Key::D);
    assert_eq!(editor.selected(), ["Wall 2"]);
    assert!(!editor.state().is_hidden_by_isolate(editor.entity("Wall 2").uuid()));

    editor.key(NONE, Key::F5);
    assert!(editor.state().hidden_with_descendants().is_empty() && !editor.shows("Isolated"));
    editor.key(NONE, Key::F8);
    editor.key(NONE, Key::I);
    editor.click_on(RIGHT);
    assert_eq!(editor.selected(), ["Crate"]);
}

#[test]
fn a_drop_between_rows_reorders_and_survives_a_crash_with_the_locks() {
    let workspace = house();
    let mut editor = workspace.open();
    let gap_above = |editor: &Driver, name| editor.rect(name).center_top() + vec2(0.0, 2.0);
    editor.drag(editor.rect("Rock").center(), gap_above(&editor, "House"));
    assert_eq!(roots(&editor), ["Rock", "House"]);
    editor.key(CTRL, Key::Z);
    assert_eq!(editor.state().authored().to_document().to_bytes(), workspace.bytes());

    editor.click("Unfold House");
    editor.drag(editor.rect("House").center(), gap_above(&editor, "Shed"));
    assert!(!editor.is_dirty());
    editor.drag(editor.rect("Shed").center(), gap_above(&editor, "House"));
    editor.drag(editor.rect("House").center(), editor.rect("Rock").center_bottom() - vec2(0.0, 2.0));
    editor.key(NONE, Key::L);
    assert_eq!(roots(&editor), ["Shed", "Rock", "House"]);
    let unsaved = editor.state().authored().to_document().to_bytes();

    drop(editor);
    let mut editor = workspace.open();
    editor.click("Restore");
    assert_eq!(editor.state().authored().to_document().to_bytes(), unsaved);
    assert!(editor.entity("Wall").is_locked());
}

#[test]
fn a_folded_group_stays_folded_and_one_that_was_opened_for_a_selection_closes_again() {
    let workspace = house();
    let mut editor = workspace.open();
    editor.key(NONE, Key::Q);
    click_holding(&mut editor, Modifiers::ALT, RIGHT);
    editor.assert_shows("Fold Room");
    editor.click_on(DVec3::Z * 3.0);
    editor.assert_shows("Unfold House");

    editor.choose(&["Unfold House", "Fold House"]);
    click_holding(&mut editor, Modifiers::ALT, RIGHT);
    editor.key(CTRL, Key::D);
    editor.key(CTRL, Key::Z);
    editor.drag(editor.rect("Rock").center(), editor.rect("House").center());
    editor.assert_shows("Unfold House");
    editor.key(NONE, Key::F2);
    editor.assert_shows("New Name");
}

#[test]
fn repeat_follows_a_dragged_copy_and_goes_on_after_an_undo() {
    let workspace = stage([block("Post", DVec3::ZERO)]);
    let mut editor = workspace.open();
    editor.click("Post");
    let arm = editor.on_arm(DVec3::ZERO, DVec3::X, 60.0);
    editor.harness.input_mut().modifiers = Modifiers::SHIFT;
    editor.drag_between(arm, arm + DVec3::X);
    editor.harness.input_mut().modifiers = NONE;
    for key in [Key::R, Key::R, Key::Z, Key::R] {
        editor.key(CTRL, key);
    }
    assert_eq!(roots(&editor), ["Post", "Post 2", "Post 3", "Post 4"]);
    let step = position(&editor, "Post 2");
    assert!(step.x > 0.5 && position(&editor, "Post 4").abs_diff_eq(step * 3.0, 1e-9));

    editor.choose(&["Edit", "Copy", "Edit", "Paste"]);
    assert_eq!(editor.selected(), ["Post 5"]);
}

#[test]
fn an_array_shows_as_it_is_set_up_and_is_one_step() {
    let workspace = stage([block("Post", DVec3::ZERO)]);
    let mut editor = workspace.open();
    editor.click("Post");
    editor.choose(&["Arrange", "Array…"]);
    assert_eq!(roots(&editor).len(), 3);
    editor.key(NONE, Key::Escape);
    assert!(roots(&editor) == ["Post"] && !editor.is_dirty() && !editor.is_enabled("Redo"));

    editor.choose(&["Arrange", "Array…", "Grid"]);
    editor.enter("Count X", "100000");
    editor.assert_shows("at most 100000");
    editor.click("Line");
    editor.enter("Count", "5");
    editor.enter("Step X", "2");
    assert_eq!(position(&editor, "Post 5"), DVec3::X * 8.0);
    editor.click("Create Array");
    assert_eq!(editor.selected().len(), 5);
    editor.key(CTRL, Key::Z);
    assert!(roots(&editor) == ["Post"] && !editor.is_dirty());

    // Another edit keeps the array, and is a step of its own.
    editor.choose(&["Arrange", "Array…"]);
    editor.enter("Position Y", "1");
    assert!(!editor.shows("Create Array"));
    editor.key(CTRL, Key::Z);
    assert_eq!((roots(&editor).len(), position(&editor, "Post")), (3, DVec3::ZERO));
}

#[test]
fn an_array_of_windows_does_not_cut_a_locked_wall() {
    let wall = block("Wall", DVec3::ZERO);
    let window = block("Hatch", DVec3::X * 0.75).with(Cutter::default()).child_of(wall.uuid);
    let workspace = stage([wall, window]);
    let mut editor = workspace.open();
    editor.click("Wall");
    editor.key(NONE, Key::L);
    editor.click("Unfold Wall");
    editor.click("Hatch");
    editor.choose(&["Arrange", "Array…"]);
    editor.assert_shows("cannot be reshaped");
    assert_eq!(editor.entity("Wall").children().len(), 1);
}

#[test]
fn mirroring_is_one_step_in_place_or_as_a_copy() {
    let workspace = house();
    let mut editor = workspace.open();
    editor.click("House");
    editor.choose(&["Arrange", "Mirror", "Mirror X"]);
    assert_eq!(position(&editor, "Wall"), RIGHT);
    editor.key(CTRL, Key::Z);
    assert!(!editor.is_dirty());
    editor.choose(&["Arrange", "Mirror", "Mirror a Copy X"]);
    assert_eq!(editor.selected(), ["House 2"]);
    let walls: Vec<DVec3> = editor.state().scene().named("Wall").map(|wall| wall.pose().position).collect();
    assert_eq!(walls, [LEFT, RIGHT]);
}

#[test]
fn a_groups_scale_reaches_its_members_typed_dragged_or_reset() {
    let workspace = house();
    let mut editor = workspace.open();
    let table = |editor: &Driver| (position(editor, "Table").x, editor.component::<ParametricBlock>("Table").size_m);
    editor.click("House");
    editor.enter("Scale X", "3");
    assert_eq!(table(&editor), (6.0, dvec3(3.0, 1.0, 1.0)));
    editor.drag_by("Scale X", Vec2::X * 50.0);
    let scale = editor.entity("House").scale().x;
    assert!(scale > 3.0 && (table(&editor).1.x - scale).abs() < 1e-9);
    editor.choose(&["Transform Options", "Reset Transform"]);
    assert_eq!(table(&editor), (2.0, DVec3::ONE));
}

#[test]
fn the_numbers_typed_into_one_row_are_one_step() {
    let workspace = stage([block("Crate", DVec3::ZERO)]);
    let mut editor = workspace.open();
    editor.click("Crate");
    editor.fill("Position X", "1");
    for text in ["2", "3", "10", "20"] {
        editor.key(NONE, Key::Tab);
        editor.type_text(text);
    }
    editor.key(NONE, Key::Enter);
    assert_eq!(["Position Z", "Rotation X", "Rotation Y"].map(|field| editor.value(field)), ["3", "10", "20"]);
    for (field, text) in [("Size X", "2"), ("Size Z", "3"), ("Size Z", "4")] {
        editor.enter(field, text);
    }
    for size in [dvec3(2.0, 1.0, 3.0), DVec3::ONE] {
        editor.key(CTRL, Key::Z);
        assert_eq!(editor.component::<ParametricBlock>("Crate").size_m, size);
    }
    editor.key(CTRL, Key::Z);
    assert_eq!(*editor.component::<Transform>("Crate"), Transform::at(dvec3(1.0, 2.0, 3.0)));
    editor.key(CTRL, Key::Z);
    assert!(!editor.is_dirty());
}

#[test]
fn an_orthographic_view_is_kept_with_its_zoom() {
    for key in [Key::Num5, Key::Num7] {
        let workspace = house();
        let mut editor = workspace.open();
        editor.click("Rock");
        editor.key(NONE, key);
        editor.key(NONE, Key::F);
        let seen = |editor: &Driver| [DVec3::Z * 3.0, dvec3(0.5, 0.5, 2.5)].map(|point| editor.on_screen(point));
        let before = seen(&editor);
        editor.key(CTRL, Key::Q);
        drop(editor);
        let after = seen(&workspace.open());
        assert!(before.iter().zip(after).all(|(before, after)| before.distance(after) < 0.1), "{before:?} {after:?}");
    }
}

#[test]
fn a_path_can_be_typed_into_the_file_dialog() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    editor.choose(&["File", "Save As…"]);
    editor.enter("Path", "nowhere/Cellar.jarviglevel");
    editor.assert_shows("There is no folder");
    editor.enter("Path", "..");
    editor.enter("Path", "Cellar.jarviglevel");
    assert!(workspace.level().parent().unwrap().with_file_name("Cellar.jarviglevel").is_file());

    editor.choose(&["File", "Save As…"]);
    editor.enter("Path", workspace.level().to_str().unwrap());
    editor.assert_shows("That file exists");
    editor.click_at(editor.rect("Cancel").center(), PointerButton::Primary, 1);

    editor.key(CTRL, Key::O);
    editor.key(CTRL, Key::L);
    editor.type_text(workspace.level().to_str().unwrap());
    editor.key(NONE, Key::Enter);
    assert_eq!(editor.state().session.path(), Some(&*workspace.level()));
}
