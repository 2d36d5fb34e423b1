//! Adapters as `scaffold` writes them, and once they are filled in.

use std::process::Command;

use crate::common::{Scratch, corpus};

/// Names that are keywords, that clash once they are made plain, or that are not ASCII.
const AWKWARD: &str = r"\begin{zed} [KEY] \also TREE ::= leaf | node \ldata TREE \cross \nat \rdata \end{zed}
    \begin{schema}{S} n : \nat \end{schema}
    \begin{schema}{Init} S' \\ start? : \nat \where n' = start? \end{schema}
    \begin{schema}{Return} \Delta S \\ class?, self?, \alpha?, m! : \nat \where n' = \alpha? \\ m! = n \end{schema}
    \begin{schema}{RETURN} \Xi S \\ f? : KEY \pfun \seq \nat \\ t? : TREE \\ r? : \nat \rel KEY \end{schema}";

fn scaffold(language: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("spec.tex", AWKWARD).run(&["scaffold", "spec.tex", "--lang", language]).exits(0);
    scratch
}

fn fill(scratch: &Scratch, file: &str, gaps: &[(&str, &str)]) {
    let text = gaps.iter().fold(scratch.read(file), |text, (gap, code)| {
        assert!(text.contains(gap), "`{gap}` is not in:\n{text}");
        text.replacen(gap, code, 1)
    });
    scratch.write(file, text);
}

#[test]
fn a_python_adapter_fails_until_it_is_filled_in_and_is_then_kept() {
    let (scratch, file) = (scaffold("python"), "adapter/adapter.py");
    let run = || scratch.run(&["run", "spec.tex", "--max-steps", "200", "--", "python3", file]);
    run().exits(1).says("NotImplementedError");
    let gaps = [
        ("a new adapter.\"\"\"", "\"\"\"; self.n = start"),
        (
            "raise NotImplementedError(\"Return\")",
            "m, self.n = self.n, u3b1; print('noise'); return {'m!': m}",
        ),
        ("raise NotImplementedError(\"RETURN\")", "return {}"),
    ];
    fill(&scratch, file, &gaps);
    scratch.run(&["scaffold", "spec.tex", "--lang", "python"]).exits(2).says("exists already");
    run().exits(0);
    assert!(scratch.read("adapter/test_adapter.py").contains("SPEC = HERE / \"../spec.tex\""));
}

#[test]
fn a_java_adapter_passes_once_it_is_filled_in() {
    let (scratch, file) = (scaffold("java"), "adapter/Adapter.java");
    let gaps = [
        ("Adapter(long start) throws Exception {", "long n; Adapter(long start) { n = start;"),
        (
            "throw new UnsupportedOperationException(\"Return\");",
            "long m = n; n = u3b1; return Map.of(\"m!\", m);",
        ),
        ("throw new UnsupportedOperationException(\"RETURN\");", "return Map.of();"),
    ];
    fill(&scratch, file, &gaps);
    assert!(scratch.read(file).is_ascii());
    if Command::new("javac").arg("-version").output().is_ok_and(|done| done.status.success()) {
        scratch
            .run(&["run", "spec.tex", "--max-steps", "200", "--timeout", "60", "--", "java", file])
            .exits(0);
    }
}

#[test]
fn a_rust_adapter_has_safe_names_and_fitting_types() {
    let text = scaffold("rust").read("adapter/src/main.rs");
    assert!(text.contains("fn return_(&mut self, class: i64, self_: i64, u3b1: i64) -> Value {"), "{text}");
    let types = "f: std::collections::BTreeMap<String, Vec<i64>>, t: Value, r: Vec<(i64, String)>";
    assert!(text.contains(&format!("fn return__(&mut self, {types})")), "{text}");
}

#[test]
fn the_adapter_can_be_printed() {
    let scratch = Scratch::new();
    let ran = scratch.run(&["scaffold", &corpus("real/table.tex"), "--lang", "python", "-o", "-"]);
    ran.exits(0).says("def insert(self, code: str, price: int) -> Row:");
    assert!(!scratch.path("-").exists());
}
