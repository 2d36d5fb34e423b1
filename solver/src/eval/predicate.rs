//! Compiling predicates. Kleene's three values come from two tests: is it true, and is it false?

use std::cmp::Ordering;
use std::sync::Arc;

use zoracle_grammar::core::{Binder, Kind, Label, Op, Scope, Term, Type, Var};
use zoracle_grammar::toolkit;

use super::code::{Test, all, any, atom};
use super::compiler::Compiler;
use super::frame::with_stack;
use super::history::is_large;
use super::lazy::{has_value, is_lazy, spelled_out};
use super::native;
use crate::Value;
use crate::simplify::assumed;

/// A quantifier with more variables than this is simplified before it is planned.
const WIDE: usize = 16;

impl Compiler {
    /// The test that `term` has the truth value `want`.
    pub fn test(&mut self, term: &Term, want: bool) -> Test {
        let key = (term.clone(), want);
        if let Some(test) = self.tests.get(&key) {
            return test.clone();
        }
        let mut test = with_stack(|| self.new_test(term, want));
        let is_costly = matches!(term.kind(), Kind::Bind(..) | Kind::Op(Op::Iff | Op::If, _));
        if is_costly || matches!(term.label(), Some(Label::Schema { .. })) {
            test = self.remembered(term, test);
        }
        self.tests.insert(key, test.clone());
        test
    }

    /// A test that is run again only once a variable of `term` has changed.
    pub fn remembered(&mut self, term: &Term, test: Test) -> Test {
        let operand = self.computed(term, move |frame| test(frame).map(Value::Bool));
        Arc::new(move |frame| operand.run(frame).map(|()| matches!(operand.get(frame), Value::Bool(true))))
    }

    fn new_test(&mut self, term: &Term, want: bool) -> Test {
        if let Kind::Bind(binder, scope) = term.kind() {
            let (planned, open) = (self.quantifier(*binder, scope, want), self.open(term));
            let test = atom(true, move |frame| {
                planned(frame).or_else(|halt| Ok(open.replanned(frame).ok_or(halt)?? == Value::Bool(want)))
            });
            return if *binder == Binder::Forall && want {
                self.incremental_forall(term, test)
            } else {
                test
            };
        }
        match term.as_op() {
            Some((op @ (Op::And | Op::Or), args)) => {
                junction((op == Op::And) == want, args.iter().map(|arg| self.test(arg, want)).collect())
            }
            Some((Op::Implies, [a, b])) => junction(!want, vec![self.test(a, !want), self.test(b, want)]),
            Some((Op::Not, [arg])) => self.test(arg, !want),
            Some((Op::Holds, [arg])) if want => self.test(arg, true),
            Some((Op::Holds, [arg])) => failing(self.test(arg, true)),
            Some((Op::Iff, [a, b])) => self.conditional(a, (b, want), (b, !want)),
            Some((Op::If, [condition, yes, no])) => self.conditional(condition, (yes, want), (no, want)),
            Some((op @ (Op::Eq | Op::NotEq), [a, b])) => self.equality(a, b, (op == Op::Eq) == want),
            Some((op @ (Op::In | Op::NotIn), [element, set])) => {
                self.membership(element, set, (op == Op::In) == want)
            }
            Some((Op::Less, [a, b])) => self.comparison(a, b, want, Ordering::is_lt),
            Some((Op::LessEq, [a, b])) => self.comparison(a, b, want, Ordering::is_le),
            Some((Op::Greater, [a, b])) => self.comparison(a, b, want, Ordering::is_gt),
            Some((Op::GreaterEq, [a, b])) => self.comparison(a, b, want, Ordering::is_ge),
            Some((Op::SubsetEq, [part, whole])) => self.subset(part, whole, want),
            Some((Op::Finite, [set])) => self.finiteness(set, want),
            Some((Op::Is(branch), [arg])) => {
                let arg = self.operand(arg);
                atom(want, move |frame| {
                    arg.run(frame)?;
                    Ok(
                        matches!(arg.get(frame), Value::Constant(made) | Value::Constructed(made, _) if *made == branch),
                    )
                })
            }
            _ if let Some(plain) = spelled_out(term) => self.test(&plain, want),
            _ => self.by_definition(term, want),
        }
    }

    /// A relation of the toolkit, or else an expression whose value is a truth value.
    fn by_definition(&mut self, term: &Term, want: bool) -> Test {
        if let Some(definition) = toolkit::unfold(term) {
            let strict = self.test(&Term::and(term.children().map(has_value)), true);
            let general = junction(true, vec![strict, self.test(&definition, want)]);
            let Some((op, [a, b])) = term.as_op().filter(|_| !term.children().any(is_lazy)) else {
                return general;
            };
            let (a, b) = (self.operand(a), self.operand(b));
            return Arc::new(move |frame| {
                match a.both(&b, frame).ok().and_then(|(a, b)| native::relate(op, a, b)) {
                    Some(holds) => Ok(holds == want),
                    None => general(frame),
                }
            });
        }
        let operand = self.operand(term);
        atom(want, move |frame| Ok(operand.value(frame)? == Value::Bool(true)))
    }

    fn quantifier(&mut self, binder: Binder, scope: &Scope, want: bool) -> Test {
        let is_exists = binder == Binder::Exists;
        let body = if is_exists { scope.body.clone() } else { scope.body.negated() };
        let example = Term::and([scope.guard.clone(), body]);
        let seeks_example = is_exists == want;
        let guard = if seeks_example { example } else { example.negated().not_true() };
        let found = match self.slimmed(&scope.vars, &guard) {
            Some(slimmed) => self.test(&slimmed, true),
            None => {
                let scope = self.declare(&Scope { vars: scope.vars.clone(), guard, body: Term::bool(true) });
                self.satisfiable(scope.vars, scope.guard)
            }
        };
        if seeks_example { found } else { failing(found) }
    }

    /// `∃ vars • goal` with fewer variables, if it has too many to search through, as when
    /// operations on a wide state are composed.
    fn slimmed(&self, vars: &[Var], goal: &Term) -> Option<Term> {
        let slimmed = (vars.len() > WIDE).then(|| assumed(&self.signature.theory, &goal.hiding(vars)))?;
        let is_as_wide =
            |term: &&Term| matches!(term.kind(), Kind::Bind(_, scope) if scope.vars.len() >= vars.len());
        (!slimmed.subterms().iter().any(is_as_wide)).then_some(slimmed)
    }

    fn conditional(&mut self, condition: &Term, yes: (&Term, bool), no: (&Term, bool)) -> Test {
        let is_true = self.test(condition, true);
        let is_false = (!condition.is_total()).then(|| self.defer_test(condition, false));
        let (yes, no) = (self.defer_test(yes.0, yes.1), self.defer_test(no.0, no.1));
        Arc::new(move |frame| {
            if is_true(frame)? {
                return yes.get()(frame);
            }
            Ok(is_false.as_ref().map_or(Ok(true), |test| test.get()(frame))? && no.get()(frame)?)
        })
    }

    fn comparison(
        &mut self,
        a: &Term,
        b: &Term,
        want: bool,
        holds: impl Fn(Ordering) -> bool + Send + Sync + 'static,
    ) -> Test {
        let (a, b) = (self.operand(a), self.operand(b));
        atom(want, move |frame| a.both(&b, frame).map(|(a, b)| holds(a.cmp(b))))
    }

    fn equality(&mut self, a: &Term, b: &Term, want: bool) -> Test {
        if let (Some((Op::Tuple, left)), Some((Op::Tuple, right))) = (a.as_op(), b.as_op())
            && (want || (a.is_total() && b.is_total()))
        {
            return junction(want, left.iter().zip(right).map(|(a, b)| self.equality(a, b, want)).collect());
        }
        let test = self.inclusion(a, b, true, want);
        match want {
            true if a.as_var().is_some() => self.update_test(a, b, test),
            true => self.update_test(b, a, test),
            false => test,
        }
    }

    fn subset(&mut self, part: &Term, whole: &Term, want: bool) -> Test {
        if is_lazy(whole) {
            let subsets = Term::op(Op::Power, [whole.clone()], Type::set(whole.ty().clone()));
            return self.membership(part, &subsets, want);
        }
        let general = self.inclusion(part, whole, false, want);
        let Some((side @ (Op::Dom | Op::Ran), [relation])) = part.as_op().filter(|_| !is_lazy(part)) else {
            return general;
        };
        let (relation, whole) = (self.operand(relation), self.operand(whole));
        Arc::new(move |frame| match relation.both(&whole, frame) {
            Ok((Value::Set(pairs), Value::Set(whole)))
                if pairs.is_plain() && whole.is_plain() && !is_large(pairs) =>
            {
                Ok(pairs
                    .pairs()
                    .all(|(key, value)| whole.contains(if side == Op::Dom { key } else { value }))
                    == want)
            }
            _ => general(frame),
        })
    }

    /// `a = b`, or else `a ⊆ b`.
    fn inclusion(&mut self, a: &Term, b: &Term, is_equation: bool, want: bool) -> Test {
        if matches!(a.ty(), Type::Int | Type::Given(_)) {
            let (a, b) = (self.operand(a), self.operand(b));
            return atom(want, move |frame| a.both(&b, frame).map(|(a, b)| a == b));
        }
        let (ty, a, b, history) = (a.ty().clone(), self.operand(a), self.operand(b), self.history());
        atom(want, move |frame| match a.both(&b, frame)? {
            (Value::Set(a), Value::Set(b)) if is_large(a) && is_large(b) => {
                Ok(history.includes(&a.clone(), &b.clone(), is_equation, frame))
            }
            (a, b) if is_equation && a == b => Ok(true),
            (a, b) if is_equation && a.is_plain() && b.is_plain() => Ok(false),
            (a, b) => {
                let (a, b) = (a.clone(), b.clone());
                if is_equation { frame.equal(&a, &b, &ty) } else { frame.is_subset(&a, &b, &ty) }
            }
        })
    }

    fn finiteness(&mut self, set: &Term, want: bool) -> Test {
        let (ty, set) = (set.ty().clone(), self.operand(set));
        atom(want, move |frame| match set.value(frame)? {
            Value::Set(_) => Ok(true),
            Value::Symbolic(set) if matches!(set.0.as_op(), Some((Op::Range, _))) => Ok(true),
            set if set.is_infinite() => Ok(false),
            set => Err(frame.cannot_list(&set, &ty)),
        })
    }
}

/// The test that all of `tests` pass, or else that one does.
pub(super) fn junction(needs_all: bool, mut tests: Vec<Test>) -> Test {
    match tests.len() {
        1 => tests.remove(0),
        _ if needs_all => Arc::new(move |frame| all(&tests, |test| test(frame))),
        _ => Arc::new(move |frame| any(&tests, |test| test(frame))),
    }
}

fn failing(test: Test) -> Test {
    Arc::new(move |frame| Ok(!test(frame)?))
}
