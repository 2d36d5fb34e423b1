//! The tokens of a cell, in JSON and in Z notation alike.

use std::borrow::Cow;
use std::fmt::Display;

use super::CellError;
use crate::spelling::excerpt;

pub const MAPLETS: [&str; 2] = ["↦", "|->"];

/// A place in a cell's text. Every method passes over leading white space.
#[derive(Clone, Copy)]
pub struct Scanner<'t> {
    rest: &'t str,
}

/// A JSON string's content, or a bare name or number.
pub struct Word<'t> {
    pub text: Cow<'t, str>,
    pub is_quoted: bool,
}

impl<'t> Scanner<'t> {
    pub fn new(text: &'t str) -> Scanner<'t> {
        Scanner { rest: text }
    }

    #[inline]
    pub fn rest(&mut self) -> &'t str {
        if self.rest.as_bytes().first().is_some_and(|&byte| byte <= b' ' || !byte.is_ascii()) {
            self.rest = self.rest.trim_start();
        }
        self.rest
    }

    #[inline]
    pub fn sees(&mut self, token: &str) -> bool {
        // Most tokens are one byte, for which a call to compare memory would be the whole cost.
        self.rest().as_bytes().first() == token.as_bytes().first()
            && (token.len() == 1 || self.rest.starts_with(token))
    }

    #[inline]
    pub fn eat(&mut self, token: &str) -> bool {
        let is_next = self.sees(token);
        if is_next {
            self.rest = &self.rest[token.len()..];
        }
        is_next
    }

    pub fn eat_any(&mut self, tokens: &[&str]) -> bool {
        tokens.iter().any(|token| self.eat(token))
    }

    #[inline]
    pub fn expect(&mut self, token: &str) -> Result<(), CellError> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(format_args!("`{token}`"))) }
    }

    /// Whether a list has another item. `is_first` says that none has been read yet.
    #[inline]
    pub fn has_item(&mut self, is_first: bool, close: &str) -> Result<bool, CellError> {
        if self.eat(close) {
            return Ok(false);
        }
        if is_first || self.eat(",") {
            Ok(true)
        } else {
            Err(self.expected(format_args!("`,` or `{close}`")))
        }
    }

    #[inline(always)]
    pub fn word(&mut self) -> Option<Word<'t>> {
        let rest = self.rest();
        let (word, length) = match rest.as_bytes().first()? {
            b'"' => string(rest).map(|(text, length)| (Word { text, is_quoted: true }, length))?,
            // As Python prints a string.
            b'\'' => {
                let (text, _) = rest[1..].split_once('\'').filter(|(text, _)| !text.contains('\\'))?;
                (Word { text: text.into(), is_quoted: true }, text.len() + 2)
            }
            _ => {
                let length = bare_length(rest);
                (Word { text: rest[..length].into(), is_quoted: false }, length)
            }
        };
        self.rest = &rest[length..];
        (length > 0).then_some(word)
    }

    /// Takes a short run of digits that ends a JSON value, which is what most cells are made of.
    #[inline]
    pub fn small_integer(&mut self) -> Option<i64> {
        let mut value = 0;
        for (at, &byte) in self.rest().as_bytes().iter().enumerate().take(i64::MAX.ilog10() as usize) {
            match byte {
                b'0'..=b'9' => value = value * 10 + i64::from(byte - b'0'),
                b',' | b']' | b'}' if at > 0 => {
                    self.rest = &self.rest[at..];
                    return Some(value);
                }
                _ => break,
            }
        }
        None
    }

    /// Takes `{"#tag":` if it is next.
    #[inline]
    pub fn eat_tag(&mut self, tag: &str) -> bool {
        let mut ahead = *self;
        let is_next =
            ahead.eat("{") && ahead.eat("\"#") && ahead.eat(tag) && ahead.eat("\"") && ahead.eat(":");
        if is_next {
            *self = ahead;
        }
        is_next
    }

    /// How many maplet arrows stand outside brackets in the next item, and whether a comma ends it.
    pub fn outline(mut self) -> (usize, bool) {
        let (mut depth, mut arrows) = (0usize, 0);
        loop {
            if self.eat_any(&MAPLETS) {
                arrows += usize::from(depth == 0);
            } else if self.word().is_none() {
                let mut chars = self.rest.chars();
                match (chars.next(), depth) {
                    (Some('(' | '[' | '{' | '⟨' | '⦉' | '⟦'), _) => depth += 1,
                    (Some(')' | ']' | '}' | '⟩' | '⦊' | '⟧'), 1..) => depth -= 1,
                    (Some(')' | ']' | '}' | '⟩' | '⦊' | '⟧' | '"') | None, _) => {
                        return (arrows, false);
                    }
                    (Some(','), 0) => return (arrows, true),
                    _ => {}
                }
                self.rest = chars.as_str();
            }
        }
    }

    #[cold]
    pub fn expected(&mut self, what: impl Display) -> CellError {
        match self.rest() {
            "" => CellError::new(format!("expected {what}, but the cell ends")),
            rest => CellError::new(format!("expected {what}, found `{}`", excerpt(rest))),
        }
    }
}

/// The JSON string at the start of the text, and its length there.
#[inline]
fn string(text: &str) -> Option<(Cow<'_, str>, usize)> {
    let stop = 1 + text.as_bytes()[1..].iter().position(|byte| matches!(byte, b'"' | b'\\'))?;
    if text.as_bytes()[stop] == b'"' {
        return Some((text[1..stop].into(), stop + 1));
    }
    let mut strings = serde_json::Deserializer::from_str(text).into_iter::<String>();
    Some((strings.next()?.ok()?.into(), strings.byte_offset()))
}

/// The length of the name or number at the start of the text.
#[inline]
pub fn bare_length(text: &str) -> usize {
    let is_common = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.');
    let common = text.bytes().position(|byte| !is_common(byte)).unwrap_or(text.len());
    if matches!(text.as_bytes().get(common), None | Some(b',' | b'}' | b']')) {
        return common;
    }
    let is_stop = |c: char| c.is_whitespace() || "\",:=|<>()[]{}⟨⟩⦉⦊⟦⟧↦⇝∅".contains(c);
    text[common..].find(is_stop).map_or(text.len(), |more| common + more)
}
