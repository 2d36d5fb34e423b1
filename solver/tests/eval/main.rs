//! The evaluator and its values, through their public interface.

mod incremental;
mod plans;
mod points;
mod random;
mod sets;
mod terms;
mod toolkit;

use zoracle_grammar::core::{Term, Var};
use zoracle_solver::{Assignment, Settings, Theory, Value, axioms};

const SPEC: &str = r"
\begin{zed}
  [NAME] \\
  LIGHT ::= red | amber | green \\
  ORDER ::= none | shipped \ldata \nat \rdata \\
  LIST ::= nil | cons \ldata \nat \cross LIST \rdata
\end{zed}
\begin{schema}{Point} x, y : 0 \upto 3 \where x < y \end{schema}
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
        World::with("")
    }

    /// With more paragraphs.
    fn with(more: &str) -> World {
        let spec = zoracle_grammar::load_text("world.tex", &[SPEC, more].concat())
            .unwrap_or_else(|errors| panic!("{errors}"));
        let vars = spec.schemas["Vars"].components.iter().map(|component| component.var.clone()).collect();
        let theory = axioms::resolve(spec, &Settings::default()).unwrap();
        World { theory, vars }
    }

    fn term(&self, text: &str) -> Term {
        let term = zoracle_grammar::load_term(self.theory.spec(), &self.vars, text);
        self.theory.expand(&term.unwrap_or_else(|errors| panic!("{errors}")))
    }

    fn assignment<const N: usize>(&self, values: [(&str, Value); N]) -> Assignment {
        values.map(|(name, value)| (self.vars[self.slot(name)].clone(), value)).into()
    }

    fn slot(&self, name: &str) -> usize {
        self.vars.iter().position(|var| var.name == name).unwrap()
    }
}
