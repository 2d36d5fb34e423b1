//! `check` and `predict`: each row by itself.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use itertools::Itertools;

use crate::common::{Scratch, corpus};

/// Runs a command, under both engines if the log is short. The rows end in `=> verdict`, or in
/// `=> verdict: part & part` with parts that the reason must hold, or must not if they start with `!`.
#[track_caller]
pub fn judge(command: &str, spec: &str, annotated: &str) {
    let lines =
        annotated.trim().lines().map(|line| line.trim().split_once(" => ").unwrap_or((line.trim(), "")));
    let (log, mut expected): (Vec<_>, Vec<_>) = lines.unzip();
    expected.retain(|verdict| !verdict.is_empty());
    let scratch = Scratch::new();
    scratch.write("log", log.join("\n") + "\n").write("spec.tex", spec);
    let spec = if spec.ends_with(".tex") { corpus(spec) } else { "spec.tex".into() };
    for engine in ["auto", "smt"].into_iter().take(if log.len() < 100 { 2 } else { 1 }) {
        let args = command.split(' ').chain([&spec, "log", "--verdicts", "v.csv", "--engine", engine]);
        let ran = scratch.run(&args.collect_vec());
        assert!(scratch.path("v.csv").exists(), "{engine}: {ran:?}");
        let rows = records(&scratch.read("v.csv"));
        std::fs::remove_file(scratch.path("v.csv")).unwrap();
        assert_eq!(rows.len(), expected.len());
        for (row, expected) in rows.iter().zip(&expected) {
            let (verdict, parts) = expected.split_once(": ").unwrap_or((expected, ""));
            let holds = |part: &str| {
                part.strip_prefix('!').map_or(row[5].contains(part), |part| !row[5].contains(part))
            };
            let is_worded = engine == "smt" || parts.split(" & ").all(holds);
            assert!(&row[3] == verdict && is_worded, "{engine}: expected {expected}, got {row:?}");
        }
        let has = |verdict| rows.iter().any(|row| &row[3] == verdict);
        let is_finding = has("fail") || has("outside") && !command.contains("--allow-outside");
        ran.exits(if has("unreadable") { 2 } else { i32::from(is_finding) });
    }
}

pub fn records(table: &str) -> Vec<csv::StringRecord> {
    csv::Reader::from_reader(table.as_bytes()).records().try_collect().unwrap()
}

#[test]
fn refusing_is_not_changing_nothing() {
    let log = "stock,n?,stock',_refused
        3,0,3, => pass
        3,0,,true => fail: refused & n? = 0 & stock = 3
        3,9,,true => pass
        3,9,3,true => pass
        3,9,2,true => fail: the state changed
        3,9,3, => outside: n? ≤ stock (line 9) & n? = 9
        3,-1,4, => outside: n? ∈ ℕ
        3,-1,,true => pass
        3,9,-6, => fail: stock' ∈ ℕ
        -1,0,,true => fail: stock ∈ ℕ
        ,0,,true => fail: refused
        ,9,,true => pass
        ,9,3, => pass
        3,,4, => fail
        3,x,3, => unreadable: n?";
    judge("check", "traps/refusal.tex", log);
    judge("check --allow-outside", "traps/refusal.tex", "stock,n?,stock'\n3,9,3 => outside");
}

#[test]
fn only_the_conjunct_at_fault_is_named() {
    let log = "a,b,n?,a',b'\n5,0,2,3,1 => fail: b' = b + n? (line 9) & got 1, allowed 2 & !a'";
    judge("check", "traps/which-conjunct.tex", log);
    let log = r#"bal,amount?,src?,dst?,bal',report!
        "{""A"":5,""B"":0}",9,A,B,"{""A"":5,""B"":0}",ok => fail: report! = notEnough & bal src? = 5 & !bal'
        "{""A"":5,""B"":0}",-1,A,A,"{""A"":5,""B"":0}",sameAccount => pass
        "{""A"":5}",1,C,A,"{""A"":5}",notEnough => outside: bal src? is undefined
        "[[""A"",5],[""A"",6]]",1,A,A,,sameAccount => fail: the state before
        "{""A"":5,""B"":0,""C"":1,""D"":1,""E"":1}",1,A,B,"{""A"":4,""B"":2,""C"":1,""D"":1,""E"":1}",ok => fail: got {B ↦ 2}, allowed {B ↦ 1}"#;
    judge("check", "examples/bank.tex", log);
}

#[test]
fn a_promoted_operation_is_blamed_on_its_local_conjunct() {
    let log = r#"
        {"_op":"Pay","cards":{"A":{"credit":9,"mode":"open"}},"id?":"A","amount?":4,"reply!":"ok","cards'":{"A":{"credit":5,"mode":"open"}}} => pass
        {"_op":"Pay","cards":{"A":{"credit":9,"mode":"frozen"}},"id?":"A","amount?":4,"reply!":"ok"} => fail: reply! = declined & frozen
        {"_op":"Pay","cards":{"A":{"credit":9,"mode":"open"}},"id?":"A","amount?":4,"reply!":"ok","cards'":{"A":{"credit":6,"mode":"open"}}} => fail: credit
        {"_op":"Pay","cards":{},"id?":"A","amount?":4,"reply!":"ok"} => outside: id? ∈ dom cards"#;
    judge("check", "logged/cards.tex", log);
}

#[test]
fn values_are_read_by_type_and_compared_exactly() {
    let log = "n?,m!
        9007199254740992,9007199254740993 => pass
        9007199254740992,9007199254740992 => fail: allowed 9007199254740993
        9223372036854775807,9223372036854775808 => pass";
    judge("check", "traps/bigint.tex", log);
    let log = r#"s?,q?,s!,q!,f!
        "[1,2]","[1,2]","[2,1]","[1,2]","{""1"":5}" => pass
        "[1,2]","[1,2]","[1,2]","[2,1]","[[1,5]]" => fail: q! = q? & allowed ⟨1, 2⟩
        "[1,2]",[],,[], => pass
        "[1,2]",[],[],[], => fail: s! = s?"#;
    judge("check", "traps/values.tex", log);
    judge("check", "traps/infinite-domain.tex", "x?,y!\n1000,1000000 => pass\n3,8 => fail: allowed 9");
}

#[test]
fn any_allowed_choice_passes() {
    let log = r#"free,t!,free'
        "[2,5]",2,[5] => pass
        "[2,5]",5,[2] => pass
        "[2,5]",2,[2] => fail: got {2}, allowed {5}
        "[2,5]",3, => fail: t! ∈ free & allowed 2 or 5
        "[2,5]",-3, => fail
        [],3, => outside"#;
    judge("check", "traps/nondeterministic.tex", log);
}

#[test]
fn an_input_outside_its_declared_set_is_outside() {
    let log = r#"f?
        "[[1,0],[2,0]]" => pass
        "[[2,0]]" => outside
        "{""1"":0,""1"":1,""2"":0}" => outside
        "[[1,0],[2,-1]]" => outside"#;
    judge("check", "traps/total-function.tex", log);
}

#[test]
fn undefined_is_never_a_pass() {
    let log = "_op,price,k?,p!,n?,r!
        Quote,{},A,0,, => outside: price k? is undefined
        Late,{},A,0,, => outside: k? ∈ dom price & !undefined
        Either,{},A,0,, => pass
        Ratio,,,,0,42 => outside: 7 div n? is undefined";
    judge("check", "traps/undefined.tex", log);
}

#[test]
fn the_after_state_invariant_is_part_of_the_precondition() {
    let log = "_op,level,level',_refused
        Fill,4,5, => pass
        Fill,5,5, => outside: level' ≤ 5
        Fill,5,6, => fail: level' ≤ 5
        Spill,0,,true => pass";
    judge("check", "traps/dead-op.tex", log);
}

#[test]
fn conjuncts_that_only_clash_together_are_named_together() {
    let spec = r"\begin{zed} S \defs [n : \num | n < 9] \also Up \defs [\Delta S; d! : \num | d! > 3 \land n' > n + d! \land n \neq 0] \end{zed}";
    judge("check", spec, "n,d!\n6,4 => outside: n' < 9 & d! > 3 & n' > n + d! & cannot all be true & !≠");
}

#[test]
fn any_operation_may_explain_a_row_that_names_none() {
    judge("check", "traps/stutter.tex", "t,t'\n0,0 => pass\n0,1 => pass\n0,2 => fail: no operation");
    judge("check", "traps/stutter.tex", "_op,t'\n_init,0 => pass\n_init,1 => fail: t' = 0");
}

#[test]
fn a_loose_constant_has_one_value_unless_rows_carry_it() {
    let log = "_op,jobs,job?,reply!,capacity
        Put,[7],1,ok, => pass
        Put,[7],1,full, => fail: row 1 needs
        Put,[7],1,full,1 => pass
        Put,\"[7,7,7]\",1,full, => pass
        Put,\"[7,7]\",1,ok, => pass
        Put,\"[7,7]\",1,full, => fail: row 4 needs capacity = 3
        Put,\"[7,7,7]\",1,ok, => fail
        Put,[],1,full,0 => fail: capacity ∈ ℕ₁";
    judge("check", "logged/queue.tex", log);
    judge("check --set capacity=2", "logged/queue.tex", "_op,jobs,job?,reply!\nPut,[7],1,full => fail");
}

#[test]
fn a_constant_has_one_value_where_only_a_definition_uses_it() {
    let recursive = r"\begin{axdef} k : \nat \\ f : \nat \fun \nat
        \where \forall n : \nat @ f~n = \IF n = 0 \THEN k \ELSE f(n - 1) + 2 \end{axdef}
        \begin{zed} F \defs [n?, m! : \nat | m! = f~n?] \end{zed}";
    let sized = r"\begin{axdef} most : \nat \end{axdef} \begin{zed} T ::= sized \ldata 0 \upto most \rdata \also
        Make \defs [n? : \nat; t! : T | t! = sized~n?] \also Most \defs [n! : \nat | n! = most] \end{zed}";
    for command in ["check", "trace"] {
        judge(command, recursive, "n?,m!\n1,5 => pass\n2,7 => pass\n0,4 => fail\n3,9 => pass");
        judge(command, sized, "_op,n?,t!,n!\nMake,7,sized 7, => pass\nMost,,,3 => fail\nMost,,,9 => pass");
    }
    judge("check", recursive, "k,n?,m!\n3,1,5 => pass\n4,1,5 => fail\n4,1,6 => pass");
}

#[test]
fn a_log_that_shows_nothing_is_an_error() {
    let (scratch, spec) = (Scratch::new(), corpus("traps/refusal.tex"));
    scratch
        .write("empty.csv", "")
        .write("header.csv", "stock,n?,stock'\n")
        .write("named.csv", "stock,n?,left\n3,1,9\n");
    for command in ["check", "trace"] {
        let run = |log| scratch.run(&[command, &spec, log, "--verdicts", "v.csv"]).exits(2);
        run("empty.csv").says("empty.csv");
        run("header.csv").says("no rows");
        run("named.csv").says("no result column").says("left");
        run("missing.csv").says("missing.csv");
        assert!(!scratch.path("v.csv").exists());
    }
}

#[test]
fn shards_and_threads_do_not_change_the_verdicts() {
    let (scratch, spec) = (Scratch::new(), corpus("traps/refusal.tex"));
    let rows = (0..30_000)
        .map(|n| format!("{},{},{}\n", n % 9 + 5, n % 5, n % 9 + 5 - n % 5 + usize::from(n % 997 == 0)));
    scratch.write("log.csv", format!("stock,n?,stock'\n{}", rows.collect::<String>()));
    let verdicts = |option: &str| {
        records(&scratch.run(&["check", &spec, "log.csv", "--verdicts=-", option]).exits(1).stdout)
    };
    let whole = verdicts("--jobs=1");
    assert_eq!(whole, verdicts("--jobs=3"));
    let shards = ["--shard=1/2", "--shard=2/2"].map(verdicts).concat();
    assert_eq!(whole, shards.into_iter().sorted_by_key(|row| row[0].parse::<u64>().unwrap()).collect_vec());

    scratch.write("one.csv", "_op,jobs,job?,reply!\nPut,[],1,ok\n");
    let queue = corpus("logged/queue.tex");
    scratch.run(&["check", &queue, "one.csv", "--shard=1/2"]).exits(2).says("--set capacity=");
    scratch.run(&["check", &queue, "one.csv", "--shard=2/2", "--set", "capacity=1"]).exits(0);
}

#[test]
fn verdicts_come_as_the_rows_do() {
    let scratch = Scratch::new();
    let mut command = scratch.command(&["check", &corpus("traps/bigint.tex"), "-"]);
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let (mut input, mut output) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    input.write_all(b"n?,m!\n1,3\n").unwrap();
    assert!(output.next().unwrap().unwrap().contains("fail: row 1"));
    drop(input);
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn coverage_names_what_no_row_exercised() {
    let scratch = Scratch::new();
    scratch.write("log.jsonl", r#"{"bal":{"A":5,"B":0},"amount?":5,"src?":"A","dst?":"B","report!":"ok"}"#);
    let ran =
        scratch.run(&["check", &corpus("examples/bank.tex"), "log.jsonl", "--coverage", "--verdicts=v.csv"]);
    let ran = ran.exits(0).says("1 of 3 domains").says("not exercised: Transfer, NotEnough");
    let lists = |goal| ran.stdout.lines().any(|line| line.ends_with(goal));
    assert!(lists("bal src? = amount? + 1") && !lists("bal src? = amount?") && !lists("#bal = 1"));
    assert!(records(&scratch.read("v.csv"))[0][4].contains("Move"));
}

#[test]
fn a_domain_with_passes_and_failures_gets_a_predicate_to_split_it_by() {
    let (scratch, spec) = (Scratch::new(), corpus("examples/grocer.tex"));
    let suggests = |is_wrong: fn(i64, i64) -> bool, split: &str| {
        let rows = (50..55).cartesian_product(890..905).map(|(x, y)| {
            let price = 95 * if 2 * x + y >= 1000 { 90 } else { 100 } * (2 * x + y);
            format!("{x},{y},{}\n", price + i64::from(is_wrong(x, y)))
        });
        scratch.write("log.csv", format!("x?,y?,price!\n{}", rows.collect::<String>()));
        let ran = scratch.run(&["check", &spec, "log.csv", "--op=Price"]).exits(1);
        ran.says("uniformity is refuted in Price").says(&format!("--split '{split}'"));
        scratch
            .run(&["generate", &spec, "--op=Price", "-o", "suite", "--tactics=none", "--split", split])
            .exits(0);
    };
    suggests(|x, y| 2 * x + y == 1000, "2 * x? + y? = 1000");
    suggests(|x, y| x > 52 && y % 2 == 1, "x? ≥ 53 ∧ y? mod 2 = 1");
}

/// Each prediction is given as the cells that its JSON must hold. `check` must pass them all.
#[track_caller]
fn predict(spec: &str, inputs: &str, expected: &[&[&str]]) {
    let (scratch, spec) = (Scratch::new(), corpus(spec));
    scratch.write("in.csv", inputs.lines().map(str::trim).join("\n"));
    let rows = scratch.run(&["predict", &spec, "in.csv", "--format=jsonl"]).exits(0).stdout;
    for (row, cells) in rows.lines().zip_eq(expected) {
        assert!(cells.iter().all(|cell| row.contains(cell)), "{row}");
        assert_eq!(row.contains("_free"), cells.iter().any(|cell| cell.contains("_free")), "{row}");
    }
    scratch.run(&["predict", &spec, "in.csv", "-o", "out.csv"]).exits(0);
    scratch.run(&["check", &spec, "out.csv"]).exits(0);
}

#[test]
fn no_cell_of_a_log_becomes_a_formula() {
    let scratch = Scratch::new();
    let spec = r"\begin{zed} [X] \also Echo \defs [x?, y! : X | y! = x?] \end{zed}";
    let log = "_trace,_op,x?,y!,=note\n@a,Echo,=1+1,,+b\n-c,Echo,-d,@e,\t=f\n=g,=h,i,,-j\n";
    scratch.write("spec.tex", spec).write("=log.csv", log);
    let verdicts = scratch.run(&["check", "spec.tex", "=log.csv", "=log.csv", "--verdicts=-"]).exits(2);
    let predicted = ["json", "z"]
        .map(|values| scratch.run(&["predict", "spec.tex", "=log.csv", "--values", values]).says("=1+1"));
    for ran in predicted.iter().chain([&verdicts]) {
        let rows = records(&format!("{}\n{}", ran.stdout.lines().next().unwrap(), ran.stdout));
        let formula = rows.iter().flatten().find(|cell| cell.trim_start().starts_with(['=', '+', '-', '@']));
        assert_eq!((formula, rows.len() >= 4), (None, true));
    }
}

#[test]
fn predictions_mark_what_is_free_and_what_must_be_refused() {
    let inputs = r#"_id,bal,amount?,src?,dst?
        a,"{""4256"":200,""8957"":320}",100,4256,8957
        b,"{""4256"":200,""8957"":320}",100,4256,4256
        c,"{""4256"":200,""8957"":320}",500,4256,8957
        d,{},500,4256,8957"#;
    let moved = [r#""bal'":{"4256":100,"8957":420}"#, r#""report!":"ok""#, r#""_id":"a""#];
    predict(
        "examples/bank.tex",
        inputs,
        &[&moved, &["sameAccount"], &["notEnough"], &[r#""_refused":true"#]],
    );
    let choices: [&[&str]; 2] = [&[r#""_free":"free' t!""#], &[r#""t!":2"#]];
    predict("traps/nondeterministic.tex", "free\n\"[2,5]\"\n[2]", &choices);
    let line = "in?\n\"[{\"\"letter\"\":1},\"\"blank\"\"]\"";
    predict("examples/blanks.tex", line, &[&[r#""_free":"out!""#]]);
    predict(
        "logged/link.tex",
        "_op,sent,arrived,clock\nWait,1,1,7",
        &[&[r#""sent'":1"#, r#""_free":"clock'""#]],
    );
}
