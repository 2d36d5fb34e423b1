//! The syntax tree of Spivey's and ISO Z, free of markup.
//!
//! Predicates, expressions and schema expressions are all [`Term`]s: types tell them apart.

use dashu_int::IBig;
use ecow::EcoString;

use crate::source::Span;

/// The deepest that the terms of a line may nest. Whatever walks a tree may recurse about this far.
pub const MAX_DEPTH: usize = 200;

/// A name with its strokes (`'`, `?`, `!`, `₀` to `₉`), the same in every markup: `x'`, `x₁`, `ΔS`,
/// `max_size`, `ℕ₁`, `dom`. An operator is named by its template, with single spaces: `_ ∪ _`,
/// `ℙ _`, `- _`, `_ ∼`, `_ ⦇ _ ⦈`, `⟨ ,, ⟩`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ident {
    pub text: EcoString,
    pub span: Span,
}

/// Whether a character decorates the word before it.
pub fn is_stroke(c: char) -> bool {
    matches!(c, '\'' | '?' | '!' | '₀'..='₉')
}

/// The stroke that is a digit's subscript.
pub fn subscript(digit: char) -> Option<char> {
    char::from_u32('₀' as u32 + digit.to_digit(10)?)
}

#[derive(Clone, Debug)]
pub struct Paragraph {
    pub kind: ParagraphKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ParagraphKind {
    /// `section name parents …`. The parents' paragraphs, unless built in, come earlier in the list.
    Section { name: Ident, parents: Vec<Ident> },
    /// `[A, B]`.
    Given(Vec<Ident>),
    /// `T ::= a | b ⟪ e ⟫`, or several joined by `&`.
    FreeTypes(Vec<FreeType>),
    /// An axiomatic box, or a generic one if it has formals.
    Axiomatic { formals: Vec<Ident>, text: SchemaText },
    /// `name[formals] == body`, `X op Y == body`, or a schema, whose box is a [`Kind::Schema`] body.
    Definition { name: Ident, formals: Vec<Ident>, body: Term, form: DefinitionForm },
    /// A predicate that stands alone, as an axiom.
    Constraint(Term),
    /// `[formals] ⊢? predicate`, or a theorem environment.
    Conjecture { formals: Vec<Ident>, predicate: Term },
    /// A paragraph with a syntax error, already reported, and the names that it seems to declare.
    Error { names: Vec<Ident> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DefinitionForm {
    /// A schema box.
    Box,
    /// `≙`, which defines a schema.
    Defs,
    /// `==`, which defines anything.
    Equals,
}

#[derive(Clone, Debug)]
pub struct FreeType {
    pub name: Ident,
    pub branches: Vec<Branch>,
}

#[derive(Clone, Debug)]
pub struct Branch {
    pub name: Ident,
    pub argument: Option<Term>,
}

/// `declarations | predicate`. Either part may be absent.
#[derive(Clone, Debug, Default)]
pub struct SchemaText {
    pub declarations: Vec<Declaration>,
    pub predicate: Option<Box<Term>>,
}

#[derive(Clone, Debug)]
pub enum Declaration {
    /// `a, b : set`.
    Variables { names: Vec<Ident>, set: Term },
    /// `a == value`.
    Equal { name: Ident, value: Term },
    /// An included schema. A [`Kind::Error`] here may have declared anything.
    Include(Term),
}

#[derive(Clone, Debug)]
pub struct Term {
    pub kind: Kind,
    pub span: Span,
    depth: u16,
}

#[derive(Clone, Debug)]
pub enum Kind {
    /// A variable, a schema (`S'`, `ΔS`) or an operator by itself (`(_ + _)`), with its actual
    /// parameters if it has any. Which final strokes decorate a schema depends on what is declared.
    Name(Ident, Vec<Term>),
    Number(IBig),
    /// A quoted string, without the quotes.
    Text(EcoString),
    Truth(bool),

    /// An operator applied to its operands in order. A `,,` operand is a [`Kind::List`].
    /// A chain `a < b ≤ c` is a [`Connective::And`] of relations. `a \inrel{R} b` is `(a, b) ∈ R`.
    Operator {
        name: Ident,
        role: Role,
        operands: Vec<Term>,
    },
    /// The operand for a template's `,,`: the sequence of these elements.
    List(Vec<Term>),
    Equal(Box<Term>, Box<Term>),
    Member(Box<Term>, Box<Term>),
    /// `f x`.
    Apply(Box<Term>, Box<Term>),
    /// `A × B × C`.
    Product(Vec<Term>),
    /// `(a, b)`, of two or more.
    Tuple(Vec<Term>),
    /// `{a, b}`. With one element that is a schema's name, unbracketed, Spivey reads a comprehension.
    Set(Vec<Term>),
    /// `⟨a, b⟩`.
    Sequence(Vec<Term>),
    /// `⟦a, b⟧`.
    Bag(Vec<Term>),
    /// `⦉ a == 1, b == 2 ⦊`.
    Binding(Vec<(Ident, Term)>),
    /// `binding.name`.
    Select(Box<Term>, Ident),
    /// `tuple.1`, counted from 1.
    Project(Box<Term>, u32),
    /// `θ S'`. The strokes stay in the operand, a [`Kind::Name`] or a [`Kind::Decorate`].
    Theta(Box<Term>),
    If(Box<Term>, Box<Term>, Box<Term>),
    /// Only `{ … }` and `μ` can lack a body. The declarations of a `let` are [`Declaration::Equal`].
    Bind(Binder, SchemaText, Option<Box<Term>>),
    /// `(term)`.
    Bracketed(Box<Term>),

    Not(Box<Term>),
    /// Two operands, or more for `And`, `Or` and `Lines`.
    Connect(Connective, Vec<Term>),
    /// `[ declarations | predicate ]`.
    Schema(SchemaText),
    /// `(S)'`, `S[X]'` or `S '`: strokes that do not touch a name.
    Decorate(Box<Term>, EcoString),
    /// `S[new/old, …]`, as pairs of new and old.
    Rename(Box<Term>, Vec<(Ident, Ident)>),
    /// `S ⧹ (a, b)`.
    Hide(Box<Term>, Vec<Ident>),
    Pre(Box<Term>),

    /// A syntax error, already reported.
    Error,
}

/// What applying an operator means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// `a op b` is `(_ op _)(a, b)`.
    Function,
    /// `a op b` is `(a, b) ∈ (_ op _)`.
    Relation,
    /// `a op b` is `(_ op _)[a, b]`.
    Generic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binder {
    Forall,
    Exists,
    ExistsOne,
    Lambda,
    Mu,
    Let,
    Comprehension,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Connective {
    /// Predicates on separate lines, or with `;` between them.
    Lines,
    And,
    Or,
    Implies,
    Iff,
    /// Schema composition, `⨟`.
    Compose,
    /// `≫`.
    Pipe,
    /// Schema projection, `⨡`.
    Project,
}

impl Term {
    pub fn new(kind: Kind, span: Span) -> Term {
        let mut deepest = 0;
        kind.for_each_child(&mut |child| deepest = child.depth.max(deepest));
        Term { kind, span, depth: deepest.saturating_add(1) }
    }

    /// The name that this term is, if it is no more than one.
    pub fn plain_name(&self) -> Option<Ident> {
        match &self.kind {
            Kind::Name(name, actuals) if actuals.is_empty() => Some(name.clone()),
            _ => None,
        }
    }

    /// The length of the longest path from this term to a leaf.
    pub fn depth(&self) -> usize {
        self.depth.into()
    }

    /// The number of terms in this one, itself included.
    pub fn size(&self) -> usize {
        let mut size = 1;
        self.kind.for_each_child(&mut |child| size += child.size());
        size
    }
}

impl Kind {
    /// Visits the terms directly within this one, in the order written.
    pub fn for_each_child<'a>(&'a self, visit: &mut dyn FnMut(&'a Term)) {
        use Kind::*;
        match self {
            Number(_) | Text(_) | Truth(_) | Error => {}
            Name(_, terms) | Operator { operands: terms, .. } | Connect(_, terms) | List(terms) => {
                terms.iter().for_each(visit)
            }
            Product(terms) | Tuple(terms) | Set(terms) | Sequence(terms) | Bag(terms) => {
                terms.iter().for_each(visit)
            }
            Equal(a, b) | Member(a, b) | Apply(a, b) => [a, b].into_iter().for_each(|term| visit(term)),
            If(a, b, c) => [a, b, c].into_iter().for_each(|term| visit(term)),
            Select(term, _) | Project(term, _) | Decorate(term, _) | Rename(term, _) | Hide(term, _) => {
                visit(term)
            }
            Theta(term) | Bracketed(term) | Not(term) | Pre(term) => visit(term),
            Binding(fields) => fields.iter().for_each(|(_, value)| visit(value)),
            Schema(text) => text.terms().for_each(visit),
            Bind(_, text, body) => text.terms().chain(body.as_deref()).for_each(visit),
        }
    }
}

impl SchemaText {
    /// The terms of the declarations, then the predicate.
    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        let declared = self.declarations.iter().map(|declaration| match declaration {
            Declaration::Variables { set: term, .. }
            | Declaration::Equal { value: term, .. }
            | Declaration::Include(term) => term,
        });
        declared.chain(self.predicate.as_deref())
    }
}
