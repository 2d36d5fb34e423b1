//! Axioms read as clauses, `∀ vars | guard • conclusion`, and matching them against arguments.

use zoracle_grammar::core::{Binder, Kind, Op, Scope, Term, Var};
use zoracle_grammar::source::Span;

use crate::Theory;
use crate::simplify::{assumed, narrowed};

#[derive(Clone)]
pub(super) struct Clause {
    pub vars: Vec<Var>,
    pub guard: Vec<Term>,
    pub conclusion: Term,
    pub span: Span,
}

/// What a clause says at some arguments, and under which condition it speaks of them.
pub(super) struct Instance {
    pub condition: Term,
    pub value: Term,
    /// Whether the arguments leave the clause's variables open, so that one instance was chosen.
    pub chosen: bool,
}

impl Clause {
    /// Clauses that together say what the axiom says.
    pub fn of(theory: &Theory, axiom: &Term) -> Vec<Clause> {
        let mut found = Vec::new();
        Clause { vars: Vec::new(), guard: Vec::new(), conclusion: axiom.clone(), span: axiom.span() }
            .split(theory, &mut found);
        found
    }

    fn split(self, theory: &Theory, found: &mut Vec<Clause>) {
        let under = |guard: Option<Term>, conclusion: &Term| Clause {
            guard: self.guard.iter().cloned().chain(guard).collect(),
            conclusion: conclusion.clone(),
            ..self.clone()
        };
        match self.conclusion.kind() {
            Kind::Op(Op::And, parts) => parts.iter().for_each(|part| under(None, part).split(theory, found)),
            Kind::Op(Op::Implies, sides) => under(Some(sides[0].clone()), &sides[1]).split(theory, found),
            Kind::Op(Op::If, parts) => {
                under(Some(parts[0].clone()), &parts[1]).split(theory, found);
                under(Some(parts[0].negated()), &parts[2]).split(theory, found);
            }
            Kind::Bind(Binder::Forall, scope) => {
                let Scope { vars, guard, body } = scope.avoiding(|var| self.vars.contains(var));
                Clause { vars: [self.vars.clone(), vars].concat(), ..under(Some(guard), &body) }
                    .split(theory, found);
            }
            Kind::Bind(Binder::Exists, _) => match assumed(theory, &self.conclusion) {
                opened if matches!(opened.as_op(), Some((Op::And | Op::Eq, _))) => {
                    under(None, &opened).split(theory, found)
                }
                _ => found.push(self),
            },
            _ => found.push(self),
        }
    }

    pub fn to_term(&self) -> Term {
        let (guard, conclusion) = (Term::and(self.guard.clone()), self.conclusion.clone());
        match (self.vars.is_empty(), self.guard.is_empty()) {
            (true, true) => conclusion,
            (true, false) => Term::pred(Op::Implies, [guard, conclusion]),
            _ => Term::bind(Binder::Forall, self.vars.clone(), guard, conclusion),
        }
        .at(self.span)
    }

    /// `value` for the instance of this clause in which `patterns` equal `parameters`.
    pub fn instance(
        &self,
        theory: &Theory,
        patterns: &[Term],
        parameters: &[Term],
        value: &Term,
    ) -> Instance {
        let matches = patterns.iter().zip(parameters).map(|(pattern, parameter)| pattern.equals(parameter));
        let guard = Term::and(self.guard.iter().cloned().chain(matches));
        let mut scope = narrowed(theory, &Scope { vars: self.vars.clone(), guard, body: value.clone() });
        if scope.vars.is_empty() {
            return Instance { condition: scope.guard, value: scope.body, chosen: false };
        }
        scope.guard =
            scope.guard.map_conjuncts(&mut |c| one_element_off(c, &scope.vars).unwrap_or_else(|| c.clone()));
        let Scope { vars, guard, body } = narrowed(theory, &scope);
        if vars.is_empty() {
            return Instance { condition: guard, value: body, chosen: true };
        }
        let terms: Vec<Term> = vars.iter().map(Term::var).collect();
        let element = if let [only] = terms.as_slice() { only.clone() } else { Term::tuple(terms) };
        let candidates = Term::bind(Binder::Set, vars.clone(), guard.clone(), element.clone());
        let choice = Term::op(Op::Choose, [candidates], element.ty().clone());
        let part = |index| if vars.len() == 1 { choice.clone() } else { choice.part(index) };
        let value = body
            .substitute(&vars.iter().enumerate().map(|(index, var)| (var.clone(), part(index))).collect());
        Instance { condition: guard.hiding(&vars), value, chosen: true }
    }
}

/// `{e} ∪ rest = whole  →  e ∈ whole ∧ rest = whole ∖ {e}`: one of the ways to take `whole` apart,
/// and the one on which a recursion ends.
fn one_element_off(equation: &Term, vars: &[Var]) -> Option<Term> {
    let (Op::Eq, [pattern, whole]) = equation.as_op()? else { return None };
    let (Op::Union | Op::Override, [left, right]) = pattern.as_op()? else { return None };
    let (single, rest) = if left.as_var().is_some() { (right, left) } else { (left, right) };
    let (Op::Set, [element]) = single.as_op()? else { return None };
    if !vars.contains(rest.as_var()?) || whole.mentions_any(vars) {
        return None;
    }
    let remainder = Term::op(Op::Minus, [whole.clone(), single.clone()], whole.ty().clone());
    let is_union = matches!(pattern.as_op(), Some((Op::Union, _)));
    let still_equal = if is_union { Term::bool(true) } else { equation.clone() };
    Some(Term::and([element.member_of(whole), rest.equals(&remainder), still_equal]))
}
