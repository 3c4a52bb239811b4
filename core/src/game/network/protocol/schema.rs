//! The types of the components that are replicated, and the hashes that prove two programs to have the same ones.

use std::hash::{Hash, Hasher};
use std::sync::LazyLock;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use crate::format::binary::{hash_description, hash_spec};
use crate::format::fields::FieldType;
use crate::level::component::{Component, ComponentKind, LevelSettings};
use crate::level::game_data::Registration;
use crate::world::host::MessageType;

/// A type of component on the network. The built-in kinds come first, and then the game's, by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ComponentId(pub u32);

impl ComponentId {
    pub fn of(kind: ComponentKind) -> Self {
        Self(kind as u32)
    }

    /// `None` for a game's type.
    pub fn kind(self) -> Option<ComponentKind> {
        ComponentKind::ALL.get(self.0 as usize).copied()
    }
}

/// What this program can replicate.
pub struct Schema {
    game_types: Vec<&'static Registration>,
    ids: HashMap<&'static str, ComponentId>,
    /// Of the built-in components' descriptions, so that two builds that differ in them never misread each other.
    pub engine_hash: u64,
    pub game_hash: u64,
}

impl Schema {
    pub fn get() -> &'static Self {
        static SCHEMA: LazyLock<Schema> = LazyLock::new(Schema::of_this_program);
        &SCHEMA
    }

    fn of_this_program() -> Self {
        let game_types: Vec<_> = Registration::replicated().collect();
        let built_in = ComponentKind::ALL.iter().map(|kind| kind.name());
        let names = built_in.chain(game_types.iter().map(|it| it.spec().name()));

        let mut engine = Xxh3Default::new();
        hash_description(Component::default().view(), &mut engine);
        hash_description(LevelSettings::default().view(), &mut engine);
        let mut game = Xxh3Default::new();
        for registration in &game_types {
            hash_spec(&registration.spec().root, &mut game);
            registration.precisions.into_iter().flatten().for_each(|step| step.to_string().hash(&mut game));
        }
        MessageType::all().iter().for_each(|message| hash_spec(message.spec(), &mut game));

        let ids = names.zip((0..).map(ComponentId)).collect();
        Self { game_types, ids, engine_hash: engine.finish(), game_hash: game.finish() }
    }

    /// `None` for a type that is not replicated.
    pub fn id_of(&self, type_name: &str) -> Option<ComponentId> {
        self.ids.get(type_name).copied()
    }

    pub fn game_type(&self, id: ComponentId) -> Option<&'static Registration> {
        self.game_types.get((id.0 as usize).checked_sub(ComponentKind::ALL.len())?).copied()
    }

    /// The names of the game's replicated components and messages.
    pub fn game_type_names(&self) -> impl Iterator<Item = &str> {
        let components = self.game_types.iter().map(|it| it.spec().name());
        components.chain(MessageType::all().iter().map(|it| it.spec().key.as_str()))
    }
}
