//! Names, operators, line breaks and the other forms within a paragraph.

use super::{check, outline, zed};
use crate::source::Sources;
use crate::syntax::{parse_term, parse_text};

#[test]
fn names_are_free_of_markup() {
    check(
        zed,
        &[
            (r"max\_size = max_size", "(= max_size max_size)"),
            (r"(x_1, x_{12}', x\_1, x_{max}, x_12, x^\prime)", "(Tuple x₁ x₁₂' x_1 x_max x_12 x')"),
            (r"(\Delta S, \Xi~S, \Delta\mathit{S}, \Phi Op, \rho~x)", "(Tuple ΔS ΞS ΔS ΦOp (Apply ρ x))"),
            (r"\mathit{in\_use}? = \mbox{\sf on}", "(= in_use? on)"),
            (r"(x'_{old}, \finset _1{} X)", "(Tuple x_old' (𝔽₁_ X))"),
            (r"Op\_ SP\_ 12", "Op_SP_12"),
            (r"(\nat_1, \mathbb{N}_{1}, \power_1 X, \finset\!_1 X)", "(Tuple ℕ₁ ℕ₁ (ℙ₁_ X) (𝔽₁_ X))"),
            (r"p!= q \land p != q", "(And (= p! q) (_≠_ p q))"),
            (r#"(``not\_ok'', "50\%", \text{"a b"})"#, r#"(Tuple "not_ok" "50%" "a b")"#),
        ],
    );
}

#[test]
fn plain_words_are_operators_only_where_they_must_be() {
    check(
        zed,
        &[
            (
                r"[id: \id X; prefix: seq X | id~x \prefix prefix]",
                "[id: (id_ X); prefix: (seq_ X) | (_prefix_ (Apply id x) prefix)]",
            ),
            (r"a mod 2 = c.id", "(= (_mod_ a 2) (.id c))"),
            (r"pre = 1 \\ pre~x", "(= pre 1) ¶ (Apply pre x)"),
            (r"x = \textbf{if}~p~\textbf{then}~1~\textbf{else}~-1", "(= x (If p 1 (-_ 1)))"),
        ],
    );
}

#[test]
fn operators_bind_as_in_the_manuals() {
    check(
        zed,
        &[
            (r"a + b * c - d \upto e", "(_.._ (_-_ (_+_ a (_*_ b c)) d) e)"),
            (r"-a \div b - -c", "(_-_ (_div_ (-_ a) b) (-_ c))"),
            (r"\power A \cross B \cross C \fun D \pfun E", "(_→_ (Product (ℙ_ A) B C) (_⇸_ D E))"),
            (
                r"\lnot a = b \land p \lor q \implies r \implies s \iff t",
                "(Iff (Implies (Or (And (Not (= a b)) p) q) (Implies r s)) t)",
            ),
            (r"0 \leq i < n", "(And (_≤_ 0 i) (_<_ i n))"),
            (r"f~x~y.z", "(Apply (Apply f x) (.z y))"),
            (r"\# f(x) + \bigcup \ran f", "(_+_ (Apply # (Apply f x)) (Apply ⋃ (Apply ran f)))"),
            (r"\dom r\inv \limg s \rimg", "(Apply dom (_⦇_⦈ (_∼ r) s))"),
            (r"f~x \limg s \rimg", "(_⦇_⦈ (Apply f x) s)"),
            (r"(r^{n}, r^+, r^{*}, r\star, r^{-1})", "(Tuple (_↗_↙ r n) (_⁺ r) (_* r) (_* r) (_∼ r))"),
            (r"r (\!| 1 ‥ n |\!) \not\subseteq s ^\frown t", "(_⊈_ (_⦇_⦈ r (_.._ 1 n)) (_⁀_ s t))"),
            (r"a \inrel{R} b", "(Member (Tuple a b) R)"),
            (r"((\_ + \_), (-), (\# \_)[X], (\_ \limg \_ \rimg))", "(Tuple _+_ -_ (# X) _⦇_⦈)"),
            (r"a \uni b \subs c \wedge x \not\in d", "(And (_⊆_ (_∪_ a b) c) (_∉_ x d))"),
        ],
    );
}

#[test]
fn binders_reach_as_far_as_their_kind_allows() {
    check(
        zed,
        &[
            (r"p \land \forall x, y: A; S | q @ r \lor s", "(And p (Forall [x,y: A; S | q] (Or r s)))"),
            (r"\exists_1 x: A, y: B \bullet p", "(ExistsOne [x: A; y: B] p)"),
            (r"f = \lambda x: A @ x + 1 \land p", "(And (= f (Lambda [x: A] (_+_ x 1))) p)"),
            (r"x = \IF p \THEN 1 \ELSE 2 \land q", "(And (= x (If p 1 2)) q)"),
            (r"\IF p \THEN x = 1 \ELSE x = 2 \land q", "(If p (= x 1) (And (= x 2) q))"),
            (r"\LET a == 1 @ a = b \land p", "(Let [a == 1] (And (= a b) p))"),
            (r"\forall x \in s @ p", "(Forall [x: s] p)"),
            (r"\exists x, y \in s, z \in t @ x \in u", "(Exists [x,y: s; z: t] (Member x u))"),
            (r"\{x \in s \mid x \in t\}", "(Comprehension [x: s | (Member x t)])"),
            (r"\{\IF x \in s \THEN 1 \ELSE 2\}", "(Set (If (Member x s) 1 2))"),
            (r"\nexists x: A @ p", "(Not (Exists [x: A] p))"),
            (r"(\mu x: A | p)", "(Mu [x: A | p])"),
        ],
    );
}

#[test]
fn brackets_are_told_apart() {
    check(
        zed,
        &[
            (
                r"(\{\}, \{a\}, \{a, b\}, \langle \rangle, \lbag a \rbag)",
                "(Tuple Set (Set a) (Set a b) Sequence (Bag a))",
            ),
            (r"\{a, b: A\} = \{S | p @ e\}", "(= (Comprehension [a,b: A]) (Comprehension [S | p] e))"),
            (r"f[A, B] = f[a: A]", "(= (f A B) (Apply f [a: A]))"),
            (r"\theta S[X]~'.x = t.1.2", "(= (.x (Theta (' (S X)))) (.2 (.1 t)))"),
            (r"\theta S[a := 1]", "(Let [a == 1] (Theta S))"),
            (r"S[a/b, c/d] \land S[a := 1]", "(And (a/b,c/d S) (Exists [a == 1] S))"),
            (
                r"\lblot a == 1, b == 2 \rblot \in \lblot a: A; b: B \rblot",
                "(Member (Binding 1 2) [a: A; b: B])",
            ),
        ],
    );
}

#[test]
fn a_line_break_separates_unless_it_is_beside_an_infix_symbol() {
    check(
        zed,
        &[
            (r"\\ a = \\ b \\[2pt] \t1 + c \\ \also p \\", "(= a (_+_ b c)) ¶ p"),
            (r"\forall x: A \\ y: B @ \\ p \\ q", "(Forall [x: A; y: B] p) ¶ q"),
            (r"(p \\ q; r)", "(Lines p q r)"),
            (r"A == B, \\ C == D.", "A == B ¶ C == D"),
            ("[A]\n[B]\nC ::= c\nD == E", "[A] ¶ [B] ¶ C ::= c ¶ D == E"),
            (r"\begin{array}{ll} a & = b \quad \mbox{(by definition)} \end{array}", "(= a b)"),
        ],
    );
}

#[test]
fn schema_operators_rank_by_the_sign_of_the_definition() {
    check(
        zed,
        &[
            (r"M \defs A \land B \semi C", "M == (Compose (And A B) C)"),
            (r"M == A \land B \semi C", "M == (And A (Compose B C))"),
            (r"M \defs \lnot A \hide (x) \pipe B \comp C", "M == (Pipe (Hide:x (Not A)) (Compose B C))"),
            (r"M == \lnot A \hide (x) \pipe B \semi C", "M == (Not (Compose (Pipe (Hide:x A) B) C))"),
            (r"M \defs \pre A \lor B \project C", "M == (Project (Or (Pre A) B) C)"),
        ],
    );
}

#[test]
fn notes_where_the_dialects_differ() {
    let sensitive = |body: &str| {
        let mut sources = Sources::default();
        let document =
            parse_text(&mut sources, "spec.tex", &format!(r"\begin{{zed}}M \defs {body}\end{{zed}}"));
        document.dialect_sensitive.iter().filter_map(|&span| sources.text(span)).collect()
    };
    check(
        sensitive,
        &[
            (r"D \lor (A \land B \semi C)", r"A \land B \semi C"),
            (r"A \land B \hide (x)", r"A \land B \hide (x)"),
            (r"A \semi B \pipe C", r"A \semi B \pipe C"),
            (r"(A \land B) \semi C \semi D", ""),
            (r"A \hide (x) \land B", ""),
        ],
    );
}

#[test]
fn a_typed_term_may_be_in_any_markup() {
    let typed = |text: &str| {
        let mut sources = Sources::default();
        let spec =
            r"\newcommand{\limit}{10} \begin{zed} \function 30 \leftassoc (\_ ++ \_) \\ [a\_1] \end{zed}";
        let notation = parse_text(&mut sources, "spec.tex", spec).notation;
        parse_term(&mut sources, &notation, text)
            .map_or_else(|errors| errors[0].message.clone(), |term| outline(&term))
    };
    check(
        typed,
        &[
            ("x? >= 3", "(_≥_ x? 3)"),
            (r"x? \geq \limit", "(_≥_ x? 10)"),
            ("x′ ∈ {1} ∪ dom f", "(Member x' (_∪_ (Set 1) (Apply dom f)))"),
            (r"\{1\} \cup f~x", "(_∪_ (Set 1) (Apply f x))"),
            (
                r"a == 1 && not b in s \ t => c /= 2",
                "(Implies (And (= a 1) (Not (Member b (_∖_ s t)))) (_≠_ c 2))",
            ),
            ("a_1 ++ b_1", "(_++_ a_1 b₁)"),
            ("x +", "expected an expression or a predicate after `+`"),
            (" ", "the term is empty"),
        ],
    );
}
