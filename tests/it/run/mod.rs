//! `run` against small Python programs, right and wrong.

mod protocol;
mod scaffold;

use std::fs;

use crate::common::{Ran, Scratch, corpus};

/// Runs a spec under `corpora/` against a Python program.
fn run(scratch: &Scratch, spec: &str, options: &str, program: &str) -> Ran {
    let spec = corpus(spec);
    scratch.write("program.py", program);
    let options = options.split_whitespace();
    let words = ["run", &spec].into_iter().chain(options).chain(["--", "python3", "-S", "program.py"]);
    scratch.run(&words.collect::<Vec<_>>())
}

/// A program that answers each `call` with what the body returns. It has a fresh dict `s` in each run.
fn program(body: &str) -> String {
    let body = body.replace('\n', "\n    ");
    format!(
        "import json, os, random, subprocess, sys, time
REFUSED, forever = {{'_refused': True}}, []
def answer(op, call):
    {body}
for line in sys.stdin:
    call = json.loads(line)
    if call['_op'] == '_init': s = {{'jobs': [], 'n': 0}}
    print(json.dumps({{}} if call['_op'] == '_init' else answer(call['_op'], call)), flush=True)
"
    )
}

const QUEUE: &str = "logged/queue.tex";

/// A right program for [`QUEUE`], with a capacity of 3, which does `first` before each call.
fn queue(first: &str) -> String {
    program(&format!(
        "{first}
if op == 'Take': return {{'reply!': 'ok', 'job!': s['jobs'].pop(0)}} if s['jobs'] else {{'reply!': 'empty', 'job!': 0}}
if len(s['jobs']) == 3: return {{'reply!': 'full'}}
s['jobs'].append(call['job?'])
return {{'reply!': 'ok'}}"
    ))
}

fn real(name: &str) -> String {
    fs::read_to_string(corpus(&format!("real/{name}.py"))).unwrap()
}

#[test]
fn real_programs_pass() {
    for name in ["deque", "table"] {
        let (scratch, spec) = (Scratch::new(), format!("real/{name}.tex"));
        let ran = run(&scratch, &spec, "--invalid --max-steps 1500 --record all.csv", &real(name));
        assert!(!ran.exits(0).says("calls: 1500;").stdout.contains("never called"));
        scratch.run(&["trace", &corpus(&spec), "all.csv"]).exits(0);
    }
}

#[test]
fn an_off_by_one_is_found_shrunk_saved_and_replayed() {
    let faults = [
        ("deque", "self.items = deque(maxlen=4)", "self.items = deque(maxlen=5)", 7),
        ("table", "price > ?", "price >= ?", 3),
    ];
    for (name, right, wrong, most_rows) in faults {
        let (scratch, spec) = (Scratch::new(), format!("real/{name}.tex"));
        let faulty = real(name).replace(right, wrong);
        run(&scratch, &spec, "--max-steps 5000 --save bad.jsonl", &faulty).exits(1).says("fail: row");
        let log = scratch.read("bad.jsonl");
        assert!(log.lines().count() <= most_rows, "{log}");
        scratch.run(&["trace", &corpus(&spec), "bad.jsonl"]).exits(1);
        run(&scratch, &spec, "--replay bad.jsonl", &faulty).exits(1).says("fail: row");
        run(&scratch, &spec, "--replay bad.jsonl", &real(name)).exits(0);
    }
}

#[test]
fn values_are_shrunk_to_the_edge_of_the_fault() {
    let (scratch, faulty) = (Scratch::new(), queue("if call.get('job?', 0) > 12: call['job?'] = 12"));
    run(&scratch, QUEUE, "--set capacity=3 --max-steps 2000 --verdicts v.csv", &faulty)
        .exits(1)
        .says("   1  _init\n   2  Put(job? = 13) → reply! = ok\n   3  Take → job! = 12, reply! = ok\n")
        .says("saved in queue-failure-");
    assert!(scratch.read("v.csv").lines().last().unwrap().contains(",Take,fail,"));
}

#[test]
fn a_fault_at_a_large_capacity_is_shrunk_to_the_calls_that_fill_it() {
    let (scratch, faulty) = (Scratch::new(), queue("").replace("== 3", "== 151"));
    run(&scratch, QUEUE, "--set capacity=150 --max-steps 3000 --shrink-time 1h --save bad.jsonl", &faulty)
        .exits(1)
        .says("   2  Put(job? = 0) → reply! = ok\n      (the same, 150 more times)\nfail: row 152");
    let log = scratch.read("bad.jsonl");
    assert_eq!((log.lines().count(), log.matches(r#""job?":0"#).count()), (152, 151));
}

#[test]
fn a_counter_is_driven_past_a_thousand_though_a_call_resets_it() {
    let spec = r"\begin{zed} [KEY] \also S \defs [hits : \bag KEY] \also Init \defs [S' | hits' = \emptyset] \also
        Hit \defs [\Delta S; k? : KEY | hits' = hits \uplus \lbag k? \rbag] \also Reset \defs [\Delta S | hits' = \emptyset]
        \also Read \defs [\Xi S; k? : KEY; n! : \nat | n! = count~hits~k?] \end{zed}";
    let wrapping = "if op == 'Read': return {'n!': s.get(call['k?'], 0) % 1000}
s.clear() if op == 'Reset' else s.update({call['k?']: s.get(call['k?'], 0) + 1})
return {}";
    let scratch = Scratch::new();
    let path = scratch.write("hits.tex", spec).path("hits.tex").display().to_string();
    run(&scratch, &path, "--max-steps 20000 --shrink-time 0", &program(wrapping)).exits(1).says("allowed 1");
}

#[test]
fn the_same_seed_gives_the_same_calls() {
    let calls = |options: &str| {
        let scratch = Scratch::new();
        run(&scratch, QUEUE, &format!("--max-steps 400 --record all.jsonl {options}"), &queue("")).exits(0);
        scratch.read("all.jsonl")
    };
    assert_eq!(calls("--seed 1 --jobs 1"), calls("--seed 1 --jobs 3"));
    assert_ne!(calls("--seed 1"), calls("--seed 2"));
}

#[test]
fn a_loose_constant_has_one_value_for_all_runs() {
    let shrinking = "if op == 'Put' and len(s['jobs']) == 2 and forever and forever[0] is not s: return {'reply!': 'full'}
if len(s['jobs']) == 3: forever.append(s)";
    let (scratch, faulty) = (Scratch::new(), queue(shrinking));
    run(&scratch, QUEUE, "--max-steps 2000 --shrink-time 0 --save bad.csv", &faulty).exits(1);
    scratch.run(&["trace", &corpus(QUEUE), "bad.csv"]).exits(1);
}

#[test]
fn a_program_that_init_does_not_reset_is_shown_over_two_runs() {
    let (scratch, leaky) = (Scratch::new(), queue("s['jobs'] = forever"));
    run(&scratch, QUEUE, "--set capacity=3 --max-steps 500 --shrink-time 60 --save bad.jsonl", &leaky)
        .exits(1);
    assert_eq!(scratch.read("bad.jsonl").matches("_init").count(), 2);
    run(&scratch, QUEUE, "--set capacity=3 --replay bad.jsonl", &leaky).exits(1);
}

#[test]
fn a_program_is_followed_wherever_it_legally_goes() {
    let spec = r"\begin{schema}{Pool} held : \finset (1 \upto 5) \end{schema}
        \begin{schema}{Init} Pool' \where held' = \emptyset \end{schema}
        \begin{schema}{Grab} \Delta Pool \\ t! : \nat \where t! \notin held \\ held' = held \cup \{t!\} \end{schema}
        \begin{schema}{Drop} \Delta Pool \\ t? : \nat \where t? \in held \\ held' = held \setminus \{t?\} \end{schema}";
    let pool = "if op == 'Drop': return s['jobs'].remove(call['t?']) or {}
s['jobs'].append(random.choice([t for t in range(1, 6) if t not in s['jobs']]))
return {'t!': s['jobs'][-1]}";
    let scratch = Scratch::new();
    let path = scratch.write("pool.tex", spec).path("pool.tex").display().to_string();
    // The program crashes on any call outside a precondition.
    run(&scratch, &path, "--max-steps 1000", &program(pool)).exits(0).says("--invalid adds them");
    run(&scratch, &path, "--max-steps 1000 --invalid", &program(pool)).exits(1).says("outside: row");
    run(&scratch, &path, "--max-steps 60 --invalid --allow-outside", &program(pool))
        .exits(0)
        .says(" outside");
    let forgetful = program(&pool.replace("not in s['jobs']", "not in s['jobs'][:3]"));
    run(&scratch, &path, "--max-steps 1000", &forgetful).exits(1).says("fail: row");
}

#[test]
fn a_program_with_no_outputs_is_judged_by_its_refusals() {
    let counter = |limit| {
        program(&format!(
            "n = s['n'] + (1 if op == 'Add' else -1)\nif not 0 <= n <= {limit}: return REFUSED\ns['n'] = n\nreturn {{}}"
        ))
    };
    let check = |options, program: &str| run(&Scratch::new(), "examples/counter.tex", options, program);
    check("--max-steps 300", &counter(2)).exits(0);
    check("--max-steps 300", &counter(3)).exits(1).says("outside: row 4, Add");
    check("--max-steps 300", &counter(1)).exits(1).says("fail: row 3, Add");
    let spoilt = counter(2).replace("return REFUSED", "s['n'] = 1; return REFUSED");
    check("--max-steps 300", &spoilt).exits(1).says("→ refused\n");
    check("--max-steps 300 --allow-outside", &program("return {}")).exits(2).says("nothing was checked");
}

#[test]
fn single_steps_are_injected() {
    let (scratch, spec) = (Scratch::new(), "traps/refusal.tex");
    let bin =
        "return {\"stock'\": call['stock'] - call['n?']} if 0 <= call['n?'] <= call['stock'] else REFUSED";
    let (right, wrong) = (program(bin), program(&bin.replace("<= call['stock']", "< call['stock']")));
    run(&scratch, spec, "", &right).exits(2).says("--inject");
    run(&scratch, spec, "--inject --invalid", &right).exits(0);
    run(&scratch, spec, "--inject --save bad.csv", &wrong).exits(1).says("Take(stock = 0, n? = 0) → refused");
    scratch.run(&["check", &corpus(spec), "bad.csv"]).exits(1);
    run(&scratch, spec, "--replay bad.csv", &wrong).exits(1);
    scratch.run(&["generate", &corpus(spec), "-o", "suite"]).exits(0);
    run(&scratch, spec, "--replay suite", &right).exits(0);
    run(&scratch, spec, "--replay suite", &wrong).exits(1);
}
