//! The part of planning that takes a choice: which generator or case split comes next.

use std::cmp::Reverse;

use zoracle_grammar::Spec;
use zoracle_grammar::core::{Op, Term, Type, Var};

use super::bounds::{Linear, bounds, inequalities};
use super::framing::Framing;
use super::goal::Form;
use super::planner::Planner;
use super::values::Values;
use crate::eval::lazy::{has_value, is_infinite, is_lazy, pointwise};
use crate::eval::points::Landmarks;

/// The kinds of choice, from the most promising to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Cost {
    Lookup,
    FixingCases,
    Table,
    Only,
    Members,
    Parts,
    Definition,
    Constants,
    Interval,
    Constructors,
    Supersets,
    Subsets,
    Cases,
    Unfolding,
    Points,
    Keys,
    GivenSet,
    Unbounded,
    AnySet,
}

pub(super) enum Choice {
    /// The goal at this index gives way to each of these in turn.
    Cases(usize, Vec<Term>),
    /// The goal at this index says that a pattern is among these values.
    Match(usize, Term, Values<Term>),
    /// The goal at this index, that an element is in a lazy set, is said pointwise.
    Unfold(usize, Term, Term),
    /// A function is these pairs, if this predicate is true.
    Table(Var, Term, Term),
    Framing(Framing),
    Generate(Var, Values<Term>),
    Parts(Var),
    Branches(Var),
}

impl Planner {
    pub fn best(&self, spec: &Spec) -> Choice {
        let forms: Vec<Form> = self.waiting.iter().map(Form::of).collect();
        let sums: Vec<Linear> =
            forms.iter().flat_map(|form| inequalities(form, &|term| self.is_known(term))).collect();
        let by_goal = forms.iter().enumerate().filter_map(|(at, form)| self.by_goal(at, form, &sums, spec));
        let by_type = self.unknown.iter().map(|var| self.by_points(by_type(var, &sums, spec)));
        let by_goals = self.unknown.iter().filter_map(|var| self.by_goals(var));
        let width = |choice: &Choice| match choice {
            Choice::Cases(at, _) => {
                self.waiting[*at].free_vars().iter().filter(|var| self.unknown.contains(*var)).count()
            }
            _ => 0,
        };
        // In `s' = s ∪ {n}`, a guess at `n` gives `s'`, while a guess at `s'` is nearly always wrong.
        let is_defined = |choice: &Choice| {
            let mut defined = self.waiting.iter().flat_map(Term::definitions).map(|(var, _)| var);
            matches!(choice, Choice::Generate(var, _) if defined.any(|other| other == var))
        };
        let by_key = forms.iter().filter_map(|form| match form {
            Form::Atom(_, args, _) => args.iter().find_map(|arg| self.by_key(arg)),
            _ => None,
        });
        let choices = by_goal.chain(by_goals).chain(by_type).chain(by_key);
        let best = choices.min_by_key(|(cost, choice)| (*cost, is_defined(choice), Reverse(width(choice))));
        best.expect("there is an unknown").1
    }

    /// What several goals together say of a collection.
    fn by_goals(&self, var: &Var) -> Option<(Cost, Choice)> {
        var.ty.element()?;
        if var.ty.sides().is_some() && !self.tabled.contains(var) {
            let table = || self.table(var).map(|(pairs, covers)| Choice::Table(var.clone(), pairs, covers));
            if let Some(choice) = self.framing(var).map(Choice::Framing).or_else(table) {
                return Some((Cost::Table, choice));
            }
        }
        Some((Cost::Supersets, Choice::Generate(var.clone(), self.contents(var)?)))
    }

    /// Of the endless values of an unknown that is not wanted, the goals may tell only a few apart.
    fn by_points(&self, (cost, choice): (Cost, Choice)) -> (Cost, Choice) {
        match choice {
            Choice::Generate(var, all)
                if cost >= Cost::GivenSet
                    && !self.wanted.contains(&var)
                    && let Some(landmarks) =
                        Landmarks::of(&var, &self.waiting, &|term| self.is_known(term)) =>
            {
                (Cost::Points, Choice::Generate(var, Values::Points(landmarks, Box::new(all))))
            }
            _ => (cost, choice),
        }
    }

    /// A term that must be defined, and applies a known function to an unknown, leaves that only its keys.
    fn by_key(&self, term: &Term) -> Option<(Cost, Choice)> {
        let is_table =
            |function: &Term| !is_lazy(function) && !function.free_vars().iter().any(Var::is_global);
        match term.as_op().filter(|(op, _)| op.is_strict() && !self.is_known(term))? {
            (Op::Apply, [function, key])
                if let Some(var) =
                    self.as_unknown(key).filter(|_| self.is_known(function) && is_table(function)) =>
            {
                let keys = Term::op(Op::Dom, [function.clone()], Type::set(var.ty.clone()));
                Some((Cost::Keys, Choice::Generate(var.clone(), Values::Members(keys))))
            }
            (_, args) => args.iter().find_map(|arg| self.by_key(arg)),
        }
    }

    fn by_goal(&self, at: usize, form: &Form, sums: &[Linear], spec: &Spec) -> Option<(Cost, Choice)> {
        match form {
            Form::Any(cases) => {
                let (known, open): (Vec<Term>, Vec<Term>) =
                    cases.iter().cloned().partition(|case| self.is_known(case));
                let cost =
                    if open.iter().all(|case| self.fixes(case)) { Cost::FixingCases } else { Cost::Cases };
                let (has_known, known) = (!known.is_empty(), Term::or(known));
                let cases = if has_known {
                    vec![known.clone(), Term::and([known.not_true(), Term::or(open)])]
                } else {
                    open
                };
                Some((cost, Choice::Cases(at, cases)))
            }
            Form::Atom(Op::In, args, true) => self.by_membership(at, &args[0], &args[1], sums, spec),
            Form::Atom(Op::In, args, false) if is_lazy(&args[1]) && args[0].is_total() => {
                let is_plain = matches!(
                    args[1].as_op(),
                    Some((Op::Union | Op::Intersect | Op::Minus | Op::Range | Op::BigUnion, _)) | None
                );
                let outside = is_plain.then(|| pointwise(&args[0], &args[1]))??.negated();
                Some((Cost::Cases, Choice::Cases(at, vec![Term::and([has_value(&args[1]), outside])])))
            }
            Form::Atom(Op::SubsetEq | Op::Subset, args, true) if self.is_known(&args[1]) => {
                let cost = if is_lazy(&args[1]) { Cost::Unfolding } else { Cost::Subsets };
                Some((
                    cost,
                    Choice::Generate(self.as_unknown(&args[0])?.clone(), Values::Subsets(args[1].clone())),
                ))
            }
            _ => None,
        }
    }

    fn by_membership(
        &self,
        at: usize,
        element: &Term,
        set: &Term,
        sums: &[Linear],
        spec: &Spec,
    ) -> Option<(Cost, Choice)> {
        use Op::*;
        if !is_lazy(set) {
            return match element.as_op() {
                _ if let Some((Set, options)) = set.as_op().filter(|_| !self.is_known(set)) => {
                    let case = |option| Term::and([has_value(set), element.equals(option)]);
                    Some((Cost::Cases, Choice::Cases(at, options.iter().map(case).collect())))
                }
                _ if !self.is_known(set) || !self.is_pattern(element) => None,
                Some((Tuple, [key, value])) if self.is_known(key) => Some((
                    Cost::Lookup,
                    Choice::Match(
                        at,
                        value.clone(),
                        Values::Image(set.clone(), key.clone(), set.ty().clone()),
                    ),
                )),
                _ => Some((Cost::Members, Choice::Match(at, element.clone(), Values::Members(set.clone())))),
            };
        }
        if matches!(set.as_op(), Some((Carrier | Nat | Nat1 | Range, _))) {
            return None;
        }
        if let Some(values) = self.collections(element, set, sums) {
            let var = self.as_unknown(element).filter(|_| self.is_known(set))?;
            return Some((cost_of_listing(&values, set, spec), Choice::Generate(var.clone(), values)));
        }
        let cost = match element.as_op() {
            _ if !self.is_known(set) || !self.is_pattern(element) => Cost::Unfolding,
            Some((Tuple, [key, _])) if self.is_known(key) => Cost::Lookup,
            _ => Cost::Definition,
        };
        Some((cost, Choice::Unfold(at, element.clone(), set.clone())))
    }

    /// Whether knowing the term's value would give some unknown its own.
    fn is_pattern(&self, term: &Term) -> bool {
        match term.as_op() {
            Some((
                Op::Tuple | Op::Construct(_) | Op::Seq | Op::Set | Op::Cat | Op::Add | Op::Sub | Op::Neg,
                args,
            )) => args.iter().any(|arg| self.is_pattern(arg)),
            _ => self.as_unknown(term).is_some(),
        }
    }

    /// Whether a goal looks set to give some unknown a value, however it is made true.
    fn fixes(&self, goal: &Term) -> bool {
        match Form::of(goal) {
            _ if self.is_known(goal) => false,
            Form::All(goals) => goals.iter().any(|goal| self.fixes(goal)),
            Form::Any(goals) => goals.iter().all(|goal| self.is_known(goal) || self.fixes(goal)),
            Form::Exists(scope) => self.fixes(&scope.guard) || self.fixes(&scope.body),
            Form::Atom(Op::Eq, sides, true) => sides.iter().any(|side| self.is_pattern(side)),
            Form::Atom(Op::In, args, true) => {
                let is_declaration = is_lazy(&args[1]) && goal.label().is_some();
                self.is_pattern(&args[0]) && self.is_known(&args[1]) && !is_declaration
            }
            _ => false,
        }
    }
}

fn by_type(var: &Var, sums: &[Linear], spec: &Spec) -> (Cost, Choice) {
    let generate = |values| Choice::Generate(var.clone(), values);
    let listed = |values: Vec<Term>| generate(Values::Members(Term::set(values, var.ty.clone())));
    match &var.ty {
        Type::Bool => (Cost::Constants, listed(vec![Term::bool(false), Term::bool(true)])),
        Type::Int => {
            let bounds = bounds(&Term::var(var), sums);
            let cost = if bounds.lower.is_empty() || bounds.upper.is_empty() {
                Cost::Unbounded
            } else {
                Cost::Interval
            };
            (cost, generate(Values::Integers(bounds)))
        }
        Type::Given(_) => (Cost::GivenSet, generate(Values::Members(Term::carrier(var.ty.clone())))),
        Type::Free(_) if spec.branches(&var.ty).iter().all(|branch| branch.argument.is_none()) => {
            let constants = (0..spec.branches(&var.ty).len() as u32)
                .map(|at| Term::op(Op::Construct(at), [], var.ty.clone()));
            (Cost::Constants, listed(constants.collect()))
        }
        Type::Free(_) => (Cost::Constructors, Choice::Branches(var.clone())),
        Type::Set(element) => (Cost::AnySet, generate(Values::Subsets(Term::carrier(Type::clone(element))))),
        Type::Tuple(_) | Type::Record(_) => (Cost::Parts, Choice::Parts(var.clone())),
    }
}

fn cost_of_listing(values: &Values<Term>, set: &Term, spec: &Spec) -> Cost {
    let is_endless = match values {
        Values::Sequences(of, length) => length.upper.is_empty() || is_infinite(of),
        Values::Members(_) | Values::Arrangements(_, Some(_)) => return Cost::Only,
        Values::Arrangements(..) => false,
        _ => set.children().any(is_infinite),
    };
    let is_given = |of: &Term| {
        matches!(of.as_op(), Some((Op::Carrier, _))) && !spec.given_sets_within([of.ty()]).is_empty()
    };
    match () {
        () if is_endless => Cost::Unbounded,
        () if set.children().any(is_given) => Cost::GivenSet,
        () if set.children().any(is_lazy) => Cost::Unfolding,
        () => Cost::Subsets,
    }
}
