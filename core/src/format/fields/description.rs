//! Reflection metadata: everything about a field or a record except its value.

/// The size of the reader's table of offsets for one object, which it keeps on the stack.
///
/// A record's tags and fields together must be fewer than this, because the reader also looks at the position after
/// the last key. `record!` asserts it.
pub const MAX_KEYS: usize = 32;

/// The most [`Tag`]s that a variant's alternative or a file format may have.
pub const MAX_TAGS: usize = 2;

/// The unit of a numeric field. The JSON Schema's descriptions use the variant's name, in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// A plain number, or a field that is not a number.
    None,
    /// A length in the world.
    Metres,
    /// An angle stored in radians.
    Radians,
    /// An angle stored in degrees.
    Degrees,
    /// Illuminance, for directional lights.
    Lux,
    /// Luminous intensity, for point and spot lights.
    Candela,
    /// A length on the screen.
    Pixels,
    /// A length in a texture.
    Texels,
    /// A factor by which a texture's values are multiplied.
    TimesMap,
}

/// Which widget the inspector should use for an array of numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    /// Plain numbers.
    None,
    /// Linear RGB, with alpha if there is a fourth number.
    Color,
    /// Linear RGB that may exceed 1; a fourth number is unused.
    Radiance,
    /// A quaternion.
    Rotation,
    /// One number for each of +X, -X, +Y, -Y, +Z and -Z.
    Faces,
    /// A width and a height.
    Size,
}

/// The numbers from `min` to `max`. An end is infinite where there is no bound.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub min: f64,
    pub max: f64,
    /// Whether `min` and `max` themselves are outside the range.
    pub exclusive: bool,
}

impl Range {
    pub const ANY: Self = Self { min: f64::NEG_INFINITY, max: f64::INFINITY, exclusive: true };

    #[inline]
    pub fn contains(&self, value: f64) -> bool {
        if self.exclusive { self.min < value && value < self.max } else { self.min <= value && value <= self.max }
    }
}

/// How a server sends its clients a field that can change in every step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    /// Only once the entity has come to rest.
    AtRest,
    /// Rounded to this step while the entity moves, and exactly once it has come to rest.
    Streamed(f64),
}

/// The metadata of one field. The builder methods are the properties that a line of `record!` can list.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Field {
    /// The field's key in the file.
    pub key: &'static str,
    /// The field's doc comment, used as the inspector's tooltip and the JSON Schema's description.
    pub doc: &'static str,
    /// The unit of the field's numbers.
    pub unit: Unit,
    /// Which widget the inspector should use.
    pub hint: Hint,
    /// The values that are valid. In an array, each number must be in the range.
    pub range: Range,
    /// The inspector's bounds, where the format allows more values than make sense.
    pub usual: Option<Range>,
    /// If this is not empty, only these integers are valid.
    pub one_of: &'static [i64],
    /// What the inspector shows for 0, where that is not a quantity: "Automatic". Otherwise it is empty.
    pub zero_means: &'static str,
    /// Whether a file may omit the key. The field then has the record's default.
    pub optional: bool,
    /// Whether we added the field to a record of the original engine's. See [`own`](Self::own).
    pub own: bool,
    /// Whether the field is newer than its record. See [`added_later`](Self::added_later).
    pub added_later: bool,
    /// Whether a stored value that does not fit is only a warning. See [`lenient`](Self::lenient).
    pub lenient: bool,
    /// Whether the empty string is valid.
    pub may_be_empty: bool,
    /// For a list whose items have ids, the most that it may hold. See [`by_id`](Self::by_id).
    pub max_items_by_id: Option<usize>,
    /// Set if the field is part of its entity's motion. Any other is sent exactly, whenever it changes.
    pub motion: Option<Motion>,
}

impl Field {
    /// A required field with no unit and no bounds.
    pub const fn new(key: &'static str, doc: &'static str) -> Self {
        Self {
            key,
            doc: doc.trim_ascii(),
            unit: Unit::None,
            hint: Hint::None,
            range: Range::ANY,
            usual: None,
            one_of: &[],
            zero_means: "",
            optional: false,
            own: false,
            added_later: false,
            lenient: false,
            may_be_empty: false,
            max_items_by_id: None,
            motion: None,
        }
    }

    /// Sets the key, where it differs from the Rust field's name.
    pub const fn key(self, key: &'static str) -> Self {
        Self { key, ..self }
    }

    /// Sets the unit.
    pub const fn unit(self, unit: Unit) -> Self {
        Self { unit, ..self }
    }

    /// Sets the inspector's widget.
    pub const fn hint(self, hint: Hint) -> Self {
        Self { hint, ..self }
    }

    /// Valid values are from `min` to `max`, inclusive.
    pub const fn within(self, min: f64, max: f64) -> Self {
        Self { range: Range { min, max, exclusive: false }, ..self }
    }

    /// Valid values are between `min` and `max`, exclusive.
    pub const fn strictly_within(self, min: f64, max: f64) -> Self {
        Self { range: Range { min, max, exclusive: true }, ..self }
    }

    /// Valid values are zero or more.
    pub const fn not_negative(self) -> Self {
        self.within(0.0, f64::INFINITY)
    }

    /// Valid values are more than zero.
    pub const fn positive(self) -> Self {
        self.strictly_within(0.0, f64::INFINITY)
    }

    /// Sets the inspector's bounds. A file may still hold values outside them.
    pub const fn usually(self, min: f64, max: f64) -> Self {
        Self { usual: Some(Range { min, max, exclusive: false }), ..self }
    }

    /// The inspector's lower bound is zero. A file may still hold a negative value.
    pub const fn usually_not_negative(self) -> Self {
        self.usually(0.0, f64::INFINITY)
    }

    /// Sets the word that the inspector shows for 0.
    pub const fn zero_means(self, zero_means: &'static str) -> Self {
        Self { zero_means, ..self }
    }

    /// Only these integers are valid.
    pub const fn one_of(self, one_of: &'static [i64]) -> Self {
        Self { one_of, ..self }
    }

    /// A file may omit the key.
    pub const fn optional(self) -> Self {
        Self { optional: true, ..self }
    }

    /// The field is ours, in a record of the original engine's. It is optional, and is written only if it differs from
    /// its default, which then needs format version 101. Below that version, its key is an unknown key.
    pub const fn own(self) -> Self {
        Self { own: true, ..self.optional().added_later() }
    }

    /// The field was added after its record was released. It is part of the state hash only if it differs from its
    /// default, so that earlier recordings still replay.
    pub const fn added_later(self) -> Self {
        Self { added_later: true, ..self }
    }

    /// A release kept this key as an unknown one, so a stored level may hold anything under it. A value that does not
    /// fit gives a warning, has no effect, and is kept. So are the record's other lenient fields: it may name them.
    /// The field is optional, and the record must omit it when it holds its default.
    pub const fn lenient(self) -> Self {
        Self { lenient: true, ..self.optional() }
    }

    /// The empty string is valid.
    pub const fn may_be_empty(self) -> Self {
        Self { may_be_empty: true, ..self }
    }

    /// The field is a short list of at most `max_items` records, each with a UUID of its own under `id`. Diff and merge
    /// match the items by it.
    pub const fn by_id(self, max_items: usize) -> Self {
        Self { max_items_by_id: Some(max_items), ..self }
    }

    /// See [`Motion::Streamed`]. A flag needs no step, and takes 0.
    pub const fn streamed(self, step: f64) -> Self {
        Self { motion: Some(Motion::Streamed(step)), ..self }
    }

    /// See [`Motion::AtRest`].
    pub const fn sent_at_rest(self) -> Self {
        Self { motion: Some(Motion::AtRest), ..self }
    }
}

/// The metadata of a record. Its fields are in the order that they are written.
#[derive(Debug)]
pub struct RecordInfo {
    pub name: &'static str,
    pub doc: &'static str,
    pub fields: &'static [Field],
}

impl RecordInfo {
    pub fn index_of(&self, key: &str) -> Option<usize> {
        self.fields.iter().position(|field| field.key == key)
    }
}

/// A key with a fixed value that identifies a record, such as `"type": "Camera"`. Tags are written before the fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tag {
    Text(&'static str, &'static str),
    /// A `version` from 1 to this. A record that can have several [keeps](super::Rules::carry) the one that was read.
    Version(u32),
}

impl Tag {
    pub fn key(self) -> &'static str {
        match self {
            Tag::Text(key, _) => key,
            Tag::Version(_) => "version",
        }
    }
}

/// One of the records that a [`Variant`](super::Variant) can hold.
#[derive(Debug)]
pub struct Alternative {
    /// The Rust variant's name.
    pub name: &'static str,
    pub tags: &'static [Tag],
}
