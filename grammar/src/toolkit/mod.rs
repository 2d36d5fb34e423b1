//! The mathematical toolkit, declared and defined in Z.

use crate::core::Term;

/// The Z definition of the operator at the root of `term`, applied to its arguments.
///
/// The result equals `term` wherever `term` is defined. It is undefined wherever `term` is, given
/// that every argument is defined: the caller keeps the operator strict. It is `None` for a
/// primitive operator and for a term that is no operator. Unfolding repeatedly ends in primitives.
pub fn unfold(_term: &Term) -> Option<Term> {
    None
}
