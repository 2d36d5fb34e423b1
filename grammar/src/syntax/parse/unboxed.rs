//! Parses the paragraphs that have no box: given sets, free types, definitions and conjectures.

use super::builder::Line;
use super::{Parser, lines, name_list};
use crate::diagnostic::Diagnostic;
use crate::syntax::ast::{Ident, Paragraph, ParagraphKind};
use crate::syntax::operators::Position;
use crate::syntax::tokens::{Bracket, Class, Goal, Token, class_of, extent, outermost, partners};

impl Parser<'_> {
    pub fn unboxed(&mut self, tokens: &[Token]) -> Vec<Paragraph> {
        let mut paragraphs = Vec::new();
        let mut lines = lines(tokens).map(|line| (line, sign(line))).peekable();
        while let Some((line, sign)) = lines.next() {
            let mut span = extent(line);
            let kind = if sign.is_some_and(|at| line[at].class == Class::Turnstile) {
                // The predicates that follow a conjecture are part of it, not axioms.
                let mut whole = line.to_vec();
                while let Some((more, _)) =
                    lines.next_if(|(line, sign)| sign.is_none() && given(line).is_none())
                {
                    whole.push(Token::new(Class::Break, "\n", more[0].span));
                    whole.extend_from_slice(more);
                }
                span = extent(&whole);
                self.conjecture(&whole)
            } else {
                given(line).map_or_else(|| self.paragraph(line, sign), ParagraphKind::Given)
            };
            paragraphs.push(Paragraph { kind, span });
        }
        paragraphs
    }

    /// `[formals] declarations ⊢? predicate`. Spivey's hypothesis on the left is a `∀`.
    pub fn conjecture(&mut self, tokens: &[Token]) -> ParagraphKind {
        let at = tokens.iter().position(|token| token.class == Class::Turnstile);
        let (mut left, right) = at.map_or((&[][..], tokens), |at| (&tokens[..at], &tokens[at + 1..]));
        // CZT lets a name come before `⊢?`.
        let may_be_named = at.is_some_and(|at| tokens[at].text == "⊢?");
        match left {
            [word, _, rest @ ..] if word.is_name("theorem") => left = rest,
            [name] if may_be_named && name.class == Class::Name => left = &[],
            _ => {}
        }
        let end = left.iter().position(|token| token.text == "]");
        let generic = end.and_then(|end| Some((given(&left[..=end])?, &left[end + 1..])));
        let (formals, hypothesis) = generic.unwrap_or((Vec::new(), left));
        let Some(last) = right.last() else {
            self.errors.push(Diagnostic::new(extent(tokens), "this conjecture has no predicate"));
            return ParagraphKind::Error { names: Vec::new() };
        };
        let Some(end) = hypothesis.iter().rposition(|token| !token.class.is_separator()) else {
            return ParagraphKind::Conjecture { formals, predicate: self.term(right) };
        };
        let symbol = |text, beside: &Token| [Token::new(class_of(text), text, beside.span)];
        let (forall, spot) = (symbol("∀", &hypothesis[0]), symbol("•", &right[0]));
        let whole = [&forall, &hypothesis[..=end], &spot, &symbol("(", &right[0]), right, &symbol(")", last)];
        ParagraphKind::Conjecture { formals, predicate: self.term(&whole.concat()) }
    }

    fn paragraph(&mut self, line: &[Token], sign: Option<usize>) -> ParagraphKind {
        let parsed = match sign.map(|at| line[at].class) {
            Some(Class::Defs) => self.line(Goal::Paragraph, &with_schema_operators(line), true),
            Some(Class::Free) => self.line(Goal::Paragraph, &with_data_brackets(line), false),
            _ => self.line(Goal::Paragraph, line, false),
        };
        match parsed {
            Some(Line::Paragraph(kind)) => kind,
            _ => ParagraphKind::Error { names: self.likely_names(line, sign) },
        }
    }

    /// The names that a faulty line was meant to declare, so that their uses are not errors too.
    fn likely_names(&self, line: &[Token], sign: Option<usize>) -> Vec<Ident> {
        if let Some(word) =
            line[..sign.unwrap_or(0)].iter().find(|token| matches!(token.class, Class::Word(_)))
            && let Some(operator) = self.operators.find(&word.text)
        {
            return vec![Ident { text: operator.name.clone(), span: word.span }];
        }
        let has_branches = sign.is_some_and(|at| line[at].class == Class::Free);
        let declares = |&at: &usize| {
            let (previous, next) = (line[..at].last(), line.get(at + 1));
            let is_defined = next.is_some_and(|next| is_sign(next.class)) || at == 0 && sign.is_some();
            let is_branch =
                previous.is_some_and(|token| matches!(token.class, Class::Free | Class::Bar | Class::Comma));
            match line[at].class {
                Class::Name => is_defined || has_branches && is_branch || line[0].text == "[",
                class => class == Class::Declared && line[0].class == Class::Declared,
            }
        };
        (0..line.len()).filter(declares).map(|at| line[at].ident()).collect()
    }
}

fn given(line: &[Token]) -> Option<Vec<Ident>> {
    name_list(line).filter(|_| line[0].class == Class::Left(Bracket::Square))
}

/// Where the sign is that tells which kind of paragraph a line is.
fn sign(line: &[Token]) -> Option<usize> {
    outermost(line).find(|&at| is_sign(line[at].class))
}

fn is_sign(class: Class) -> bool {
    matches!(class, Class::Turnstile | Class::Equals | Class::Defs | Class::Free)
}

/// Between schemas, the signs for relational composition, set difference and filtering can only mean
/// the schema operators that look the same.
fn with_schema_operators(line: &[Token]) -> Vec<Token> {
    let partners = partners(line);
    let mut line = line.to_vec();
    let mut at = 0;
    while let Some(token) = line.get_mut(at) {
        match (token.class, token.text.as_str()) {
            (Class::Word(Position::Infix), "⨾") => token.class = class_of("⨟"),
            (Class::Word(Position::Infix), "∖") => token.class = class_of("⧹"),
            (Class::Word(Position::Infix), "↾") => token.class = class_of("⨡"),
            (Class::Left(Bracket::Round), _) => {}
            _ => at = partners[at].map_or(at, |partner| partner.max(at)),
        }
        at += 1;
    }
    line
}

/// In a free type, `⟨⟨ … ⟩⟩` and `<< … >>` are a constructor's brackets.
fn with_data_brackets(line: &[Token]) -> Vec<Token> {
    let is_angle = |class| matches!(class, Class::Left(Bracket::Sequence) | Class::Right(Bracket::Sequence));
    let has_data = line.iter().any(|token| token.class == Class::Right(Bracket::Data));
    let mut tokens: Vec<Token> = Vec::with_capacity(line.len());
    for token in line {
        match tokens.last_mut() {
            Some(last) if !has_data && is_angle(token.class) && last.class == token.class => {
                last.class = class_of(if token.text == "⟨" { "⟪" } else { "⟫" });
            }
            _ if !has_data && token.text == "≫" => tokens.push(Token::new(class_of("⟫"), "⟫", token.span)),
            _ => tokens.push(token.clone()),
        }
    }
    tokens
}
