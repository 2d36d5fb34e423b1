//! Membership, application and equality where a value may hold a set that is not listed.
//!
//! Such a set carries its term, which is compiled when it is met and run on a frame of its own.
//! A recursively defined function is one of them.

use std::mem;
use std::sync::Arc;

use zoracle_grammar::core::{Binder, Op, Term, Type, Var};

use super::code::{all, any, defined};
use super::compiler::Shared;
use super::frame::{Code, Eval, Frame, Halt, Query, Routine, Signature, with_stack};
use super::lazy::{element_type, is_infinite, side_types};
use super::native::is_table;
use crate::value::{Set, Symbolic, Total, Value};

const MAX_DEPTH: u32 = 100_000;
/// Compiled terms are forgotten past this many, since each row of a log may bring new ones.
const MAX_ROUTINES: usize = 512;

impl Frame {
    /// `element ∈ set`, for a set of type `ty`.
    pub(super) fn contains(&mut self, set: &Value, element: &Value, ty: &Type) -> Eval<bool> {
        match set {
            Value::Set(listed) if listed.contains(element) => Ok(true),
            Value::Set(_) if set.is_plain() && element.is_plain() => Ok(false),
            Value::Set(listed) => any(listed.iter(), |other| self.equal(&other, element, element_type(ty))),
            _ => self.is_member(element, &set.to_term(self.spec(), ty)),
        }
    }

    pub(super) fn is_member(&mut self, element: &Value, set: &Term) -> Eval<bool> {
        Ok(self.ask(Query::Contains, set, Some(element))? == Value::Bool(true))
    }

    /// `relation argument`, for a relation of type `ty`.
    pub(super) fn apply(&mut self, relation: &Value, argument: &Value, ty: &Type) -> Eval<Value> {
        match relation {
            Value::Set(set) if argument.is_plain() && (relation.is_plain() || is_table(set)) => {
                set.apply(argument).cloned().ok_or(Halt::Undefined)
            }
            Value::Total(total) if argument.is_plain() && is_table(total.points()) => {
                match total.points().apply(argument) {
                    Some(value) => Ok(value.clone()),
                    None if self.is_member(argument, total.domain())? => Ok(total.default().clone()),
                    None => Err(Halt::Undefined),
                }
            }
            Value::Symbolic(Symbolic(term)) => self.call(term, argument),
            _ => {
                let image = self.image(relation, argument, ty)?;
                self.the(&image, &Type::set(side_types(ty).1.clone()))
            }
        }
    }

    /// `relation ⦇ {key} ⦈`.
    pub(super) fn image(&mut self, relation: &Value, key: &Value, ty: &Type) -> Eval<Value> {
        if key.is_plain() && matches!(relation, Value::Total(total) if is_table(total.points())) {
            return Ok(Value::set(defined(self.apply(relation, key, ty))?));
        }
        let Value::Set(set) = relation else {
            return self.ask(Query::Image, &relation.to_term(self.spec(), ty), Some(key));
        };
        if relation.is_plain() && key.is_plain() {
            return Ok(Value::set(set.at_key(key).map(|entry| entry.pair().1.clone())));
        }
        let mut image = Vec::new();
        for (other, value) in set.pairs() {
            if self.equal(other, key, side_types(ty).0)? {
                image.push(value.clone());
            }
        }
        Ok(Value::set(image))
    }

    /// The only element of a set of type `ty`.
    pub(super) fn the(&mut self, set: &Value, ty: &Type) -> Eval<Value> {
        let Value::Set(listed) = set else {
            let the = Term::op(Op::The, [set.to_term(self.spec(), ty)], element_type(ty).clone());
            return self.ask(Query::Value, &the, None);
        };
        let first = listed.iter().next().ok_or(Halt::Undefined)?;
        all(listed.iter(), |other| self.equal(&first, &other, element_type(ty)))?
            .then_some(first)
            .ok_or(Halt::Undefined)
    }

    pub(super) fn equal(&mut self, left: &Value, right: &Value, ty: &Type) -> Eval<bool> {
        match (left, right) {
            _ if left == right => Ok(true),
            _ if left.is_plain() && right.is_plain() => Ok(false),
            (Value::Tuple(left), Value::Tuple(right)) => {
                all(left.iter().zip(right.iter()).zip(ty.parts()), |((a, b), ty)| self.equal(a, b, ty))
            }
            (Value::Constructed(branch, a), Value::Constructed(other, b)) if branch == other => {
                let declared = self.spec().branches(ty)[*branch as usize].argument.clone();
                declared.map_or(Ok(false), |set| self.equal(a, b, element_type(set.ty())))
            }
            (Value::Total(a), Value::Total(b)) if a.domain() == b.domain() => {
                let keys = a.points().domain().union(&b.points().domain());
                let result = side_types(ty).1;
                let agree = all(keys.iter(), |key| {
                    match (defined(self.apply(left, &key, ty))?, defined(self.apply(right, &key, ty))?) {
                        (Some(a), Some(b)) => self.equal(&a, &b, result),
                        (None, None) => {
                            Err(self.unknown("a total function maps one key to two values".into()))
                        }
                        _ => Ok(false),
                    }
                })?;
                match agree && self.equal(a.default(), b.default(), result)? {
                    false if agree && !is_infinite(a.domain()) => self.same_elements(left, right, ty),
                    same => Ok(same),
                }
            }
            _ if ty.element().is_some() => self.same_elements(left, right, ty),
            _ => Ok(false),
        }
    }

    fn same_elements(&mut self, left: &Value, right: &Value, ty: &Type) -> Eval<bool> {
        all([(left, right), (right, left)], |(part, whole)| self.is_subset(part, whole, ty))
    }

    pub(super) fn is_subset(&mut self, part: &Value, whole: &Value, ty: &Type) -> Eval<bool> {
        match (part, whole) {
            (Value::Set(a), Value::Set(b)) if part.is_plain() && whole.is_plain() => Ok(a.is_subset(b)),
            (Value::Set(part), _) => all(part.iter(), |element| self.contains(whole, &element, ty)),
            _ if part == whole => Ok(true),
            (_, Value::Set(_)) if part.is_infinite() => Ok(false),
            _ => {
                let (part, whole) = (part.to_term(self.spec(), ty), whole.to_term(self.spec(), ty));
                let var = Var::local("element", element_type(ty).clone());
                let (inside, outside) = (Term::var(&var).member_of(&part), Term::var(&var).member_of(&whole));
                let subset = Term::bind(Binder::Forall, vec![var], inside, outside);
                Ok(self.ask(Query::Value, &subset, None)? == Value::Bool(true))
            }
        }
    }

    /// Whether every key of `points` lies in the domain of `total`.
    pub(super) fn covers(&mut self, total: &Total, points: &Set) -> Eval<bool> {
        all(points.pairs(), |(key, _)| Ok(key.is_plain() && self.is_member(key, total.domain())?))
    }

    /// Applies a function that is given by its term. No call is made twice in answering one question.
    fn call(&mut self, function: &Term, argument: &Value) -> Eval<Value> {
        let key = (function.clone(), argument.clone());
        if let Some(answer) = self.work.answers.get(&key) {
            return answer.clone().ok_or(Halt::Undefined);
        }
        let answer = defined(self.ask(Query::Apply, function, Some(argument)))?;
        self.work.answers.insert(key, answer.clone());
        answer.ok_or(Halt::Undefined)
    }

    /// Answers a query about a term whose only free variables are global.
    pub(super) fn ask(&mut self, query: Query, term: &Term, argument: Option<&Value>) -> Eval<Value> {
        self.step()?;
        if self.work.depth >= MAX_DEPTH {
            self.exhaust();
            return Err(self.unknown(format!("a recursion went deeper than {MAX_DEPTH} calls")));
        }
        if self.work.routines.len() > MAX_ROUTINES {
            self.work.routines.clear();
        }
        let key = (query, term.clone());
        let routine =
            self.work.routines.entry(key.clone()).or_insert_with(|| routine(&self.signature, query, term));
        let code = routine.code.clone();
        let mut callee = routine.idle.pop().unwrap_or_else(|| Frame::new(routine.signature.clone()));
        let signature = callee.signature.clone();
        let globals = self.signature.vars.iter().enumerate().filter(|(_, var)| var.is_global());
        for (slot, value) in globals.map(|(slot, _)| self.get(slot)).chain(argument.map(Some)).enumerate() {
            callee.assign(slot, value.cloned());
        }

        mem::swap(&mut self.work, &mut callee.work);
        callee.work.depth += 1;
        let result = with_stack(|| code(&mut callee));
        callee.work.depth -= 1;
        mem::swap(&mut self.work, &mut callee.work);

        let home =
            self.work.routines.get_mut(&key).filter(|routine| Arc::ptr_eq(&routine.signature, &signature));
        if let Some(routine) = home.filter(|routine| routine.idle.len() < 256) {
            routine.idle.push(callee);
        }
        result
    }
}

/// Compiles a query over the caller's globals, followed by the argument.
fn routine(caller: &Signature, query: Query, term: &Term) -> Routine {
    let ty = match query {
        Query::Value => term.ty(),
        Query::Contains | Query::Sample => element_type(term.ty()),
        Query::Apply | Query::Image => side_types(term.ty()).0,
    };
    let parameter = Var::local("argument", ty.clone());
    let vars = caller.vars.iter().filter(|var| var.is_global()).chain([&parameter]).cloned().collect();
    let signature = Arc::new(Signature { theory: caller.theory.clone(), vars });
    let shared = Shared::new(signature.clone());
    let operand = {
        let (mut compiler, argument) = (shared.lock(), Term::var(&parameter));
        let term = compiler.admit(term);
        match query {
            Query::Value => compiler.operand(&term),
            Query::Contains => compiler.operand(&argument.member_of(&term)),
            Query::Apply => compiler.operand(&term.apply(&argument)),
            Query::Image => {
                let image = compiler.image_of(&term, &argument);
                compiler.operand(&image)
            }
            Query::Sample => compiler.sample(&term),
        }
    };
    let code: Arc<Code<Value>> = Arc::new(move |frame| {
        let _alive = &shared;
        operand.value(frame)
    });
    Routine { code, signature, idle: Vec::new() }
}

impl Value {
    pub(super) fn is_unlisted(&self) -> bool {
        matches!(self, Value::Total(_) | Value::Symbolic(_))
    }

    /// Whether this is a set that is known to be infinite.
    pub(super) fn is_infinite(&self) -> bool {
        match self {
            Value::Total(total) => is_infinite(total.domain()),
            Value::Symbolic(Symbolic(term)) => is_infinite(term),
            _ => false,
        }
    }
}
