//! `mcdc`: each condition inside a decision both true and false, while it alone decides.

use zoracle_grammar::core::{Kind, Op, Type};

use super::sites::Site;
use super::{Partition, Subject};

pub(super) fn mcdc(subject: &Subject) -> Vec<Partition> {
    let both = |site: &Site| {
        vec![subject.aim_at(site, site.term.clone()), subject.aim_at(site, site.term.opposite())]
    };
    subject.sites.iter().filter(|site| is_inner_condition(site)).map(both).collect()
}

/// The domain has already settled the conditions that nothing surrounds.
fn is_inner_condition(site: &Site) -> bool {
    use Op::{And, Holds, If, Iff, Implies, Not, Or};
    let is_connective = matches!(site.term.kind(), Kind::Op(And | Or | Not | Implies | Iff | Holds | If, _));
    *site.term.ty() == Type::Bool && !is_connective && !(site.conditions.is_empty() && site.bound.is_empty())
}
