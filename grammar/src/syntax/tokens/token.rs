//! The tokens of Z, and how they pair up.

use ecow::EcoString;

use crate::source::Span;
use crate::syntax::ast::{Binder, Connective, Ident};
use crate::syntax::operators::Position;

#[derive(Clone, Debug)]
pub struct Token {
    pub class: Class,
    /// The token in Unicode; for [`Class::Invalid`], what is wrong.
    pub text: EcoString,
    pub span: Span,
    /// Whether a line of the file starts here, be it a line of Z or not.
    pub starts_line: bool,
    /// Whether this is a word in plain letters, so that `id` may be a variable and not `\id`.
    pub bare: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Name,
    /// A name in the list before a `:`.
    Declared,
    Number,
    Text,
    Truth,
    /// Strokes that touch no word.
    Strokes,
    /// `_` or `,,` in an operator's name.
    Slot,
    /// A word of an operator template.
    Word(Position),
    Infix(Infix),
    Not,
    Pre,
    Theta,
    Hide,
    Binder(Binder),
    If,
    Then,
    Else,
    Left(Bracket),
    Right(Bracket),
    Spot,
    Bar,
    Colon,
    Comma,
    Semicolon,
    /// The end of a line of Z.
    Break,
    Dot,
    Slash,
    /// `==`.
    Equals,
    /// `:=`, of Z/EVES.
    Becomes,
    /// `≙`.
    Defs,
    /// `::=`.
    Free,
    Ampersand,
    Turnstile,
    Invalid,
    /// Tells the parser what to read.
    Goal(Goal),
}

/// The infix symbols that belong to the language, not to the toolkit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Infix {
    Connective(Connective),
    Equal,
    Member,
    Cross,
    /// `\inrel{R}`.
    Underlined,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bracket {
    Round,
    Square,
    Curly,
    Sequence,
    Bag,
    Binding,
    Data,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    Paragraph,
    Declaration,
    Term,
}

impl Token {
    pub fn new(class: Class, text: impl Into<EcoString>, span: Span) -> Token {
        Token { class, text: text.into(), span, starts_line: false, bare: false }
    }

    pub fn ident(&self) -> Ident {
        Ident { text: self.text.clone(), span: self.span }
    }

    pub fn is_name(&self, text: &str) -> bool {
        self.class == Class::Name && self.text == text
    }
}

impl Class {
    pub fn starts_term(self) -> bool {
        use Class::*;
        match self {
            Name | Declared | Number | Text | Truth | Not | Pre | Theta | Binder(_) | If | Invalid => true,
            Left(bracket) => bracket != Bracket::Data,
            _ => matches!(self, Word(Position::Prefix | Position::Open)),
        }
    }

    pub fn ends_term(self) -> bool {
        use Class::*;
        matches!(self, Name | Number | Text | Truth | Strokes | Right(_) | Invalid)
            || matches!(self, Word(Position::Postfix | Position::Close))
    }

    pub fn is_separator(self) -> bool {
        matches!(self, Class::Break | Class::Semicolon)
    }

    /// The kind of pair that this opens, as the class that closes it.
    pub fn closer(self) -> Option<Class> {
        match self {
            Class::Left(bracket) => Some(Class::Right(bracket)),
            Class::Binder(_) => Some(Class::Spot),
            Class::If => Some(Class::Else),
            Class::Word(Position::Open | Position::OpenAfter) => Some(Class::Word(Position::Close)),
            _ => None,
        }
    }
}

/// For each token that opens or closes a pair (brackets, `∀ … •`, `if … else`), where the other is.
pub fn partners(tokens: &[Token]) -> Vec<Option<usize>> {
    /// How many unclosed pairs a bracket may close over.
    const REACH: usize = 8;
    let mut partners = vec![None; tokens.len()];
    let mut open: Vec<(usize, Class)> = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        let (class, reach) = match token.class {
            Class::Word(Position::Close | Position::CloseBefore) => (Class::Word(Position::Close), 1),
            Class::Spot | Class::Else => (token.class, 1),
            Class::Right(_) => (token.class, REACH),
            other => {
                open.extend(other.closer().map(|closer| (index, closer)));
                continue;
            }
        };
        if let Some(depth) = open.iter().rev().take(reach).position(|&(_, closer)| closer == class) {
            let opener = open[open.len() - 1 - depth].0;
            open.truncate(open.len() - 1 - depth);
            (partners[opener], partners[index]) = (Some(index), Some(opener));
        }
    }
    partners
}

/// The positions of the tokens that are inside no pair.
pub fn outermost(tokens: &[Token]) -> impl Iterator<Item = usize> + use<> {
    let partners = partners(tokens);
    let end = tokens.len();
    let next =
        move |&index: &usize| Some(partners.get(index)?.map_or(index, |partner| partner.max(index)) + 1);
    std::iter::successors(Some(0), next).take_while(move |&index| index < end)
}

/// The span from the first token to the last.
pub fn extent(tokens: &[Token]) -> Span {
    tokens.first().zip(tokens.last()).map_or_else(Span::default, |(first, last)| first.span.to(last.span))
}
