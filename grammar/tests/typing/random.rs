//! Random well-typed Z, from a seed.

use zoracle_grammar::core::{Binder, Kind, Op, Substitution, Term, Var};

/// Each sort's letter and its forms, the plain ones first. `$` and a letter stand for a phrase of that sort.
const FORMS: &[(char, usize, &[&str])] = &[
    (
        'i',
        4,
        &[
            "x",
            "y",
            "1",
            "p.x",
            "($i + $i)",
            "($i - $i)",
            "($i * $i)",
            r"($i \div $i)",
            "(- $i)",
            r"(\# $s)",
            "(f~a)",
            "(max~$s)",
            "($q~$i)",
            r"(\IF $p \THEN $i \ELSE $i)",
            r"(\mu x : $s | $p)",
            r"(\LET y == $i @ $i)",
            r"(b \bcount $i)",
            r"($r~$i)",
        ],
    ),
    (
        's',
        3,
        &[
            "s",
            "Small",
            r"\nat",
            r"\{ $i, $i \}",
            r"($i \upto $i)",
            r"($s \cup $s)",
            r"($s \cap $s)",
            r"($s \setminus $s)",
            r"(\dom $r)",
            r"($r \limg $s \rimg)",
            r"\{ x : $s | $p @ $i \}",
            r"\{ y : $s | $p \}",
        ],
    ),
    (
        'r',
        1,
        &[
            "r",
            "$q",
            r"\{ $i \mapsto $i \}",
            r"($r \oplus $r)",
            r"($s \dres $r)",
            r"($r \nrres $s)",
            r"($r \inv)",
            r"($r \comp $r)",
            r"($s \cross $s)",
            r"(\lambda x : $s @ $i)",
            r"(\id $s)",
        ],
    ),
    ('q', 1, &["q", r"\langle $i \rangle", r"($q \cat $q)", "(tail~$q)", r"($q \filter $s)"]),
    (
        'p',
        3,
        &[
            "true",
            "c = red",
            "x < y",
            r"$i \in $s",
            "$i = $i",
            r"$i < $i \leq $i",
            r"$s \subseteq $s",
            r"$r \in $s \pfun $s",
            r"\lnot $p",
            r"($p \land $p)",
            r"$p \lor $p",
            r"$p \implies $p",
            r"($p \iff $p)",
            r"(\forall x : $s | $p @ $p)",
            r"(\exists x, y : $s @ $p)",
            r"(\exists_1 y : $s @ $p)",
            "c = mixed~$i",
            r"\theta Point' = p",
        ],
    ),
    (
        'S',
        3,
        &[
            "Point",
            r"\Xi Point",
            "Point'",
            r"[ Scope | $p \\ $p ]",
            r"$S \land $S",
            r"$S \lor $S",
            r"\lnot $S",
            r"($S \implies $S)",
            r"$S \semi $S",
            r"($S \pipe $S)",
            r"(\pre $S)",
            r"((($S) \land Point) \hide (x))",
            r"(($S) \land Point)[z/y]",
            r"(\exists x : Small @ $S)",
            r"($S \project $S)",
        ],
    ),
];

pub struct Generator(fastrand::Rng);

impl Generator {
    pub fn new(seed: u64) -> Generator {
        Generator(fastrand::Rng::with_seed(seed))
    }

    pub fn predicate(&mut self, depth: usize) -> String {
        self.phrase('p', depth)
    }

    pub fn paragraphs(&mut self) -> String {
        format!(r"Old \defs {} \\ New == {}", self.phrase('S', 4), self.phrase('S', 4))
    }

    fn phrase(&mut self, sort: char, depth: usize) -> String {
        let &(_, plain, forms) = FORMS.iter().find(|row| row.0 == sort).unwrap();
        let mut pieces = forms[self.0.usize(..if depth == 0 { plain } else { forms.len() })].split('$');
        let start = pieces.next().unwrap().to_owned();
        pieces.fold(start, |text, piece| {
            text + &self.phrase(piece.as_bytes()[0].into(), depth - 1) + &piece[1..]
        })
    }
}

/// A term without what printing may change: the names of bound variables and the nesting of conjunctions.
pub fn normal(term: &Term) -> Term {
    normal_below(term, 0)
}

fn normal_below(term: &Term, bound: usize) -> Term {
    match term.kind() {
        Kind::Op(Op::And, _) => {
            Term::and(term.conjuncts().iter().map(|conjunct| normal_below(conjunct, bound)))
        }
        Kind::Bind(binder, scope) => {
            let numbered = scope
                .vars
                .iter()
                .zip(bound..)
                .map(|(var, number)| Var::local(format!("#{number}"), var.ty.clone()));
            let vars: Vec<Var> = numbered.collect();
            let renaming: Substitution = scope.vars.iter().cloned().zip(vars.iter().map(Term::var)).collect();
            let inner = |part: &Term| normal_below(&part.substitute(&renaming), bound + vars.len());
            let (guard, body) = (inner(&scope.guard), inner(&scope.body));
            match binder {
                Binder::Exists => {
                    let conjuncts = Term::and([guard, body]).conjuncts();
                    Term::bind(*binder, vars, Term::bool(true), Term::and(conjuncts))
                }
                _ => Term::bind(*binder, vars, guard, body),
            }
        }
        _ => term.map_children(|child| normal_below(child, bound)),
    }
}
