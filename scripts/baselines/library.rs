//! Times the library on one thread, beside a fresh solver for each test class.
//!
//! Each line of output is a piece of work, a count and the seconds that it took, with tabs between.

use std::time::Instant;

use itertools::Itertools;
use zoracle::domains::{self, SplitOptions};
use zoracle::oracle::{Checker, Options};
use zoracle::rows::{Catalog, LogOptions, Messages};
use zoracle::tactics::{self, TYPICAL, TacticOptions};
use zoracle::{Model, Result};
use zoracle_grammar::core::Term;
use zoracle_solver::Outcome;

const BANK: &str = include_str!("../../corpora/examples/bank.tex");
/// Crossed with the domains of a transfer, each true and not true.
const SPLITS: [&str; 8] = [
    r"amount? = 0",
    r"amount? > 1",
    r"src? \in \dom bal",
    r"dst? \in \dom bal",
    r"bal = \emptyset",
    r"\# bal = 1",
    r"\dom bal = \{src?, dst?\}",
    r"0 \in \ran bal",
];
const ROW: &str =
    r#"{"bal":{"a":9,"b":1},"amount?":4,"src?":"a","dst?":"b","bal'":{"a":5,"b":5},"report!":"ok"}"#;

fn main() -> Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global().expect("no pool is running yet");
    let load = || Model::from_text(BANK, &Default::default());
    timed("specs loaded", 100, || (0..100).try_for_each(|_| load().map(drop)))?;
    let model = load()?;
    crossed_classes(&model);
    judged_rows(&model)
}

fn crossed_classes(model: &Model) {
    let transfer = &model.operations[0];
    let domains = domains::split(model, transfer, &SplitOptions::default());
    let splits = SPLITS.map(String::from).to_vec();
    let options = TacticOptions { tactics: Vec::new(), splits, cross: true, ..TacticOptions::default() };
    let sides = options.splits_of(model, transfer);
    let classes = domains.feasible().cartesian_product(sides.into_iter().multi_cartesian_product());
    let classes: Vec<Vec<Term>> =
        classes.map(|((_, domain), sides)| [domain.literals.clone(), sides].concat()).collect();

    let leaves = timed("crossed classes decided", classes.len(), || {
        tactics::goals(model, transfer, &domains, &options)
            .iter()
            .filter(|goal| goal.tactic != TYPICAL)
            .count()
    });
    let feasible = timed("the same, a fresh solver for each", classes.len(), || {
        classes
            .iter()
            .filter(|class| matches!(model.session(transfer).decide(class), Outcome::Witness(_)))
            .count()
    });
    assert_eq!(leaves, feasible, "both ways find the same classes feasible");
}

fn judged_rows(model: &Model) -> Result<()> {
    let catalog = Catalog::new(model);
    let (messages, mut checker) =
        (Messages::new(&catalog, &LogOptions::default())?, Checker::new(&catalog, Options::default()));
    let rows = 200_000;
    let all_passed = timed("JSON rows read and judged", rows, || {
        (0..rows).all(|_| checker.judge(&messages.read(0, ROW)).passed())
    });
    assert!(all_passed);
    Ok(())
}

fn timed<T>(work: &str, count: usize, run: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = run();
    println!("{work}\t{count}\t{}", start.elapsed().as_secs_f64());
    result
}
