//! A domain read as a test case: a condition on the before-state and inputs, and the results expected.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use zoracle_grammar::core::{Op, Substitution, Term, Type, Var};
use zoracle_solver::eval::truth;
use zoracle_solver::simplify::simplify;
use zoracle_solver::{Outcome, Session, Truth};

use super::Facts;
use super::terms::{differs, empty, is_primed, mentions_results, not_true, parts};
use crate::Model;
use crate::model::Operation;

/// Some literals of an operation, with each result that an equation defines substituted away.
#[derive(Clone, Debug)]
pub struct Outline {
    /// What the operation itself asks of the before-state and inputs.
    pub conditions: Vec<Term>,
    /// The results that equations define, in terms of the before-state and inputs.
    pub definitions: IndexMap<Var, Term>,
    /// What the operation says of the other results.
    pub constraints: Vec<Term>,
    /// What declarations, invariants and partial terms ask of the before-state and inputs.
    pub side_conditions: Vec<Term>,
}

impl Outline {
    pub fn of(model: &Model, operation: &Operation, literals: &[Term]) -> Outline {
        let all = parts(model, &Term::and(literals.iter().cloned()));
        let (context, own): (Vec<_>, Vec<_>) = all.into_iter().partition(|part| model.is_context(part));
        let facts = Facts::of(&own);
        let own = own.iter().flat_map(|literal| resolved(model, literal, &facts).conjuncts()).collect_vec();
        let context = operation.context.iter().chain(&context).flat_map(Term::conjuncts).collect_vec();

        let definitions = definitions(operation, own.iter().chain(&context));
        let substitution: Substitution = definitions.clone().into_iter().collect();
        let rewrite = |term: &Term| match term.substitute(&substitution) {
            new if new == *term => vec![new],
            new if is_reflexive(&new) => Vec::new(),
            new => simplify(&model.theory, &new).conjuncts(),
        };
        let (constraints, conditions): (Vec<_>, Vec<_>) =
            own.iter().flat_map(rewrite).unique().partition(|term| mentions_results(operation, term));

        let given: FxHashSet<Term> =
            operation.context.iter().flat_map(Term::conjuncts).chain(conditions.clone()).collect();
        let defined = conditions.iter().chain(definitions.values()).flat_map(definedness);
        let side_conditions = defined
            .chain(context.iter().flat_map(rewrite))
            .filter(|term| !mentions_results(operation, term) && !given.contains(term))
            .unique()
            .collect();
        Outline { conditions, definitions, constraints, side_conditions }
    }

    /// The definitions of the outputs, and of the state variables that do not just keep their values.
    pub fn changes(&self) -> impl Iterator<Item = (&Var, &Term)> {
        self.definitions
            .iter()
            .filter(|(after, value)| !value.as_var().is_some_and(|before| is_primed(after, before)))
    }

    /// Whether a variable of the before-state keeps its value.
    pub fn keeps(&self, before: &Var) -> bool {
        self.definitions
            .iter()
            .any(|(after, value)| value.as_var() == Some(before) && is_primed(after, before))
    }

    /// A session over the constants, before-state and inputs, in which these `facts` about them hold.
    pub fn session_before(model: &Model, operation: &Operation, facts: impl Fn(&Term) -> bool) -> Session {
        let vars = operation.variables.iter().filter(|variable| !variable.role.is_result());
        let vars = vars.map(|variable| variable.var.clone()).collect_vec();
        let context = operation.context.iter().flat_map(Term::conjuncts);
        let context = context.filter(|fact| !mentions_results(operation, fact) && facts(fact)).collect_vec();
        Session::new(&model.theory, &vars, &context, &model.solver)
    }

    /// The conditions that the operation leaves unsaid: those of the after-state's invariant and of
    /// partial terms that can fail while the written ones hold.
    pub fn implicit_conditions(&self, model: &Model, before: &mut Session) -> Vec<Term> {
        let facts = Facts::of(&self.conditions);
        let mut open = self.side_conditions.iter().filter(|term| !facts.entail(term)).cloned().collect_vec();
        let mut found = Vec::new();
        while !open.is_empty() {
            let broken = Term::or(open.iter().map(not_true));
            let query = [self.conditions.as_slice(), &found, &[broken]].concat();
            let Outcome::Witness(values) = before.decide(&query) else { break };
            let fails =
                |term: &Term| matches!(truth(&model.theory, term, &values), Truth::False | Truth::Undefined);
            let Some(first) = open.iter().position(fails) else { break };
            found.push(open.remove(first));
        }
        found.sort_by_key(|term| self.side_conditions.iter().position(|other| other == term));
        if found.len() > 1 { irredundant(before, &self.conditions, found, |_| true) } else { found }
    }
}

/// The conditions without those `suspect` ones that follow from the others and what is `given`.
pub(super) fn irredundant(
    session: &mut Session,
    given: &[Term],
    mut conditions: Vec<Term>,
    suspect: impl Fn(&Term) -> bool,
) -> Vec<Term> {
    for index in (0..conditions.len()).rev() {
        let condition = conditions.remove(index);
        let query = [given, &conditions, &[not_true(&condition)]].concat();
        if !suspect(&condition) || !session.refutes(&query) {
            conditions.insert(index, condition);
        }
    }
    conditions
}

/// The literal with each `if` that the facts decide replaced by its branch. Otherwise it stays as written.
fn resolved(model: &Model, literal: &Term, facts: &Facts) -> Term {
    let simplified = simplify(&model.theory, literal);
    let result = decide_conditions(&simplified, facts);
    if result == simplified { literal.clone() } else { simplify(&model.theory, &result) }
}

fn decide_conditions(term: &Term, facts: &Facts) -> Term {
    term.rewrite(&mut |inner| match inner.as_op()? {
        (Op::If, [condition, then, _]) if facts.entail(condition) => Some(decide_conditions(then, facts)),
        (Op::If, [condition, _, otherwise]) if facts.refute(condition) => {
            Some(decide_conditions(otherwise, facts))
        }
        _ => None,
    })
}

fn definitions<'a>(operation: &Operation, facts: impl Iterator<Item = &'a Term>) -> IndexMap<Var, Term> {
    let results: FxHashSet<&Var> = operation.results().collect();
    let equations = facts.flat_map(Term::definitions).filter(|(var, _)| results.contains(var)).collect_vec();
    let mut found = Substitution::default();
    loop {
        let known = found.len();
        for &(var, value) in &equations {
            let is_known = |other| !results.contains(other) || found.contains_key(other);
            if !found.contains_key(var) && value.free_vars().iter().all(is_known) {
                found.insert(var.clone(), value.substitute(&found));
            }
        }
        if found.len() == known {
            return operation.results().filter_map(|var| found.remove_entry(var)).collect();
        }
    }
}

fn is_reflexive(term: &Term) -> bool {
    matches!(term.as_op(), Some((Op::Eq | Op::LessEq | Op::GreaterEq | Op::SubsetEq, [left, right])) if left == right)
}

/// What must be true for a term to have a value, as far as that can be said simply.
fn definedness(term: &Term) -> Vec<Term> {
    let Some((op, args)) = term.as_op().filter(|(op, _)| op.is_strict() && !term.is_total()) else {
        return Vec::new();
    };
    let own = match (op, args) {
        (Op::Apply, [function, argument]) if function.as_var().is_some() => {
            let domain = Term::op(Op::Dom, [function.clone()], Type::set(argument.ty().clone()));
            Some(argument.member_of(&domain))
        }
        (Op::Div | Op::Mod, [_, divisor]) if divisor.as_int().is_none() => {
            Some(differs(divisor, &Term::int(0)))
        }
        (Op::Min | Op::Max, [set]) => Some(differs(set, &empty(set.ty()))),
        (Op::Head | Op::Last | Op::Tail | Op::Front, [sequence]) => {
            Some(differs(sequence, &Term::op(Op::Seq, [], sequence.ty().clone())))
        }
        _ => None,
    };
    args.iter().flat_map(definedness).chain(own.map(|condition| condition.at(term.span()))).collect()
}
