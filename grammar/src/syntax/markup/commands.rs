//! What each LaTeX command stands for. A row has the Unicode spelling, then the commands for it.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug)]
pub enum Command {
    /// Spells this symbol or word.
    Spells(&'static str),
    /// Spells a letter of a name.
    Letter(&'static str),
    /// Only lays the text out.
    Space,
    /// Changes the look of its argument, or of what follows.
    Font,
    /// Sets its argument as text, which is a name, a string or an aside.
    Text,
    /// Has an argument that is no Z.
    Remark,
}

/// The commands of fuzz and of the ISO standard. A document that defines one only says how to draw it.
const STANDARD: &str = r"
    { { ¦ } } ¦ # # ¦ & & ¦ | where ST mid ¦ • spot ¦ ≙ defs ¦ ⊢ vdash ¦ ⟪ ldata ¦ ⟫ rdata
    ∀ forall ¦ ∃ exists ¦ λ lambda ¦ μ mu ¦ θ theta ¦ let LET ¦ if IF ¦ then THEN ¦ else ELSE ¦ pre pre
    ¬ lnot ¦ ∧ land ¦ ∨ lor ¦ ⇒ implies ¦ ⇔ iff ¦ ⨟ semi ¦ ≫ pipe ¦ ⧹ hide ¦ ⨡ project
    ⟨ langle ¦ ⟩ rangle ¦ ⟦ lbag ¦ ⟧ rbag ¦ ⦉ lblot ¦ ⦊ rblot ¦ ⦇ limg ¦ ⦈ rimg ¦ ↗ bsup ¦ ↙ esup
    section SECTION ¦ parents parents ¦ _ varg ¦ ,, listarg
    ℕ nat ¦ ℤ num ¦ 𝔸 arithmos ¦ ∅ emptyset empty ¦ ℙ power ¦ 𝔽 finset ¦ × cross ¦ ∈ in ¦ ∉ notin ¦ ≠ neq
    ⊆ subseteq ¦ ⊂ subset ¦ ∪ cup ¦ ∩ cap ¦ ∖ setminus ¦ ⊖ symdiff ¦ ⋃ bigcup ¦ ⋂ bigcap
    ↔ rel ¦ ↦ mapsto ¦ dom dom ¦ ran ran ¦ id id ¦ ⨾ comp ¦ ∘ circ ¦ ⊕ oplus ¦ ∼ inv ¦ ⁺ plus ¦ ⋆ star
    ◁ dres ¦ ▷ rres ¦ ⩤ ndres ¦ ⩥ nrres
    → fun ¦ ⇸ pfun ¦ ↣ inj ¦ ⤔ pinj ¦ ↠ surj ¦ ⤀ psurj ¦ ⤖ bij ¦ ⇻ ffun ¦ ⤕ finj
    ≤ leq ¦ ≥ geq ¦ .. upto ¦ div div ¦ mod mod ¦ ¯ negate
    seq seq ¦ iseq iseq ¦ ⁀ cat ¦ ⁀/ dcat ¦ ↿ extract ¦ ↾ filter ¦ prefix prefix ¦ suffix suffix
    infix infix inseq ¦ disjoint disjoint ¦ partition partition
    bag bag ¦ ♯ bcount ¦ ⊗ otimes ¦ ⋿ inbag ¦ ⊑ subbageq ¦ ⊎ uplus ¦ ⩁ uminus
";

/// The commands of oz, zed-csp and plain LaTeX. A document may give one another meaning.
const SYNONYMS: &str = r"
    { lbrace ¦ } rbrace ¦ [ lbrack lsch ¦ ] rbrack rsch ¦ | bbar cbar zbar vert ¦ : colon ¦ ' prime
    • bullet dot cdot @ ¦ ≙ sdef triangleq defeq hateq ¦ ::= ddef Coloneqq ¦ == bind ¦ ⊢ shows thrm
    ⟪ lang llangle ¦ ⟫ rang rrangle ¦ ⟨ lseq ¦ ⟩ rseq ¦ ⟦ llbracket ¦ ⟧ rrbracket ¦ ⦉ lbind ¦ ⦊ rbind
    ⦇ llparenthesis ¦ ⦈ rrparenthesis ¦ ∀ all zall ¦ ∃ exi zexi ¦ ¬∃ nexists ¦ ∃₁ exione ¦ ¬ neg znot
    ∧ wedge zand ¦ ∨ vee zor ¦ ⇒ imp zimp Rightarrow Longrightarrow ¦ ⇔ zeq Leftrightarrow Longleftrightarrow
    ⨟ zcmp fatsemi ¦ ≫ zpipe gg ¦ ⧹ zhide ¦ ⨡ zproject ¦ let Let ¦ if If ¦ then Then ¦ else Else
    ℕ₁ natone ¦ ℤ integer ¦ 𝔹 bool boolean ¦ ∅ varnothing ¦ ⟨⟩ emptyseq ¦ ⟦⟧ emptybag
    ℙ pset ¦ ℙ₁ psetone ¦ 𝔽 fset ¦ 𝔽₁ fsetone ¦ seq₁ seqone ¦ × times prod ¦ ∈ mem ¦ ∉ nem nmem ¦ ≠ ne
    ⊆ subs ¦ ⊈ nsubseteq ¦ ⊂ psubs subsetneq ¦ ⊇ supseteq sups ¦ ⊃ supset psups ¦ ∪ uni union ¦ ∩ int inter
    ∖ backslash smallsetminus ¦ ⋃ dunion duni ¦ ⋂ dinter dint ¦ ↔ leftrightarrow ¦ ↦ map ¦ ⨾ fcmp ¦ ∘ cmp
    ⊕ fovr ¦ ∼ sim ¦ ⁺ tcl ¦ ⋆ rtcl ¦ ◁ lhd triangleleft vartriangleleft ¦ ▷ rhd triangleright vartriangleright ¦ ⩤ dsub ¦ ⩥ rsub
    → tfun to rightarrow longrightarrow ¦ ⇸ nrightarrow rightharpoonup ¦ ↣ tinj rightarrowtail
    ↠ tsur twoheadrightarrow ¦ ⤀ psur ¦ ≤ le leqslant ¦ ≥ ge geqslant ¦ < lt ¦ > gt ¦ * ast
    .. ldots dots dotsc ¦ mod bmod ¦ ⁀ frown smallfrown ¦ ↿ ires upharpoonleft ¦ ↾ sres upharpoonright
    partition partitions ¦ ♯ sharp ¦ ⊑ sqsubseteq ¦ ⊎ buni
";

const LETTERS: &str = "
    α alpha ¦ β beta ¦ γ gamma ¦ δ delta ¦ ε epsilon varepsilon ¦ ζ zeta ¦ η eta ¦ ι iota ¦ κ kappa ¦ ν nu
    ξ xi ¦ π pi ¦ ρ rho ¦ σ sigma ¦ τ tau ¦ υ upsilon ¦ φ phi varphi ¦ χ chi ¦ ψ psi ¦ ω omega
    Γ Gamma ¦ Δ Delta ¦ Θ Theta ¦ Λ Lambda ¦ Ξ Xi ¦ Π Pi ¦ Σ Sigma ¦ Υ Upsilon ¦ Φ Phi ¦ Ψ Psi ¦ Ω Omega
";

const SPACES: &str = "
    , ; : > = + / [ ] ( ) 1 2 3 4 5 6 7 8 9 tab quad qquad enspace thinspace space hfill hfil indent noindent nobreak allowbreak relax
    smallskip medskip bigskip newpage clearpage pagebreak nopagebreak zbreak Zbreak ZBREAK znewpage
    nonumber notag displaystyle textstyle protect left right big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr
    tiny scriptsize footnotesize small normalsize large Large strut xspace limits nolimits M O
    zstate zstinit zstfin zastate zastinit zastfin zcstate zcstinit zcstfin zretrieve zretrievein
    zretrieveout zfsrefines zbsrefines zainitin zafinout zcinitin zcfinout
";

const FONTS: &str = "
    mathit mathrm mathsf mathtt mathbf mathcal mathnormal boldsymbol rm it sf tt bf sl sc em ensuremath
    operatorname mathop mathbin mathrel mathord
";

const TEXTS: &str = "text textit textrm textsf texttt textbf textsc textsl textnormal emph mbox hbox";

const REMARKS: &str = "
    label Label index hspace vspace phantom hphantom vphantom tag footnote marginpar comment Comment remark
    intertext noalign color textcolor znote
";

type Table = FxHashMap<&'static str, Command>;

static FIXED: LazyLock<Table> = LazyLock::new(|| rows(STANDARD, Command::Spells).collect());

static REDEFINABLE: LazyLock<Table> = LazyLock::new(|| {
    let all = |names: &'static str, command| names.split_ascii_whitespace().map(move |name| (name, command));
    let layout =
        all(SPACES, Command::Space).chain(all(FONTS, Command::Font)).chain(all(TEXTS, Command::Text));
    let spellings = rows(SYNONYMS, Command::Spells).chain(rows(LETTERS, Command::Letter));
    spellings.chain(layout).chain(all(REMARKS, Command::Remark)).collect()
});

/// The meaning of a command that no document can change.
pub fn standard(name: &str) -> Option<Command> {
    FIXED.get(name).copied()
}

/// The meaning of a command that the document has not defined.
pub fn known(name: &str) -> Option<Command> {
    standard(name).or_else(|| REDEFINABLE.get(name).copied())
}

/// For `\powerX`, which LaTeX takes as one command, the `\power~X` that its author may have meant.
pub fn missing_space(written: &str) -> Option<String> {
    let name = written.strip_prefix('\\').filter(|name| known(name).is_none())?;
    let is_command = |end: &usize| name.get(..*end).and_then(known).is_some();
    let (command, rest) = name.split_at((2..name.len().min(20)).rev().find(is_command)?);
    Some(format!("\\{command}~{rest}"))
}

fn rows(
    table: &'static str,
    command: fn(&'static str) -> Command,
) -> impl Iterator<Item = (&'static str, Command)> {
    table.split(['\n', '¦']).flat_map(move |row| {
        let mut words = row.split_ascii_whitespace();
        let meaning = command(words.next().unwrap_or_default());
        words.map(move |name| (name, meaning))
    })
}
