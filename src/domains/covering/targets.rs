//! The cases that a covering list of domains must meet.

use zoracle_grammar::core::Term;

use crate::domains::cases::{Branch, Path, add_case};
use crate::domains::terms::not_true;

/// An alternative taken or, in a disjunction, left.
#[derive(Clone, Default)]
pub(super) struct Target {
    pub case: u32,
    pub is_taken: bool,
    /// The alternatives that lead to it, and itself if it is taken.
    pub path: Path,
    /// Whether it is listed only if it can occur.
    pub exceptional: bool,
    pub literals: Vec<Term>,
}

impl Target {
    /// The targets in a tree, in the order of the text. A case that stands in two places has two.
    pub fn all(root: &Branch) -> Vec<Target> {
        let mut targets = Vec::new();
        collect(root, &Target::default(), &mut targets);
        targets
    }

    pub fn is_met_by(&self, path: &Path) -> bool {
        self.path.iter().all(|case| path.contains(case)) && path.contains(&self.case) == self.is_taken
    }

    /// What it shares with the targets for the same case in other places.
    pub fn key(&self) -> (u32, bool) {
        (self.case, self.is_taken)
    }

    pub fn term(&self) -> Term {
        Term::and(self.literals.iter().cloned())
    }
}

fn collect(branch: &Branch, above: &Target, targets: &mut Vec<Target>) {
    for choice in &branch.choices {
        let mut left = Vec::new();
        for alternative in &choice.alternatives {
            let (case, exceptional) = (alternative.case, alternative.exceptional);
            let mut taken = Target { case, is_taken: true, exceptional, ..above.clone() };
            add_case(&mut taken.path, case);
            taken.literals.push(alternative.guard.clone());
            targets.push(taken.clone());
            collect(&alternative.branch, &taken, targets);
            if !choice.exclusive {
                let literals = [above.literals.clone(), vec![not_true(&alternative.guard)]].concat();
                left.push(Target {
                    case,
                    is_taken: false,
                    exceptional: true,
                    path: above.path.clone(),
                    literals,
                });
            }
        }
        targets.extend(left);
    }
}
