//! Declaring every global name, in its section, before any paragraph is checked.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::context::{explained, spelling};
use super::declaration::declared_names;
use super::environment::{Environment, Meaning, Place};
use super::ty::Ty;
use super::typed::Id;
use crate::core::{Name, Type};
use crate::diagnostic::Diagnostic;
use crate::syntax::ast::{FreeType, Ident, Paragraph, ParagraphKind};

/// Declares the names that the paragraphs introduce, and returns each paragraph's place.
pub fn declare(
    environment: &mut Environment,
    first_section: usize,
    paragraphs: &[Paragraph],
    errors: &mut Vec<Diagnostic>,
) -> Vec<Place> {
    let mut sections = FxHashMap::<&Name, usize>::default();
    let mut place = Place { section: first_section, paragraph: 0 };
    let mut places = Vec::new();
    for (index, paragraph) in paragraphs.iter().enumerate() {
        place.paragraph = index;
        if let ParagraphKind::Section { name, parents } = &paragraph.kind {
            // What comes before the first header is seen everywhere.
            let parents = parents.iter().filter_map(|parent| sections.get(&parent.text).copied());
            let parents: Vec<usize> = parents.chain([first_section]).collect();
            place.section = environment.add_section(&parents);
            sections.insert(&name.text, place.section);
            if parents.len() > 2 {
                errors.extend(clash_of_parents(environment, name, &parents, place.section));
            }
        }
        declare_paragraph(environment, &paragraph.kind, place, errors);
        places.push(place);
    }
    places
}

fn declare_paragraph(
    environment: &mut Environment,
    kind: &ParagraphKind,
    place: Place,
    errors: &mut Vec<Diagnostic>,
) {
    let mut pending = |name| {
        add(environment, name, place, Ty::Error, Meaning::Pending, errors);
    };
    match kind {
        ParagraphKind::Definition { name, .. } => pending(name),
        ParagraphKind::Axiomatic { text, .. } => {
            declared_names(text).unique_by(|name| &name.text).for_each(pending)
        }
        ParagraphKind::Given(names) => {
            for name in names {
                let ty = Ty::set(Ty::Basic(Type::Given(environment.core_name(&name.text))));
                add(environment, name, place, ty, Meaning::GivenSet, errors);
            }
        }
        ParagraphKind::FreeTypes(types) => {
            types.iter().for_each(|free| free_type(environment, free, place, errors))
        }
        ParagraphKind::Error { names } => {
            for name in names {
                environment.declare(&name.text, name.span, place, Ty::Error, Meaning::Broken);
            }
        }
        ParagraphKind::Section { .. } | ParagraphKind::Constraint(_) | ParagraphKind::Conjecture { .. } => {}
    }
}

/// Only the constructors wait for checking, so free types may refer to each other from anywhere.
fn free_type(environment: &mut Environment, free: &FreeType, place: Place, errors: &mut Vec<Diagnostic>) {
    let ty = Ty::Basic(Type::Free(environment.core_name(&free.name.text)));
    let id = add(environment, &free.name, place, Ty::set(ty.clone()), Meaning::Pending, errors);
    let branches = free.branches.iter().enumerate().map(|(index, branch)| {
        let meaning =
            if branch.argument.is_some() { Meaning::Pending } else { Meaning::Branch(index as u32, None) };
        add(environment, &branch.name, place, ty.clone(), meaning, errors)
    });
    let branches = branches.collect();
    environment.definitions[id.0].meaning = Meaning::FreeType(branches);
}

/// Declares a name. It may replace one of the toolkit's, but not one of the spec's own.
pub fn add(
    environment: &mut Environment,
    name: &Ident,
    place: Place,
    ty: Ty,
    meaning: Meaning,
    errors: &mut Vec<Diagnostic>,
) -> Id {
    if let Some(earlier) = own_definitions(environment, &name.text, place.section).next() {
        let error =
            explained(name.span, format!("`{}` is declared twice", spelling(&name.text)), "again here");
        errors.push(error.label(environment.get(earlier).span, "first here"));
    }
    environment.declare(&name.text, name.span, place, ty, meaning)
}

fn own_definitions(environment: &Environment, name: &str, section: usize) -> impl Iterator<Item = Id> {
    environment.visible(name, section).filter(|&id| {
        let definition = environment.get(id);
        !definition.is_toolkit() && !matches!(definition.meaning, Meaning::Broken)
    })
}

/// A name that the section sees twice, though no one of its parents does.
fn clash_of_parents(
    environment: &Environment,
    name: &Ident,
    parents: &[usize],
    section: usize,
) -> Option<Diagnostic> {
    let count = |name, section| own_definitions(environment, name, section).count();
    let clashes = environment
        .names()
        .filter(|name| count(name, section) > 1 && parents.iter().all(|&parent| count(name, parent) < 2));
    let clash = clashes.min()?;
    let error =
        Diagnostic::new(name.span, format!("two parents of this section declare `{}`", spelling(clash)));
    let places = own_definitions(environment, clash, section).map(|id| environment.get(id).span);
    Some(places.fold(error, |error, span| error.label(span, "declared here")))
}
