//! Real processes that die, or collide, in the middle of a save.

use std::io::Write;
use std::path::PathBuf;
use std::process::Child;
use std::time::{Duration, Instant};

use jarvig_core::LevelDocument;

use super::{JARVIG, LEVEL, Ran, Sandbox, create, piped, set_height};
use crate::files::contents;

impl Sandbox {
    fn start_edit(&self, line: &str) -> Child {
        let mut child = piped(&mut self.command(JARVIG, &["edit", LEVEL]));
        child.stdin.take().unwrap().write_all(line.as_bytes()).unwrap();
        child
    }

    fn temporary_files(&self) -> Vec<PathBuf> {
        let names = std::fs::read_dir(self.root.join("Content/Levels")).unwrap().map(|entry| entry.unwrap().path());
        names.filter(|path| path.extension().is_some_and(|extension| extension == "tmp")).collect()
    }

    /// Returns once the edit's save has made its temporary file, or has ended.
    fn start_save(&self, line: &str) -> Child {
        let leftovers = self.temporary_files();
        let mut child = self.start_edit(line);
        while self.temporary_files().iter().all(|file| leftovers.contains(file)) && child.try_wait().unwrap().is_none()
        {
            std::thread::sleep(Duration::from_micros(50));
        }
        child
    }
}

#[test]
fn two_hundred_kills_during_saves_leave_a_level_that_opens() {
    let sandbox = Sandbox::new();
    let mut whole_save = sandbox.start_save(&set_height("Ball", 0.0));
    let start = Instant::now();
    whole_save.wait().unwrap();
    let mut span = start.elapsed();

    let (mut kills, mut old, mut new) = (0, 0, 0);
    for round in 1_u32.. {
        assert!(round < 5000, "the kills keep coming too late: {old} before the rename, {new} after");
        let before = sandbox.height_of("Ball");
        let mut child = sandbox.start_save(&set_height("Ball", round.into()));
        std::thread::sleep(span * (round * 37 % 100) / 100);
        child.kill().unwrap();
        let finished = child.wait().unwrap().success();

        let after = sandbox.height_of("Ball");
        assert!(after == f64::from(round) || (after == before && !finished), "round {round} left {after}");
        for (backup, bytes) in contents(&sandbox.root.join("Saved/Backup")) {
            let is_temporary = backup.extension().is_some_and(|extension| extension == "tmp");
            assert!(is_temporary || LevelDocument::parse(&bytes.unwrap()).is_ok(), "{backup:?} is damaged");
        }
        // The delays follow the save's length, so that they cover all of it on a fast disk and on a slow one.
        span = if finished { span.mul_f64(0.8) } else { span.mul_f64(1.03) + Duration::from_micros(5) };
        kills += u32::from(!finished);
        *(if after == before { &mut old } else { &mut new }) += 1;
        if kills >= 200 && old > 0 && new > 0 {
            break;
        }
    }
    sandbox.edit(&[create("Survivor")]);
    sandbox.edit(&[create("Another")]);
    assert!(contents(&sandbox.root).keys().all(|path| path.extension().is_none_or(|extension| extension != "tmp")));
}

#[test]
fn of_saves_that_collide_none_is_lost_in_silence() {
    let sandbox = Sandbox::new();
    for round in 0..5 {
        let names: Vec<String> = (0..4).map(|writer| format!("Writer {round}.{writer}")).collect();
        let children: Vec<Child> = names.iter().map(|name| sandbox.start_edit(&create(name))).collect();
        let results: Vec<Ran> = children.into_iter().map(Ran::of).collect();
        assert!(results.iter().any(|ran| ran.status == Some(0)));
        for (name, ran) in names.iter().zip(results) {
            let is_there = sandbox.level().named(name).count() == 1;
            if is_there {
                ran.exits(0)
            } else {
                ran.exits(1).says("was not")
            };
        }
    }
}
