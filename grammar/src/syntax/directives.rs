//! The directives of fuzz (`%%inop`), of the ISO standard (`%%Zchar`) and of Z/EVES (`\syndef`).

use super::ast::Role;
use super::markup::{Macro, Markup};
use super::operators::{Binding, Operator, Position};
use super::tokens::{Class, Notation, parts};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// Obeys a directive. Any other word after `%%` starts a comment.
pub fn obey(notation: &mut Notation, directive: &str, arguments: &str, span: Span) -> Result<(), Diagnostic> {
    let arguments = arguments.split(" %").next().unwrap_or_default().trim();
    let mut words: Vec<&str> = arguments.split_whitespace().collect();
    let (shape, role, binding) = match directive.trim_end_matches(|c: char| c.is_ascii_digit()) {
        "inop" => {
            let last =
                directive.strip_prefix("inop").filter(|digit| !digit.is_empty()).or_else(|| words.pop());
            let Some(priority @ 1..=6) = last.and_then(|digit| digit.parse::<u32>().ok()) else {
                return Err(Diagnostic::new(span, "`%%inop` must end with a priority from 1 to 6"));
            };
            ("_ w _", Role::Function, Binding::Left(10 * priority))
        }
        "postop" => ("_ w", Role::Function, Binding::Unstated),
        "inrel" => ("_ w _", Role::Relation, Binding::Unstated),
        "prerel" => ("w _", Role::Relation, Binding::Unstated),
        "ingen" => ("_ w _", Role::Generic, Binding::Right(5)),
        "pregen" => ("w _", Role::Generic, Binding::Unstated),
        "ignore" => {
            words
                .iter()
                .filter_map(|word| word.strip_prefix('\\'))
                .for_each(|name| notation.macros.direct(name, " "));
            return Ok(());
        }
        _ => return spelling(notation, directive, arguments, span),
    };
    for word in words {
        if let Some(name) = word.strip_prefix('\\').filter(|name| name.chars().all(char::is_alphabetic)) {
            notation.macros.set(name, Macro::Name);
        }
        for word in parts(&notation.lex(word, span.start, Markup::Latex)?) {
            notation.operators.declare(Operator::shaped(shape, &word, role, binding));
        }
    }
    Ok(())
}

/// `%%Zchar \command U+2295`, `%%Zword \command word`, and their forms for operators.
fn spelling(notation: &mut Notation, directive: &str, arguments: &str, span: Span) -> Result<(), Diagnostic> {
    let is_char = matches!(directive, "Zchar" | "Zinchar" | "Zprechar" | "Zpostchar");
    if !is_char && !matches!(directive, "Zword" | "Zinword" | "Zpreword" | "Zpostword") {
        return Ok(());
    }
    let fault = |wanted| Diagnostic::new(span, format!("`%%{directive}` needs a command and {wanted}"));
    let (name, meaning) = arguments.split_once(char::is_whitespace).ok_or_else(|| fault("what it spells"))?;
    let (name, meaning) = (name.trim_start_matches('\\'), meaning.trim());
    let meaning = match is_char {
        true => character(meaning).ok_or_else(|| fault("a code such as U+2295"))?.to_string(),
        false => meaning.to_owned(),
    };
    // A spelling that would not read as the one word or name that it is meant to be only draws it.
    let only_draws = match &notation.lex(&meaning, span.start, Markup::Latex)?[..] {
        [] => false,
        [token] if directive == "Zchar" => notation.operators.position(&token.text) == Some(Position::Infix),
        [token] => token.class == Class::Number,
        _ => true,
    };
    if only_draws {
        notation.macros.set(name, Macro::Name);
    } else {
        notation.macros.direct(name, &meaning);
    }
    Ok(())
}

fn character(code: &str) -> Option<char> {
    let digits = code.strip_prefix("U+").or(code.strip_prefix("U-"))?;
    char::from_u32(u32::from_str_radix(digits, 16).ok()?)
}
