//! `trace`: rows as runs, with hidden state.

mod choices;
mod random;

use itertools::Itertools;

use crate::check::{judge, records};
use crate::common::{Scratch, corpus};

const LEDGER: &str = r"\begin{zed} [ACCT] \also Ledger \defs [bal : ACCT \pfun \nat] \also
    Init \defs [Ledger' | bal' = \emptyset] \also
    Set \defs [\Delta Ledger; a? : ACCT; n? : \nat | bal' = bal \oplus \{ a? \mapsto n? \}] \also
    Get \defs [\Xi Ledger; a? : ACCT; n! : \nat | n! = bal~a?] \end{zed}";

#[test]
fn a_step_that_changes_nothing_needs_an_operation_or_the_option() {
    let clock = "traps/stutter.tex";
    judge("trace", clock, "_op,t'\nTick,1 => pass\nTick,1 => fail: got 1, allowed 2 & t comes from row 1");
    judge("trace --stutter", clock, "_op,t'\nTick,1 => pass\nTick,1 => fail");
    judge("trace", clock, "_op,t'\nTick,1 => pass\nPeek,1 => pass");
    judge("trace", clock, "t'\n0 => pass\n1 => pass");
    judge("trace", clock, "t'\n0 => pass\n2 => fail");
    judge("trace --op Tick", clock, "t'\n0 => fail\n1 => pass");
    judge("trace --op Tick --stutter", clock, "t'\n0 => pass\n1 => pass\n1 => pass\n3 => fail");
}

#[test]
fn calls_alone_can_be_a_forbidden_trace() {
    judge(
        "trace",
        "examples/counter.tex",
        "_op\nAdd => pass\nSub => pass\nSub => outside: n comes from rows 1 and 2",
    );
    let log = "_op,_refused\nSub,true => pass\nAdd, => pass\nSub,true => fail: refused\nAdd, => pass";
    judge("trace", "examples/counter.tex", log);
}

#[test]
fn no_hidden_choice_is_guessed_greedily() {
    let log = "_op,arrived!,clock!
        Send,, => pass
        Send,, => pass
        Wait,, => pass
        Wait,, => pass
        Wait,, => pass
        Count,2, => pass
        Time,,1000 => pass
        Send,, => pass
        Count,1, => fail: allowed 2 or 3
        Wait,, => pass
        Wait,, => pass
        Time,,1001 => fail: clock! = clock";
    judge("trace", "logged/link.tex", log);
}

#[test]
fn a_choice_is_revised_long_after_it_was_made() {
    let sends = "Send, => pass\n".repeat(40);
    judge(
        "trace",
        "logged/link.tex",
        &format!("_op,arrived!\n{sends}Count,40 => pass\n{sends}Count,81 => fail"),
    );
    let spec = r"\begin{zed} S \defs [secret, n : \nat] \also Init \defs [S' | n' = 0] \also
        Tick \defs [\Delta S | n' = n + 1 \land secret' = secret] \also
        Show \defs [\Xi S; secret! : \nat | secret! = secret] \end{zed}";
    let ticks = "Tick, => pass\n".repeat(5000);
    judge(
        "trace",
        spec,
        &format!("_op,secret!\n{ticks}Show,77 => pass\nShow,78 => fail: secret comes from row 5001"),
    );
}

#[test]
fn runs_start_where_they_are_told_to() {
    let clock = "traps/stutter.tex";
    judge("trace", clock, "_op,t,t'\nTick,7,8 => fail: got 7, allowed 0\nTick,8,9 => pass");
    judge("trace --from-anywhere", clock, "_op,t'\nTick, => pass\nTick,8 => pass\nTick,10 => fail");
    judge("trace --from-anywhere", clock, "_op,t'\nTick, => pass\nTick,1 => fail");
    judge(
        "trace",
        clock,
        "_op,t'\nTick,1 => pass\n_init,0 => pass\nTick,1 => pass\n_init,5 => fail\nTick,6 => pass",
    );
    judge(
        "trace",
        clock,
        "_trace,_op,t'\na,Tick,1 => pass\nb,Tick,1 => pass\na,Tick,2 => pass\nb,Tick,3 => fail",
    );
}

#[test]
fn each_fault_is_reported_once() {
    let log = "_op,t,t'
        Tick,0,1 => pass
        Tick,1,5 => fail
        Tick,5,6 => pass
        Tick,6,0 => fail
        Tick,7,8 => pass
        Tick,x,9 => unreadable
        Tick,9,10 => pass
        Tick,20,21 => fail: does not start where the run is
        Tick,21,22 => pass";
    judge("trace", "traps/stutter.tex", log);
    let log = "_op,a?,n?,n!
        Set,A,5, => pass
        Set,B,7, => pass
        Set,C,9, => pass
        Set,D,9, => pass
        Get,A,,6 => fail: got 6, allowed 5 & bal comes from row 1
        Get,A,,6 => pass
        Get,B,,8 => fail: bal comes from row 2
        Get,B,,7 => pass
        Get,C,,9 => pass";
    judge("trace", LEDGER, log);
    let lost_job = "_op,job?,job!,reply!
        Put,1,,ok => pass
        Put,2,,ok => pass
        Put,3,,ok => pass
        Take,,2,ok => fail: job! = head jobs
        Take,,3,ok => pass
        Take,,0,empty => pass
        Take,,4,ok => fail";
    judge("trace --set capacity=5", "logged/queue.tex", lost_job);
}

#[test]
fn a_loose_constant_is_inferred_for_the_whole_log() {
    let log = "_trace,_op,job?,reply!
        a,Put,1,ok => pass
        a,Put,1,ok => pass
        b,Put,1,ok => pass
        b,Put,1,full => fail: row 2 needs
        a,Put,1,full => pass
        c,Put,1,ok => pass
        c,Put,1,ok => pass
        c,Put,1,ok => fail";
    judge("trace", "logged/queue.tex", log);
    let carried = "_trace,_op,job?,reply!,capacity
        a,Put,1,ok,1 => pass
        b,Put,1,ok,2 => pass
        a,Put,1,full, => pass
        b,Put,1,ok, => pass
        b,Put,1,ok,3 => fail: capacity";
    judge("trace", "logged/queue.tex", carried);
}

#[test]
fn a_state_that_is_never_shown_is_still_held_to_every_row() {
    let scratch = Scratch::new();
    let there_and_back = "5,A,B,ok\n7,B,A,ok\n2,A,B,ok\n".repeat(400);
    scratch
        .write("log.csv", format!("amount?,src?,dst?,report!\n9,A,B,notEnough\n{there_and_back}9,A,B,ok\n"));
    let ran = scratch.run(&["trace", &corpus("examples/bank.tex"), "log.csv"]).exits(1);
    ran.says("1201 pass, 1 fail").says("fail: row 1202").says("this row and row 1");
}

#[test]
fn damage_to_a_hidden_record_is_reported_once() {
    let log = "_op,wanted?,n!,n?,amount?,reply!,worst!,fees!
        Open,100,1,,,ok,, => pass
        Withdraw,,,1,20,ok,, => pass
        Audit,,,,,,26,5 => fail: got 26, allowed 25
        Withdraw,,,1,10,ok,, => pass
        Audit,,,,,,41,10 => pass
        Audit,,,,,,41,11 => fail: fees! = fees";
    judge("trace", "systems/accounts.tex", log);
}

#[test]
fn a_value_that_only_the_invariant_fixes_is_known_from_then_on() {
    let log = r#"_trace,_op,space!,low!
        a,Count,40, => pass
        b,Count,40,[] => fail: allowed {bolt, nut, plate, washer}"#;
    judge("trace", "systems/depot.tex", log);
}

#[test]
fn a_bag_that_starts_unknown_is_followed_by_its_counts() {
    let log = r#"
        {"_op":"Hold","parts?":{"nut":5},"missing!":{"nut":2}} => pass
        {"_op":"Receive","parts?":{"nut":4,"bolt":1},"reply!":"ok"} => pass
        {"_op":"Scrap","part?":"nut","count?":2,"released!":0} => pass
        {"_op":"Hold","parts?":{"nut":6},"missing!":{"nut":1}} => pass
        {"_op":"Hold","parts?":{"nut":5},"missing!":{}} => pass
        {"_op":"Ship","parts?":{"nut":5},"reply!":"short"} => fail"#;
    judge("trace --from-anywhere", "systems/depot.tex", log);
}

#[test]
fn a_shard_takes_whole_runs() {
    let (scratch, spec) = (Scratch::new(), corpus("traps/stutter.tex"));
    let rows = (0..90).map(|n| format!("run{},Tick,{}\n", n % 9, n / 9 + 1 + usize::from(n > 70)));
    scratch.write("log.csv", format!("_trace,_op,t'\n{}", rows.collect::<String>()));
    let verdicts =
        |shard: &str| records(&scratch.run(&["trace", &spec, "log.csv", "--verdicts=-", shard]).stdout);
    let (whole, shards) = (verdicts("--shard=1/1"), ["--shard=1/2", "--shard=2/2"].map(verdicts).concat());
    assert_eq!(whole.iter().filter(|row| &row[3] == "fail").count(), 9);
    assert_eq!(whole, shards.into_iter().sorted_by_key(|row| row[0].parse::<u64>().unwrap()).collect_vec());
}
