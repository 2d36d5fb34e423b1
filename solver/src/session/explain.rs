//! Minimal reasons why literals are impossible.

use zoracle_grammar::core::{Term, Var};

use super::portfolio::{Goal, Verdict};
use super::{Question, Session};

impl Session {
    /// For impossible literals: a minimal list of conjuncts, of theirs, the background's and the
    /// axioms', that cannot all be true.
    pub fn explain(&mut self, literals: &[Term]) -> Vec<Term> {
        let (question, _) = self.question(literals, None);
        let Some(mut core) = self.core(&question, question.conjuncts.clone()) else {
            return question.conjuncts;
        };
        let mut needed = 0;
        while needed < core.len() {
            let mut without = core.clone();
            without.remove(needed);
            match self.core(&question, without) {
                Some(smaller) => {
                    needed = core[..needed].iter().filter(|conjunct| smaller.contains(conjunct)).count();
                    core = smaller;
                }
                None => needed += 1,
            }
        }
        core
    }

    /// Whether the literals are proved impossible. This is cheaper than [`decide`](Self::decide),
    /// since little effort goes into a witness.
    pub fn refutes(&mut self, literals: &[Term]) -> bool {
        let (question, _) = self.question(literals, None);
        matches!(self.solve(&question, Goal::Refutation), Verdict::Impossible(_))
    }

    /// Those of some conjuncts of a question that are proved to clash, in the same order.
    fn core(&mut self, question: &Question, conjuncts: Vec<Term>) -> Option<Vec<Term>> {
        let is_used =
            |var: &&_| Var::is_global(var) || conjuncts.iter().any(|conjunct| conjunct.mentions(var));
        let part = Question {
            vars: question.vars.iter().filter(is_used).cloned().collect(),
            conjuncts,
            wishes: None,
            splits_left: question.splits_left,
        };
        let Verdict::Impossible(mut core) = self.solve(&part, Goal::Refutation) else { return None };
        core.sort_unstable();
        core.dedup();
        Some(core.into_iter().map(|at| part.conjuncts[at].clone()).collect())
    }
}
