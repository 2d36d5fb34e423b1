//! The elements that rows have named, of each given set that the spec may limit.

use zoracle_grammar::Spec;
use zoracle_grammar::core::{Kind, Op, Term, Type, Var};
use zoracle_solver::Value;
use zoracle_solver::value::Set;

use crate::oracle::case::recorded;
use crate::rows::{Catalog, Row};

/// So many elements of one set are remembered while no row has limited it.
const MAX_MEMBERS: usize = 1 << 16;

/// Cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct Members {
    /// For each carrier, a function from an element to the first row that named it.
    named: Vec<(Var, Set)>,
    /// The carriers of which every element is remembered, however many.
    uncapped: Vec<Var>,
}

impl Members {
    pub fn new(catalog: &Catalog) -> Members {
        let named = catalog.limitable_sets().iter().map(|set| (set.clone(), Set::default())).collect();
        Members { named, uncapped: Vec::new() }
    }

    /// The carriers that are not among the `known`.
    pub fn open<'a>(&'a self, known: &'a [(Var, Value)]) -> impl Iterator<Item = &'a Var> {
        self.named.iter().map(|(set, _)| set).filter(|set| known.iter().all(|(other, _)| other != *set))
    }

    /// The elements that the row is the first to name, of the sets that are not `known`.
    pub fn new_in(&self, catalog: &Catalog, row: &Row, known: &[(Var, Value)]) -> Vec<(Var, Value)> {
        let mut new = Vec::new();
        let Some(call) = row.calls.iter().flatten().next() else { return new };
        for (set, named) in self
            .open(known)
            .filter_map(|set| Some((set, self.of(set)?)))
            .filter(|(set, _)| !self.has_lost_count(set))
        {
            for (each, value) in recorded(catalog.operation(call.op), call) {
                each_element(catalog.model().spec(), value, &each.var.ty, set, &mut |element| {
                    new.extend((!named.has_key(element)).then(|| (set.clone(), element.clone())));
                });
            }
        }
        new
    }

    pub fn add(&mut self, set: &Var, element: Value, row: u64) {
        if let Some((_, named)) = self.named.iter_mut().find(|(other, _)| other == set) {
            *named = named.overridden(&Set::from_pairs([(element, Value::Int(row as i64))]));
        }
    }

    /// Whether rows may have named elements that are not remembered.
    pub fn has_lost_count(&self, set: &Var) -> bool {
        self.of(set).is_some_and(|named| named.len() >= MAX_MEMBERS) && !self.uncapped.contains(set)
    }

    /// From now on, remembers every element of the sets that a row has limited.
    pub fn keep_count(&mut self, is_limited: impl Fn(&Var) -> bool) {
        let sets = self.open(&[]).filter(|set| is_limited(set) && !self.uncapped.contains(set));
        self.uncapped.extend(sets.cloned().collect::<Vec<_>>());
    }

    pub fn includes(&self, set: &Var, elements: &Set) -> bool {
        self.of(set).is_some_and(|named| elements.iter().all(|element| named.has_key(&element)))
    }

    /// That each element is in the set, with its row.
    pub fn facts(&self, set: &Var) -> impl Iterator<Item = (u64, Term)> {
        let named = self.of(set).into_iter().flat_map(Set::pairs);
        named.filter_map(|(element, row)| Some((row.as_i64()? as u64, membership(set, element)?)))
    }

    fn of(&self, set: &Var) -> Option<&Set> {
        self.named.iter().find(|(other, _)| other == set).map(|(_, named)| named)
    }
}

/// `{element} ⊆ X`, which no engine takes for granted as it does `element ∈ X`.
pub fn membership(set: &Var, element: &Value) -> Option<Term> {
    let (Value::Element(name), Some(ty)) = (element, set.ty.element()) else { return None };
    let one = Term::set([Term::element(name.clone(), ty.clone())], ty.clone());
    Some(Term::pred(Op::SubsetEq, [one, Term::carrier(ty.clone())]))
}

/// The elements that a term names, each with its carrier.
pub fn named_in(term: &Term) -> impl Iterator<Item = (Var, Value)> {
    term.subterms().into_iter().filter_map(|part| match (part.kind(), part.ty()) {
        (Kind::Element(name), Type::Given(set)) => Some((Var::carrier(set), Value::element(name.clone()))),
        _ => None,
    })
}

/// The elements of a given set within a value.
pub fn elements_in(spec: &Spec, value: &Value, ty: &Type, set: &Var) -> Vec<Value> {
    let mut found = Vec::new();
    each_element(spec, value, ty, set, &mut |element| found.push(element.clone()));
    found
}

fn each_element(spec: &Spec, value: &Value, ty: &Type, set: &Var, visit: &mut impl FnMut(&Value)) {
    let mut inside = |value: &Value, ty: &Type| each_element(spec, value, ty, set, visit);
    match (value, ty) {
        (Value::Element(_), Type::Given(name)) if *name == set.name => visit(value),
        (Value::Constructed(branch, argument), _) => {
            let declared = spec.branches(ty)[*branch as usize].argument.iter();
            declared.filter_map(|set| set.ty().element()).for_each(|ty| inside(argument, ty));
        }
        (Value::Tuple(parts), _) => parts.iter().zip(ty.parts()).for_each(|(part, ty)| inside(part, ty)),
        (Value::Set(relation), _) if let Some((left, right)) = ty.sides() => {
            relation
                .pairs()
                .flat_map(|(key, value)| [(key, left), (value, right)])
                .for_each(|(side, ty)| inside(side, ty));
        }
        (Value::Set(members), Type::Set(ty)) => members.iter().for_each(|member| inside(&member, ty)),
        (Value::Total(_) | Value::Symbolic(_), _) => {
            named_in(&value.to_term(spec, ty))
                .filter(|(other, _)| other == set)
                .for_each(|(_, element)| visit(&element));
        }
        _ => {}
    }
}
