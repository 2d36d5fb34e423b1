//! A document's paragraphs, in the boxes of Unicode Z.

use itertools::Itertools;

use super::written::{declaration, name, term};
use crate::syntax::Document;
use crate::syntax::ast::{
    Connective, DefinitionForm, FreeType, Ident, Kind, ParagraphKind, SchemaText, Term,
};

/// The document as its author wrote it, without the prose. It reads back to the same core.
pub fn document(document: &Document) -> String {
    let templates = document.notation.templates().into_iter().map(|template| unboxed(&template));
    let paragraphs = document.paragraphs.iter().filter_map(|it| paragraph(&it.kind));
    templates.chain(paragraphs).join("\n")
}

/// A box with a heading, declarations and predicates.
pub fn boxed(heading: &str, declarations: &[String], predicates: &[String]) -> String {
    let lines =
        |items: &[String]| items.iter().map(|item| format!("  {}\n", item.replace('\n', "\n  "))).join("");
    let bar = if predicates.is_empty() { "" } else { "|\n" };
    format!("{heading}\n{}{bar}{}└\n", lines(declarations), lines(predicates))
}

fn unboxed(text: &str) -> String {
    format!("─ {} └\n", text.replace('\n', "\n  "))
}

/// One paragraph, unless it has a syntax error.
pub fn paragraph(kind: &ParagraphKind) -> Option<String> {
    Some(match kind {
        ParagraphKind::Section { name, parents } if parents.is_empty() => {
            unboxed(&format!("section {}", name.text))
        }
        ParagraphKind::Section { name, parents } => {
            unboxed(&format!("section {} parents {}", name.text, names(parents)))
        }
        ParagraphKind::Given(sets) => unboxed(&parameters(sets)),
        ParagraphKind::FreeTypes(types) => unboxed(&types.iter().map(free_type).join(" &\n")),
        ParagraphKind::Axiomatic { formals, text } if formals.is_empty() => text_box("╷", text),
        ParagraphKind::Axiomatic { formals, text } => text_box(&format!("╷═ {}", parameters(formals)), text),
        ParagraphKind::Definition {
            name,
            formals,
            body: Term { kind: Kind::Schema(text), .. },
            form: DefinitionForm::Box,
        } => {
            let generic = if formals.is_empty() { "" } else { "═" };
            text_box(&format!("┌{generic} {}{}", name.text, parameters(formals)), text)
        }
        ParagraphKind::Definition { name: defined, formals, body, form } => {
            let sign = if *form == DefinitionForm::Equals { "==" } else { "≙" };
            unboxed(&format!("{}{} {sign} {}", name(defined), parameters(formals), term(body)))
        }
        ParagraphKind::Constraint(predicate) => unboxed(&term(predicate)),
        ParagraphKind::Conjecture { formals, predicate } => {
            unboxed(format!("{} ⊢? {}", parameters(formals), term(predicate)).trim_start())
        }
        ParagraphKind::Error { .. } => return None,
    })
}

fn text_box(heading: &str, text: &SchemaText) -> String {
    let predicates = match text.predicate.as_deref() {
        Some(Term { kind: Kind::Connect(Connective::Lines, lines), .. }) => lines.iter().map(term).collect(),
        other => other.into_iter().map(term).collect_vec(),
    };
    boxed(heading, &text.declarations.iter().map(declaration).collect_vec(), &predicates)
}

fn free_type(free: &FreeType) -> String {
    let mut branches = free.branches.iter().map(|branch| match &branch.argument {
        Some(set) => format!("{} ⟪{}⟫", name(&branch.name), term(set)),
        None => name(&branch.name),
    });
    format!("{} ::= {}", free.name.text, branches.join(" | "))
}

/// Formal parameters in their brackets, if there are any.
pub fn parameters(formals: &[Ident]) -> String {
    if formals.is_empty() { String::new() } else { format!("[{}]", names(formals)) }
}

fn names(idents: &[Ident]) -> String {
    idents.iter().map(|ident| &ident.text).join(", ")
}
