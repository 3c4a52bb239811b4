//! The outliner.

use egui::{Key, Modifiers, vec2};
use jarvig_core::{Edit, Entity};

use crate::harness::{CTRL, Driver, NONE, Workspace};

fn parent<'a>(editor: &'a Driver, name: &str) -> Option<&'a str> {
    editor.entity(name).parent().map(|parent| parent.name())
}

#[test]
fn clicks_and_arrow_keys_select() {
    let workspace = Workspace::sample("startup-camera");
    let mut editor = workspace.open();
    editor.click("Ground");
    editor.click_holding(Modifiers::SHIFT, "Crate");
    assert_eq!(editor.selected(), ["Ground", "Gate", "Ball", "Crate"]);
    editor.click_holding(CTRL, "Ball");
    editor.click_holding(CTRL, "Sun");
    assert_eq!(editor.selected(), ["Ground", "Gate", "Crate", "Sun"]);

    editor.click("Gate");
    for key in [Key::ArrowRight, Key::ArrowDown, Key::ArrowDown] {
        editor.key(NONE, key);
    }
    assert_eq!(editor.selected(), ["Right Post"]);
    editor.click("Fold Gate");
    assert!(!editor.shows("Beam") && !editor.is_dirty());
}

#[test]
fn a_search_looks_inside_groups_and_enter_selects_what_it_found() {
    let workspace = Workspace::sample("startup-camera");
    let mut editor = workspace.open();
    editor.fill("Search Entities", "POST");
    assert!(editor.shows("Left Post") && !editor.shows("Crate"));
    editor.key(NONE, Key::Enter);
    assert_eq!(editor.selected(), ["Left Post", "Right Post"]);

    editor.enter("Search Entities", "t:camera main");
    assert_eq!(editor.selected(), ["Main Camera"]);
    editor.fill("Search Entities", "nowhere");
    editor.assert_shows("Nothing matches");
    editor.click("Clear Search");
    editor.assert_shows("Crate");
}

#[test]
fn renaming_takes_any_script_and_esc_gives_it_up() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    editor.click("Sun");
    editor.key(NONE, Key::F2);
    editor.type_text("Mistake");
    editor.key(NONE, Key::Escape);
    assert!(!editor.is_dirty());

    editor.right_click("Ground");
    editor.click("Rename");
    editor.type_text("地面 Земля");
    editor.key(NONE, Key::Enter);
    assert_eq!(editor.selected(), ["地面 Земля"]);
    editor.fill("Search Entities", "ЗЕМ");
    assert!(editor.shows("地面 Земля") && !editor.shows("Main Camera"));
}

#[test]
fn dragging_reparents_without_moving_and_never_makes_a_cycle() {
    let workspace = Workspace::sample("startup-camera");
    let mut editor = workspace.open();
    let pose = editor.entity("Ball").pose();
    editor.drag(editor.rect("Ball").center(), editor.rect("Crate").center());
    assert_eq!(parent(&editor, "Ball"), Some("Crate"));
    assert!(editor.entity("Ball").pose().position.abs_diff_eq(pose.position, 1e-12));

    editor.drag(editor.rect("Crate").center(), editor.rect("Ball").center());
    assert_eq!((parent(&editor, "Crate"), parent(&editor, "Ball")), (None, Some("Crate")));
    editor.drag_by("Ball", vec2(0.0, 200.0));
    assert_eq!(parent(&editor, "Ball"), None);
}

#[test]
fn the_context_menu_groups_and_adds_children() {
    let workspace = Workspace::sample("startup-camera");
    let mut editor = workspace.open();
    editor.click("Ball");
    editor.click_holding(CTRL, "Crate");
    editor.right_click("Ball");
    editor.click("Group Selection");
    assert_eq!([parent(&editor, "Ball"), parent(&editor, "Crate")], [Some("Group"); 2]);

    editor.right_click("Group");
    editor.choose(&["Create Child", "Point Light"]);
    assert_eq!(parent(&editor, "Point Light"), Some("Group"));
    editor.assert_shows("Crate");
}

#[test]
fn hiding_takes_the_children_along_and_never_touches_the_level() {
    let workspace = Workspace::sample("startup-camera");
    let mut editor = workspace.open();
    editor.move_to(editor.rect("Gate").center());
    editor.click("Hide Gate");
    assert_eq!(editor.state().hidden_with_descendants().len(), 4);
    assert!(editor.selected().is_empty() && !editor.is_dirty());
    editor.assert_shows("4 hidden");
    editor.click("Gate");
    editor.key(NONE, Key::Delete);
    assert!(!editor.shows(" hidden"));
    editor.key(CTRL, Key::Z);
    editor.key(Modifiers::ALT, Key::H);
    assert!(editor.state().hidden_with_descendants().is_empty());
}

#[test]
fn only_the_rows_in_view_exist_and_a_deep_selection_is_revealed() {
    let workspace = Workspace::lit();
    workspace.change_on_disk(|_| {
        let first = Entity::new("Link 0");
        let next = |(index, above): &(u32, Entity)| {
            Some((index + 1, Entity::new(format!("Link {}", index + 1)).child_of(above.uuid)))
        };
        std::iter::successors(Some((0, first)), next).take(3000).map(|(_, link)| Edit::Create(link)).collect()
    });
    let mut editor = workspace.open();
    editor.enter("Search Entities", "link 2500");
    editor.click("Clear Search");
    assert!(editor.shows("Link 2500") && editor.shows("Link 2499"));
    assert!(!editor.shows("Link 2400") && !editor.shows("Link 0"));
}
