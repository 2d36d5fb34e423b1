//! Refusing a predicate that is small as written, but vast once its definitions are written out.

use zoracle_grammar::Spec;
use zoracle_grammar::core::Term;
use zoracle_grammar::diagnostic::{Diagnostic, Diagnostics};
use zoracle_grammar::source::Span;

const MAX_SIZE: u32 = 20_000_000;

pub(super) fn check(spec: &Spec, predicate: &Term, place: Span, name: &str) -> crate::Result<()> {
    if predicate.size() <= MAX_SIZE {
        return Ok(());
    }
    let message = format!("{name} has more than {MAX_SIZE} terms once its definitions are written out");
    let help = "a chain of definitions that each use the one before twice doubles at each link";
    let list = vec![Diagnostic::new(place, message).help(help)];
    Err(Diagnostics { sources: spec.sources.clone(), list }.into())
}
