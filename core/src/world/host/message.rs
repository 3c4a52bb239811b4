//! A game's typed message, and the list of the types that games have derived.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, OnceLock};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use crate::format::binary::{read_all, read_value, write_value};
use crate::format::text::quoted;
use crate::format::values::{FieldSpec, GameValue};

/// A message between your game and a player's machine. It arrives once, and in order.
///
/// Derive it for a struct or an enum of names. Its fields are as a [`GameComponent`](crate::GameComponent)'s. Their
/// `min` and `max` are checked on arrival, so the game never sees a value outside them.
///
/// ```
/// use jarvig_core::{GameMessage, RuntimeWorld};
///
/// #[derive(Clone, Default, PartialEq, GameMessage)]
/// struct Say {
///     text: String,
/// }
///
/// fn pass_on_chat(world: &mut RuntimeWorld) {
///     for (player, Say { text }) in world.messages::<Say>() {
///         world.broadcast(&Say { text: format!("{player}: {text}") }).ok();
///     }
/// }
/// ```
///
/// Both ends know it by the package's name and the type's, or by `#[jarvig(name = "game.Say")]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a message",
    note = "add `#[derive(Clone, Default, PartialEq, GameMessage)]` to it"
)]
pub trait GameMessage: GameValue {
    #[doc(hidden)]
    fn message_type() -> &'static MessageType;
}

/// Why a message was not sent.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MessageError {
    /// A field is outside its range, or two types have the message's name.
    #[error("{0}")]
    Invalid(String),
    /// It is longer than this many bytes: [`PLAYER_MESSAGE_BYTES`](crate::limits::PLAYER_MESSAGE_BYTES) or
    /// [`GAME_MESSAGE_BYTES`](crate::limits::GAME_MESSAGE_BYTES).
    #[error("the message is longer than the limit of {0} bytes")]
    TooLong(usize),
    /// Too many have been sent in too short a time.
    #[error("too many messages are waiting already")]
    TooMany,
    /// The player is not in the game.
    #[error("the player has not joined")]
    NotJoined,
}

/// What the engine knows of one derived type of message, without naming it.
pub struct MessageType {
    name: &'static str,
    describe: fn() -> FieldSpec,
    spec: OnceLock<FieldSpec>,
    accepts: fn(&[u8]) -> bool,
}

/// An entry in the list of the types of message, which the linker puts together.
pub struct RegisteredMessage(pub &'static MessageType);

inventory::collect!(RegisteredMessage);

/// Every type whose name is its own, in the order of those names.
static TYPES: LazyLock<Vec<&MessageType>> = LazyLock::new(|| {
    let mut by_name = BTreeMap::new();
    for RegisteredMessage(registered) in inventory::iter::<RegisteredMessage> {
        by_name.entry(registered.name).and_modify(|only| *only = None).or_insert(Some(*registered));
    }
    by_name.into_values().flatten().collect()
});

impl MessageType {
    /// The type `T`, under this name.
    pub const fn of<T: GameMessage>(name: &'static str) -> Self {
        Self { name, describe: FieldSpec::of::<T>, spec: OnceLock::new(), accepts: |data| decode::<T>(data).is_some() }
    }

    pub(crate) fn all() -> &'static [&'static Self] {
        &TYPES
    }

    /// Its key is the type's name.
    pub(crate) fn spec(&self) -> &FieldSpec {
        self.spec.get_or_init(|| FieldSpec { key: self.name.to_owned(), ..(self.describe)() })
    }

    fn index_of(name: &str) -> Option<usize> {
        TYPES.binary_search_by_key(&name, |it| it.name).ok()
    }
}

fn decode<T: GameMessage>(data: &[u8]) -> Option<T> {
    let value_type = T::message_type().spec().value_type();
    let mut value = T::default();
    read_all(data, |input| read_value(value.view_mut(), value_type, 0.0, input)).ok()?;
    value_type.allows(value.view()).then_some(value)
}

/// A valid message of any of this program's types. Clones are cheap.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Recorded", into = "Recorded")]
pub struct Message {
    /// An index into [`MessageType::all`].
    type_index: usize,
    data: Arc<[u8]>,
}

impl Message {
    /// Fails if the value breaks its type's rules.
    pub fn of<T: GameMessage>(value: &T) -> Result<Self, MessageError> {
        let name = T::message_type().name;
        let ambiguous = || format!("two types of message are named {name}; rename one with `#[jarvig(name = ...)]`");
        let type_index = MessageType::index_of(name).ok_or_else(|| MessageError::Invalid(ambiguous()))?;
        let value_type = T::message_type().spec().value_type();
        if !value_type.allows(value.view())
            && let Some(error) = value_type.first_error(&value_type.to_json(value.view()))
        {
            return Err(MessageError::Invalid(format!("{name} {error}")));
        }
        let mut data = Vec::new();
        write_value(value.view(), 0.0, &mut data);
        Ok(Self { type_index, data: data.into() })
    }

    /// Its value, if it is a `T`.
    pub fn get<T: GameMessage>(&self) -> Option<T> {
        std::ptr::eq(TYPES[self.type_index], T::message_type()).then(|| decode(&self.data)).flatten()
    }

    /// The message that a peer has sent, if it is a valid one.
    pub(crate) fn received(type_index: usize, data: &[u8]) -> Option<Self> {
        (TYPES.get(type_index)?.accepts)(data).then(|| Self { type_index, data: data.into() })
    }

    pub(crate) fn type_index(&self) -> usize {
        self.type_index
    }

    pub(crate) fn data(&self) -> &[u8] {
        &self.data
    }

    pub(crate) fn check_length(&self, limit: usize) -> Result<(), MessageError> {
        if self.data.len() <= limit { Ok(()) } else { Err(MessageError::TooLong(limit)) }
    }
}

/// A message as a recording holds it.
#[derive(Serialize, Deserialize)]
struct Recorded {
    #[serde(rename = "type")]
    type_name: String,
    data: String,
}

impl From<Message> for Recorded {
    fn from(message: Message) -> Self {
        Self { type_name: TYPES[message.type_index].name.to_owned(), data: BASE64_STANDARD.encode(message.data) }
    }
}

impl TryFrom<Recorded> for Message {
    type Error = String;

    fn try_from(recorded: Recorded) -> Result<Self, String> {
        let name = quoted(&recorded.type_name);
        let index = MessageType::index_of(&recorded.type_name);
        let index = index.ok_or_else(|| format!("this program has no message of the type {name}"))?;
        let data = BASE64_STANDARD.decode(recorded.data).ok();
        data.and_then(|data| Self::received(index, &data)).ok_or_else(|| format!("the message is no valid {name}"))
    }
}
