//! Reads operator templates, and makes one token of each operator's name, such as `_ ∪ _`.

use ecow::EcoString;
use itertools::Itertools;

use super::token::{Bracket, Class, Infix, Token, extent};
use crate::diagnostic::Diagnostic;
use crate::syntax::ast::Role;
use crate::syntax::operators::{Binding, Operator, Operators, is_slot, template_name};

/// The highest precedence that a template may have.
pub const MAX_PRECEDENCE: u32 = 1_000_000;

/// Declares and removes the paragraphs such as `function 30 leftassoc (_ op _)`.
pub fn take_paragraphs(tokens: &mut Vec<Token>, operators: &mut Operators, errors: &mut Vec<Diagnostic>) {
    if !tokens.iter().any(|token| token.class == Class::Slot) {
        return;
    }
    let (mut kept, mut rest) = (Vec::new(), tokens.as_slice());
    while let Some(first) = rest.first() {
        let Some((role, binding, inside, length)) = paragraph(rest) else {
            kept.push(first.clone());
            rest = &rest[1..];
            continue;
        };
        let parts = parts(inside);
        let alternates = parts.iter().tuple_windows().all(|(a, b)| is_slot(a) != is_slot(b));
        if alternates && parts.len() > 1 && parts[0] != ",," && parts[parts.len() - 1] != ",," {
            operators.declare(Operator::new(parts, role, binding));
        } else {
            let error = Diagnostic::new(extent(&rest[..length]), "this is no operator template");
            errors.push(error.help("words and operands take turns, as in `(_ op _)`"));
        }
        rest = &rest[length..];
    }
    *tokens = kept;
}

/// The role, binding, template and length of the template paragraph that `tokens` start with.
fn paragraph(tokens: &[Token]) -> Option<(Role, Binding, &[Token], usize)> {
    let role = match tokens[0].text.as_str() {
        "function" => Role::Function,
        "relation" => Role::Relation,
        "generic" => Role::Generic,
        _ => return None,
    };
    let (binding, open) = match tokens {
        [_, number, side, ..] if number.class == Class::Number => {
            let precedence = number.text.parse().unwrap_or(MAX_PRECEDENCE).min(MAX_PRECEDENCE);
            match side.text.as_str() {
                "leftassoc" => (Binding::Left(precedence), 3),
                "rightassoc" => (Binding::Right(precedence), 3),
                _ => return None,
            }
        }
        _ => (Binding::Unstated, 1),
    };
    let is_round =
        |token: &Token| matches!(token.class, Class::Left(Bracket::Round) | Class::Right(Bracket::Round));
    tokens.get(open).filter(|token| token.class == Class::Left(Bracket::Round))?;
    let inside = &tokens[open + 1..];
    let inside = &inside[..inside.iter().position(is_round)?];
    inside.iter().any(|token| token.class == Class::Slot).then_some((
        role,
        binding,
        inside,
        open + inside.len() + 2,
    ))
}

/// The words and slots of a template. Symbols that touch make one word.
pub fn parts(tokens: &[Token]) -> Vec<EcoString> {
    let mut parts: Vec<EcoString> = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        match parts.last_mut() {
            Some(word) if touch(&tokens[index - 1], token) => word.push_str(&token.text),
            _ => parts.push(token.text.clone()),
        }
    }
    parts
}

fn touch(left: &Token, right: &Token) -> bool {
    let is_symbol =
        |token: &Token| token.class != Class::Slot && !token.text.starts_with(char::is_alphanumeric);
    is_symbol(left) && is_symbol(right) && (left.span.end == right.span.start || left.span == right.span)
}

/// Replaces each run of words and slots by a name. Where the run is being declared and no directive
/// has made its words operators, the declaration does.
pub fn join_names(tokens: &mut Vec<Token>, operators: &mut Operators) {
    if !tokens.iter().any(|token| token.class == Class::Slot) {
        return;
    }
    let (mut joined, mut rest) = (Vec::with_capacity(tokens.len()), tokens.as_slice());
    while let Some(first) = rest.first() {
        let (name, after) = rest.split_at(name_length(rest));
        if name.len() > 1 {
            let parts = parts(name);
            let text = template_name(parts.iter().map(EcoString::as_str));
            let is_new = parts.iter().all(|part| is_slot(part) || operators.position(part).is_none());
            if let Some(role) = (is_new && text.contains(' ')).then(|| role_of(after)).flatten() {
                operators.declare(Operator::new(parts, role, Binding::Unstated));
            }
            joined.push(Token { class: Class::Name, text, span: extent(name), bare: false, ..*first });
        } else {
            joined.push(first.clone());
        }
        rest = after;
    }
    *tokens = joined;
}

/// How many of the first tokens make an operator's name; 1 if they make none.
fn name_length(tokens: &[Token]) -> usize {
    let is_slot = |index: usize| tokens.get(index).is_some_and(|token| token.class == Class::Slot);
    let is_word = |index: usize| match tokens.get(index).map(|token| token.class) {
        Some(Class::Infix(Infix::Equal | Infix::Member | Infix::Cross) | Class::Slash) => is_slot(index + 1),
        class => class == Some(Class::Name),
    };
    if !(is_slot(0) || is_word(0) && is_slot(1)) {
        return 1;
    }
    let continues = |&index: &usize| match is_slot(index - 1) {
        true => is_word(index),
        false => is_slot(index) || is_word(index) && touch(&tokens[index - 1], &tokens[index]),
    };
    1 + (1..tokens.len()).take_while(continues).count()
}

/// The role of an operator, to judge by the rest of its declaration: a function if an arrow gives its type.
fn role_of(after: &[Token]) -> Option<Role> {
    /// How far to look for the declaration's type.
    const REACH: usize = 200;
    let mut line =
        after.iter().take(REACH).take_while(|token| !token.class.is_separator() && token.class != Class::Bar);
    line.find(|token| {
        !matches!(token.class, Class::Name | Class::Slot | Class::Comma | Class::Right(Bracket::Round))
    })
    .filter(|token| token.class == Class::Colon)?;
    let mut depth = 0;
    for token in line {
        match token.class {
            Class::Left(_) => depth += 1,
            Class::Right(_) => depth -= 1,
            Class::Name if depth == 0 && token.text == "↔" => break,
            Class::Name if depth == 0 && "→⇸↣⤔↠⤀⤖⇻⤕".contains(token.text.as_str()) => {
                return Some(Role::Function);
            }
            _ => {}
        }
    }
    Some(Role::Relation)
}

/// Makes operators of the words that `opt X == …` and `X op Y == …` define without a directive.
pub fn declare_generics(tokens: &[Token], operators: &mut Operators) {
    let is_formal = |token: &Token| token.bare && token.text.starts_with(char::is_uppercase);
    for line in tokens.split(|token| token.class.is_separator()) {
        let names = line.iter().take_while(|token| token.class == Class::Name).count();
        if line.get(names).is_none_or(|token| token.class != Class::Equals)
            || line[..names].iter().skip(1).any(|token| token.starts_line)
            || line[..names].iter().any(|token| operators.position(&token.text).is_some())
        {
            continue;
        }
        let (shape, word, binding) = match &line[..names] {
            [word, x] if is_formal(x) => ("w _", word, Binding::Unstated),
            [x, word, y] if is_formal(x) && is_formal(y) => ("_ w _", word, Binding::Right(5)),
            _ => continue,
        };
        operators.declare(Operator::shaped(shape, &word.text, Role::Generic, binding));
    }
}
