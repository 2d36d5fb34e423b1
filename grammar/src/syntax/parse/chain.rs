//! The pieces of a chain of operators and operands, and how tightly each binds.

use ecow::EcoString;

use crate::source::Span;
use crate::syntax::ast::{Binder, Connective, Declaration, Ident, Kind, Role, SchemaText, Term};
use crate::syntax::operators::{Binding, PRODUCT};
use crate::syntax::tokens::{Class, Infix, MAX_PRECEDENCE, Token};

pub enum Piece {
    Operand(Term),
    Not(Span),
    Pre(Span),
    Theta(Span),
    /// `∀ text •` and the like.
    Binder(Span, Binder, SchemaText),
    /// `if condition then term else`.
    If(Span, Box<(Term, Term)>),
    Prefix(Usage),
    Infix(Usage),
    Postfix(Usage),
    Symbol(Infix, Ident),
    /// A suffix, and the offset of its end.
    Suffix(Suffix, u32),
}

pub enum Suffix {
    Select(Ident),
    Project(u32),
    Decorate(EcoString),
    Instantiate(Vec<Term>),
    Rename(Vec<(Ident, Ident)>),
    /// `S[x := e]`, of Z/EVES.
    Replace(Vec<Declaration>),
    Hide(Vec<Ident>),
}

/// An operator where it is used, with the operands that lie between its words.
pub struct Usage {
    pub name: Ident,
    pub role: Role,
    pub binding: Binding,
    pub inner: Vec<Term>,
}

/// How tightly something binds. Spivey's schema operators take levels 1 to 4, and ISO's 11 to 14.
pub type Level = u32;

pub const LOOSEST: Level = 0;
pub const NOT: Level = 9;
pub const RELATION: Level = 10;
pub const EXPRESSION: Level = 11;
pub const PRE: Level = 15;
/// The level of an infix function of precedence 0.
pub const FUNCTION: Level = 16;
/// The level of an infix function that was given no precedence. It mixes with no other function.
pub const UNSTATED: Level = FUNCTION + PRODUCT + 1;
pub const PREFIX: Level = FUNCTION + MAX_PRECEDENCE + 1;
pub const APPLICATION: Level = PREFIX + 1;
pub const POSTFIX: Level = APPLICATION + 1;

impl Piece {
    pub fn binder(token: &Token, text: SchemaText) -> Piece {
        let Class::Binder(binder) = token.class else { unreachable!("the grammar passes a binder") };
        Piece::Binder(token.span, binder, text)
    }

    pub fn symbol(token: Token) -> Piece {
        let Class::Infix(symbol) = token.class else { unreachable!("the grammar passes a symbol") };
        Piece::Symbol(symbol, token.ident())
    }

    /// How tightly the piece binds the term on its left.
    pub fn level(&self, spivey: bool) -> Level {
        let by_dialect = |in_spivey, in_iso| if spivey { in_spivey } else { in_iso };
        match self {
            Piece::Symbol(Infix::Connective(connective), _) => match connective {
                Connective::Pipe => by_dialect(1, 12),
                Connective::Compose => by_dialect(2, 11),
                Connective::Project => by_dialect(4, 14),
                Connective::Iff => 5,
                Connective::Implies => 6,
                Connective::Or => 7,
                Connective::And | Connective::Lines => 8,
            },
            Piece::Suffix(Suffix::Hide(_), _) => by_dialect(3, 13),
            Piece::Symbol(Infix::Cross, _) => FUNCTION + PRODUCT,
            Piece::Symbol(..) => RELATION,
            Piece::Infix(usage) | Piece::Postfix(usage) if usage.role == Role::Relation => RELATION,
            Piece::Infix(usage) => match usage.binding {
                Binding::Left(precedence) | Binding::Right(precedence) => FUNCTION + precedence,
                Binding::Unstated => UNSTATED,
            },
            Piece::Postfix(usage) if usage.name.text == "_ ⦇ _ ⦈" => PREFIX,
            Piece::Postfix(_) | Piece::Suffix(..) => POSTFIX,
            _ => APPLICATION,
        }
    }

    pub fn is_relation(&self) -> bool {
        self.level(false) == RELATION
    }
}

impl Usage {
    pub fn apply(self, left: Option<Term>, right: Option<Term>) -> Kind {
        let operands = left.into_iter().chain(self.inner).chain(right).collect();
        Kind::Operator { name: self.name, role: self.role, operands }
    }
}

/// Whether Spivey's ranking of the schema operators and ISO's would bracket the chain differently.
pub fn depends_on_dialect(pieces: &[Piece]) -> bool {
    pieces.split(|piece| matches!(piece, Piece::Binder(..))).any(|pieces| {
        let (mut logical, mut negated, mut composed, mut piped, mut projected) =
            (false, false, false, false, false);
        pieces.iter().any(|piece| {
            match piece {
                Piece::Not(_) => {
                    negated = true;
                    return false;
                }
                Piece::Suffix(Suffix::Hide(_), _) => return logical || negated,
                Piece::Symbol(Infix::Connective(Connective::Compose), _) => composed = true,
                Piece::Symbol(Infix::Connective(Connective::Pipe), _) => piped = true,
                Piece::Symbol(Infix::Connective(Connective::Project), _) => projected = true,
                Piece::Symbol(Infix::Connective(_), _) => logical = true,
                _ => return false,
            }
            (logical || negated) && (composed || piped || projected) || composed && piped
        })
    })
}
