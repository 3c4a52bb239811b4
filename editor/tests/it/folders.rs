//! The outliner's folders.

use egui::{Key, Modifiers, vec2};
use jarvig_core::internal::scene::FolderEdit;
use jarvig_core::{Edit, Entity};

use crate::harness::{CTRL, Driver, NONE, Workspace};

/// The folders that the entity is seen in, from the top.
fn place(editor: &Driver, name: &str) -> String {
    let way_up = editor.state().organization().way_up(editor.entity(name).enclosing_folder());
    way_up.fold(String::new(), |path, folder| format!("/{}{path}", folder.name))
}

fn new_folder(editor: &mut Driver, name: &str) {
    editor.click("New Folder");
    editor.type_text(name);
    editor.key(NONE, Key::Enter);
}

fn drag_onto(editor: &mut Driver, row: &str, target: &str) {
    editor.drag(editor.rect(row).center(), editor.rect(target).center());
}

/// "Props" holds Ball and Crate, and "Yard" is empty.
fn with_folders(workspace: &Workspace) -> Driver {
    let mut editor = workspace.open();
    new_folder(&mut editor, "Yard");
    editor.click("Ball");
    editor.click_holding(CTRL, "Crate");
    new_folder(&mut editor, "Props");
    editor
}

#[test]
fn folders_are_made_filled_nested_and_deleted_and_each_step_is_undone() {
    let workspace = Workspace::sample("startup-camera");
    let mut editor = with_folders(&workspace);
    assert!(place(&editor, "Ball") == "/Props" && !editor.shows("Crate"));
    drag_onto(&mut editor, "Gate", "Yard");
    drag_onto(&mut editor, "Props", "Yard");
    assert_eq!(["Beam", "Ball"].map(|name| place(&editor, name)), ["/Yard", "/Yard/Props"]);
    drag_onto(&mut editor, "Yard", "Props");
    assert_eq!(place(&editor, "Ball"), "/Yard/Props");

    // The folder that took the drop stays open while something else is revealed.
    editor.enter("Search Entities", "sun");
    editor.click("Clear Search");
    editor.click("Props");
    editor.assert_shows("A folder only tidies the outliner");
    editor.key(NONE, Key::Delete);
    assert_eq!(place(&editor, "Ball"), "/Yard");
    editor.right_click("Sun");
    editor.choose(&["Move to Folder", "Move to Yard"]);
    editor.drag_by("Gate", vec2(0.0, 220.0));
    assert_eq!(["Sun", "Gate"].map(|name| place(&editor, name)), ["/Yard", ""]);

    while editor.is_dirty() {
        editor.key(CTRL, Key::Z);
    }
    assert!(!editor.shows("Yard") && editor.state().authored().to_document().to_bytes() == workspace.bytes());
}

#[test]
fn a_folders_contents_are_selected_found_hidden_and_locked_together() {
    let workspace = Workspace::sample("startup-camera");
    let mut editor = with_folders(&workspace);
    editor.right_click("Props");
    editor.click("Select Contents");
    assert_eq!(editor.selected(), ["Ball", "Crate"]);
    editor.click("Sun");
    editor.enter("Search Entities", "prop");
    assert_eq!(editor.selected(), ["Ball", "Crate"]);
    editor.click("Clear Search");

    editor.move_to(editor.rect("Props").center());
    editor.choose(&["Lock Props", "Hide Props"]);
    assert!(editor.entity("Crate").is_locked() && editor.state().hidden.len() == 2);
    editor.key(CTRL, Key::D);
    assert!(place(&editor, "Ball 2").is_empty() && !editor.entity("Ball 2").is_locked());
}

#[test]
fn the_arrow_keys_pass_through_folders() {
    let workspace = Workspace::sample("startup-camera");
    let mut editor = with_folders(&workspace);
    editor.click("Props");
    for key in [Key::ArrowRight, Key::ArrowDown, Key::ArrowDown] {
        editor.key(NONE, key);
    }
    assert_eq!(editor.selected(), ["Crate"]);
    editor.key(NONE, Key::ArrowLeft);
    editor.key(NONE, Key::ArrowLeft);
    assert!(editor.state().selected_folder().is_some() && !editor.shows("Crate"));
}

#[test]
fn folders_survive_a_crash_and_open_ones_are_open_next_time() {
    let workspace = Workspace::sample("startup-camera");
    let mut editor = with_folders(&workspace);
    editor.click("Unfold Props");
    let unsaved = editor.state().authored().to_document().to_bytes();
    drop(editor);
    let mut editor = workspace.open();
    editor.click("Restore");
    assert!(editor.state().authored().to_document().to_bytes() == unsaved);
    editor.assert_shows("Crate");
    editor.click("Fold Props");
    editor.key(CTRL, Key::S);
    drop(editor);
    assert!(!workspace.open().shows("Crate"));
}

#[test]
fn only_the_rows_in_view_exist_in_a_large_folder() {
    let workspace = Workspace::lit();
    workspace.change_on_disk(|_| {
        let posts: Vec<Entity> = (0..3000).map(|index| Entity::new(format!("Post {index}"))).collect();
        let filing = FolderEdit::put(posts.iter().map(|post| post.uuid), 1);
        let folder = [FolderEdit::Create { name: "Fence".to_owned(), parent: 0 }, filing].map(Edit::Folders);
        posts.into_iter().map(Edit::Create).chain(folder).collect()
    });
    let mut editor = workspace.open();
    editor.enter("Search Entities", "post 2500");
    editor.click("Clear Search");
    assert!(editor.shows("Post 2499") && !editor.shows("Post 2400"));
    editor.click_holding(Modifiers::SHIFT, "Post 2498");
    assert_eq!(editor.selected(), ["Post 2500", "Post 2499", "Post 2498"]);
}
