//! Random machines and random logs of them, judged against brute force that knows nothing of Z.

use std::collections::BTreeSet;

use fastrand::Rng;
use itertools::{Itertools, iproduct};
use zoracle::Model;
use zoracle::oracle::{Checker, Engine, Options, Tracker, Verdict};
use zoracle::rows::{Catalog, Log, LogOptions, Messages, Row};

/// The variables of a step. `k` is a loose constant.
const NAMES: [&str; 7] = ["k", "a", "b", "i?", "a'", "b'", "o!"];
const SIZE: i64 = 4;

type Step = [i64; 7];

/// `left op right + offset`, on indices into [`NAMES`].
struct Atom(usize, &'static str, usize, i64);

/// An operation is a disjunction of conjunctions.
type Operation = Vec<Vec<Atom>>;

/// What a row shows of a step.
#[derive(Debug)]
struct Shown {
    op: Option<usize>,
    values: [Option<i64>; 7],
}

#[test]
fn a_trace_stops_at_the_first_row_that_brute_force_cannot_explain() {
    for_each_log(|catalog, steps, shown, rows, engine| {
        let mut tracker = Tracker::new(catalog, Options { engine, ..Options::default() });
        let mut states: BTreeSet<_> = iproduct!(0..SIZE, 0..SIZE).map(|(k, b)| [k, 0, b]).collect();
        for (shown, row) in shown.iter().zip(rows) {
            let taken = explaining(steps, shown).filter(|step| states.contains(&step[..3]));
            states = taken.map(|step| [step[0], step[4], step[5]]).collect();
            let judgement = tracker.step(row);
            if judgement.passed() == states.is_empty() || judgement.verdict == Verdict::Unknown {
                return Err(judgement.to_string());
            }
            if states.is_empty() {
                break;
            }
        }
        Ok(())
    });
}

#[test]
fn check_passes_the_rows_that_one_constant_fits() {
    for_each_log(|catalog, steps, shown, rows, engine| {
        let mut checker = Checker::new(catalog, Options { engine, ..Options::default() });
        let mut constants: BTreeSet<i64> = (0..SIZE).collect();
        for (shown, row) in shown.iter().zip(rows) {
            let fitting: BTreeSet<_> = explaining(steps, shown).map(|step| step[0]).collect();
            let call =
                Shown { op: shown.op, values: std::array::from_fn(|at| shown.values[at].filter(|_| at < 4)) };
            let expected = match explaining(steps, &call).next() {
                _ if !fitting.is_disjoint(&constants) => Verdict::Pass,
                Some(_) => Verdict::Fail,
                None => Verdict::Outside,
            };
            let judgement = checker.judge(row);
            if judgement.verdict != expected {
                return Err(format!("{judgement}, expected {expected:?}"));
            }
            if judgement.passed() {
                constants = &constants & &fitting;
            }
        }
        Ok(())
    });
}

/// Collections over a given set cannot be listed, so this follows them as terms over symbols.
#[test]
fn collections_that_start_unknown_are_followed_exactly() {
    let spec = r"\begin{zed} [K] \also S \defs [f : K \pfun 0 \upto 3; s : \power K] \also
        Up \defs [\Delta S; k? : K; n! : \num | f' = f \oplus \{ k? \mapsto f~k? + 1 \} \land s' = s \cup \{ k? \} \land n! = 0] \also
        Down \defs [\Delta S; k? : K; n! : \num | f' = f \oplus \{ k? \mapsto f~k? - 1 \} \land s' = s \setminus \{ k? \} \land n! = 0] \also
        Big \defs [\Xi S; k? : K; n! : \num | k? \in \dom f \land f~k? > 1 \iff n! = 1] \also
        Has \defs [\Xi S; k? : K; n! : \num | k? \in s \iff n! = 1] \end{zed}";
    let model = Model::from_text(spec, &Default::default()).unwrap();
    let catalog = Catalog::new(&model);
    let messages = Messages::new(&catalog, &LogOptions::default()).unwrap();
    for seed in 0..30 {
        let (mut rng, mut tracker, mut log) =
            (Rng::with_seed(seed), Tracker::new(&catalog, Options::default()), Vec::new());
        // For each key, its possible values under `f` and whether it is in `s`.
        let mut keys = [0; 2].map(|_| iproduct!(0..4, [false, true]).collect_vec());
        while log.len() < 25 && keys.iter().all(|states| !states.is_empty()) {
            let (op, key) = (["Up", "Down", "Big", "Has"][rng.usize(..4)], rng.usize(..2));
            let step = |(value, is_in): (i32, bool)| match op {
                "Up" => ((value + 1, true), false),
                "Down" => ((value - 1, false), false),
                _ => ((value, is_in), if op == "Big" { value > 1 } else { is_in }),
            };
            let answer = step(*rng.choice(&keys[key]).unwrap()).1 != (rng.u8(..12) == 0);
            let next = keys[key].iter().map(|&state| step(state));
            keys[key] = next
                .filter(|((value, _), gives)| (0..4).contains(value) && *gives == answer)
                .map(|(state, _)| state)
                .collect();
            log.push(format!(r#"{{"_op":"{op}","k?":"k{key}","n!":{}}}"#, u8::from(answer)));
            let judgement = tracker.step(&messages.read(0, &log[log.len() - 1]));
            assert!(
                judgement.passed() != keys[key].is_empty() && judgement.verdict != Verdict::Unknown,
                "{judgement}\n{log:#?}"
            );
        }
    }
}

/// Gives `agrees` the steps that each operation allows, and a log as numbers and as rows.
fn for_each_log(agrees: impl Fn(&Catalog, &[Vec<Step>], &[Shown], &[Row], Engine) -> Result<(), String>) {
    let seeds = std::env::var("ZORACLE_SEEDS").map_or(24, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let rng = &mut Rng::with_seed(seed);
        let operations = [operation(rng), operation(rng)];
        let text = spec(&operations);
        let model = Model::from_text(&text, &Default::default()).unwrap();
        let catalog = Catalog::new(&model);
        let steps = operations.iter().map(allowed).collect_vec();
        for engine in [Engine::Auto, Engine::Auto, Engine::Auto, Engine::Smt]
            .into_iter()
            .take(3 + usize::from(seed % 4 == 0))
        {
            let shown = run(rng, &steps);
            let log = table(&shown);
            let mut rows = Vec::new();
            let reader = Log::from_reader(
                "log.csv".as_ref(),
                std::io::Cursor::new(log.clone()),
                &catalog,
                &LogOptions::default(),
            );
            let keep = |batch: Vec<Row>| {
                rows.extend(batch);
                Ok(())
            };
            reader.unwrap().process(|batch| batch.collect(), keep).unwrap();
            if let Err(wrong) = agrees(&catalog, &steps, &shown, &rows, engine) {
                panic!("seed {seed}, {engine:?}: {wrong}\n{text}\n{log}");
            }
        }
    }
}

fn operation(rng: &mut Rng) -> Operation {
    let branch = |rng: &mut Rng| {
        let relation = |rng: &mut Rng, equal: usize| {
            *rng.choice(&["=", "=", "=", "=", "=", r"\leq", r"\geq", r"\neq"][equal..]).unwrap()
        };
        let guard = Atom(rng.usize(1..4), relation(rng, 4), rng.usize(0..4), rng.i64(-1..2));
        let results = (4..7).map(|result| {
            let source = if result < 6 && rng.bool() { result - 3 } else { rng.usize(0..result) };
            Atom(result, relation(rng, 0), source, [0, 0, 1, -1][rng.usize(..4)])
        });
        results.chain([guard]).collect()
    };
    (0..rng.usize(1..4)).map(|_| branch(rng)).collect()
}

fn spec(operations: &[Operation]) -> String {
    let atom = |&Atom(left, op, right, offset): &Atom| match offset {
        0 => format!("{} {op} {}", NAMES[left], NAMES[right]),
        _ => format!("{} {op} {} {offset:+}", NAMES[left], NAMES[right]),
    };
    let operations = operations.iter().enumerate().map(|(index, branches)| {
        let body = branches
            .iter()
            .map(|atoms| format!("({})", atoms.iter().map(atom).join(r" \land ")))
            .join(r" \lor ");
        format!("\\also Op{index} \\defs [\\Delta S; i?, o! : 0 \\upto 3 | {body}]\n")
    });
    let state = r"\begin{axdef} k : 0 \upto 3 \end{axdef} \begin{zed} S \defs [a, b : 0 \upto 3] \also Init \defs [S' | a' = 0]";
    format!("{state}\n{}\\end{{zed}}", operations.collect::<String>())
}

fn allowed(operation: &Operation) -> Vec<Step> {
    let holds =
        |&Atom(left, op, right, offset): &Atom, step: &Step| match (step[left], op, step[right] + offset) {
            (left, "=", right) => left == right,
            (left, r"\leq", right) => left <= right,
            (left, r"\geq", right) => left >= right,
            (left, _, right) => left != right,
        };
    let steps = (0..SIZE.pow(7)).map(|code| std::array::from_fn(|at| code / SIZE.pow(at as u32) % SIZE));
    steps.filter(|step| operation.iter().any(|atoms| atoms.iter().all(|atom| holds(atom, step)))).collect()
}

/// A run with random columns and cells left out, and now and then a wrong cell.
fn run(rng: &mut Rng, steps: &[Vec<Step>]) -> Vec<Shown> {
    let (mut state, mut rows) = ([rng.i64(0..SIZE), 0, rng.i64(0..SIZE)], Vec::new());
    let (kept, is_named, is_faulty) = ([0; 7].map(|_| rng.bool()), rng.u8(..4) > 0, rng.bool());
    for _ in 0..12 {
        let all = steps.iter().enumerate().flat_map(|(op, steps)| steps.iter().map(move |step| (op, *step)));
        let Some((op, mut step)) = rng.choice(all.filter(|(_, step)| step[..3] == state).collect_vec())
        else {
            break;
        };
        state = [step[0], step[4], step[5]];
        if is_faulty && rng.u8(..3) == 0 {
            step[rng.usize(1..7)] = rng.i64(0..SIZE);
        }
        let values = std::array::from_fn(|at| (at > 0 && kept[at] && rng.u8(..8) > 0).then_some(step[at]));
        rows.push(Shown { op: is_named.then_some(op), values });
    }
    rows
}

fn table(rows: &[Shown]) -> String {
    let line = |row: &Shown| {
        let cells = row.values.iter().map(|value| value.map_or(String::new(), |value| value.to_string()));
        format!("run,{},{}\n", row.op.map_or(String::new(), |op| format!("Op{op}")), cells.format(","))
    };
    format!("_trace,_op,{}\n{}", NAMES.join(","), rows.iter().map(line).collect::<String>())
}

fn explaining<'a>(steps: &'a [Vec<Step>], row: &'a Shown) -> impl Iterator<Item = &'a Step> {
    let steps = steps.iter().enumerate().filter(|(op, _)| row.op.is_none_or(|named| named == *op));
    steps
        .flat_map(|(_, steps)| steps)
        .filter(|step| step.iter().zip(row.values).all(|(&is, shown)| shown.is_none_or(|shown| shown == is)))
}
