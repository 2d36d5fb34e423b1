//! The logical form of a goal, which is a predicate that must be made true.

use zoracle_grammar::core::{Binder, Kind, Op, Scope, Term};

use crate::eval::lazy::{has_value, spelled_out};

/// A goal with negation pushed one level in.
pub(super) enum Form {
    All(Vec<Term>),
    Any(Vec<Term>),
    /// Values of the variables must make the guard and the body true.
    Exists(Scope),
    /// A relation that must have this truth value. `≠` and `∉` are given as `=` and `∈`.
    Atom(Op, Vec<Term>, bool),
    Opaque,
}

/// What is asked of a predicate: to have a truth value or, if `or_undefined`, not the opposite one.
#[derive(Clone, Copy)]
struct Want {
    value: bool,
    or_undefined: bool,
}

impl Want {
    fn opposite(self) -> Want {
        Want { value: !self.value, ..self }
    }

    fn goal(self, term: &Term) -> Term {
        match (self.value, self.or_undefined) {
            (true, false) => term.clone(),
            (false, false) => term.negated(),
            (true, true) => term.negated().not_true(),
            (false, true) => term.not_true(),
        }
    }
}

impl Form {
    pub fn of(goal: &Term) -> Form {
        form(goal, Want { value: true, or_undefined: false })
    }
}

fn form(term: &Term, mut want: Want) -> Form {
    want.or_undefined &= !term.is_total();
    let junction = |is_all: bool, goals| if is_all { Form::All(goals) } else { Form::Any(goals) };
    let (op, args) = match term.kind() {
        Kind::Op(op, args) => (*op, args.as_slice()),
        Kind::Bind(binder, scope) if (*binder == Binder::Exists) == want.value => {
            let guard = Want { value: true, ..want }.goal(&scope.guard);
            return Form::Exists(Scope { vars: scope.vars.clone(), guard, body: want.goal(&scope.body) });
        }
        Kind::Bind(binder, scope) if let Some(instances) = instances(*binder, scope) => {
            return form(&instances, want);
        }
        _ => return Form::Opaque,
    };
    match (op, args) {
        _ if let Some(plain) = spelled_out(term) => Form::All(vec![want.goal(&plain)]),
        (Op::Not, [arg]) => form(arg, want.opposite()),
        (Op::Holds, [arg]) => form(arg, Want { value: want.value, or_undefined: !want.value }),
        (Op::And | Op::Or, _) => {
            junction((op == Op::And) == want.value, args.iter().map(|arg| want.goal(arg)).collect())
        }
        (Op::Implies, [a, b]) => junction(!want.value, vec![want.opposite().goal(a), want.goal(b)]),
        (Op::Iff, [a, b]) => cases(a, want.goal(b), want.opposite().goal(b), want),
        (Op::If, [condition, yes, no]) => cases(condition, want.goal(yes), want.goal(no), want),
        // This says that `a` is undefined, and would be split into itself.
        (Op::Eq, [a, b]) if want.or_undefined && a == b => Form::Opaque,
        _ if want.or_undefined && !op.is_partial(args.len()) => {
            let lacking = args.iter().filter(|arg| !arg.is_total());
            let is_undefined = |arg: &Term| Term::pred(Op::Not, [has_value(arg)]);
            Form::Any(
                lacking.map(is_undefined).chain([Want { or_undefined: false, ..want }.goal(term)]).collect(),
            )
        }
        _ if want.or_undefined => Form::Opaque,
        (Op::NotEq, _) => Form::Atom(Op::Eq, args.to_vec(), !want.value),
        (Op::NotIn, _) => Form::Atom(Op::In, args.to_vec(), !want.value),
        _ => Form::Atom(op, args.to_vec(), want.value),
    }
}

/// A quantifier whose one variable can only take the values that its guard displays, written out.
fn instances(binder: Binder, scope: &Scope) -> Option<Term> {
    let [var] = &scope.vars[..] else { return None };
    let facts = scope.guard.conjuncts();
    let values = facts.iter().find_map(|fact| {
        let values = match fact.as_op()? {
            (Op::Eq, [named, value] | [value, named]) if named.as_var() == Some(var) => {
                std::slice::from_ref(value)
            }
            (Op::In, [named, set]) if named.as_var() == Some(var) => {
                set.as_op().filter(|(op, _)| *op == Op::Set)?.1
            }
            _ => return None,
        };
        values.iter().all(|value| value.is_total() && !value.mentions(var)).then_some(values)
    })?;
    let (join, link) = if binder == Binder::Exists { (Op::Or, Op::And) } else { (Op::And, Op::Implies) };
    let instance = Term::pred(link, [scope.guard.clone(), scope.body.clone()]);
    Some(Term::pred(join, values.iter().map(|value| instance.replace(var, value))))
}

fn cases(condition: &Term, yes: Term, no: Term, want: Want) -> Form {
    let mut cases = vec![Term::and([condition.clone(), yes]), Term::and([condition.negated(), no])];
    if want.or_undefined && !condition.is_total() {
        cases.push(Term::and([condition.not_true(), condition.negated().not_true()]));
    }
    Form::Any(cases)
}
