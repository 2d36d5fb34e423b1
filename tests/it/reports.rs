//! `--junit`, `--format json` and `--html`.

use std::fs;

use itertools::Itertools;
use quick_junit::Report;
use serde_json::Value;

use crate::common::{Scratch, corpus};

const TILL: &str = r"
% </pre><script>alert('comment')</script>
\begin{zed} [NAME] \end{zed}
\begin{schema}{Pay}
  who?, payer! : NAME \\
  n?, fee! : \nat
\where
  payer! = who? \\
  (n? < 10 \land fee! = 1) \lor \\
  (n? \geq 10 \land fee! = 2) \lor \\
  (n? < 0 \land fee! = 3)
\end{schema}
\begin{zed} \vdash? 1 < 2 \end{zed}
";
const HEADER: &str = "who?,n?,payer!,fee!\n";
const PASS: &str = "ann,1,ann,1\n";
const FAIL: &str = "ann,1,ann,2\n";

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("till.tex", TILL).write("broken.tex", r"\begin{zed} S \defs [x : \end{zed}");
    for (name, rows) in
        [("pass", ""), ("fail", FAIL), ("outside", "ann,-1,ann,1\n"), ("unreadable", "ann,x,ann,1\n")]
    {
        scratch.write(&format!("{name}.csv"), [HEADER, PASS, rows].concat());
    }
    scratch.write("echo.py", "import sys\nfor _ in sys.stdin:\n    print(sys.argv[1], flush=True)\n");
    scratch.write("one.tex", r"\begin{zed} One \defs [r! : \nat | r! = 1] \end{zed}");
    scratch.write("empty.csv", HEADER).write("count.csv", "_op,n'\nAdd,1\nAdd,1\n");
    for name in
        ["examples/counter", "examples/comments", "examples/triangle", "traps/dead-op", "traps/false-axiom"]
    {
        let text = fs::read(corpus(&format!("{name}.tex"))).unwrap();
        scratch.write(&format!("{}.tex", name.split_once('/').unwrap().1), text);
    }
    scratch
}

/// Runs a command with every report, and checks that each tells what the exit code does.
#[track_caller]
fn reports(scratch: &Scratch, command: &str, code: i32) -> (Value, Report, String) {
    let mut words = command.split(' ').collect_vec();
    words.splice(1..1, ["--format", "json", "--junit", "r.xml", "--html", "r.html"]);
    let json: Value = serde_json::from_str(&scratch.run(&words).exits(code).stdout).unwrap();
    let (junit, page) =
        (Report::deserialize_from_str(&scratch.read("r.xml")).unwrap(), scratch.read("r.html"));

    let word = ["passed", "failed", "error", "undecided"][code as usize];
    assert_eq!((&json["status"], &json["exit_code"]), (&word.into(), &code.into()), "{command}");
    assert!(page.contains(&format!("{word}</span></h1>")), "{command}");
    assert_eq!(junit.tests, json["cases"].as_array().unwrap().len(), "{command}");
    let agrees = match code {
        0 => junit.tests > 0 && junit.failures + junit.errors == 0,
        1 => junit.failures > 0,
        _ => junit.errors > 0,
    };
    assert!(agrees, "{command}: {junit:?}");
    for link in page.split("href=\"").skip(1) {
        let target = link.split_once('"').unwrap().0.strip_prefix('#').unwrap();
        assert_eq!(page.matches(&format!("id=\"{target}\"")).count(), 1, "{command}: {target}");
    }
    (json, junit, page)
}

/// The conjuncts of the page's spec that have a mark.
fn marked(page: &str, mark: &str) -> Vec<String> {
    let opening = format!("title=\"{mark}\">");
    let text = |rest: &str| rest.split_once('<').unwrap().0.replace("&#60;", "<").replace("&#39;", "'");
    page.split(&opening).skip(1).map(text).collect()
}

#[test]
fn every_report_agrees_with_the_exit_code() {
    let scratch = scratch();
    for (command, code, verdicts) in [
        ("check till.tex pass.csv", 0, "pass"),
        ("check till.tex fail.csv", 1, "fail pass"),
        ("check till.tex outside.csv", 1, "outside pass"),
        ("check till.tex outside.csv --allow-outside", 0, "outside pass"),
        ("check till.tex unreadable.csv", 2, "pass unreadable"),
        ("check till.tex pass.csv empty.csv", 2, "error"),
        ("check till.tex missing.csv", 2, "error"),
        ("check broken.tex pass.csv", 2, "error"),
        ("trace counter.tex count.csv", 1, "fail pass"),
        (r#"run one.tex --max-steps 20 -- python3 echo.py {"r!":1}"#, 0, "pass"),
        ("run counter.tex --invalid -- python3 echo.py {}", 1, "outside pass"),
        ("run counter.tex -- python3 echo.py hello", 1, "nonsense"),
        ("eval till.tex", 0, "true"),
        ("eval till.tex 1=2", 1, "false"),
        ("eval till.tex 1+2", 0, "value"),
        ("eval till.tex ∃x,y,z:ℤ•x*x*x+y*y*y+z*z*z=33", 3, "unknown"),
        ("lint dead-op.tex", 1, "clean finding note"),
        ("lint false-axiom.tex", 1, "finding"),
        ("compare triangle.tex Classify Program", 1, "conforms faulty"),
        ("compare triangle.tex Classify Classify", 0, "conforms"),
        ("generate dead-op.tex -o dead", 1, "dead feasible"),
        ("generate counter.tex -o suite --check", 1, "feasible stale"),
        ("generate counter.tex -o suite", 0, "feasible"),
        ("mutate till.tex pass.csv", 1, "equivalent killed survived"),
        ("mutate till.tex pass.csv --min-score 1", 0, "equivalent killed survived"),
    ] {
        let (json, ..) = reports(&scratch, command, code);
        let found = json["cases"].as_array().unwrap().iter().map(|case| case["verdict"].as_str().unwrap());
        assert_eq!(found.sorted().dedup().join(" "), verdicts, "{command}");
    }
}

#[test]
fn conjuncts_are_marked_by_the_log_or_the_suite() {
    let scratch = scratch();
    let (.., page) = reports(&scratch, "check till.tex fail.csv", 1);
    assert_eq!(marked(&page, "exercised"), ["payer! = who?", "n? < 10"]);
    assert_eq!(marked(&page, "violated"), ["fee! = 1"]);
    assert_eq!(marked(&page, "never exercised"), ["n? ≥ 10", "fee! = 2"]);
    assert_eq!(marked(&page, "never true"), ["n? < 0", "fee! = 3"]);
    assert!(page.contains("\">(line 9)</a>"), "the reason links to its line");

    for _fresh_and_then_up_to_date in 0..2 {
        let (.., page) = reports(&scratch, "generate till.tex -o suite", 0);
        assert_eq!(marked(&page, "exercised").len(), 5);
        assert!(page.contains("pruned by") && page.contains("<th>fee!</th>"));
    }
    scratch.run(&["domains", "till.tex", "--html", "d.html"]).exits(0).says("infeasible");
    assert_eq!(marked(&scratch.read("d.html"), "never true"), ["n? < 0", "fee! = 3"]);
    assert_eq!(marked(&scratch.read("d.html"), "never exercised"), [""; 0]);
}

#[test]
fn a_conditional_is_exercised_only_by_rows_on_both_sides() {
    let (scratch, conjunct) = (scratch(), "m! = if n? < 0 then 0 else n?");
    scratch.write(
        "clamp.tex",
        r"\begin{zed} Clamp \defs [n?, m! : \num | m! = \IF n? < 0 \THEN 0 \ELSE n?] \end{zed}",
    );
    for (rows, mark) in [("1,1\n", "partly exercised"), ("1,1\n-1,0\n", "exercised")] {
        let (.., page) =
            reports(scratch.write("log.csv", format!("n?,m!\n{rows}")), "check clamp.tex log.csv", 0);
        assert_eq!(marked(&page, mark), [conjunct]);
    }
}

#[test]
fn a_conjunct_that_one_operation_can_reach_is_not_never_true() {
    let scratch = scratch();
    let spec = r"\begin{zed} Big \defs [n? : \nat | n? > 5] \also Small \defs [n? : \nat | n? < 3] \also
        Dead \defs Big \land Small \also Live \defs \exists k : \nat @ Big \lor [n? : \nat | n? = k \land k < 0] \end{zed}";
    scratch.write("shared.tex", spec).run(&["domains", "shared.tex", "--html", "d.html"]).exits(1);
    let never = marked(&scratch.read("d.html"), "never true");
    assert!(never.contains(&"n? < 3".into()) && !never.contains(&"n? > 5".into()), "{never:?}");
}

#[test]
fn a_log_does_not_wait_for_a_large_operation_to_be_split() {
    let (scratch, cases) = (scratch(), (0..70).map(|n| format!("n? = {n}")).join(r" \lor "));
    scratch.write(
        "big.tex",
        format!(r"\begin{{schema}}{{Big}} n?, m! : \nat \where m! = n? \\ {cases} \end{{schema}}"),
    );
    let (.., page) = reports(scratch.write("log.csv", "n?,m!\n1,1\n1,2\n"), "check big.tex log.csv", 1);
    assert_eq!(marked(&page, "violated"), ["m! = n?"]);
    assert!(page.contains("Too large to split") && !page.contains("title=\"never"));
}

#[test]
fn only_a_small_system_has_a_graph() {
    let scratch = scratch();
    for (spec, states, arrows) in [("counter", 3, 4), ("comments", 4, 10), ("till", 0, 0)] {
        let (.., page) = reports(&scratch, &format!("generate {spec}.tex -o {spec}"), 0);
        assert_eq!(
            [page.matches("<ellipse").count(), page.matches("class=\"arrow").count()],
            [states, arrows]
        );
    }
}

#[test]
fn sequences_report_the_domains_that_they_reach() {
    let scratch = scratch();
    let ran =
        scratch.run(&["sequences", "comments.tex", "--hide-state", "--junit", "r.xml", "--html", "r.html"]);
    assert!(ran.exits(0).stdout.contains("_init"));
    let (junit, page) =
        (Report::deserialize_from_str(&scratch.read("r.xml")).unwrap(), scratch.read("r.html"));
    assert_eq!((junit.tests, junit.failures + junit.errors), (10, 0));
    assert_eq!(marked(&page, "exercised").len(), 40);
}

#[test]
fn markup_and_control_characters_stay_text() {
    let (scratch, cell) = (scratch(), "<script>alert(1)</script>]]>&\u{1}\u{1b}[31m\u{FFFF}");
    let log = "a&<i>'.csv";
    scratch.write(log, format!("{HEADER}{cell},1,bob,1\nann,{cell},ann,1\n"));
    let (_, junit, page) = reports(&scratch, &format!("check till.tex {log}"), 2);
    assert!(!page.contains("<script") && !page.contains("<i>"));
    assert!(page.contains("&#60;script&#62;alert(1)") && page.contains("&#60;script&#62;alert(&#39;comment"));
    assert!(format!("{junit:?}").contains("<script>alert(1)</script>]]>&"));
    for text in [page, scratch.read("r.xml")] {
        assert!(!text.contains(['\u{1}', '\u{1b}', '\u{FFFF}']));
    }
}

#[test]
fn a_long_log_is_counted_in_full_and_listed_in_part() {
    let scratch = scratch();
    let rows = [HEADER, &PASS.repeat(3000), &FAIL.repeat(1500), "ann,1,bob,1\n"].concat();
    let (json, junit, page) = reports(scratch.write("long.csv", rows), "check till.tex long.csv", 1);
    let counts = json["cases"].as_array().unwrap().iter().map(|case| case["count"].as_u64().unwrap());
    assert_eq!((counts.sum::<u64>(), &json["counts"]["fail"]), (4501, &1501.into()));
    assert_eq!((junit.tests, junit.failures), (2003, 1002));
    assert_eq!(marked(&page, "violated"), ["payer! = who?", "fee! = 1"], "the last row has a new cause");
}

#[test]
fn several_specs_share_one_report() {
    let scratch = scratch();
    let words =
        ["generate", "counter.tex", "broken.tex", "-o", "all", "--format", "json", "--junit", "r.xml"];
    let json: Value = serde_json::from_str(&scratch.run(&words).exits(2).stdout).unwrap();
    assert_eq!([&json[0]["status"], &json[1]["status"]], ["passed", "error"]);
    let junit = Report::deserialize_from_str(&scratch.read("r.xml")).unwrap();
    assert_eq!((junit.tests, junit.errors), (3, 1));
}

#[test]
fn a_report_takes_no_other_file_or_stream() {
    let scratch = scratch();
    let check = |options: &[&str]| scratch.run(&[&["check", "till.tex", "pass.csv"], options].concat());
    check(&["--html", "pass.csv"]).exits(2).says("is an input");
    check(&["--html", "r", "--junit", "r"]).exits(2).says("two outputs");
    check(&["--format", "json", "--verdicts", "-"]).exits(2).says("share standard output");
    let ran = check(&["--junit", "-"]).exits(0).says("1 row: 1 pass");
    assert_eq!(Report::deserialize_from_str(&ran.stdout).unwrap().tests, 1);
    assert_eq!(scratch.read("pass.csv"), [HEADER, PASS].concat());
}
