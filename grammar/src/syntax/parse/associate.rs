//! Makes a tree of a flat chain, by precedence climbing.

use std::vec;

use super::builder::Builder;
use super::chain::*;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::ast::{Binder, Connective, Declaration, Ident, Kind, MAX_DEPTH, Role, SchemaText, Term};
use crate::syntax::operators::Binding;
use crate::syntax::tokens::Infix;

/// The most nodes that the shared operand of `a < b < c` may have. It is copied, and chains may nest.
const MAX_SHARED: usize = 10_000;

/// Toolkit functions that are written like prefix operators, as in `⋃ ran f` and `dom r ⦇ s ⦈`.
const LIKE_PREFIX: &[&str] = &["#", "dom", "ran", "⋃", "⋂", "⁀/", "min", "max"];

impl Builder<'_> {
    /// The grammar has made sure that operators and operands alternate as they should.
    pub fn associate(&mut self, pieces: Vec<Piece>) -> Term {
        let last_relation = pieces.iter().rposition(Piece::is_relation);
        let is_sensitive = last_relation.is_none() && depends_on_dialect(&pieces);
        let mut chain = Chain {
            spivey: self.spivey && last_relation.is_none(),
            after_relations: last_relation.map_or(usize::MAX, |last| pieces.len() - last - 1),
            pieces: pieces.into_iter(),
            depth: 0,
            builder: self,
        };
        let term = chain.term(LOOSEST);
        self.dialect_sensitive.extend(is_sensitive.then_some(term.span));
        term
    }
}

struct Chain<'b, 'a> {
    builder: &'b mut Builder<'a>,
    pieces: vec::IntoIter<Piece>,
    spivey: bool,
    /// How many pieces come after the last relation.
    after_relations: usize,
    depth: usize,
}

impl Chain<'_, '_> {
    fn peek(&self) -> Option<&Piece> {
        self.pieces.as_slice().first()
    }

    fn next_if(&mut self, wanted: impl FnOnce(&Piece) -> bool) -> Option<Piece> {
        self.peek().is_some_and(wanted).then(|| self.pieces.next())?
    }

    /// The longest term whose operators bind at least as tightly as `floor`.
    fn term(&mut self, floor: Level) -> Term {
        self.depth += 1;
        let mut left = self.operand(floor);
        while let Some(level) =
            self.peek().map(|piece| piece.level(self.spivey)).filter(|&level| level >= floor)
        {
            left = self.extend(left, level);
        }
        self.depth -= 1;
        left
    }

    fn operand(&mut self, floor: Level) -> Term {
        match self.pieces.next() {
            Some(Piece::Operand(term)) if self.depth > MAX_DEPTH => self.give_up(term.span),
            Some(Piece::Operand(term)) => self.like_prefix(term, floor),
            Some(Piece::Not(span) | Piece::Pre(span) | Piece::Theta(span))
            | Some(Piece::Binder(span, ..) | Piece::If(span, _))
            | Some(Piece::Prefix(Usage { name: Ident { span, .. }, .. }))
                if self.depth > MAX_DEPTH =>
            {
                self.give_up(span)
            }
            Some(Piece::Not(span)) => self.prefixed(span, NOT, |operand| Kind::Not(Box::new(operand))),
            Some(Piece::Pre(span)) => self.prefixed(span, PRE, |operand| Kind::Pre(Box::new(operand))),
            Some(Piece::Theta(span)) => self.theta(span),
            Some(Piece::Prefix(usage)) => {
                let level = if usage.role == Role::Relation { EXPRESSION } else { PREFIX };
                self.prefixed(usage.name.span, level, |operand| usage.apply(None, Some(operand)))
            }
            Some(Piece::Binder(span, binder, text)) => {
                let level = self.body_level(binder, floor);
                self.prefixed(span, level, |body| Kind::Bind(binder, text, Some(Box::new(body))))
            }
            Some(Piece::If(span, parts)) => {
                let (condition, yes) = *parts;
                let level = if is_predicate(&yes) && floor <= NOT { LOOSEST } else { EXPRESSION };
                self.prefixed(span, level, |no| Kind::If(Box::new(condition), Box::new(yes), Box::new(no)))
            }
            _ => Term::new(Kind::Error, Span::default()),
        }
    }

    fn give_up(&mut self, span: Span) -> Term {
        self.pieces = Vec::new().into_iter();
        self.builder.too_deep(span)
    }

    /// A quantifier reaches as far as it can. The body of an expression stops at a relation.
    fn body_level(&self, binder: Binder, floor: Level) -> Level {
        let relation_follows = self.pieces.len() > self.after_relations;
        match binder {
            Binder::Lambda | Binder::Mu if relation_follows || floor > NOT => EXPRESSION,
            Binder::Let if floor > NOT => EXPRESSION,
            _ => LOOSEST,
        }
    }

    fn prefixed(&mut self, start: Span, level: Level, build: impl FnOnce(Term) -> Kind) -> Term {
        let operand = self.term(level);
        let span = start.to(operand.span);
        self.builder.term(build(operand), span)
    }

    /// `# f x` is `#(f x)`, as in ISO Z, and `⋃ ran f` is `⋃(ran f)`. No other reading has a type.
    fn like_prefix(&mut self, function: Term, floor: Level) -> Term {
        let Some(name) = like_prefix(&function).filter(|_| floor <= APPLICATION) else { return function };
        let takes_all = match self.pieces.as_slice() {
            [next, ..] if name == "#" => next.level(false) == APPLICATION,
            [Piece::Operand(next), rest @ ..] => {
                match rest.iter().map(|piece| piece.level(false)).find(|&level| level != POSTFIX) {
                    Some(APPLICATION) => like_prefix(next).is_some_and(|next| !matches!(next, "min" | "max")),
                    level => level == Some(PREFIX),
                }
            }
            _ => false,
        };
        if !takes_all {
            return function;
        }
        self.prefixed(function.span, PREFIX, |argument| Kind::Apply(Box::new(function), Box::new(argument)))
    }

    /// `θ S[X]'.x` selects from the binding; the other suffixes belong to the schema.
    fn theta(&mut self, start: Span) -> Term {
        self.depth += 1;
        let mut schema = self.operand(POSTFIX);
        self.depth -= 1;
        while let Some(Piece::Suffix(Suffix::Decorate(_) | Suffix::Instantiate(_) | Suffix::Rename(_), _)) =
            self.peek()
        {
            schema = self.extend(schema, POSTFIX);
        }
        let span = start.to(schema.span);
        let binding = self.builder.term(Kind::Theta(Box::new(schema)), span);
        match self.next_if(|piece| matches!(piece, Piece::Suffix(Suffix::Replace(_), _))) {
            Some(Piece::Suffix(Suffix::Replace(values), end)) => {
                self.replace(Binder::Let, values, binding, Span { end, ..span })
            }
            _ => binding,
        }
    }

    /// `S[x := e]` is `(∃ x == e • S)`, and `θ S[x := e]` is `(let x == e • θ S)`.
    fn replace(&mut self, binder: Binder, declarations: Vec<Declaration>, body: Term, span: Span) -> Term {
        let text = SchemaText { declarations, predicate: None };
        let bound = self.builder.term(Kind::Bind(binder, text, Some(Box::new(body))), span);
        self.builder.term(Kind::Bracketed(Box::new(bound)), span)
    }

    /// Combines `left` with the next piece, which binds at `level`.
    fn extend(&mut self, left: Term, level: Level) -> Term {
        if level == APPLICATION {
            return self
                .prefixed(left.span, POSTFIX, |argument| Kind::Apply(Box::new(left), Box::new(argument)));
        }
        if level == RELATION && !matches!(self.peek(), Some(Piece::Postfix(_))) {
            return self.relations(left);
        }
        match self.pieces.next() {
            Some(Piece::Suffix(suffix, end)) => self.suffix(left, suffix, end),
            Some(Piece::Postfix(usage)) => {
                let span = left.span.to(usage.name.span);
                self.builder.term(usage.apply(Some(left), None), span)
            }
            Some(Piece::Infix(usage)) => self.infix(left, usage, level),
            Some(Piece::Symbol(symbol, _)) => self.series(left, symbol, level),
            _ => left,
        }
    }

    fn infix(&mut self, left: Term, usage: Usage, level: Level) -> Term {
        let right = self.term(if matches!(usage.binding, Binding::Right(_)) { level } else { level + 1 });
        let is_other = |term: &Term| {
            matches!(&term.kind, Kind::Operator { name, role: Role::Function, .. }
                if name.text.starts_with('_') && name.text.ends_with('_') && name.text != usage.name.text)
        };
        if usage.binding == Binding::Unstated && (is_other(&left) || is_other(&right)) {
            let error = Diagnostic::new(usage.name.span, format!("`{}` has no precedence", usage.name.text));
            return self
                .builder
                .fail(error.help("add brackets, or give it one with `%%inop` or `\\function`"));
        }
        let span = left.span.to(right.span);
        self.builder.term(usage.apply(Some(left), Some(right)), span)
    }

    /// A connective or `×`, with all the operands that it takes at once.
    fn series(&mut self, left: Term, symbol: Infix, level: Level) -> Term {
        let is_flat = matches!(symbol, Infix::Cross | Infix::Connective(Connective::And | Connective::Or));
        let tighter = if symbol == Infix::Connective(Connective::Implies) { level } else { level + 1 };
        let mut operands = vec![left, self.term(tighter)];
        while is_flat
            && self.next_if(|piece| matches!(piece, Piece::Symbol(next, _) if *next == symbol)).is_some()
        {
            operands.push(self.term(tighter));
        }
        let span = operands[0].span.to(operands[operands.len() - 1].span);
        match symbol {
            Infix::Connective(connective) => self.builder.term(Kind::Connect(connective, operands), span),
            _ => self.builder.term(Kind::Product(operands), span),
        }
    }

    /// `a < b ≤ c` is `a < b ∧ b ≤ c`.
    fn relations(&mut self, mut left: Term) -> Term {
        let is_link = |piece: &Piece| piece.is_relation() && !matches!(piece, Piece::Postfix(_));
        let start = left.span;
        let mut links = Vec::new();
        while let Some(relation) = self.next_if(is_link) {
            let right = self.term(EXPRESSION);
            let shared = match self.peek().is_some_and(is_link) {
                true if right.size() > MAX_SHARED => self
                    .builder
                    .fail(Diagnostic::new(right.span, "this is too large to stand between two relations")),
                true => right.clone(),
                false => Term::new(Kind::Error, right.span),
            };
            links.push(self.link(std::mem::replace(&mut left, shared), relation, right));
        }
        match <[Term; 1]>::try_from(links) {
            Ok([link]) => link,
            Err(links) => self.builder.term(Kind::Connect(Connective::And, links), start.to(left.span)),
        }
    }

    fn link(&mut self, left: Term, relation: Piece, right: Term) -> Term {
        let span = left.span.to(right.span);
        let kind = match relation {
            Piece::Infix(usage) => usage.apply(Some(left), Some(right)),
            Piece::Symbol(Infix::Member, _) => Kind::Member(Box::new(left), Box::new(right)),
            Piece::Symbol(Infix::Underlined, name) => {
                let pair = self.builder.term(Kind::Tuple(vec![left, right]), span);
                let place = name.span;
                Kind::Member(Box::new(pair), Box::new(Term::new(Kind::Name(name, Vec::new()), place)))
            }
            _ => Kind::Equal(Box::new(left), Box::new(right)),
        };
        self.builder.term(kind, span)
    }

    fn suffix(&mut self, term: Term, suffix: Suffix, end: u32) -> Term {
        let span = term.span.to(Span { start: end, end });
        let kind = match suffix {
            Suffix::Select(name) => Kind::Select(Box::new(term), name),
            Suffix::Project(_) if matches!(term.kind, Kind::Number(_)) => {
                let error = Diagnostic::new(span, "Z has no decimal fractions");
                return self.builder.fail(error.help("count in a smaller unit, such as cents"));
            }
            Suffix::Project(index) => Kind::Project(Box::new(term), index),
            Suffix::Decorate(strokes) => Kind::Decorate(Box::new(term), strokes),
            Suffix::Rename(pairs) => Kind::Rename(Box::new(term), pairs),
            Suffix::Replace(values) => return self.replace(Binder::Exists, values, term, span),
            Suffix::Hide(names) => Kind::Hide(Box::new(term), names),
            Suffix::Instantiate(actuals) => return self.instantiate(term, actuals, span),
        };
        self.builder.term(kind, span)
    }

    fn instantiate(&mut self, term: Term, actuals: Vec<Term>, span: Span) -> Term {
        let kind = match term.kind {
            Kind::Name(name, earlier) if earlier.is_empty() => Kind::Name(name, actuals),
            Kind::Decorate(schema, strokes) => {
                Kind::Decorate(Box::new(self.instantiate(*schema, actuals, span)), strokes)
            }
            _ => return self.builder.fail(Diagnostic::new(span, "only a name can take generic parameters")),
        };
        self.builder.term(kind, span)
    }
}

fn like_prefix(term: &Term) -> Option<&'static str> {
    let Kind::Name(name, _) = &term.kind else { return None };
    LIKE_PREFIX.iter().copied().find(|&known| name.text == known)
}

/// Whether a term is a predicate by its form alone.
fn is_predicate(term: &Term) -> bool {
    match &term.kind {
        Kind::Equal(..) | Kind::Member(..) | Kind::Truth(_) | Kind::Operator { role: Role::Relation, .. } => {
            true
        }
        Kind::Connect(_, operands) => operands.iter().any(is_predicate),
        Kind::Bracketed(inner) | Kind::Not(inner) | Kind::If(_, inner, _) => is_predicate(inner),
        Kind::Bind(Binder::Forall | Binder::Exists | Binder::ExistsOne | Binder::Let, _, Some(body)) => {
            is_predicate(body)
        }
        _ => false,
    }
}
