//! Claims about predicates. A predicate has three truth values, and a claim about it has two.

use zoracle_grammar::core::{Binder, Kind, Op, Scope, Term};

/// The claim that `term` is `truth`, or with `lax` that it is `truth` or undefined.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Literal {
    pub term: Term,
    pub truth: bool,
    pub lax: bool,
}

/// Where a formula stands in the one that the solver must satisfy.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Polarity {
    Positive,
    Negative,
    Both,
}

/// A literal, taken apart at its root.
pub(super) enum Structure<'a> {
    All(Vec<Literal>),
    Any(Vec<Literal>),
    /// The literal holds for some values of the scope's variables.
    Some(&'a Scope, Vec<Literal>),
    Other,
}

impl Literal {
    pub fn is_true(term: &Term) -> Literal {
        Literal { term: term.clone(), truth: true, lax: false }
    }

    /// The same claim about another predicate.
    pub fn about(&self, term: &Term) -> Literal {
        Literal { term: term.clone(), truth: self.truth, lax: self.lax && !term.is_total() }
    }

    /// The same claim about the negation of another predicate.
    pub fn against(&self, term: &Term) -> Literal {
        Literal { truth: !self.truth, ..self.about(term) }
    }

    /// The literal that holds exactly where this one does not.
    pub fn denied(&self) -> Literal {
        Literal { term: self.term.clone(), truth: !self.truth, lax: !self.lax && !self.term.is_total() }
    }

    pub fn structure(&self) -> Structure<'_> {
        let junction =
            |all: bool, parts| if all == self.truth { Structure::All(parts) } else { Structure::Any(parts) };
        match self.term.kind() {
            Kind::Op(op @ (Op::And | Op::Or), args) => {
                junction(*op == Op::And, args.iter().map(|arg| self.about(arg)).collect())
            }
            Kind::Op(Op::Implies, args) => {
                junction(false, vec![self.against(&args[0]), self.about(&args[1])])
            }
            Kind::Op(Op::Not, args) => Structure::All(vec![self.against(&args[0])]),
            Kind::Op(Op::Holds, args) => {
                let holds = Literal::is_true(&args[0]);
                Structure::All(vec![if self.truth { holds } else { holds.denied() }])
            }
            Kind::Op(Op::If, args) if !self.lax || args[0].is_total() => {
                let (condition, branch) =
                    (&args[0], |term: &Term| if self.truth { term.clone() } else { term.negated() });
                let cases = [[condition.clone(), branch(&args[1])], [condition.negated(), branch(&args[2])]];
                let claim = Literal { truth: true, ..self.clone() };
                Structure::Any(cases.map(|case| claim.about(&Term::and(case))).into())
            }
            Kind::Bind(Binder::Exists, scope) if self.truth => {
                Structure::Some(scope, vec![self.about(&scope.guard), self.about(&scope.body)])
            }
            Kind::Bind(Binder::Forall, scope) if !self.truth => {
                Structure::Some(scope, vec![self.against(&scope.guard), self.about(&scope.body)])
            }
            _ => Structure::Other,
        }
    }

    /// The relation that the literal claims, with any negation worked into the operator.
    pub fn relation(&self) -> Option<(Op, &Term, &Term)> {
        let (op, [left, right]) = self.term.as_op()? else { return None };
        Some(match (op, self.truth) {
            (Op::Eq, true) | (Op::NotEq, false) => (Op::Eq, left, right),
            (Op::In, true) | (Op::NotIn, false) => (Op::In, left, right),
            (Op::SubsetEq | Op::Subset, true) => (Op::SubsetEq, left, right),
            (Op::Less, true) | (Op::GreaterEq, false) => (Op::Less, left, right),
            (Op::LessEq, true) | (Op::Greater, false) => (Op::LessEq, left, right),
            (Op::Greater, true) | (Op::LessEq, false) => (Op::Less, right, left),
            (Op::GreaterEq, true) | (Op::Less, false) => (Op::LessEq, right, left),
            _ => return None,
        })
    }
}

/// The literals, with conjunctions taken apart.
pub(super) fn flattened(literals: impl IntoIterator<Item = Literal>) -> Vec<Literal> {
    let parts = |literal: Literal| match literal.structure() {
        Structure::All(parts) => flattened(parts),
        _ => vec![literal],
    };
    literals.into_iter().flat_map(parts).collect()
}

impl Polarity {
    pub fn flipped(self) -> Polarity {
        match self {
            Polarity::Positive => Polarity::Negative,
            Polarity::Negative => Polarity::Positive,
            Polarity::Both => Polarity::Both,
        }
    }
}
