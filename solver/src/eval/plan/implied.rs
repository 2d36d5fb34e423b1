//! What goals say of one unknown beneath their ∀, ⇒ and `if`.

use std::slice;

use zoracle_grammar::core::{Binder, Kind, Op, Term, Var};

use super::planner::Planner;

/// A fact that is true for all values of `vars` at which the `conditions` are true.
#[derive(Clone)]
pub(super) struct Implied {
    pub fact: Term,
    pub vars: Vec<Var>,
    pub conditions: Vec<Term>,
    /// The goal that it comes from, if that says no more than this.
    pub goal: Option<Term>,
}

impl Planner {
    /// The smallest facts about `var` that the waiting goals imply. Their conditions may have unknowns.
    pub fn implied(&self, var: &Var) -> Vec<Implied> {
        let whole = |goal: &Term| Implied {
            fact: goal.clone(),
            vars: Vec::new(),
            conditions: Vec::new(),
            goal: Some(goal.clone()),
        };
        let goals = self.waiting.iter().rev().filter(|goal| goal.mentions(var));
        let (mut pending, mut found) = (Vec::from_iter(goals.map(whole)), Vec::new());
        while let Some(next) = pending.pop() {
            match next.parts(|other| {
                self.unknown.contains(other) || self.waiting.iter().any(|goal| goal.mentions(other))
            }) {
                Some(parts) => pending.extend(parts.into_iter().rev().filter(|part| part.fact.mentions(var))),
                None => found.push(next),
            }
        }
        found
    }

    /// The known `value`, if a goal is `op unknown = value`.
    pub fn value_of(&self, op: Op, unknown: &Term) -> Option<&Term> {
        self.waiting.iter().find_map(|goal| match goal.as_op()? {
            (Op::Eq, [term, value] | [value, term])
                if is_applied(op, unknown, term) && self.is_known(value) =>
            {
                Some(value)
            }
            _ => None,
        })
    }

    /// The operator and the arguments of each known set in which a goal says that `unknown` lies.
    pub fn declared<'a>(&'a self, unknown: &'a Term) -> impl Iterator<Item = (Op, &'a [Term])> {
        self.waiting.iter().filter_map(move |goal| match goal.as_op()? {
            (Op::In, [member, set]) if member == unknown && self.is_known(set) => set.as_op(),
            _ => None,
        })
    }
}

impl Implied {
    pub fn is_plain(&self) -> bool {
        self.vars.is_empty() && self.conditions.is_empty()
    }

    /// The set of the values of `element` in all the instances.
    pub fn each(&self, element: &Term) -> Term {
        match self.is_plain() {
            true => Term::set([element.clone()], element.ty().clone()),
            false => Term::bind(
                Binder::Set,
                self.vars.clone(),
                Term::and(self.conditions.clone()),
                element.clone(),
            ),
        }
    }

    pub fn assuming(&self, condition: &Term, fact: &Term) -> Implied {
        let conditions = [self.conditions.clone(), condition.conjuncts()].concat();
        Implied { fact: fact.clone(), conditions, ..self.clone() }
    }

    /// The facts that this one is made of, whose variables are none that is taken.
    fn parts(&self, is_taken: impl Fn(&Var) -> bool) -> Option<Vec<Implied>> {
        let same = |fact: &Term| Implied { fact: fact.clone(), ..self.clone() };
        let mut parts = match self.fact.kind() {
            Kind::Bind(Binder::Forall, scope) => {
                let scope = scope.avoiding(|var| is_taken(var) || self.vars.contains(var));
                vec![Implied {
                    vars: [&self.vars[..], &scope.vars].concat(),
                    ..self.assuming(&scope.guard, &scope.body)
                }]
            }
            Kind::Op(op, args) => match (op, &args[..]) {
                (Op::And, facts) => facts.iter().map(same).collect(),
                (Op::Not, [fact]) if matches!(fact.as_op(), Some((Op::In | Op::NotIn, _))) => {
                    vec![same(&fact.opposite())]
                }
                (Op::Implies, [condition, fact]) => vec![self.assuming(condition, fact)],
                (Op::If, [condition, yes, no]) => {
                    vec![self.assuming(condition, yes), self.assuming(&condition.negated(), no)]
                }
                _ => return None,
            },
            _ => return None,
        };
        if parts.len() > 1 {
            parts.iter_mut().for_each(|part| part.goal = None);
        }
        Some(parts)
    }
}

/// Whether `term` is `op argument`.
pub(super) fn is_applied(op: Op, argument: &Term, term: &Term) -> bool {
    term.as_op() == Some((op, slice::from_ref(argument)))
}

/// An operator on sets whose result has the type of the first.
pub(super) fn combined(op: Op, left: &Term, right: &Term) -> Term {
    Term::op(op, [left.clone(), right.clone()], left.ty().clone())
}
