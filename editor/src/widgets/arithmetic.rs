//! The expressions that can be typed into a number field: `1.5`, `1,5`, `2 * (3 + 0.25)`, `90°`.

/// The limit on nesting. It is deeper than anyone types, and keeps the recursion from overflowing the stack.
const MAX_DEPTH: u32 = 32;

/// Returns `None` unless all of `text` is an expression with a finite value. The field's own `unit` may follow it.
pub fn evaluate(text: &str, unit: &str) -> Option<f64> {
    let text = text.trim();
    let text = text.strip_suffix(unit).unwrap_or(text).replace(',', ".");
    let mut rest = text.as_str();
    sum(&mut rest, 0).filter(|value| rest.trim().is_empty() && value.is_finite())
}

/// Consumes the next character if it is one of `symbols`.
fn take(rest: &mut &str, symbols: &[char]) -> Option<char> {
    *rest = rest.trim_start();
    let symbol = rest.chars().next().filter(|first| symbols.contains(first))?;
    *rest = &rest[symbol.len_utf8()..];
    Some(symbol)
}

fn sum(rest: &mut &str, depth: u32) -> Option<f64> {
    let mut value = product(rest, depth)?;
    while let Some(symbol) = take(rest, &['+', '-']) {
        let term = product(rest, depth)?;
        value += if symbol == '+' { term } else { -term };
    }
    Some(value)
}

fn product(rest: &mut &str, depth: u32) -> Option<f64> {
    let mut value = factor(rest, depth)?;
    while let Some(symbol) = take(rest, &['*', '/']) {
        let factor = factor(rest, depth)?;
        value = if symbol == '*' { value * factor } else { value / factor };
    }
    Some(value)
}

fn factor(rest: &mut &str, depth: u32) -> Option<f64> {
    match take(rest, &['(', '-', '+']) {
        Some(_) if depth == MAX_DEPTH => None,
        Some('(') => sum(rest, depth + 1).filter(|_| take(rest, &[')']).is_some()),
        Some('-') => factor(rest, depth + 1).map(|value| -value),
        Some(_) => factor(rest, depth + 1),
        None => {
            let in_number = |&(index, character): &(usize, char)| match character {
                '+' | '-' => rest[..index].ends_with(['e', 'E']),
                _ => character.is_ascii_digit() || matches!(character, '.' | 'e' | 'E'),
            };
            let (number, after) = rest.split_at(rest.char_indices().take_while(in_number).count());
            *rest = after;
            number.parse().ok()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::evaluate;

    #[test]
    fn sums_are_worked_out() {
        for (text, value) in [("1,5", 1.5), (" -2 m", -2.0), ("2*(3+.25)-1", 5.5), ("1e-3", 0.001), ("3/-4", -0.75)] {
            assert_eq!(evaluate(text, "m"), Some(value), "{text}");
        }
    }

    #[test]
    fn anything_else_is_no_number() {
        for text in ["", "abc", "1/0", "nan", "inf", "1e999", "2 3", "(1", "1+", "2 km", "五", &"(".repeat(100_000)] {
            assert_eq!(evaluate(text, "m"), None, "{text}");
        }
    }
}
