//! One domain as the tactics see it.

use itertools::Itertools;
use zoracle_grammar::core::{Kind, Op, Shape, Term, Type, Var};
use zoracle_solver::simplify::{assumed, simplify};

use super::TacticOptions;
use super::sites::{Site, sites};
use crate::Model;
use crate::domains::terms::{leaves, mentions_results, named, shortened};
use crate::domains::{Facts, Outline, plainly};
use crate::model::{Operation, Role};

/// An aim's text is cut to this many characters.
const MAX_TEXT: usize = 120;

/// Cases that look at one thing, such as the three sides of an edge.
pub type Partition = Vec<Aim>;

/// A goal, before it is given to a domain.
#[derive(Clone, Debug)]
pub struct Aim {
    pub text: String,
    /// Over the operation's variables.
    pub predicate: Term,
    /// The most domains of the operation in which it is worth a row.
    pub most: Option<usize>,
    /// Whether it is dropped where it does not come easily.
    pub optional: bool,
}

impl Aim {
    pub fn new(text: String, predicate: Term) -> Aim {
        Aim { text, predicate, most: None, optional: false }
    }
}

pub struct Subject<'a> {
    pub model: &'a Model,
    pub operation: &'a Operation,
    pub literals: &'a [Term],
    pub options: &'a TacticOptions,
    /// The user's partitions of the operation.
    pub splits: &'a [Vec<Term>],
    pub outline: Outline,
    /// The sites in what the operation itself says, with defined results substituted away.
    pub sites: Vec<Site>,
    /// The sites in the declarations and invariants of the variables that it uses.
    pub context: Vec<Site>,
    /// The values that it uses: variables, their fields, and the values of functions where it looks.
    pub operands: Vec<Site>,
    /// The state variables that it only keeps.
    pub bystanders: Vec<Var>,
    pub facts: Facts,
}

impl<'a> Subject<'a> {
    pub fn new(
        model: &'a Model,
        operation: &'a Operation,
        literals: &'a [Term],
        options: &'a TacticOptions,
        splits: &'a [Vec<Term>],
    ) -> Subject<'a> {
        let (theory, vars) = (&model.theory, operation.vars());
        let outline = Outline::of(model, operation, literals);
        let said = outline.conditions.iter().chain(&outline.constraints);
        let said = said.flat_map(|term| assumed(theory, term).conjuncts()).collect_vec();
        let computed = outline.changes().map(|(_, value)| simplify(theory, value));
        let own = sites(said.iter().cloned().map(Site::fact).chain(computed.map(Site::plain)), &vars);

        let given =
            operation.variables.iter().filter(|variable| matches!(variable.role, Role::Before | Role::Input));
        let is_used = |var: &Var| !outline.keeps(var) || own.iter().any(|site| site.term.mentions(var));
        let (used, bystanders): (Vec<_>, Vec<_>) =
            given.map(|variable| variable.var.clone()).partition(is_used);
        let looked_up =
            own.iter().filter(|site| is_lookup(&site.term) && !mentions_results(operation, &site.term));
        let values = used.iter().map(|var| Site::plain(Term::var(var))).chain(looked_up.cloned());
        let fields =
            |site: Site| leaves(site.term.clone()).into_iter().map(move |term| Site { term, ..site.clone() });
        let operands = values.flat_map(fields).unique_by(|site| site.term.clone()).collect_vec();

        let stated =
            operation.context.iter().flat_map(Term::conjuncts).chain(outline.side_conditions.iter().cloned());
        let stated = stated.filter(|fact| fact.mentions_any(&used) && !mentions_results(operation, fact));
        let mut known =
            stated.flat_map(|fact| assumed(theory, &fact).conjuncts()).map(Site::fact).collect_vec();
        known.extend(own.iter().flat_map(|site| ranges(model, operation, site)));
        let unbound = known.iter().filter(|site| site.bound.is_empty() && site.conditions.is_empty());
        let facts = Facts::of(&operation.context)
            .with(literals)
            .with(&unbound.map(|site| site.term.clone()).chain(said).collect_vec());
        let context = sites(known, &vars);
        Subject {
            model,
            operation,
            literals,
            options,
            splits,
            outline,
            sites: own,
            context,
            operands,
            bystanders,
            facts,
        }
    }

    pub fn aim(&self, predicate: Term) -> Aim {
        self.aim_at(&Site::plain(predicate.clone()), predicate)
    }

    /// That the predicate is true at the site, where the site matters.
    pub fn aim_at(&self, site: &Site, predicate: Term) -> Aim {
        let spec = self.model.spec();
        let predicate = simplify(&self.model.theory, &predicate);
        let conditions = site.conditions.iter().filter(|condition| !self.is_given(site, condition));
        let site = Site { conditions: conditions.cloned().collect(), ..site.clone() };
        let mut shown = predicate.conjuncts();
        shown.retain(|conjunct| !self.is_given(&site, conjunct));
        let mut text = named(spec, &if shown.is_empty() { predicate.clone() } else { Term::and(shown) });
        if !site.conditions.is_empty() {
            let conditions = plainly(self.model, &self.facts, &Term::and(site.conditions.clone()));
            text = format!("{text} where {}", named(spec, &conditions));
        }
        let known = site.conditions.iter().chain(site.required.then_some(&site.term)).cloned().collect_vec();
        let predicate = match self.facts.with(&known).refute(&predicate) {
            true => Term::bool(false),
            false => assumed(&self.model.theory, &site.reached_with(predicate)),
        };
        Aim::new(shortened(text, MAX_TEXT), predicate)
    }

    /// Both aims at once, unless they plainly clash.
    pub fn both(&self, first: &Aim, second: &Aim) -> Option<Aim> {
        let clash = Facts::of(std::slice::from_ref(&first.predicate)).refute(&second.predicate);
        let predicate = Term::and([first.predicate.clone(), second.predicate.clone()]);
        (!clash).then(|| Aim::new(format!("{}, {}", first.text, second.text), predicate))
    }

    /// The declared shape of a term that is one of the operation's variables.
    pub fn shape(&self, term: &Term) -> Option<&Shape> {
        let variable = self.operation.variables.iter().find(|variable| Some(&variable.var) == term.as_var());
        variable.map(|variable| &variable.shape)
    }

    /// Whether a term is a total function, whose size is not a test's to choose.
    pub fn is_total(&self, term: &Term) -> bool {
        matches!(self.shape(term), Some(Shape::Function { total_on: Some(_), .. }))
    }

    fn is_given(&self, site: &Site, condition: &Term) -> bool {
        !condition.mentions_any(&site.bound) && self.facts.entail(condition)
    }

    /// The partition without the aims that the domain plainly meets or rules out.
    pub(super) fn open(&self, mut partition: Partition) -> Partition {
        partition.retain(|Aim { predicate, .. }| {
            let varies = predicate.free_vars().iter().any(|var| !var.is_global());
            varies && !self.facts.refute(predicate) && !self.facts.entail(predicate)
        });
        partition
    }
}

/// Whether a term reads a value out of a variable: `f x`, `(f x).a`, or a constructor's argument.
fn is_lookup(term: &Term) -> bool {
    fn reads(term: &Term) -> bool {
        match term.kind() {
            Kind::Var(var) => !var.is_global(),
            Kind::Op(Op::Apply | Op::Part(_) | Op::Open(_) | Op::Head | Op::Last, args) => reads(&args[0]),
            _ => false,
        }
    }
    term.as_var().is_none() && reads(term)
}

/// What the declaration of `f` says of a value `f x`.
fn ranges(model: &Model, operation: &Operation, site: &Site) -> Vec<Site> {
    let Some(set) = declared(operation, &site.term).filter(|_| site.term.as_var().is_none()) else {
        return Vec::new();
    };
    let facts = assumed(&model.theory, &site.term.member_of(&set)).conjuncts();
    facts.into_iter().map(|term| Site { term, required: true, ..site.clone() }).collect()
}

fn declared(operation: &Operation, term: &Term) -> Option<Term> {
    match term.kind() {
        Kind::Var(var) => {
            Some(operation.variables.iter().find(|variable| variable.var == *var)?.declared.clone())
        }
        Kind::Op(Op::Apply | Op::Head | Op::Last, args) => match declared(operation, &args[0])?.as_op()? {
            (Op::Arrow(_), [_, range]) | (Op::Seqs | Op::Seqs1 | Op::InjectiveSeqs, [range]) => {
                Some(range.clone())
            }
            (Op::Bags, _) => Some(Term::op(Op::Nat1, [], Type::set(Type::Int))),
            _ => None,
        },
        _ => None,
    }
}
