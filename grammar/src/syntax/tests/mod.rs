//! Tests of the readers. Trees are compared as outlines: `(label children…)`, without brackets or spans.

mod documents;
mod errors;
mod mutations;
mod terms;

use itertools::Itertools;

use super::ast::*;
use super::{Document, parse_text};
use crate::source::Sources;

/// The outline of each paragraph, then `LINE: message` for each error, with ` ¶ ` between them.
fn read(name: &str, text: &str) -> String {
    let mut sources = Sources::default();
    let document = parse_text(&mut sources, name, text);
    summary(&document, &sources)
}

fn summary(document: &Document, sources: &Sources) -> String {
    let errors = document.errors.iter().map(|error| {
        format!("{}: {}", sources.place(error.span()).map_or(0, |place| place.line), error.message)
    });
    document.paragraphs.iter().map(paragraph).chain(errors).join(" ¶ ")
}

/// Checks a table of inputs and what `run` should make of them, and shows every row that differs.
#[track_caller]
fn check(run: impl Fn(&str) -> String, rows: &[(&str, &str)]) {
    let results = rows.iter().map(|&(input, expected)| (input, expected, run(input)));
    let wrong = results.filter(|(_, expected, found)| expected != found);
    let report =
        wrong.map(|(input, expected, found)| format!("{input}\n  expected {expected}\n  found    {found}"));
    let report = report.collect_vec().join("\n");
    assert!(report.is_empty(), "{report}");
}

fn zed(text: &str) -> String {
    read("spec.tex", &format!("\\begin{{zed}}{text}\\end{{zed}}"))
}

fn latex(text: &str) -> String {
    read("spec.tex", text)
}

fn paragraph(paragraph: &Paragraph) -> String {
    let generic =
        |formals: &[Ident]| if formals.is_empty() { String::new() } else { format!("[{}]", names(formals)) };
    match &paragraph.kind {
        ParagraphKind::Section { name, parents } => format!("section {}({})", name.text, names(parents)),
        ParagraphKind::Given(sets) => generic(sets),
        ParagraphKind::FreeTypes(types) => types.iter().map(free_type).join(" & "),
        ParagraphKind::Axiomatic { formals, text } => format!("axdef{} {}", generic(formals), schema(text)),
        ParagraphKind::Definition { name, formals, body, .. } => {
            format!("{}{} == {}", name.text, generic(formals), outline(body))
        }
        ParagraphKind::Constraint(term) => outline(term),
        ParagraphKind::Conjecture { formals, predicate } => {
            format!("{}⊢ {}", generic(formals), outline(predicate))
        }
        ParagraphKind::Error { names: declared } => format!("Error({})", names(declared)),
    }
}

fn free_type(free: &FreeType) -> String {
    let argument = |branch: &Branch| branch.argument.iter().map(|set| format!("⟪{}⟫", outline(set))).join("");
    let mut branches = free.branches.iter().map(|branch| format!("{}{}", branch.name.text, argument(branch)));
    format!("{} ::= {}", free.name.text, branches.join(" | "))
}

fn names(names: &[Ident]) -> String {
    names.iter().map(|name| &name.text).join(",")
}

fn schema(text: &SchemaText) -> String {
    let mut declarations = text.declarations.iter().map(|declaration| match declaration {
        Declaration::Variables { names: declared, set } => format!("{}: {}", names(declared), outline(set)),
        Declaration::Equal { name, value } => format!("{} == {}", name.text, outline(value)),
        Declaration::Include(term) => outline(term),
    });
    let predicate = text.predicate.iter().map(|predicate| format!(" | {}", outline(predicate))).join("");
    format!("[{}{predicate}]", declarations.join("; "))
}

fn outline(term: &Term) -> String {
    let mut parts = vec![match &term.kind {
        Kind::Bracketed(inner) => return outline(inner),
        Kind::Schema(text) => return schema(text),
        Kind::Bind(binder, text, body) => {
            return format!(
                "({binder:?} {}{})",
                schema(text),
                body.iter().map(|body| format!(" {}", outline(body))).join("")
            );
        }
        Kind::Name(name, _) | Kind::Operator { name, .. } => name.text.as_str().replace(' ', ""),
        Kind::Number(number) => number.to_string(),
        Kind::Text(text) => format!("\"{text}\""),
        Kind::Truth(truth) => truth.to_string(),
        Kind::Connect(connective, _) => format!("{connective:?}"),
        Kind::Select(_, name) => format!(".{}", name.text),
        Kind::Project(_, index) => format!(".{index}"),
        Kind::Decorate(_, strokes) => strokes.to_string(),
        Kind::Hide(_, hidden) => format!("Hide:{}", names(hidden)),
        Kind::Rename(_, pairs) => {
            pairs.iter().map(|(new, old)| format!("{}/{}", new.text, old.text)).join(",")
        }
        Kind::Equal(..) => "=".to_owned(),
        other => format!("{other:?}").chars().take_while(|c| c.is_alphabetic()).collect(),
    }];
    term.kind.for_each_child(&mut |child| parts.push(outline(child)));
    if parts.len() == 1 { parts.remove(0) } else { format!("({})", parts.join(" ")) }
}
