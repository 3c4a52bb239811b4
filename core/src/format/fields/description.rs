//! What is known about a field apart from its value.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    None,
    Metres,
    Radians,
    Degrees,
    Lux,
    Candela,
    Pixels,
    Texels,
}

/// How a field is best edited.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    None,
    /// Linear RGB, with alpha if there is a fourth number.
    Color,
    /// Linear RGB that may exceed 1; a fourth number is unused.
    Radiance,
    /// A quaternion.
    Rotation,
    /// One number for each of +X, -X, +Y, -Y, +Z and -Z.
    Faces,
}

/// The numbers from `min` to `max`. An end is infinite where there is no bound.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub min: f64,
    pub max: f64,
    /// The ends themselves lie outside.
    pub exclusive: bool,
}

impl Range {
    pub const ANY: Self = Self { min: f64::NEG_INFINITY, max: f64::INFINITY, exclusive: true };

    #[inline]
    pub fn contains(&self, value: f64) -> bool {
        if self.exclusive { self.min < value && value < self.max } else { self.min <= value && value <= self.max }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Field {
    pub key: &'static str,
    pub doc: &'static str,
    pub unit: Unit,
    pub hint: Hint,
    /// What a file may hold. It applies to each number of an array.
    pub range: Range,
    /// What makes sense, where the format allows more: the inspector's bounds.
    pub usual: Option<Range>,
    /// The only integers allowed, if not empty.
    pub one_of: &'static [i64],
    /// When absent, it has the record's default.
    pub optional: bool,
    /// Text that may be empty.
    pub may_be_empty: bool,
}

impl Field {
    pub const fn new(key: &'static str, doc: &'static str) -> Self {
        Self {
            key,
            doc: doc.trim_ascii(),
            unit: Unit::None,
            hint: Hint::None,
            range: Range::ANY,
            usual: None,
            one_of: &[],
            optional: false,
            may_be_empty: false,
        }
    }

    pub const fn key(self, key: &'static str) -> Self {
        Self { key, ..self }
    }

    pub const fn unit(self, unit: Unit) -> Self {
        Self { unit, ..self }
    }

    pub const fn hint(self, hint: Hint) -> Self {
        Self { hint, ..self }
    }

    pub const fn within(self, min: f64, max: f64) -> Self {
        Self { range: Range { min, max, exclusive: false }, ..self }
    }

    pub const fn strictly_within(self, min: f64, max: f64) -> Self {
        Self { range: Range { min, max, exclusive: true }, ..self }
    }

    pub const fn not_negative(self) -> Self {
        self.within(0.0, f64::INFINITY)
    }

    pub const fn positive(self) -> Self {
        self.strictly_within(0.0, f64::INFINITY)
    }

    pub const fn usually(self, min: f64, max: f64) -> Self {
        Self { usual: Some(Range { min, max, exclusive: false }), ..self }
    }

    pub const fn usually_not_negative(self) -> Self {
        self.usually(0.0, f64::INFINITY)
    }

    pub const fn one_of(self, one_of: &'static [i64]) -> Self {
        Self { one_of, ..self }
    }

    pub const fn optional(self) -> Self {
        Self { optional: true, ..self }
    }

    pub const fn may_be_empty(self) -> Self {
        Self { may_be_empty: true, ..self }
    }
}

/// A record's fields, in the order they are written.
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

/// A member with a fixed value, written before a record's fields, that says which record it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tag {
    Text(&'static str, &'static str),
    Number(&'static str, i64),
}

impl Tag {
    pub fn key(self) -> &'static str {
        match self {
            Tag::Text(key, _) | Tag::Number(key, _) => key,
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
