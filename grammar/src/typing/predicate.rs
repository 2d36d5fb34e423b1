//! The checking of predicates.

use super::context::{Context, explained, spelling};
use super::environment::BOOLEAN;
use super::ty::Ty;
use super::typed::{Expr, ExprKind, Schema};
use crate::core::{Op, Type};
use crate::source::Span;
use crate::syntax::ast::{Binder, Connective, Ident, Kind, Role, Term};

impl Context<'_> {
    pub fn predicate(&mut self, term: &Term) -> Expr {
        let kind = self.nested(|context| context.predicate_here(term));
        Expr { kind, ty: Ty::BOOL, span: term.span }
    }

    fn predicate_here(&mut self, term: &Term) -> ExprKind {
        match &term.kind {
            Kind::Truth(truth) => ExprKind::Op(if *truth { Op::And } else { Op::Or }, Vec::new()),
            Kind::Bracketed(inner) => self.predicate(inner).kind,
            Kind::Not(operand) => ExprKind::Op(Op::Not, vec![self.predicate(operand)]),
            Kind::Connect(connective, operands) if let Some(op) = logical(*connective) => {
                ExprKind::Op(op, operands.iter().map(|operand| self.predicate(operand)).collect())
            }
            Kind::If(condition, then, otherwise) => {
                ExprKind::Op(Op::If, [condition, then, otherwise].map(|part| self.predicate(part)).into())
            }
            Kind::Bind(
                binder @ (Binder::Forall | Binder::Exists | Binder::ExistsOne | Binder::Let),
                text,
                Some(body),
            ) => {
                let (text, _) = self.text(text);
                let body = self.scoped(&text.signature, |context| context.predicate(body));
                ExprKind::Bind(*binder, Box::new(text), Box::new(body))
            }
            Kind::Equal(left, right) => self.equation(left, right),
            Kind::Member(element, set) => self.membership(element, set),
            Kind::Operator { name, role: Role::Relation, operands } => {
                self.relation(name, operands, term.span)
            }
            Kind::Name(name, _) if self.is_printers_word(name, "undefined") => {
                ExprKind::Op(Op::Undefined, Vec::new())
            }
            Kind::Apply(word, operand) if self.is_word(word, "holds") => {
                ExprKind::Op(Op::Holds, vec![self.predicate(operand)])
            }
            Kind::Apply(word, operand) if self.is_word(word, "defined") => {
                let value = self.expression(operand);
                ExprKind::Op(Op::Holds, vec![Expr::op(Op::Eq, [value.clone(), value], Ty::BOOL, term.span)])
            }
            _ if self.is_schema(term) => {
                let schema = self.schema(term);
                self.satisfaction(schema)
            }
            _ => self.value_as_predicate(term),
        }
    }

    /// Whether a lone term is a predicate rather than an expression.
    pub fn is_predicate(&self, term: &Term) -> bool {
        match &term.kind {
            Kind::Bracketed(inner) | Kind::Bind(Binder::Let, _, Some(inner)) => self.is_predicate(inner),
            Kind::If(_, then, otherwise) => self.is_predicate(then) || self.is_predicate(otherwise),
            Kind::Connect(connective, _) => logical(*connective).is_some(),
            Kind::Operator { role, .. } => *role == Role::Relation,
            Kind::Bind(binder, ..) => matches!(binder, Binder::Forall | Binder::Exists | Binder::ExistsOne),
            Kind::Apply(word, _) => self.is_word(word, "holds") || self.is_word(word, "defined"),
            Kind::Truth(_) | Kind::Not(_) | Kind::Equal(..) | Kind::Member(..) => true,
            _ => false,
        }
    }

    fn is_word(&self, term: &Term, word: &str) -> bool {
        matches!(&term.kind, Kind::Name(name, _) if self.is_printers_word(name, word))
    }

    fn equation(&mut self, left: &Term, right: &Term) -> ExprKind {
        let (left, right) = (self.expression(left), self.expression(right));
        if !left.ty.unify(&right.ty) {
            let found = format!("expected `{}`, found `{}`", left.ty, right.ty);
            let error = explained(right.span, "the two sides of `=` differ in type", found);
            self.report(error.label(left.span, format!("this has type `{}`", left.ty)));
        }
        ExprKind::Op(Op::Eq, vec![left, right])
    }

    fn membership(&mut self, element: &Term, set: &Term) -> ExprKind {
        let (element, set) = (self.expression(element), self.expression(set));
        let expected = self.element(&set, "the right operand of `∈`");
        self.expect(&element, &expected, || "the left operand of `∈` has the wrong type".into());
        ExprKind::Op(Op::In, vec![element, set])
    }

    fn relation(&mut self, name: &Ident, operands: &[Term], span: Span) -> ExprKind {
        let relation = self.value_of(name, &[], name.span);
        let argument = Expr::tuple(self.expressions(operands), span);
        let parameter = match relation.ty.element() {
            Some(element) => element.clone(),
            None => self.element(&relation, &format!("the relation `{}`", spelling(&name.text))),
        };
        self.expect_argument(&argument, &parameter, Some(&name.text));
        ExprKind::Op(Op::In, vec![argument, relation])
    }

    /// A truth value, or a set of bindings, where a predicate is expected.
    fn value_as_predicate(&mut self, term: &Term) -> ExprKind {
        let value = self.expression(term);
        match value.ty.resolved() {
            Ty::Basic(Type::Free(name)) if name == BOOLEAN => {
                let truth = Expr::op(Op::Construct(1), [], value.ty.clone(), term.span);
                ExprKind::Op(Op::Eq, vec![value, truth])
            }
            ty if matches!(ty.element().unwrap_or(ty), Ty::Unknown(_) | Ty::Error)
                || matches!(ty.element(), Some(Ty::Record(_))) =>
            {
                let schema = self.as_schema(value);
                self.satisfaction(schema)
            }
            ty => {
                let found = format!("this is an expression of type `{ty}`");
                self.fail(explained(term.span, "expected a predicate", found)).kind
            }
        }
    }

    fn satisfaction(&mut self, schema: Schema) -> ExprKind {
        let values = self.components(&schema.signature, "", schema.span);
        for ((name, value), ty) in values.iter().zip(schema.signature.components.values()) {
            self.expect(value, ty, || format!("`{name}` has another type here than in this schema"));
        }
        ExprKind::Satisfies(Box::new(schema), values.into_iter().map(|(_, value)| value).collect())
    }
}

/// The operator for a connective that joins predicates as well as schemas.
pub fn logical(connective: Connective) -> Option<Op> {
    match connective {
        Connective::Lines | Connective::And => Some(Op::And),
        Connective::Or => Some(Op::Or),
        Connective::Implies => Some(Op::Implies),
        Connective::Iff => Some(Op::Iff),
        Connective::Compose | Connective::Pipe | Connective::Project => None,
    }
}
