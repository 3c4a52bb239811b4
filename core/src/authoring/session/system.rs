//! All that a session needs from the computer that it runs on, so that a simulation can stand in for it.

use std::path::Path;

use crate::content::project::Project;
use crate::content::saved_paths::SavedPaths;
use crate::format::problem::Problems;
use crate::save::RealDisk;
use crate::save::disk::Disk;
use crate::task::{Task, TaskResult};

/// A disk, threads to work on it, and the projects that lie on it. Clones are of the same system.
pub trait System: Disk<File: Send> + Clone + Send + 'static {
    /// Starts `work` in the background. `activity` names it in errors.
    fn spawn<T: Send + 'static>(
        &self,
        activity: &'static str,
        work: impl FnOnce(&mut Self) -> T + Send + 'static,
    ) -> Task<T>;

    /// Blocks until a task from [`spawn`](Self::spawn) has ended.
    fn wait_for<T>(&self, task: Task<T>) -> TaskResult<T>;

    /// Where the backups, autosave and journals of the level at `path` go.
    fn saved_paths(&self, path: &Path) -> SavedPaths;

    /// The project that `path` lies in, if any.
    fn project_of(&self, path: &Path) -> Result<Option<Project>, Problems>;
}

impl System for RealDisk {
    fn spawn<T: Send + 'static>(
        &self,
        activity: &'static str,
        work: impl FnOnce(&mut Self) -> T + Send + 'static,
    ) -> Task<T> {
        Task::spawn(activity, move || work(&mut Self))
    }

    fn wait_for<T>(&self, task: Task<T>) -> TaskResult<T> {
        task.wait()
    }

    fn saved_paths(&self, path: &Path) -> SavedPaths {
        SavedPaths::of(path)
    }

    fn project_of(&self, path: &Path) -> Result<Option<Project>, Problems> {
        Project::find_for(path)
    }
}
