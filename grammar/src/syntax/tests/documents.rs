//! Paragraphs, and the documents and files that hold them.

use std::fs;

use super::{check, latex, read, summary, zed};
use crate::source::Sources;
use crate::syntax::parse_file;

#[test]
fn reads_every_kind_of_paragraph() {
    check(
        zed,
        &[
            (r"[A, B] \also P[X] == X \also S \defs [a: A]", "[A,B] ¶ P[X] == X ¶ S == [a: A]"),
            (r"T & ::= & a \\ & | & b \ldata T \rdata", "T ::= a | b⟪T⟫"),
            (r"T ::= a \langle\!\langle U \rangle\!\rangle \& U ::= b << T >>", "T ::= a⟪U⟫ & U ::= b⟪T⟫"),
            (r"Obligation \vdash? p", "⊢ p"),
            (r"BOOL ::= true | false", "BOOL ::= true | false"),
            (r"[X] \vdash? p \\ q \\ A == B", "[X]⊢ (Lines p q) ¶ A == B"),
            (r"S; x: A \vdash p", "S ¶ ⊢ (Forall [x: A] p)"),
        ],
    );
    check(
        latex,
        &[
            (r"\begin{schema}{S}[X] a: X \\ T \where p \\ q \end{schema}", "S[X] == [a: X; T | (Lines p q)]"),
            ("\\begin{schema}{S[X]} a: X\n b: X \\ST p \\end{schema}", "S[X] == [a: X; b: X | p]"),
            (r"\begin{genschema}{S}{X,Y} a: X \end{genschema}", "S[X,Y] == [a: X]"),
            (
                r"\begin{gendef}[X] f: X \end{gendef} \begin{axdef} \where p \end{axdef}",
                "axdef[X] [f: X] ¶ axdef [ | p]",
            ),
            (r"\begin{theorem}{name} \vdash? p \end{theorem}", "⊢ p"),
            (
                r"\begin{zsection} \SECTION a\_b \parents standard\_toolkit \end{zsection}",
                "section a_b(standard_toolkit)",
            ),
        ],
    );
}

#[test]
fn a_spec_declares_its_own_operators() {
    check(
        zed,
        &[
            (r"\function 45 \rightassoc (\_ op \_) \\ a * b op c op d", "(_*_ a (_op_ b (_op_ c d)))"),
            (
                r"\relation (\_ \between \_ \und \_) \\ a \between b \und c + 1",
                "(_between_und_ a b (_+_ c 1))",
            ),
            (r"\function (sum \listarg mus) \\ sum 1, 2 mus", "(sum,,mus (List 1 2))"),
            (r"\opt X == \power X \\ \opt A", "opt _[X] == (ℙ_ X) ¶ (opt_ A)"),
        ],
    );
    check(
        latex,
        &[
            ("%%inop ++ \\op 4\n\\begin{zed} a + b ++ c \\op' d \\end{zed}", "(_+_ a (_op'_ (_++_ b c) d))"),
            ("%%prerel odd\n%%postop \\sq\n\\begin{zed} odd x \\sq + 1 \\end{zed}", "(odd_ (_+_ (_sq x) 1))"),
            ("%%ingen \\arr\n\\begin{zed} X \\arr Y == arr \\end{zed}", "_ arr _[X,Y] == arr"),
            ("%%Zword \\all {\\oplus}/\n\\begin{zed} \\all a\\$b \\end{zed}", "(Apply all a$b)"),
            ("%%Zinchar \\join U+222A\n\\begin{zed} a \\join b \\end{zed}", "(_∪_ a b)"),
            (r"\syndef{\near}{inrel}{} \begin{zed} a \near b \end{zed}", "(_near_ a b)"),
            (
                r"\begin{axdef} \_ near \_: A \rel A \where a near b \end{axdef}",
                "axdef [_ near _: (_↔_ A A) | (_near_ a b)]",
            ),
        ],
    );
}

#[test]
fn macros_expand_unless_they_only_draw_a_name() {
    check(
        latex,
        &[
            (
                r"\newcommand{\both}[2][a]{#1 \land #2} \begin{zed} \both{b} \\ \both[c]d \end{zed}",
                "(And a b) ¶ (And c d)",
            ),
            (r"\def\st{\mathit{state}} \let\u\cup \begin{zed} \st' \u b \end{zed}", "(_∪_ state' b)"),
            (r"\renewcommand{\pfun}{\rightarrow} \begin{zed} A \pfun B \end{zed}", "(_⇸_ A B)"),
            (r"\def\Nil{nil} \begin{zed} \Nil[X] == a \\ \Nil \end{zed}", "Nil[X] == a ¶ Nil"),
            (r"\def\gone{\mbox{not found}} \begin{zed} R ::= ok | \gone \end{zed}", "R ::= ok | gone"),
            (r"\newcommand{\comment}[1]{\emph{#1}} \begin{zed} p \comment{see it} \end{zed}", "p"),
        ],
    );
}

#[test]
fn passes_over_what_is_not_the_spec() {
    let nothing = [
        r"% \begin{zed} [A] \end{zed}",
        r"\begin{verbatim} \begin{zed} [A] \end{zed} \end{verbatim} \verb|\begin{zed}|",
        r"\iffalse \ifx ab \fi \begin{zed} [A] \end{zed} \fi",
        r"\newenvironment{mine}{\begin{zed}}{\end{zed}}",
        r"\end{document} \begin{zed} [A] \end{zed}",
        "%%unchecked\n\\begin{zed} \\ldots \\end{zed}",
        r"\begin{theorem} Clearly $p \vdash q$. \end{theorem}",
        r"\begin{theorem}{rule r} x \in A \end{theorem} \begin{zproof} prove; \end{zproof}",
        "\\input{fonts} \\begin{document}\n┌──┐\n└──┘",
    ];
    check(latex, &nothing.map(|text| (text, "")));
    check(
        latex,
        &[
            ("%%\\begin{zed}\n%% [A]\n%%\\end{zed}", "[A]"),
            ("\\begin{zed}\n%% [A] \\\\\n%% all of the sets\n [B] \\end{zed}", "[A] ¶ [B]"),
            ("\\begin{zed}\n%% TODO: why?\n [B] \\end{zed}", "[B]"),
            (
                "\\begin[disabled]{axdef} a: A \\where\n<<rule r>> p \\\\ \\Label{rule s} q \\end{axdef}",
                "axdef [a: A | (Lines p q)]",
            ),
        ],
    );
}

#[test]
fn reads_unicode() {
    check(
        |text| read("spec.utf8", text),
        &[
            (
                "prose\n─ section s parents prelude └ ─ [A]\nT ::= a\n | b └",
                "section s(prelude) ¶ [A] ¶ T ::= a | b",
            ),
            (
                "┌ S\n a : ℙ↘1↖ A\n ΔT ′\n|\n a′ = a ∪\n b\n -1 < c\n└",
                "S == [a: (ℙ₁_ A); (' ΔT) | (Lines (= a' (_∪_ a b)) (_<_ (-_ 1) c))]",
            ),
            (
                "┌═ S[X]\n a : X\n└\n╷═ [X]\n b : X\n└\n╷ c : A └",
                "S[X] == [a: X] ¶ axdef[X] [b: X] ¶ axdef [c: A]",
            ),
            (
                "┌─ S ────\n│ seq : seq ℕ -- a note\n├────\n│ #seq − 1 > 0\n└────",
                "S == [seq: (seq_ ℕ) | (_>_ (_-_ (Apply # seq) 1) 0)]",
            ),
            ("┌─ S ──\n│ a : A\n│──────\n│ p\n└──", "S == [a: A | p]"),
            ("Sets:\n[A]\nS ≙ T ∧\n  U\n\n│ n : ℕ\n├──\n│ p\n", "[A] ¶ S == (And T U) ¶ axdef [n: ℕ | p]"),
        ],
    );
}

#[test]
fn reads_markdown() {
    check(
        |text| read("spec.md", text),
        &[
            ("5% of `\\begin{zed}` \\begin{zed} [A] \\end{zed} <!-- \\begin{zed} [B] \\end{zed} -->", "[A]"),
            ("```z\n[A]\n```\n```z\n\\begin{zed}\n[B]\n\\end{zed}\n```\n┌─ S ──\n│ a : A\n└──", "[A] ¶ [B]"),
            ("```latex\n\\begin{zed} [A] \\end{zed}\n```", "[A]"),
            ("x == y\n```z\n[A]\n┌─ S ──\n│ a : A\n└──\n```\n```c\nx == 1\n```", "[A] ¶ S == [a: A]"),
        ],
    );
}

/// Reads the first of some files.
fn files(files: &[(&str, &[u8])]) -> String {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    let mut sources = Sources::default();
    let document = parse_file(&mut sources, &folder.path().join(files[0].0));
    let prefix = format!("{}{}", folder.path().display(), std::path::MAIN_SEPARATOR);
    summary(&document, &sources).replace(&prefix, "")
}

#[test]
fn reads_files_as_they_are_saved() {
    let units = || "\u{FEFF}─ [A] └".encode_utf16();
    assert_eq!(files(&[("a.utf16", &units().flat_map(u16::to_be_bytes).collect::<Vec<_>>())]), "[A]");
    assert_eq!(files(&[("a.utf16", &units().flat_map(u16::to_le_bytes).collect::<Vec<_>>())]), "[A]");
    assert_eq!(
        files(&[("a.tex", b"\xEF\xBB\xBF%%inrel r\r\ncaf\xE9\\begin{zed} a r b %c\r\n\\end{zed}")]),
        "(_r_ a b)"
    );
    assert_eq!(files(&[("a.tex", b"% comment\r\\begin{zed} [A] \\end{zed}\r")]), "[A]");
    assert_eq!(files(&[("a.pdf", b"%PDF\0")]), "0: a.pdf is not a text file");
    assert!(files(&[("a.tex", b"\\begin{zed} caf\xE9 \\end{zed}")]).ends_with("save the file as UTF-8"));
}

#[test]
fn follows_inclusions_and_parents() {
    let (given, other) = (br"\begin{zed} [A] \end{zed}", br"\input{c.tex} \begin{zed} [B] \end{zed}");
    assert_eq!(
        files(&[("a.tex", br"\include{in/b} \input in/c"), ("in/b.tex", other), ("in/c.tex", given)]),
        "[A] ¶ [B]"
    );
    assert_eq!(files(&[("a.tex", br"\input{b}"), ("b.tex", br"\input{a}")]), "1: a.tex includes itself");
    assert_eq!(files(&[("a.tex", other)]), "1: cannot find the included file `c.tex`");
    let child = br"\begin{zsection} \SECTION a \parents b \end{zsection}";
    assert_eq!(files(&[("a.tex", child), ("b.zed", given)]), "[A] ¶ section a(b)");
    assert_eq!(files(&[("a.tex", child)]), "1: cannot find the section `b`");
}

#[test]
fn a_missing_file_is_an_error() {
    let document = parse_file(&mut Sources::default(), "no/such/spec.tex".as_ref());
    assert!(document.errors[0].message.starts_with("cannot read no/such/spec.tex: "));
}
