//! The rules that depend on the operating system, checked through `LevelFile` in a real folder.

use std::fs;
use std::path::{Path, PathBuf};

use jarvig_core::{LevelDocument, LevelFile, SaveError, SaveOutcome};
use jarvig_spec::save::Content::{self, Damaged, Whole};
use tempfile::TempDir;

use super::project::{bytes_of, content_of};

const PROJECT_FILE: &str = r#"{
  "schema": "jarvig.project", "format_version": 1, "project_uuid": "00000000-0000-4000-8000-000000000001",
  "display_name": "Saves", "engine_version": "0.1.0", "startup_level": "Content/Levels/Hall.jarviglevel",
  "content_directory": "Content", "saved_directory": "Saved", "config_directory": "Config",
  "intermediate_directory": "Intermediate", "settings": "Config/Project.jarvigsettings"
}"#;

/// A project whose one level is at revision 1.
fn project() -> (TempDir, PathBuf) {
    let root = tempfile::tempdir().unwrap();
    fs::write(root.path().join("Saves.jarvigproject"), PROJECT_FILE).unwrap();
    let level = root.path().join("Content/Levels/Hall.jarviglevel");
    save(&mut LevelFile::new(&level), 1).unwrap();
    (root, level)
}

fn revision(number: u32) -> LevelDocument {
    LevelDocument::parse(&bytes_of(Whole(number))).unwrap()
}

fn open(level: &Path) -> LevelFile {
    LevelFile::open(level).unwrap().0
}

fn save(file: &mut LevelFile, number: u32) -> Result<(), SaveError> {
    file.save(&revision(number)).map(|outcome| assert!(matches!(outcome, SaveOutcome::Saved)))
}

fn read(path: &Path) -> Content {
    content_of(&fs::read(path).unwrap())
}

/// What the files in a folder hold, in the order of their names.
fn contents(folder: &Path) -> Vec<Content> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.iter().filter(|path| path.is_file()).map(|path| read(path)).collect()
}

#[test]
fn a_change_is_told_by_content_and_not_by_time() {
    let (_root, level) = project();
    let mut file = open(&level);
    let set_time = |time| fs::File::options().write(true).open(&level).unwrap().set_modified(time).unwrap();
    set_time(std::time::UNIX_EPOCH);
    save(&mut file, 2).unwrap();

    let saved_at = fs::metadata(&level).unwrap().modified().unwrap();
    fs::write(&level, bytes_of(Whole(7))).unwrap();
    set_time(saved_at);
    assert!(matches!(save(&mut file, 3), Err(SaveError::ChangedOnDisk { .. })));
    assert_eq!(contents(level.parent().unwrap()), [Whole(7)]);
}

#[test]
fn a_read_only_level_is_refused_but_autosaved() {
    let (root, level) = project();
    let writable = fs::metadata(&level).unwrap().permissions();
    let mut read_only = writable.clone();
    read_only.set_readonly(true);
    fs::set_permissions(&level, read_only).unwrap();

    let mut file = open(&level);
    assert!(matches!(save(&mut file, 2), Err(SaveError::ReadOnly { .. })));
    assert!(matches!(file.overwrite(&revision(2)), Err(SaveError::ReadOnly { .. })));
    file.autosave(&revision(2)).unwrap();
    assert_eq!((read(&level), contents(&root.path().join("Saved/Autosaves"))), (Whole(1), vec![Whole(2)]));
    fs::set_permissions(&level, writable).unwrap();
}

/// Windows lets only some users make links, and has no modes. The simulated disk checks both on every platform.
#[cfg(unix)]
#[test]
fn a_link_and_its_files_mode_survive() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let (root, level) = project();
    let target = root.path().join("Shared.jarviglevel");
    fs::rename(&level, &target).unwrap();
    fs::set_permissions(&target, fs::Permissions::from_mode(0o660)).unwrap();
    symlink("../../Shared.jarviglevel", &level).unwrap();

    save(&mut open(&level), 2).unwrap();
    assert!(level.is_symlink());
    assert_eq!((read(&target), fs::metadata(&target).unwrap().permissions().mode() & 0o777), (Whole(2), 0o660));
}

#[test]
fn five_generations_outlast_a_damaged_level() {
    let (root, level) = project();
    let mut file = open(&level);
    (2..=8).for_each(|number| save(&mut file, number).unwrap());
    fs::write(&level, bytes_of(Damaged)).unwrap();
    file.overwrite(&revision(9)).unwrap();

    let backups = root.path().join("Saved/Backup");
    assert_eq!(contents(&backups), [Whole(7), Whole(6), Whole(5), Whole(4), Whole(3), Damaged]);
    assert_eq!(read(&backups.join("Hall.jarviglevel")), Whole(7));
    assert_eq!(read(&backups.join("Hall.jarviglevel.damaged")), Damaged);
}

#[test]
fn namesakes_keep_their_own_backups() {
    let (root, _) = project();
    let folders = ["", "Content", "Content/Levels/Old", "Content/Old", "Old", "Project", "Project/Old"];
    let mut files = folders.map(|folder| LevelFile::new(root.path().join(folder).join("Hall.jarviglevel")));
    for (file, number) in files.iter_mut().zip(10..) {
        save(file, number).unwrap();
        save(file, 99).unwrap();
    }
    for (file, number) in files.iter().zip(10..) {
        assert_eq!(read(&file.newest_good_backup().unwrap()), Whole(number), "{:?}", file.path());
    }
}
