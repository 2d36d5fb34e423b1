//! Transitive closure and iteration, which first-order facts can only approximate.

use itertools::Itertools;
use zoracle_grammar::core::Op;

use super::encoder::Encoder;
use super::values::{Form, Set, Val};
use crate::smt::Id;

/// A relation iterated at most this often is written out as compositions.
const MOST_COMPOSED: u32 = 4;
/// How many sets the lemmas try as induction hypotheses.
const MOST_CANDIDATES: usize = 6;

impl Encoder {
    /// `r⁺`. With one more pair, `(r ∪ {a ↦ b})⁺ = r⁺ ∪ (r* ⨾ {a ↦ b} ⨾ r*)`.
    pub fn closure(&self, relation: Set) -> Set {
        match self.node(relation).as_op() {
            Some((Op::Union, &[Val::Set(old), Val::Set(new)]))
                if matches!(self.node(new).as_op(), Some((Op::Set, [_]))) =>
            {
                let paths = self.closure(old);
                let reflexive = self.combine(Op::Union, &[self.identity(old), paths]);
                let through =
                    self.combine(Op::Compose, &[self.combine(Op::Compose, &[reflexive, new]), reflexive]);
                self.combine(Op::Union, &[paths, through])
            }
            Some((Op::Override, &[Val::Set(old), Val::Set(new)])) => {
                self.closure(self.combine(Op::Union, &[self.not_overridden(old, new), new]))
            }
            Some((Op::Inverse, &[Val::Set(inner)])) => self.inverse(self.closure(inner)),
            Some((Op::Closure, _) | (Op::Set, [] | [_])) => relation,
            _ => self.combine(Op::Closure, &[relation]),
        }
    }

    pub fn iterate(&self, times: Id, relation: Set) -> Set {
        match self.small_int(times).filter(|n| n.unsigned_abs() <= MOST_COMPOSED) {
            Some(0) => self.identity(relation),
            Some(1) => relation,
            Some(..0) => self.iterate(self.neg(times), self.inverse(relation)),
            Some(n) => self.combine(Op::Compose, &[relation, self.iterate(self.int(n - 1), relation)]),
            None => {
                let args = vec![Val::Scalar(times), Val::Set(relation)];
                self.intern(Form::Op(Op::Iterate), args, self.node(relation).element.clone())
            }
        }
    }

    pub fn path_facts(&self, paths: Set) -> Id {
        match self.node(paths).as_op() {
            Some((Op::Closure, &[Val::Set(steps)])) => {
                let longer = [[steps, paths], [paths, steps]].map(|sides| self.combine(Op::Compose, &sides));
                let unrolled =
                    longer.map(|longer| self.inclusion(paths, self.combine(Op::Union, &[steps, longer])));
                let transitive = self.inclusion(self.combine(Op::Compose, &[paths, paths]), paths);
                self.and([self.inclusion(steps, paths), transitive, unrolled[0], unrolled[1]])
            }
            Some((Op::Iterate, &[Val::Scalar(times), Val::Set(steps)])) => {
                let written_out = (-1..=2).map(|n| {
                    let same = self.equal(Val::Set(paths), Val::Set(self.iterate(self.int(n), steps)));
                    self.implies(self.eq(times, self.int(n)), same)
                });
                let forwards =
                    self.implies(self.lt(Id::ZERO, times), self.inclusion(paths, self.closure(steps)));
                self.and(written_out.chain([forwards]))
            }
            _ => Id::TRUE,
        }
    }

    /// Induction: `r⁺` lies within each relation that holds `r` and stays closed under a further
    /// step, and never leaves a set that `r` does not leave.
    pub fn closure_lemmas(&self) -> Id {
        let used = self.ground_sets();
        let closures = used.iter().flat_map(|&set| self.closures_in(set)).unique().collect_vec();
        self.and(closures.iter().flat_map(|&paths| {
            let (node, steps) = (self.node(paths), self.node(paths).args[0].set());
            let of_type = |ty| {
                let sets = closures.iter().chain(&used).copied().unique();
                sets.filter(|&set| set != paths && self.node(set).element == ty)
                    .take(MOST_CANDIDATES)
                    .collect_vec()
            };
            let relations = of_type(node.element.clone()).into_iter().map(move |bound| {
                let extended = self.combine(Op::Union, &[steps, self.combine(Op::Compose, &[bound, steps])]);
                self.implies(self.inclusion(extended, bound), self.inclusion(paths, bound))
            });
            let sets = of_type(node.element.parts()[0].clone()).into_iter().map(move |set| {
                let stays =
                    |r| self.all_pairs(r, &|x, y| self.implies(self.member(set, x), self.member(set, y)));
                self.implies(stays(steps), stays(paths))
            });
            relations.chain(sets)
        }))
    }

    fn closures_in(&self, set: Set) -> Vec<Set> {
        let node = self.node(set);
        let parts =
            node.args.iter().filter_map(|arg| if let Val::Set(part) = arg { Some(*part) } else { None });
        let own = (node.form == Form::Op(Op::Closure)).then_some(set);
        own.into_iter().chain(parts.flat_map(|part| self.closures_in(part))).unique().collect()
    }
}
