//! Converting short decimals, such as `0.25`, with one division. Most numbers in a level are short.
//!
//! If a decimal's digits and its power of ten are both exact in a float, their quotient is rounded once, so it is the
//! nearest float. Longer numbers go to the standard parser and to ryu, which give the same results for these.

use std::ops::{Add, Div};
use std::str::FromStr;

/// `f32` or `f64`.
pub trait Float:
    ryu::Float + Into<f64> + FromStr + Default + PartialEq + Add<Output = Self> + Div<Output = Self>
{
    /// Every whole number up to this is exact.
    const EXACT_UP_TO: u64;
    /// No two decimals of at most this many digits have the same nearest float.
    const DISTINCT_DIGITS: usize;

    fn from_whole(whole: i64) -> Self;
}

impl Float for f32 {
    const EXACT_UP_TO: u64 = 1 << Self::MANTISSA_DIGITS;
    const DISTINCT_DIGITS: usize = Self::DIGITS as usize;

    #[inline(always)]
    fn from_whole(whole: i64) -> Self {
        whole as Self
    }
}

impl Float for f64 {
    const EXACT_UP_TO: u64 = 1 << Self::MANTISSA_DIGITS;
    const DISTINCT_DIGITS: usize = Self::DIGITS as usize;

    #[inline(always)]
    fn from_whole(whole: i64) -> Self {
        whole as Self
    }
}

const POWERS_OF_TEN: [u64; 19] = {
    let mut powers = [1; 19];
    let mut exponent = 1;
    while exponent < powers.len() {
        powers[exponent] = 10 * powers[exponent - 1];
        exponent += 1;
    }
    powers
};

/// Reads the JSON number that `text` starts with, if it is short and has no exponent. Also returns its length.
#[inline(always)]
pub(super) fn parse_short<Number: Float>(text: &[u8]) -> Option<(Number, usize)> {
    // Room for a sign, a point, what follows, and digits that cannot overflow.
    let text: &[u8; 19] = text.first_chunk()?;
    if let [digit @ b'0'..=b'9', b',' | b'\n' | b']', ..] = *text {
        return Some((Number::from_whole((digit - b'0').into()), 1));
    }
    let is_negative = text[0] == b'-';
    let start = usize::from(is_negative);
    let mut digits = 0;
    let mut add_digits = |mut at: usize| {
        while let digit @ 0..=9 = text.get(at)?.wrapping_sub(b'0') {
            digits = 10 * digits + u64::from(digit);
            at += 1;
        }
        Some(at)
    };
    let point = add_digits(start)?;
    if point == start || (text[start] == b'0' && point > start + 1) {
        return None;
    }
    let end = if text[point] == b'.' { add_digits(point + 1)? } else { point };
    let scale = POWERS_OF_TEN[(end - point).saturating_sub(1)];
    if end == point + 1 || matches!(text[end], b'e' | b'E') || digits.max(scale) > Number::EXACT_UP_TO {
        return None;
    }
    // As a whole number, -0 is 0.
    let signed = if is_negative { -(digits as i64) } else { digits as i64 };
    Some((Number::from_whole(signed) / Number::from_whole(scale as i64), end))
}

/// How many decimal places [`in_ten_thousandths`] counts.
pub(super) const PLACES: usize = 4;
pub(super) const SCALE: u64 = POWERS_OF_TEN[PLACES];

/// The value's shortest decimal in ten-thousandths, if that is a whole number of them and has few digits.
#[inline(always)]
pub(super) fn in_ten_thousandths<Number: Float>(value: Number) -> Option<i64> {
    let scaled = value.into() * SCALE as f64;
    let count = (scaled + 0.5_f64.copysign(scaled)) as i64;
    let is_short = count.unsigned_abs() < POWERS_OF_TEN[Number::DISTINCT_DIGITS];
    (is_short && Number::from_whole(count) / Number::from_whole(SCALE as i64) == value).then_some(count)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::format::json::{Cursor, Float, Json};

    /// The bits and the length, or the error, by the fast path and without it.
    fn both_ways<Number: Float>(text: &str) -> [impl PartialEq + std::fmt::Debug; 2] {
        let bits = |value: Option<Number>| value.map(|value| (value + Number::default()).into().to_bits());
        let mut fast = Cursor::new(text);
        let mut slow = fast;
        let as_it_is = |value: Option<Number>| value.map(|value| value.into().to_bits());
        [
            fast.float().map(|value| (as_it_is(value), fast.position())),
            slow.number().map(|number| (bits(number.parse().ok()), slow.position())),
        ]
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 10_000, failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_number_is_read_as_the_standard_parser_reads_it(
            whole in any::<u64>(),
            fraction in any::<u64>(),
            (whole_digits, zeros, places) in (0..20_usize, 0..8_usize, 0..20_usize),
            sign in prop::sample::select(&["", "", "-", "-", "0", "-0", "--"][..]),
            point in prop::sample::select(&[".", ".", ".", ""][..]),
            ending in prop::sample::select(&[",", ",", "]", "e2,", "E-3,", "e", ".", "x"][..]),
        ) {
            let whole = &format!("{whole:020}")[20 - whole_digits * whole_digits / 20..];
            let fraction = "0".repeat(zeros.saturating_sub(4)) + &format!("{fraction:020}")[20 - places..];
            let text = format!("{sign}{whole}{point}{fraction}{ending}{:20}", "");
            let [fast, slow] = both_ways::<f32>(&text);
            prop_assert_eq!(fast, slow, "{}", text);
            let [fast, slow] = both_ways::<f64>(&text);
            prop_assert_eq!(fast, slow, "{}", text);
        }

        #[test]
        fn short_decimals_and_their_neighbours_are_written_as_ryu_writes_them(
            digits in any::<i64>(),
            shift in 8..64_u32,
            places in 0..7_i32,
        ) {
            let by_ryu = |text: &str| Json::parse(text).unwrap();
            let wide = (digits >> shift) as f64 / 10_f64.powi(places);
            for value in [wide, wide.next_up(), wide.next_down()] {
                prop_assert_eq!(Json::float(value), by_ryu(ryu::Buffer::new().format(value)));
            }
            let narrow = wide as f32;
            for value in [narrow, narrow.next_up(), narrow.next_down()] {
                prop_assert_eq!(Json::float(value), by_ryu(ryu::Buffer::new().format(value)));
            }
        }
    }
}
