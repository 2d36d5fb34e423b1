//! Small readings of predicates that splitting and the tactics share.

use zoracle_grammar::Spec;
use zoracle_grammar::core::{Branch, IBig, Op, Term, Type, Var};

use crate::Model;
use crate::model::Operation;

/// True where the predicate is false or undefined, in its most readable form.
pub fn not_true(predicate: &Term) -> Term {
    if predicate.is_total() { predicate.opposite() } else { predicate.not_true() }
}

/// The conjuncts of a predicate, with each declaration and state invariant kept whole.
pub fn parts(model: &Model, predicate: &Term) -> Vec<Term> {
    match predicate.as_op() {
        Some((Op::And, args)) if !model.is_context(predicate) => {
            args.iter().flat_map(|arg| parts(model, arg)).collect()
        }
        _ => vec![predicate.clone()],
    }
}

/// Whether a term depends on the after-state or an output.
pub fn mentions_results(operation: &Operation, term: &Term) -> bool {
    term.mentions_any(operation.results())
}

/// Whether `after` is `before` with a prime.
pub fn is_primed(after: &Var, before: &Var) -> bool {
    after.ty == before.ty && after.name.strip_suffix('\'') == Some(&before.name)
}

pub fn empty(ty: &Type) -> Term {
    Term::op(Op::Set, [], ty.clone())
}

pub fn is_empty(term: &Term) -> bool {
    matches!(term.as_op(), Some((Op::Set | Op::Seq | Op::Bag, [])))
}

pub fn differs(left: &Term, right: &Term) -> Term {
    compare(left, Op::NotEq, right)
}

pub fn compare(left: &Term, relation: Op, right: &Term) -> Term {
    Term::pred(relation, [left.clone(), right.clone()])
}

pub fn plus(term: &Term, step: i64) -> Term {
    match term.as_int() {
        _ if step == 0 => term.clone(),
        Some(number) => Term::int(number + IBig::from(step)),
        None => Term::op(
            if step < 0 { Op::Sub } else { Op::Add },
            [term.clone(), Term::int(step.abs())],
            Type::Int,
        ),
    }
}

/// The term itself or, for a tuple or a binding, its parts all the way down.
pub fn leaves(term: Term) -> Vec<Term> {
    match term.ty() {
        Type::Tuple(_) | Type::Record(_) => {
            (0..term.ty().parts().len()).flat_map(|index| leaves(term.part(index))).collect()
        }
        _ => vec![term],
    }
}

/// The values of a free type that has only constants. Other types have none.
pub fn constants(spec: &Spec, ty: &Type) -> Vec<Term> {
    let branches = spec.branches(ty).iter().zip(0..);
    let constants = branches.map(|(branch, index)| {
        branch.argument.is_none().then(|| Term::op(Op::Construct(index), [], ty.clone()))
    });
    constants.collect::<Option<_>>().unwrap_or_default()
}

/// For each branch of a free type, that it made the value.
pub fn branch_tests(spec: &Spec, value: &Term) -> Vec<Term> {
    let test = |(branch, index): (&Branch, u32)| match branch.argument {
        Some(_) => Term::pred(Op::Is(index), [value.clone()]),
        None => value.equals(&Term::op(Op::Construct(index), [], value.ty().clone())),
    };
    spec.branches(value.ty()).iter().zip(0..).map(test).collect()
}

/// A term for a name, in which what a value was constructed from is reached by dots: `((node∼) t).2`
/// reads `t.2` if `node` is the only constructor, and else `t.node.2`.
pub fn named(spec: &Spec, term: &Term) -> String {
    let dotted = term.rewrite(&mut |inner| {
        let (Op::Open(branch), [whole]) = inner.as_op()? else { return None };
        let (branches, mut name) = (spec.branches(whole.ty()), named(spec, whole));
        if name.contains(' ') {
            name = format!("({name})");
        }
        let is_alone = branches.iter().filter(|branch| branch.argument.is_some()).count() == 1;
        if !is_alone || inner.ty().parts().is_empty() {
            name = format!("{name}.{}", branches[branch as usize].name);
        }
        Some(Term::var(&Var::local(name, inner.ty().clone())))
    });
    dotted.display(spec).to_string()
}

/// The text, cut to so many characters.
pub fn shortened(text: String, length: usize) -> String {
    match text.char_indices().nth(length) {
        Some((end, _)) => format!("{}…", text[..end].trim_end()),
        None => text,
    }
}

pub fn is_ordering(op: Op) -> bool {
    matches!(op, Op::Less | Op::LessEq | Op::Greater | Op::GreaterEq)
}
