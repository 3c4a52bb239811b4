//! The stable id of an entity, and the rule for which UUIDs a file may hold.

use std::fmt;
use std::str::FromStr;

use uuid::Uuid;

/// An entity's stable id. It is the same in the file, in git and in every world made from the level.
///
/// ```
/// # use jarvig_core::EntityUuid;
/// let uuid: EntityUuid = "8F14E45F-CEEA-467F-A8D5-0D7C1E5B9A11".parse()?;
/// assert_eq!(uuid.to_string(), "8f14e45f-ceea-467f-a8d5-0d7c1e5b9a11");
/// # Ok::<(), jarvig_core::InvalidUuid>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct EntityUuid(pub(crate) Uuid);

/// Text or bytes that the level format does not accept as a UUID.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a UUID is 8-4-4-4-12 hexadecimal digits; its third group starts with 1 to 8, its fourth with 8, 9, a or b")]
#[non_exhaustive]
pub struct InvalidUuid;

impl EntityUuid {
    /// A placeholder until the real UUID is read. Validation refuses it.
    pub(crate) const UNSET: Self = Self(Uuid::nil());

    /// A new random (version 4) UUID.
    pub fn random() -> Self {
        Self(Uuid::new_v4())
    }

    /// A version 5 UUID, which is the same wherever it is worked out. It skips those that are in use.
    pub(crate) fn derived(namespace: Uuid, name: &[u8], is_used: impl Fn(Self) -> bool) -> Self {
        let mut uuid = Self(Uuid::new_v5(&namespace, name));
        while is_used(uuid) {
            uuid = Self(Uuid::new_v5(&uuid.0, b"in use"));
        }
        uuid
    }

    /// The same value as a plain [`Uuid`].
    pub fn as_uuid(self) -> Uuid {
        self.0
    }
}

/// UUIDs that look random, and are the same for the same seed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct UuidSequence {
    pub seed: u64,
    /// How many have been drawn.
    pub drawn: u64,
}

impl UuidSequence {
    /// Skips those that are in use, as when a game brings an entity along from a run with the same seed.
    pub fn next_unused(&mut self, is_used: impl Fn(EntityUuid) -> bool) -> EntityUuid {
        loop {
            let bits = xxhash_rust::xxh3::xxh3_128_with_seed(&self.drawn.to_le_bytes(), self.seed);
            self.drawn = self.drawn.wrapping_add(1);
            let uuid = EntityUuid(uuid::Builder::from_random_bytes(bits.to_le_bytes()).into_uuid());
            if !is_used(uuid) {
                return uuid;
            }
        }
    }
}

pub(crate) fn is_valid(uuid: Uuid) -> bool {
    (1..=8).contains(&uuid.get_version_num()) && uuid.get_variant() == uuid::Variant::RFC4122
}

/// Accepts only the hyphenated spelling, in either case.
pub(crate) fn parse(text: &str) -> Result<Uuid, InvalidUuid> {
    let is_hyphenated = text.len() == uuid::fmt::Hyphenated::LENGTH;
    match Uuid::try_parse(text) {
        Ok(uuid) if is_hyphenated && is_valid(uuid) => Ok(uuid),
        _ => Err(InvalidUuid),
    }
}

impl TryFrom<Uuid> for EntityUuid {
    type Error = InvalidUuid;

    fn try_from(uuid: Uuid) -> Result<Self, InvalidUuid> {
        if is_valid(uuid) { Ok(Self(uuid)) } else { Err(InvalidUuid) }
    }
}

impl FromStr for EntityUuid {
    type Err = InvalidUuid;

    fn from_str(text: &str) -> Result<Self, InvalidUuid> {
        parse(text).map(Self)
    }
}

/// As its hyphenated text.
impl serde::Serialize for EntityUuid {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(self)
    }
}

impl<'de> serde::Deserialize<'de> for EntityUuid {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        String::deserialize(input)?.parse().map_err(serde::de::Error::custom)
    }
}

impl fmt::Display for EntityUuid {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(out)
    }
}

impl fmt::Debug for EntityUuid {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(out)
    }
}
