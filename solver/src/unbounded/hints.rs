//! What encoding has come across, and the terms that Z3 should try as instances of quantifiers.

use std::cell::RefCell;

use itertools::Itertools;
use zoracle_grammar::core::{Kind, Op, Term, Type};

use super::encoder::{Encoder, Ordered};
use super::extremes::End;
use super::values::{Env, Form, Layout, Set, Val};
use crate::smt::Id;

/// The raw material of lemmas, in the order met.
#[derive(Default)]
pub(super) struct Seen {
    /// The scalar unknowns.
    pub scalars: RefCell<Vec<(Val, Type)>>,
    /// The sets that terms denote.
    pub sets: RefCell<Ordered<Set>>,
    /// The sets whose size has been asked for.
    pub measured: RefCell<Ordered<Set>>,
    /// The outermost quantifiers that are claimed for all values.
    pub universals: RefCell<Vec<(Term, Env)>>,
}

/// How many values or sets of one type are tried.
const MOST_TRIED: usize = 8;

impl Seen {
    pub fn denoted(&self, value: Val) -> Val {
        if let Val::Set(set) = value {
            self.sets.borrow_mut().insert(set);
        }
        value
    }
}

impl Encoder {
    /// The sets that terms denote and in which no bound variable occurs.
    pub fn ground_sets(&self) -> Vec<Set> {
        let mut sets = self.seen.sets.borrow().iter().copied().collect_vec();
        sets.retain(|&set| self.is_ground(set));
        sets
    }

    /// The latest unknowns of a type, which are the literals', and the members of its displays.
    pub fn named_values(&self, ty: &Type) -> Vec<Val> {
        let scalars = self.seen.scalars.borrow().clone();
        let unknowns = scalars.into_iter().rev().filter(|(_, other)| other == ty).map(|(value, _)| value);
        let nodes = self.ground_sets().into_iter().map(|set| self.node(set));
        let displays = nodes.filter(|node| node.form == Form::Op(Op::Set) && node.element == *ty);
        unknowns.chain(displays.flat_map(|node| node.args.clone())).unique().take(MOST_TRIED).collect()
    }

    /// Measures the sets that `∀ x • … # s(x) …` counts at each named `x`, for the lemmas to compare.
    pub fn measure_instances(&self) {
        let universals = self.seen.universals.borrow().clone();
        for (term, env) in universals {
            let Kind::Bind(_, scope) = term.kind() else { continue };
            let [var] = &scope.vars[..] else { continue };
            let is_closed = |size: &Term| size.free_vars().iter().all(|v| v == var || term.mentions(v));
            let is_size = |size: &&Term| matches!(size.as_op(), Some((Op::Card, _))) && is_closed(size);
            let sizes = term.subterms().into_iter().filter(is_size).filter(|size| size.mentions(var));
            for (size, value) in sizes.cartesian_product(self.named_values(&var.ty)) {
                self.partial(size, &[env.clone(), vec![(var.clone(), value)]].concat());
            }
        }
    }

    /// A formula that only mentions the items at the ends of each sequence, a number beyond each set
    /// of numbers, and the sets in hand where a quantifier ranges over sets.
    pub fn hints(&self) -> Id {
        let sets = self.ground_sets();
        let types = sets.iter().map(|&set| self.node(set).element.clone()).unique();
        let handles = types.filter(|ty| self.sorts.peek(&Type::set(ty.clone())).is_some()).flat_map(|ty| {
            let of_type = sets.iter().copied().filter(|&set| self.node(set).element == ty);
            of_type.rev().take(MOST_TRIED).chain([self.display(Vec::new(), &ty)]).map(Val::Set).collect_vec()
        });
        let values = sets.iter().flat_map(|&set| self.edges(set)).chain(handles).collect_vec();
        self.and(values.into_iter().map(|value| {
            let leaves = self.leaves(value).into_iter().map(Val::Scalar).collect_vec();
            self.flag("hint", self.carrier(&Type::Bool), &leaves)
        }))
    }

    fn edges(&self, set: Set) -> Vec<Val> {
        let node = self.node(set);
        if node.layout() == Layout::Sequence {
            let length = self.length(set);
            return [Id::ONE, self.int(2), self.sub(length, Id::ONE), length].map(|i| self.at(set, i)).into();
        }
        let is_unknown = matches!(node.form, Form::Variable { .. } | Form::Op(Op::Dom | Op::Ran));
        if node.element != Type::Int || !is_unknown || self.finite(set) != Id::TRUE {
            return Vec::new();
        }
        let beyond = self.add(self.max(self.extreme(set, End::Greatest).1, Id::ZERO), Id::ONE);
        vec![Val::Scalar(self.ite(self.member(set, Val::Scalar(beyond)), beyond, Id::ZERO))]
    }
}
