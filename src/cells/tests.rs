//! Cells as data, and the property that what is written reads back.

use fastrand::Rng;
use zoracle_grammar::Spec;
use zoracle_grammar::core::{IBig, Shape, Type};
use zoracle_solver::Value;

use super::{Codec, Notation};
use crate::files::is_formula;

const SPEC: &str = r"
\begin{zed}
  [ACCT] \\
  MODE ::= open | shut | Shut | not\_known \\
  TREE ::= leaf | tip \ldata \nat \rdata | fork \ldata TREE \cross TREE \rdata | bush \ldata \seq TREE \rdata
\end{zed}
\begin{schema}{Card} credit : \nat \\ mode : MODE \end{schema}
\begin{schema}{All}
  int : \nat \\ acct : ACCT \\ mode : MODE \\ tree : TREE \\ card : Card \\ pair : \nat \cross MODE \\
  set : \power \nat \\ sequence : \seq ACCT \\ bal : ACCT \pfun \nat \\ items : \bag MODE \\
  table : \nat \pfun \nat \\ links : ACCT \rel ACCT \\ array : \nat_1 \fun ACCT \\
  cards : ACCT \pfun Card \\ grid : \seq (\seq \nat) \\ trees : TREE \pfun \power ACCT \\
  left : (((\nat \cross ACCT) \cross \nat) \cross \nat) \rel (\nat \cross (\nat \cross \nat)) \\
  triples : \power (ACCT \cross (\nat \cross \nat) \cross \seq MODE)
\end{schema}";

/// A variable, a text, and the cell that is written for its value.
const READ: &[(&str, &str, &str)] = &[
    ("int", " -12 ", "-12"),
    ("int", "5.0", "5"),
    ("int", "5,00", "5"),
    ("int", "-2.530E+02", "-253"),
    ("int", "−3", "-3"),
    ("int", "\"7\"", "7"),
    ("int", "9007199254740993.0", "9007199254740993"),
    ("int", "9223372036854775808", "9223372036854775808"),
    ("int", r##"{"#bigint":"-99999999999999999999"}"##, "-99999999999999999999"),
    ("acct", "Ann Lee, Ltd", "Ann Lee, Ltd"),
    ("acct", "4256.0", "4256"),
    ("acct", "007", "007"),
    ("acct", "=1+1", "\"=1+1\""),
    ("mode", "OPEN", "open"),
    ("mode", "Shut", "Shut"),
    ("mode", "Not Known", "not_known"),
    ("tree", "fork(tip 1, LEAF)", r#"{"fork":[{"tip":1},"leaf"]}"#),
    ("card", r#"{"mode":"open", "credit":5}"#, r#"{"credit":5,"mode":"open"}"#),
    ("card", "⟨| credit == 5, mode == open |⟩", r#"{"credit":5,"mode":"open"}"#),
    ("pair", "1 ↦ open", r#"[1,"open"]"#),
    ("pair", r##"{"#tup":[1,"open"]}"##, r#"[1,"open"]"#),
    ("set", "[2,1,2]", "[1,2]"),
    ("set", "∅", "[]"),
    ("set", r##"{"#set":[{"#bigint":"3"}]}"##, "[3]"),
    ("set", "\"{2, 1}\"", "[1,2]"),
    ("sequence", "⟨b, a⟩", r#"["b","a"]"#),
    ("sequence", "{2 ↦ a}", r##"{"#map":[[2,"a"]]}"##),
    ("bal", "[[4256,200]]", r#"{"4256":200}"#),
    ("bal", "{'a': 1}", r#"{"a":1}"#),
    ("bal", "{a |-> 1, (b ↦ 2), (c, 3)}", r#"{"a":1,"b":2,"c":3}"#),
    ("bal", r#"{"a":1,"a":-2}"#, r#"[["a",-2],["a",1]]"#),
    ("bal", r##"{"#map":[["\u00e9",1]]}"##, r#"{"é":1}"#),
    ("items", "⟦open, shut, open⟧", r#"{"open":2,"shut":1}"#),
    ("table", r#"{"1":5}"#, "[[1,5]]"),
    ("array", r##"{"#else":"a","#map":[[1,"b"],[2,"a"]]}"##, r##"{"#map":[[1,"b"]],"#else":"a"}"##),
    ("set", r##"{"#z":"ℕ"}"##, r##"{"#z":"ℕ"}"##),
    ("items", r##"{"#z":"{open} × ℕ"}"##, r##"{"#z":"{open} × ℕ"}"##),
    ("array", r##"{"#z":"λ i : ℕ₁ • \"a\""}"##, r##"{"#z":"(λ i : ℕ₁ • \"a\")"}"##),
];

/// A variable, a text, and part of the error.
const REFUSED: &[(&str, &str, &str)] = &[
    ("int", "5.5", "no fraction"),
    ("int", "1.000", "decimal point or separate thousands"),
    ("int", "9.00720E+15", "lost digits"),
    ("int", "1_0", "expected an integer, found `1_0`"),
    ("acct", "[1]", "expected an element of ACCT"),
    ("sequence", "[null]", "found `null`"),
    ("mode", "SHUT", "could be `shut` or `Shut`"),
    ("mode", "opne", "did you mean `open`?"),
    ("tree", "tip", "needs an argument"),
    ("card", r#"{"credit":5}"#, "`mode` is missing"),
    ("card", r#"{"credit":5,"credit":5}"#, "given twice"),
    ("pair", "[1]", "2 parts, found 1"),
    ("set", "[1,2", "the cell ends"),
    ("set", "[1] 2", "expected the end of the cell"),
    ("set", r#"{"1":2}"#, "found an object"),
    ("table", r##"{"#else":0}"##, "declared total"),
];

fn spec() -> Spec {
    zoracle_grammar::load_text("cells.tex", SPEC).unwrap()
}

fn codec(spec: &Spec, name: &str) -> Codec {
    let component = spec.schemas["All"].components.iter().find(|each| each.var.name == name).unwrap();
    Codec::new(spec, &component.var.ty, &Shape::of_members(&component.declared))
}

#[test]
fn reads_each_spelling() {
    let spec = spec();
    for (name, text, written) in READ {
        let codec = codec(&spec, name);
        let rewritten = codec.read(text).map(|value| codec.write(&value, Notation::Json));
        assert_eq!(rewritten.as_deref(), Ok(*written), "{name}: {text}");
    }
}

#[test]
fn names_the_cause() {
    let spec = spec();
    for (name, text, cause) in REFUSED {
        let error = codec(&spec, name).read(text).unwrap_err().to_string();
        assert!(error.contains(cause), "{name}: {text}: {error}");
    }
}

#[test]
fn refuses_what_is_past_the_limits() {
    let check = || {
        let spec = spec();
        let nested = |depth| "{\"bush\":[".repeat(depth) + &"]}".repeat(depth);
        assert!(codec(&spec, "tree").read(&nested(500)).is_ok());
        assert!(codec(&spec, "tree").read(&nested(100_000)).unwrap_err().0.contains("limit of 1000 levels"));
        assert!(codec(&spec, "int").read(&"9".repeat(100_001)).unwrap_err().0.contains("100000 digits"));
    };
    std::thread::Builder::new().stack_size(16 << 20).spawn(check).unwrap().join().unwrap();
}

#[test]
fn what_is_written_reads_back() {
    for_random_values(300, |codec, value, _| {
        for notation in [Notation::Json, Notation::Z] {
            let text = codec.write(value, notation);
            assert_eq!(codec.read(&text).as_ref(), Ok(value), "{text}");
            assert!(!is_formula(&text), "{text}");
        }
        let json = codec.write_json(value);
        assert!(serde_json::from_str::<&serde_json::value::RawValue>(&json).is_ok(), "{json}");
        assert_eq!(codec.read(&json).as_ref(), Ok(value), "{json}");
    });
}

/// Set `ZORACLE_ROUNDS` for a longer search.
#[test]
fn damaged_text_is_refused_or_reads_back() {
    let marks: Vec<char> = "[]{}()⟨⟩⦉⦊⟦⟧↦∅\"'\\,:#=|<>-.0e é".chars().collect();
    let rounds = std::env::var("ZORACLE_ROUNDS").map_or(300, |rounds| rounds.parse().unwrap());
    for_random_values(rounds, |codec, value, rng| {
        let notation = if rng.bool() { Notation::Json } else { Notation::Z };
        let mut chars: Vec<char> = codec.write(value, notation).chars().collect();
        for _ in 0..rng.usize(1..4) {
            let start = rng.usize(..=chars.len());
            let end = chars.len().min(start + rng.usize(..3));
            chars.splice(start..end, rng.choice(&marks).copied().filter(|_| rng.bool()));
        }
        let text = String::from_iter(chars);
        if let Ok(value) = codec.read(&text) {
            assert_eq!(codec.read(&codec.write(&value, notation)), Ok(value), "{text}");
        }
    });
}

/// The values follow the type alone, so most do not fit their declared shape.
fn for_random_values(rounds: usize, check: impl Fn(&Codec, &Value, &mut Rng)) {
    let (spec, mut rng) = (spec(), Rng::with_seed(1));
    for component in &spec.schemas["All"].components {
        let codec = codec(&spec, &component.var.name);
        for _ in 0..rounds {
            check(&codec, &random(&spec, &component.var.ty, 4, &mut rng), &mut rng);
        }
    }
}

fn random(spec: &Spec, ty: &Type, depth: usize, rng: &mut Rng) -> Value {
    const NAMES: [&str; 18] = [
        "a", "ACCT1", "7", "7.0", "-1", "", " a", "a b", "a,b", "\"q\"", "'q'", "#set", "#map", "=A1", "[x",
        "a\nb", "a ↦ b", "null",
    ];
    let below = depth.saturating_sub(1);
    match ty {
        Type::Int | Type::Bool if rng.u8(..8) == 0 => IBig::from(rng.i128(..)).into(),
        Type::Int | Type::Bool => Value::Int(rng.i64(-1..4)),
        Type::Given(_) => Value::element(NAMES[rng.usize(..NAMES.len())]),
        Type::Free(_) => {
            let branch = if depth == 0 { 0 } else { rng.usize(..spec.branches(ty).len()) };
            match spec.branches(ty)[branch].argument.as_ref().and_then(|set| set.ty().element()) {
                Some(argument) => Value::constructed(branch as u32, random(spec, argument, below, rng)),
                None => Value::Constant(branch as u32),
            }
        }
        Type::Tuple(_) | Type::Record(_) => {
            Value::tuple(ty.parts().iter().map(|part| random(spec, part, below, rng)))
        }
        Type::Set(element) => match (ty.sides(), 0..rng.usize(..4)) {
            (Some((Type::Int, item)), size) if rng.bool() => {
                Value::sequence(size.map(|_| random(spec, item, below, rng)))
            }
            (_, size) => Value::set(size.map(|_| random(spec, element, below, rng))),
        },
    }
}
