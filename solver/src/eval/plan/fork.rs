//! Carrying out the best choice: a generator or a case split, and the plans that follow it.

use rustc_hash::FxHashSet;
use zoracle_grammar::core::{Term, Type, Var};

use super::choice::Choice;
use super::guess::Guesser;
use super::planner::Planner;
use super::source::Source;
use super::steps::Fork;
use super::values::Values;
use crate::eval::compiler::Compiler;
use crate::eval::lazy::{has_value, is_lazy, pointwise};

impl Planner {
    pub fn choose(mut self, compiler: &mut Compiler) -> Fork {
        match self.best(compiler.spec()) {
            Choice::Cases(at, cases) => {
                self.waiting.remove(at);
                self.branch(cases, compiler)
            }
            Choice::Unfold(at, element, set) => {
                self.waiting.remove(at);
                match pointwise(&element, &set) {
                    Some(goal) => self.branch([Term::and([has_value(&set), goal])], compiler),
                    None => Fork::Abandon("an operator has no definition".into()),
                }
            }
            Choice::Match(at, pattern, values) => {
                self.waiting.remove(at);
                let var = self
                    .as_unknown(&pattern)
                    .cloned()
                    .unwrap_or_else(|| self.fresh("an element", pattern.ty(), compiler));
                self.waiting
                    .extend((pattern.as_var() != Some(&var)).then(|| pattern.equals(&Term::var(&var))));
                self.generate(&var, &values, compiler)
            }
            Choice::Table(var, pairs, covers) => {
                let cases = [Term::and([covers.clone(), Term::var(&var).equals(&pairs)]), covers.not_true()];
                self.tabled.push(var);
                self.branch(cases, compiler)
            }
            Choice::Framing(framing) => self.reframe(&framing, compiler),
            Choice::Generate(var, values) => self.generate(&var, &values, compiler),
            Choice::Parts(var) => self.split(&var, compiler),
            Choice::Branches(var) => self.constructors(&var, compiler),
        }
    }

    fn branch(self, cases: impl IntoIterator<Item = Term>, compiler: &Compiler) -> Fork {
        Fork::Branch(cases.into_iter().map(|case| self.clone().defer(vec![case], compiler)).collect())
    }

    fn generate(mut self, var: &Var, values: &Values<Term>, compiler: &mut Compiler) -> Fork {
        let (slot, before) = (compiler.bound_slot(var), self.clone());
        let guesser = compiler.defer(move |compiler| before.guesser(compiler));
        let values = values.map(&mut |term| compiler.operand(term));
        let woken = self.settle(var);
        let source = Source { values, name: var.name.clone(), ty: var.ty.clone(), guesser };
        Fork::Generate(slot, source, Box::new(self.defer(woken, compiler)))
    }

    fn guesser(&self, compiler: &mut Compiler) -> Guesser {
        let (mut known, mut seen) = (Vec::new(), FxHashSet::default());
        for goal in &self.waiting {
            let mut stack = vec![goal];
            while let Some(term) = stack.pop() {
                let is_closed = self.is_known(term) && term.free_vars().iter().all(|var| goal.mentions(var));
                match seen.insert(term) {
                    true if is_closed && *term.ty() != Type::Bool && !is_lazy(term) => {
                        known.push((compiler.operand(term), term.ty().clone()))
                    }
                    true => stack.extend(term.children()),
                    false => {}
                }
            }
        }
        let signature = compiler.signature.clone();
        let globals = signature.vars.iter().filter(|var| var.is_global() && !self.unknown.contains(*var));
        known.extend(globals.map(|var| (compiler.operand(&Term::var(var)), var.ty.clone())));
        Guesser(known)
    }
}
