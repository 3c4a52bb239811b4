//! Looks at an application after each action. A recorder writes down what it sees, and a replay compares it.

use std::path::{Component, Path, PathBuf};

use super::format::{LevelId, Line};
use super::state::StateTracker;
use crate::content::project::Level;
use crate::game::action::{Action, Outcome};
use crate::game::application::{Game, GameApplication, base_folder};
use crate::save::path::with_canonical_folder;
use crate::world::host::HostRequest;

pub struct Witness {
    /// The folder that recorded paths are relative to: that of the first level's project, or else of its file.
    folder: PathBuf,
    /// The steps that the application had run before the recording, as an editor's has after an earlier Play.
    earlier_steps: u64,
    /// The steps of the recording that had run when the last action ended.
    pub tick: u64,
    /// Follows the latest world.
    pub tracker: Option<StateTracker>,
    /// Followed the world before it. Kept until the next action, to explain a difference in that world's last step.
    pub previous_tracker: Option<StateTracker>,
}

impl Witness {
    pub fn new(first_level: &Level, earlier_steps: u64) -> Self {
        let folder = base_folder(first_level).and_then(|folder| folder.canonicalize().ok()).unwrap_or_default();
        Self { folder, earlier_steps, tick: 0, tracker: None, previous_tracker: None }
    }

    /// The line for an action that has just been performed.
    pub fn line(&mut self, action: &Action, outcome: &Outcome, application: &GameApplication<impl Game>) -> Line {
        let tick = std::mem::replace(&mut self.tick, application.clock().steps() - self.earlier_steps);
        let mut line = Line { action: action.clone(), tick, state: None, level: None, started: None, ending: None };
        let old_world = outcome.as_ref().ok().and_then(Option::as_ref);
        self.previous_tracker = None;
        if self.tick > tick
            && let Some(world) = old_world.or(application.world())
            && let Some(tracker) = &mut self.tracker
        {
            line.state = Some(tracker.state(world));
        }
        if old_world.is_some() {
            line.ending = application.ending().map(Into::into);
        }
        let Some(level) = application.level() else { return line };
        let request = old_world.and_then(|world| world.pending_request());
        if matches!(action, Action::Load { .. })
            || matches!(request, Some(HostRequest::Level(_) | HostRequest::Restore(_)))
        {
            line.level = Some(LevelId::of(&level.document));
        }
        if let (Action::Load { path }, Some(file)) = (&mut line.action, &level.path) {
            *path = self.recorded_path(file);
        }
        if let Some(world) = application.world().filter(|_| *action == Action::Start || old_world.is_some()) {
            let mut tracker = StateTracker::new(&level.document);
            line.started = Some(tracker.state(world));
            self.previous_tracker = self.tracker.replace(tracker);
        }
        line
    }

    /// Where a recorded path leads on this machine.
    pub fn local_path(&self, recorded: &Path) -> PathBuf {
        self.folder.join(recorded)
    }

    /// The way from the folder to `file`, which stays right when the project is moved or copied.
    fn recorded_path(&self, file: &Path) -> PathBuf {
        let file = with_canonical_folder(file);
        let shared = self.folder.components().zip(file.components()).take_while(|(ours, its)| ours == its).count();
        if shared == 0 {
            return file.to_string_lossy().into_owned().into();
        }
        let up = self.folder.components().skip(shared).map(|_| Component::ParentDir);
        let parts = up.chain(file.components().skip(shared)).map(|part| part.as_os_str().to_string_lossy());
        parts.collect::<Vec<_>>().join("/").into()
    }
}
