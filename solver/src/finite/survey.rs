//! What terms say of the room that their witnesses need.

use std::ops::RangeInclusive;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use zoracle_grammar::core::{Kind, Label, Op, Term, Type};

use super::bounds::Stock;

/// Literal sets up to this size fit into the smallest width anyway.
const SMALL_DISPLAY: usize = 2;
/// The numbers that are taken for capacities.
const CAPACITIES: RangeInclusive<usize> = 4..=4096;

#[derive(Default)]
pub(super) struct Surveys(FxHashMap<Term, Rc<Survey>>);

#[derive(Default)]
pub(super) struct Survey {
    pub stock: Stock,
    numbers: Vec<usize>,
    /// Whether an integer in the term may be the size of a collection, or a place in one.
    measures: bool,
}

impl Surveys {
    pub fn of(&mut self, term: &Term) -> Rc<Survey> {
        self.0.entry(term.clone()).or_insert_with(|| Rc::new(Survey::of(term))).clone()
    }

    /// The numbers, in ascending order, that may be sizes which the facts ask of collections.
    pub fn capacities(&mut self, facts: &[Term], core: &[usize]) -> Vec<usize> {
        let core: Vec<Rc<Survey>> = core.iter().map(|&at| self.of(&facts[at])).collect();
        if !core.iter().any(|survey| survey.measures) || core.iter().all(|survey| survey.numbers.is_empty()) {
            return Vec::new();
        }
        let (mut near, mut far): (Vec<&Term>, Vec<&Term>) =
            facts.iter().partition(|fact| self.of(fact).measures);
        let mut next = 0;
        while let Some(&fact) = near.get(next) {
            let integers = || fact.free_vars().iter().filter(|var| var.ty == Type::Int);
            near.extend(far.extract_if(.., |other| integers().any(|var| other.mentions(var))));
            next += 1;
        }
        near.into_iter().flat_map(|fact| self.of(fact).numbers.clone()).sorted().dedup().collect()
    }
}

impl Survey {
    fn of(term: &Term) -> Survey {
        let mut survey = Survey::default();
        let is_declaration = term.label() == Some(&Label::Declaration);
        // The members of a literal set and the upper ends of declared ranges ask for no size.
        let mut ignored = FxHashSet::default();
        for part in term.subterms() {
            match (part.kind(), part.ty()) {
                (Kind::Element(name), Type::Given(given)) => {
                    survey.stock.elements.insert((given.clone(), name.clone()));
                }
                (Kind::Int(n), _) if !ignored.contains(&part.id()) => {
                    survey.numbers.extend(usize::try_from(n).ok().filter(|n| CAPACITIES.contains(n)));
                }
                (Kind::Op(op @ (Op::Set | Op::Seq), members), _) if members.len() > SMALL_DISPLAY => {
                    ignored.extend(members.iter().flat_map(Term::subterms).map(Term::id));
                    survey.display(*op, members);
                }
                (Kind::Op(Op::Range, ends), _) => {
                    ignored.extend(is_declaration.then(|| ends[1].id()));
                    survey.measures |= !is_declaration || ends.iter().any(|end| end.as_int().is_none());
                }
                (Kind::Op(Op::Arrow(arrow), _), _) => {
                    survey.measures |= arrow.is_total() && arrow.is_injective()
                }
                (Kind::Op(Op::Card, _), _) => survey.measures = true,
                (Kind::Op(Op::Apply | Op::Dom, args), _) => {
                    survey.measures |= matches!(args[0].ty().sides(), Some((Type::Int, _)));
                }
                _ => {}
            }
        }
        survey
    }

    fn display(&mut self, op: Op, members: &[Term]) {
        if op == Op::Seq {
            self.stock.longest = self.stock.longest.max(members.len());
        }
        for (position, member) in (1..).zip(members).filter(|(_, member)| member.free_vars().is_empty()) {
            let whole = if op == Op::Seq {
                Term::tuple(vec![Term::int(position), member.clone()])
            } else {
                member.clone()
            };
            let parts = matches!(whole.as_op(), Some((Op::Tuple, _)))
                .then(|| whole.children().cloned().collect_vec());
            let is_stocked = |term: &Term| {
                !matches!((term.kind(), term.ty()), (Kind::Op(Op::Construct(_), none), _) if none.is_empty())
                    && !matches!(term.ty(), Type::Given(_))
            };
            self.stock.members.extend(parts.into_iter().flatten().chain([whole]).filter(is_stocked));
        }
        self.numbers.extend(Some(members.len()).filter(|n| CAPACITIES.contains(n) && op == Op::Set));
    }
}
