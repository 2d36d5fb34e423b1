//! Telling that the goals ask for a sequence of integers to be in order.

use zoracle_grammar::core::{Op, Term, Type, Var};

use super::implied::{Implied, is_applied};
use super::planner::Planner;

#[derive(Clone, Copy)]
pub(super) struct Order {
    pub descends: bool,
    pub is_strict: bool,
}

impl Planner {
    /// The order that the goals ask of each element of the sequence `var` and the next.
    pub fn order(&self, var: &Var) -> Option<Order> {
        let sequence = Term::var(var);
        self.implied(var).iter().find_map(|implied| {
            let (op, [left, right]) = implied.fact.as_op()? else { return None };
            let (low, high, is_strict) = match op {
                Op::Less | Op::LessEq => (left, right, op == Op::Less),
                Op::Greater | Op::GreaterEq => (right, left, op == Op::Greater),
                _ => return None,
            };
            let (low, high) = (index(low, &sequence)?, index(high, &sequence)?);
            let descends = !covers_neighbours(implied, &sequence, low, high);
            (!descends || covers_neighbours(implied, &sequence, high, low))
                .then_some(Order { descends, is_strict })
        })
    }
}

fn index<'a>(element: &'a Term, sequence: &Term) -> Option<&'a Term> {
    match element.as_op()? {
        (Op::Apply, [whole, index]) if whole == sequence => Some(index),
        _ => None,
    }
}

/// Whether each index of the sequence and the next are `first` and `second` in some instance.
fn covers_neighbours(implied: &Implied, sequence: &Term, first: &Term, second: &Term) -> bool {
    let step = |op, n: &Term| Term::op(op, [n.clone(), Term::int(1)], Type::Int);
    let is_bound = |index: &Term| index.as_var().is_some_and(|var| implied.vars.contains(var));
    let is_pair = match implied.vars.len() {
        1 => {
            is_bound(first) && *second == step(Op::Add, first)
                || is_bound(second) && *first == step(Op::Sub, second)
        }
        2 => is_bound(first) && is_bound(second) && first != second,
        _ => false,
    };
    // What is true of any two neighbours, as pairs of which the left is below the right.
    let (one, size) = (Term::int(1), sequence.card());
    let below = [(first, second), (&Term::int(0), first), (&one, second), (first, &size)];
    let at_most = [(&one, first), (&Term::int(2), second), (second, &size), (first, &step(Op::Sub, &size))];
    let is_below = |a: &Term, b: &Term| below.contains(&(a, b));
    let is_at_most = |a: &Term, b: &Term| is_below(a, b) || at_most.contains(&(a, b));
    let holds = |condition: &Term| match condition.as_op() {
        Some((Op::Less, [a, b]) | (Op::Greater, [b, a])) => is_below(a, b),
        Some((Op::LessEq, [a, b]) | (Op::GreaterEq, [b, a])) => is_at_most(a, b),
        Some((Op::In, [index, set])) if index == first || index == second => match set.as_op() {
            Some((Op::Range, [low, high])) => is_at_most(low, index) && is_at_most(index, high),
            Some((Op::Nat | Op::Nat1 | Op::Carrier, _)) => true,
            _ => is_applied(Op::Dom, sequence, set),
        },
        _ => false,
    };
    is_pair && implied.conditions.iter().all(holds)
}
