//! The committed lists of facts, and what a difference from them means.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub type Facts = BTreeSet<String>;

/// What holds now, under the name of each file in `released/`.
type Found<'a> = &'a [(&'a str, Facts)];

pub struct Listings {
    folder: PathBuf,
}

impl Listings {
    pub fn in_folder(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// Returns a complaint for released facts that no longer hold, and one if `added.txt` is out of date.
    pub fn check(&self, found: Found) -> Result<Vec<String>> {
        let mut complaints = self.breaks(found)?;
        let listed = read(&self.added_path())?;
        let added = self.additions(found)?;
        let unlisted = added.difference(&listed).map(|fact| format!("+ {fact}"));
        let gone = listed.difference(&added).map(|fact| format!("- {fact}"));
        let changes: Vec<String> = unlisted.chain(gone).collect();
        if !changes.is_empty() {
            let advice =
                "The API that is new since the release has changed. If you meant that, run `./dev api update`.";
            complaints.push(format!("{advice}\n{}", changes.join("\n")));
        }
        Ok(complaints)
    }

    /// Rewrites `added.txt`. A break is still a complaint: nothing takes a fact out of `released/`.
    pub fn update(&self, found: Found) -> Result<Vec<String>> {
        write(&self.added_path(), &self.additions(found)?)?;
        self.breaks(found)
    }

    /// Moves the new facts into `released/`, unless a released one is broken.
    pub fn release(&self, found: Found) -> Result<Vec<String>> {
        let breaks = self.breaks(found)?;
        if breaks.is_empty() {
            for (name, facts) in found {
                write(&self.released_path(name), facts)?;
            }
            write(&self.added_path(), &Facts::new())?;
        }
        Ok(breaks)
    }

    fn breaks(&self, found: Found) -> Result<Vec<String>> {
        let mut complaints = Vec::new();
        for (name, facts) in found {
            let released = read(&self.released_path(name))?;
            let broken: Vec<String> = released.difference(facts).map(|fact| format!("- {fact}")).collect();
            if !broken.is_empty() {
                complaints
                    .push(format!("BREAKING CHANGE in {name}. Released, and no longer true:\n{}", broken.join("\n")));
            }
        }
        Ok(complaints)
    }

    fn additions(&self, found: Found) -> Result<Facts> {
        let mut added = Facts::new();
        for (name, facts) in found {
            added.extend(facts.difference(&read(&self.released_path(name))?).cloned());
        }
        Ok(added)
    }

    fn released_path(&self, name: &str) -> PathBuf {
        self.folder.join("released").join(name).with_extension("txt")
    }

    fn added_path(&self) -> PathBuf {
        self.folder.join("added.txt")
    }
}

fn read(path: &Path) -> Result<Facts> {
    let text = fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(text.lines().map(str::to_owned).collect())
}

fn write(path: &Path, facts: &Facts) -> Result<()> {
    let text: String = facts.iter().map(|fact| format!("{fact}\n")).collect();
    fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_addition_is_accepted_once_listed_and_a_break_never_is() -> Result<()> {
        let folder = tempfile::tempdir()?;
        fs::create_dir(folder.path().join("released"))?;
        fs::write(folder.path().join("released/library.txt"), "old\n")?;
        fs::write(folder.path().join("added.txt"), "")?;
        let listings = Listings::in_folder(folder.path().to_owned());
        let with = |facts: &[&str]| [("library", facts.iter().map(|&fact| fact.to_owned()).collect())];

        assert!(listings.check(&with(&["old"]))?.is_empty());
        assert!(listings.check(&with(&["old", "new"]))?[0].contains("+ new"));
        assert!(listings.update(&with(&["old", "new"]))?.is_empty());
        assert!(listings.check(&with(&["old", "new"]))?.is_empty());

        for action in [Listings::update, Listings::release, Listings::check] {
            assert!(action(&listings, &with(&["new"]))?[0].contains("- old"));
        }

        assert!(listings.release(&with(&["old", "new"]))?.is_empty());
        assert!(listings.update(&with(&["old"]))?[0].contains("- new"));
        Ok(())
    }
}
