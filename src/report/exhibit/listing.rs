//! The spec in boxes, with its lines broken where its author broke them and each conjunct a piece of its own.

use itertools::Itertools;
use zoracle_grammar::Spec;
use zoracle_grammar::print::{self, parameters, written};
use zoracle_grammar::source::{Sources, Span};
use zoracle_grammar::syntax::ast::{
    Connective, Declaration, DefinitionForm, Kind, Paragraph, ParagraphKind, SchemaText, Term,
};

use super::marks::{Mark, Marks};

#[derive(Default)]
pub struct Listing {
    pub sources: Sources,
    pub panels: Vec<Panel>,
}

/// A paragraph. Only a schema has a heading, and only a box has declarations.
#[derive(Default)]
pub struct Panel {
    name: String,
    pub heading: Vec<Line>,
    pub declarations: Vec<Line>,
    pub predicates: Vec<Line>,
}

#[derive(Default)]
pub struct Line {
    /// Its place in the whole listing.
    pub index: usize,
    pub file: String,
    /// Where it starts in its file.
    pub number: usize,
    pub indent: usize,
    pub pieces: Vec<Piece>,
}

/// A conjunct, or the signs between two, which are nowhere.
pub struct Piece {
    pub text: String,
    pub mark: Option<Mark>,
    span: Span,
}

impl Listing {
    pub fn of(spec: &Spec) -> Listing {
        let mut writer = Writer { sources: &spec.sources, lines: Vec::new(), count: 0 };
        let panels = spec.paragraphs.iter().map(|paragraph| writer.panel(paragraph)).collect();
        Listing { sources: spec.sources.clone(), panels }
    }

    /// A declaration is marked only if it is violated.
    pub(super) fn mark(&mut self, marks: &Marks) {
        let mark = |Span { start, end }: Span| {
            let overlapping = marks.range(..Span { start: end, end }).filter(|(span, _)| start < span.end);
            Mark::of_parts(overlapping.map(|(_, &mark)| mark))
        };
        for panel in &mut self.panels {
            for (lines, least) in
                [(&mut panel.declarations, Mark::Violated), (&mut panel.predicates, Mark::NeverTrue)]
            {
                for piece in
                    lines.iter_mut().flat_map(|line| &mut line.pieces).filter(|it| !it.span.is_nowhere())
                {
                    piece.mark = mark(piece.span).filter(|&mark| mark >= least);
                }
            }
        }
    }

    pub fn lines(&self) -> impl Iterator<Item = &Line> {
        self.panels.iter().flat_map(Panel::lines)
    }

    pub fn count(&self, mark: Mark) -> usize {
        self.lines().flat_map(|line| &line.pieces).filter(|piece| piece.mark == Some(mark)).count()
    }

    /// The name of each paragraph that has the mark, and its first line that does.
    pub fn places(&self, mark: Mark) -> Vec<(&str, &Line)> {
        let has_mark = |line: &&Line| line.pieces.iter().any(|piece| piece.mark == Some(mark));
        self.panels.iter().filter_map(|panel| Some((&*panel.name, panel.lines().find(has_mark)?))).collect()
    }
}

impl Panel {
    fn lines(&self) -> impl Iterator<Item = &Line> {
        [&self.heading, &self.declarations, &self.predicates].into_iter().flatten()
    }
}

struct Writer<'a> {
    sources: &'a Sources,
    /// Those of the part of a panel that is being written.
    lines: Vec<Line>,
    count: usize,
}

impl Writer<'_> {
    fn panel(&mut self, Paragraph { kind, span }: &Paragraph) -> Panel {
        let panel = match kind {
            ParagraphKind::Definition {
                name, formals, body: Term { kind: Kind::Schema(text), .. }, ..
            } => self.boxed(Some((name.span, written::name(name) + &parameters(formals))), text),
            ParagraphKind::Axiomatic { formals, text } => {
                self.boxed((!formals.is_empty()).then(|| (*span, parameters(formals))), text)
            }
            ParagraphKind::Definition { name, formals, body, form } => {
                let sign = if *form == DefinitionForm::Equals { "==" } else { "≙" };
                self.open(name.span, 0);
                self.write(
                    format!("{}{} {sign} ", written::name(name), parameters(formals)),
                    Span::default(),
                );
                self.predicate(body, 1);
                Panel { predicates: self.take(), ..Panel::default() }
            }
            _ => {
                let text = print::paragraph(kind).unwrap_or_default();
                self.open(*span, 0);
                self.write(text.trim_start_matches("─ ").trim_end_matches(" └\n"), *span);
                Panel { predicates: self.take(), ..Panel::default() }
            }
        };
        let name = match kind {
            ParagraphKind::Definition { name, .. } => written::name(name),
            _ => format!("line {}", panel.lines().next().map_or(0, |line| line.number)),
        };
        Panel { name, ..panel }
    }

    fn boxed(&mut self, heading: Option<(Span, String)>, text: &SchemaText) -> Panel {
        if let Some((span, heading)) = heading {
            self.open(span, 0);
            self.write(heading, Span::default());
        }
        let heading = self.take();
        for declaration in &text.declarations {
            let span = match declaration {
                Declaration::Variables { names, set } => {
                    names.iter().fold(set.span, |all, it| all.to(it.span))
                }
                Declaration::Equal { name, value } => name.span.to(value.span),
                Declaration::Include(schema) => schema.span,
            };
            self.open(span, 0);
            self.write(written::declaration(declaration), span);
        }
        let declarations = self.take();
        let conjuncts = match text.predicate.as_deref() {
            Some(Term { kind: Kind::Connect(Connective::Lines, lines), .. }) => lines.iter().collect(),
            other => other.into_iter().collect_vec(),
        };
        for conjunct in conjuncts {
            self.open(conjunct.span, 0);
            self.predicate(conjunct, 0);
        }
        Panel { heading, declarations, predicates: self.take(), ..Panel::default() }
    }

    fn predicate(&mut self, term: &Term, indent: usize) {
        match (&term.kind, sign(term)) {
            (Kind::Bracketed(inner), _) => {
                self.write("(", Span::default());
                self.predicate(inner, indent + 1);
                self.write(")", Span::default());
            }
            (Kind::Connect(_, operands), Some(sign)) => {
                self.predicate(&operands[0], indent);
                for (previous, next) in operands.iter().tuple_windows() {
                    self.write(sign, Span::default());
                    if self.sources.text(previous.span.to(next.span)).is_some_and(|text| text.contains('\n'))
                    {
                        self.open(next.span, indent);
                    }
                    self.predicate(next, indent);
                }
            }
            _ => self.write(written::term(term), term.span),
        }
    }

    fn open(&mut self, span: Span, indent: usize) {
        let (file, number) = self.sources.place(span).map_or(("", 0), |place| (place.file, place.line));
        self.lines.push(Line {
            index: self.count,
            file: file.to_owned(),
            number,
            indent,
            pieces: Vec::new(),
        });
        self.count += 1;
    }

    fn write(&mut self, text: impl Into<String>, span: Span) {
        if let Some(line) = self.lines.last_mut() {
            line.pieces.push(Piece { text: text.into(), mark: None, span });
        }
    }

    fn take(&mut self) -> Vec<Line> {
        std::mem::take(&mut self.lines)
    }
}

/// What stands between the operands of a term that is taken apart. A chain such as `a < b ≤ c` is not.
fn sign(term: &Term) -> Option<&'static str> {
    let Kind::Connect(connective, operands) = &term.kind else { return None };
    match connective {
        _ if operands.iter().tuple_windows().any(|(a, b)| b.span.start < a.span.end) => None,
        Connective::And => Some(" ∧ "),
        Connective::Or => Some(" ∨ "),
        Connective::Implies => Some(" ⇒ "),
        _ => None,
    }
}
