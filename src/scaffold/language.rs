//! What differs between the languages, other than their templates: names and types.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::json::Json;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Language {
    Python,
    Rust,
    Java,
}

pub struct Dialect {
    /// The keywords, and the names that the template has a use for, with spaces between.
    reserved: &'static str,
    is_camel_case: bool,
    pub type_of: fn(&Json) -> String,
    /// Makes a string literal or a comment fit for a source file.
    pub escape: fn(&str) -> String,
}

impl Language {
    pub(super) fn dialect(self) -> &'static Dialect {
        match self {
            Language::Python => &PYTHON,
            Language::Rust => &RUST,
            Language::Java => &JAVA,
        }
    }
}

const PYTHON: Dialect = Dialect {
    reserved: "and as assert async await break class continue def del elif else except finally for from global \
               if import in is lambda nonlocal not or pass raise return try while with yield \
               dict inject int list self str",
    is_camel_case: false,
    type_of: python_type,
    escape: str::to_owned,
};

const RUST: Dialect = Dialect {
    reserved: "abstract as async await become box break const continue crate do dyn else enum extern false final \
               fn for gen if impl in let loop macro match mod move mut override priv pub ref return self static \
               struct super trait true try type typeof unsafe unsized use virtual where while yield \
               inject into new try_into",
    is_camel_case: false,
    type_of: rust_type,
    escape: str::to_owned,
};

const JAVA: Dialect = Dialect {
    reserved: "abstract assert boolean break byte case catch char class const continue default do double else enum \
               extends false final finally float for goto if implements import instanceof int interface long \
               native new null package private protected public return short static strictfp super switch \
               synchronized this throw throws transient true try void volatile while yield \
               clone dispatch equals finalize get getClass hashCode inject main notify notifyAll toString wait",
    is_camel_case: true,
    type_of: java_type,
    escape: ascii,
};

impl Dialect {
    /// An ASCII name for a Z name, which is neither reserved nor `taken`. It is then taken.
    pub fn identifier(&self, name: &str, taken: &mut FxHashSet<String>) -> String {
        let words = words(name);
        let mut name = match self.is_camel_case {
            true => words
                .iter()
                .enumerate()
                .map(|(at, word)| if at == 0 { word.clone() } else { capital(word) })
                .join(""),
            false => words.join("_"),
        };
        if !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
            name.insert(0, 'z');
        }
        while self.reserved.split(' ').any(|word| word == name) || !taken.insert(name.clone()) {
            name.push('_');
        }
        name
    }
}

/// `addHTTPUser` has the words add, http and user. A letter outside ASCII is a word: its code.
fn words(name: &str) -> Vec<String> {
    let (chars, mut spaced) = (name.chars().collect_vec(), String::new());
    for (at, &c) in chars.iter().enumerate() {
        let follows_capital = at > 0 && chars[at - 1].is_ascii_uppercase();
        let starts_word = !follows_capital || chars.get(at + 1).is_some_and(char::is_ascii_lowercase);
        match c {
            'A'..='Z' if starts_word => spaced.extend([' ', c]),
            _ if c.is_ascii_alphanumeric() => spaced.push(c),
            _ if c.is_ascii() => spaced.push(' '),
            _ => spaced += &format!(" u{:x} ", u32::from(c)),
        }
    }
    spaced.split_whitespace().map(str::to_ascii_lowercase).collect()
}

fn capital(word: &str) -> String {
    word[..1].to_ascii_uppercase() + &word[1..]
}

/// Before version 18, Java reads a source file in the encoding of the locale.
fn ascii(text: &str) -> String {
    let unit = |unit| {
        u8::try_from(unit)
            .ok()
            .filter(u8::is_ascii)
            .map_or(format!("\\u{unit:04x}"), |byte| char::from(byte).into())
    };
    text.encode_utf16().map(unit).collect()
}

fn python_type(json: &Json) -> String {
    match json {
        Json::Integer => "int".into(),
        Json::Element(_) | Json::Word(_) => "str".into(),
        Json::Array(item) => format!("list[{}]", python_type(item)),
        Json::Tuple(_) => "list[Any]".into(),
        Json::Map(_, value) => format!("dict[str, {}]", python_type(value)),
        Json::Other(_) => "Any".into(),
    }
}

fn rust_type(json: &Json) -> String {
    match json {
        Json::Integer => "i64".into(),
        Json::Element(_) | Json::Word(_) => "String".into(),
        Json::Array(item) => format!("Vec<{}>", rust_type(item)),
        Json::Tuple(parts) if parts.len() <= 12 => format!("({})", parts.iter().map(rust_type).join(", ")),
        Json::Map(_, value) => format!("std::collections::BTreeMap<String, {}>", rust_type(value)),
        Json::Tuple(_) | Json::Other(_) => "Value".into(),
    }
}

fn java_type(json: &Json) -> String {
    let boxed = |json: &Json| if let Json::Integer = json { "Long".into() } else { java_type(json) };
    match json {
        Json::Integer => "long".into(),
        Json::Element(_) | Json::Word(_) => "String".into(),
        Json::Array(item) => format!("List<{}>", boxed(item)),
        Json::Tuple(_) => "List<Object>".into(),
        Json::Map(_, value) => format!("Map<String, {}>", boxed(value)),
        Json::Other(_) => "Object".into(),
    }
}
