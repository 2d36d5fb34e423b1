//! What all commands share: `zoracle.toml`, safe output, and how the process ends.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Duration;

use itertools::Itertools;
use zoracle::files::{self, FileSet, Output};

use crate::common::Scratch;

const SPEC: &str = r"
\begin{schema}{Bin} stock : \nat \end{schema}
\begin{schema}{Take} \Delta Bin \\ n? : \nat \where n? \leq stock \\ stock' = stock - n? \end{schema}";
const LOG: &str = "stock,n?,stock'\n5,2,3\n";

fn project(config: &str) -> Scratch {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("spec")).unwrap();
    scratch.write("spec/bin.tex", SPEC).write("spec/zoracle.toml", config).write("log.csv", LOG);
    scratch
}

fn names_in(scratch: &Scratch) -> String {
    let entries = fs::read_dir(scratch.path("")).unwrap();
    entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).sorted().join(" ")
}

#[test]
fn the_command_line_wins_over_a_table_and_a_table_over_the_top_level() {
    let scratch =
        project("verdicts = 'top.csv'\nset = { low = 0, high = 1 }\n[check]\nverdicts = 'own.csv'\n");
    let limits = r"\begin{axdef} low, high : \nat \end{axdef}";
    scratch.write("spec/bin.tex", limits.to_owned() + &SPEC.replace(r"n? : \nat", r"n? : low \upto high"));
    let check = |more: &[&str]| scratch.run(&[&["check", "spec/bin.tex", "log.csv"], more].concat());
    check(&[]).exits(1);
    assert!(scratch.read("spec/own.csv").contains("outside"));
    check(&["--set", "high=2", "--verdicts", "given.csv"]).exits(0);
    assert!(scratch.read("given.csv").contains("pass"));
    assert!(!scratch.path("spec/top.csv").exists());
    check(&["--no-config"]).exits(0);
    scratch.write("other.toml", "allow_outside = true\njobs = 1\nset = ['low=0', 'high=1']");
    check(&["--config", "other.toml"]).exits(0).says("outside");
}

#[test]
fn the_file_can_hold_a_required_option() {
    let scratch = project("seed = 3\n[generate]\noutput = 'suite'\nheaders = 'plain'");
    scratch.run(&["generate", "spec/bin.tex"]).exits(0);
    assert!(scratch.read("spec/suite/Take.csv").contains("post_stock"));
}

#[test]
fn the_file_maps_a_log() {
    let scratch = project("[log.columns]\nwas = 'stock'\ntook = 'n?'\nleft = \"stock'\"");
    scratch.write("log.csv", "was,took,left\n5,2,4\n").run(&["check", "spec/bin.tex", "log.csv"]).exits(1);
}

#[test]
fn a_fault_in_the_file_gives_its_line() {
    for (config, message) in [
        ("\njosb = 2", "zoracle.toml:2: `josb` is not an option; did you mean `jobs`?"),
        ("[chek]\njobs = 2", "zoracle.toml:1: `chek` is not a command; did you mean `check`?"),
        ("[generate]\nverdicts = 'x'", "zoracle.toml:2: `verdicts` is not an option of `generate`"),
        ("jobs = 'many'", "zoracle.toml:1: `jobs` cannot be `many`"),
        ("engine = 'fast'", "expected one of auto, smt"),
        ("jobs = [1, 2]", "takes one value"),
        ("allow-outside = 1", "must be true or false"),
        ("\n\njobs =", "zoracle.toml:3:"),
        ("[log]\ncolums = {}", "zoracle.toml:2: unknown field `colums`"),
    ] {
        let ran = project(config).run(&["check", "spec/bin.tex", "log.csv"]).exits(2).says(message);
        assert_eq!(ran.stderr.matches("error:").count(), 1, "{}", ran.stderr);
    }
}

#[test]
fn no_output_replaces_an_input() {
    let scratch = project("");
    for output in ["log.csv", "spec/../log.csv", "spec/bin.tex", "spec/zoracle.toml"] {
        let before = scratch.read(output);
        scratch.run(&["check", "spec/bin.tex", "log.csv", "--verdicts", output]).exits(2).says("is an input");
        assert_eq!(scratch.read(output), before);
    }
    scratch
        .write("part.tex", r"\begin{zed} [X] \end{zed}")
        .write("bad.tex", r"\input{part} \begin{zed} a == b \end{zed}");
    for (input, words) in [
        ("part.tex", &["spec/bin.tex", "--partitions", "part.tex"][..]),
        ("log.csv", &["bad.tex", "--missing-from", "log.csv"]),
        ("part.tex", &["bad.tex"]),
    ] {
        let before = scratch.read(input);
        scratch
            .run(&[&["generate", "-o", "suite", "--junit", input], words].concat())
            .exits(2)
            .says("is an input");
        assert_eq!(scratch.read(input), before);
    }
}

#[test]
fn files_change_only_when_all_are_written() {
    let scratch = Scratch::new();
    scratch.write("a", "old").write("stale", "old");
    let staged = || {
        let mut set = FileSet::default();
        set.add(&scratch.path("a"), "new").and_then(|()| set.add(&scratch.path("b"), "new")).unwrap();
        set.remove(&scratch.path("stale"));
        set
    };
    drop(staged());
    Output::create(&scratch.path("a")).unwrap().write_all(b"half").unwrap();
    assert_eq!([names_in(&scratch), scratch.read("a")], ["a stale", "old"]);
    staged().commit().unwrap();
    assert_eq!([names_in(&scratch), scratch.read("a")], ["a b", "new"]);
}

#[test]
fn a_suite_that_was_cut_short_is_not_read_until_it_is_generated_again() {
    let scratch = project("");
    let run = |line: &str| scratch.run(&line.split(' ').collect_vec());
    run("generate spec/bin.tex -o suite").exits(0);
    scratch.write(&format!("suite/{}", files::MIXED), "");
    run("mutate spec/bin.tex suite").exits(2).says("cut short");
    run("run spec/bin.tex --replay suite -- cat").exits(2).says("cut short");
    run("generate spec/bin.tex -o suite --check").exits(1);
    run("generate spec/bin.tex -o suite").exits(0);
    run("mutate spec/bin.tex suite --min-score 1").exits(0);
}

#[test]
fn formulas_are_made_inert() {
    let cells = ["=A1", " +1+1", "-1-1", "@SUM(1)", "\tx", "-12", "a=b"].map(files::inert);
    assert_eq!(cells, ["'=A1", "' +1+1", "'-1-1", "'@SUM(1)", "'\tx", "-12", "a=b"]);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let scratch = project("");
    for command in ["completions bash", "domains spec/bin.tex", "check spec/bin.tex log.csv --verdicts -"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = scratch.command(&command.split(' ').collect_vec()).stdout(writer).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(141) && !said.contains("error") && !said.contains("panic"),
            "{said}"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let args = ["check", "spec/bin.tex", "log.csv", "--verdicts", "/dev/full"];
    project("").run(&args).exits(2).says("/dev/full: No space left");
}

#[cfg(unix)]
#[test]
fn an_interrupt_leaves_the_old_file_and_no_other() {
    let scratch = project("");
    scratch.write("verdicts.csv", "old");
    let before = names_in(&scratch);
    let mut command = scratch.command(&["check", "spec/bin.tex", "-", "--verdicts", "verdicts.csv"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    let mut pipe = child.stdin.take().unwrap();
    pipe.write_all(LOG.as_bytes()).unwrap();
    while names_in(&scratch) == before && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(5));
    }
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!([names_in(&scratch), scratch.read("verdicts.csv")], [&before, "old"]);
}

#[test]
fn completions_and_manual_pages_are_written() {
    let scratch = Scratch::new();
    scratch.run(&["completions", "fish"]).exits(0).says("-l verdicts");
    scratch.run(&["man"]).exits(0).says(".TH zoracle");
    scratch.run(&["man", "-o", "man"]).exits(0);
    assert!(scratch.read("man/zoracle-check.1").contains("verdicts"));
}

#[test]
fn a_spec_past_a_limit_is_refused_with_its_place() {
    let operation =
        |predicate: &str| format!(r"\begin{{schema}}{{Op}} x? : \nat \where {predicate} \end{{schema}}");
    let doubling = (0..60).map(|n| format!(r"a{} == a{n} * a{n}", n + 1)).join(r" \\ ");
    let composing = (0..40).map(|n| format!(r"S{} \defs S{n} \semi S{n}", n + 1)).join(r" \\ ");
    let cases = [
        (format!(r"\begin{{zed}} a0 == 2 \\ {doubling} \end{{zed}}") + &operation("x? > a60"), "written out"),
        (
            format!(r"\begin{{zed}} S0 \defs [x, x' : \nat | x' > x] \\ {composing} \end{{zed}}"),
            "written out",
        ),
        (operation(&format!("x? > {}", "9".repeat(10_001))), "at most 10000 digits"),
    ];
    for (spec, cause) in cases {
        Scratch::new()
            .write("big.tex", spec)
            .run(&["domains", "big.tex"])
            .exits(2)
            .says(cause)
            .says("big.tex:1");
    }
}
