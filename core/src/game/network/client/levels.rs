//! Finding the level that a server names, among the client's own files.

use std::sync::{Arc, Mutex};

use crate::content::project::Level;
use crate::format::text::{printable_path, quoted};
use crate::game::application::{error_summary, open_requested};
use crate::game::network::protocol::ServedLevel;
use crate::game::network::replication::{LevelIds, Replica};
use crate::game::replay::format::LevelId;
use crate::task::{Task, lock};
use crate::world::RuntimeWorld;

/// The levels that clients have loaded. Clones share them.
#[derive(Clone)]
pub struct Levels {
    first: Arc<KnownLevel>,
    /// The last other one that a server asked for.
    latest: Arc<Mutex<Option<Arc<KnownLevel>>>>,
    follows_server: bool,
}

pub struct KnownLevel {
    pub level: Level,
    pub fingerprint: u64,
    ids: Arc<LevelIds>,
}

/// A new world of a level.
pub struct Prepared {
    pub level: Arc<KnownLevel>,
    pub replica: Replica,
}

pub enum Load {
    Finished(Box<Result<Prepared, String>>),
    /// A file is being read.
    UnderWay(Task<Result<Prepared, String>>),
}

impl Load {
    pub fn is_finished(&self) -> bool {
        if let Self::UnderWay(task) = self { task.is_finished() } else { true }
    }

    pub fn finish(self) -> Result<Prepared, String> {
        match self {
            Self::Finished(result) => *result,
            Self::UnderWay(task) => task.wait().map_err(|error| error.to_string())?,
        }
    }
}

impl KnownLevel {
    fn new(level: Level) -> Arc<Self> {
        let fingerprint = LevelId::of(&level.document).fingerprint.0;
        Arc::new(Self { ids: Arc::new(LevelIds::of(&level.document)), level, fingerprint })
    }

    fn prepare(self: Arc<Self>, is_bot: bool) -> Result<Prepared, String> {
        let mut world = RuntimeWorld::replica_of(&self.level);
        if !is_bot {
            self.level.check_playable().map_err(|problems| error_summary(&problems))?;
            world.prepare_prediction();
        }
        Ok(Prepared { replica: Replica::new(world, self.ids.clone(), !is_bot), level: self })
    }

    /// Why it is not the server's level.
    fn difference(&self, served: &ServedLevel) -> String {
        let [theirs, ours] = [&served.name, self.level.document.name()].map(quoted);
        let file = self.level.path.as_deref().map(|path| format!(" in {}", printable_path(path))).unwrap_or_default();
        if theirs == ours {
            format!("the server has a different level: its {theirs} is not the same as yours{file}")
        } else {
            format!("the server has a different level: it runs {theirs}, and you have {ours}{file}")
        }
    }
}

impl Levels {
    /// With `follows_server`, a client may join a server that is at another level of the same project. Once it has
    /// joined, it always follows. This writes the whole level to memory, for its fingerprint.
    pub fn new(level: Level, follows_server: bool) -> Self {
        Self { first: KnownLevel::new(level), latest: Arc::default(), follows_server }
    }

    pub(super) fn prepare_first(&self, is_bot: bool) -> Result<Prepared, String> {
        self.first.clone().prepare(is_bot)
    }

    /// `spare` is a world of the first level that has not been used.
    pub(super) fn load(&self, served: &ServedLevel, spare: Option<Prepared>, has_joined: bool, is_bot: bool) -> Load {
        if served.fingerprint == self.first.fingerprint {
            return Load::Finished(spare.map_or_else(|| self.prepare_first(is_bot), Ok).into());
        } else if served.path.is_empty() || !(self.follows_server || has_joined) {
            return Load::Finished(Err(self.first.difference(served)).into());
        }
        let (levels, served) = (self.clone(), served.clone());
        Load::UnderWay(Task::spawn("loading the server's level", move || levels.open(&served)?.prepare(is_bot)))
    }

    fn open(&self, served: &ServedLevel) -> Result<Arc<KnownLevel>, String> {
        // Held while the file is read, so that of many bots only one reads it.
        let mut latest = lock(&self.latest);
        if let Some(known) = latest.clone().filter(|known| known.fingerprint == served.fingerprint) {
            return Ok(known);
        }
        let level = open_requested(&self.first.level, &served.path, None).map_err(|problems| {
            let name = quoted(&served.name);
            format!("the server has a different level, {name}, which cannot be loaded: {}", error_summary(&problems))
        })?;
        let known = latest.insert(KnownLevel::new(level)).clone();
        if known.fingerprint == served.fingerprint { Ok(known) } else { Err(known.difference(served)) }
    }
}
