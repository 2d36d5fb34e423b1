//! Cuts Unicode Z into tokens. Operators come out as names, to be classified afterwards.

use ecow::{EcoString, eco_format};

use super::token::{Bracket, Class, Infix, Token};
use crate::syntax::ast::{Binder, Connective, is_stroke, subscript};
use crate::syntax::markup::{BOUNDARY, COMMAND, Glyph, SOURCE_LINE, UNDERLINE};
use crate::syntax::operators::STAR;

const MAX_DIGITS: usize = 10_000;

/// Symbols of several characters, and their usual spelling. A longer one comes before its prefixes.
#[rustfmt::skip]
const LIGATURES: &[(&str, &str)] = &[
    ("::=", "::="), (":=", ":="), ("==>", "⇒"), ("==", "=="), ("=>", "⇒"), ("<=>", "⇔"), ("<->", "↔"), ("<=", "≤"),
    ("<<", "⟪"), (">=", "≥"), (">>", "≫"), ("/=", "≠"), ("!=", "≠"), ("/\\", "∧"), ("\\/", "∨"), ("&&", "∧"),
    ("||", "∨"), ("|->", "↦"), ("+->", "⇸"), ("-->", "→"), ("->", "→"), ("...", ".."), ("..", ".."),
    (",,", ",,"), ("⁀/", "⁀/"), ("=\u{302}", "≙"), ("⁻¹", "∼"), ("↗+↙", "⁺"), ("↗*↙", STAR),
    ("↗⋆↙", STAR), ("↗∼↙", "∼"), ("↗-1↙", "∼"), ("↗⁀↙", "⁀"), ("‥", ".."), ("…", ".."),
    ("(|", "⦇"), ("|)", "⦈"),
];

pub fn lex(glyphs: &[Glyph], symbols: &[EcoString]) -> Vec<Token> {
    let mut lexer = Lexer { glyphs, symbols, at: 0 };
    let mut tokens: Vec<Token> = Vec::with_capacity(glyphs.len() / 4);
    let mut starts_line = false;
    while let Some(c) = lexer.peek() {
        if c == SOURCE_LINE || c == BOUNDARY || is_blank(c) {
            starts_line |= c == SOURCE_LINE;
            lexer.at += 1;
            continue;
        }
        let start = lexer.at;
        let (class, text) = lexer.token(c);
        let span = glyphs[start].span.to(glyphs[lexer.at - 1].span);
        let bare = c.is_ascii_alphabetic();
        tokens.push(Token { class, text, span, starts_line: std::mem::take(&mut starts_line), bare });
    }
    tokens
}

struct Lexer<'a> {
    glyphs: &'a [Glyph],
    /// The spec's own operators of several characters.
    symbols: &'a [EcoString],
    at: usize,
}

impl Lexer<'_> {
    fn peek(&self) -> Option<char> {
        self.glyphs.get(self.at).map(|glyph| usual(glyph.c))
    }

    fn take_while(&mut self, text: &mut EcoString, keep: impl Fn(char) -> bool) {
        while let Some(c) = self.peek().filter(|&c| keep(c)) {
            text.push(c);
            self.at += 1;
        }
    }

    /// Moves over characters that `skip`, provided that one that is `wanted` comes next.
    fn skip_to(&mut self, skip: impl Fn(char) -> bool, wanted: impl Fn(char) -> bool) -> bool {
        let next =
            self.glyphs[self.at..].iter().position(|glyph| !skip(glyph.c)).map(|offset| self.at + offset);
        let found = next.filter(|&next| wanted(usual(self.glyphs[next].c)));
        self.at = found.unwrap_or(self.at);
        found.is_some()
    }

    /// Moves over `text`, whatever boundaries lie within it.
    fn eat(&mut self, text: &str) -> bool {
        let mut ahead = self.glyphs[self.at..].iter().enumerate().filter(|(_, glyph)| glyph.c != BOUNDARY);
        let mut length = 0;
        let found = text.chars().all(|c| {
            let next = ahead.next().inspect(|(offset, _)| length = offset + 1);
            next.is_some_and(|(_, glyph)| glyph.c == c || usual(glyph.c) == c)
        });
        self.at += if found { length } else { 0 };
        found
    }

    fn token(&mut self, first: char) -> (Class, EcoString) {
        let mut text = EcoString::new();
        match first {
            COMMAND => {
                self.at += 1;
                self.word()
            }
            UNDERLINE => {
                self.at += 1;
                match self.skip_to(|c| matches!(c, BOUNDARY | COMMAND | ' '), char::is_alphabetic) {
                    true => (Class::Infix(Infix::Underlined), self.word().1),
                    false => (Class::Invalid, "`\\inrel` needs the name of a relation".into()),
                }
            }
            '"' => self.string(),
            '0'..='9' => {
                self.take_while(&mut text, |c| c.is_ascii_digit());
                match text.len() > MAX_DIGITS {
                    true => (Class::Invalid, eco_format!("a number may have at most {MAX_DIGITS} digits")),
                    false => (Class::Number, text),
                }
            }
            _ if first.is_alphabetic() && !"λμθℙ𝔽".contains(first) => self.word(),
            _ if first == '!' && self.eat("!=") => (Class::Name, "≠".into()),
            _ if is_stroke(first) => {
                self.strokes(&mut text);
                (Class::Strokes, text)
            }
            _ => self.symbol(first),
        }
    }

    fn word(&mut self) -> (Class, EcoString) {
        let continues = |c: char| c.is_alphabetic() || c.is_ascii_digit() || c == '_' || c == '$';
        let mut text = EcoString::new();
        self.take_while(&mut text, continues);
        if (text == "Δ" || text == "Ξ")
            && self.skip_to(|c| matches!(c, BOUNDARY | COMMAND | ' '), char::is_alphabetic)
        {
            self.take_while(&mut text, continues);
        }
        self.strokes(&mut text);
        (if text == "true" || text == "false" { Class::Truth } else { Class::Name }, text)
    }

    fn strokes(&mut self, text: &mut EcoString) {
        while self.skip_to(|c| c == BOUNDARY, |c| is_stroke(c) || c == '↘' || c == '↗') {
            let before = self.at;
            self.take_while(text, is_stroke);
            if self.eat("↗'↙") {
                text.push('\'');
            } else if let [Glyph { c: '↘', .. }, digit, Glyph { c: '↖', .. }, ..] = self.glyphs[self.at..]
                && let Some(stroke) = subscript(digit.c)
            {
                text.push(stroke);
                self.at += 3;
            }
            if self.at == before {
                return;
            }
        }
    }

    fn string(&mut self) -> (Class, EcoString) {
        let inside =
            self.glyphs[self.at + 1..].iter().map(|glyph| glyph.c).take_while(|c| !"\"\n".contains(*c));
        let text: EcoString = inside.collect();
        self.at += 1 + text.chars().count();
        match self.eat("\"") {
            true => (Class::Text, text),
            false => (Class::Invalid, "this string has no closing quote on its line".into()),
        }
    }

    fn symbol(&mut self, first: char) -> (Class, EcoString) {
        let symbols = self.symbols;
        let own = symbols.iter().find(|symbol| symbol.starts_with(first) && self.eat(symbol)).cloned();
        let mut ligatures = LIGATURES.iter().filter(|(written, _)| written.starts_with(first));
        let mut text = own
            .or_else(|| ligatures.find(|(written, _)| self.eat(written)).map(|&(_, usual)| usual.into()))
            .unwrap_or_else(|| {
                self.at += 1;
                first.into()
            });
        match class_of(&text) {
            Class::Name if first == char::REPLACEMENT_CHARACTER => {
                (Class::Invalid, "this character is not valid UTF-8; save the file as UTF-8".into())
            }
            Class::Name if first.is_control() || first == '%' => {
                (Class::Invalid, eco_format!("the character {first:?} is no part of Z"))
            }
            Class::Name if text != "↗" => {
                self.strokes(&mut text);
                (Class::Name, text)
            }
            Class::Binder(Binder::Exists) if self.eat("₁") || self.eat("↘1↖") || self.eat("!") => {
                (Class::Binder(Binder::ExistsOne), "∃₁".into())
            }
            Class::Turnstile => {
                if self.skip_to(|c| c == BOUNDARY || c == ' ', |c| c == '?') {
                    self.take_while(&mut text, |c| c == '?');
                }
                (Class::Turnstile, text)
            }
            class => (class, text),
        }
    }
}

/// The class of a symbol. One that the language gives no meaning is a name.
pub fn class_of(symbol: &str) -> Class {
    let connective = |connective| Class::Infix(Infix::Connective(connective));
    match symbol {
        "(" => Class::Left(Bracket::Round),
        ")" => Class::Right(Bracket::Round),
        "[" => Class::Left(Bracket::Square),
        "]" => Class::Right(Bracket::Square),
        "{" => Class::Left(Bracket::Curly),
        "}" => Class::Right(Bracket::Curly),
        "⟨" => Class::Left(Bracket::Sequence),
        "⟩" => Class::Right(Bracket::Sequence),
        "⟦" => Class::Left(Bracket::Bag),
        "⟧" => Class::Right(Bracket::Bag),
        "⦉" => Class::Left(Bracket::Binding),
        "⦊" => Class::Right(Bracket::Binding),
        "⟪" => Class::Left(Bracket::Data),
        "⟫" => Class::Right(Bracket::Data),
        "∧" => connective(Connective::And),
        "∨" => connective(Connective::Or),
        "⇒" => connective(Connective::Implies),
        "⇔" => connective(Connective::Iff),
        "⨟" => connective(Connective::Compose),
        "≫" => connective(Connective::Pipe),
        "⨡" => connective(Connective::Project),
        "=" => Class::Infix(Infix::Equal),
        "∈" => Class::Infix(Infix::Member),
        "×" => Class::Infix(Infix::Cross),
        "∀" => Class::Binder(Binder::Forall),
        "∃" => Class::Binder(Binder::Exists),
        "λ" => Class::Binder(Binder::Lambda),
        "μ" => Class::Binder(Binder::Mu),
        "¬" => Class::Not,
        "θ" => Class::Theta,
        "⧹" => Class::Hide,
        "•" => Class::Spot,
        "|" => Class::Bar,
        ":" => Class::Colon,
        "," => Class::Comma,
        ";" => Class::Semicolon,
        "\n" => Class::Break,
        "." => Class::Dot,
        "/" => Class::Slash,
        "==" => Class::Equals,
        ":=" => Class::Becomes,
        "≙" => Class::Defs,
        "::=" => Class::Free,
        "&" => Class::Ampersand,
        "⊢" => Class::Turnstile,
        "_" | ",," => Class::Slot,
        _ => Class::Name,
    }
}

/// The character of Z for which people use `c`.
fn usual(c: char) -> char {
    match c {
        '′' | '’' => '\'',
        '−' | '–' => '-',
        '⦁' | '∙' | '·' | '@' => '•',
        '∣' | '❙' => '|',
        '〈' => '⟨',
        '〉' => '⟩',
        '《' | '«' => '⟪',
        '》' | '»' => '⟫',
        '⦃' => '⦉',
        '⦄' => '⦊',
        '≜' | '≝' => '≙',
        '⩽' => '≤',
        '⩾' => '≥',
        '∆' => 'Δ',
        'µ' | '𝜇' => 'μ',
        '𝜆' => 'λ',
        '𝜃' => 'θ',
        '⟹' => '⇒',
        '⟺' => '⇔',
        '⟶' => '→',
        '⟷' => '↔',
        '⟼' => '↦',
        '⨠' => '≫',
        '⊲' => '◁',
        '⊳' => '▷',
        '⌢' | '^' => '⁀',
        '\\' => '∖',
        '∗' => '*',
        '⌀' => '∅',
        '⨯' => '×',
        _ => c,
    }
}

fn is_blank(c: char) -> bool {
    c != '\n' && c.is_whitespace() || matches!(c, '\u{FEFF}' | '\u{200B}' | '\u{FE0E}' | '\u{FE0F}')
}
