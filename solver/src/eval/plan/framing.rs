//! A function that is known but for a few keys, as in promotion's `{k} ⩤ f' = {k} ⩤ f ∧ f' k = v`.

use itertools::Itertools;
use zoracle_grammar::core::{Op, Term, Type, Var};

use super::implied::{Implied, combined};
use super::planner::Planner;
use super::steps::Fork;
use crate::eval::compiler::Compiler;
use crate::eval::lazy::side_types;

/// The most keys. Each may be in the function or not, so the cases double with each.
const MAX_KEYS: usize = 3;

pub(super) struct Framing {
    var: Var,
    /// The set in which its values lie, and whether it is a bag.
    range: Term,
    is_bag: bool,
    rest: Rest,
}

/// Where the `premise` is true, the function is `base` but for the `keys`.
struct Rest {
    keys: Vec<Term>,
    base: Term,
    premise: Term,
    /// A goal that says no more than that.
    goal: Option<Term>,
}

impl Planner {
    pub fn framing(&self, var: &Var) -> Option<Framing> {
        let function = Term::var(var);
        let (total_on, range, is_bag) = self.declared(&function).find_map(|declared| match declared {
            (Op::Arrow(arrow), [from, to]) if arrow.is_function() => {
                Some((arrow.is_total().then_some(from), to.clone(), false))
            }
            (Op::Seqs | Op::Seqs1 | Op::InjectiveSeqs, [of]) => Some((None, of.clone(), false)),
            (Op::Bags, _) => Some((None, Term::op(Op::Nat1, [], Type::set(Type::Int)), true)),
            _ => None,
        })?;
        let rest = self.implied(var).iter().find_map(|implied| {
            let rest = by_subtraction(implied, &function)
                .or_else(|| by_quantifier(implied, &function, total_on?))?;
            let is_fixed = |term: &Term| self.is_known(term) && !term.mentions_any(&implied.vars);
            let has_keys = (1..=MAX_KEYS).contains(&rest.keys.len()) && rest.keys.iter().all(is_fixed);
            (has_keys && is_fixed(&rest.base)).then_some(rest)
        })?;
        Some(Framing { var: var.clone(), range, is_bag, rest })
    }

    /// A case for each choice of the keys that the function has, and one for where the premise is not true.
    pub fn reframe(mut self, framing: &Framing, compiler: &mut Compiler) -> Fork {
        self.tabled.push(framing.var.clone());
        let Rest { keys, premise, .. } = &framing.rest;
        let premise = Term::and(keys.iter().map(Term::defined).chain([premise.clone()]));
        let mut cases = Vec::new();
        for present in keys.iter().cloned().powerset() {
            let mut planner = self.clone();
            let goals = [vec![premise.clone()], planner.with_keys(framing, present, compiler)].concat();
            cases.insert(0, planner.defer(goals, compiler));
        }
        cases.push(self.defer(vec![premise.not_true()], compiler));
        Fork::Branch(cases)
    }

    /// Takes out the goals on the function, and restates them with an unknown for its value at each key that is `present`.
    fn with_keys(&mut self, framing: &Framing, present: Vec<Term>, compiler: &mut Compiler) -> Vec<Term> {
        let Framing { var, range, is_bag, rest } = framing;
        let (function, (key_type, value_type)) = (Term::var(var), side_types(&var.ty));
        let (mut goals, mut pairs, mut absent, mut meanings) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for key in &rest.keys {
            let (value, count) = if present.contains(key) {
                let value = Term::var(&self.fresh(&var.name, value_type, compiler));
                goals.push(value.member_of(range));
                pairs.push(Term::tuple(vec![key.clone(), value.clone()]));
                (value.clone(), value)
            } else {
                goals.extend(present.iter().map(|other| key.equals(other).negated()));
                absent.push(key.clone());
                (Term::op(Op::Undefined, [], value_type.clone()), Term::int(0))
            };
            meanings.push((function.apply(key), value));
            meanings.extend(
                is_bag.then(|| (Term::op(Op::Count, [function.clone(), key.clone()], Type::Int), count)),
            );
        }
        let kept = match absent.is_empty() {
            true => rest.base.clone(),
            false => Term::op(
                Op::DomSubtract,
                [Term::set(absent, key_type.clone()), rest.base.clone()],
                var.ty.clone(),
            ),
        };
        let domain = |of: &Term| Term::op(Op::Dom, [of.clone()], Type::set(key_type.clone()));
        let keys = combined(Op::Union, &domain(&kept), &Term::set(present, key_type.clone()));
        // The keys go in by substitution, since a binder in a goal could capture their variables.
        let stand_in = compiler.fresh("keys", keys.ty());
        meanings.push((domain(&function), Term::var(&stand_in)));
        let mut meaning =
            |term: &Term| meanings.iter().find(|(old, _)| old == term).map(|(_, new)| new.clone());
        let restated = |goal: Term| goal.rewrite(&mut meaning).replace(&stand_in, &keys);
        let concerned = self.waiting.extract_if(.., |goal| goal.mentions(var));
        goals.extend(concerned.filter(|goal| Some(goal) != rest.goal.as_ref()).map(restated));
        goals.push(function.equals(&combined(
            Op::Override,
            &kept,
            &Term::op(Op::Set, pairs, var.ty.clone()),
        )));
        goals
    }
}

/// From `{k, …} ⩤ function = other`.
fn by_subtraction(implied: &Implied, function: &Term) -> Option<Rest> {
    let (Op::Eq, [left, right]) = implied.fact.as_op().filter(|_| implied.is_plain())? else { return None };
    [(left, right), (right, left)].into_iter().find_map(|(own, other)| {
        let (Op::DomSubtract, [keys, _]) = own.as_op().filter(|(_, args)| args.last() == Some(function))?
        else {
            return None;
        };
        let (base, goal) = match other.as_op() {
            Some((Op::DomSubtract, [same, base])) if same == keys => (base.clone(), implied.goal.clone()),
            _ => (other.clone(), None),
        };
        let (Op::Set, keys) = keys.as_op()? else { return None };
        Some(Rest { keys: keys.iter().unique().cloned().collect(), base, premise: Term::bool(true), goal })
    })
}

/// From `∀ x : domain | x ≠ k • function x = base x`, for a function that is total on that domain.
fn by_quantifier(implied: &Implied, function: &Term, domain: &Term) -> Option<Rest> {
    let ([var], (Op::Eq, [left, right])) = (&implied.vars[..], implied.fact.as_op()?) else { return None };
    let at = Term::var(var);
    let other = [(left, right), (right, left)].into_iter().find(|(own, _)| **own == function.apply(&at))?.1;
    let (Op::Apply, [base, _]) = other.as_op().filter(|(_, args)| args.last() == Some(&at))? else {
        return None;
    };
    let (ranges, exceptions): (Vec<_>, Vec<_>) =
        implied.conditions.iter().partition(|condition| **condition == at.member_of(domain));
    let keys = exceptions.into_iter().unique().map(|condition| match condition.as_op()? {
        (Op::NotEq, [own, key] | [key, own]) if *own == at => Some(key.clone()),
        _ => None,
    });
    Some(Rest {
        keys: keys.collect::<Option<_>>()?,
        base: base.clone(),
        premise: Term::op(Op::Dom, [base.clone()], domain.ty().clone()).equals(domain),
        goal: implied
            .goal
            .clone()
            .filter(|_| !ranges.is_empty() || matches!(domain.as_op(), Some((Op::Carrier, _)))),
    })
}
