//! Quantifiers and comprehensions, as the instances of their variables.

use std::iter;
use std::rc::Rc;

use zoracle_grammar::core::{Kind, Op, Scope, Term, Var};

use super::cells::{Cell, Cells, Images, Known};
use super::encoder::{Caveat, Encoded, Encoder, Snag};
use super::instances::Search;
use super::layout::Layout;
use super::literals::{Literal, Polarity};
use super::sym::{Env, Sym};
use crate::smt::Id;

impl Encoder {
    /// Whether some values of the variables make all the literals hold.
    pub fn exists(&self, vars: &[Var], literals: Vec<Literal>, polarity: Polarity, env: &Env) -> Encoded<Id> {
        let instances = self.instances(Search::new(vars, literals, polarity, env))?;
        Ok(self.smt.or(instances.into_iter().map(|(guard, _)| guard)))
    }

    /// Whether some values of these layouts pass the test, as a quantifier for the solver.
    pub fn quantify(&self, layouts: &[Layout], test: impl FnOnce(&[Sym]) -> Encoded<Id>) -> Encoded<Id> {
        self.quantifiers.update(|depth| depth + 1);
        let (encoded, caveat) = self.apart(|| {
            let (leaves, unknown) = self.bound_unknown(&Layout::Parts(layouts.to_vec()))?;
            Ok((leaves, self.smt.and([unknown.valid, test(unknown.value.parts())?])))
        });
        self.quantifiers.update(|depth| depth - 1);
        let (leaves, body) = encoded?;
        let is_inner = !self.smt.arena().unbound(caveat.limit).is_empty();
        let (inner, limit) = if is_inner { (caveat.limit, Id::TRUE) } else { (Id::TRUE, caveat.limit) };
        self.note(Caveat { limit, ..caveat });
        Ok(self.smt.exists(&leaves, self.smt.and([inner, body])))
    }

    pub fn list_comprehension(&self, term: &Term, env: &Env) -> Encoded<Rc<Cells>> {
        let scope = scope_of(term);
        let cells = self.unrolled(term, || self.results(&scope, Vec::new(), &scope.body, env))?;
        self.cells(cells.ok_or(Snag::Unlisted)?, Known::Nothing)
    }

    pub fn comprehension_contains(
        &self,
        term: &Term,
        env: &Env,
        member: &Sym,
        polarity: Polarity,
    ) -> Encoded<Id> {
        let scope = scope_of(term);
        let (is_member, env) = equated(&scope.body, member, env);
        let literals = vec![is_member, Literal::is_true(&scope.guard)];
        Ok(self.unrolled(term, || self.exists(&scope.vars, literals, polarity, &env))?.unwrap_or(Id::FALSE))
    }

    pub fn comprehension_images(&self, term: &Term, env: &Env, key: &Sym) -> Encoded<Images> {
        let scope = scope_of(term);
        let side = |index: usize| match scope.body.as_op() {
            Some((Op::Tuple, sides)) => sides[index].clone(),
            _ => scope.body.part(index),
        };
        let (is_key, env) = equated(&side(0), key, env);
        let cells = self.unrolled(term, || self.results(&scope, vec![is_key], &side(1), &env))?;
        Ok(Images { cells: cells.unwrap_or_default(), unique: false })
    }

    /// The values of `result` where the literals and the scope's guard hold.
    fn results(&self, scope: &Scope, literals: Vec<Literal>, result: &Term, env: &Env) -> Encoded<Vec<Cell>> {
        let literals = literals.into_iter().chain(iter::once(Literal::is_true(&scope.guard))).collect();
        let mut cells = Vec::new();
        for (guard, env) in
            self.instances(Search::new(&scope.vars, literals, Polarity::Both, env).wanting(result))?
        {
            let result = self.value(result, &env)?;
            cells.push(Cell::new(self.smt.and([guard, result.defined]), result.value));
        }
        cells.retain(|cell| cell.guard != Id::FALSE);
        Ok(cells)
    }

    /// Works on a comprehension, unless that would take a recursive definition too deep.
    fn unrolled<T>(&self, term: &Term, encode: impl FnOnce() -> Encoded<T>) -> Encoded<Option<T>> {
        let recurses = |var: &Var| {
            self.theory.recursive(var).is_some_and(|definition| {
                definition == term || definition.children().any(|part| part == term)
            })
        };
        if !term.free_vars().iter().any(recurses) {
            return encode().map(Some);
        }
        self.note(Caveat::INEXACT);
        if self.depth.get() > self.bounds.reach() {
            return Ok(None);
        }
        self.depth.update(|depth| depth + 1);
        let result = encode();
        self.depth.update(|depth| depth - 1);
        result.map(Some)
    }
}

/// A comprehension's scope, where a condition under which the body is defined has joined the guard.
fn scope_of(comprehension: &Term) -> Scope {
    let Kind::Bind(_, scope) = comprehension.kind() else { unreachable!("a comprehension is a binder") };
    match scope.body.as_op() {
        Some((Op::If, [condition, body, otherwise])) if otherwise.is_undefined() => {
            let guard = Term::and([scope.guard.clone(), condition.clone()]);
            Scope { vars: scope.vars.clone(), guard, body: body.clone() }
        }
        _ => scope.clone(),
    }
}

/// The literal that a term has a value, and the environment that it needs.
fn equated(term: &Term, value: &Sym, env: &Env) -> (Literal, Env) {
    let var = Var::local("", term.ty().clone());
    (Literal::is_true(&term.equals(&Term::var(&var))), env.with(&var, value.clone()))
}
