//! Choices that no row shows, and that leave too many states to list.

use std::collections::BTreeSet;

use fastrand::Rng;
use itertools::Itertools;
use serde_json::{Value, json};
use zoracle::Model;
use zoracle::oracle::{Judgement, Verdict};

use crate::check::judge;
use crate::common::corpus;

fn trace(spec: &str, rows: &[Value]) -> Vec<Judgement> {
    let model = Model::load(corpus(&format!("{spec}.tex")).as_ref(), &Default::default()).unwrap();
    zoracle::trace(&model, rows.iter().map(Value::to_string)).unwrap()
}

/// The rows pass, except the last, which gets this verdict and these words.
#[track_caller]
fn ends_in(spec: &str, rows: &[Value], verdict: Verdict, words: &str) {
    let findings =
        trace(&format!("hidden/{spec}"), rows).into_iter().filter(|row| !row.passed()).collect_vec();
    let is_right = |only: &Judgement| {
        only.row == rows.len() as u64 && only.verdict == verdict && only.reason.contains(words)
    };
    assert!(matches!(&findings[..], [only] if is_right(only)), "{findings:#?}");
}

#[test]
fn a_cache_is_judged_as_brute_force_judges_it() {
    let (capacity, keys) = (6, 12);
    let after_put = |held: u32, key: u32| match held & 1 << key == 0 && held.count_ones() == capacity {
        true => (0..keys)
            .filter(|victim| held & 1 << victim != 0)
            .map(|victim| held ^ 1 << victim | 1 << key)
            .collect(),
        false => vec![held | 1 << key],
    };
    for seed in 0..std::env::var("ZORACLE_SEEDS").map_or(3, |count| count.parse().unwrap()) {
        let (mut rng, mut held, mut possible, mut rows) =
            (Rng::with_seed(seed), 0, BTreeSet::from([0]), Vec::new());
        while !possible.is_empty() {
            let key = if rows.len() < keys as usize { rows.len() as u32 } else { rng.u32(..keys) };
            if rows.len() < keys as usize || rng.u8(..3) == 0 {
                held = rng.choice(after_put(held, key)).unwrap();
                possible = possible.iter().flat_map(|&held| after_put(held, key)).collect();
                rows.push(json!({"_op": "Put", "key?": key, "value?": 1}));
            } else {
                let is_hit = held & 1 << key != 0 || rows.len() > 30;
                possible.retain(|held| (held & 1 << key != 0) == is_hit);
                rows.push(json!({"_op": "Get", "key?": key, "reply!": if is_hit { "hit" } else { "miss" }}));
            }
        }
        ends_in("cache", &rows, Verdict::Fail, "");
    }
}

#[test]
fn a_lossy_queue_may_lose_any_messages() {
    let sends = |count| (1..=count).map(|n| json!({"_op": "Send", "message?": n}));
    let receives = |all: &[i32]| {
        all.iter().map(|n| json!({"_op": "Receive", "message!": n, "reply!": "ok"})).collect_vec()
    };
    let empty = json!({"_op": "Receive", "message!": 5, "reply!": "empty"});
    let rows = sends(40).chain(receives(&[2, 3, 17, 39])).chain([empty]).collect_vec();
    ends_in("lossy", &rows, Verdict::Fail, "message! = 0");
    ends_in("lossy", &sends(10).chain(receives(&[2, 7, 6])).collect_vec(), Verdict::Fail, "got 6");
}

#[test]
fn a_secret_is_whatever_later_rows_need_it_to_be() {
    let login = |user| json!({"_op": "Login", "user?": user});
    let whose = |token, user| json!({"_op": "Whose", "token?": token, "user!": [user]});
    let logout = json!({"_op": "Logout", "token?": "t", "reply!": "ok"});
    let rows = [login("ann"), login("bob"), login("cy"), logout, whose("u", "cy"), whose("v", "bob")];
    let with = |last| [&rows[..], &[last]].concat();
    ends_in("tokens", &with(whose("v", "cy")), Verdict::Fail, "rows 6 to 7");
    ends_in("tokens", &with(whose("w", "ann")), Verdict::Fail, "");
    ends_in("tokens", &with(json!({"_op": "Count", "count!": 3})), Verdict::Fail, "count! = #owner");
}

#[test]
fn a_scheduler_may_have_run_any_process() {
    let spawns = (0..11).map(|pid| json!({"_op": "Spawn", "pid!": pid}));
    let blocks = std::iter::repeat_n([json!({"_op": "Switch"}), json!({"_op": "Block", "reply!": "ok"})], 3);
    let wakes = [9, 4, 7, 2].map(|pid| json!({"_op": "Wake", "pid?": pid, "reply!": "ok"}));
    ends_in(
        "scheduler",
        &spawns.chain(blocks.flatten()).chain(wakes).collect_vec(),
        Verdict::Fail,
        "allowed notBlocked",
    );
}

#[test]
fn a_lease_runs_out_by_a_clock_that_is_seldom_shown() {
    let acquire = |lock, reply| json!({"_op": "Acquire", "lock?": lock, "reply!": reply});
    let ticks = |count| vec![json!({"_op": "Tick"}); count];
    let round = |lock| [ticks(2), vec![acquire(lock, "granted")]].concat();
    let mut rows = [round("a"), round("b"), round("c"), ticks(9)].concat();
    rows.extend([acquire("c", "granted"), acquire("b", "busy")]);
    ends_in("lease", &rows, Verdict::Fail, "no hidden values fit both this row and");
}

#[test]
fn faults_do_not_cost_a_run_the_choices_that_the_spec_allows() {
    let mut rows = vec![json!({"_op": "Send"}); 30];
    rows.extend([5, 9].map(|clock| json!({"_op": "Time", "clock!": clock})));
    rows.push(json!({"_op": "Count", "arrived!": 15}));
    let failing = trace("logged/link", &rows).into_iter().filter(|row| !row.passed());
    assert_eq!(failing.map(|row| row.row).collect_vec(), [31, 32]);
}

#[test]
fn several_outcomes_may_ask_one_thing_of_a_loose_constant() {
    let spec = r"\begin{axdef} most : \nat \end{axdef} \begin{zed} S \defs [n, coin : \nat | n \leq most] \also
        Init \defs [S' | n' = 0 \land coin' = 0] \also Toss \defs [\Delta S | n' = n + 1 \land coin' \in \{ coin, coin + 2 \}] \also
        Show \defs [\Xi S; coin!, most! : \nat | coin! = coin \land most! = most] \end{zed}";
    let tosses = "_op,coin!,most!\nToss,, => pass\nToss,, => pass";
    judge("trace", spec, &format!("{tosses}\nShow,3, => fail: allowed 0, 2 or 4"));
    judge("trace", spec, &format!("{tosses}\nShow,2,1 => fail"));
    judge("trace", spec, &format!("{tosses}\nShow,4,2 => pass\nToss,, => outside"));
}
