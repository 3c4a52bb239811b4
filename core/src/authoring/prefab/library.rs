//! A project's prefabs, read when they are first needed.

use std::sync::Arc;

use foldhash::HashMap;
use uuid::Uuid;

use super::{refused, sync};
use crate::content::level_file::LevelFile;
use crate::content::project::Project;
use crate::content::project::prefabs::prefab_path;
use crate::format::problem::{Problem, Problems};
use crate::format::text::printable;
use crate::level::document::LevelDocument;
use crate::level::edit::edited;
use crate::level::prefab::{Revisions, Template};
use crate::limits;
use crate::save::RealDisk;
use crate::save::disk::{Disk, Metadata};

/// A prefab as its file has it, with its nested instances up to date. Clones share their data.
#[derive(Clone, Debug)]
pub struct Prefab(pub(super) Arc<Loaded>);

#[derive(Debug)]
pub(super) struct Loaded {
    pub path: String,
    pub file: LevelFile,
    pub document: LevelDocument,
    pub revision: String,
    /// Its own revision, and those that are nested in it.
    pub revisions: Revisions,
}

impl Loaded {
    pub fn template(&self) -> &Template {
        self.revisions.get(&self.revision).expect("a prefab's revisions hold its own")
    }
}

impl Prefab {
    /// Its entities.
    pub fn document(&self) -> &LevelDocument {
        &self.0.document
    }

    /// Its file, relative to the project's folder.
    pub fn path(&self) -> &str {
        &self.0.path
    }
}

/// Reads a project's prefabs, and keeps them until their files change.
#[derive(Debug)]
pub struct Library {
    project: Project,
    loaded: HashMap<String, Result<Prefab, Problems>>,
    /// Each file that was looked for, as it was then.
    seen: HashMap<String, Option<Metadata>>,
    /// The paths of the prefabs with each `prefab_uuid`. It is made when a file is first missed.
    by_uuid: Option<HashMap<Uuid, Vec<String>>>,
    /// The prefabs that are being loaded, outermost first.
    loading: Vec<String>,
    /// Why all of those are refused.
    nesting_error: Option<Problem>,
}

impl Library {
    /// Reads nothing yet.
    pub fn new(project: &Project) -> Self {
        Self {
            project: project.clone(),
            loaded: HashMap::default(),
            seen: HashMap::default(),
            by_uuid: None,
            loading: Vec::new(),
            nesting_error: None,
        }
    }

    /// The project whose prefabs these are.
    pub fn project(&self) -> &Project {
        &self.project
    }

    /// Forgets what it has read if any of those files has changed, appeared or gone. Returns whether it did.
    pub fn refresh(&mut self) -> bool {
        let has_changed = self.seen.iter().any(|(path, seen)| self.look_at(path) != *seen);
        if has_changed {
            self.forget();
        }
        has_changed
    }

    pub(super) fn forget(&mut self) {
        *self = Self::new(&self.project);
    }

    fn look_at(&self, path: &str) -> Option<Metadata> {
        RealDisk.metadata(&self.project.resolve(path)).ok()
    }

    /// The prefab at a project-relative path.
    pub fn load(&mut self, path: &str) -> Result<Prefab, Problems> {
        let path = prefab_path(path)?;
        if let Some(loaded) = self.loaded.get(&path) {
            return loaded.clone();
        }
        self.check_nesting(&path);
        if let Some(error) = &self.nesting_error {
            return Err(error.clone().into());
        }
        self.loading.push(path.clone());
        let mut loaded = self.read(&path);
        self.loading.pop();
        if let Some(error) = &self.nesting_error {
            loaded = Err(error.clone().into());
        }
        if self.loading.is_empty() {
            self.nesting_error = None;
        }
        // An inner prefab of a chain that is too deep may be fine on its own.
        if self.nesting_error.is_none() {
            self.loaded.insert(path, loaded.clone());
        }
        loaded
    }

    fn check_nesting(&mut self, path: &str) {
        let message = if let Some(start) = self.loading.iter().position(|outer| outer == path) {
            let cycle = [&self.loading[start..].join(" -> "), path].join(" -> ");
            format!("the prefab contains itself: {}", printable(&cycle))
        } else if self.loading.len() >= limits::PREFAB_DEPTH {
            format!("prefabs are nested deeper than the limit of {}", limits::PREFAB_DEPTH)
        } else {
            return;
        };
        let problem = Problem::error(message).with_help("delete or unpack one of the nested instances");
        self.nesting_error.get_or_insert(problem.in_file(&self.project.resolve(path)));
    }

    fn read(&mut self, path: &str) -> Result<Prefab, Problems> {
        self.seen.insert(path.to_owned(), self.look_at(path));
        let (file, saved) = self.project.open_prefab(path)?;
        let nested = sync(&saved, self);
        if nested.warnings.has_errors() {
            return Err(nested.warnings.in_file(file.path()));
        }
        let current = edited(&saved, nested.edits).map_err(|error| refused(error).in_file(file.path()))?;
        let (revision, revisions) = Revisions::of(&current);
        let document = LevelDocument::of(&current);
        Ok(Prefab(Arc::new(Loaded { path: path.to_owned(), file, document, revision, revisions })))
    }

    /// As [`load`](Self::load). If the file is gone or holds another prefab, and just one has this `prefab_uuid`, it has
    /// been moved or renamed, and that one is loaded.
    pub(super) fn load_or_find(&mut self, path: &str, uuid: Option<Uuid>) -> Result<Prefab, Problems> {
        let loaded = self.load(path);
        let is_elsewhere = |&uuid: &Uuid| match &loaded {
            Ok(prefab) => prefab.document().level_uuid() != uuid,
            Err(_) => self.look_at(path).is_none(),
        };
        match uuid.filter(is_elsewhere).and_then(|uuid| self.paths_by_uuid().get(&uuid).cloned()).as_deref() {
            Some([moved]) => self.load(moved),
            _ => loaded,
        }
    }

    fn paths_by_uuid(&mut self) -> &HashMap<Uuid, Vec<String>> {
        self.by_uuid.get_or_insert_with(|| {
            let mut by_uuid: HashMap<Uuid, Vec<String>> = HashMap::default();
            for path in self.project.prefabs().0.iter().filter_map(|path| self.project.relative(path)) {
                if let Ok((_, prefab)) = self.project.open_prefab(&path) {
                    by_uuid.entry(prefab.level_uuid()).or_default().push(path);
                }
            }
            by_uuid
        })
    }
}
