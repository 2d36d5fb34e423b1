//! Decides which names are operators or keywords.
//!
//! `id`, `prefix` and `pre` are fine names for variables in LaTeX, where the operators are commands.
//! So a word in plain letters is an operator only where one fits and the spec has no such name.

use ecow::EcoString;
use rustc_hash::FxHashSet;

use super::lexer::class_of;
use super::token::{Bracket, Class, Token};
use crate::syntax::ast::{Binder, is_stroke};
use crate::syntax::markup::{Macros, Markup};
use crate::syntax::operators::{NEGATE, Operators, Position};

/// Classifies the names of a paragraph. `variables` gathers the operator words seen as names.
pub fn classify(
    tokens: &mut [Token],
    operators: &Operators,
    macros: &Macros,
    variables: &mut FxHashSet<EcoString>,
    markup: Markup,
) {
    let mut doubtful = Vec::new();
    for index in 0..tokens.len() {
        let token = &tokens[index];
        if token.class != Class::Name || index > 0 && tokens[index - 1].class == Class::Dot && token.bare {
            continue;
        }
        let Some(class) = operators.position(&token.text).map(Class::Word).or_else(|| keyword(&token.text))
        else {
            continue;
        };
        let word = token.text.trim_end_matches(is_stroke);
        if !token.bare || operators.is_declared(word) && !macros.is_name(word) {
            tokens[index].class = class;
        } else if !token.text.ends_with(is_stroke) || token.text == "seq₁" {
            doubtful.push((index, class));
        }
    }
    for &(index, class) in &doubtful {
        if !fits(tokens, index, class, false) {
            variables.insert(tokens[index].text.clone());
        }
    }
    for &(index, class) in &doubtful {
        let is_variable = variables.contains(&tokens[index].text);
        if !is_variable
            || matches!(markup, Markup::Unicode | Markup::Typed) && fits(tokens, index, class, true)
        {
            tokens[index].class = class;
        }
    }
    name_lone_operators(tokens, operators);
}

fn keyword(word: &str) -> Option<Class> {
    Some(match word {
        "if" => Class::If,
        "then" => Class::Then,
        "else" => Class::Else,
        "let" => Class::Binder(Binder::Let),
        "pre" => Class::Pre,
        "and" => class_of("∧"),
        "or" => class_of("∨"),
        "not" => class_of("¬"),
        "implies" => class_of("⇒"),
        "iff" => class_of("⇔"),
        "in" => class_of("∈"),
        "forall" => class_of("∀"),
        "exists" => class_of("∃"),
        _ => return None,
    })
}

/// Whether the word has the operands that `class` needs. If `strict`, they must be on its line, and
/// that of a prefix operator must look like a type.
fn fits(tokens: &[Token], index: usize, class: Class, strict: bool) -> bool {
    let is_generic = class == Class::Word(Position::Prefix);
    let counts = |token: &&Token| strict || is_generic || token.class != Class::Break;
    let Some(next) = tokens[index + 1..].iter().find(counts) else { return false };
    if is_generic && strict {
        let is_apart = matches!(next.class, Class::Left(_)) && next.span.start > tokens[index].span.end;
        return is_apart || next.text.starts_with(char::is_uppercase) || next.text == tokens[index].text;
    }
    let has_right = next.class.starts_term() || next.text == "-" && !is_generic;
    let previous = tokens[..index].iter().rfind(counts);
    has_right && (class.starts_term() || previous.is_some_and(|previous| previous.class.ends_term()))
}

/// Turns an operator without its slots, as in `(-)` and `- : ℤ → ℤ`, into its name.
fn name_lone_operators(tokens: &mut [Token], operators: &Operators) {
    for index in 1..tokens.len() {
        let before = index.checked_sub(2).map(|before| tokens[before].class);
        let is_alone = match tokens[index].class {
            Class::Colon => before.is_none_or(|class| class.is_separator() || class == Class::Comma),
            Class::Right(Bracket::Round) => before == Some(Class::Left(Bracket::Round)),
            _ => false,
        };
        let token = &mut tokens[index - 1];
        if is_alone
            && matches!(token.class, Class::Word(Position::Infix | Position::Prefix | Position::Postfix))
        {
            let is_minus = token.text.trim_end_matches(is_stroke) == "-";
            let word = if is_minus { token.text.replace("-", NEGATE) } else { token.text.clone() };
            if let Some(operator) = operators.find(&word) {
                (token.class, token.text) = (Class::Name, operator.name_with([word.as_str()].into_iter()));
            }
        }
    }
}
