//! Says in a user's words why a line does not parse.

use lalrpop_util::ParseError;

use crate::diagnostic::Diagnostic;
use crate::source::{Sources, Span};
use crate::syntax::ast::Binder;
use crate::syntax::markup::missing_space;
use crate::syntax::tokens::{Bracket, Class, Token, extent, partners};

pub fn explain(error: ParseError<u32, Token, &str>, line: &[Token], sources: &Sources) -> Diagnostic {
    let (found, expected) = match error {
        ParseError::UnrecognizedToken { token: (_, token, _), expected } => (Some(token), expected),
        ParseError::UnrecognizedEof { expected, .. } => (None, expected),
        ParseError::ExtraToken { token: (_, token, _) } => (Some(token), Vec::new()),
        ParseError::InvalidToken { .. } | ParseError::User { .. } => (None, Vec::new()),
    };
    // A comma before a declaration has become a separator, and the fault is then the declaration.
    let found = found.map(|token| match (token.class, token.text.as_str()) {
        (Class::Semicolon, ",") => line.iter().find(|next| next.span > token.span).cloned().unwrap_or(token),
        _ => token,
    });
    let written = |token: &Token| match token.class {
        Class::Break => "the end of the line".to_owned(),
        _ => format!("`{}`", sources.text(token.span).unwrap_or(&token.text).trim()),
    };
    let at = found
        .as_ref()
        .and_then(|found| line.iter().position(|t| t.span == found.span && t.class == found.class));
    let before = &line[..at.unwrap_or(line.len())];
    let after_term = before.last().is_some_and(|last| last.class.ends_term());
    let error = match (&found, unclosed(line, before.len()).filter(|_| after_term)) {
        (Some(token), _) if token.class == Class::Invalid => {
            return Diagnostic::new(token.span, token.text.as_str());
        }
        (_, Some((opener, closer))) => {
            let error = Diagnostic::new(opener.span, format!("this {} has no {closer}", written(opener)));
            error.label(found.as_ref().map_or(end_of(line), |token| token.span), "expected by here")
        }
        (Some(token), _) if token.class == Class::Declared => {
            Diagnostic::new(token.span, format!("{} cannot be declared here", written(token)))
        }
        (Some(token), _) if after_term => {
            Diagnostic::new(token.span, format!("unexpected {}", written(token)))
        }
        (Some(token), _) => {
            Diagnostic::new(token.span, format!("expected {}, found {}", wanted(&expected), written(token)))
        }
        (None, _) => {
            let last = line.last().map(|last| format!(" after {}", written(last))).unwrap_or_default();
            let span = line.last().map_or_else(Span::default, |last| last.span);
            Diagnostic::new(span, format!("expected {}{last}", wanted(&expected)))
        }
    };
    let stuck = before.iter().rev().filter(|token| token.class == Class::Name && !token.bare);
    let spaced = stuck.filter_map(|token| missing_space(sources.text(token.span)?)).next();
    let hint = found.and_then(|token| hint(&token, after_term)).map(str::to_owned);
    Diagnostic {
        help: hint.or(spaced.map(|spaced| format!("is a space missing, as in `{spaced}`?"))),
        ..error
    }
}

/// The innermost pair that opens before `end` and never closes, with what would close it.
fn unclosed(line: &[Token], end: usize) -> Option<(&Token, &'static str)> {
    let alone = line[..end].iter().zip(partners(line)).filter(|(_, partner)| partner.is_none());
    alone.rev().find_map(|(token, _)| match token.class {
        Class::Left(_) => Some((token, "closing bracket")),
        Class::Binder(binder) if binder != Binder::Mu => Some((token, "`@` (`•`) before its body")),
        Class::If => Some((token, "`else` part")),
        _ => None,
    })
}

fn end_of(line: &[Token]) -> Span {
    let end = extent(line).end;
    Span { start: end, end }
}

fn wanted(expected: &[String]) -> String {
    let terminals: Vec<&str> = expected.iter().map(|terminal| terminal.trim_matches('"')).collect();
    match terminals[..] {
        _ if terminals.contains(&"declared") => "a declaration or an expression".to_owned(),
        _ if terminals.contains(&"string") => "an expression or a predicate".to_owned(),
        _ if terminals.contains(&"name") => "a name".to_owned(),
        [] => "the end of the line".to_owned(),
        _ => format!("`{}`", terminals.join("` or `")),
    }
}

fn hint(found: &Token, after_term: bool) -> Option<&'static str> {
    Some(match found.class {
        Class::Spot => "this sign comes before the body of a quantifier; multiplication is `*`",
        Class::Slash => "integer division is `\\div`",
        Class::Declared if after_term => "separate declarations with `;` or `\\\\`",
        Class::Declared | Class::Colon => {
            "a declaration belongs above the line of a schema or an `axdef`; membership is `\\in`"
        }
        Class::Becomes => "Z has no assignment; write `x' = …` for the value after an operation",
        Class::Equals => "`==` defines a name, and equality is `=`",
        Class::Defs | Class::Free => "each definition needs a line of its own in a `zed` environment",
        Class::Comma => "a set needs `\\{ … \\}`, a tuple `( … )`, and a conjunction `\\land`",
        Class::Binder(_) | Class::Not | Class::If if after_term => {
            "is a `\\\\` or a `\\land` missing before it?"
        }
        Class::Right(Bracket::Data) | Class::Left(Bracket::Data) => "these brackets belong in a free type",
        Class::Right(_) if after_term => "no bracket of this kind is open",
        Class::Slot => "an operator's name goes in brackets, as in `(\\_ + \\_)`",
        _ => return None,
    })
}
