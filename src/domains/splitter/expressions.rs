//! The cases inside a literal: `if`, the equations of defined functions, and recursion.

use rustc_hash::FxHashSet;
use zoracle_grammar::core::{Binder, Kind, Label, Op, Term, Var};
use zoracle_solver::simplify::simplify;

use super::Splitter;
use crate::domains::cases::Branch;

/// Where an expression stands in its literal.
#[derive(Clone, Default)]
struct Position {
    bound: Vec<Var>,
    /// Whether the literal can be true while the expression is undefined.
    lenient: bool,
}

impl Splitter<'_> {
    /// The literal as written, with a choice for each condition that decides its expressions.
    pub(super) fn literal(&mut self, literal: &Term) -> Branch {
        let simplified = simplify(&self.model.theory, literal);
        Branch::literal(literal.clone()).and(self.expression(&simplified, &Position::default()))
    }

    fn expression(&mut self, term: &Term, position: &Position) -> Branch {
        self.within(term, position, &mut FxHashSet::default())
    }

    fn within(&mut self, term: &Term, position: &Position, seen: &mut FxHashSet<usize>) -> Branch {
        let is_invariant = matches!(term.label(), Some(Label::Schema { .. })) && self.model.is_context(term);
        if !seen.insert(term.id()) || is_invariant {
            return Branch::default();
        }
        let is_free = |term: &Term| !term.mentions_any(&position.bound);
        match term.kind() {
            Kind::Op(Op::If, args) if args[2].is_undefined() => self.within(&args[1], position, seen),
            Kind::Op(Op::If, args) if is_comprehension(args) => Branch::default(),
            Kind::Op(Op::If, args) if is_free(&args[0]) && !self.is_full() => {
                let (then, otherwise) =
                    (self.expression(&args[1], position), self.expression(&args[2], position));
                let undefined = position.lenient.then(Branch::default);
                self.condition(&Term::bool(true), &args[0], then, otherwise, undefined)
            }
            Kind::Op(Op::Apply, args)
                if is_free(term)
                    && let Some(call) = self.unfolded(&args[0], &args[1]) =>
            {
                let argument = self.within(&args[1], position, seen);
                self.depth -= 1;
                let cases = self.expression(&call, position);
                self.depth += 1;
                argument.and(cases)
            }
            Kind::Op(op, args) => {
                let position = Position { lenient: position.lenient || !op.is_strict(), ..position.clone() };
                args.iter().map(|arg| self.within(arg, &position, seen)).collect()
            }
            Kind::Bind(binder, scope) => {
                let position =
                    Position { bound: [position.bound.as_slice(), &scope.vars].concat(), lenient: true };
                let body = (*binder != Binder::Forall).then_some(&scope.body);
                [&scope.guard]
                    .into_iter()
                    .chain(body)
                    .map(|part| self.within(part, &position, seen))
                    .collect()
            }
            _ => Branch::default(),
        }
    }

    /// A call of a recursively defined function with its definition applied, while the depth lasts.
    fn unfolded(&self, function: &Term, argument: &Term) -> Option<Term> {
        let theory = &self.model.theory;
        let definition = theory.recursive(function.as_var()?).filter(|_| self.depth > 0)?;
        // A function that takes a set apart in any order has no paths for a test to tell apart.
        if definition.subterms().iter().any(|term| matches!(term.as_op(), Some((Op::Choose, _)))) {
            return None;
        }
        Some(simplify(theory, &definition.apply(argument)))
    }
}

/// Whether the parts of an `if` are what the simplifier makes of a comprehension with one candidate.
fn is_comprehension(parts: &[Term]) -> bool {
    let roots = [0, 1, 2].map(|at| parts[at].as_op());
    matches!(roots, [Some((Op::Holds, _)), Some((Op::Set, [_])), Some((Op::Set, []))])
}
