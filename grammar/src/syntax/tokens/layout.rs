//! Token filters that leave only the line breaks that separate, and give the parser its lookahead.

use super::token::{Bracket, Class, Infix, Token, partners};
use crate::syntax::ast::is_stroke;
use crate::syntax::operators::{NEGATE, Position, STAR};

/// Drops each `&` that only aligns, which is any but one that joins two free types.
pub fn drop_alignment(tokens: &mut Vec<Token>) {
    let mut following = [Class::Break; 2];
    let mut is_kept = vec![true; tokens.len()];
    for (index, token) in tokens.iter().enumerate().rev() {
        match token.class {
            Class::Ampersand if following != [Class::Name, Class::Free] => is_kept[index] = false,
            Class::Break => {}
            class => following = [class, following[0]],
        }
    }
    let mut is_kept = is_kept.into_iter();
    tokens.retain(|_| is_kept.next().unwrap_or(true));
}

/// Keeps a separator only between two phrases, and drops the punctuation that ends a displayed sentence.
pub fn settle_separators(tokens: Vec<Token>) -> Vec<Token> {
    let mut settled: Vec<Token> = Vec::with_capacity(tokens.len());
    let mut pending: Option<Token> = None;
    let mut tokens = tokens.into_iter().peekable();
    while let Some(mut token) = tokens.next() {
        let next = tokens.peek().map(|next| next.class);
        match token.class {
            Class::Dot if next.is_none_or(|next| matches!(next, Class::Break | Class::Bar)) => continue,
            Class::Comma if next.is_none_or(|next| next == Class::Bar) => continue,
            Class::Semicolon => pending = Some(token),
            Class::Break => pending = pending.or(Some(token)),
            _ => {
                let after_term = settled.last().is_some_and(|last| last.class.ends_term());
                token.starts_line |= pending.is_some();
                let separator =
                    pending.take().filter(|separator| separates(separator, settled.last(), &token));
                settle_sign(&mut token, after_term && separator.is_none(), next);
                settled.extend(separator);
                settled.push(token);
            }
        }
    }
    settled
}

fn separates(separator: &Token, before: Option<&Token>, after: &Token) -> bool {
    let Some(before) = before else { return false };
    match separator.class {
        Class::Break => {
            before.class.ends_term() && (after.class.starts_term() || after.class == Class::Turnstile)
        }
        _ => !matches!(after.class, Class::Bar | Class::Spot | Class::Right(_)),
    }
}

/// Tells negation from subtraction, and closure from multiplication.
fn settle_sign(token: &mut Token, after_term: bool, next: Option<Class>) {
    if token.class != Class::Word(Position::Infix) {
        return;
    }
    let is_closed =
        |class| matches!(class, Class::Right(_) | Class::Infix(_) | Class::Word(Position::OpenAfter));
    match token.text.trim_end_matches(is_stroke) {
        "-" if !after_term => {
            (token.class, token.text) = (Class::Word(Position::Prefix), token.text.replace("-", NEGATE));
        }
        "*" if next.is_some_and(is_closed) => {
            (token.class, token.text) = (Class::Word(Position::Postfix), STAR.into());
        }
        _ => {}
    }
}

/// Makes a colon of each `∈` that stands where only a declaration can: `∀ x, y ∈ s • p`, `{ x ∈ s | p }`.
pub fn settle_memberships(tokens: &mut [Token]) {
    let partners = partners(tokens);
    for (opener, closer) in partners.iter().enumerate() {
        if !matches!(tokens[opener].class, Class::Binder(_) | Class::Left(Bracket::Curly)) {
            continue;
        }
        let mut at = opener + 1;
        while Some(at) < *closer {
            match tokens[at].class {
                Class::Bar | Class::Spot | Class::Binder(_) => break,
                Class::Infix(Infix::Member) if tokens[at - 1].class == Class::Name => {
                    tokens[at].class = Class::Colon;
                }
                _ => {}
            }
            at = partners[at].map_or(at, |partner| partner.max(at)) + 1;
        }
    }
}

/// Marks the names before each `:`. Where a declaration or a definition plainly starts, on a new
/// line of the file or after a comma, supplies the separator that was left out.
pub fn mark_declarations(tokens: Vec<Token>) -> Vec<Token> {
    let mut marked: Vec<Token> = Vec::with_capacity(tokens.len());
    for token in tokens {
        match token.class {
            Class::Colon => mark_names(&mut marked),
            Class::Left(Bracket::Square)
                if token.starts_line && marked.last().is_some_and(|last| last.text == "]") =>
            {
                marked.push(Token::new(Class::Break, "\n", token.span));
            }
            Class::Equals | Class::Defs | Class::Free
                if marked.last().is_some_and(|last| last.class == Class::Name) =>
            {
                let name = marked.len() - 1;
                break_before(&mut marked, name);
            }
            _ => {}
        }
        marked.push(token);
    }
    marked
}

fn mark_names(tokens: &mut Vec<Token>) {
    let Some(mut first) = tokens.len().checked_sub(1).filter(|&last| tokens[last].class == Class::Name)
    else {
        return;
    };
    while first >= 2 && tokens[first - 1].class == Class::Comma && tokens[first - 2].class == Class::Name {
        first -= 2;
    }
    first += usize::from(break_before(tokens, first));
    let opens_list = |class: Class| {
        class.is_separator()
            || matches!(
                class,
                Class::Binder(_) | Class::Left(Bracket::Square | Bracket::Curly | Bracket::Binding)
            )
    };
    if first > 0 && tokens[first - 1].class == Class::Comma {
        tokens[first - 1].class = Class::Semicolon;
    } else if first > 0 && !opens_list(tokens[first - 1].class) && first + 1 < tokens.len() {
        tokens[first + 1].class = Class::Semicolon;
        first += 2;
    }
    tokens[first..].iter_mut().step_by(2).for_each(|name| name.class = Class::Declared);
}

fn break_before(tokens: &mut Vec<Token>, index: usize) -> bool {
    let is_missing = index > 0 && tokens[index].starts_line && tokens[index - 1].class.ends_term();
    if is_missing {
        tokens.insert(index, Token::new(Class::Break, "\n", tokens[index].span));
    }
    is_missing
}
