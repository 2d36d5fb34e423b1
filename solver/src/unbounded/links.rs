//! The consequences of a formula about whole sets: `a = b`, written pointwise, also gives `#a = #b`.
//!
//! They help only where the formula is asserted, so they are added once its polarity is known.

use super::encoder::{Encoder, Memo};
use super::values::{Form, Layout, Set};
use crate::smt::{Head, Id};

/// What a formula says. Where it is asserted, and not denied, the consequences are asserted too.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Link {
    Equal(Set, Set),
    Subset(Set, Set),
    Function(Set),
    /// The same as this flag, which is better to assert and worse to deny.
    Equivalent(Id),
}

impl Encoder {
    /// Records what a formula says, unless folding has dropped a bound variable that this is about.
    pub fn linked(&self, formula: Id, link: Link) -> Id {
        let about = match link {
            Link::Equal(a, b) | Link::Subset(a, b) => [self.set_leaves(a), self.set_leaves(b)].concat(),
            Link::Function(set) => self.set_leaves(set).to_vec(),
            Link::Equivalent(flag) => vec![flag],
        };
        let arena = self.arena();
        let is_kept = |var| arena.unbound(formula).contains(var);
        if formula.as_bool().is_none() && about.iter().flat_map(|&leaf| arena.unbound(leaf)).all(is_kept) {
            let mut links = self.links.borrow_mut();
            let links = links.entry(formula).or_default();
            if !links.contains(&link) {
                links.push(link);
            }
        }
        formula
    }

    pub fn has_links(&self, formula: Id) -> bool {
        self.links.borrow().contains_key(&formula)
    }

    /// An equivalent formula, in which each asserted part comes with its consequences.
    pub fn strengthen(&self, formula: Id) -> Id {
        self.polarised(formula, true, &Memo::default())
    }

    fn polarised(&self, formula: Id, asserted: bool, done: &Memo<(Id, bool), Id>) -> Id {
        done.get((formula, asserted), || {
            let links = self.links.borrow().get(&formula).filter(|_| asserted).cloned().unwrap_or_default();
            if let Some(&Link::Equivalent(flag)) =
                links.iter().find(|link| matches!(link, Link::Equivalent(_)))
            {
                return flag;
            }
            let (head, args) = self.open(formula);
            let inner = |&arg: &Id| self.polarised(arg, asserted, done);
            let rebuilt = match head {
                Head::Not => self.not(self.polarised(args[0], !asserted, done)),
                Head::And => self.and(args.iter().map(inner)),
                Head::Or => self.or(args.iter().map(inner)),
                Head::Ite => self.ite(args[0], inner(&args[1]), inner(&args[2])),
                Head::Forall(count) => {
                    let (vars, rest) = args.split_at(count as usize);
                    let body = inner(&rest[0]);
                    self.smt.borrow_mut().forall_matching(vars, body, &rest[1..])
                }
                _ => formula,
            };
            let consequences = links.iter().map(|&link| self.above(formula, || self.consequences(link)));
            self.and(consequences.chain([rebuilt]))
        })
    }

    fn consequences(&self, link: Link) -> Id {
        match link {
            Link::Equal(a, b) if [a, b].iter().all(|&set| self.node(set).form == Form::Handle) => {
                self.eq(self.node(a).args[0].scalar(), self.node(b).args[0].scalar())
            }
            Link::Equal(a, b) => {
                self.and([self.equal_sizes(a, b), self.same_sequence(a, b), self.same_sequence(b, a)])
            }
            Link::Subset(a, b) => self.subset_sizes(a, b),
            Link::Function(relation) => {
                let domain = self.domain(relation);
                self.when(self.is_counted(domain), || self.projection_facts(relation, domain))
            }
            Link::Equivalent(flag) => flag,
        }
    }

    /// What `a = b` says of `b` if `a` is a sequence.
    fn same_sequence(&self, a: Set, b: Set) -> Id {
        let is_known_form = self.surely_sequence(b) == Id::TRUE || self.node(b).layout() == Layout::Sequence;
        self.when(self.and([Id::bool(is_known_form), self.surely_sequence(a)]), || {
            self.and([
                self.surely_sequence(b),
                self.eq(self.length(a), self.length(b)),
                self.agree(b, a, Id::ZERO),
            ])
        })
    }
}
