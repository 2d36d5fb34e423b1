//! Sums in normal form, so that a counter that starts unknown stays `n + 7` however long the run.

use indexmap::IndexMap;
use itertools::Itertools;
use zoracle_grammar::core::{IBig, Op, Term, Type};

/// The term with its numbers gathered: `(n + 1) + 2` is `n + 3`, and `n + 3 ≤ 5` is `n ≤ 2`.
pub fn gathered(term: &Term) -> Option<Term> {
    let is_sum = |term: &Term| matches!(term.as_op(), Some((Op::Add | Op::Sub, _)));
    match term.as_op()? {
        (Op::Add | Op::Sub, _) => Some(Sum::of([(term, 1)])?.term()),
        (op @ (Op::Eq | Op::NotEq | Op::Less | Op::LessEq | Op::Greater | Op::GreaterEq), [left, right])
            if is_sum(left) || is_sum(right) =>
        {
            let Sum { atoms, number } = Sum::of([(left, 1), (right, -1)])?;
            match atoms.into_iter().exactly_one().ok()? {
                (atom, 1) => Some(Term::pred(op, [atom, Term::int(-number)])),
                (atom, -1) if matches!(op, Op::Eq | Op::NotEq) => {
                    Some(Term::pred(op, [atom, Term::int(number)]))
                }
                (atom, -1) => Some(Term::pred(op, [Term::int(number), atom])),
                _ => None,
            }
        }
        _ => None,
    }
}

#[derive(Default)]
struct Sum {
    /// Each with its factor, which is not 0.
    atoms: IndexMap<Term, i64>,
    number: IBig,
}

impl Sum {
    /// Nothing, if a term that may be undefined would cancel out.
    fn of<const N: usize>(signed: [(&Term, i64); N]) -> Option<Sum> {
        let (mut sum, mut pending) = (Sum::default(), signed.into_iter().rev().collect_vec());
        while let Some((term, sign)) = pending.pop() {
            match (term.as_op(), term.as_int()) {
                (Some((Op::Add, [left, right])), _) => pending.extend([(right, sign), (left, sign)]),
                (Some((Op::Sub, [left, right])), _) => pending.extend([(right, -sign), (left, sign)]),
                (_, Some(number)) => sum.number += number * sign,
                _ => *sum.atoms.entry(term.clone()).or_default() += sign,
            }
        }
        sum.atoms.retain(|atom, factor| *factor != 0 || !atom.is_total());
        sum.atoms.values().all(|&factor| factor != 0).then_some(sum)
    }

    fn term(self) -> Term {
        let integer = |op, args: [Term; 2]| Term::op(op, args, Type::Int);
        let scaled =
            |(atom, factor)| if factor == 1 { atom } else { integer(Op::Mul, [Term::int(factor), atom]) };
        match self.atoms.into_iter().map(scaled).reduce(|sum, next| integer(Op::Add, [sum, next])) {
            None => Term::int(self.number),
            Some(sum) if self.number < IBig::ZERO => integer(Op::Sub, [sum, Term::int(-self.number)]),
            Some(sum) if self.number > IBig::ZERO => integer(Op::Add, [sum, Term::int(self.number)]),
            Some(sum) => sum,
        }
    }
}
