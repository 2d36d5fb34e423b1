//! Type checking: from the syntax tree to the [typed tree](typed).
//!
//! Every global name is declared first. A paragraph that uses a later one waits until that is checked.

mod context;
mod declaration;
mod environment;
mod expression;
mod globals;
mod names;
mod paragraph;
mod predicate;
mod schema;
mod ty;
pub mod typed;

pub use environment::{BOOLEAN, Definition, Environment, Meaning, Statement};
pub use ty::Ty;

use self::context::{Context, Findings, spelling};
use self::environment::Place;
use self::paragraph::Checked;
use self::typed::Expr;
use crate::core::Name;
use crate::diagnostic::Diagnostic;
use crate::syntax::ast::{Paragraph, Term};

/// The deepest that a definition may nest, counting the definitions that it is built from.
const MAX_DEFINITION_DEPTH: usize = 1000;
/// The most basic types that a global's type may be made of.
const MAX_TYPE_SIZE: usize = 100_000;

/// Checks paragraphs and adds them to the environment, starting in `section`. Returns every error.
pub fn check(environment: &mut Environment, section: usize, paragraphs: &[Paragraph]) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    let places = globals::declare(environment, section, paragraphs, &mut errors);
    let mut progress = vec![Progress::Waiting; paragraphs.len()];
    let mut stack: Vec<usize> = (0..paragraphs.len()).rev().collect();
    while let Some(index) = stack.pop() {
        if progress[index] == Progress::Done {
            continue;
        }
        progress[index] = Progress::Started;
        let context = Context::new(environment, places[index]);
        let (checked, findings) = context.infer(|context| context.paragraph(&paragraphs[index]));
        let needed = findings.needs.iter().map(|(id, _)| environment.get(*id).place.paragraph);
        let waiting: Vec<usize> = needed.filter(|&needed| progress[needed] == Progress::Waiting).collect();
        if waiting.is_empty() {
            progress[index] = Progress::Done;
            errors.extend(commit(environment, places[index], checked, findings));
        } else {
            stack.push(index);
            stack.extend(waiting);
        }
    }
    environment.statements.sort_by_key(|(paragraph, _)| *paragraph);
    errors
}

/// Checks a predicate or an expression that stands by itself, after the whole spec.
pub fn check_term(
    environment: &Environment,
    locals: Vec<(Name, Ty)>,
    term: &Term,
) -> Result<Expr, Vec<Diagnostic>> {
    let attempt = |as_predicate: fn(&Context, &Term) -> bool| {
        let mut context = Context::new(environment, environment.end());
        context.lone = true;
        context.locals = locals.clone();
        let (checked, findings) = context.infer(|context| {
            if as_predicate(context, term) { context.predicate(term) } else { context.expression(term) }
        });
        if findings.errors.is_empty() { Ok(checked) } else { Err(findings.errors) }
    };
    // A schema is a predicate where its components are in scope, and otherwise a set.
    attempt(|context, term| context.is_predicate(term) || context.is_schema(term))
        .or_else(|errors| attempt(|_, _| false).map_err(|_| errors))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Waiting,
    Started,
    Done,
}

/// Adds a checked paragraph to the environment. What it still needs, needs it in turn.
fn commit(
    environment: &mut Environment,
    place: Place,
    mut checked: Checked,
    findings: Findings,
) -> Vec<Diagnostic> {
    let Findings { mut errors, needs, depth, .. } = findings;
    if let Some(&(id, span)) = needs.first() {
        let needed = environment.get(id);
        let error =
            Diagnostic::new(span, format!("`{}` is used in its own definition", spelling(&needed.name)));
        errors.push(error.label(needed.span, "it is defined here").help(
            "a name is in scope in the predicate of its box, not in the declarations; only free types are recursive",
        ));
    }
    errors.extend(checked.definitions.iter_mut().filter_map(|(name, ty, meaning)| {
        let excess = excess(depth, ty)?;
        (*ty, *meaning) = (Ty::Error, Meaning::Broken);
        Some(Diagnostic::new(name.span, format!("`{}` {excess}", name.text)))
    }));
    let mut ids = Vec::new();
    for (name, ty, meaning) in checked.definitions {
        let declared = environment.candidates(&name.text).find(|&id| environment.get(id).place == place);
        let id = declared.unwrap_or_else(|| {
            globals::add(environment, &name, place, Ty::Error, Meaning::Pending, &mut errors)
        });
        let definition = &mut environment.definitions[id.0];
        // A constant is not inlined unless it is generic, and a constructor never is.
        let is_opaque = checked.axioms.is_some() || matches!(meaning, Meaning::Branch(..));
        definition.depth = if is_opaque { 0 } else { depth };
        (definition.formals, definition.ty, definition.meaning) = (checked.formals.clone(), ty, meaning);
        ids.push(id);
    }
    let statement = checked.statement.or(checked.axioms.map(|text| Statement::Axioms(text, ids)));
    environment.statements.extend(statement.map(|statement| (place.paragraph, statement)));
    errors
}

/// The limit that a definition of this depth and type is past.
fn excess(depth: usize, ty: &Ty) -> Option<String> {
    if depth > MAX_DEFINITION_DEPTH {
        return Some(format!("is built from definitions nested more than {MAX_DEFINITION_DEPTH} deep"));
    }
    ty.exceeds(MAX_TYPE_SIZE).then(|| format!("has a type of more than {MAX_TYPE_SIZE} parts"))
}
