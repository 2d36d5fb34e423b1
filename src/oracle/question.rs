//! The predicates that the oracle asks of an operation.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use zoracle_grammar::core::{Binder, Kind, Op, Substitution, Term, Type, Var};
use zoracle_solver::simplify::assumed;

use crate::Model;
use crate::model::{Operation, Role};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Question {
    /// The operation allows the call.
    Step,
    /// The same, given that the before-state meets the [standing invariants](standing).
    Onward,
    /// A valid state stays as it is.
    Stay,
    /// A valid state stays as it is, and the precondition is not true.
    Refusal,
    /// The constants and the before-state are valid.
    ValidBefore,
    /// The after-state is valid and the outputs lie in their declared sets.
    ValidResults,
}

impl Question {
    /// What a row that passes must meet.
    pub fn of_row(refused: bool) -> Question {
        if refused { Question::Refusal } else { Question::Step }
    }

    /// The quickest question that has the same answer, where the before-state may be known to be valid.
    pub fn given(self, is_valid: bool) -> Question {
        if self == Question::Step && is_valid { Question::Onward } else { self }
    }

    pub fn predicate(self, model: &Model, operation: &Operation) -> Term {
        let ask = |question: Question| question.predicate(model, operation);
        let axioms = || {
            let constants = operation.with_role(Role::Constant).map(|each| Term::var(&each.var));
            model.theory.relevant(constants.collect_vec().iter().chain([&operation.predicate()])).1
        };
        Term::and(match self {
            Question::Step => [axioms(), vec![operation.predicate()]].concat(),
            Question::Onward => onward(model, operation),
            Question::Stay => twins(operation).map(keeps).chain([ask(Question::ValidBefore)]).collect(),
            Question::Refusal => {
                vec![ask(Question::Stay), assumed(&model.theory, &operation.precondition()).not_true()]
            }
            Question::ValidBefore => [axioms(), context(operation, |role| role == Role::Before)].concat(),
            Question::ValidResults => [axioms(), context(operation, Role::is_result)].concat(),
        })
    }

    /// The conjuncts of the question's predicate that say of the after-state what the before-state must
    /// meet too. Each comes with its primed variables and their twins.
    pub fn repeats(self, model: &Model, predicate: &Term) -> Vec<(Term, Vec<(Var, Var)>)> {
        let conjuncts = predicate.conjuncts();
        let met: FxHashSet<Term> = match self {
            Question::Step => conjuncts.iter().cloned().collect(),
            Question::Onward => {
                assumed(&model.theory, &Term::and(standing(model))).conjuncts().into_iter().collect()
            }
            _ => return Vec::new(),
        };
        let repeat = |conjunct: Term| {
            let primed = conjunct.free_vars().iter().filter(|var| Role::of(var) == Role::After);
            let twins = primed.map(|var| (var.clone(), unprimed(var))).collect_vec();
            let renaming = twins.iter().map(|(after, before)| (after.clone(), Term::var(before))).collect();
            let is_costly = twins.iter().any(|(var, _)| !matches!(var.ty, Type::Int | Type::Given(_)));
            (is_costly && met.contains(&conjunct.substitute(&renaming))).then_some((conjunct, twins))
        };
        conjuncts.into_iter().filter_map(repeat).collect()
    }
}

/// The conjuncts of the context that speak only of constants and of variables in these roles.
pub fn context(operation: &Operation, wanted: impl Fn(Role) -> bool) -> Vec<Term> {
    let is_own = |term: &&Term| {
        let mut roles = term.free_vars().iter().filter(|var| !var.is_global()).map(Role::of).peekable();
        roles.peek().is_some() && roles.all(&wanted)
    };
    operation.context.iter().filter(is_own).cloned().collect()
}

/// The state variable of which this is the before or the after copy.
pub fn unprimed(var: &Var) -> Var {
    Var { name: var.name.strip_suffix('\'').unwrap_or(&var.name).into(), ..var.clone() }
}

/// The invariants that the initialisation establishes and every operation keeps.
pub fn standing(model: &Model) -> Vec<Term> {
    let Some(first) = model.init.as_ref().or(model.operations.first()) else { return Vec::new() };
    let mut invariants = established(first);
    for operation in &model.operations {
        let anew = established(operation);
        invariants.retain(|invariant| anew.contains(invariant) || !can_change(operation, invariant));
    }
    invariants
}

/// The invariants of the after-state, without their primes.
pub fn established(operation: &Operation) -> Vec<Term> {
    let after = operation.with_role(Role::After);
    let renaming = after.map(|each| (each.var.clone(), Term::var(&unprimed(&each.var)))).collect();
    context(operation, |role| role == Role::After).iter().map(|term| term.substitute(&renaming)).collect()
}

pub fn can_change(operation: &Operation, invariant: &Term) -> bool {
    operation.with_role(Role::After).any(|each| invariant.mentions(&unprimed(&each.var)))
}

/// `x' = x` for each variable that no branch changes, and the rest of the predicate with `x` for `x'`.
/// The invariants over those variables then stand already, and so drop out.
pub fn onward(model: &Model, operation: &Operation) -> Vec<Term> {
    let unchanged = unchanged(model, operation);
    let renaming: Substitution =
        unchanged.iter().map(|(before, after)| ((*after).clone(), Term::var(before))).collect();
    let standing: FxHashSet<Term> = standing(model).into_iter().collect();
    let conjuncts = operation.predicate().substitute(&renaming).conjuncts();
    let rest = Term::and(conjuncts.into_iter().filter(|term| !standing.contains(term)).unique());
    // Simplifying takes `x? ∈ X` for granted, but a log may show `X` whole.
    let passed = operation.variables.iter().filter(|each| matches!(each.role, Role::Input | Role::Output));
    let elements = passed.map(|each| &each.var).filter(|var| matches!(var.ty, Type::Given(_)));
    let typed = elements.map(|var| Term::var(var).member_of(&Term::carrier(var.ty.clone())));
    unchanged.into_iter().map(keeps).chain([assumed(&model.theory, &rest)]).chain(typed).collect()
}

/// The before and after copies of the state variables that the operation never changes.
pub fn unchanged<'a>(model: &Model, operation: &'a Operation) -> Vec<(&'a Var, &'a Var)> {
    let equations = equations(&assumed(&model.theory, &operation.predicate()), &mut FxHashMap::default());
    let (mut same, mut rest): (Vec<_>, Vec<_>) = twins(operation).partition(|&(before, after)| {
        equations.contains(&keeps((before, after))) || equations.contains(&keeps((after, before)))
    });
    // An invariant such as `n = #s` leaves `n` alone wherever `s` is left alone.
    let is_derived = |&(before, after): &(&Var, &Var), same: &[(&Var, &Var)]| {
        let renaming = same.iter().map(|&(before, after)| (after.clone(), Term::var(before))).collect();
        let values =
            |var: &Var| operation.context.iter().filter_map(|term| other_side(term, var)).collect_vec();
        values(after).iter().any(|value| values(before).contains(&&value.substitute(&renaming)))
    };
    while let Some(next) = rest.iter().position(|twin| is_derived(twin, &same)) {
        same.push(rest.remove(next));
    }
    same
}

/// What an equation sets a variable equal to.
pub fn other_side<'t>(equation: &'t Term, var: &Var) -> Option<&'t Term> {
    match equation.as_op()? {
        (Op::Eq, [left, right]) if left.as_var() == Some(var) => Some(right),
        (Op::Eq, [left, right]) if right.as_var() == Some(var) => Some(left),
        _ => None,
    }
}

/// `after = before`.
pub fn keeps((before, after): (&Var, &Var)) -> Term {
    Term::var(after).equals(&Term::var(before))
}

fn twins(operation: &Operation) -> impl Iterator<Item = (&Var, &Var)> {
    operation.with_role(Role::After).filter_map(|after| {
        let wanted = unprimed(&after.var);
        let before = operation.with_role(Role::Before).find(|before| before.var == wanted)?;
        Some((&before.var, &after.var))
    })
}

/// The equations between two variables that hold in every branch.
fn equations(term: &Term, memo: &mut FxHashMap<usize, Vec<Term>>) -> Vec<Term> {
    if let Some(done) = memo.get(&term.id()) {
        return done.clone();
    }
    let parts = term.children().map(|child| equations(child, memo));
    let found = match term.kind() {
        Kind::Op(Op::Eq, sides) if sides.iter().all(|side| side.as_var().is_some()) => vec![term.clone()],
        Kind::Op(Op::And, _) => parts.flatten().unique().collect(),
        Kind::Op(Op::Or, _) => parts
            .reduce(|these, those| these.into_iter().filter(|each| those.contains(each)).collect())
            .unwrap_or_default(),
        Kind::Bind(Binder::Exists, scope) => {
            parts.flatten().filter(|each| !scope.vars.iter().any(|var| each.mentions(var))).collect()
        }
        _ => Vec::new(),
    };
    memo.insert(term.id(), found.clone());
    found
}
