//! Operator templates: the toolkit's, and those that a spec declares.

use std::fmt;
use std::sync::LazyLock;

use ecow::EcoString;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::ast::{Role, is_stroke};

/// The word for unary minus, which is told from subtraction before parsing.
pub const NEGATE: &str = "¯";
/// The word for reflexive closure, which is told from multiplication before parsing.
pub const STAR: &str = "⋆";
/// The precedence of `×`.
pub const PRODUCT: u32 = 8;

/// The toolkit's operators: role, binding, the shape of the template, and each word that fills it.
const TOOLKIT: &[(Role, Binding, &str, &str)] = &[
    (Role::Generic, Binding::Right(5), "_ w _", "↔ → ⇸ ↣ ⤔ ↠ ⤀ ⤖ ⇻ ⤕"),
    (Role::Generic, Binding::Unstated, "w _", "ℙ ℙ₁ 𝔽 𝔽₁ id seq seq₁ iseq bag"),
    (Role::Relation, Binding::Unstated, "_ w _", "≠ ∉ ⊆ ⊈ ⊂ ⊇ ⊃ < ≤ ≥ > prefix suffix infix ⋿ ⊑ partition"),
    (Role::Relation, Binding::Unstated, "w _", "disjoint"),
    (Role::Function, Binding::Left(10), "_ w _", "↦"),
    (Role::Function, Binding::Left(20), "_ w _", ".."),
    (Role::Function, Binding::Left(25), "_ w _", "⊖"),
    (Role::Function, Binding::Left(30), "_ w _", "+ - ∪ ∖ ⁀ ⊎ ⩁"),
    (Role::Function, Binding::Left(40), "_ w _", "* div mod ∩ ↿ ↾ ⨾ ∘ ⊗"),
    (Role::Function, Binding::Left(50), "_ w _", "⊕ ♯"),
    (Role::Function, Binding::Left(60), "_ w _", "▷ ⩥"),
    (Role::Function, Binding::Right(65), "_ w _", "◁ ⩤"),
    (Role::Function, Binding::Unstated, "w _", NEGATE),
    (Role::Function, Binding::Unstated, "_ w", "∼ ⁺ ⋆"),
    (Role::Function, Binding::Unstated, "_ w _ ⦈", "⦇"),
    (Role::Function, Binding::Unstated, "_ w _ ↙", "↗"),
];

static BUILT_IN: LazyLock<Operators> = LazyLock::new(|| {
    let mut operators = Operators::default();
    for &(role, binding, shape, words) in TOOLKIT {
        for word in words.split(' ') {
            operators.insert(Operator::shaped(shape, word, role, binding));
        }
    }
    operators
});

/// The operators that a spec has declared. Every query falls back on the toolkit's.
#[derive(Clone, Debug, Default)]
pub struct Operators {
    words: FxHashMap<EcoString, Position>,
    /// By their words, with spaces between.
    templates: FxHashMap<EcoString, Operator>,
    /// The words made of several symbols, such as `++`, longest first.
    symbols: Vec<EcoString>,
}

#[derive(Clone, Debug)]
pub struct Operator {
    pub name: EcoString,
    /// Words, `_` and `,,`.
    pub parts: Vec<EcoString>,
    pub role: Role,
    pub binding: Binding,
}

/// How an infix function or generic symbol associates, and at which precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    Left(u32),
    Right(u32),
    Unstated,
}

/// The place of a word in its template.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    Infix,
    Prefix,
    Postfix,
    /// The first of several words, at the start of the template.
    Open,
    /// The first of several words, after an operand.
    OpenAfter,
    Middle,
    /// The last of several words, at the end of the template.
    Close,
    /// The last of several words, before an operand.
    CloseBefore,
}

impl Operators {
    /// Adds an operator, unless it is the toolkit's own.
    pub fn declare(&mut self, operator: Operator) {
        let is_toolkit = |known: &Operator| known.name == operator.name && known.role == operator.role;
        let is_new_binding = operator.binding != Binding::Unstated;
        if is_new_binding || !BUILT_IN.templates.values().any(is_toolkit) {
            self.insert(operator);
        }
    }

    pub fn is_declared(&self, word: &str) -> bool {
        self.words.contains_key(word)
    }

    /// The place of a word, which may be decorated, in the operator that it belongs to.
    pub fn position(&self, word: &str) -> Option<Position> {
        undecorations(word)
            .find_map(|word| self.words.get(word).or_else(|| BUILT_IN.words.get(word)).copied())
    }

    /// The operator that has these words, with spaces between. The last may be decorated.
    pub fn find(&self, words: &str) -> Option<&Operator> {
        undecorations(words).find_map(|key| self.templates.get(key).or_else(|| BUILT_IN.templates.get(key)))
    }

    pub fn symbols(&self) -> &[EcoString] {
        &self.symbols
    }

    /// The spec's own operators, in the order of their names.
    pub fn declared(&self) -> impl Iterator<Item = &Operator> {
        self.templates.values().sorted_by_key(|operator| &operator.name)
    }

    fn insert(&mut self, operator: Operator) {
        let words = operator.words().collect_vec();
        let is_open = |end: Option<&EcoString>| end.is_some_and(|part| is_slot(part));
        let (left, right) = (is_open(operator.parts.first()), is_open(operator.parts.last()));
        for (index, &word) in words.iter().enumerate() {
            let position = match (index == 0, index + 1 == words.len()) {
                (true, true) if left && right => Position::Infix,
                (true, true) if left => Position::Postfix,
                (true, true) => Position::Prefix,
                (true, false) if left => Position::OpenAfter,
                (true, false) => Position::Open,
                (false, false) => Position::Middle,
                (false, true) if right => Position::CloseBefore,
                (false, true) => Position::Close,
            };
            let is_new = self.words.insert(word.into(), position).is_none();
            if is_new && word.chars().count() > 1 && !word.starts_with(char::is_alphanumeric) {
                self.symbols
                    .insert(self.symbols.partition_point(|other| other.len() > word.len()), word.into());
            }
        }
        self.templates.insert(words.join(" ").into(), operator);
    }
}

impl Operator {
    pub fn new(parts: Vec<EcoString>, role: Role, binding: Binding) -> Operator {
        Operator { name: template_name(parts.iter().map(EcoString::as_str)), parts, role, binding }
    }

    /// The operator whose template is `shape` with `word` in place of `w`.
    pub fn shaped(shape: &str, word: &str, role: Role, binding: Binding) -> Operator {
        let parts = shape.split(' ').map(|part| if part == "w" { word } else { part }.into());
        Operator::new(parts.collect(), role, binding)
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().map(EcoString::as_str).filter(|part| !is_slot(part))
    }

    /// The operator's name when its words are written as `words`, strokes and all.
    pub fn name_with<'a>(&'a self, mut words: impl Iterator<Item = &'a str>) -> EcoString {
        template_name(
            self.parts.iter().filter_map(|part| if is_slot(part) { Some(&**part) } else { words.next() }),
        )
    }
}

/// The operator's template paragraph.
impl fmt::Display for Operator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let role = match self.role {
            Role::Function => "function",
            Role::Relation => "relation",
            Role::Generic => "generic",
        };
        let template = self.parts.join(" ");
        match self.binding {
            Binding::Left(precedence) => write!(f, "{role} {precedence} leftassoc ({template})"),
            Binding::Right(precedence) => write!(f, "{role} {precedence} rightassoc ({template})"),
            Binding::Unstated => write!(f, "{role} ({template})"),
        }
    }
}

/// The name that the tree gives to the operator with these parts.
pub fn template_name<'a>(parts: impl Iterator<Item = &'a str>) -> EcoString {
    let mut name = EcoString::new();
    for part in parts {
        name.push_str(if name.is_empty() { "" } else { " " });
        name.push_str(part);
    }
    match name.trim_end_matches(is_stroke) {
        // ISO Z makes prefix operators of these two functions.
        "# _" | "succ _" => name.trim_end_matches(" _").into(),
        "_ ⋆" => name.replace(STAR, "*"),
        _ if name.starts_with(NEGATE) => name.replace(NEGATE, "-"),
        _ => name,
    }
}

pub fn is_slot(part: &str) -> bool {
    matches!(part, "_" | ",,")
}

/// The word as it is, with all its strokes but one dropped (`seq₁'`), and with none.
fn undecorations(word: &str) -> impl Iterator<Item = &str> {
    let bare = word.trim_end_matches(is_stroke);
    let first =
        word[bare.len()..].chars().next().map(|stroke| [&word[..bare.len() + stroke.len_utf8()], bare]);
    std::iter::once(word).chain(first.into_iter().flatten())
}
