//! Damages real specs at random: whatever comes of it must be read, and its errors drawn, without a panic.

use std::fs;
use std::path::Path;

use crate::diagnostic::Diagnostics;
use crate::source::Sources;
use crate::syntax::{parse_term, parse_text};

const SPLINTERS: &str = r#"\ \\ { } \{ \} ( ) [ ] | @ : , ,, ; . _ \_ ^ % ' " ` & # é ∀ ┌ └ ╷ ─ │ ├ ═ ↘ ↗ ↙ ⟪ ⊢ == := ::= - *
    \mu \IF \THEN \ELSE \where \limg \rimg \theta \hide \inrel \Delta \defs \function \SECTION \parents id seq
    \newcommand \def \let \mathit \mathbb \begin{zed} \end{zed} \begin{schema} \begin{theorem} \verb %%inrel ```z"#;

const UNICODE: &str = "─ section s └\n─ function 3 leftassoc (_ f ,, g _)\n[A]\nT ::= a | b⟪T⟫ └\n\
                       ┌═ S[X]\n a : ℙ↘1↖ X\n|\n ∀ x : a • x f 1, 2 g r↗2↙⦇{x}⦈ = \"ok\"\n└\n";

/// `ZORACLE_MUTATIONS` sets the number of rounds, for a longer run.
#[test]
fn damaged_specs_never_panic() {
    let examples = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpora/examples")).unwrap();
    let paths =
        examples.map(|entry| entry.unwrap().path()).filter(|path| path.extension() == Some("tex".as_ref()));
    let mut specs: Vec<String> = paths.map(|path| fs::read_to_string(path).unwrap()).collect();
    specs.sort();
    specs.extend([UNICODE; 3].map(str::to_owned));
    let rounds = std::env::var("ZORACLE_MUTATIONS").map_or(500, |rounds| rounds.parse().unwrap());
    for seed in 0..rounds {
        let mut random = fastrand::Rng::with_seed(seed);
        let text = damage(&specs[random.usize(..specs.len())], &mut random);
        let name = ["spec.tex", "spec.md", "spec.utf8"][random.usize(..3)];
        let line = random.choice(text.lines().collect::<Vec<_>>()).unwrap_or_default();
        assert!(
            std::panic::catch_unwind(|| read_and_draw(name, &text, line)).is_ok(),
            "seed {seed}:\n{text}"
        );
    }
}

fn damage(spec: &str, random: &mut fastrand::Rng) -> String {
    let splinters: Vec<&str> = SPLINTERS.split_whitespace().chain(["\n", "\r\n", " ", "\n%% "]).collect();
    let mut text: Vec<char> = spec.chars().collect();
    for _ in 0..random.usize(1..20) {
        let start = random.usize(..=text.len());
        let end = text.len().min(start + random.usize(..6));
        let inserted: String =
            (0..random.usize(..4)).filter_map(|_| random.choice(&splinters).copied()).collect();
        text.splice(start..end, inserted.chars());
    }
    text.into_iter().collect()
}

fn read_and_draw(name: &str, text: &str, term: &str) {
    let mut sources = Sources::default();
    let mut document = parse_text(&mut sources, name, text);
    document.errors.extend(parse_term(&mut sources, &document.notation, term).err().into_iter().flatten());
    assert!(document.errors.iter().all(|error| sources.place(error.span()).is_some()));
    assert_eq!(
        document.errors.is_empty(),
        Diagnostics { sources, list: document.errors }.to_string().is_empty()
    );
}
