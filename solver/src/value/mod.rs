//! Concrete values: small, immutable, cheap to clone and totally ordered.

mod algebra;
mod entry;
mod infinite;
mod order;
mod sequence;
mod set;
mod tree;
mod walk;

use std::collections::BTreeMap;
use std::sync::Arc;

use zoracle_grammar::Spec;
use zoracle_grammar::core::{IBig, Name, Op, Term, Type, Var};

pub(crate) use entry::{Entry, Sign};
pub use infinite::{Symbolic, Total};
pub use set::Set;

/// Values of variables. A given set's whole carrier, where it matters, stands under [`Var::carrier`].
pub type Assignment = BTreeMap<Var, Value>;

/// A value of some type, which it does not record.
///
/// Equal values mean the same. Unequal ones differ in Z too, if both are [plain](Value::is_plain).
#[derive(Clone, Debug, Eq)]
// A tag as wide as a word lets values be moved in whole words, which avoids store-forwarding stalls.
#[repr(u64)]
pub enum Value {
    Bool(bool),
    Int(i64),
    /// An integer that does not fit `Int`. [`Value::from`] picks the right one of the two.
    Big(Arc<IBig>),
    /// An element of a given set.
    Element(Name),
    /// A free type's branch without an argument, by index.
    Constant(u32),
    /// A free type's constructor, by index, and its argument.
    Constructed(u32, Arc<Value>),
    /// A tuple, or a binding with its fields in the order of its type.
    Tuple(Arc<[Value]>),
    /// A finite set, relation, function, sequence or bag.
    Set(Set),
    Total(Arc<Total>),
    Symbolic(Symbolic),
}

impl Value {
    pub fn element(name: impl Into<Name>) -> Value {
        Value::Element(name.into())
    }

    pub fn constructed(branch: u32, argument: Value) -> Value {
        Value::Constructed(branch, Arc::new(argument))
    }

    pub fn tuple(parts: impl IntoIterator<Item = Value>) -> Value {
        Value::Tuple(parts.into_iter().collect())
    }

    pub fn pair(left: Value, right: Value) -> Value {
        Value::Tuple(Arc::new([left, right]))
    }

    pub fn set(elements: impl IntoIterator<Item = Value>) -> Value {
        Value::Set(elements.into_iter().collect())
    }

    pub fn relation(pairs: impl IntoIterator<Item = (Value, Value)>) -> Value {
        Value::Set(Set::from_pairs(pairs))
    }

    pub fn sequence(elements: impl IntoIterator<Item = Value>) -> Value {
        Value::Set(Set::from_sequence(elements))
    }

    /// The function on the set `domain` that gives `default` wherever the pairs `points` give nothing.
    pub fn total(domain: Term, points: Set, default: Value) -> Value {
        Value::Total(Arc::new(Total::new(domain, points, default)))
    }

    #[inline]
    pub fn as_i64(&self) -> Option<i64> {
        match self {
            Value::Int(n) => Some(*n),
            _ => None,
        }
    }

    pub fn to_integer(&self) -> Option<IBig> {
        match self {
            Value::Int(n) => Some(IBig::from(*n)),
            Value::Big(n) => Some(IBig::clone(n)),
            _ => None,
        }
    }

    #[inline]
    pub fn as_set(&self) -> Option<&Set> {
        match self {
            Value::Set(set) => Some(set),
            _ => None,
        }
    }

    /// The parts of a tuple or a binding. Other values have none.
    #[inline]
    pub fn parts(&self) -> &[Value] {
        match self {
            Value::Tuple(parts) => parts,
            _ => &[],
        }
    }

    /// Whether every set in the value is listed in full.
    #[inline]
    pub fn is_plain(&self) -> bool {
        match self {
            Value::Int(_) | Value::Element(_) | Value::Constant(_) => true,
            Value::Set(set) => set.is_plain(),
            _ => self.is_plain_inside(),
        }
    }

    fn is_plain_inside(&self) -> bool {
        match self {
            Value::Constructed(_, argument) => argument.is_plain(),
            Value::Tuple(parts) => parts.iter().all(Value::is_plain),
            Value::Total(_) | Value::Symbolic(_) => false,
            _ => true,
        }
    }

    /// The closed term of type `ty` that has this value.
    pub fn to_term(&self, spec: &Spec, ty: &Type) -> Term {
        let node = |op, args: Vec<Term>| Term::op(op, args, ty.clone());
        match self {
            Value::Bool(value) => Term::bool(*value),
            Value::Int(n) => Term::int(*n),
            Value::Big(n) => Term::int(IBig::clone(n)),
            Value::Element(name) => Term::element(name.clone(), ty.clone()),
            Value::Constant(branch) => node(Op::Construct(*branch), Vec::new()),
            Value::Constructed(branch, argument) => {
                let declared = spec.branches(ty)[*branch as usize].argument.as_ref();
                let inner = declared.and_then(|set| set.ty().element()).expect("a constructor has a set");
                node(Op::Construct(*branch), vec![argument.to_term(spec, inner)])
            }
            Value::Tuple(parts) => node(
                Op::Tuple,
                parts.iter().zip(ty.parts()).map(|(part, ty)| part.to_term(spec, ty)).collect(),
            ),
            Value::Set(set) => match (set.as_sequence(), ty.sides()) {
                (Some(elements), Some((Type::Int, inner))) if !set.is_empty() => {
                    node(Op::Seq, elements.map(|element| element.to_term(spec, inner)).collect())
                }
                _ => {
                    let inner = ty.element().expect("a set has a set's type");
                    node(Op::Set, set.iter().map(|element| element.to_term(spec, inner)).collect())
                }
            },
            Value::Total(total) => total.to_term(spec, ty),
            Value::Symbolic(Symbolic(term)) => term.clone(),
        }
    }
}

impl From<i64> for Value {
    fn from(n: i64) -> Value {
        Value::Int(n)
    }
}

impl From<IBig> for Value {
    fn from(n: IBig) -> Value {
        i64::try_from(&n).map_or_else(|_| Value::Big(Arc::new(n)), Value::Int)
    }
}

impl From<Set> for Value {
    fn from(set: Set) -> Value {
        Value::Set(set)
    }
}
