//! The typed tree: names resolved, generic parameters explicit, and schemas told from expressions.

use dashu_int::IBig;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::ty::Ty;
use crate::core::{Name, Op};
use crate::source::Span;
use crate::syntax::ast::Binder;

/// A global definition's place in the [`Environment`](super::Environment).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Id(pub usize);

/// An expression or a predicate.
#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Ty,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    /// A variable or a formal parameter.
    Local(Name),
    /// A global name, with a set for each of its formal parameters.
    Global(Id, Vec<Expr>),
    Number(IBig),
    Text(Name),
    Op(Op, Vec<Expr>),
    /// The body of a λ is the pair of its argument and its result.
    Bind(Binder, Box<Text>, Box<Expr>),
    /// A schema as a set.
    Bindings(Box<Schema>),
    /// A schema as a predicate, with a value for each component.
    Satisfies(Box<Schema>, Vec<Expr>),
}

/// Declarations and the predicate that constrains them.
#[derive(Clone, Debug)]
pub struct Text {
    pub signature: Signature,
    pub declarations: Vec<Declaration>,
    pub predicate: Option<Expr>,
}

#[derive(Clone, Debug)]
pub enum Declaration {
    Variables(Vec<(Name, Span)>, Expr),
    Equal(Name, Span, Expr),
    Include(Schema),
}

#[derive(Clone, Debug)]
pub struct Schema {
    pub kind: SchemaKind,
    pub signature: Signature,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum SchemaKind {
    Named(Id, Vec<Expr>),
    /// Any set of bindings.
    Set(Box<Expr>),
    Text(Box<Text>),
    /// The new name of each of the operand's components. Decoration is a renaming.
    Rename(Box<Schema>, Vec<Name>),
    /// The default ΔS or, if `unchanged`, the default ΞS.
    Change {
        name: Name,
        state: Box<Schema>,
        unchanged: bool,
    },
    Connect(Op, Vec<Schema>),
    /// Hides the operand's components that this schema lacks.
    Hide(Box<Schema>),
    Quantify(Binder, Box<Text>, Box<Schema>),
}

#[derive(Clone, Debug, Default)]
pub struct Signature {
    /// In order of first declaration.
    pub components: IndexMap<Name, Ty, FxBuildHasher>,
    /// Whether an error may have hidden more components.
    pub incomplete: bool,
}

impl Signature {
    /// The type of the schema as a set.
    pub fn set_type(&self) -> Ty {
        if self.incomplete { Ty::Error } else { Ty::set(Ty::record(self.components.clone())) }
    }

    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.components.keys()
    }

    pub fn has(&self, name: &str) -> bool {
        self.components.contains_key(name)
    }
}

impl FromIterator<(Name, Ty)> for Signature {
    fn from_iter<I: IntoIterator<Item = (Name, Ty)>>(components: I) -> Signature {
        Signature { components: components.into_iter().collect(), incomplete: false }
    }
}

impl Expr {
    pub fn op(op: Op, args: impl IntoIterator<Item = Expr>, ty: Ty, span: Span) -> Expr {
        Expr { kind: ExprKind::Op(op, args.into_iter().collect()), ty, span }
    }

    pub fn error(span: Span) -> Expr {
        Expr::op(Op::Undefined, [], Ty::Error, span)
    }

    pub fn carrier(element: Ty, span: Span) -> Expr {
        Expr::op(Op::Carrier, [], Ty::set(element), span)
    }

    /// The tuple of two or more parts, the only part, or else the empty binding.
    pub fn tuple(mut parts: Vec<Expr>, span: Span) -> Expr {
        let ty = match parts.len() {
            0 => Ty::record([]),
            1 => return parts.remove(0),
            _ => Ty::Tuple(parts.iter().map(|part| part.ty.clone()).collect()),
        };
        Expr::op(Op::Tuple, parts, ty, span)
    }

    pub fn record(mut fields: Vec<(Name, Expr)>, span: Span) -> Expr {
        fields.sort_by(|a, b| a.0.cmp(&b.0));
        let ty = Ty::record(fields.iter().map(|(name, value)| (name.clone(), value.ty.clone())));
        Expr::op(Op::Tuple, fields.into_iter().map(|(_, value)| value), ty, span)
    }

    /// The operands that this argument stands for: a tuple's parts, or else itself.
    pub fn operands(&self) -> &[Expr] {
        match (&self.kind, self.ty.resolved()) {
            (ExprKind::Op(Op::Tuple, parts), Ty::Tuple(_)) => parts,
            _ => std::slice::from_ref(self),
        }
    }
}

impl Schema {
    pub fn error(span: Span) -> Schema {
        let signature = Signature { incomplete: true, ..Signature::default() };
        Schema { kind: SchemaKind::Set(Box::new(Expr::error(span))), signature, span }
    }

    /// The schema as a set.
    pub fn bindings(self) -> Expr {
        Expr { ty: self.signature.set_type(), span: self.span, kind: ExprKind::Bindings(Box::new(self)) }
    }

    pub fn decorated(self, strokes: &str, span: Span) -> Schema {
        let components = self.signature.components.iter();
        let mut signature: Signature =
            components.map(|(name, ty)| (name.clone() + strokes, ty.clone())).collect();
        signature.incomplete = self.signature.incomplete;
        let names = signature.names().cloned().collect();
        Schema { kind: SchemaKind::Rename(Box::new(self), names), signature, span }
    }

    pub fn hiding(self, hidden: impl Fn(&Name) -> bool, span: Span) -> Schema {
        let mut signature = self.signature.clone();
        signature.components.retain(|name, _| !hidden(name));
        Schema { kind: SchemaKind::Hide(Box::new(self)), signature, span }
    }
}
