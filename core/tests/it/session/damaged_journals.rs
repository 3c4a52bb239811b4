//! A journal that is not whole is never deleted in silence, and gives back all that it still has.

use std::fs;

use jarvig_core::internal::session::{Recovery, SessionEvent};
use jarvig_core::{Edit, Entity};

use super::{Desk, has, rename};

/// Three steps, each on another entity.
fn killed_editor() -> Desk {
    let mut desk = Desk::new();
    let mut session = desk.open();
    desk.rename(&mut session, "Sun", "Moon");
    desk.rename(&mut session, "Ground", "Sea");
    session.world_mut().apply("", [Edit::Create(Entity::new("Boat"))]).unwrap();
    desk
}

fn damage(desk: &Desk, from: &str, to: &str) {
    let text = fs::read_to_string(desk.journal()).unwrap();
    assert!(text.contains(from));
    fs::write(desk.journal(), text.replacen(from, to, 1)).unwrap();
}

fn files_in_journal_folder(desk: &Desk) -> Vec<String> {
    let entries = fs::read_dir(desk.saved().join("Journal")).unwrap();
    let mut extensions: Vec<_> =
        entries.map(|entry| entry.unwrap().path().extension().unwrap().to_str().unwrap().to_owned()).collect();
    extensions.sort();
    extensions
}

#[test]
fn a_damaged_step_is_named_and_the_others_are_restored() {
    let desk = killed_editor();
    damage(&desk, "Moon", "Noon");

    let [found] = &Recovery::find(&desk.saved())[..] else { panic!("not one journal") };
    let message = found.damage.as_ref().unwrap().to_string();
    assert!(message.contains("step 1 of the journal, from line 3") && message.contains(".journal"), "{message}");
    let session = found.restore().unwrap();
    assert!(has(&session, "Sun") && has(&session, "Sea") && has(&session, "Boat"));
    assert_eq!(files_in_journal_folder(&desk), ["base", "base", "damaged", "journal"]);
}

#[test]
fn steps_that_need_a_damaged_one_are_left_out() {
    let mut desk = Desk::new();
    let mut session = desk.open();
    desk.rename(&mut session, "Sun", "Moon");
    let boat = Entity::new("Boat");
    for entity in [boat.clone(), Entity::new("Mast").child_of(boat.uuid)] {
        session.world_mut().apply("", [Edit::Create(entity)]).unwrap();
        desk.settle(&mut session);
    }
    drop(session);
    damage(&desk, "Boat", "Goat");

    let session = desk.restore();
    assert!(has(&session, "Moon") && !has(&session, "Mast"));
}

#[test]
fn no_wrong_byte_makes_a_journal_vanish_or_pass_for_whole() {
    let desk = killed_editor();
    let (path, whole) = (desk.journal(), fs::read(desk.journal()).unwrap());
    for at in 0..whole.len() {
        let mut bytes = whole.clone();
        bytes[at] ^= 1;
        fs::write(&path, bytes).unwrap();
        let found = Recovery::find(&desk.saved());
        assert!(found.len() == 1 && found[0].damage.is_some() && path.exists(), "at byte {at}");
    }
}

#[test]
fn a_journal_of_a_later_version_is_kept_and_says_so() {
    let desk = killed_editor();
    let head = "journal {\"format_version\":2,\"name\":\"Yard\",\"empty_slots\":[]}\n";
    fs::write(desk.journal(), format!("{head}end {:016x}\n", xxhash_rust::xxh3::xxh3_64(head.as_bytes()))).unwrap();

    let [found] = &Recovery::find(&desk.saved())[..] else { panic!("not one journal") };
    assert!(found.name.is_none() && found.damage.as_ref().unwrap().message.contains("needs a newer JARVIG"));
    assert!(found.restore().err().unwrap().to_string().contains("needs a newer JARVIG"));
}

#[test]
fn the_work_is_restored_when_the_level_itself_is_damaged() {
    let mut desk = killed_editor();
    fs::write(&desk.path, "{").unwrap();

    let mut session = desk.restore();
    assert!(matches!(desk.settle(&mut session)[..], [SessionEvent::DiskUnreadable(_)]));
    session.overwrite();
    session.wait();
    assert!(has(&desk.open(), "Boat"));
}

#[test]
fn a_backup_stands_in_for_a_copy_of_the_base_that_was_never_written() {
    let mut desk = killed_editor();
    fs::remove_file(desk.journal().with_extension("base")).unwrap();
    let mut other = desk.open();
    other.world_mut().apply("", [Edit::Create(Entity::new("Gull"))]).unwrap();
    other.save();
    drop(other);

    let mut session = desk.restore();
    desk.settle(&mut session);
    assert!(has(&session, "Boat") && has(&session, "Gull"));
}

#[test]
fn what_a_kill_leaves_beside_the_journals_is_cleared() {
    let desk = Desk::new();
    let mut session = desk.open();
    rename(session.world_mut(), "Sun", "Moon");
    drop(session);
    for litter in ["orphan.base", ".jarvig-1-2.tmp", "empty.journal"] {
        fs::write(desk.saved().join("Journal").join(litter), "").unwrap();
    }
    assert_eq!(Recovery::find(&desk.saved()).len(), 1);
    assert_eq!(files_in_journal_folder(&desk), ["base", "journal"]);
}
