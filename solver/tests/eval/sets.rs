//! Persistent sets against the standard library's.

use std::collections::BTreeSet;

use zoracle_solver::Value;
use zoracle_solver::value::Set;

#[test]
fn updates_agree_with_a_plain_set() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut pairs = |count: usize| -> BTreeSet<(i64, i64)> {
        (0..count).map(|_| (random.i64(0..3000), random.i64(0..2))).collect()
    };
    let convert =
        |pairs: &BTreeSet<(i64, i64)>| Set::from_pairs(pairs.iter().map(|&(a, b)| (a.into(), b.into())));
    let mut model = pairs(1100);
    let mut set = convert(&model);
    for round in 0..150 {
        let (change, before) = (pairs(if round % 50 == 49 { 400 } else { 12 }), set.clone());
        (model, set) = match round % 3 {
            0 => (&model | &change, set.union(&convert(&change))),
            1 => (&model - &change, set.difference(&convert(&change))),
            _ => {
                model.retain(|(key, _)| !change.iter().any(|(other, _)| key == other));
                (&model | &change, set.overridden(&convert(&change)))
            }
        };
        let fresh = convert(&model);
        set.share_with(if round % 2 == 0 { &before } else { &fresh });
        assert!(set.pairs().eq(fresh.pairs()) && set == fresh && set.len() == model.len());
        assert_eq!(set.is_function(), set.domain().len() == set.len());
        assert_eq!(before.is_subset(&set), before.iter().all(|pair| fresh.contains(&pair)));
    }
}

#[test]
fn numbered_names_sort_by_number() {
    assert!(["A", "A2", "A2x", "A10", "Ab", "B1"].map(Value::element).is_sorted());
}

#[test]
fn a_value_is_three_words() {
    assert_eq!(size_of::<Option<Value>>(), 24);
}
