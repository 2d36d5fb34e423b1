//! Reading logs as people save them, and reading back what was written.

use std::io::{self, Cursor, Read, Write};
use std::path::Path;
use std::sync::LazyLock;

use itertools::Itertools;
use zoracle::Model;
use zoracle::cells::Notation;
use zoracle::model::ModelOptions;
use zoracle::rows::{Catalog, Encoder, Headers, Log, LogOptions, Row, Sharding, Style, Syntax, write_table};
use zoracle_solver::Assignment;

const SPEC: &str = r"
\begin{zed} [ACCT] \\ REPORT ::= ok | poor \end{zed}
\begin{schema}{Bank} bal : ACCT \pfun \nat \end{schema}
\begin{schema}{Init} Bank' \where bal' = \emptyset \end{schema}
\begin{schema}{Pay} \Delta Bank \\ to? : ACCT \\ n? : \nat \\ r! : REPORT \where bal' = bal \oplus \{ to? \mapsto n? \} \end{schema}
\begin{schema}{Ask} \Xi Bank \\ to? : ACCT \\ n! : \nat \where n! = bal~to? \end{schema}";

static MODEL: LazyLock<Model> = LazyLock::new(|| Model::from_text(SPEC, &ModelOptions::default()).unwrap());

const CLEAN: &str = "_op,to?,n?,bal',r!\nPay,a,5,\"{\"\"a\"\":5}\",ok\nPay,é,7,,poor\n";
const CLEAN_ROWS: [&str; 2] =
    [r#"1 Pay {"to?":"a","n?":5,"bal'":{"a":5},"r!":"ok"}"#, r#"2 Pay {"to?":"é","n?":7,"r!":"poor"}"#];

/// A file that comes a few bytes at a time.
struct Trickle(Cursor<Vec<u8>>, usize);

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = buffer.len().min(self.1);
        self.0.read(&mut buffer[..length])
    }
}

fn rows_in(name: &str, input: impl Read + Send + 'static, options: &LogOptions) -> Result<Vec<Row>, String> {
    let (catalog, mut rows) = (Catalog::new(&MODEL), Vec::new());
    let keep = |row| {
        rows.push(row);
        Ok(())
    };
    let read = Log::from_reader(Path::new(name), input, &catalog, options).and_then(|log| log.for_each(keep));
    read.map(|()| rows).map_err(|error| error.to_string())
}

fn assignments<'a>(row: &'a Row, catalog: &'a Catalog) -> impl Iterator<Item = (usize, Assignment)> + 'a {
    row.calls.iter().flatten().map(|call| {
        let values = catalog.operation(call.op).vars().into_iter().zip(&call.values);
        let values = values.filter_map(|(var, value)| Some((var, value.clone()?)));
        (call.op, values.chain(row.carriers.iter().cloned()).collect())
    })
}

fn describe(row: &Row) -> String {
    let catalog = Catalog::new(&MODEL);
    let mut calls = assignments(row, &catalog).map(|(op, values)| {
        let record = Encoder::new(MODEL.spec(), catalog.operation(op), Style::default()).record(&values);
        format!("{} {}", catalog.name(op), record.to_json())
    });
    let content = row.calls.as_ref().map_or_else(String::clone, |_| calls.join(" or "));
    let trace = row.trace.as_ref().map(|trace| format!(" in {trace}")).unwrap_or_default();
    format!("{} {content}{trace}{}", row.number, if row.refused { " refused" } else { "" })
}

/// Each row described, or else the error. It must not matter how the bytes arrive.
fn read_with(name: &str, bytes: impl AsRef<[u8]>, options: &LogOptions) -> Vec<String> {
    let [whole, split] = [usize::MAX, 1].map(|step| {
        let rows = rows_in(name, Trickle(Cursor::new(bytes.as_ref().to_vec()), step), options);
        rows.map(|rows| rows.iter().map(|row| (row.line, describe(row))).collect_vec())
    });
    assert_eq!(whole, split, "{}", bytes.as_ref().escape_ascii());
    whole.map_or_else(|error| vec![error], |rows| rows.into_iter().map(|(_, text)| text).collect())
}

fn read(bytes: impl AsRef<[u8]>) -> Vec<String> {
    read_with("log", bytes, &LogOptions::default())
}

fn mapped(table: &str) -> LogOptions {
    LogOptions { mapping: toml::from_str(table).unwrap(), ..LogOptions::default() }
}

#[test]
fn saved_forms_give_the_clean_rows() {
    let json = "{\"_op\":\"Pay\",\"to?\":\"a\",\"n?\":5.0,\"bal'\":{\"a\":5},\"r!\":\"ok\",\"time\":[1]}\r\n\n\
                {\"r!\":\"poor\", \"bal'\":null, \"n?\":\"7\", \"to?\":\"\\u00e9\", \"_op\":\"Pay\"}";
    let header = "_op,to?,n?,bal',r!\n";
    for text in [
        CLEAN.to_owned(),
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",,\n"),
        CLEAN.replace('\n', "\n\n,,,,\n"),
        CLEAN.trim_end().to_owned(),
        CLEAN.replace(header, " _OP , To? ,in_n,Bal’,OUT R\n").replace(",ok", ", OK ").replace("Pay", "pay"),
        CLEAN.replace("ok\n", &format!("ok\n{header}")),
        format!("\u{feff}{CLEAN}"),
        format!("Payments, \"March\n\nbal\n{CLEAN}"),
        json.to_owned(),
        format!("\u{feff}{json}"),
    ] {
        assert_eq!(read(&text), CLEAN_ROWS, "{text:?}");
    }
}

#[test]
fn a_column_headed_op_counts_where_it_names_an_operation() {
    let either = r#"2 Pay {"to?":"a"} or Ask {"to?":"a"}"#;
    assert_eq!(read("Op,to?\nask,a\nGET,a\n"), [r#"1 Ask {"to?":"a"}"#, either]);
    assert_eq!(read("op,_op,to?\nAsk,Pay,a\n"), [r#"1 Pay {"to?":"a"}"#]);
}

#[test]
fn faults_name_their_cause() {
    for (text, cause) in [
        (&b"_op,n?\nPay,x\n"[..], "1 column `n?`: expected an integer, found `x`"),
        (b"_op,n?\nPey,1\n", "did you mean `Pay`?"),
        (b"_op,n?,r!\nPay,1", "the row has 2 (the file ends in this row, so it may be cut off)"),
        (b"_op,bal\nPay,\"{\"\"a", "a quote is never closed"),
        (b"_op,bal\nPay,[[1,2]]\n", "needs double quotes"),
        (b"_op,n?,n?\nPay,1,2\n", "two different values"),
        (b"_op,_refused\nPay,maybe\n", "expected true or false"),
        (b"n?,n!\n1,1\n", "no operation has all the variables"),
        (b"{\"n?\":1,\"n?\":2}\n", "two different values"),
        (b"{\"n?\":1,\"to?\":\"\xc3", "cut off"),
        (b"[{\"n?\":1}]", "not JSON Lines"),
        (b"amount,payee\n1,a\n", "found no header"),
        (b"_op,to?\nPay,a\nPay,\xe9\n", "line 3 is not UTF-8 text; pass --encoding"),
        (b"_op,to?\nPay\xc3,\xa9\n", "line 2 is not UTF-8"),
        (b"\xff\xfe_\0o\0p\0", "--encoding"),
        (b"_\0o\0p\0", "--encoding"),
    ] {
        let said = read(text).join("\n");
        assert!(said.contains(cause), "{}: {said}", text.escape_ascii());
    }
}

#[test]
fn other_encodings_are_read_on_request() {
    let utf16 = CLEAN.encode_utf16().flat_map(u16::to_le_bytes).collect_vec();
    let latin = encoding_rs::WINDOWS_1252.encode(CLEAN).0.to_vec();
    for (encoding, bytes) in [(encoding_rs::UTF_16LE, utf16), (encoding_rs::WINDOWS_1252, latin)] {
        let options = LogOptions { encoding: Some(encoding), ..LogOptions::default() };
        assert_eq!(read_with("log", bytes, &options), CLEAN_ROWS);
    }
}

#[test]
fn rows_know_their_lines() {
    for ending in ["\n", "\r\n", "\r"] {
        let text = "Title\n\n_op,note\nPay,a\n\n,\nPay,\"b\nc\"\nPay,d"
            .replace('\n', ending)
            .replace("b\rc", "b\nc");
        let rows = rows_in("log", Cursor::new(text), &LogOptions::default()).unwrap();
        let places = rows.iter().map(|row| (row.number, row.line, row.unterminated)).collect_vec();
        assert_eq!(places, [(1, 4, false), (2, 7, false), (3, 9, true)], "{ending:?}");
    }
}

#[test]
fn a_row_without_an_operation_is_a_call_of_each_that_fits() {
    let text = "to?,n!\na,\na,1\n";
    assert_eq!(read(text), [r#"1 Pay {"to?":"a"} or Ask {"to?":"a"}"#, r#"2 Ask {"to?":"a","n!":1}"#]);
    assert_eq!(read_with("suite/Ask.csv", text, &LogOptions::default())[0], r#"1 Ask {"to?":"a"}"#);
}

#[test]
fn reserved_columns_and_carriers_are_read() {
    let text = "_op,_trace,_refused,ACCT,bal'\n_init,t1,,[1],{}\nPay,t2,TRUE,,\n";
    assert_eq!(read(text), [r#"1 Init {"ACCT":["1"],"bal'":{}} in t1"#, "2 Pay {} in t2 refused"]);
}

#[test]
fn a_mapping_gives_the_clean_rows() {
    let options = mapped(
        r#"skip = { event = "ping", level = ["debug"] }
           operations = { payment = "Pay" }
           values = { true = "ok", "r!" = { 402 = "poor" } }
           [columns]
           event = "_op"
           args.0 = "to?"
           args.1 = ["n?", "n!"]
           "reply.status" = "r!"
           "balance_*" = "bal'""#,
    );
    let json = r#"{"event":"payment","args":["a",5],"reply":{"status":true},"balance_a":5}
                  {"event":"payment","args":["é",7],"reply":{"status":402}}
                  {"event":"ping"}
                  {"event":"payment","level":"debug"}"#;
    assert_eq!(read_with("log", json, &options), CLEAN_ROWS);
    let csv = "Event,args.0,args.1,reply.status,balance_a,balance_b\npayment,a,5,TRUE,5,\npayment,é,7,402,,\nping,,,,,\n";
    assert_eq!(read_with("log", csv, &options), CLEAN_ROWS);
    let keyed = mapped(r#"columns = { ann = "bal'(a)" }"#);
    assert_eq!(read_with("log", "_op,ann\nPay,3\n", &keyed), [r#"1 Pay {"bal'":{"a":3}}"#]);
    assert!(read_with("log", CLEAN, &mapped("columns = { x = 'too?' }"))[0].contains("did you mean `to?`"));
}

#[test]
fn a_log_needs_a_result_column() {
    let catalog = Catalog::new(&MODEL);
    for (text, unknown, has_results) in [
        ("_op,n?,r!,time,_id\nPay,1,ok,9,x\n", "time", true),
        ("_op,n?,result\nPay,1,ok\n", "result", false),
        ("_op,n?,_refused\nPay,1,true\n", "", true),
        ("_op,n?,_refused,result\nPay,1,false,ok\n", "result", false),
        ("{\"n?\":1,\"z\":1}\n{\"n?\":1,\"a\":1,\"z\":2}\n", "a z", false),
    ] {
        let log =
            Log::from_reader(Path::new("log"), text.as_bytes(), &catalog, &LogOptions::default()).unwrap();
        log.for_each(|_| Ok(())).unwrap();
        assert_eq!(
            (&*log.unknown_columns().join(" "), log.require_results().is_ok()),
            (unknown, has_results)
        );
    }
}

#[test]
fn shards_share_the_rows_and_keep_runs_whole() {
    let text = format!("_op,_trace\n{}", (0..40).map(|row| format!("Pay,run{}\n", row % 7)).join(""));
    for sharding in [Sharding::ByRow, Sharding::ByTrace] {
        let shards = ["1/3", "2/3", "3/3"].map(|shard| {
            let options =
                LogOptions { shard: Some(sharding(shard.parse().unwrap())), ..LogOptions::default() };
            rows_in("log", Cursor::new(text.clone()), &options).map(|rows| (rows, options.shard)).unwrap()
        });
        let numbers = shards.iter().flat_map(|(rows, _)| rows).map(|row| row.number);
        assert!(numbers.sorted().eq(1..=40));
        let runs = shards.iter().map(|(rows, _)| rows.iter().map(|row| &row.trace).unique().count());
        assert_eq!(runs.sum::<usize>() == 7, matches!(shards[0].1, Some(Sharding::ByTrace(_))));
    }
}

#[test]
fn a_pipes_rows_come_before_it_closes() {
    for [first, second] in [["_op,n?\nPay,1\nPa", "y,2\n"], ["{\"n?\":1}\n{\"n", "?\":2}\n"]] {
        let (input, mut pipe) = io::pipe().unwrap();
        pipe.write_all(first.as_bytes()).unwrap();
        let (catalog, mut pipe, mut count) = (Catalog::new(&MODEL), Some(pipe), 0);
        let log = Log::from_reader(Path::new("log"), input, &catalog, &LogOptions::default()).unwrap();
        let answer = |row: Row| {
            count += usize::from(row.calls.is_ok());
            Ok(pipe.take().map_or(Ok(()), |mut pipe| pipe.write_all(second.as_bytes()))?)
        };
        log.for_each(answer).unwrap();
        assert_eq!(count, 2);
    }
}

#[test]
fn written_rows_read_back_with_the_same_id() {
    let catalog = Catalog::new(&MODEL);
    let text = format!("{CLEAN}Pay,=cmd(),-1,\"[[\"\"a,b\"\",1],[\"\"a,b\"\",2]]\",\n");
    let original = rows_in("log", Cursor::new(text.clone()), &LogOptions::default()).unwrap();
    let mut ids = Vec::new();
    for (headers, values) in
        [Headers::Z, Headers::Plain].into_iter().cartesian_product([Notation::Json, Notation::Z])
    {
        let encoder = Encoder::new(MODEL.spec(), catalog.operation(0), Style { headers, values });
        let calls = original.iter().flat_map(|row| assignments(row, &catalog));
        let mut records = calls.map(|(_, values)| encoder.record(&values)).collect_vec();
        records.iter_mut().for_each(|record| record.prepend("_op", "Pay"));
        ids.extend(records.iter().map(|record| record.id("Pay")));
        for syntax in [Syntax::Csv, Syntax::Tsv, Syntax::JsonLines] {
            let mut bytes = Vec::new();
            write_table(&mut bytes, syntax, &records).unwrap();
            assert_eq!(read(&bytes), read(&text), "{}", String::from_utf8_lossy(&bytes));
        }
    }
    assert_eq!(ids.iter().unique().count(), original.len());
}

/// Set `ZORACLE_ROUNDS` for a longer search.
#[test]
fn damaged_logs_read_alike_however_they_arrive() {
    let json =
        "{\"_op\":\"Pay\",\"a\":{\"b\":[1,\"é\"]},\"bal'\":{\"a\":5},\"_trace\":1}\n{\"n!\":3,\"k1\":2}\n";
    let options = mapped("columns = { 'a.b.0' = 'n?', 'k*' = 'bal' }");
    let marks = "\"\r\n,;\t{}[]:\\ '\0é\u{feff}".as_bytes();
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..std::env::var("ZORACLE_ROUNDS").map_or(300, |rounds| rounds.parse().unwrap()) {
        let mut bytes = if rng.bool() { CLEAN } else { json }.as_bytes().to_vec();
        for _ in 0..rng.usize(1..5) {
            let (at, from) = (rng.usize(..=bytes.len()), rng.usize(..marks.len()));
            let added = &marks[from..marks.len().min(from + rng.usize(..4))];
            bytes.splice(at..bytes.len().min(at + rng.usize(..4)), added.iter().copied());
        }
        bytes.truncate(rng.usize(..bytes.len() * 4));
        assert!(read_with("log", &bytes, &options).len() <= bytes.len().max(1));
    }
}

#[test]
fn logs_can_be_judged_on_every_worker_at_once() {
    let spec = r"\begin{schema}{Next} n?, m! : \nat \where m! = n? + 1 \end{schema}";
    let model = zoracle::Model::from_text(spec, &Default::default()).unwrap();
    let passed = rayon::broadcast(|_| zoracle::check(&model, [r#"{"n?":1,"m!":2}"#]).unwrap()[0].passed());
    assert!(passed.into_iter().all(|passed| passed));
}
