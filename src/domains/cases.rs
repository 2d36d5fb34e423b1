//! The tree of an operation's case distinctions.

use itertools::Itertools;
use smallvec::SmallVec;
use zoracle_grammar::core::{Name, Term, Var};

use super::{SplitOptions, names, splitter};
use crate::Model;
use crate::model::Operation;

/// The cases that a domain takes, by number, in ascending order.
pub type Path = SmallVec<[u32; 6]>;

#[derive(Clone, Debug)]
pub struct Cases {
    pub(super) root: Branch,
    operation: Name,
    /// The name of each case.
    titles: Vec<String>,
    partial: bool,
    large: bool,
}

/// A conjunction: of literals, which are not split further, and of choices.
#[derive(Clone, Debug, Default)]
pub(super) struct Branch {
    pub literals: Vec<Term>,
    pub choices: Vec<Choice>,
}

#[derive(Clone, Debug)]
pub(super) struct Choice {
    /// What the choice demands while it is unsplit. An `if` in an expression demands nothing.
    pub term: Term,
    /// Whether just one alternative can be true. Otherwise each non-empty set of them is a case.
    pub exclusive: bool,
    pub alternatives: Vec<Alternative>,
}

#[derive(Clone, Debug)]
pub(super) struct Alternative {
    /// Alternatives with the same guard are the same case.
    pub case: u32,
    /// Empty where the choices of the branch say it all.
    pub title: String,
    /// True of exactly those allowed rows that take this alternative.
    pub guard: Term,
    pub branch: Branch,
    /// Whether it is listed only if it can occur, like the one for an undefined condition.
    pub exceptional: bool,
}

impl Cases {
    pub fn of(model: &Model, operation: &Operation, options: &SplitOptions) -> Cases {
        let large = operation.is_large();
        let (mut root, partial) = splitter::split(model, operation, options.depth, large);
        let titles = names::number(&mut root);
        Cases { root, operation: operation.name.clone(), titles, partial, large }
    }

    /// A domain's name: the cases that it takes, or the operation's name if it takes none.
    pub fn name(&self, path: &Path) -> String {
        let titles = path.iter().map(|&case| &self.titles[case as usize]);
        let name = titles.filter(|title| !title.is_empty()).join(" & ");
        if name.is_empty() { self.operation.to_string() } else { name }
    }

    /// Whether the operation is so large that the solver is asked as little as will do.
    pub fn is_large(&self) -> bool {
        self.large
    }

    /// Whether some cases were left unsplit because there were too many.
    pub fn is_partial(&self) -> bool {
        self.partial
    }
}

pub(super) fn add_case(path: &mut Path, case: u32) {
    if let Err(place) = path.binary_search(&case) {
        path.insert(place, case);
    }
}

impl Branch {
    pub fn literal(term: Term) -> Branch {
        Branch { literals: vec![term], choices: Vec::new() }
    }

    pub fn choice(choice: Choice) -> Branch {
        Branch { literals: Vec::new(), choices: vec![choice] }
    }

    pub fn and(mut self, other: Branch) -> Branch {
        self.literals.extend(other.literals);
        for choice in other.choices {
            if !self.choices.iter().any(|known| known.same_as(&choice)) {
                self.choices.push(choice);
            }
        }
        self
    }

    /// The whole branch, unsplit.
    pub fn term(&self) -> Term {
        let choices = self.choices.iter().map(|choice| &choice.term);
        Term::and(self.literals.iter().chain(choices).filter(|term| term.as_bool() != Some(true)).cloned())
    }

    fn same_as(&self, other: &Branch) -> bool {
        self.choices.len() == other.choices.len()
            && self.choices.iter().zip(&other.choices).all(|(a, b)| a.same_as(b))
    }
}

impl FromIterator<Branch> for Branch {
    fn from_iter<I: IntoIterator<Item = Branch>>(branches: I) -> Branch {
        branches.into_iter().fold(Branch::default(), Branch::and)
    }
}

impl Choice {
    pub fn mentions(&self, vars: &[Var]) -> bool {
        let mentions = |alternative: &Alternative| {
            alternative.guard.mentions_any(vars)
                || alternative.branch.choices.iter().any(|choice| choice.mentions(vars))
        };
        self.term.mentions_any(vars) || self.alternatives.iter().any(mentions)
    }

    fn same_as(&self, other: &Choice) -> bool {
        let same = |(a, b): (&Alternative, &Alternative)| a.guard == b.guard && a.branch.same_as(&b.branch);
        self.term == other.term
            && self.alternatives.len() == other.alternatives.len()
            && self.alternatives.iter().zip(&other.alternatives).all(same)
    }
}
