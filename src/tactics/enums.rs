//! `enums`: each branch of a free type, and each member of a display or a short range.
//! `pairwise`: each pair of those.

use itertools::Itertools;
use zoracle_grammar::core::{IBig, Op, Term};

use super::sites::Site;
use super::{Aim, Partition, Subject};
use crate::domains::terms::branch_tests;

/// The longest range, and the longest display or free type, whose members are all tried.
const SHORT_RANGE: usize = 12;
const MAX_MEMBERS: usize = 64;

pub(super) fn enums(subject: &Subject) -> Vec<Partition> {
    let partition = |site: &Site, cases: Vec<Term>| -> Partition {
        cases.into_iter().take(MAX_MEMBERS).map(|case| subject.aim_at(site, case)).collect()
    };
    let branches = |site: &Site| partition(site, branch_tests(subject.model.spec(), &site.term));
    let listed =
        subject.sites.iter().chain(&subject.context).map(|site| partition(site, members(&site.term)));
    let kept = subject.bystanders.iter().map(|var| {
        branches(&Site::plain(Term::var(var))).into_iter().map(|aim| Aim { most: Some(1), ..aim }).collect()
    });
    subject.operands.iter().map(branches).chain(listed).chain(kept).collect()
}

pub(super) fn pairwise(subject: &Subject) -> Vec<Partition> {
    let is_used =
        |partition: &Partition| partition.len() > 1 && partition.iter().all(|aim| aim.most.is_none());
    let factors =
        enums(subject).into_iter().map(|partition| subject.open(partition)).filter(is_used).collect_vec();
    let pairs = |(first, second): (&Partition, &Partition)| {
        first.iter().cartesian_product(second).filter_map(|(a, b)| subject.both(a, b)).collect()
    };
    factors.iter().tuple_combinations().map(pairs).collect()
}

/// For `x ∈ S` with few members, `x =` each of them.
fn members(predicate: &Term) -> Vec<Term> {
    let Some((Op::In, [member, set])) = predicate.as_op() else { return Vec::new() };
    let members = match set.as_op() {
        Some((Op::Set, listed)) => listed.to_vec(),
        Some((Op::Range, [low, high]))
            if let (Some(low), Some(high)) = (low.as_int(), high.as_int())
                && let Ok(length @ ..=SHORT_RANGE) = usize::try_from(high - low + IBig::ONE) =>
        {
            (0..length).map(|step| Term::int(low + IBig::from(step))).collect()
        }
        _ => Vec::new(),
    };
    members.iter().map(|value| member.equals(value)).collect()
}
