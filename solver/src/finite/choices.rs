//! Integers that take one of a few literal values. Comparing them needs no arithmetic, which the
//! solver does far more slowly than logic, above all where many values must differ.

use std::collections::BTreeMap;
use std::rc::Rc;

use itertools::iproduct;

use super::formulas::{Formulas, Num};
use crate::smt::{Head, Id};

/// The most values of a choice.
pub(super) const MOST_CHOICES: usize = 48;

/// The values of an integer in ascending order, each with the condition under which it is that.
pub(super) type Choices = Rc<[(i64, Id)]>;

impl Formulas {
    /// One of the values, as the flags choose. There must be a flag for each halving of them.
    pub fn chosen(&self, values: &[i64], flags: &[Id]) -> Num {
        let (lower, upper) = values.split_at(values.len() / 2);
        match lower {
            [] => self.int(upper[0]),
            _ => self.pick(flags[0], self.chosen(upper, &flags[1..]), self.chosen(lower, &flags[1..])),
        }
    }

    /// Whether the integer can lie between the bounds.
    pub fn may_lie(&self, low: i64, n: Num, high: i64) -> bool {
        let inside = |choices: Choices| choices.iter().any(|(value, _)| (low..=high).contains(value));
        n.low <= high && low <= n.high && self.choices(n.id).is_none_or(inside)
    }

    /// Where two choices stand in a relation. Nothing if one of them is no choice.
    pub fn related(&self, a: Id, b: Id, relation: fn(&i64, &i64) -> bool) -> Option<Id> {
        let (left, right) = (self.choices(a)?, self.choices(b)?);
        let any = |choices: &Choices, test: &dyn Fn(&i64) -> bool| {
            let passing = choices.iter().filter(|(value, _)| test(value)).map(|(_, condition)| *condition);
            if passing.clone().count() == choices.len() { Id::TRUE } else { self.or(passing) }
        };
        Some(match (&*left, &*right) {
            (_, [(y, _)]) => any(&left, &|x| relation(x, y)),
            _ => self.or(left.iter().map(|(x, is_x)| self.and([*is_x, any(&right, &|y| relation(x, y))]))),
        })
    }

    fn choices(&self, id: Id) -> Option<Choices> {
        if let Some(known) = self.choices.borrow().get(&id) {
            return known.clone();
        }
        let found = stacker::maybe_grow(64 << 10, 1 << 20, || self.find_choices(id));
        self.choices.borrow_mut().insert(id, found.clone());
        found
    }

    fn find_choices(&self, id: Id) -> Option<Choices> {
        let (head, args) = (self.arena().head(id).clone(), self.arena().args(id).to_vec());
        let mut cases: BTreeMap<i64, Vec<Id>> = BTreeMap::new();
        let mut add =
            |value: i64, conditions: [Id; 2]| cases.entry(value).or_default().push(self.and(conditions));
        match (head, &args[..]) {
            (Head::Int(n), _) => add(n.try_into().ok()?, [Id::TRUE; 2]),
            (Head::Ite, &[condition, yes, no]) => {
                for (taken, branch) in
                    [(condition, self.choices(yes)?), (self.not(condition), self.choices(no)?)]
                {
                    branch.iter().for_each(|&(value, holds)| add(value, [taken, holds]));
                }
            }
            (head @ (Head::Add | Head::Mul), &[a, b]) => {
                let combine = if head == Head::Add { i64::checked_add } else { i64::checked_mul };
                let (left, right) = (self.choices(a)?, self.choices(b)?);
                for (&(x, is_x), &(y, is_y)) in iproduct!(&*left, &*right) {
                    add(combine(x, y)?, [is_x, is_y]);
                }
            }
            _ => return None,
        }
        (cases.len() <= MOST_CHOICES)
            .then(|| cases.into_iter().map(|(value, any)| (value, self.or(any))).collect())
    }
}
