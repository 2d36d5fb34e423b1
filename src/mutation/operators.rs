//! The mutation operators. To add one, write its function and give it a row in [`OPERATORS`].

use zoracle_grammar::core::{Binder, IBig, Kind, Label, Op, Term, Type, Var};

use super::Spot;
use crate::domains::terms::{constants, is_ordering, is_primed};
use crate::model::Role;

/// A variable is swapped for at most this many others.
const MAX_SWAPS: usize = 2;

#[derive(Debug)]
pub struct Operator {
    pub name: &'static str,
    /// The terms, of the same type, that may stand in for the spot's.
    pub apply: fn(&Spot) -> Vec<Term>,
}

pub const OPERATORS: &[Operator] = &[
    Operator { name: "operator", apply: other_operator },
    Operator { name: "order", apply: exchanged_operands },
    Operator { name: "operand", apply: operand_alone },
    Operator { name: "constant", apply: other_constant },
    Operator { name: "variable", apply: other_variable },
    Operator { name: "condition", apply: dropped_condition },
    Operator { name: "update", apply: dropped_update },
    Operator { name: "member", apply: dropped_member },
];

/// The operators for which each is mistaken. They take and give the same types.
fn confusions(op: Op, args: &[Term]) -> &'static [Op] {
    use Op::*;
    match op {
        Eq if *args[0].ty() == Type::Int => &[NotEq, LessEq, GreaterEq],
        NotEq if *args[0].ty() == Type::Int => &[Eq, Less, Greater],
        Eq => &[NotEq],
        NotEq => &[Eq],
        Less => &[LessEq, Greater, NotEq],
        LessEq => &[Less, GreaterEq, Eq],
        Greater => &[GreaterEq, Less, NotEq],
        GreaterEq => &[Greater, LessEq, Eq],
        In => &[NotIn],
        NotIn => &[In],
        Implies => &[Iff, And],
        Iff => &[Implies],
        Add => &[Sub],
        Sub | Mul => &[Add],
        Div => &[Mod],
        Mod => &[Div],
        Min => &[Max],
        Max => &[Min],
        Nat => &[Nat1],
        Nat1 => &[Nat],
        SubsetEq => &[Subset, Eq],
        Subset => &[SubsetEq],
        Union => &[Intersect, Minus],
        Intersect => &[Union, Minus],
        Minus => &[Union, Intersect],
        BigUnion => &[BigIntersect],
        Dom if is_homogeneous(&args[0]) => &[Ran],
        Ran if is_homogeneous(&args[0]) => &[Dom],
        Override => &[Union],
        DomRestrict => &[DomSubtract],
        DomSubtract => &[DomRestrict],
        RanRestrict => &[RanSubtract],
        RanSubtract => &[RanRestrict],
        Closure => &[ReflexiveClosure],
        ReflexiveClosure => &[Closure],
        Head => &[Last],
        Last => &[Head],
        Tail => &[Front],
        Front => &[Tail],
        Prefix => &[Suffix, Infix],
        Suffix => &[Prefix, Infix],
        Infix => &[Prefix, Suffix],
        BagUnion => &[BagMinus, Override],
        BagMinus => &[BagUnion],
        SubBagEq => &[SubsetEq],
        _ => &[],
    }
}

fn is_homogeneous(relation: &Term) -> bool {
    relation.ty().sides().is_some_and(|(source, target)| source == target)
}

/// `a < b` becomes `a ≤ b`, and `∀` becomes `∃`.
fn other_operator(spot: &Spot) -> Vec<Term> {
    let kinds = match spot.term.kind() {
        _ if spot.as_assignment().is_some() => Vec::new(),
        Kind::Op(op @ (Op::And | Op::Or), args) if !spot.is_asserted && are_written(args) => {
            vec![Kind::Op(if *op == Op::And { Op::Or } else { Op::And }, args.clone())]
        }
        Kind::Op(op, args) => {
            confusions(*op, args).iter().map(|&other| Kind::Op(other, args.clone())).collect()
        }
        Kind::Bind(Binder::Forall, scope) => vec![Kind::Bind(Binder::Exists, scope.clone())],
        Kind::Bind(Binder::Exists, scope) if !spot.is_asserted => {
            vec![Kind::Bind(Binder::Forall, scope.clone())]
        }
        _ => Vec::new(),
    };
    kinds.into_iter().map(|kind| spot.term.with_kind(kind)).collect()
}

/// Whether these are several conditions, none of them a declaration.
fn are_written(conditions: &[Term]) -> bool {
    conditions.len() > 1 && conditions.iter().all(|condition| condition.label() != Some(&Label::Declaration))
}

/// `s ⁀ t` becomes `t ⁀ s`.
fn exchanged_operands(spot: &Spot) -> Vec<Term> {
    use Op::*;
    match spot.term.as_op() {
        Some((
            op @ (Sub | Div | Mod | Minus | SubsetEq | Subset | Override | Compose | Cat | BagMinus
            | SubBagEq | Tuple),
            [left, right],
        )) if left.ty() == right.ty() => {
            vec![spot.term.with_kind(Kind::Op(op, vec![right.clone(), left.clone()]))]
        }
        _ => Vec::new(),
    }
}

/// `s ∪ t` becomes `s`, `¬ p` becomes `p`, and an `if` becomes one of its branches.
fn operand_alone(spot: &Spot) -> Vec<Term> {
    let operands = match spot.term.as_op() {
        None | Some((Op::And | Op::Or | Op::Holds | Op::Apply | Op::Mod, _)) => &[],
        Some((Op::If, [_, _, otherwise])) if otherwise.is_undefined() => &[],
        Some((Op::If, [_, branches @ ..])) => branches,
        Some((Op::Construct(_), [argument])) if let Some((Op::Tuple, parts)) = argument.as_op() => parts,
        Some((_, operands)) => operands,
    };
    operands.iter().filter(|operand| operand.ty() == spot.term.ty()).cloned().collect()
}

/// A number becomes one more and one less, and a free type's constant becomes the next.
fn other_constant(spot: &Spot) -> Vec<Term> {
    match spot.term.kind() {
        Kind::Int(number) => vec![Term::int(number + IBig::ONE), Term::int(number - IBig::ONE)],
        Kind::Var(constant) if constant.is_global() && constant.ty == Type::Int => {
            [Op::Add, Op::Sub].map(|op| Term::op(op, [spot.term.clone(), Term::int(1)], Type::Int)).to_vec()
        }
        Kind::Op(Op::Construct(branch), _) => {
            let all = constants(spot.spec, spot.term.ty());
            all.into_iter().cycle().skip(*branch as usize + 1).take(1).collect()
        }
        _ => Vec::new(),
    }
}

/// `x'` becomes `x`, and any other variable becomes the next ones of its type.
fn other_variable(spot: &Spot) -> Vec<Term> {
    let Some(var) = spot.term.as_var() else { return Vec::new() };
    let others: Vec<&Var> = match spot.scope.iter().position(|other| other == var) {
        Some(place) => {
            let following = spot.scope[place + 1..].iter().chain(&spot.scope[..place]);
            following.filter(|other| other.ty == var.ty).take(MAX_SWAPS).collect()
        }
        None => spot.scope.iter().filter(|before| is_primed(var, before)).take(1).collect(),
    };
    others.into_iter().map(Term::var).collect()
}

/// A disjunct is left out, or a conjunct unless it fixes results: any row would show that.
fn dropped_condition(spot: &Spot) -> Vec<Term> {
    let is_condition = match spot.term.as_op() {
        Some((Op::And, _)) => false,
        Some((op, _)) if is_ordering(op) || !spot.is_asserted => true,
        _ => {
            spot.as_assignment().is_none()
                && !spot.term.free_vars().iter().any(|var| Role::of(var).is_result())
        }
    };
    let dropped = if spot.is_under(Op::Or) {
        Some(false)
    } else {
        (spot.is_under(Op::And) && is_condition).then_some(true)
    };
    Vec::from_iter(dropped.map(Term::bool))
}

/// `x' = e` becomes `x' = x`.
fn dropped_update(spot: &Spot) -> Vec<Term> {
    let Some(after) = spot.as_assignment().and_then(|(target, _)| target.as_var()) else { return Vec::new() };
    let before = spot.scope.iter().find(|before| is_primed(after, before));
    Vec::from_iter(before.map(|before| Term::var(after).equals(&Term::var(before))))
}

/// `{a, b}` becomes `{a}`.
fn dropped_member(spot: &Spot) -> Vec<Term> {
    let Some((op @ (Op::Set | Op::Seq | Op::Bag), members @ [_, _, ..])) = spot.term.as_op() else {
        return Vec::new();
    };
    let without = |index: usize| Kind::Op(op, [&members[..index], &members[index + 1..]].concat());
    (0..members.len()).map(|index| spot.term.with_kind(without(index))).collect()
}
