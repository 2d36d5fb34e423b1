//! Constructors for terms. None of them simplifies, apart from a conjunction or disjunction of one.

use dashu_int::IBig;

use super::{Binder, Kind, Name, Op, Scope, Term, Type, Var};

impl Term {
    pub fn var(var: &Var) -> Term {
        Term::new(Kind::Var(var.clone()), var.ty.clone())
    }

    pub fn int(n: impl Into<IBig>) -> Term {
        Term::new(Kind::Int(n.into()), Type::Int)
    }

    pub fn element(name: impl Into<Name>, ty: Type) -> Term {
        Term::new(Kind::Element(name.into()), ty)
    }

    pub fn op(op: Op, args: impl IntoIterator<Item = Term>, ty: Type) -> Term {
        Term::new(Kind::Op(op, args.into_iter().collect()), ty)
    }

    /// A connective or a relation.
    pub fn pred(op: Op, args: impl IntoIterator<Item = Term>) -> Term {
        Term::op(op, args, Type::Bool)
    }

    pub fn bool(value: bool) -> Term {
        Term::pred(if value { Op::And } else { Op::Or }, [])
    }

    pub fn and(conjuncts: impl IntoIterator<Item = Term>) -> Term {
        Term::junction(Op::And, conjuncts.into_iter().collect())
    }

    pub fn or(disjuncts: impl IntoIterator<Item = Term>) -> Term {
        Term::junction(Op::Or, disjuncts.into_iter().collect())
    }

    fn junction(op: Op, mut args: Vec<Term>) -> Term {
        if args.len() == 1 { args.remove(0) } else { Term::pred(op, args) }
    }

    /// `¬ self`, which is undefined where `self` is.
    pub fn negated(&self) -> Term {
        Term::pred(Op::Not, [self.clone()]).at(self.span())
    }

    /// The same as [`negated`](Self::negated), written without `¬` where that is as simple.
    pub fn opposite(&self) -> Term {
        match self.as_op() {
            _ if let Some(value) = self.as_bool() => Term::bool(!value),
            Some((Op::Not, [inner])) => inner.clone(),
            Some((Op::Undefined, _)) => self.clone(),
            Some((Op::If, [guard, inner, otherwise])) if otherwise.is_undefined() => {
                Term::pred(Op::If, [guard.clone(), inner.opposite(), otherwise.clone()]).at(self.span())
            }
            Some((op, args)) if let Some(op) = op.opposite() => Term::pred(op, args.to_vec()).at(self.span()),
            _ => self.negated(),
        }
    }

    /// True exactly where `self` is true, and never undefined.
    pub fn holds(&self) -> Term {
        if self.is_total() { self.clone() } else { Term::pred(Op::Holds, [self.clone()]).at(self.span()) }
    }

    /// True exactly where `self` is false or undefined.
    pub fn not_true(&self) -> Term {
        self.holds().negated()
    }

    /// True exactly where `self` has a value, and never undefined.
    pub fn defined(&self) -> Term {
        match self.ty() {
            _ if self.is_total() => Term::bool(true),
            Type::Bool => Term::or([self.clone(), self.negated()]).holds(),
            _ => self.equals(self).holds(),
        }
    }

    pub fn equals(&self, other: &Term) -> Term {
        Term::pred(Op::Eq, [self.clone(), other.clone()])
    }

    pub fn member_of(&self, set: &Term) -> Term {
        Term::pred(Op::In, [self.clone(), set.clone()])
    }

    /// The set of all values of a type.
    pub fn carrier(ty: Type) -> Term {
        Term::op(Op::Carrier, [], Type::set(ty))
    }

    /// The set display of `elements`, each of type `element`.
    pub fn set(elements: impl IntoIterator<Item = Term>, element: Type) -> Term {
        Term::op(Op::Set, elements, Type::set(element))
    }

    pub fn tuple(parts: Vec<Term>) -> Term {
        let ty = Type::Tuple(parts.iter().map(|part| part.ty().clone()).collect());
        Term::op(Op::Tuple, parts, ty)
    }

    /// The binding with these fields, in any order.
    pub fn record(mut fields: Vec<(Name, Term)>) -> Term {
        fields.sort_by(|a, b| a.0.cmp(&b.0));
        let ty =
            Type::Record(fields.iter().map(|(name, value)| (name.clone(), value.ty().clone())).collect());
        Term::op(Op::Tuple, fields.into_iter().map(|(_, value)| value), ty)
    }

    /// A part of a tuple or a binding, which must have it.
    pub fn part(&self, index: usize) -> Term {
        Term::op(Op::Part(index as u32), [self.clone()], self.ty().parts()[index].clone())
    }

    /// `self argument`, where `self` must be a relation.
    pub fn apply(&self, argument: &Term) -> Term {
        let (_, result) = self.ty().sides().expect("only a relation is applied");
        Term::op(Op::Apply, [self.clone(), argument.clone()], result.clone())
    }

    pub fn card(&self) -> Term {
        Term::op(Op::Card, [self.clone()], Type::Int)
    }

    pub fn bind(binder: Binder, vars: Vec<Var>, guard: Term, body: Term) -> Term {
        let ty = if binder == Binder::Set { Type::set(body.ty().clone()) } else { Type::Bool };
        Term::new(Kind::Bind(binder, Scope { vars, guard, body }), ty)
    }

    /// `∃ vars • self`, binding only the variables that it mentions.
    pub fn hiding<'a>(&self, vars: impl IntoIterator<Item = &'a Var>) -> Term {
        let vars: Vec<Var> = vars.into_iter().filter(|var| self.mentions(var)).cloned().collect();
        if vars.is_empty() {
            return self.clone();
        }
        Term::bind(Binder::Exists, vars, Term::bool(true), self.clone()).at(self.span())
    }
}
