//! A given set has one value for a whole log.

use zoracle::Model;

use crate::check::judge;
use crate::common::{Scratch, corpus};

const TABLE: &str = r"\begin{zed} [X] \also S \defs [f : X \fun \nat] \also
    Init \defs [S' | \forall x : X @ f'~x = 0] \also
    Up \defs [\Delta S; x? : X; n! : \nat | n! = f~x? + 1 \land f' = f \oplus \{ x? \mapsto n! \}] \also
    Ping \defs [\Xi S; x? : X; n! : \nat | n! = 0] \end{zed}";

const POOL: &str = r"\begin{zed} [X] \also R ::= ok | none \also S \defs [used : \power X] \also
    Init \defs [S' | used' = \emptyset] \also
    New \defs [\Delta S; x! : X | x! \notin used \land used' = used \cup \{ x! \}] \also
    Drop \defs [\Delta S; x? : X | used' = used \setminus \{ x? \}] \also
    Room \defs [\Xi S; r! : R | used = X \land r! = none \lor used \neq X \land r! = ok] \end{zed}";

#[test]
fn elements_are_remembered_only_where_a_row_may_limit_their_set() {
    let count = |model: Model| model.limitable_sets().len();
    let options = Default::default();
    for spec in ["examples/bank", "logged/cards", "systems/library", "systems/builds", "real/table"] {
        assert_eq!(
            count(Model::load(corpus(&format!("{spec}.tex")).as_ref(), &options).unwrap()),
            0,
            "{spec}"
        );
    }
    assert_eq!([TABLE, POOL].map(|spec| count(Model::from_text(spec, &options).unwrap())), [1, 1]);
}

#[test]
fn a_total_function_shows_its_set_whole() {
    let log = r#"
        {"_op":"Up","f":{"a":0,"b":0},"x?":"a","n!":1} => pass
        {"_op":"Up","f":{"a":0},"x?":"a","n!":1} => fail: row 1 needs X = {"a", "b"}
        {"_op":"Up","f":{"a":0,"b":0,"c":0},"x?":"a","n!":1} => fail
        {"_op":"Up","f":{"a":0,"b":0},"x?":"b","n!":2} => fail: allowed 1 & !needs
        {"_op":"Up","f":{"a":0,"b":0},"x?":"c","n!":1} => outside
        {"_op":"Ping","x?":"c","n!":0} => fail: x? ∈ X
        {"_op":"Ping","x?":"b","n!":0} => pass
        {"_op":"Up","X":["c"],"f":{"c":0},"x?":"c","n!":1} => pass
        {"_op":"Up","X":["c","d"],"f":{"c":0},"x?":"c","n!":1} => fail: the state before"#;
    judge("check", TABLE, log);
    let log = r#"
        {"_trace":1,"_op":"Up","x?":"a","n!":1,"f'":{"a":1,"b":0}} => pass
        {"_trace":2,"_op":"Up","x?":"a","n!":1,"f'":{"a":1}} => fail
        {"_trace":3,"_op":"Up","x?":"b","n!":1} => pass
        {"_trace":3,"_op":"Ping","x?":"c","n!":0} => outside: row 1 needs X"#;
    judge("trace", TABLE, log);
}

#[test]
fn a_set_holds_what_earlier_rows_named() {
    let log = r#"
        {"_trace":1,"_op":"Ping","x?":"c","n!":0} => pass
        {"_trace":2,"_op":"Up","x?":"a","n!":1,"f'":{"a":1,"b":0}} => fail
        {"_trace":3,"_op":"Up","x?":"a","n!":1,"f'":{"a":1,"c":0}} => pass"#;
    judge("check", TABLE, log);
    judge("trace", TABLE, log);
}

#[test]
fn a_set_that_has_run_out_stays_so() {
    let log = "_op,x!,x?,r!,_refused
        New,a,,, => pass
        New,b,,, => pass
        Drop,,a,, => pass
        New,,,,true => fail: refused
        New,a,,, => pass
        Room,,,ok, => pass
        New,,,,true => fail: row 6
        New,c,,, => pass
        New,,,,true => pass
        Room,,,none, => pass
        Drop,,d,, => outside
        New,d,,, => fail";
    judge("trace", POOL, log);
    let log = r#"_op,used,r!
        Room,[1],ok => pass
        Room,[1],none => fail: row 1 needs
        Room,"[1,2]",none => pass
        Room,"[1,2]",ok => fail
        Room,[3],ok => fail
        Room,[2],ok => pass"#;
    judge("check", POOL, log);
}

#[test]
fn a_set_has_one_size() {
    let spec = r"\begin{zed} [X] \also Size \defs [n! : \nat | n! = \# X] \also Id \defs [x?, y! : X | y! = x?] \end{zed}";
    let log = "_op,n!,x?,y!
        Id,,a,a => pass
        Id,,b,b => pass
        Size,1,, => fail
        Size,3,, => pass
        Size,4,, => fail: row 4 needs 3 = #X
        Id,,c,c => pass
        Id,,d,d => fail";
    judge("check", spec, log);
    judge("trace", spec, log);
}

#[test]
fn a_constant_that_a_row_carries_binds_no_other_row() {
    let spec = r"\begin{zed} [X] \end{zed} \begin{axdef} most : \nat \end{axdef}
        \begin{zed} T ::= sized \ldata 0 \upto most \rdata \also Size \defs [n! : \nat | n! = \# X] \also
        Make \defs [n? : \nat; t! : T | t! = sized~n?] \end{zed}";
    judge("check", spec, "_op,most,n?,t!\nMake,20,20, => pass\nMake,1,1, => pass\nMake,1,20, => outside");
}

#[test]
fn a_run_keeps_the_set_that_it_carries() {
    let log = r#"_trace,_op,X,x!
        1,New,"[a,b]",a => pass
        2,New,[c],c => pass
        1,New,"[a,b,c]",c => fail: cannot change"#;
    judge("trace", POOL, log);
}

#[test]
fn threads_and_shards_keep_to_the_one_value() {
    let scratch = Scratch::new();
    let rows = (0..20_000).map(|n| format!("Drop,[],{},[],\n", if n == 9_000 { 3 } else { n % 2 }));
    let ending = "Room,\"[0,1]\",,,none\nRoom,\"[0,1,3]\",,,none\nDrop,[],4,[],\n";
    let log = format!("_op,used,x?,used',r!\n{}{ending}", rows.collect::<String>());
    scratch.write("spec.tex", POOL).write("log.csv", log);
    let check = |option: &[&str]| scratch.run(&[&["check", "spec.tex", "log.csv"], option].concat());
    let whole = check(&["--jobs=1"]).exits(1).says("row 20001").says("row 20003").says("2 fail");
    assert_eq!(whole.stdout, check(&["--jobs=3"]).stdout);
    check(&["--shard=2/2"]).exits(2).says("--set X=");
    check(&["--shard=2/2", "--set", "X=[0,1,3]"]).exits(0);
}

#[test]
fn a_set_with_forgotten_elements_is_never_taken_whole() {
    let model = Model::from_text(POOL, &Default::default()).unwrap();
    let many = |from: u32| (from..from + 1000).map(|n| format!(r#""x{n}""#)).collect::<Vec<_>>().join(",");
    let named = (0..66).map(|n| format!(r#"{{"_op":"Drop","used":[{}],"x?":"x0"}}"#, many(n * 1000)));
    let last = r#"{"_op":"Room","used":["x0"],"r!":"none"}"#.to_owned();
    let judged = zoracle::check(&model, named.chain([last])).unwrap();
    assert_eq!(judged.iter().position(|row| !row.passed()), Some(66));
    assert!(judged[66].to_string().starts_with("unknown") && judged[66].reason.contains("--set"));
}

#[test]
fn what_a_row_shows_of_a_constant_rests_on_the_set_that_it_carries() {
    let spec = r"\begin{zed} [X] \end{zed} \begin{axdef} c : \nat \end{axdef} \begin{zed}
        Pick \defs [n? : \nat | \exists s : \finset X @ \# s = c + n?] \also
        All \defs [f? : X \pfun \nat | \forall x : X @ x \in \dom f? \land f?~x < c] \also
        Tell \defs [m! : \nat | m! = c] \end{zed}";
    let sizes = r#"
        {"_op":"Pick","X":["a"],"n?":0} => pass
        {"_op":"Pick","X":["a","b","c"],"n?":0} => pass
        {"_op":"Tell","X":["a","b","c"],"m!":3} => fail
        {"_op":"Tell","m!":1} => pass"#;
    judge("check", spec, sizes);
    let tables = r#"
        {"_op":"All","X":["a"],"f?":{"a":1}} => pass
        {"_op":"All","X":["a","b"],"f?":{"a":3,"b":4}} => pass
        {"_op":"All","X":["c","d"],"f?":{"c":0}} => outside
        {"_op":"Tell","m!":4} => fail
        {"_op":"Tell","m!":5} => pass"#;
    judge("check", spec, tables);
    let runs = r#"
        {"_trace":1,"_op":"All","X":["a"],"f?":{"a":1}} => pass
        {"_trace":2,"_op":"All","X":["a","b"],"f?":{"a":3,"b":4}} => pass
        {"_trace":3,"_op":"Tell","m!":4} => fail
        {"_trace":3,"_op":"Tell","m!":5} => pass"#;
    judge("trace", spec, runs);
}

#[test]
fn a_row_may_carry_one_set_and_limit_another() {
    let spec = r"\begin{zed} [X, Y] \also Load \defs [f? : X \fun Y; n! : \nat | n! = \# f?] \also
        Fill \defs [g? : Y \fun \nat; h? : X \fun \nat] \end{zed}";
    let log = r#"
        {"_trace":1,"_op":"Load","X":["a"],"f?":{"a":"y"},"n!":1} => pass
        {"_trace":2,"_op":"Fill","X":["a","b"],"g?":{"y":1},"h?":{"a":1,"b":1}} => pass"#;
    judge("check", spec, log);
    judge("trace", spec, log);
}

#[test]
fn a_carried_set_limits_the_free_types_that_hold_its_elements() {
    let spec = r"\begin{zed} [X] \also T ::= none | some \ldata X \rdata \end{zed} \begin{axdef} c : \nat \end{axdef}
        \begin{zed} Pick \defs [n? : \nat | \exists t, u, v : T @ t \neq u \land (c > n? \implies v \notin \{ t, u \})] \also
        Tell \defs [m! : \nat | m! = c] \end{zed}";
    let log = r#"
        {"_op":"Pick","X":["a"],"n?":0} => pass
        {"_op":"Tell","m!":3} => fail
        {"_op":"Tell","m!":0} => pass"#;
    judge("check", spec, log);
}
