//! Rewrites of quantifiers and comprehensions: above all the one-point rule.

use zoracle_grammar::core::{Binder, Op, Scope, Substitution, Term, Var};

use super::logic::{implication, junction};
use super::patterns::solve;
use super::{Keep, Simplifier, as_guarded};

impl Simplifier<'_> {
    pub(super) fn binder(&mut self, binder: Binder, scope: &Scope, keep: Keep) -> Term {
        match binder {
            Binder::Exists => {
                self.exists(&scope.vars, &Term::and([scope.guard.clone(), scope.body.clone()]), keep)
            }
            Binder::Forall => {
                let Scope { vars, guard, body } = self.one_point(scope, Keep::Value, keep);
                let whole = implication(guard.clone(), body.clone());
                if vars.is_empty() || whole.as_bool().is_some() {
                    whole
                } else {
                    Term::bind(binder, vars, guard, body)
                }
            }
            Binder::Set => {
                let Scope { vars, guard, body } = self.narrow(scope);
                let empty = Term::set([], body.ty().clone());
                if guard.as_bool() == Some(false) {
                    return empty;
                }
                if !vars.is_empty() {
                    return Term::bind(binder, vars, guard, body);
                }
                let (present, ty) = (Term::and([guard, body.defined()]).holds(), empty.ty().clone());
                self.exact(&Term::op(
                    Op::If,
                    [present, Term::set([body.clone()], body.ty().clone()), empty],
                    ty,
                ))
            }
        }
    }

    pub(super) fn narrow(&mut self, scope: &Scope) -> Scope {
        let Scope { vars, guard, body } = self.one_point(scope, Keep::Truth, Keep::Value);
        // An undefined element is left out, so its guard joins the comprehension's and a λ stays one.
        match as_guarded(&body) {
            Some((condition, value)) => self.narrow(&Scope {
                vars,
                guard: Term::and([guard, condition.clone()]),
                body: value.clone(),
            }),
            None => Scope { vars, guard, body },
        }
    }

    fn exists(&mut self, vars: &[Var], predicate: &Term, keep: Keep) -> Term {
        let scope = Scope { vars: vars.to_vec(), guard: predicate.clone(), body: Term::bool(true) };
        let Scope { mut vars, guard, .. } = self.one_point(&scope, keep, keep);
        if vars.is_empty() {
            return guard;
        }
        // ∃ x • p ∧ q(x)  →  p ∧ ∃ x • q(x), and ∃ x • x ∈ ℕ  →  true.
        let conjuncts = guard.conjuncts();
        let outside = guard.filter_conjuncts(&|conjunct| !conjunct.mentions_any(&vars));
        let inside = guard.filter_conjuncts(&|c| c.mentions_any(&vars) && !is_idle(c, &conjuncts, &vars));
        vars.retain(|var| inside.mentions(var));
        let inside = match cases(&inside, &vars) {
            _ if vars.is_empty() => inside,
            Some(cases) => {
                junction(Op::Or, cases.iter().map(|case| self.exists(&vars, case, keep)).collect(), keep)
            }
            None => Term::bind(Binder::Exists, vars, Term::bool(true), inside),
        };
        junction(Op::And, vec![outside, inside], keep)
    }

    /// `x | x = e ∧ p • t  →  p[e] • t[e]`, for as many variables as can be. Unused variables go too.
    fn one_point(&mut self, scope: &Scope, keep_guard: Keep, keep_body: Keep) -> Scope {
        let (mut vars, mut guard, mut body) = (scope.vars.clone(), scope.guard.clone(), scope.body.clone());
        // An equation that may be undefined pins its variable only where it is true.
        let usable = |equation: &Term| keep_guard == Keep::Truth || equation.is_total();
        loop {
            guard = self.run(&guard, keep_guard);
            let solved = guard.map_conjuncts(&mut |conjunct| {
                let parts = solve(conjunct, &vars).filter(|parts| usable(parts) && usable(conjunct));
                parts.unwrap_or_else(|| conjunct.clone())
            });
            let mut values = Substitution::default();
            for equation in solved.conjuncts().iter().filter(|conjunct| usable(conjunct)) {
                let independent = |(var, value): &(&Var, &Term)| {
                    vars.contains(var)
                        && values
                            .iter()
                            .all(|(done, e)| done != *var && !e.mentions(var) && !value.mentions(done))
                };
                let found = equation.definitions().find(independent);
                values.extend(found.map(|(var, value)| (var.clone(), value.clone())));
            }
            if values.is_empty() {
                break;
            }
            vars.retain(|var| !values.contains_key(var));
            (guard, body) = (solved.substitute(&values), body.substitute(&values));
        }
        let body = self.run(&body, keep_body);
        vars.retain(|var| guard.mentions(var) || body.mentions(var));
        Scope { vars, guard, body }
    }
}

/// Whether a conjunct only puts a variable that nothing else mentions in a set that has elements.
fn is_idle(conjunct: &Term, all: &[Term], vars: &[Var]) -> bool {
    let Some((Op::In, [member, set])) = conjunct.as_op() else { return false };
    let Some(var) = member.as_var().filter(|var| vars.contains(var)) else { return false };
    let inhabited = match set.as_op() {
        Some((Op::Nat | Op::Nat1 | Op::Power | Op::Finset | Op::Seqs | Op::InjectiveSeqs | Op::Bags, _)) => {
            true
        }
        Some((Op::Arrow(arrow), _)) => !arrow.is_total() && !arrow.is_surjective(),
        _ => false,
    };
    inhabited
        && set.is_total()
        && !set.mentions(var)
        && all.iter().all(|other| other == conjunct || !other.mentions(var))
}

/// `p ∧ (a ∨ b)  →  p ∧ a, p ∧ b`, where that is the only disjunction and each case pins a variable.
fn cases(predicate: &Term, vars: &[Var]) -> Option<Vec<Term>> {
    let conjuncts = predicate.conjuncts();
    let mut disjunctions = conjuncts.iter().filter(|conjunct| pins_in_every_case(conjunct, vars));
    let chosen = disjunctions.next().filter(|_| disjunctions.next().is_none())?;
    let (Op::Or, cases) = chosen.as_op()? else { return None };
    let with =
        |case: &Term| predicate.map_conjuncts(&mut |c| if c == chosen { case.clone() } else { c.clone() });
    Some(cases.iter().map(with).collect())
}

fn pins_in_every_case(predicate: &Term, vars: &[Var]) -> bool {
    let pins = |c: &Term| c.definitions().any(|(var, _)| vars.contains(var)) || pins_in_every_case(c, vars);
    matches!(predicate.as_op(), Some((Op::Or, cases)) if cases.iter().all(|case| case.conjuncts().iter().any(pins)))
}
