//! Many questions over one background, answered by whichever engine can.
//!
//! A question is [reduced](reduce) by its equations and cut into independent [groups]. Each group
//! goes through the [portfolio], and the whole witness is then [confirmed](confirm).

mod cases;
mod confirm;
mod dependencies;
mod explain;
mod finiteness;
mod groups;
mod instantiate;
mod parameters;
mod portfolio;
mod propagate;
mod reduce;
mod specimens;
mod steps;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::time::Instant;

use indexmap::IndexSet;
use itertools::Itertools;
use zoracle_grammar::core::{Name, Op, Term, Type, Var};

use self::confirm::Judge;
use self::dependencies::Dependencies;
use self::portfolio::{Goal, Portfolio, Stage, Verdict};
use self::reduce::{Reduced, Reducer};
use crate::smt::{Context, Work};
use crate::{Assignment, Theory, Value};

/// How many more times the steps of a question that defeats every engine are taken off the allowance.
const FORFEIT: u64 = 2;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// A folder that gets each query as an SMT-LIB file.
    pub dump: Option<PathBuf>,
    /// Past this, every answer is *unknown*. With one, answers depend on the machine's speed.
    pub deadline: Option<Instant>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Values on which the evaluator found the axioms, the background and every literal true. They
    /// cover the session's variables, the relevant loose constants, and each carrier that mattered.
    Witness(Assignment),
    /// Proved to have no witness. These literals, by ascending index, suffice together with the background.
    Impossible(Vec<usize>),
    /// Neither, for this reason.
    Unknown(String),
}

impl Outcome {
    pub fn witness(self) -> Option<Assignment> {
        if let Outcome::Witness(values) = self { Some(values) } else { None }
    }
}

/// Incremental solving on one thread. The same calls in the same order give the same answers.
///
/// Terms are [expanded](Theory::expand) and otherwise as they come: the session simplifies,
/// substitutes and slices, adds the relevant axioms, and chooses scopes. Creating one costs nothing
/// until a question needs Z3.
pub struct Session {
    theory: Theory,
    vars: Vec<Var>,
    background: Vec<Term>,
    dependencies: Dependencies,
    reducer: Reducer,
    portfolio: Portfolio,
    judge: Judge,
    /// The given sets that have been seen to matter as a whole.
    whole: Vec<Name>,
    /// Not so where the session helps to confirm a witness, which may be to confirm an axiom.
    assumes_axioms: bool,
    stages: &'static [Stage],
    context: Context,
}

/// The conjuncts that must be true, and the variables that need values.
#[derive(Clone)]
struct Question {
    vars: IndexSet<Var>,
    conjuncts: Vec<Term>,
    wishes: Option<Vec<Term>>,
    /// How many more times it may be split into cases.
    splits_left: usize,
}

impl Session {
    pub fn new(theory: &Theory, vars: &[Var], background: &[Term], settings: &Settings) -> Session {
        Session::nested(theory, vars, background, &Context::new(settings.dump.clone(), settings.deadline), 0)
    }

    /// Makes the session leave equations and closed facts to the encodings, and not to the evaluator.
    pub fn unreduced(mut self) -> Session {
        self.reducer.is_idle = true;
        self
    }

    /// Makes the session answer *unknown* where the cheap engines do not suffice.
    pub fn hasty(mut self) -> Session {
        self.judge.is_patient = false;
        Session { stages: &Stage::ALL[..2], ..self }
    }

    /// Makes the session try no proofs, for a caller to whom *impossible* is no better than *unknown*.
    pub fn only_searching(mut self) -> Session {
        self.portfolio.proves = false;
        self
    }

    /// Whether the evaluator soon finds all the literals true of these values.
    pub fn is_met(&mut self, literals: &[Term], values: &Assignment) -> bool {
        self.judge.plainly_true(literals, values)
    }

    /// Makes every answer *unknown* once the session has [`spent`](Self::spent) so many more steps. Those
    /// that go into an undecided question count several times, so that a hopeless search ends early.
    pub fn within(self, steps: u64) -> Session {
        self.context.meter().allow(steps);
        self
    }

    /// The work done so far by all the engines. It is the same on every machine, and about five
    /// million steps take a second.
    pub fn spent(&self) -> u64 {
        self.context.meter().spent()
    }

    /// What remains of the steps that it was [allowed](Self::within).
    pub fn steps_left(&self) -> u64 {
        self.context.meter().left()
    }

    /// Can all the literals, which are any predicates, be true together? Any witness will do.
    pub fn decide(&mut self, literals: &[Term]) -> Outcome {
        self.answer(literals, None)
    }

    /// Like [`decide`](Self::decide), with the cheap engines alone.
    pub fn glance(&mut self, literals: &[Term]) -> Outcome {
        let stages = std::mem::replace(&mut self.stages, &Stage::ALL[..2]);
        let outcome = self.decide(literals);
        self.stages = stages;
        outcome
    }

    /// Like [`decide`](Self::decide), for a witness that people will read. It meets as many of the
    /// wishes as it can, earlier ones first, and then has small values and tidily named elements.
    pub fn witness(&mut self, literals: &[Term], wishes: &[Term]) -> Outcome {
        self.answer(literals, Some(wishes))
    }

    /// A session that works for `depth` others, each of which is confirming a witness.
    fn nested(
        theory: &Theory,
        vars: &[Var],
        background: &[Term],
        context: &Context,
        depth: usize,
    ) -> Session {
        Session {
            theory: theory.clone(),
            vars: vars.to_vec(),
            background: background.iter().flat_map(Term::conjuncts).collect(),
            dependencies: Dependencies::new(theory),
            reducer: Reducer::new(theory),
            portfolio: Portfolio::new(theory, context),
            judge: Judge::new(theory, context, depth),
            whole: Vec::new(),
            assumes_axioms: depth == 0,
            stages: &Stage::ALL,
            context: context.clone(),
        }
    }

    fn answer(&mut self, literals: &[Term], wishes: Option<&[Term]>) -> Outcome {
        let (question, owners) = self.question(literals, wishes);
        let before = self.spent();
        if let Some(values) = self.with_small_parameters(&question) {
            return Outcome::Witness(values);
        }
        match self.solve(&question, Goal::Witness) {
            Verdict::Witness(values) => Outcome::Witness(values),
            Verdict::Impossible(core) => {
                Outcome::Impossible(core.iter().filter_map(|&at| owners[at]).sorted().dedup().collect())
            }
            Verdict::Unknown(reason) => {
                if self.stages == Stage::ALL {
                    self.context.meter().forfeit(FORFEIT * (self.spent() - before));
                }
                Outcome::Unknown(reason)
            }
        }
    }

    /// The question that some literals pose, and for each of its conjuncts the literal that it is from.
    fn question(&mut self, literals: &[Term], wishes: Option<&[Term]>) -> (Question, Vec<Option<usize>>) {
        let own = literals
            .iter()
            .enumerate()
            .flat_map(|(at, literal)| literal.conjuncts().into_iter().map(move |c| (c, Some(at))));
        let own: Vec<(Term, Option<usize>)> =
            self.background.iter().map(|c| (c.clone(), None)).chain(own).collect();
        let (mut constants, mut axioms) = (IndexSet::new(), IndexSet::new());
        let subjects =
            self.vars.iter().map(Term::var).chain(own.iter().map(|(conjunct, _)| conjunct.clone()));
        for term in subjects.chain(wishes.into_iter().flatten().cloned()) {
            let needs = self.dependencies.of(&term);
            constants.extend(needs.constants.iter().cloned());
            axioms.extend(needs.axioms.iter().filter(|_| self.assumes_axioms).cloned());
        }
        let (conjuncts, owners): (Vec<Term>, _) =
            axioms.into_iter().map(|axiom| (axiom, None)).chain(own).unzip();
        let mentioned = conjuncts.iter().chain(wishes.into_iter().flatten()).flat_map(Term::free_vars);
        let vars = constants
            .iter()
            .chain(&self.vars)
            .chain(mentioned)
            .filter(|var| self.dependencies.is_unknown(var));
        let vars: IndexSet<Var> = vars.cloned().collect();
        let wishes = wishes
            .map(|wishes| [own_elements(&vars, true), wishes.to_vec(), own_elements(&vars, false)].concat());
        (Question { vars, conjuncts, wishes, splits_left: cases::MOST_SPLITS }, owners)
    }

    /// A core lists conjuncts of the question.
    fn solve(&mut self, question: &Question, goal: Goal) -> Verdict {
        if let Some(reason) = self.context.meter().stop() {
            return Verdict::Unknown(reason);
        }
        self.context.meter().count(Work::Reducing, question.conjuncts.len());
        if let Some(core) = self.portfolio.known_core(&question.conjuncts) {
            return Verdict::Impossible(core);
        }
        // Variables are solved for after all if the evaluator cannot list what an equation makes them.
        let (mut kept, mut unlisted) = (self.dependencies.implicit().to_vec(), None);
        loop {
            let reduced = self.reducer.reduce(question, &kept, &mut self.judge);
            let verdict = match &reduced {
                Ok(reduced) => match self.by_cases(question, reduced, goal) {
                    Some(verdict) => return verdict,
                    None => self.solve_groups(question, reduced, goal, self.stages),
                },
                Err(core) => Verdict::Impossible(core.clone()),
            };
            match (verdict, reduced) {
                (Verdict::Witness(values), _) if goal == Goal::Refutation => return Verdict::Witness(values),
                (Verdict::Witness(mut values), Ok(reduced)) => {
                    let unfinished = self.complete(&reduced, &mut values);
                    if unfinished.is_empty() {
                        return self.confirm(question, values);
                    }
                    kept.extend(unfinished);
                    unlisted.get_or_insert(values);
                }
                _ if let Some(values) = unlisted => return self.confirm(question, values),
                (verdict, _) => {
                    if let Verdict::Impossible(core) = &verdict {
                        self.portfolio.learn(core.iter().map(|&at| question.conjuncts[at].clone()).collect());
                    }
                    return verdict;
                }
            }
        }
    }

    /// Computes the variables that equations define. Gives those that came out unknown or unlisted.
    fn complete(&mut self, reduced: &Reduced, values: &mut Assignment) -> Vec<Var> {
        let mut unfinished = Vec::new();
        for (var, definition) in reduced.definitions.iter().rev() {
            let value = self.judge.value(definition, values);
            let is_ready = definition.free_vars().iter().all(|var| !unfinished.contains(var));
            if is_ready && matches!(value, Err(_) | Ok(Value::Symbolic(_))) {
                unfinished.push(var.clone());
            }
            values.extend(value.ok().map(|value| (var.clone(), value)));
        }
        unfinished
    }

    /// Has the evaluator judge the question as it was asked, and drops the carriers that it does not need.
    fn confirm(&mut self, question: &Question, mut values: Assignment) -> Verdict {
        if let Some(var) = question.vars.iter().find(|var| !values.contains_key(var)) {
            return Verdict::Unknown(format!("the value of {} could not be computed", var.name));
        }
        if let Err(reason) = self.judge.confirm(&question.conjuncts, &values) {
            return Verdict::Unknown(reason);
        }
        for carrier in self.whole.iter().map(Var::carrier).filter(|carrier| !self.vars.contains(carrier)) {
            if let Some(elements) = values.remove(&carrier)
                && !self.judge.plainly_true(&question.conjuncts, &values)
            {
                values.insert(carrier, elements);
            }
        }
        Verdict::Witness(values)
    }
}

/// Wishes that each loose constant of a given type differ from the earlier `constants`, or else from the variables.
fn own_elements(vars: &IndexSet<Var>, constants: bool) -> Vec<Term> {
    let elements = vars.iter().filter(|var| matches!(var.ty, Type::Given(_))).tuple_combinations();
    let pairs =
        elements.filter(|(a, b): &(&Var, &Var)| a.is_global() && b.is_global() == constants && a.ty == b.ty);
    pairs.map(|(a, b)| Term::pred(Op::NotEq, [Term::var(a), Term::var(b)])).collect()
}
