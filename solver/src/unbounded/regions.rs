//! Lemmas that compare the sizes of all the ground sets of one type, through their Venn regions.

use itertools::Itertools;
use zoracle_grammar::core::{Op, Type};

use super::encoder::Encoder;
use super::extremes::End;
use super::values::{Form, Set, Val};
use crate::smt::Id;

/// Limits for one type, which keep the lemmas few.
const MOST_COMPARED: usize = 10;
const MOST_OVERLAID: usize = 4;

impl Encoder {
    pub fn size_lemmas(&self) -> Id {
        let measured: Vec<Set> = self.seen.measured.borrow().iter().copied().collect();
        let measured: Vec<Set> = measured.into_iter().filter(|&set| self.is_worth_comparing(set)).collect();
        let types = measured.iter().map(|&set| self.node(set).element.clone()).unique();
        self.and(types.flat_map(|ty| {
            let sets = measured.iter().copied().filter(|&set| self.node(set).element == ty);
            let sets: Vec<Set> = sets.take(MOST_COMPARED).collect();
            [
                self.compare_pairs(&sets, &ty),
                self.overlay(&sets),
                self.count_named(&sets, &ty),
                self.spans(&sets, &ty),
            ]
        }))
    }

    fn is_worth_comparing(&self, set: Set) -> bool {
        let is_counted_otherwise =
            self.surely_function(set) == Id::TRUE || self.node(set).form == Form::Op(Op::Set);
        self.is_ground(set) && !is_counted_otherwise
    }

    /// A subset is no larger, and neither is what is a subset but for the named values.
    fn compare_pairs(&self, sets: &[Set], ty: &Type) -> Id {
        let named = self.display(self.named_values(ty), ty);
        let pairs = sets.iter().cartesian_product(sets).filter(|(a, b)| a != b);
        self.and(pairs.flat_map(|(&a, &b)| {
            let [rest_of_a, rest_of_b] = [a, b].map(|set| self.combine(Op::Minus, &[set, named]));
            [(a, b), (rest_of_a, rest_of_b)]
                .map(|(a, b)| self.implies(self.inclusion(a, b), self.subset_sizes(a, b)))
        }))
    }

    /// Each set is the sum of the regions into which its ingredients and the others' cut it.
    fn overlay(&self, sets: &[Set]) -> Id {
        let bases: Vec<Set> = sets.iter().flat_map(|&set| self.ingredients(set)).unique().collect();
        if !(2..=MOST_OVERLAID).contains(&bases.len()) {
            return Id::TRUE;
        }
        let regions: Vec<(Vec<Set>, Set)> = (bases.iter().copied().powerset().skip(1))
            .map(|inside| {
                let common = inside[1..].iter().fold(inside[0], |a, &b| self.combine(Op::Intersect, &[a, b]));
                let outside = bases.iter().filter(|base| !inside.contains(base));
                let region = outside.fold(common, |a, &b| self.combine(Op::Minus, &[a, b]));
                (inside, region)
            })
            .collect();
        let sums = sets.iter().chain(&bases).unique().map(|&set| {
            let parts = regions.iter().filter(|(inside, _)| self.holds_region(set, inside));
            self.implies(
                self.finite(set),
                self.eq(self.card(set), self.sum(parts.map(|&(_, r)| self.region_size(r)))),
            )
        });
        let sizes = regions.iter().map(|&(_, region)| {
            let size = self.region_size(region);
            let is_empty = self.iff(self.eq(size, Id::ZERO), self.is_empty(region));
            self.and([self.le(Id::ZERO, size), self.implies(self.finite(region), is_empty)])
        });
        self.and(sums.chain(sizes))
    }

    /// Like `card`, without the rules and facts that the overlay itself replaces.
    fn region_size(&self, region: Set) -> Id {
        self.number("region", region, &[])
    }

    /// The sets from which unions, intersections and differences make this one.
    fn ingredients(&self, set: Set) -> Vec<Set> {
        match self.node(set).as_op() {
            Some((Op::Union | Op::Intersect | Op::Minus, sets)) => {
                sets.iter().flat_map(|part| self.ingredients(part.set())).collect()
            }
            _ => vec![set],
        }
    }

    /// Whether a set holds the region that lies inside exactly these ingredients.
    fn holds_region(&self, set: Set, inside: &[Set]) -> bool {
        let holds = |part: Val| self.holds_region(part.set(), inside);
        match self.node(set).as_op() {
            Some((Op::Union, &[a, b])) => holds(a) || holds(b),
            Some((Op::Intersect, &[a, b])) => holds(a) && holds(b),
            Some((Op::Minus, &[a, b])) => holds(a) && !holds(b),
            _ => inside.contains(&set),
        }
    }

    /// A set is as large as the number of named values in it, and larger if it holds any other.
    fn count_named(&self, sets: &[Set], ty: &Type) -> Id {
        let named = self.named_values(ty);
        let all_named = self.display(named.clone(), ty);
        self.and(sets.iter().map(|&set| {
            let (size, inside) = (self.card(set), self.count_among(&named, &|x| self.member(set, x)));
            let exact = self.iff(self.eq(inside, size), self.inclusion(set, all_named));
            self.implies(self.finite(set), self.and([self.le(inside, size), exact]))
        }))
    }

    /// A set of integers fits between its extremes, and is finite if it has both.
    fn spans(&self, sets: &[Set], ty: &Type) -> Id {
        let is_open = |set: &&Set| *ty == Type::Int && self.ingredients(**set) == [**set];
        self.and(sets.iter().filter(is_open).map(|&set| {
            let [(has_least, least), (has_greatest, greatest)] =
                [End::Least, End::Greatest].map(|end| self.extreme(set, end));
            self.implies(
                self.and([has_least, has_greatest]),
                self.subset_sizes(set, self.range(least, greatest)),
            )
        }))
    }
}
