//! Bringing a schema of another spec into this one.

use rustc_hash::FxHashMap;
use zoracle_grammar::Spec;
use zoracle_grammar::core::{
    Branch, Component, FreeType, Kind, Name, Op, Schema, Substitution, Term, Type, Var,
};
use zoracle_grammar::source::Span;

use crate::{Error, Model, Result};

/// Adds a schema of `other` to `spec`, with all that it needs, and gives the name that it has there.
///
/// Given sets, free types and loose constants of one name are taken to be the same in both. A
/// constant that `other` defines keeps its own definition.
pub fn import(spec: &mut Spec, other: &Model, schema: &str) -> Result<Name> {
    let schema = &other.spec().schemas[&other.operation(schema)?.name];
    let mut mover = Mover::new(spec, other)?;
    let from = other.spec();
    let new_sets = from.given_sets.iter().filter(|set| !spec.given_sets.contains(set)).cloned();
    spec.given_sets.extend(new_sets.collect::<Vec<_>>());
    for free in from.free_types.values() {
        let argument = |branch: &Branch| Branch {
            argument: branch.argument.as_ref().map(|set| mover.term(set)),
            ..branch.clone()
        };
        let branches = free.branches.iter().map(argument).collect();
        spec.free_types.entry(free.name.clone()).or_insert(FreeType { branches, ..free.clone() });
    }
    for constant in from.constants.iter().map(|constant| mover.component(constant)).collect::<Vec<_>>() {
        if spec.constants.iter().all(|known| known.var != constant.var) {
            spec.constants.push(constant);
        }
    }
    spec.axioms.extend(from.axioms.iter().map(|axiom| mover.term(axiom)));

    let name = if spec.schemas.contains_key(&schema.name) {
        format!("other {}", schema.name).into()
    } else {
        schema.name.clone()
    };
    let components = schema.components.iter().map(|component| mover.component(component)).collect();
    let (span, predicate) = (mover.span(schema.span), mover.term(&schema.predicate));
    spec.schemas.insert(
        name.clone(),
        Schema { name: name.clone(), span, components, predicate, uses: schema.uses.clone() },
    );
    Ok(name)
}

/// Rewrites the other spec's terms in this one's spans, constants and branch numbers.
struct Mover {
    offset: u32,
    renamed: Substitution,
    branches: FxHashMap<Name, Vec<u32>>,
    done: FxHashMap<usize, (Term, Term)>,
}

impl Mover {
    fn new(spec: &mut Spec, other: &Model) -> Result<Mover> {
        let mut offset = 0;
        for file in other.spec().sources.files() {
            offset = spec.sources.add(file.name.clone(), file.text.clone()).base - file.base;
        }
        let is_loose = |var: &Var| other.theory.loose().iter().any(|loose| loose.var == *var);
        let clashes = |var: &&Var| {
            spec.constants.iter().any(|c| c.var.name == var.name && (c.var != **var || !is_loose(var)))
        };
        let rename =
            |var: &Var| (var.clone(), Term::var(&Var::global(format!("{}₂", var.name), var.ty.clone())));
        let renamed =
            other.spec().constants.iter().map(|constant| &constant.var).filter(clashes).map(rename).collect();
        let shared = other
            .spec()
            .free_types
            .values()
            .filter_map(|theirs| Some((spec.free_types.get(&theirs.name)?, theirs)));
        let branches = shared
            .map(|(ours, theirs)| Ok((ours.name.clone(), renumbering(ours, theirs)?)))
            .collect::<Result<_>>()?;
        Ok(Mover { offset, renamed, branches, done: FxHashMap::default() })
    }

    fn span(&self, span: Span) -> Span {
        if span.is_nowhere() {
            span
        } else {
            Span { start: span.start + self.offset, end: span.end + self.offset }
        }
    }

    fn component(&mut self, Component { var, declared, span }: &Component) -> Component {
        let var = self.renamed.get(var).and_then(Term::as_var).unwrap_or(var).clone();
        Component { var, declared: self.term(declared), span: self.span(*span) }
    }

    fn term(&mut self, term: &Term) -> Term {
        if let Some((_, moved)) = self.done.get(&term.id()) {
            return moved.clone();
        }
        let moved = term.map_children(|child| self.term(child));
        let renumbered = |subject: &Term, index: u32| match subject.ty() {
            Type::Free(name) => self.branches.get(name).map_or(index, |map| map[index as usize]),
            _ => index,
        };
        let moved = match moved.kind() {
            Kind::Var(var) => self.renamed.get(var).unwrap_or(&moved).clone(),
            Kind::Op(Op::Construct(index), args) => {
                moved.with_kind(Kind::Op(Op::Construct(renumbered(term, *index)), args.clone()))
            }
            Kind::Op(Op::Is(index), args) => {
                moved.with_kind(Kind::Op(Op::Is(renumbered(&args[0], *index)), args.clone()))
            }
            Kind::Op(Op::Open(index), args) => {
                moved.with_kind(Kind::Op(Op::Open(renumbered(&args[0], *index)), args.clone()))
            }
            _ => moved,
        };
        let moved = moved.at(self.span(term.span()));
        self.done.insert(term.id(), (term.clone(), moved.clone()));
        moved
    }
}

/// Where each of their branches stands among ours.
fn renumbering(ours: &FreeType, theirs: &FreeType) -> Result<Vec<u32>> {
    let argument = |branch: &Branch| branch.argument.as_ref().map(|set| set.ty().clone());
    let position = |branch: &Branch| {
        let found =
            ours.branches.iter().position(|own| own.name == branch.name && argument(own) == argument(branch));
        found.map(|index| index as u32).ok_or_else(|| {
            Error::Input(format!(
                "the other spec's free type {} has a branch `{}` that this spec's lacks; add it here to compare the two",
                ours.name, branch.name
            ))
        })
    };
    theirs.branches.iter().map(position).collect()
}
