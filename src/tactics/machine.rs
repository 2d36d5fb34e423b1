//! `--int-range`: the extremes of the implementation's integers.

use std::fmt;
use std::str::FromStr;

use zoracle_grammar::core::{IBig, Op, Term, Type};

use super::sites::Site;
use super::{Partition, Subject};
use crate::domains::terms::compare;
use crate::model::Operation;

/// A machine's integer type, such as `i32` or `u8`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IntRange {
    signed: bool,
    bits: usize,
}

impl IntRange {
    /// The least and the greatest value.
    fn ends(self) -> [Term; 2] {
        let size = IBig::ONE << (self.bits - usize::from(self.signed));
        [if self.signed { Term::int(-size.clone()) } else { Term::int(0) }, Term::int(size - IBig::ONE)]
    }

    /// That each integer variable of an operation fits, those that the test supplies first.
    pub fn bounds(self, operation: &Operation) -> Vec<Term> {
        let [low, high] = self.ends();
        let fits =
            |value: Term| Term::and([compare(&low, Op::LessEq, &value), compare(&value, Op::LessEq, &high)]);
        operation.vars().iter().filter(|var| var.ty == Type::Int).map(Term::var).map(fits).collect()
    }
}

impl FromStr for IntRange {
    type Err = String;

    fn from_str(text: &str) -> Result<IntRange, String> {
        match text.split_at_checked(1).map(|(sign, bits)| (sign, bits.parse())) {
            Some((sign @ ("i" | "u"), Ok(bits @ 2..=256))) => Ok(IntRange { signed: sign == "i", bits }),
            _ => Err("expected `i` or `u` and a number of bits, such as i32, i64 or u8".into()),
        }
    }
}

impl fmt::Display for IntRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.signed { 'i' } else { 'u' }, self.bits)
    }
}

/// Each integer that the operation uses or computes, at each end of the range.
pub(super) fn extremes(subject: &Subject) -> Vec<Partition> {
    let Some(range) = subject.options.int_range else { return Vec::new() };
    let results = subject.outline.changes().map(|(var, _)| Site::plain(Term::var(var)));
    let values = subject.operands.iter().cloned().chain(results).filter(|site| *site.term.ty() == Type::Int);
    values
        .map(|site| range.ends().iter().map(|end| subject.aim_at(&site, site.term.equals(end))).collect())
        .collect()
}
