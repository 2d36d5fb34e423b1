//! Terms of the syntax tree as Unicode Z. The tree keeps its author's brackets, so no precedence is needed.

use itertools::Itertools;

use super::phrase::{Phrase, filled};
use crate::syntax::ast::{Binder, Connective, Declaration, Ident, Kind, SchemaText, Term};

/// A connective's operands go on lines of their own past this many characters.
const WIDTH: usize = 90;

pub fn term(written: &Term) -> String {
    match &written.kind {
        Kind::Name(ident, actuals) if actuals.is_empty() => name(ident),
        Kind::Name(ident, actuals) => format!("{}[{}]", name(ident), list(actuals)),
        Kind::Number(number) => number.to_string(),
        Kind::Text(text) => format!("\"{text}\""),
        Kind::Truth(truth) => truth.to_string(),
        Kind::Operator { name, operands, .. } => operator(&name.text, operands),
        Kind::List(elements) => list(elements),
        Kind::Equal(left, right) => format!("{} = {}", term(left), term(right)),
        Kind::Member(left, right) => format!("{} ∈ {}", term(left), term(right)),
        Kind::Apply(function, argument) => match term(argument) {
            argument if argument.starts_with('(') => term(function) + &argument,
            argument => format!("{} {argument}", term(function)),
        },
        Kind::Product(sets) => sets.iter().map(term).join(" × "),
        Kind::Tuple(parts) => format!("({})", list(parts)),
        Kind::Set(elements) => format!("{{{}}}", list(elements)),
        Kind::Sequence(elements) => format!("⟨{}⟩", list(elements)),
        Kind::Bag(elements) => format!("⟦{}⟧", list(elements)),
        Kind::Binding(fields) => {
            format!(
                "⦉{}⦊",
                fields.iter().map(|(name, value)| format!("{} == {}", name.text, term(value))).join(", ")
            )
        }
        Kind::Select(binding, field) => format!("{}.{}", term(binding), name(field)),
        Kind::Project(tuple, position) => format!("{}.{position}", term(tuple)),
        Kind::Theta(schema) => format!("θ {}", term(schema)),
        Kind::If(condition, then, otherwise) => {
            format!("if {} then {} else {}", term(condition), term(then), term(otherwise))
        }
        Kind::Bind(binder, declared, body) => binding(*binder, declared, body.as_deref()),
        Kind::Bracketed(inner) => format!("({})", term(inner)),
        Kind::Not(operand) => format!("¬ {}", term(operand)),
        Kind::Connect(connective, operands) => connect(*connective, operands),
        Kind::Schema(declared) => format!("[{}]", text(declared)),
        Kind::Decorate(schema, strokes) => format!("{} {strokes}", term(schema)),
        Kind::Rename(schema, pairs) => {
            format!(
                "{}[{}]",
                term(schema),
                pairs.iter().map(|(new, old)| format!("{}/{}", new.text, old.text)).join(", ")
            )
        }
        Kind::Hide(schema, names) => {
            format!("{} ⧹ ({})", term(schema), names.iter().map(|it| &it.text).join(", "))
        }
        Kind::Pre(schema) => format!("pre {}", term(schema)),
        Kind::Error => "…".into(),
    }
}

pub fn name(ident: &Ident) -> String {
    Phrase::name(&ident.text).text
}

pub fn declaration(declaration: &Declaration) -> String {
    match declaration {
        Declaration::Variables { names, set } => {
            format!("{} : {}", names.iter().map(|it| &it.text).join(", "), term(set))
        }
        Declaration::Equal { name: defined, value } => format!("{} == {}", name(defined), term(value)),
        Declaration::Include(schema) => term(schema),
    }
}

fn list(terms: &[Term]) -> String {
    terms.iter().map(term).join(", ")
}

fn operator(template: &str, operands: &[Term]) -> String {
    filled(template, operands.iter().map(term))
}

fn text(text: &SchemaText) -> String {
    let declarations = text.declarations.iter().map(declaration).join("; ");
    match &text.predicate {
        Some(predicate) => format!("{declarations} | {}", term(predicate)),
        None => declarations,
    }
}

fn binding(binder: Binder, declared: &SchemaText, body: Option<&Term>) -> String {
    let rest = text(declared) + &body.map(|body| format!(" • {}", term(body))).unwrap_or_default();
    match binder {
        Binder::Forall => format!("∀ {rest}"),
        Binder::Exists => format!("∃ {rest}"),
        Binder::ExistsOne => format!("∃₁ {rest}"),
        Binder::Lambda => format!("λ {rest}"),
        Binder::Mu if body.is_none() => format!("(μ {rest})"),
        Binder::Mu => format!("μ {rest}"),
        Binder::Let => format!("let {rest}"),
        Binder::Comprehension => format!("{{{rest}}}"),
    }
}

fn connect(connective: Connective, operands: &[Term]) -> String {
    let sign = match connective {
        Connective::Lines => return operands.iter().map(term).join("; "),
        Connective::And if operands.iter().tuple_windows().any(|(a, b)| b.span.start < a.span.end) => {
            return chain(operands);
        }
        Connective::And => "∧",
        Connective::Or => "∨",
        Connective::Implies => "⇒",
        Connective::Iff => "⇔",
        Connective::Compose => "⨟",
        Connective::Pipe => "⨠",
        Connective::Project => "⨡",
    };
    let operands = operands.iter().map(term).collect_vec();
    if operands.iter().map(|operand| operand.chars().count() + 3).sum::<usize>() <= WIDTH {
        return operands.join(&format!(" {sign} "));
    }
    operands.iter().map(|operand| operand.replace('\n', "\n  ")).join(&format!(" {sign}\n  "))
}

/// Relations that share operands, as in `a < b ≤ c`.
fn chain(links: &[Term]) -> String {
    let later = links[1..].iter().map(|link| match &link.kind {
        Kind::Equal(_, right) => Some(format!(" = {}", term(right))),
        Kind::Operator { name, operands, .. } => Some(operator(name.text.strip_prefix('_')?, &operands[1..])),
        Kind::Member(_, right) if !is_underlined(link) => Some(format!(" ∈ {}", term(right))),
        _ => None,
    });
    match later.collect::<Option<String>>() {
        Some(later) if !is_underlined(&links[0]) => term(&links[0]) + &later,
        _ => format!("({})", links.iter().map(term).join(" ∧ ")),
    }
}

/// Whether `(a, b) ∈ R` was written with `R` between `a` and `b`.
fn is_underlined(link: &Term) -> bool {
    matches!(&link.kind, Kind::Member(pair, relation) if relation.span.start < pair.span.end)
}
