//! Parses the paragraphs that have no box: given sets, free types, definitions and conjectures.

use super::builder::Line;
use super::{Parser, lines, name_list};
use crate::diagnostic::Diagnostic;
use crate::syntax::ast::{Binder, Ident, Paragraph, ParagraphKind};
use crate::syntax::operators::Position;
use crate::syntax::tokens::{Bracket, Class, Goal, Token, class_of, extent, outermost, partners};

impl Parser<'_> {
    pub fn unboxed(&mut self, tokens: &[Token]) -> Vec<Paragraph> {
        lines(tokens).map(|line| Paragraph { kind: self.paragraph(line), span: extent(line) }).collect()
    }

    /// `[formals] declarations ⊢? predicate`. Spivey's hypothesis on the left is a `∀`.
    pub fn conjecture(&mut self, tokens: &[Token]) -> ParagraphKind {
        let at = tokens.iter().position(|token| token.class == Class::Turnstile);
        let (left, right) = at.map_or((&[][..], tokens), |at| (&tokens[..at], &tokens[at + 1..]));
        let end = left.iter().position(|token| token.text == "]").filter(|_| left[0].text == "[");
        let generic = end.and_then(|end| Some((name_list(&left[..=end])?, &left[end + 1..])));
        let (formals, hypothesis) = generic.unwrap_or((Vec::new(), left));
        let hypothesis = &hypothesis
            [..hypothesis.iter().rposition(|t| !t.class.is_separator()).map_or(0, |last| last + 1)];
        if right.is_empty() {
            self.errors.push(Diagnostic::new(extent(tokens), "this conjecture has no predicate"));
            return ParagraphKind::Error { names: Vec::new() };
        }
        if hypothesis.is_empty() {
            return ParagraphKind::Conjecture { formals, predicate: self.term(right) };
        }
        let forall = Token::new(Class::Binder(Binder::Forall), "∀", hypothesis[0].span);
        let spot = Token::new(Class::Spot, "•", right[0].span);
        ParagraphKind::Conjecture {
            formals,
            predicate: self.term(&[&[forall], hypothesis, &[spot], right].concat()),
        }
    }

    fn paragraph(&mut self, line: &[Token]) -> ParagraphKind {
        if line[0].class == Class::Left(Bracket::Square)
            && let Some(names) = name_list(line)
        {
            return ParagraphKind::Given(names);
        }
        let is_sign = |&at: &usize| {
            matches!(line[at].class, Class::Turnstile | Class::Equals | Class::Defs | Class::Free)
        };
        let sign = outermost(line).find(is_sign);
        let parsed = match sign.map(|at| line[at].class) {
            Some(Class::Turnstile) => return self.conjecture(line),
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
        let is_list = line[0].class == Class::Left(Bracket::Square)
            || sign.is_some_and(|at| line[at].class == Class::Free);
        let declares = |&at: &usize| {
            let next = line.get(at + 1).map(|next| next.class);
            let is_defined =
                matches!(next, Some(Class::Equals | Class::Defs | Class::Free)) || at == 0 && sign.is_some();
            let is_listed = is_list
                && at > 0
                && line[at - 1].class != Class::Left(Bracket::Data)
                && !matches!(line[at - 1].class, Class::Word(_) | Class::Infix(_));
            line[at].class == Class::Declared && sign.is_none()
                || line[at].class == Class::Name && (is_defined || is_listed)
        };
        (0..line.len()).filter(declares).map(|at| line[at].ident()).collect()
    }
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
