//! In a level with many locks and folders' members, a step is as short as what it changes.

use std::fs;

use jarvig_core::internal::scene::FolderEdit;
use jarvig_core::{Edit, Entity};

use super::Desk;

#[test]
fn a_step_names_only_the_locks_and_members_that_it_changes() {
    let mut desk = Desk::new();
    let mut session = desk.open();
    let props: Vec<Entity> = (0..400).map(|_| Entity::new("Prop")).collect();
    let all: Vec<_> = props.iter().map(|prop| prop.uuid).collect();
    let new_folder = || Edit::Folders(FolderEdit::Create { name: "Props".to_owned(), parent: 0 });
    let filing = [new_folder(), Edit::Folders(FolderEdit::put(all.clone(), 1)), Edit::SetLocked(all.clone(), true)];
    session.world_mut().apply("", props.into_iter().map(Edit::Create).chain(filing)).unwrap();
    desk.settle(&mut session);
    let length_before = fs::metadata(desk.journal()).unwrap().len();

    for edit in [
        Edit::SetLocked(vec![all[0], all[399]], false),
        new_folder(),
        Edit::Folders(FolderEdit::put([all[7]], 2)),
        Edit::Delete(all[100]),
        Edit::Delete(all[200]),
    ] {
        session.world_mut().apply("", [edit]).unwrap();
        desk.settle(&mut session);
    }
    session.world_mut().undo();
    desk.settle(&mut session);
    let growth = fs::metadata(desk.journal()).unwrap().len() - length_before;
    assert!(growth < 2500, "six steps took {growth} bytes");
    let expected = session.world().to_document().to_bytes();
    drop(session);
    assert!(desk.restore().world().to_document().to_bytes() == expected);
}

#[test]
fn a_lost_step_that_made_a_folder_costs_no_later_one() {
    let mut desk = Desk::new();
    let mut session = desk.open();
    let props: Vec<Entity> = (0..400).map(|_| Entity::new("Prop")).collect();
    let all: Vec<_> = props.iter().map(|prop| prop.uuid).collect();
    for edits in [
        props.into_iter().map(Edit::Create).chain([Edit::SetLocked(all.clone(), true)]).collect(),
        vec![Edit::Folders(FolderEdit::Create { name: "Crates".to_owned(), parent: 0 })],
        vec![Edit::Folders(FolderEdit::put([all[7]], 1))],
        vec![Edit::Rename(all[8], "Barrel".to_owned())],
    ] {
        session.world_mut().apply("", edits).unwrap();
        desk.settle(&mut session);
    }
    drop(session);
    let text = fs::read_to_string(desk.journal()).unwrap();
    fs::write(desk.journal(), text.replacen("Crates", "Grates", 1)).unwrap();

    let session = desk.restore();
    assert!(session.world().named("Barrel").next().is_some());
    assert!(session.world().header().organization.folders.is_empty());
}
