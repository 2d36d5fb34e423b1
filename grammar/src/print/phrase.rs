//! Text that knows how tightly it binds, so that it is bracketed only where it must be.

use itertools::Itertools;

/// From the loosest to the tightest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// Whatever reaches as far to the right as it can.
    Binder,
    Iff,
    Implies,
    Or,
    And,
    Not,
    Relation,
    Arrow,
    Cross,
    Maplet,
    Range,
    Sum,
    Product,
    Prefix,
    Application,
    Atom,
}

pub struct Phrase {
    pub text: String,
    pub level: Level,
}

impl Phrase {
    pub fn new(level: Level, text: impl Into<String>) -> Phrase {
        Phrase { text: text.into(), level }
    }

    pub fn atom(text: impl Into<String>) -> Phrase {
        Phrase::new(Level::Atom, text)
    }

    /// A name, or an operator by itself.
    pub fn name(name: &str) -> Phrase {
        let (word, actuals) = name.split_at(name.find('[').unwrap_or(name.len()));
        Phrase::atom(if is_template(word) {
            format!("({}){actuals}", unambiguous(word))
        } else {
            name.into()
        })
    }

    /// The text for a place that needs at least this level.
    pub fn at(self, level: Level) -> String {
        if self.level < level { format!("({})", self.text) } else { self.text }
    }

    /// The text for a place that needs more than this level.
    pub fn above(self, level: Level) -> String {
        if self.level <= level { format!("({})", self.text) } else { self.text }
    }

    /// Operands with a sign between them, none grouped with another.
    pub fn joined(level: Level, sign: &str, operands: impl IntoIterator<Item = Phrase>) -> Phrase {
        Phrase::new(level, operands.into_iter().map(|operand| operand.above(level)).join(sign))
    }

    pub fn list(open: &str, items: impl IntoIterator<Item = Phrase>, close: &str) -> Phrase {
        Phrase::atom(format!(
            "{open}{}{close}",
            items.into_iter().map(|item| item.above(Level::Binder)).join(", ")
        ))
    }

    /// `ℙ X`, or `seq X`.
    pub fn prefixed(word: &str, operand: Phrase) -> Phrase {
        Phrase::new(Level::Prefix, format!("{word} {}", operand.at(Level::Atom)))
    }

    pub fn applied(self, argument: Phrase) -> Phrase {
        let (function, argument) = (self.at(Level::Application), argument.at(Level::Atom));
        let gap = if argument.starts_with('(') || function == "#" { "" } else { " " };
        Phrase::new(Level::Application, format!("{function}{gap}{argument}"))
    }
}

pub fn is_template(name: &str) -> bool {
    name.split(' ').any(is_operand) && !name.starts_with('"')
}

/// Whether a word of a template stands for an operand.
pub fn is_operand(word: &str) -> bool {
    matches!(word, "_" | ",,")
}

/// A template with operands in its places.
pub fn filled(template: &str, mut operands: impl Iterator<Item = String>) -> String {
    unambiguous(template)
        .split(' ')
        .map(|word| if is_operand(word) { operands.next().unwrap_or_default() } else { word.into() })
        .join(" ")
}

/// A template as it is written. The closure's star differs from the sign for multiplying.
pub fn unambiguous(template: &str) -> &str {
    if template == "_ *" { "_ ⋆" } else { template }
}
