//! How a declaration presents its values: what the type alone does not say.

use super::{Binder, Kind, Op, Term, Type};

/// A type with its sets told apart by how they were declared. It is a hint, never a constraint.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    /// An integer, or a value of a given set or a free type.
    Scalar,
    /// A tuple or a binding.
    Parts(Vec<Shape>),
    /// Any other set. A relation is a set of `Parts`.
    Set(Box<Shape>),
    Sequence(Box<Shape>),
    /// A function or a bag. A total function has the set on which it is total.
    Function {
        key: Box<Shape>,
        value: Box<Shape>,
        total_on: Option<Term>,
    },
}

impl Shape {
    /// The shape of the members of a declared set.
    pub fn of_members(set: &Term) -> Shape {
        let members = |set| Box::new(Shape::of_members(set));
        match set.kind() {
            Kind::Op(op, args) => match (op, args.as_slice()) {
                (Op::Seqs | Op::Seqs1 | Op::InjectiveSeqs, [of]) => Shape::Sequence(members(of)),
                (Op::Power | Op::Power1 | Op::Finset | Op::Finset1, [of]) => Shape::Set(members(of)),
                (Op::Bags, [of]) => {
                    Shape::Function { key: members(of), value: Box::new(Shape::Scalar), total_on: None }
                }
                (Op::Arrow(arrow), [from, to]) if arrow.is_function() => {
                    let total_on = arrow.is_total().then(|| from.clone());
                    Shape::Function { key: members(from), value: members(to), total_on }
                }
                (Op::Arrow(_), sides) => {
                    Shape::Set(Box::new(Shape::Parts(sides.iter().map(Shape::of_members).collect())))
                }
                (Op::Cross, sides) => Shape::Parts(sides.iter().map(Shape::of_members).collect()),
                (Op::Minus | Op::Intersect | Op::Union, [first, _]) | (Op::If, [_, first, _]) => {
                    Shape::of_members(first)
                }
                (Op::Set, [first, ..]) => Shape::of_term(first, &[]),
                _ => Shape::of_elements(set.ty()),
            },
            Kind::Bind(Binder::Set, scope) => Shape::of_term(&scope.body, &scope.guard.conjuncts()),
            _ => Shape::of_elements(set.ty()),
        }
    }

    /// The shape of a value about which only the type is known.
    pub fn of_type(ty: &Type) -> Shape {
        match ty {
            Type::Set(element) => Shape::Set(Box::new(Shape::of_type(element))),
            Type::Tuple(_) | Type::Record(_) => {
                Shape::Parts(ty.parts().into_iter().map(Shape::of_type).collect())
            }
            _ => Shape::Scalar,
        }
    }

    /// The shape of a term whose variables are declared among `facts`.
    pub fn of_term(term: &Term, facts: &[Term]) -> Shape {
        let declared = facts.iter().find_map(|fact| match fact.as_op()? {
            (Op::In, [member, set]) if member == term => Some(Shape::of_members(set)),
            _ => None,
        });
        declared.unwrap_or_else(|| match (term.as_op(), term.ty().sides()) {
            (Some((Op::Tuple, parts)), _) => {
                Shape::Parts(parts.iter().map(|part| Shape::of_term(part, facts)).collect())
            }
            (Some((Op::Seq, _)), Some((_, element))) => Shape::Sequence(Box::new(Shape::of_type(element))),
            _ => Shape::of_type(term.ty()),
        })
    }

    fn of_elements(set: &Type) -> Shape {
        set.element().map_or(Shape::Scalar, Shape::of_type)
    }
}
