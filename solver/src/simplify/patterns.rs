//! Solving an equation for the bound variables in a pattern on one side.

use zoracle_grammar::core::{Op, Term, Var};

/// An equation between a pattern over `vars` and a term free of them, as conjuncts that are true in
/// the same places and in which those variables stand alone. Other predicates give `None`.
pub(super) fn solve(predicate: &Term, vars: &[Var]) -> Option<Term> {
    let (Op::Eq, [left, right]) = predicate.as_op()? else { return None };
    let (pattern, value) = if right.mentions_any(vars) { (right, left) } else { (left, right) };
    if value.mentions_any(vars) || !pattern.mentions_any(vars) || pattern.as_var().is_some() {
        return None;
    }
    let mut found = Vec::new();
    take_apart(pattern, value.clone(), vars, &mut found);
    let solves = |fact: &Term| matches!(fact.as_op(), Some((Op::Eq, [side, _])) if is_among(side, vars));
    found.iter().any(solves).then(|| Term::and(found.iter().map(|fact| fact.clone().at(predicate.span()))))
}

fn is_among(term: &Term, vars: &[Var]) -> bool {
    term.as_var().is_some_and(|var| vars.contains(var))
}

fn take_apart(pattern: &Term, value: Term, vars: &[Var], found: &mut Vec<Term>) {
    let of = |op, part: &Term| Term::op(op, [value.clone()], part.ty().clone());
    let sum = |op, a: &Term, b: &Term| Term::op(op, [a.clone(), b.clone()], a.ty().clone());
    let parts: Vec<(&Term, Term)> = match pattern.as_op().filter(|_| pattern.mentions_any(vars)) {
        Some((Op::Tuple, parts)) => {
            parts.iter().enumerate().map(|(index, part)| (part, value.part(index))).collect()
        }
        Some((Op::Construct(branch), [inner])) => {
            found.push(Term::pred(Op::Is(branch), [value.clone()]));
            vec![(inner, of(Op::Open(branch), inner))]
        }
        Some((Op::Add, [inner, known] | [known, inner])) if !known.mentions_any(vars) => {
            vec![(inner, sum(Op::Sub, &value, known))]
        }
        Some((Op::Sub, [inner, known])) if !known.mentions_any(vars) => {
            vec![(inner, sum(Op::Add, &value, known))]
        }
        Some((Op::Set, [only])) => vec![(only, of(Op::The, only))],
        Some((Op::Seq, [only])) => {
            found.push(of(Op::Tail, pattern).equals(&Term::op(Op::Seq, [], pattern.ty().clone())));
            vec![(only, of(Op::Head, only))]
        }
        Some((Op::Cat, [front, back])) => match (front.as_op(), back.as_op()) {
            (Some((Op::Seq, [first])), _) => vec![(first, of(Op::Head, first)), (back, of(Op::Tail, back))],
            (_, Some((Op::Seq, [last]))) => vec![(front, of(Op::Front, front)), (last, of(Op::Last, last))],
            _ => return found.push(pattern.equals(&value)),
        },
        _ => return found.push(pattern.equals(&value)),
    };
    for (part, value) in parts {
        take_apart(part, value, vars, found);
    }
}
