//! The `.jarvigsave` file.

use uuid::Uuid;

use crate::format::entity_uuid::EntityUuid;
use crate::format::envelope::{Format, Versions};
use crate::format::fields::declare::record;
use crate::format::fields::{FieldErrors, Rules, Tag, UnknownKeys};
use crate::format::json::{Json, Layout};
use crate::format::problem::{Problem, Problems};
use crate::format::relative_path;
use crate::level::component::Component;
use crate::level::entity::Entity;
use crate::limits;
use crate::world::players::SavedPlayer;

record! {
    /// A saved game.
    pub struct SaveFile {
        /// The version of the format.
        format_version: u32 = 1, one_of(&[1]);
        /// The level's file, relative to the project's folder. It is empty if the level had none.
        level: String = String::new(), may_be_empty();
        /// The level's identity.
        level_uuid: Uuid = Uuid::nil();
        /// The level's name.
        level_name: String = String::new();
        /// Whether the game gave the level that name.
        renamed: bool = false, optional();
        /// How many steps the world had finished.
        tick: u64 = 0;
        /// The world's seed.
        seed: u64 = 0;
        /// The state of its random numbers.
        rng: u64 = 0;
        /// How many UUIDs it had made.
        uuids_made: u64 = 0;
        /// The changes to the level's settings.
        settings: Vec<ChangedField> = Vec::new();
        /// The level's entities that are gone.
        destroyed: Vec<Uuid> = Vec::new();
        /// The level's entities that differ.
        changed: Vec<ChangedEntity> = Vec::new();
        /// The entities that the game added, oldest first.
        spawned: Vec<Entity> = Vec::new();
        /// The highest id that a player has had.
        last_player_id: u32 = 0, optional();
        /// The players, in joining order.
        players: Vec<SavedPlayer> = Vec::new(), optional();
    }
}

record! {
    /// How one of the level's entities differs.
    pub struct ChangedEntity {
        /// Its identity.
        uuid: EntityUuid = EntityUuid::UNSET;
        /// Its name.
        name: String = String::new();
        /// Whether the game gave it that name.
        renamed: bool = false, optional();
        /// Whether the game changed its parent.
        reparented: bool = false, optional();
        /// Its new parent.
        parent: Option<EntityUuid> = None, key("parent_uuid"), optional();
        /// The types of the components that it lost.
        removed: Vec<String> = Vec::new(), optional();
        /// The components that it gained.
        added: Vec<Component> = Vec::new(), optional();
        /// The changes to its other components.
        fields: Vec<ChangedField> = Vec::new(), optional();
    }
}

record! {
    /// A new value of one field.
    pub struct ChangedField {
        /// The component's type.
        component: String = String::new();
        /// The field's key.
        field: String = String::new(), may_be_empty();
        /// The value, spelled as in a level. Of a nested struct, it has only the fields that differ.
        value: Json = Json::Null;
    }
}

impl Rules for SaveFile {
    fn check(&self, errors: &mut FieldErrors) {
        relative_path::check_field("level", &self.level, errors);
    }

    fn omits(&self, key: &str) -> bool {
        match key {
            "renamed" => !self.renamed,
            "last_player_id" => self.last_player_id == 0,
            _ => self.players.is_empty(),
        }
    }
}

impl Rules for ChangedEntity {
    fn check(&self, errors: &mut FieldErrors) {
        // Twice the game's components is more than any entity has in all.
        for (key, count) in [("removed", self.removed.len()), ("added", self.added.len())] {
            if count > 2 * limits::GAME_COMPONENTS_PER_ENTITY {
                errors.add(key, "lists more components than an entity can have");
            }
        }
    }

    fn omits(&self, key: &str) -> bool {
        match key {
            "renamed" => !self.renamed,
            "reparented" => !self.reparented,
            "parent_uuid" => self.parent.is_none(),
            "removed" => self.removed.is_empty(),
            "added" => self.added.is_empty(),
            _ => self.fields.is_empty(),
        }
    }
}

impl Rules for ChangedField {}

const FORMAT: Format = Format {
    noun: "saved game",
    tags: &[Tag::Text("schema", "jarvig.save")],
    versions: Versions::Own(1),
    layout: Layout::Lines,
};

impl SaveFile {
    pub fn parse(bytes: &[u8]) -> Result<Self, Problems> {
        check_size(bytes.len() as u64)?;
        FORMAT.read_record(bytes).map(|((file, _), _)| file)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        FORMAT.write_record(self, &UnknownKeys::default())
    }
}

pub fn check_size(bytes: u64) -> Result<(), Problems> {
    if bytes > limits::SAVED_GAME_BYTES {
        let limit = limits::SAVED_GAME_BYTES >> 20;
        return Err(Problem::error(format!("the saved game is larger than the limit of {limit} MiB")).into());
    }
    Ok(())
}
