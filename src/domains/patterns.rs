//! Names the parts of a constructed value, as a person would in a test-case table.
//!
//! `c? ∈ ran cons ∧ x? = ((cons∼) c?).1  →  c? = cons(c₁, c₂) ∧ x? = c₁`

use itertools::Itertools;
use rustc_hash::FxHashSet;
use zoracle_grammar::core::{Name, Op, Term, Type, Var};
use zoracle_solver::Theory;
use zoracle_solver::simplify::simplify;

/// Rewrites both lists. Each new variable differs from `vars`, and is given its value by a pattern among the conditions.
pub(super) fn name_parts(vars: &[Var], conditions: &mut [Term], results: &mut [Term]) {
    let parts = conditions.iter().chain(&*results).flat_map(Term::subterms);
    let mut names = Names(parts.filter_map(Term::as_var).chain(vars).map(|var| var.name.clone()).collect());
    while let Some((at, opened)) = next_pattern(conditions, results) {
        let Some((Op::Open(branch), [whole])) = opened.as_op() else { unreachable!("it was found as one") };
        let argument = match opened.ty() {
            Type::Tuple(types) => Term::tuple(types.iter().map(|ty| names.part_of(whole, ty)).collect()),
            ty => names.part_of(whole, ty),
        };
        for term in conditions.iter_mut().chain(results.iter_mut()) {
            *term = replaced(term, &opened, &argument);
        }
        conditions[at] = whole.equals(&Term::op(Op::Construct(branch), [argument], whole.ty().clone()));
    }
}

/// The conditions, each after those that it takes for granted of which constructor made a value.
pub(super) fn with_constructors(theory: &Theory, conditions: &[Term]) -> Vec<Term> {
    let spelt = conditions.iter().flat_map(|condition| {
        let plain = Some(condition)
            .filter(|it| matches!(it.as_op(), Some((Op::In, _))))
            .map(|it| simplify(theory, it));
        let test = plain.filter(|plain| matches!(plain.as_op(), Some((Op::Is(_), _))));
        granted(condition).into_iter().chain([test.unwrap_or_else(|| condition.clone())])
    });
    spelt.unique().collect()
}

fn granted(term: &Term) -> Vec<Term> {
    let Some((op, args)) = term.as_op().filter(|(op, _)| op.is_strict() && !term.is_total()) else {
        return Vec::new();
    };
    let own = if let Op::Open(branch) = op { Some(Term::pred(Op::Is(branch), args.to_vec())) } else { None };
    args.iter().flat_map(granted).chain(own).collect()
}

/// The place of a condition that says which constructor made a value, and the use of its argument.
fn next_pattern(conditions: &[Term], results: &[Term]) -> Option<(usize, Term)> {
    conditions.iter().chain(results).flat_map(Term::subterms).find_map(|part| {
        let (Op::Open(branch), [whole]) = part.as_op()? else { return None };
        let test = Term::pred(Op::Is(branch), [whole.clone()]);
        let at = conditions.iter().position(|condition| *condition == test)?;
        Some((at, part.clone()))
    })
}

fn replaced(term: &Term, opened: &Term, argument: &Term) -> Term {
    term.rewrite(&mut |inner| match (inner.as_op()?, argument.as_op()) {
        _ if inner == opened => Some(argument.clone()),
        ((Op::Part(index), [whole]), Some((Op::Tuple, parts))) if whole == opened => {
            Some(parts[index as usize].clone())
        }
        _ => None,
    })
}

/// The names in use.
struct Names(FxHashSet<Name>);

impl Names {
    /// A new variable, named after the one from which the value comes.
    fn part_of(&mut self, whole: &Term, ty: &Type) -> Term {
        let source = whole.as_var().map_or("v", |var| var.name.as_str());
        let stem = source.trim_end_matches(|c: char| "?!'".contains(c) || SUBSCRIPTS.contains(&c));
        let numbered = |number: usize| {
            let digits = number.to_string().into_bytes().into_iter();
            stem.chars().chain(digits.map(|digit| SUBSCRIPTS[usize::from(digit - b'0')])).collect::<Name>()
        };
        let name = (1..).map(numbered).find(|name| self.0.insert(name.clone()));
        Term::var(&Var::local(name.expect("only finitely many names are in use"), ty.clone()))
    }
}

const SUBSCRIPTS: [char; 10] = ['₀', '₁', '₂', '₃', '₄', '₅', '₆', '₇', '₈', '₉'];
