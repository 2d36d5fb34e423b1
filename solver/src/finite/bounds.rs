//! How much room an encoding gives its unknowns.

use std::ops::Range;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use zoracle_grammar::core::{Name, Term, Type, Var};

use super::layout::Layout;

/// The part of the bounds that is chosen, and not read off the terms.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Scale {
    /// How many members of a collection are unknown independently.
    pub width: usize,
    /// Larger sizes that collections can reach, in ascending order. They do so with *ballast*:
    /// members whose keys are literals, and which come and go in blocks.
    pub capacities: Vec<usize>,
    /// Whether the keys of a block map to values that differ, and not all to one.
    pub varied: bool,
    /// Whether constants that are partial functions are made total, as an infinite domain needs.
    pub total: bool,
    /// Whether unknowns are as plain as can be: one slot in a collection, and no point in a table.
    pub lean: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Bounds {
    pub scale: Scale,
    pub layouts: IndexMap<Var, Layout>,
    /// The given sets of which a witness says which elements there are.
    pub whole: Vec<Name>,
    /// Those of them whose elements a fact lists.
    pub pinned: Vec<(Name, IndexSet<Name>)>,
    pub stock: Stock,
}

/// The values that the terms spell out, which unknowns must be able to match.
#[derive(Clone, Debug, Default)]
pub(super) struct Stock {
    /// The named elements, each with its given set.
    pub elements: IndexSet<(Name, Name)>,
    /// The variables of given types, for each of which there is one element more.
    pub singles: IndexSet<Var>,
    /// The members and the keys of literal sets.
    pub members: IndexSet<Term>,
    /// The length of the longest literal sequence.
    pub longest: usize,
}

/// Sizes this near to a capacity are reached one member at a time.
const MARGIN: usize = 2;

impl Scale {
    pub fn of_width(width: usize) -> Scale {
        Scale { width, capacities: Vec::new(), varied: false, total: false, lean: false }
    }

    /// How many members of ballast there are.
    pub(super) fn ballast(&self) -> usize {
        self.capacities.last().map_or(0, |largest| largest + MARGIN)
    }

    /// The blocks of ballast, where the first key is `first`. Around each capacity, whether taken as
    /// a size or as a key, they hold one member each.
    pub(super) fn blocks(&self, first: i64) -> Vec<Range<usize>> {
        let as_keys =
            self.capacities.iter().filter_map(|&key| usize::try_from((key as i64).checked_sub(first)?).ok());
        let marks = self.capacities.iter().copied().chain(as_keys).chain([0]);
        let cuts = marks.flat_map(|mark| mark.saturating_sub(MARGIN)..=mark + MARGIN);
        let cuts = cuts.chain([self.width]).filter(|&cut| cut <= self.ballast()).sorted().dedup();
        cuts.tuple_windows().map(|(start, end)| start..end).collect()
    }
}

impl Bounds {
    /// The most items of a sequence, values of a range that varies, and nested recursive calls.
    pub fn reach(&self) -> usize {
        (self.scale.width + self.stock.longest).max(self.scale.ballast())
    }

    /// Whether an encoding with these bounds can serve where `other` is needed.
    pub fn covers(&self, other: &Bounds) -> bool {
        let agrees = |(var, layout)| self.layouts.get::<Var>(var).is_none_or(|own| own == layout);
        (&self.whole, &self.pinned) == (&other.whole, &other.pinned)
            && self.stock.covers(&other.stock)
            && other.layouts.iter().all(agrees)
    }
}

impl Stock {
    pub fn extend(&mut self, other: &Stock) {
        self.elements.extend(other.elements.iter().cloned());
        self.singles.extend(other.singles.iter().cloned());
        self.members.extend(other.members.iter().cloned());
        self.longest = self.longest.max(other.longest);
    }

    pub fn size(&self) -> usize {
        self.elements.len() + self.members.len() + self.longest
    }

    pub fn members_of<'a>(&'a self, ty: &'a Type) -> impl Iterator<Item = &'a Term> {
        self.members.iter().filter(move |member| member.ty() == ty)
    }

    fn covers(&self, other: &Stock) -> bool {
        other.elements.is_subset(&self.elements)
            && other.singles.is_subset(&self.singles)
            && other.members.is_subset(&self.members)
            && other.longest <= self.longest
    }
}
