//! The evaluator and its values, through their public interface.

mod incremental;
mod plans;
mod sets;
mod terms;
mod toolkit;

use zoracle_grammar::core::{Term, Var};
use zoracle_solver::{Settings, Theory, axioms};

const SPEC: &str = r"
\begin{zed}
  [NAME] \\
  LIGHT ::= red | amber | green \\
  ORDER ::= none | shipped \ldata \nat \rdata \\
  LIST ::= nil | cons \ldata \nat \cross LIST \rdata
\end{zed}
\begin{schema}{Point} x, y : 0 \upto 3 \where x < y \end{schema}
\begin{axdef}
  fib, total : \nat \fun \nat \\
  length : LIST \fun \nat
\where
  fib~0 = 0 \\ fib~1 = 1 \\
  \forall n : \nat | n > 1 @ fib~n = fib~(n - 1) + fib~(n - 2) \\
  total~0 = 0 \\
  \forall n : \nat_1 @ total~n = n + total~(n - 1) \\
  length~nil = 0 \\
  \forall n : \nat; l : LIST @ length~(cons~(n, l)) = 1 + length~l
\end{axdef}
\begin{schema}{Vars}
  i, j : \num; light : LIGHT; order : ORDER; point : Point; who : NAME \\
  s, t : \power \num; f, g : \num \rel \num; names : \power NAME
\end{schema}";

/// The theory of [`SPEC`], in which terms may use the components of `Vars`.
struct World {
    theory: Theory,
    vars: Vec<Var>,
}

impl World {
    fn new() -> World {
        let spec = zoracle_grammar::load_text("world.tex", SPEC).unwrap_or_else(|errors| panic!("{errors}"));
        let vars = spec.schemas["Vars"].components.iter().map(|component| component.var.clone()).collect();
        World { theory: axioms::resolve(spec, &Settings::default()), vars }
    }

    fn term(&self, text: &str) -> Term {
        let term = zoracle_grammar::load_term(self.theory.spec(), &self.vars, text);
        self.theory.expand(&term.unwrap_or_else(|errors| panic!("{errors}")))
    }

    fn slot(&self, name: &str) -> usize {
        self.vars.iter().position(|var| var.name == name).unwrap()
    }
}
