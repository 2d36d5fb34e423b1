//! The engines never disagree on random small formulas.
//!
//! A failure names its seed. `ZORACLE_SEEDS=0..5000` sets the seeds to run, for a long run or a replay.

mod terms;
mod world;

use std::collections::BTreeSet;
use std::ops::Range;

use zoracle_grammar::core::{Binder, Kind, Op, Term, Type, Var};
use zoracle_grammar::toolkit::unfold;
use zoracle_solver::eval::truth;
use zoracle_solver::simplify::{assumed, simplify};
use zoracle_solver::smt::Context;
use zoracle_solver::unbounded::{Effort, Prover, hypotheses};
use zoracle_solver::{Assignment, Outcome, Session, Settings, Theory, Truth, Value};

use crate::terms::Terms;
use crate::world::World;

#[test]
fn every_operator_is_drawn() {
    let source = include_str!("../../../grammar/src/core/op.rs");
    let variants = source.lines().filter_map(|line| line.strip_prefix("    ")?.strip_suffix(','));
    let mut missing: BTreeSet<&str> = variants.flat_map(|variant| variant.split('(').next()).collect();
    missing.retain(|name| name.chars().all(char::is_alphanumeric));
    assert!(missing.contains("Items") && missing.contains("Bijection"));
    let world = World::new();
    for seed in 0..2000 {
        let predicate = Terms::predicate(&world, &mut fastrand::Rng::with_seed(seed));
        for (op, _) in predicate.subterms().into_iter().filter_map(Term::as_op) {
            format!("{op:?}").split(['(', ')']).for_each(|name| _ = missing.remove(name));
        }
    }
    assert_eq!(missing, BTreeSet::new());
}

#[test]
fn simplifying_keeps_the_meaning() {
    check(0..400, |case| {
        let (simple, asserted) =
            (simplify(case.theory(), &case.predicate), assumed(case.theory(), &case.predicate));
        for (values, expected) in &case.samples {
            case.expect(&simple, values, |found| found == expected)?;
            case.expect(&asserted, values, |found| (*found == Truth::True) == (*expected == Truth::True))?;
        }
        Ok(())
    });
}

#[test]
fn each_operator_means_what_its_definition_does() {
    check(0..400, |case| {
        let defined = by_definitions(&case.predicate);
        case.samples
            .iter()
            .take(2)
            .try_for_each(|(values, expected)| case.expect(&defined, values, |found| found == expected))
    });
}

/// The evaluator simplifies a quantifier over many variables before it runs it.
#[test]
fn more_bound_variables_change_nothing() {
    check(0..150, |case| {
        let wide = widened(&case.predicate);
        let mut samples = case.samples.iter().take(4);
        samples.try_for_each(|(values, expected)| case.expect(&wide, values, |found| found == expected))
    });
}

#[test]
fn nothing_with_a_witness_is_proved_empty() {
    check(0..40, |case| {
        let goals = case.satisfiable().into_iter().map(|literals| [case.declarations(), literals].concat());
        let mut refuted = goals.filter(|literals| case.refute(literals, Effort::Thorough).is_some());
        refuted.next().map_or(Ok(()), |literals| Err(format!("the prover refutes {literals:?}")))
    });
}

#[test]
fn what_is_false_of_fixed_values_is_nearly_always_refuted_by_a_true_core() {
    let (mut asked, mut refuted) = (0, 0);
    check(0..200, |case| {
        let Some((values, found)) = case.samples.first() else { return Ok(()) };
        let literals = [case.declarations(), case.pins(values), vec![case.has(found).not_true()]].concat();
        asked += 1;
        let Some(core) = case.refute(&literals, Effort::Quick) else { return Ok(()) };
        refuted += 1;
        let core = Term::and(core.into_iter().filter_map(|index| literals.get(index).cloned()));
        case.samples
            .iter()
            .try_for_each(|(values, _)| case.expect(&core, values, |found| *found != Truth::True))
    });
    println!("{refuted} of {asked} were refuted");
    assert!(refuted * 100 >= asked * 90);
}

#[test]
fn a_session_agrees_with_brute_force() {
    let (mut asked, mut witnessed) = (0, 0);
    check(0..40, |case| {
        let (vars, declarations) = (case.predicate.free_vars(), case.declarations());
        let mut session = Session::new(case.theory(), vars, &declarations, &Settings::default());
        for literals in case.satisfiable() {
            asked += 1;
            match session.decide(&literals) {
                Outcome::Witness(values) => {
                    let all = Term::and(declarations.iter().chain(&literals).cloned());
                    case.expect(&all, &values, |found| *found == Truth::True)?;
                    witnessed += 1;
                }
                Outcome::Impossible(_) => return Err(format!("the session refutes {literals:?}")),
                Outcome::Unknown(_) => {}
            }
        }
        Ok(())
    });
    println!("{witnessed} of {asked} were witnessed");
    assert!(witnessed * 100 >= asked * 90);
}

/// A random predicate, and its truth on those random values for which the evaluator can tell.
struct Case<'a> {
    world: &'a World,
    predicate: Term,
    samples: Vec<(Assignment, Truth)>,
}

const SAMPLES: usize = 12;

fn check(default_seeds: Range<u64>, mut property: impl FnMut(&Case) -> Result<(), String>) {
    let world = World::new();
    let failures = seeds().unwrap_or(default_seeds).filter_map(|seed| {
        let case = Case::new(&world, seed);
        property(&case).err().map(|cause| format!("seed {seed}: {:?}\n  {cause}", case.predicate))
    });
    let mut failures: Vec<String> = failures.collect();
    let count = failures.len();
    failures.sort_by_key(String::len);
    failures.truncate(8);
    assert!(count == 0, "{count} failed, of which the shortest are:\n{}", failures.join("\n"));
}

fn seeds() -> Option<Range<u64>> {
    let text = std::env::var("ZORACLE_SEEDS").ok()?;
    let ends = text.split_once("..").and_then(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?));
    Some(ends.expect("ZORACLE_SEEDS is a range, such as 0..5000"))
}

impl Case<'_> {
    fn new(world: &World, seed: u64) -> Case<'_> {
        let mut rng = fastrand::Rng::with_seed(seed);
        let predicate = Terms::predicate(world, &mut rng);
        let samples = (0..SAMPLES).map(|_| {
            let values = world.sample(predicate.free_vars(), &mut rng);
            let found = truth(&world.theory, &predicate, &values);
            (values, found)
        });
        let samples = samples.take_while(|(_, found)| !matches!(found, Truth::Unknown(_))).collect();
        Case { world, predicate, samples }
    }

    fn theory(&self) -> &Theory {
        &self.world.theory
    }

    fn declarations(&self) -> Vec<Term> {
        self.predicate
            .free_vars()
            .iter()
            .map(|var| Term::var(var).member_of(self.world.declared(var)))
            .collect()
    }

    /// Every sample is finite, so every hypothesis may be made.
    fn refute(&self, literals: &[Term], effort: Effort) -> Option<Vec<usize>> {
        let prover = Prover::new(self.theory(), &Context::default());
        prover.refute(literals, &hypotheses(self.theory(), literals), effort)
    }

    /// True exactly where the predicate has this truth value.
    fn has(&self, truth: &Truth) -> Term {
        match truth {
            Truth::True => self.predicate.clone(),
            Truth::False => self.predicate.negated(),
            _ => self.predicate.defined().negated(),
        }
    }

    /// Equations that fix the variables and the given set.
    fn pins(&self, values: &Assignment) -> Vec<Term> {
        let pin = |(var, value): (&Var, &Value)| {
            let named = if var.is_global() { Term::carrier(world::given()) } else { Term::var(var) };
            named.equals(&value.to_term(self.theory().spec(), &var.ty))
        };
        values.iter().map(pin).collect()
    }

    /// For each truth value that a sample gave: that the predicate has it, and has it at that sample.
    fn satisfiable(&self) -> Vec<Vec<Term>> {
        let firsts = [Truth::True, Truth::False, Truth::Undefined]
            .map(|wanted| self.samples.iter().find(|(_, found)| *found == wanted));
        let goals = firsts.into_iter().flatten().flat_map(|(values, found)| {
            [vec![self.has(found)], [self.pins(values), vec![self.has(found)]].concat()]
        });
        goals.collect()
    }

    /// Fails where the evaluator can tell the term's truth, and that is not acceptable.
    fn expect(
        &self,
        term: &Term,
        values: &Assignment,
        accept: impl Fn(&Truth) -> bool,
    ) -> Result<(), String> {
        match truth(self.theory(), term, values) {
            Truth::Unknown(_) => Ok(()),
            found if accept(&found) => Ok(()),
            found => Err(format!("{term:?} is {found:?} where {:?}", self.pins(values))),
        }
    }
}

/// The term with each operator replaced by its definition, one level deep, and kept strict.
fn by_definitions(term: &Term) -> Term {
    let term = term.map_children(by_definitions);
    let Some(definition) = unfold(&term) else { return term };
    let defined = Term::and(term.children().map(Term::defined));
    let undefined = Term::op(Op::Undefined, [], term.ty().clone());
    Term::op(Op::If, [defined, definition, undefined], term.ty().clone())
}

/// The term with twenty more variables in each quantifier, each of which an equation pins.
fn widened(term: &Term) -> Term {
    let term = term.map_children(widened);
    let Kind::Bind(binder @ (Binder::Forall | Binder::Exists), scope) = term.kind() else { return term };
    let extra: Vec<Var> = (0..20).map(|n| Var::local(format!("extra{n}"), Type::Int)).collect();
    let pins = extra.iter().map(|var| Term::var(var).equals(&Term::int(0)));
    let guard = Term::and(pins.chain([scope.guard.clone()]));
    Term::bind(*binder, [&scope.vars[..], &extra].concat(), guard, scope.body.clone())
}
