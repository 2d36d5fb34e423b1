//! The mathematical toolkit, declared and defined in Z (`toolkit.tex`).

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::core::{Binder, Op, Substitution, Term, Type, Var};
use crate::diagnostic::Diagnostics;
use crate::lower::{Lowering, Native, Natives};
use crate::source::Sources;
use crate::spec::Spec;
use crate::typing::typed::Id;
use crate::typing::{self, Environment};
use crate::{natives, syntax};

/// The Z definition of the operator at the root of `term`, applied to its arguments.
///
/// The result equals `term` wherever `term` is defined. It is undefined wherever `term` is, given
/// that every argument is defined: the caller keeps the operator strict. It is `None` for a
/// primitive operator and for a term that is no operator. Unfolding repeatedly ends in primitives.
pub fn unfold(term: &Term) -> Option<Term> {
    let (op, args) = term.as_op().filter(|(op, _)| *op > Op::Closure)?;
    // Variables stand in for the arguments, so that the definition takes those as defined.
    let vars = numbered("a", args.iter().map(Term::ty));
    let operands: Vec<Term> = vars.iter().map(Term::var).collect();
    let definition = match op {
        Op::Power => subsets(&operands[0]),
        Op::Cross => product(&operands),
        Op::Bag => {
            let elements = Term::op(Op::Seq, operands, Type::sequence(term.ty().sides()?.0.clone()));
            Term::op(Op::Items, [elements], term.ty().clone())
        }
        _ => {
            let Toolkit { environment, natives, definitions, no_spec } = &*TOOLKIT;
            Lowering::over(no_spec, environment, natives).unfold(
                *definitions.get(&op)?,
                &operands,
                term.ty(),
            )?
        }
    };
    let arguments: Substitution = vars.into_iter().zip(args.iter().cloned()).collect();
    Some(definition.substitute(&arguments).at(term.span()))
}

pub(crate) struct Toolkit {
    pub environment: Environment,
    pub natives: Natives,
    definitions: FxHashMap<Op, Id>,
    no_spec: Spec,
}

pub(crate) static TOOLKIT: LazyLock<Toolkit> = LazyLock::new(|| {
    let mut sources = Sources::default();
    let document = syntax::parse_text(&mut sources, "toolkit.tex", include_str!("toolkit.tex"));
    let mut environment = Environment::prelude();
    let list = [document.errors, typing::check(&mut environment, 0, &document.paragraphs)].concat();
    assert!(list.is_empty(), "the toolkit has errors:\n{}", Diagnostics { sources, list });

    let (mut natives, mut definitions) = (Natives::default(), FxHashMap::default());
    for &(name, op, form) in natives::OPERATORS {
        let id = environment.candidates(name).next().unwrap_or_else(|| panic!("the toolkit lacks `{name}`"));
        natives.insert(id, Native { op, form });
        definitions.insert(op, id);
    }
    // What the toolkit states of the primitives is no axiom of any spec.
    environment.statements.clear();
    natives::PRIVATE.iter().for_each(|name| environment.withdraw(name));
    Toolkit { environment, natives, definitions, no_spec: Spec::default() }
});

/// `ℙ a` is `{ s | s ⊆ a }`.
fn subsets(set: &Term) -> Term {
    let var = Var::local("s", set.ty().clone());
    let subset = Term::var(&var);
    Term::bind(Binder::Set, vec![var], Term::pred(Op::SubsetEq, [subset.clone(), set.clone()]), subset)
}

/// `a × b` is `{ x : a; y : b • (x, y) }`, and likewise for more sets.
fn product(sets: &[Term]) -> Term {
    let vars = numbered("x", sets.iter().filter_map(|set| set.ty().element()));
    let parts: Vec<Term> = vars.iter().map(Term::var).collect();
    let guard = Term::and(parts.iter().zip(sets).map(|(part, set)| part.member_of(set)));
    Term::bind(Binder::Set, vars, guard, Term::tuple(parts))
}

fn numbered<'a>(word: &str, types: impl Iterator<Item = &'a Type>) -> Vec<Var> {
    types.enumerate().map(|(index, ty)| Var::local(format!("{word}{}", index + 1), ty.clone())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parser_knows_each_operator() {
        for name in TOOLKIT.environment.names().filter(|name| name.contains('_')) {
            let used = crate::print::phrase::filled(name, std::iter::repeat("x".to_owned()));
            let term = syntax::parse_term(&mut Sources::default(), &Default::default(), &used);
            let is_operator = term.is_ok_and(|term| matches!(term.kind, syntax::ast::Kind::Operator { .. }));
            assert!(is_operator, "`{name}` needs its word in a row of `TOOLKIT` in syntax/operators.rs");
        }
    }
}
