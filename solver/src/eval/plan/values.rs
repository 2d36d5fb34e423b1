//! The kinds of generator, over terms while planning and over operands while searching.

use zoracle_grammar::core::Type;

use super::sorted::Order;
use crate::eval::points::Landmarks;

/// `Members` and `Image` give just their own values. The others may give more, for a test to reject.
pub(super) enum Values<T> {
    Members(T),
    /// What a relation of this type maps a key to.
    Image(T, T, Type),
    Integers(Bounds<T>),
    /// One of each kind that the goals can tell apart or, if those cannot be found, the other values.
    Points(Landmarks<T>, Box<Values<T>>),
    Subsets(T),
    /// `forced` with each subset of `free` or, if those two cannot be listed, the subsets of `of`.
    Supersets {
        forced: T,
        free: T,
        of: T,
    },
    Functions {
        from: T,
        to: T,
        is_total: bool,
    },
    /// Of members of a set, with bounds on the length.
    Sequences(T, Bounds<T>),
    /// The sequences of a bag's items, or the one that is in order.
    Arrangements(T, Option<Order>),
}

pub(super) struct Bounds<T> {
    pub lower: Vec<T>,
    pub upper: Vec<T>,
}

impl<T> Values<T> {
    pub fn map<U>(&self, change: &mut impl FnMut(&T) -> U) -> Values<U> {
        match self {
            Values::Points(landmarks, all) => {
                Values::Points(landmarks.map(&mut *change), Box::new(all.map(change)))
            }
            Values::Members(set) => Values::Members(change(set)),
            Values::Image(relation, key, ty) => Values::Image(change(relation), change(key), ty.clone()),
            Values::Integers(bounds) => Values::Integers(bounds.map(change)),
            Values::Subsets(set) => Values::Subsets(change(set)),
            Values::Functions { from, to, is_total } => {
                Values::Functions { from: change(from), to: change(to), is_total: *is_total }
            }
            Values::Sequences(set, length) => Values::Sequences(change(set), length.map(change)),
            Values::Supersets { forced, free, of } => {
                Values::Supersets { forced: change(forced), free: change(free), of: change(of) }
            }
            Values::Arrangements(bag, order) => Values::Arrangements(change(bag), *order),
        }
    }
}

impl<T> Bounds<T> {
    fn map<U>(&self, mut change: impl FnMut(&T) -> U) -> Bounds<U> {
        Bounds {
            lower: self.lower.iter().map(&mut change).collect(),
            upper: self.upper.iter().map(change).collect(),
        }
    }
}
