//! The lines of a recording. `docs/replays.md` describes them for users.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use xxhash_rust::xxh3::xxh3_64;

use crate::format::entity_uuid::EntityUuid;
use crate::format::text::truncated;
use crate::game::action::Action;
use crate::game::application::Ending;
use crate::level::document::LevelDocument;

pub const SCHEMA: &str = "jarvig.recording";
pub const FORMAT_VERSION: u64 = 1;

/// The first line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Header {
    pub schema: String,
    pub format_version: u64,
    pub seed: u64,
    pub level: LevelId,
}

/// An action, and what was seen after it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Line {
    #[serde(flatten)]
    pub action: Action,
    /// How many steps had run before the action, in all worlds.
    pub tick: u64,
    /// The world after a step. A step that panicked has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub state: Option<State>,
    /// The loaded level, after a load or a game's request for one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub level: Option<LevelId>,
    /// A new world, after the game's `start`. A start that failed has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub started: Option<State>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ending: Option<RecordedEnding>,
}

/// What tells a level from another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LevelId {
    /// Only for messages.
    pub name: String,
    /// Of the level as JARVIG writes it, so line ends and spacing do not count.
    pub fingerprint: Hex,
}

impl LevelId {
    /// This writes the whole level to memory, so call it only when the level changes.
    pub fn of(document: &LevelDocument) -> Self {
        Self { name: truncated(document.name(), 80), fingerprint: Hex(xxh3_64(&document.to_bytes())) }
    }
}

/// Some entities' hashes. One that is gone has none.
pub type EntityHashes = BTreeMap<EntityUuid, Option<Hex>>;

/// A world at one moment. `hash` decides whether a replay matches, and the rest helps to name an entity if not.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct State {
    pub hash: Hex,
    /// The entities that have just been spawned: those with the lowest UUIDs, if there are too many.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub spawned: EntityHashes,
    /// Likewise, the others that have just changed.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub changed: EntityHashes,
    /// If a list is full, two checksums of all that changed. They point to the entity when just one differs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checksums: Option<[Hex; 2]>,
}

/// An ending without its message, which can hold a path that differs from one machine to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum RecordedEnding {
    Quit { status: u8 },
    Failed,
    Panicked,
}

impl From<&Ending> for RecordedEnding {
    fn from(ending: &Ending) -> Self {
        match ending {
            Ending::Quit(status) => Self::Quit { status: *status },
            Ending::Failed(_) => Self::Failed,
            Ending::Panicked(_) => Self::Panicked,
        }
    }
}

/// A hash, as 16 hexadecimal digits. Many JSON tools would round it as a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hex(pub u64);

impl std::fmt::Display for Hex {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{:016x}", self.0)
    }
}

impl Serialize for Hex {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Hex {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let number = u64::from_str_radix(&String::deserialize(input)?, 16);
        number.map(Self).map_err(|_| serde::de::Error::custom("a hash must be up to 16 hexadecimal digits"))
    }
}
