//! The parser's actions, which build the tree and sort out what the grammar leaves open.

use ecow::EcoString;
use itertools::Itertools;

use super::chain::{Piece, Suffix, Usage};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::ast::*;
use crate::syntax::operators::{Binding, Operators, is_slot};
use crate::syntax::tokens::Token;

/// What the parser makes of a line, by its goal.
pub enum Line {
    Paragraph(ParagraphKind),
    Declaration(Declaration),
    Term(Term),
}

/// The state of the parse of one line.
pub struct Builder<'a> {
    pub operators: &'a Operators,
    /// Whether schema operators rank as in Spivey's manual, and not as in the ISO standard.
    pub spivey: bool,
    /// The first fault that the grammar let through.
    pub error: Option<Diagnostic>,
    pub dialect_sensitive: &'a mut Vec<Span>,
}

impl Builder<'_> {
    pub fn term(&mut self, kind: Kind, span: Span) -> Term {
        let term = Term::new(kind, span);
        if term.depth() > MAX_DEPTH { self.too_deep(span) } else { term }
    }

    pub fn too_deep(&mut self, span: Span) -> Term {
        let error = Diagnostic::new(span, format!("this term nests more than {MAX_DEPTH} deep"));
        self.fail(error.help("give a name to a part of it"))
    }

    pub fn fail(&mut self, error: Diagnostic) -> Term {
        let span = error.span();
        self.error.get_or_insert(error);
        Term::new(Kind::Error, span)
    }

    pub fn lines(&mut self, lines: Vec<Term>) -> Term {
        match <[Term; 1]>::try_from(lines) {
            Ok([line]) => line,
            Err(lines) => {
                let span = lines.iter().map(|line| line.span).fold(Span::default(), Span::to);
                self.term(Kind::Connect(Connective::Lines, lines), span)
            }
        }
    }

    /// The brackets round an operator's name belong to the name.
    pub fn bracketed(&mut self, term: Term) -> Kind {
        match &term.kind {
            Kind::Name(name, _) if name.text.contains(' ') || name.text == "#" => term.kind,
            _ => Kind::Bracketed(Box::new(term)),
        }
    }

    pub fn braces(&mut self, mut text: SchemaText, body: Option<Term>) -> Kind {
        if body.is_none() && text.predicate.is_none() && text.declarations.is_empty() {
            return Kind::Set(Vec::new());
        }
        match body.is_none().then(|| take_lone_term(&mut text)).flatten() {
            Some(element) => Kind::Set(vec![element]),
            None => Kind::Bind(Binder::Comprehension, text, body.map(Box::new)),
        }
    }

    /// `f [e]` instantiates `f`, but `f [a : A]` applies it to a schema.
    pub fn square_suffix(&mut self, mut text: SchemaText, span: Span) -> Piece {
        match take_lone_term(&mut text) {
            Some(actual) => Piece::Suffix(Suffix::Instantiate(vec![actual]), span.end),
            None => Piece::Operand(self.term(Kind::Schema(text), span)),
        }
    }

    /// `⦉ a == 1 ⦊` is a binding, and Z/EVES's `⦉ a : A ⦊` is a set of them.
    pub fn binding(&mut self, declarations: Vec<Declaration>) -> Kind {
        if !declarations.is_empty()
            && declarations.iter().all(|each| matches!(each, Declaration::Variables { .. }))
        {
            return Kind::Schema(SchemaText { declarations, predicate: None });
        }
        let field = |declaration| match declaration {
            Declaration::Equal { name, value } => Ok((name, value)),
            Declaration::Variables { set: term, .. } | Declaration::Include(term) => Err(term.span),
        };
        match declarations.into_iter().map(field).collect() {
            Ok(fields) => Kind::Binding(fields),
            Err(span) => {
                self.fail(Diagnostic::new(span, "a binding's fields have the form `name == value`")).kind
            }
        }
    }

    pub fn equation(&mut self, left: Term, value: Term) -> Declaration {
        match left.plain_name() {
            Some(name) => Declaration::Equal { name, value },
            None => {
                Declaration::Include(self.fail(Diagnostic::new(left.span, "expected a name before `==`")))
            }
        }
    }

    /// The left side is parsed as a term: `name[X, Y]` or `X op Y`.
    pub fn definition(&mut self, left: Term, form: DefinitionForm, body: Term) -> ParagraphKind {
        if let Kind::Name(name, formals) | Kind::Operator { name, operands: formals, role: Role::Generic } =
            &left.kind
            && let Some(formals) = formals.iter().map(Term::plain_name).collect()
        {
            return ParagraphKind::Definition { name: name.clone(), formals, body, form };
        }
        let error = Diagnostic::new(left.span, "this cannot be defined");
        self.fail(
            error.help("a definition starts `name`, `name[X, Y]` or, for a generic operator, `X op Y`"),
        );
        ParagraphKind::Error { names: Vec::new() }
    }

    /// The use of an operator of one word.
    pub fn usage(&mut self, word: Token) -> Usage {
        self.find(&word.text, &[&word.text], word.span, Vec::new())
    }

    /// The use of an operator of several words, with the operands between them.
    pub fn mixfix(
        &mut self,
        first: Token,
        operands: Vec<Term>,
        middle: Vec<(Token, Vec<Term>)>,
        last: Token,
    ) -> Usage {
        let (middle, more): (Vec<Token>, Vec<Vec<Term>>) = middle.into_iter().unzip();
        let words = [&first].into_iter().chain(&middle).chain([&last]).map(|word| &word.text).collect_vec();
        let key = words.iter().map(|word| word.trim_end_matches(is_stroke)).join(" ");
        let gaps = [operands].into_iter().chain(more).collect();
        self.find(&key, &words, first.span.to(last.span), gaps)
    }

    fn find(&mut self, key: &str, words: &[&EcoString], span: Span, gaps: Vec<Vec<Term>>) -> Usage {
        let Some(operator) = self.operators.find(key) else {
            self.fail(Diagnostic::new(span, format!("no operator has the words `{key}`")));
            let name = Ident { text: key.into(), span };
            return Usage { name, role: Role::Function, binding: Binding::Left(0), inner: Vec::new() };
        };
        let slots = operator.parts.iter().skip_while(|part| is_slot(part)).filter(|part| is_slot(part));
        let operand = |(terms, slot): (Vec<Term>, &EcoString)| match slot.as_str() {
            ",," => self.term(Kind::List(terms), span),
            _ => terms.into_iter().exactly_one().unwrap_or_else(|_| {
                self.fail(Diagnostic::new(
                    span,
                    format!("`{}` takes one operand for each `_`", operator.name),
                ))
            }),
        };
        let inner = gaps.into_iter().zip(slots).map(operand).collect();
        let text = match words.iter().any(|word| word.ends_with(is_stroke)) {
            true => operator.name_with(words.iter().map(|word| word.as_str())),
            false => operator.name.clone(),
        };
        Usage { name: Ident { text, span }, role: operator.role, binding: operator.binding, inner }
    }
}

/// Takes the term out of a schema text that is nothing else.
fn take_lone_term(text: &mut SchemaText) -> Option<Term> {
    let is_lone = text.predicate.is_none() && matches!(text.declarations[..], [Declaration::Include(_)]);
    match text.declarations.pop_if(|_| is_lone)? {
        Declaration::Include(term) => Some(term),
        _ => None,
    }
}
