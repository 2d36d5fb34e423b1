//! Type checking, lowering and printing, through the crate's interface.

mod errors;
mod lowering;
mod printing;
mod random;

use zoracle_grammar::Spec;
use zoracle_grammar::core::{Term, Var};
use zoracle_grammar::{load_term, load_text};

/// The names that the terms in these tests use. The components of `Scope` are their variables.
const BACKGROUND: &str = r"
\begin{zed}
  [A, B] \\ Colour ::= red | green | mixed \ldata \nat \rdata \\ Small == 0 \upto 9
\end{zed}
\begin{schema}{Point} x, y : \nat \where x \leq y \end{schema}
\begin{schema}{Scope}
  x, y, x', y' : \num \\ a : A \\ s, t : \power \num \\ f : A \pfun \num \\ r : \num \rel \num \\
  q : \seq \num \\ b : \bag \num \\ c : Colour \\ p : Point
\end{schema}";

#[track_caller]
fn spec(text: &str) -> Spec {
    load_text("spec.tex", text).unwrap_or_else(|errors| panic!("{text}\n{errors}"))
}

/// The background, followed by one unboxed paragraph.
fn with_background(paragraph: &str) -> String {
    format!("{BACKGROUND}\n\\begin{{zed}} {paragraph} \\end{{zed}}")
}

#[track_caller]
fn term(spec: &Spec, text: &str) -> Term {
    let locals: Vec<Var> = spec.schemas["Scope"].components.iter().map(|it| it.var.clone()).collect();
    load_term(spec, &locals, text).unwrap_or_else(|errors| panic!("{text}\n{errors}"))
}
