//! A lossless JSON tree.

use foldhash::HashSet;

use super::{Cursor, Float, Layout, SyntaxError, Token, Writer};
use crate::format::text::quoted;

/// Any JSON value. Members keep their order, and numbers keep every digit.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Json {
    /// `null`.
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// A number's text in canonical spelling, so that equal numbers have equal text.
    Number(String),
    /// A string, with its escapes decoded.
    String(String),
    /// An array's items.
    Array(Vec<Json>),
    /// An object's members, in the order that they were read. The parser refuses duplicate keys.
    Object(Vec<(String, Json)>),
}

impl Json {
    /// Parses text that holds exactly one value.
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        let mut cursor = Cursor::new(text);
        let value = Self::read(&mut cursor)?;
        cursor.finish()?;
        Ok(value)
    }

    /// Consumes the cursor's next value.
    pub fn read(cursor: &mut Cursor) -> Result<Self, SyntaxError> {
        Ok(match cursor.peek()? {
            Token::Null => cursor.null().map(|()| Json::Null)?,
            Token::Bool => Json::Bool(cursor.boolean()?),
            Token::Number => Json::Number(canonical_number(cursor.number()?)),
            Token::String => Json::String(cursor.string()?.into_owned()),
            Token::Array => {
                cursor.open()?;
                let mut items = Vec::new();
                while cursor.next_item()? {
                    items.push(Self::read(cursor)?);
                }
                Json::Array(items)
            }
            Token::Object => {
                cursor.open()?;
                let mut members = Vec::new();
                let mut seen = HashSet::default();
                while let Some(key) = cursor.next_key()? {
                    if !seen.insert(key.name.clone()) {
                        let message = format!("duplicate key {}", quoted(&key.name)).into();
                        return Err(SyntaxError { at: key.at, message });
                    }
                    members.push((key.name.into_owned(), Self::read(cursor)?));
                }
                Json::Object(members)
            }
        })
    }

    /// The member of this name, if this is an object that has one.
    pub fn get(&self, key: &str) -> Option<&Json> {
        match self {
            Json::Object(members) => members.iter().find(|(name, _)| name == key).map(|(_, value)| value),
            _ => None,
        }
    }

    /// An object's members. Any other value has none.
    pub fn members(&self) -> &[(String, Json)] {
        if let Json::Object(members) = self { members } else { &[] }
    }

    /// An array's items. Any other value has none.
    pub fn items(&self) -> &[Json] {
        if let Json::Array(items) = self { items } else { &[] }
    }

    /// The value of a number, if that type can spell it.
    pub fn number<Number: std::str::FromStr>(&self) -> Option<Number> {
        if let Json::Number(text) = self { text.parse().ok() } else { None }
    }

    /// A number, spelled as the writer would.
    pub fn float<Number: Float>(value: Number) -> Self {
        let mut out = Writer::new(Layout::Compact);
        out.float(value);
        Json::Number(out.into_string())
    }

    /// The same value. It fails only if that is nested too deeply.
    pub fn from_value(value: &serde_json::Value) -> Result<Self, String> {
        Self::parse(&value.to_string()).map_err(|error| error.message.into())
    }

    /// The same value, with numbers rounded to what `serde_json` holds. `null` if it has a number too large for that.
    pub fn to_value(&self) -> serde_json::Value {
        serde_json::from_str(&self.to_text()).unwrap_or_default()
    }

    /// How many arrays and objects are nested here.
    pub(crate) fn depth(&self) -> u32 {
        let parts = self.items().iter().chain(self.members().iter().map(|(_, value)| value));
        u32::from(matches!(self, Json::Array(_) | Json::Object(_))) + parts.map(Json::depth).max().unwrap_or(0)
    }

    /// Appends this value to `out`.
    pub fn write(&self, out: &mut Writer) {
        // Indentation can make a deeply nested value sixty times as long as the text that it was read from.
        out.forget_if_measuring();
        match self {
            Json::Null => out.literal("null"),
            Json::Bool(value) => out.boolean(*value),
            Json::Number(text) => out.literal(text),
            Json::String(text) => out.string(text),
            Json::Array(items) => {
                out.open(b'[');
                for item in items {
                    out.item();
                    item.write(out);
                }
                out.close(b']');
            }
            Json::Object(members) => {
                out.open(b'{');
                for (key, value) in members {
                    out.key(key);
                    value.write(out);
                }
                out.close(b'}');
            }
        }
    }

    /// The value as compact JSON, on one line.
    pub fn to_text(&self) -> String {
        let mut out = Writer::new(Layout::Compact);
        self.write(&mut out);
        out.into_string()
    }
}

/// Respells a number with no exponent, no needless zeros and no sign on zero.
///
/// It moves the decimal point in the text and never converts to a float, so no digit is rounded away.
pub(super) fn canonical_number(text: &str) -> String {
    /// Covers every `f64`. A number with a larger exponent is left as written: it could expand to millions of zeros.
    const LARGEST_EXPONENT: u32 = 400;

    let (sign, unsigned) = text.strip_prefix('-').map_or(("", text), |rest| ("-", rest));
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let Some(exponent) = exponent.parse::<i32>().ok().filter(|e| e.unsigned_abs() <= LARGEST_EXPONENT) else {
        return text.to_owned();
    };
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let all_digits = format!("{whole}{fraction}");
    let significant = all_digits.trim_start_matches('0');
    // How many digits come before the decimal point. It is negative if zeros follow the point.
    let point = significant.len() as isize - fraction.len() as isize + exponent as isize;
    let digits = significant.trim_end_matches('0');
    match usize::try_from(point) {
        _ if digits.is_empty() => "0".to_owned(),
        Ok(0) | Err(_) => format!("{sign}0.{}{digits}", "0".repeat(point.unsigned_abs())),
        Ok(point) if point >= digits.len() => format!("{sign}{digits}{}", "0".repeat(point - digits.len())),
        Ok(point) => format!("{sign}{}.{}", &digits[..point], &digits[point..]),
    }
}

#[cfg(test)]
mod tests {
    use super::canonical_number;

    #[test]
    fn numbers_lose_their_exponent_and_no_digit() {
        for (written, canonical) in [
            ("1.0", "1"),
            ("-0.0", "0"),
            ("100", "100"),
            ("1.5E+3", "1500"),
            ("-25e-4", "-0.0025"),
            ("0.00120e2", "0.12"),
            ("1234.5e-2", "12.345"),
            ("18446744073709551617", "18446744073709551617"),
            ("1e99999", "1e99999"),
        ] {
            assert_eq!(canonical_number(written), canonical);
        }
    }
}
