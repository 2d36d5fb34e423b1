//! Which operator of the core each name of the toolkit is lowered to.

use crate::core::{Arrow, Op, Term};

/// Where an operator of the core gets its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// From the generic parameters of a set, as in `X ⇸ Y`.
    Set,
    /// From what a function is applied to.
    Function,
    /// Likewise, in reverse order.
    Reversed,
    /// From what is said to be in a relation.
    Relation,
}

pub const OPERATORS: &[(&str, Op, Form)] = &[
    ("- _", Op::Neg, Form::Function),
    ("_ + _", Op::Add, Form::Function),
    ("_ - _", Op::Sub, Form::Function),
    ("_ * _", Op::Mul, Form::Function),
    ("_ div _", Op::Div, Form::Function),
    ("_ mod _", Op::Mod, Form::Function),
    ("_ < _", Op::Less, Form::Relation),
    ("_ ≤ _", Op::LessEq, Form::Relation),
    ("_ > _", Op::Greater, Form::Relation),
    ("_ ≥ _", Op::GreaterEq, Form::Relation),
    ("_ ≠ _", Op::NotEq, Form::Relation),
    ("_ ∉ _", Op::NotIn, Form::Relation),
    ("finite", Op::Finite, Form::Relation),
    ("#", Op::Card, Form::Function),
    ("_ ⁺", Op::Closure, Form::Function),
    ("_ ↗ _ ↙", Op::Iterate, Form::Reversed),
    ("ℕ", Op::Nat, Form::Set),
    ("ℕ₁", Op::Nat1, Form::Set),
    ("_ .. _", Op::Range, Form::Function),
    ("min", Op::Min, Form::Function),
    ("max", Op::Max, Form::Function),
    ("ℙ₁ _", Op::Power1, Form::Set),
    ("𝔽 _", Op::Finset, Form::Set),
    ("𝔽₁ _", Op::Finset1, Form::Set),
    ("_ ⊆ _", Op::SubsetEq, Form::Relation),
    ("_ ⊂ _", Op::Subset, Form::Relation),
    ("_ ∪ _", Op::Union, Form::Function),
    ("_ ∩ _", Op::Intersect, Form::Function),
    ("_ ∖ _", Op::Minus, Form::Function),
    ("⋃", Op::BigUnion, Form::Function),
    ("⋂", Op::BigIntersect, Form::Function),
    ("disjoint _", Op::Disjoint, Form::Relation),
    ("_ partition _", Op::Partition, Form::Relation),
    ("_ ↔ _", Op::Arrow(Arrow::Relation), Form::Set),
    ("_ ⇸ _", Op::Arrow(Arrow::PartialFunction), Form::Set),
    ("_ → _", Op::Arrow(Arrow::TotalFunction), Form::Set),
    ("_ ⤔ _", Op::Arrow(Arrow::PartialInjection), Form::Set),
    ("_ ↣ _", Op::Arrow(Arrow::TotalInjection), Form::Set),
    ("_ ⤀ _", Op::Arrow(Arrow::PartialSurjection), Form::Set),
    ("_ ↠ _", Op::Arrow(Arrow::TotalSurjection), Form::Set),
    ("_ ⤖ _", Op::Arrow(Arrow::Bijection), Form::Set),
    ("_ ⇻ _", Op::Arrow(Arrow::FiniteFunction), Form::Set),
    ("_ ⤕ _", Op::Arrow(Arrow::FiniteInjection), Form::Set),
    ("dom", Op::Dom, Form::Function),
    ("ran", Op::Ran, Form::Function),
    ("id _", Op::Id, Form::Set),
    ("_ ⨾ _", Op::Compose, Form::Function),
    ("_ ◁ _", Op::DomRestrict, Form::Function),
    ("_ ▷ _", Op::RanRestrict, Form::Function),
    ("_ ⩤ _", Op::DomSubtract, Form::Function),
    ("_ ⩥ _", Op::RanSubtract, Form::Function),
    ("_ ∼", Op::Inverse, Form::Function),
    ("_ ⦇ _ ⦈", Op::Image, Form::Function),
    ("_ ⊕ _", Op::Override, Form::Function),
    ("_ *", Op::ReflexiveClosure, Form::Function),
    ("seq _", Op::Seqs, Form::Set),
    ("seq₁ _", Op::Seqs1, Form::Set),
    ("iseq _", Op::InjectiveSeqs, Form::Set),
    ("_ ⁀ _", Op::Cat, Form::Function),
    ("⁀/", Op::Flatten, Form::Function),
    ("head", Op::Head, Form::Function),
    ("last", Op::Last, Form::Function),
    ("tail", Op::Tail, Form::Function),
    ("front", Op::Front, Form::Function),
    ("rev", Op::Reverse, Form::Function),
    ("squash", Op::Squash, Form::Function),
    ("_ ↿ _", Op::Extract, Form::Function),
    ("_ ↾ _", Op::Filter, Form::Function),
    ("_ prefix _", Op::Prefix, Form::Relation),
    ("_ suffix _", Op::Suffix, Form::Relation),
    ("_ infix _", Op::Infix, Form::Relation),
    ("bag _", Op::Bags, Form::Set),
    ("_ ♯ _", Op::Count, Form::Function),
    ("_ ⊗ _", Op::Scale, Form::Function),
    ("_ ⋿ _", Op::InBag, Form::Relation),
    ("_ ⊑ _", Op::SubBagEq, Form::Relation),
    ("_ ⊎ _", Op::BagUnion, Form::Function),
    ("_ ⩁ _", Op::BagMinus, Form::Function),
    ("items", Op::Items, Form::Function),
];

/// The names that the toolkit uses and that are no part of Z.
pub const PRIVATE: &[&str] = &["finite"];

/// The name or template of an operator that is written as one of the toolkit's.
pub fn name_of(op: Op) -> Option<&'static str> {
    OPERATORS.iter().find(|row| row.1 == op).map(|row| row.0)
}

/// Whether a set's form shows it to hold all the values of its type.
pub fn is_whole(set: &Term) -> bool {
    match set.as_op() {
        Some((Op::Carrier | Op::Power | Op::Cross | Op::Arrow(Arrow::Relation), sets)) => {
            sets.iter().all(is_whole)
        }
        _ => false,
    }
}
