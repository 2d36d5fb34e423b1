//! The finite encoding, which finds witnesses.
//!
//! Every unknown is given a fixed structure whose leaves are SMT integers and Booleans, and every
//! operator is worked out on those structures. What it finds is a candidate for the evaluator to
//! confirm. That it finds nothing is a proof only where no value was left out.

mod atoms;
mod ballast;
mod binders;
mod bounds;
mod cells;
mod choices;
mod collections;
mod compare;
mod decode;
mod encoder;
mod engine;
mod expressions;
mod formulas;
mod instances;
mod layout;
mod listing;
mod literals;
mod membership;
mod predicates;
mod relations;
mod sequences;
mod sizes;
mod survey;
mod sym;
mod unknowns;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;
use zoracle_grammar::core::{Kind, Label, Name, Op, Term, Type, Var};

pub use self::bounds::Scale;
use self::bounds::{Bounds, Stock};
use self::decode::Decoder;
use self::encoder::{Encoded, Encoder, Snag};
use self::engine::Engine;
use self::layout::Layout;
use self::survey::Surveys;
use crate::smt::{Answer, Context, Id, Purpose, Solver};
use crate::{Assignment, Theory};

/// How many steps the encoding of a problem's facts may take.
const STEPS_FOR_FACTS: usize = 2_000_000;
/// An encoding is begun afresh once it holds this many SMT terms.
const LARGEST_ARENA: usize = 500_000;
/// A new encoding keeps the stock of the old one if that is no larger than this.
const SMALL_STOCK: usize = 16;

/// Finds values for one problem after another, and keeps what it has encoded.
pub struct Finder {
    theory: Theory,
    context: Context,
    surveys: Surveys,
    engines: FxHashMap<Scale, Engine>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Problem {
    /// The variables of the facts and the wishes, and the constants on which those depend.
    pub vars: Vec<Var>,
    pub facts: Vec<Term>,
    /// Present if people will read the values, which are then made small.
    pub wishes: Option<Vec<Term>>,
    /// The given sets whose elements are all to be listed.
    pub whole: Vec<Name>,
}

#[derive(Debug)]
pub enum Found {
    Values(Assignment),
    /// These facts, by index, cannot all be true at any scale.
    Impossible(Vec<usize>),
    /// There are no values at this scale, because of these facts.
    Nothing(Vec<usize>),
    /// The problem must take this given set whole.
    Needs(Name),
    /// Neither values nor their absence, for this reason. With `hopeless`, a larger scale will do no better.
    Unknown {
        reason: String,
        hopeless: bool,
    },
}

impl Finder {
    pub fn new(theory: &Theory, context: &Context) -> Finder {
        let (surveys, engines) = Default::default();
        Finder { theory: theory.clone(), context: context.clone(), surveys, engines }
    }

    /// The numbers, in ascending order, that may be sizes which the problem asks of collections.
    /// `core` has the facts that a small scale could not meet.
    pub fn capacities(&mut self, problem: &Problem, core: &[usize]) -> Vec<usize> {
        self.surveys.capacities(&problem.facts, core)
    }

    pub fn find(&mut self, problem: &Problem, scale: &Scale) -> Found {
        let bounds = self.bounds(problem, scale);
        let engine = self.engine(&bounds);
        let unknown = |reason: &str, hopeless| Found::Unknown { reason: reason.into(), hopeless };
        let (mut formulas, exact): (Vec<Id>, Vec<bool>) = match encode(&engine.encoder, problem) {
            Ok(encoded) => {
                encoded.into_iter().map(|(formula, exact)| (formula, exact && !scale.total)).unzip()
            }
            Err(Snag::Carrier(given)) => return Found::Needs(given),
            Err(Snag::Unlisted) => {
                return unknown("a set that must be listed is infinite or too large", false);
            }
            Err(Snag::TooLarge) => return unknown("the formula grew too large", scale.capacities.is_empty()),
        };
        match engine.satisfy(&mut formulas, problem.wishes.as_deref()) {
            Answer::Sat => {}
            Answer::Unknown(reason) => return unknown(&reason, !exact.contains(&false)),
            Answer::Unsat(core) => {
                let facts = with_declarations(problem, &bounds, &core);
                return if core.iter().all(|&at| exact[at]) {
                    Found::Impossible(facts)
                } else {
                    Found::Nothing(facts)
                };
            }
        }
        engine.shrink(&formulas, &problem.vars, problem.wishes.is_some());
        engine.encoder.steps_left.set(STEPS_FOR_FACTS);
        let decoder = Decoder::new(&engine.encoder, &mut engine.solver, &bounds.stock);
        let values = decoder.assignment(&problem.vars, &problem.whole);
        values.map_or_else(|| unknown("the solver's model was incomplete", false), Found::Values)
    }

    fn bounds(&mut self, problem: &Problem, scale: &Scale) -> Bounds {
        let singles = problem.vars.iter().filter(|var| matches!(var.ty, Type::Given(_))).cloned().collect();
        let mut stock = Stock { singles, ..Stock::default() };
        for term in problem.facts.iter().chain(problem.wishes.iter().flatten()) {
            stock.extend(&self.surveys.of(term).stock);
        }
        let mut declarations: FxHashMap<&Var, Vec<Term>> = FxHashMap::default();
        for (var, fact) in problem.facts.iter().filter_map(|fact| Some((declared_by(fact)?, fact))) {
            declarations.entry(var).or_default().push(fact.clone());
        }
        let layout =
            |var: &Var| Layout::declared(&Term::var(var), declarations.get(var).map_or(&[], Vec::as_slice));
        let mut layouts: IndexMap<Var, Layout> =
            problem.vars.iter().map(|var| (var.clone(), layout(var))).collect();
        layouts
            .iter_mut()
            .filter(|(var, _)| scale.total && var.is_global())
            .for_each(|(_, layout)| layout.make_total());
        let pinned = problem
            .facts
            .iter()
            .filter_map(pinned_by)
            .filter(|(given, _)| problem.whole.contains(given))
            .collect();
        Bounds { scale: scale.clone(), layouts, pinned, whole: problem.whole.clone(), stock }
    }

    /// An engine whose bounds cover these: the last one of that scale, if it does.
    fn engine(&mut self, needed: &Bounds) -> &mut Engine {
        let engine = match self.engines.remove(&needed.scale) {
            Some(mut old)
                if old.encoder.bounds.covers(needed) && old.encoder.smt.arena().size() < LARGEST_ARENA =>
            {
                old.encoder.bounds.layouts.extend(needed.layouts.clone());
                old
            }
            old => {
                let mut bounds = needed.clone();
                if let Some(old) = old.filter(|old| old.encoder.bounds.stock.size() <= SMALL_STOCK) {
                    bounds.stock.extend(&old.encoder.bounds.stock);
                }
                Engine::new(
                    Encoder::new(&self.theory, &self.context, bounds),
                    Solver::new(&self.context, Purpose::Witnesses),
                )
            }
        };
        self.engines.entry(needed.scale.clone()).or_insert(engine)
    }
}

/// A formula for each fact and then for each variable, and whether it is exact.
fn encode(encoder: &Encoder, problem: &Problem) -> Encoded<Vec<(Id, bool)>> {
    encoder.steps_left.set(STEPS_FOR_FACTS);
    let variables = problem
        .vars
        .iter()
        .map(|var| encoder.apart(|| encoder.variable(var)).0.map(|made| (made.valid, made.exact)));
    let variables = variables.collect::<Encoded<Vec<_>>>()?;
    let facts = problem.facts.iter().map(|fact| encoder.fact(fact));
    let inhabited =
        problem.whole.iter().map(|given| Ok((encoder.smt.or(encoder.universe(given).exists.clone()), false)));
    facts.chain(variables.into_iter().map(Ok)).chain(inhabited).collect()
}

/// The variable whose layout a fact may shape. An integer takes its bounds from its declaration
/// alone, so that they stay the same from one problem to the next.
fn declared_by(fact: &Term) -> Option<&Var> {
    let mut subject = match fact.as_op()? {
        (Op::In | Op::SubsetEq | Op::Subset, [subject, _]) => subject,
        (Op::LessEq, [size, _]) if let Some((Op::Card, [subject])) = size.as_op() => subject,
        _ => return None,
    };
    let is_usable = *subject.ty() != Type::Int || fact.label() == Some(&Label::Declaration);
    while let Some((Op::Part(_), [whole])) = subject.as_op() {
        subject = whole;
    }
    subject.as_var().filter(|_| is_usable)
}

/// The given set whose elements a fact lists, and those.
fn pinned_by(fact: &Term) -> Option<(Name, IndexSet<Name>)> {
    let (Op::Eq, [left, right]) = fact.as_op()? else { return None };
    let (((Op::Carrier, _), (Op::Set, elements @ [_, ..]))
    | ((Op::Set, elements @ [_, ..]), (Op::Carrier, _))) = (left.as_op()?, right.as_op()?)
    else {
        return None;
    };
    let Type::Given(given) = elements[0].ty() else { return None };
    let name =
        |element: &Term| if let Kind::Element(name) = element.kind() { Some(name.clone()) } else { None };
    Some((given.clone(), elements.iter().map(name).collect::<Option<_>>()?))
}

/// The facts of a core, and those that shaped its variables.
fn with_declarations(problem: &Problem, bounds: &Bounds, core: &[usize]) -> Vec<usize> {
    let is_involved = |var: &Var| {
        let involves = |&at: &usize| match problem.facts.get(at) {
            Some(fact) => fact.mentions(var) || var.is_global(),
            None => problem.vars.get(at - problem.facts.len()) == Some(var) || var.is_global(),
        };
        bounds.layouts.get(var) != Some(&Layout::of_type(&var.ty)) && core.iter().any(involves)
    };
    let shapes = |fact: &Term| declared_by(fact).is_some_and(is_involved) || pinned_by(fact).is_some();
    (0..problem.facts.len()).filter(|at| core.contains(at) || shapes(&problem.facts[*at])).collect()
}
