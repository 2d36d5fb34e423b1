//! A function that the goals give point by point, as in `dom f = s ∧ ∀ x : s • f x = x + 1`.

use zoracle_grammar::core::{Binder, Kind, Op, Term, Type, Var};

use crate::eval::lazy::is_infinite;

/// A known set of pairs that `goals` put in `function`, and the known domain that they give it.
/// If the pairs cover that domain, they are the function.
pub(super) fn table(
    function: &Var,
    goals: &[Term],
    is_known: &dyn Fn(&Term) -> bool,
) -> Option<(Term, Term)> {
    let whole = Term::var(function);
    let domain = domain(&whole, goals, is_known).filter(|domain| !is_infinite(domain))?;
    let (finder, mut parts) = (Finder { function: whole, domain, is_known }, Vec::new());
    goals
        .iter()
        .filter(|goal| goal.mentions(function))
        .for_each(|goal| finder.pairs(goal, &[], &[], &mut parts));
    let pairs = parts.into_iter().reduce(|a, b| Term::op(Op::Union, [a, b], function.ty.clone()))?;
    Some((pairs, finder.domain))
}

/// The known `value`, if the goal is `op function = value`.
pub(super) fn known_value<'a>(
    goal: &'a Term,
    op: Op,
    function: &Term,
    is_known: &dyn Fn(&Term) -> bool,
) -> Option<&'a Term> {
    match goal.as_op()? {
        (Op::Eq, [term, value] | [value, term])
            if term.as_op() == Some((op, std::slice::from_ref(function))) && is_known(value) =>
        {
            Some(value)
        }
        _ => None,
    }
}

fn domain(function: &Term, goals: &[Term], is_known: &dyn Fn(&Term) -> bool) -> Option<Term> {
    let mut declared = goals.iter().filter_map(|goal| match goal.as_op()? {
        (Op::In, [member, set]) if member == function => set.as_op(),
        _ => None,
    });
    let value_of = |op| goals.iter().find_map(|goal| known_value(goal, op, function, is_known)).cloned();
    value_of(Op::Dom).or_else(|| {
        declared.find_map(|set| match set {
            (Op::Arrow(arrow), [from, _]) if arrow.is_total() && is_known(from) => Some(from.clone()),
            (Op::Seqs | Op::Seqs1 | Op::InjectiveSeqs, _) => {
                Some(Term::op(Op::Range, [Term::int(1), value_of(Op::Card)?], Type::set(Type::Int)))
            }
            _ => None,
        })
    })
}

struct Finder<'a> {
    function: Term,
    domain: Term,
    is_known: &'a dyn Fn(&Term) -> bool,
}

impl Finder<'_> {
    /// The fact, with the known domain in the place of `dom function` if it is membership of that.
    fn with_domain(&self, fact: &Term) -> Term {
        match fact.as_op() {
            Some((Op::In, [key, set]))
                if set.as_op() == Some((Op::Dom, std::slice::from_ref(&self.function))) =>
            {
                key.member_of(&self.domain)
            }
            _ => fact.clone(),
        }
    }

    /// The pairs that `fact` gives, which holds for all `vars` that meet the `conditions`.
    fn pairs(&self, fact: &Term, vars: &[Var], conditions: &[Term], found: &mut Vec<Term>) {
        let mut assuming = |condition: &Term, fact: &Term, vars: &[Var]| {
            let condition = &Term::and(condition.conjuncts().iter().map(|fact| self.with_domain(fact)));
            if (self.is_known)(condition) {
                self.pairs(fact, vars, &[conditions, std::slice::from_ref(condition)].concat(), found);
            }
        };
        match fact.kind() {
            Kind::Bind(Binder::Forall, scope) => {
                let is_taken = |var: &Var| {
                    vars.contains(var)
                        || conditions
                            .iter()
                            .chain([&self.function, &self.domain])
                            .any(|term| term.mentions(var))
                };
                let scope = scope.avoiding(is_taken);
                assuming(&scope.guard, &scope.body, &[vars, &scope.vars].concat());
            }
            Kind::Op(op, args) => match (op, &args[..]) {
                (Op::And, facts) => facts.iter().for_each(|fact| self.pairs(fact, vars, conditions, found)),
                (Op::Implies, [condition, fact]) => assuming(condition, fact, vars),
                (Op::If, [condition, yes, no]) => {
                    assuming(condition, yes, vars);
                    assuming(&condition.negated(), no, vars);
                }
                (Op::Eq, [point, value] | [value, point])
                    if let Some((Op::Apply, [function, key])) = point.as_op()
                        && *function == self.function
                        && (self.is_known)(key)
                        && (self.is_known)(value) =>
                {
                    let pair = Term::tuple(vec![key.clone(), value.clone()]);
                    found.push(Term::bind(Binder::Set, vars.to_vec(), Term::and(conditions.to_vec()), pair));
                }
                _ => {}
            },
            _ => {}
        }
    }
}
