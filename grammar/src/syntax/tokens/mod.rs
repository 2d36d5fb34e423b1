//! From markup to the tokens that the parser reads.

mod layout;
mod lexer;
mod templates;
mod token;
mod words;

use ecow::EcoString;
use rustc_hash::FxHashSet;

pub use lexer::class_of;
pub use templates::{MAX_PRECEDENCE, parts};
pub use token::{Bracket, Class, Goal, Infix, Token, extent, outermost, partners};

use super::markup::{self, Macros, Markup};
use super::operators::Operators;
pub use super::operators::Position;
use crate::diagnostic::Diagnostic;

/// The operators and macros that a spec adds to the toolkit's.
#[derive(Clone, Debug, Default)]
pub struct Notation {
    pub(super) operators: Operators,
    pub(super) macros: Macros,
    /// The names that could be taken for something else: `id` for an operator, `x_1` for `x₁`.
    variables: FxHashSet<EcoString>,
}

impl Notation {
    /// A paragraph in Unicode for each of the spec's own operators: `function 30 leftassoc (_ ⊞ _)`.
    pub fn templates(&self) -> Vec<String> {
        self.operators.declared().map(ToString::to_string).collect()
    }

    /// The tokens of `text`, whose spans start at `base`, with every operator still a name.
    pub(super) fn lex(&mut self, text: &str, base: u32, markup: Markup) -> Result<Vec<Token>, Diagnostic> {
        let glyphs = markup::translate(text, base, markup, &mut self.macros)?;
        let mut tokens = lexer::lex(&glyphs, self.operators.symbols());
        for token in tokens.iter_mut().filter(|token| token.class == Class::Name) {
            if markup == Markup::Typed {
                self.restore_underscore(token);
            } else if let Some((word, digit)) = token.text.trim_end_matches(['\'', '?', '!']).rsplit_once('_')
                && matches!(digit.as_bytes(), [b'0'..=b'9'])
            {
                self.variables.insert(ecow::eco_format!("{word}_{digit}"));
            }
        }
        Ok(tokens)
    }

    /// Makes lexed tokens ready for the parser, and takes note of the operators that they declare.
    pub(super) fn prepare(
        &mut self,
        mut tokens: Vec<Token>,
        markup: Markup,
        errors: &mut Vec<Diagnostic>,
    ) -> Vec<Token> {
        layout::drop_alignment(&mut tokens);
        templates::take_paragraphs(&mut tokens, &mut self.operators, errors);
        templates::join_names(&mut tokens, &mut self.operators);
        templates::declare_generics(&tokens, &mut self.operators);
        words::classify(&mut tokens, &self.operators, &self.macros, &mut self.variables, markup);
        layout::settle_memberships(&mut tokens);
        layout::mark_declarations(layout::settle_separators(tokens))
    }

    /// A typed `x_1` is the spec's `x\_1` if it has one.
    fn restore_underscore(&self, token: &mut Token) {
        let word = token.text.trim_end_matches(['\'', '?', '!']);
        if let Some((at, subscript @ '₀'..='₉')) = word.char_indices().next_back() {
            let plain = ecow::eco_format!("{}_{}", &word[..at], subscript as u32 - '₀' as u32);
            if self.variables.contains(&plain) {
                token.text = plain + &token.text[word.len()..];
            }
        }
    }
}
