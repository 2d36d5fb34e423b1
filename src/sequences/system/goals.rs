//! The goals that runs should meet: the domains, the tactics' goals in them, and calls to refuse.

use std::ops::Range;

use itertools::Itertools;
use rayon::prelude::*;
use zoracle_grammar::core::{Op, Substitution, Term};
use zoracle_solver::eval::{Expression, Predicate, truth};
use zoracle_solver::{Assignment, Truth};

use super::{System, Target, Targets};
use crate::domains::terms::mentions_results;
use crate::domains::{Domain, Outline, Status};
use crate::model::Operation;
use crate::rows::OpId;
use crate::suite::{Attainment, SuiteOptions, Tests};
use crate::tactics::{self, Refusal, TYPICAL, TacticOptions};

/// An index into [`System::goals`].
pub type GoalId = usize;

pub struct Goal {
    pub op: OpId,
    /// The index of its domain among the operation's. A call that must be refused is in none.
    pub domain: Option<usize>,
    pub text: String,
    /// Whether any call in the domain meets it.
    pub is_domain: bool,
    /// What must be true besides the domain's literals.
    pub literals: Vec<Term>,
    pub(in crate::sequences) area: usize,
    pub(in crate::sequences) test: Predicate,
    pub(in crate::sequences) target: Target,
}

/// A domain, or all of an operation's calls that must be refused.
pub struct Area {
    pub op: OpId,
    pub domain: Option<usize>,
    /// A domain's first goal is the domain itself.
    pub goals: Range<GoalId>,
    pub test: Predicate,
    /// What makes a call telling.
    pub wishes: Vec<Predicate>,
    pub outline: Outline,
    /// The places of the state variables that it may change.
    pub changes: Vec<usize>,
    /// Those of them that an equation defines, each with its new value.
    pub updates: Vec<(usize, Expression)>,
}

/// An area whose goals have no numbers yet.
type Draft = (Area, Vec<Goal>);

pub(super) fn compile(system: &System) -> (Vec<Area>, Vec<Goal>) {
    let drafts = (0..system.actions.len()).into_par_iter().with_max_len(1).flat_map_iter(|op| {
        let targets = Targets::new(&system.program, &system.actions[op].inputs);
        Drafter { system, op, operation: system.catalog.operation(op), targets }.drafts()
    });
    let (mut areas, mut goals) = (Vec::new(), Vec::new());
    for (area, own) in drafts.collect::<Vec<_>>() {
        let range = goals.len()..goals.len() + own.len();
        goals.extend(own.into_iter().map(|goal| Goal { area: areas.len(), ..goal }));
        areas.push(Area { goals: range, ..area });
    }
    (areas, goals)
}

struct Drafter<'a> {
    system: &'a System<'a>,
    op: OpId,
    operation: &'a Operation,
    targets: Targets<'a>,
}

impl Drafter<'_> {
    fn drafts(mut self) -> Vec<Draft> {
        let System { hurried: model, options, domains, .. } = self.system;
        let goals = tactics::goals(model, self.operation, &domains[self.op], &options.tactics);
        let mut drafts = Vec::new();
        for (index, domain) in domains[self.op].list.iter().enumerate() {
            if !matches!(domain.status, Status::Infeasible(_)) {
                let own = goals.iter().filter(|goal| goal.domain == index && goal.tactic != TYPICAL);
                drafts.push(self.domain(index, domain, own));
            }
        }
        drafts.extend(options.invalid.then(|| self.refusals()));
        drafts
    }

    fn domain<'g>(
        &mut self,
        index: usize,
        domain: &Domain,
        own: impl Iterator<Item = &'g tactics::Goal>,
    ) -> Draft {
        let System { model, program, .. } = self.system;
        let mut area = self.area(Some(index), &domain.literals);
        let wishes = tactics::telling(model, self.operation, &domain.literals);
        area.wishes = wishes.iter().map(|wish| program.predicate(wish)).collect();

        let Outline { conditions, side_conditions, definitions, .. } = &area.outline;
        let definitions: Substitution = definitions.clone().into_iter().collect();
        let context = self.operation.context.iter().flat_map(Term::conjuncts);
        let declared = context.filter(|fact| !self.system.is_of_state(fact));
        // That the after-state has its declared form is dear to check, and seldom what stops a call.
        let implied = side_conditions.iter().filter(|fact| !is_typing(fact));
        let common = declared.chain(conditions.iter().chain(implied).cloned()).collect_vec();

        let aims = own.map(|goal| (goal.text.as_str(), goal.literals.as_slice()));
        let goals =
            [(TYPICAL, [].as_slice())].into_iter().chain(aims).enumerate().map(|(at, (text, literals))| {
                let own = literals.iter().map(|literal| literal.substitute(&definitions));
                let goal = self.goal(text, literals.to_vec(), common.iter().cloned().chain(own));
                Goal { domain: Some(index), is_domain: at == 0, ..goal }
            });
        let goals = goals.collect();
        (area, goals)
    }

    /// The goals of a suite's invalid rows, each as narrow as its row showed that it can be. A search that
    /// is not thorough has no rows solved, and hopes for the narrowest.
    fn refusals(&mut self) -> Draft {
        let System { hurried: model, domains, start, options, .. } = self.system;
        let tests = options.thorough.then(|| {
            let tactics = TacticOptions { tactics: Vec::new(), ..TacticOptions::default() };
            let options = SuiteOptions { invalid: true, tactics, ..SuiteOptions::default() };
            Tests::of(model, self.operation, &domains[self.op], &options, &start.constants)
        });
        let mut goals = Vec::new();
        for refusal in tactics::refusals(model, self.operation, &domains[self.op]) {
            let row = tests.as_ref().map(|tests| row_for(&refusal, tests));
            if row == Some(None) {
                continue;
            }
            let holds =
                |wish: &&Term| row.flatten().is_none_or(|row| truth(&model.theory, wish, row) == Truth::True);
            let narrow = refusal.wishes.iter().filter(holds);
            let narrow = refusal.literals.iter().chain(narrow).cloned().collect_vec();
            if narrow.len() > refusal.literals.len() {
                goals.push(self.goal(&format!("only {}", refusal.text), narrow.clone(), narrow));
            }
            goals.push(self.goal(&refusal.text, refusal.literals.clone(), refusal.literals));
        }
        (self.area(None, &[]), goals)
    }

    fn area(&self, domain: Option<usize>, literals: &[Term]) -> Area {
        let System { model, program, actions, vars, .. } = self.system;
        let outline = Outline::of(model, self.operation, literals);
        let writes = actions[self.op]
            .writes
            .iter()
            .filter(|&&(_, place)| domain.is_some() && !outline.keeps(&vars[place]));
        let update = |&(slot, place): &(usize, usize)| {
            Some((place, program.expression(outline.definitions.get(self.system.var(slot))?)))
        };
        Area {
            op: self.op,
            domain,
            goals: 0..0,
            test: program.predicate(&Term::and(literals.to_vec())),
            wishes: Vec::new(),
            changes: writes.clone().map(|&(_, place)| place).collect(),
            updates: writes.filter_map(update).collect(),
            outline,
        }
    }

    fn goal(&mut self, text: &str, literals: Vec<Term>, needs: impl IntoIterator<Item = Term>) -> Goal {
        let needs = needs.into_iter().flat_map(|need| need.conjuncts());
        Goal {
            op: self.op,
            domain: None,
            text: text.to_owned(),
            is_domain: false,
            area: 0,
            test: self.system.program.predicate(&Term::and(literals.clone())),
            target: self.targets.of(needs.filter(|need| !mentions_results(self.operation, need))),
            literals,
        }
    }
}

fn row_for<'t>(refusal: &Refusal, tests: &'t Tests) -> Option<&'t Assignment> {
    tests.goals.iter().find_map(|(goal, attainment)| match attainment {
        Attainment::Met(row) if goal.text == refusal.text && goal.domain == refusal.domain => {
            Some(&tests.rows[*row]).filter(|row| row.domain.is_none()).map(|row| &row.values)
        }
        _ => None,
    })
}

/// Whether a condition says which kind of collection something is.
fn is_typing(condition: &Term) -> bool {
    matches!(condition.as_op(), Some((Op::In, [member, _])) if member.ty().element().is_some())
}
