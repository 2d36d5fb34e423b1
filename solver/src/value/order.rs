//! Equality, hashing and order of values, with the common cases inline.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use zoracle_grammar::core::IBig;

use super::Value;

impl Value {
    /// Whether it is plain at a glance that the two are equal: as scalars, or as the same memory.
    #[inline(always)]
    pub fn is_identical(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Set(a), Value::Set(b)) => std::ptr::eq(a.node(), b.node()),
            (Value::Tuple(a), Value::Tuple(b)) => Arc::ptr_eq(a, b),
            (Value::Int(a), Value::Int(b)) => a == b,
            (Value::Element(a), Value::Element(b)) => same_name(a.as_bytes(), b.as_bytes()),
            (Value::Constant(a), Value::Constant(b)) => a == b,
            _ => false,
        }
    }

    fn rank(&self) -> u8 {
        match self {
            Value::Bool(_) => 0,
            Value::Big(n) if **n < IBig::ZERO => 1,
            Value::Int(_) => 2,
            Value::Big(_) => 3,
            Value::Element(_) => 4,
            Value::Constant(_) | Value::Constructed(..) => 5,
            Value::Tuple(_) => 6,
            Value::Set(_) => 7,
            Value::Total(_) => 8,
            Value::Symbolic(_) => 9,
        }
    }

    fn eq_compound(&self, other: &Value) -> bool {
        use Value::*;
        match (self, other) {
            (Bool(a), Bool(b)) => a == b,
            (Big(a), Big(b)) => a == b,
            (Constructed(a, x), Constructed(b, y)) => a == b && (Arc::ptr_eq(x, y) || x == y),
            (Tuple(a), Tuple(b)) => Arc::ptr_eq(a, b) || a == b,
            (Set(a), Set(b)) => a == b,
            (Total(a), Total(b)) => a == b,
            (Symbolic(a), Symbolic(b)) => a == b,
            _ => false,
        }
    }

    fn cmp_compound(&self, other: &Value) -> Ordering {
        use Value::*;
        match (self, other) {
            (Bool(a), Bool(b)) => a.cmp(b),
            (Big(a), Big(b)) => a.cmp(b),
            (Constructed(a, x), Constructed(b, y)) => (a, x).cmp(&(b, y)),
            (Constant(a), Constructed(b, _)) => a.cmp(b).then(Ordering::Less),
            (Constructed(a, _), Constant(b)) => a.cmp(b).then(Ordering::Greater),
            (Tuple(a), Tuple(b)) => a.cmp(b),
            (Set(a), Set(b)) => a.cmp(b),
            (Total(a), Total(b)) => a.cmp(b),
            (Symbolic(a), Symbolic(b)) => a.cmp(b),
            _ => self.rank().cmp(&other.rank()),
        }
    }
}

impl PartialEq for Value {
    #[inline(always)]
    fn eq(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Int(a), Value::Int(b)) => a == b,
            (Value::Element(a), Value::Element(b)) => same_name(a.as_bytes(), b.as_bytes()),
            (Value::Constant(a), Value::Constant(b)) => a == b,
            _ => self.eq_compound(other),
        }
    }
}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Value::Bool(value) => value.hash(state),
            Value::Int(n) => n.hash(state),
            Value::Big(n) => n.hash(state),
            Value::Element(name) => name.hash(state),
            Value::Constant(branch) => branch.hash(state),
            Value::Constructed(branch, argument) => (branch, argument).hash(state),
            Value::Tuple(parts) => parts.hash(state),
            Value::Set(set) => set.hash(state),
            Value::Total(total) => total.hash(state),
            Value::Symbolic(set) => set.hash(state),
        }
    }
}

impl Ord for Value {
    #[inline]
    fn cmp(&self, other: &Value) -> Ordering {
        match (self, other) {
            (Value::Int(a), Value::Int(b)) => a.cmp(b),
            (Value::Element(a), Value::Element(b)) => natural_order(a.as_bytes(), b.as_bytes()),
            (Value::Constant(a), Value::Constant(b)) => a.cmp(b),
            _ => self.cmp_compound(other),
        }
    }
}

impl PartialOrd for Value {
    #[inline]
    fn partial_cmp(&self, other: &Value) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Names are short and mostly differ at the end, so that `memcmp` need seldom be called.
#[inline]
fn same_name(a: &[u8], b: &[u8]) -> bool {
    match (a.last_chunk::<4>(), b.last_chunk::<4>()) {
        (Some(x), Some(y)) if a.len() <= 8 => {
            x == y && a.len() == b.len() && a.first_chunk::<4>() == b.first_chunk::<4>()
        }
        _ => a.len() == b.len() && a.last() == b.last() && (a.len() <= 1 || a == b),
    }
}

/// The order of bytes, except that the shorter of two runs of digits comes first: `A2` before `A10`.
fn natural_order(a: &[u8], b: &[u8]) -> Ordering {
    let Some(at) = (0..a.len().min(b.len())).find(|&at| a[at] != b[at]) else { return a.len().cmp(&b.len()) };
    let digits = |name: &[u8]| name[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let (left, right) = (digits(a), digits(b));
    let in_number = (left > 0 && right > 0) || (at > 0 && a[at - 1].is_ascii_digit());
    if in_number && left != right { left.cmp(&right) } else { a[at].cmp(&b[at]) }
}
