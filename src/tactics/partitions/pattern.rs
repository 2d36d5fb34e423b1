//! Matching a partition's pattern against a term, and carrying its cases over to that term's types.

use rustc_hash::FxHashMap;
use zoracle_grammar::core::{Component, Kind, Name, Op, Scope, Shape, Substitution, Term, Type, Var};

use crate::tactics::Subject;

/// What the variables and the given sets of a pattern stand for.
#[derive(Default)]
pub(super) struct Match {
    terms: Substitution,
    types: FxHashMap<Name, Type>,
}

impl Match {
    pub fn of(pattern: &Term, term: &Term) -> Option<Match> {
        let mut found = Match::default();
        found.terms(pattern, term).then_some(found)
    }

    /// Whether a variable that the pattern declares as a sequence did not match some other relation.
    pub fn fits(&self, subject: &Subject, component: &Component) -> bool {
        let wants_sequence = matches!(Shape::of_members(&component.declared), Shape::Sequence(_));
        !wants_sequence || self.terms.get(&component.var).is_none_or(|term| may_be_sequence(subject, term))
    }

    /// A case of the pattern, said of the term. There is none if it uses a type that the pattern does not.
    pub fn instance(&self, case: &Term) -> Option<Term> {
        let terms = self.terms.iter().map(|(var, term)| Some((self.var(var)?, term.clone())));
        Some(self.retyped(case)?.substitute(&terms.collect::<Option<_>>()?))
    }

    fn terms(&mut self, pattern: &Term, term: &Term) -> bool {
        let matches = match (pattern.kind(), term.kind()) {
            (Kind::Var(var), _) => self.terms.entry(var.clone()).or_insert_with(|| term.clone()) == term,
            (Kind::Op(op, patterns), Kind::Op(other, args))
                if op == other && patterns.len() == args.len() =>
            {
                patterns.iter().zip(args).all(|(pattern, arg)| self.terms(pattern, arg))
            }
            (Kind::Int(_), _) => pattern == term,
            _ => false,
        };
        matches && self.types(pattern.ty(), term.ty())
    }

    fn types(&mut self, pattern: &Type, ty: &Type) -> bool {
        match (pattern, ty) {
            (Type::Given(name), _) => self.types.entry(name.clone()).or_insert_with(|| ty.clone()) == ty,
            (Type::Set(pattern), Type::Set(ty)) => self.types(pattern, ty),
            (Type::Tuple(patterns), Type::Tuple(parts)) if patterns.len() == parts.len() => {
                patterns.iter().zip(parts.iter()).all(|(pattern, part)| self.types(pattern, part))
            }
            _ => matches!((pattern, ty), (Type::Int, Type::Int) | (Type::Bool, Type::Bool)),
        }
    }

    /// The term over the matched types. It loses its spans, which point into another file.
    fn retyped(&self, term: &Term) -> Option<Term> {
        let kind = match term.kind() {
            Kind::Var(var) => Kind::Var(self.var(var)?),
            Kind::Op(op, args) => {
                Kind::Op(*op, args.iter().map(|arg| self.retyped(arg)).collect::<Option<_>>()?)
            }
            Kind::Bind(binder, Scope { vars, guard, body }) => {
                let vars = vars.iter().map(|var| self.var(var)).collect::<Option<_>>()?;
                Kind::Bind(*binder, Scope { vars, guard: self.retyped(guard)?, body: self.retyped(body)? })
            }
            other => other.clone(),
        };
        Some(Term::new(kind, self.ty(term.ty())?).labelled(term.label().cloned()))
    }

    fn var(&self, var: &Var) -> Option<Var> {
        Some(Var { ty: self.ty(&var.ty)?, ..var.clone() })
    }

    fn ty(&self, ty: &Type) -> Option<Type> {
        match ty {
            Type::Given(name) => self.types.get(name).cloned(),
            Type::Set(element) => Some(Type::set(self.ty(element)?)),
            Type::Tuple(parts) => {
                Some(Type::Tuple(parts.iter().map(|part| self.ty(part)).collect::<Option<_>>()?))
            }
            Type::Int | Type::Bool => Some(ty.clone()),
            Type::Free(_) | Type::Record(_) => None,
        }
    }
}

fn may_be_sequence(subject: &Subject, term: &Term) -> bool {
    use Op::*;
    match (subject.shape(term), term.kind()) {
        (Some(shape), _) => matches!(shape, Shape::Sequence(_)),
        (_, Kind::Var(var)) => !var.is_global(),
        (_, Kind::Op(Override, args)) => may_be_sequence(subject, &args[0]),
        (_, Kind::Op(Seq | Cat | Flatten | Tail | Front | Reverse | Squash | Extract | Filter, _)) => true,
        (_, kind) => matches!(kind, Kind::Op(Apply | Part(_) | Open(_) | Head | Last | If, _)),
    }
}
