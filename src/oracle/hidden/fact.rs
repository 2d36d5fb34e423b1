//! A set of facts in which a tighter bound replaces a looser one, so that a long log adds few.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use zoracle_grammar::core::{IBig, Op, Term, Var};

#[derive(Clone, Debug)]
pub struct Fact {
    pub term: Term,
    /// The row that showed it.
    pub row: u64,
    /// The carriers in doubt whose elements it speaks of.
    pub sets: Vec<Var>,
}

/// Facts from the oldest to the newest, each with its strength. For a bound: the greater, the tighter.
#[derive(Clone, Debug, Default)]
pub struct Facts(IndexMap<Subject, (Fact, IBig), FxBuildHasher>);

/// Of two facts with one subject, the stronger implies the other.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Subject {
    LowerBound(Term),
    UpperBound(Term),
    Whole(Term),
}

impl Fact {
    pub fn symbols(&self) -> impl Iterator<Item = &Var> {
        self.term.free_vars().iter().chain(&self.sets)
    }

    pub fn is_of_constants(&self) -> bool {
        self.term.free_vars().iter().all(Var::is_global)
    }
}

impl Facts {
    pub fn implies(&self, term: &Term) -> bool {
        let (subject, strength) = classify(term);
        self.0.get(&subject).is_some_and(|(_, known)| *known >= strength)
    }

    pub fn add(&mut self, fact: Fact) {
        if !self.implies(&fact.term) {
            let (subject, strength) = classify(&fact.term);
            self.0.insert(subject, (fact, strength));
        }
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Fact> + ExactSizeIterator {
        self.0.values().map(|(fact, _)| fact)
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&Fact) -> bool) {
        self.0.retain(|_, (fact, _)| keep(fact));
    }
}

fn classify(term: &Term) -> (Subject, IBig) {
    let (smaller, larger, gap) = match term.as_op() {
        Some((Op::LessEq, [left, right])) => (left, right, 0),
        Some((Op::Less, [left, right])) => (left, right, 1),
        Some((Op::GreaterEq, [left, right])) => (right, left, 0),
        Some((Op::Greater, [left, right])) => (right, left, 1),
        _ => return (Subject::Whole(term.clone()), IBig::ZERO),
    };
    match (smaller.as_int(), larger.as_int()) {
        (Some(least), _) => (Subject::LowerBound(larger.clone()), least + gap),
        (_, Some(most)) => (Subject::UpperBound(smaller.clone()), gap - most),
        _ => (Subject::Whole(term.clone()), IBig::ZERO),
    }
}
