//! Integers and elements of given sets, from one word.

use zoracle_grammar::core::IBig;
use zoracle_solver::Value;

use super::CellError;
use super::form::Aliases;
use super::scan::Word;
use crate::spelling::excerpt;

/// The most digits in an integer.
const MAX_DIGITS: usize = 100_000;

#[inline]
pub fn integer(text: &str, aliases: &Aliases) -> Result<Value, CellError> {
    if let Some(value) = alias(text, aliases) {
        return Ok(value);
    }
    text.parse().map(Value::Int).or_else(|_| unusual_integer(text))
}

/// A bare `7.0` is the element `7`, as a tool that took the name for a number would write it.
#[inline]
pub fn element(word: &Word, aliases: &Aliases) -> Value {
    let name = if word.is_quoted { None } else { whole_part(&word.text, &['.']) }.unwrap_or(&word.text);
    alias(name, aliases).unwrap_or_else(|| Value::element(name))
}

#[inline]
fn alias(text: &str, aliases: &Aliases) -> Option<Value> {
    if aliases.is_empty() { None } else { aliases.get(text).cloned() }
}

fn unusual_integer(text: &str) -> Result<Value, CellError> {
    let fault =
        |cause: &str| Err(CellError::new(format!("expected an integer, found `{}`{cause}", excerpt(text))));
    let plain = text.trim().replace('−', "-");
    if let Some(integer) = scientific(&plain) {
        return Ok(integer.into());
    }
    let whole = whole_part(&plain, &['.', ',']).unwrap_or(&plain);
    let digits = unsigned(whole);
    if plain.len() == whole.len() + ".000".len() && digits.len() <= 3 && !digits.starts_with('0') {
        return fault(", in which the mark could be a decimal point or separate thousands");
    }
    if digits.len() > MAX_DIGITS {
        return fault(&format!(", which is longer than the limit of {MAX_DIGITS} digits"));
    }
    match whole.parse::<IBig>() {
        Ok(integer) if is_digits(digits) => Ok(integer.into()),
        _ if plain.parse::<f64>().is_ok() && plain.contains(['e', 'E']) => {
            fault(", whose exponent may hide lost digits; write it out in full")
        }
        _ if digits.split([',', '.', ' ', '\'', '\u{a0}', '\u{202f}']).all(is_digits) => {
            fault("; write it with no fraction and no thousands separator")
        }
        _ => fault(""),
    }
}

/// The 253 of `2.53E+02`, provided that every digit down to the units is written.
fn scientific(text: &str) -> Option<IBig> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).filter(|_| text.len() <= MAX_DIGITS)?;
    let (lead, fraction) = mantissa.split_once(['.', ',']).unwrap_or((mantissa, ""));
    let (units, rest) = fraction.split_at_checked(exponent.parse().ok()?)?;
    let whole = format!("{lead}{units}");
    whole.parse().ok().filter(|_| is_digits(unsigned(&whole)) && rest.bytes().all(|digit| digit == b'0'))
}

/// The `5` of `5.0` or `5.00`.
#[inline]
pub fn whole_part<'t>(text: &'t str, points: &[char]) -> Option<&'t str> {
    let [.., b'0'] = text.as_bytes() else { return None };
    let whole = text.trim_end_matches('0').strip_suffix(points)?;
    is_digits(unsigned(whole)).then_some(whole)
}

fn unsigned(text: &str) -> &str {
    text.strip_prefix(['-', '+']).unwrap_or(text)
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
