//! Resolving names: to variables, to globals, to decorated schemas and to the default Δ and Ξ.

use super::context::{Context, explained, spelling};
use super::environment::Meaning;
use super::ty::Ty;
use super::typed::{Expr, ExprKind, Id, Schema, SchemaKind, Signature};
use crate::core::Name;
use crate::diagnostic::{Diagnostic, most_similar};
use crate::source::Span;
use crate::syntax;
use crate::syntax::ast::{self, Ident, is_stroke};

/// What a name means.
pub enum Referent {
    Value(Expr),
    /// A schema, and the strokes that decorate it.
    Schema(Schema, Name),
}

impl Context<'_> {
    pub fn resolve(&mut self, name: &Ident, actuals: &[ast::Term], span: Span) -> Referent {
        let Some(word) = self.declared_word(&name.text) else {
            // ISO's `(succ _)` is Spivey's `succ`.
            if let Some(word) = name.text.strip_suffix(" _").filter(|word| self.is_declared(word)) {
                return self.referent(word, actuals, span);
            }
            return Referent::Value(self.undeclared(&name.text, name.span));
        };
        let strokes = &name.text[word.len()..];
        match self.referent(word, actuals, span) {
            Referent::Schema(schema, _) => Referent::Schema(schema, strokes.into()),
            value if strokes.is_empty() => value,
            Referent::Value(set) => Referent::Schema(self.as_schema(set), strokes.into()),
        }
    }

    /// The value of a name, such as an operator's, that has nothing written after it.
    pub fn value_of(&mut self, name: &Ident, actuals: &[ast::Term], span: Span) -> Expr {
        let used = self.findings.uses.len();
        let value = match self.resolve(name, actuals, span) {
            Referent::Value(value) => value,
            Referent::Schema(schema, strokes) if strokes.is_empty() => schema.bindings(),
            Referent::Schema(schema, strokes) => schema.decorated(&strokes, span).bindings(),
        };
        self.findings.uses.truncate(used);
        value
    }

    /// In Spivey's Z `\dom` and `dom` are two names, so a `dom` that is no function does not hide the toolkit's.
    pub fn shadowed_command(&mut self, name: &str, span: Span) -> Option<Expr> {
        if !matches!(name, "dom" | "ran") || self.is_function(name) {
            return None;
        }
        match self.instance(self.environment.candidates(name).next()?, &[], span) {
            Referent::Value(function) => Some(function),
            Referent::Schema(..) => None,
        }
    }

    /// Whether a name is that of a schema, as opposed to some other set of bindings.
    pub fn names_schema(&self, name: &str) -> bool {
        self.declared_word(name).is_some_and(|word| match (self.local(word), self.global(word)) {
            (Some(_), _) => false,
            (None, Some(id)) => matches!(self.environment.get(id).meaning, Meaning::Schema { .. }),
            (None, None) => true,
        })
    }

    pub fn is_declared(&self, name: &str) -> bool {
        self.local(name).is_some() || self.global(name).is_some()
    }

    fn local(&self, name: &str) -> Option<&Ty> {
        self.locals.iter().rfind(|(local, _)| local == name).map(|(_, ty)| ty)
    }

    /// A lone term also sees the sections that the last one does not.
    fn global(&self, name: &str) -> Option<Id> {
        let found = self.environment.find(name, self.place);
        found.or_else(|| self.environment.candidates(name).next().filter(|_| self.lone))
    }

    /// The part of a name that is declared. The rest is strokes that decorate a schema.
    fn declared_word<'n>(&self, name: &'n str) -> Option<&'n str> {
        if self.is_declared(name) {
            return Some(name);
        }
        let words = || std::iter::successors(Some(name), |word| word.strip_suffix(is_stroke));
        let changes = |word: &&str| changed(word).is_some_and(|state| self.is_declared(state));
        words().find(|word| self.may_be_schema(word)).or_else(|| words().find(changes))
    }

    fn may_be_schema(&self, name: &str) -> bool {
        self.global(name).map(|id| self.environment.get(id)).is_some_and(|found| match found.meaning {
            Meaning::Schema { .. } | Meaning::Pending | Meaning::Broken => self.local(name).is_none(),
            Meaning::Abbreviation(_) => matches!(found.ty.element(), Some(Ty::Record(_))),
            _ => false,
        })
    }

    fn referent(&mut self, word: &str, actuals: &[ast::Term], span: Span) -> Referent {
        if let Some(ty) = self.local(word).cloned() {
            self.actuals(word, &[], actuals, span);
            return Referent::Value(Expr { kind: ExprKind::Local(word.into()), ty, span });
        }
        match self.global(word) {
            Some(id) => self.instance(id, actuals, span),
            None => Referent::Schema(self.default_change(word, actuals, span), Name::new()),
        }
    }

    fn instance(&mut self, id: Id, actuals: &[ast::Term], span: Span) -> Referent {
        let definition = self.environment.get(id);
        if matches!(definition.meaning, Meaning::Pending | Meaning::Broken) {
            // In an incomplete scope the name may be a hidden variable's, and so be no true need.
            if matches!(definition.meaning, Meaning::Pending) && !self.incomplete {
                self.findings.needs.push((id, span));
            }
            return Referent::Value(self.excused(span));
        }
        // A name for a string is in whichever given set each use needs.
        if let Meaning::Abbreviation(body) = &definition.meaning
            && let ExprKind::Text(text) = &body.kind
        {
            return Referent::Value(self.string(text, span));
        }
        self.findings.tainted |= matches!(definition.ty, Ty::Error);
        self.findings.depth = self.findings.depth.max(self.nesting + definition.depth);
        let (sets, types) = self.actuals(&definition.name, &definition.formals, actuals, span);
        let Meaning::Schema { body, .. } = &definition.meaning else {
            let ty = definition.ty.instance(&types);
            return Referent::Value(Expr { kind: ExprKind::Global(id, sets), ty, span });
        };
        let mut signature = body.signature.clone();
        signature.components.values_mut().for_each(|ty| *ty = ty.instance(&types));
        self.findings.uses.push((definition.name.clone(), Name::new()));
        Referent::Schema(Schema { kind: SchemaKind::Named(id, sets), signature, span }, Name::new())
    }

    /// The set and the type that each formal parameter stands for.
    fn actuals(
        &mut self,
        name: &str,
        formals: &[Name],
        written: &[ast::Term],
        span: Span,
    ) -> (Vec<Expr>, Vec<(Name, Ty)>) {
        let mut sets: Vec<Expr> = written.iter().map(|actual| self.expression(actual)).collect();
        if written.is_empty() {
            for _ in formals {
                let ty = self.unknown();
                self.findings.implicit.push((name.into(), span, ty.clone()));
                sets.push(Expr::carrier(ty, span));
            }
        } else if written.len() != formals.len() {
            let message = match formals.len() {
                0 => format!("`{}` is not generic", spelling(name)),
                count => format!("`{}` takes {count} generic parameter(s)", spelling(name)),
            };
            sets =
                vec![self.fail(explained(span, message, format!("{} given", written.len()))); formals.len()];
        }
        let role = || format!("a parameter of `{}`", spelling(name));
        let element = |set: &Expr| match set.ty.element() {
            Some(element) => element.clone(),
            None => self.element(set, &role()),
        };
        let types = formals.iter().cloned().zip(sets.iter().map(element)).collect();
        (sets, types)
    }

    fn default_change(&mut self, name: &str, actuals: &[ast::Term], span: Span) -> Schema {
        let used = self.findings.uses.len();
        let state = match self.referent(changed(name).unwrap_or(name), actuals, span) {
            Referent::Schema(state, _) => state,
            Referent::Value(set) => self.as_schema(set),
        };
        self.findings.uses.truncate(used);
        self.findings.uses.push((name.into(), Name::new()));
        let mut signature = state.signature.clone();
        for (name, ty) in &state.signature.components {
            self.add_component(&mut signature, &(name.clone() + "'"), ty, span);
        }
        let unchanged = name.starts_with('Ξ');
        Schema {
            kind: SchemaKind::Change { name: name.into(), state: Box::new(state), unchanged },
            signature,
            span,
        }
    }

    /// The variables in scope that a schema's components stand for, once decorated.
    pub fn components(&mut self, signature: &Signature, strokes: &str, span: Span) -> Vec<(Name, Expr)> {
        let mut missing = Vec::new();
        let mut values = Vec::new();
        for name in signature.names() {
            let text = name.clone() + strokes;
            let value = if self.is_declared(&text) {
                self.value_of(&Ident { text, span }, &[], span)
            } else {
                missing.push(format!("`{text}`"));
                self.excused(span)
            };
            values.push((name.clone(), value));
        }
        if !missing.is_empty() && !self.incomplete {
            let message = "this schema's components are not all in scope";
            let error = explained(span, message, format!("not declared: {}", missing.join(", ")));
            self.report(error.help("include the schema among the declarations"));
        }
        values
    }

    /// Reports a name that is not declared, once in a paragraph.
    fn undeclared(&mut self, name: &Name, span: Span) -> Expr {
        if self.incomplete || self.findings.undeclared.contains(name) {
            return self.excused(span);
        }
        self.findings.undeclared.push(name.clone());
        let name = changed(name).unwrap_or(name);
        let error = Diagnostic::new(span, format!("`{}` is not declared", spelling(name)));
        self.fail(Diagnostic { help: self.advice(name), ..error })
    }

    fn advice(&self, name: &str) -> Option<String> {
        if self.declaring.iter().any(|declared| declared == name) {
            return Some(
                "a variable is not in scope in the declarations beside it: use it in the predicate".into(),
            );
        }
        if self.environment.candidates(name).next().is_some() {
            return Some("it is declared in a section that is not among this one's parents".into());
        }
        if let Some(before) = name.strip_suffix('\'').filter(|before| self.local(before).is_some()) {
            return Some(format!("only `{before}` is in scope: an operation includes its state with Δ or Ξ"));
        }
        let spaced = syntax::missing_space(&format!("\\{name}"));
        if let Some(spaced) =
            spaced.filter(|it| it.rsplit('~').next().is_some_and(|rest| self.is_declared(rest)))
        {
            return Some(format!("is a `~` missing, as in `{spaced}`?"));
        }
        let names = self.locals.iter().map(|(local, _)| local).chain(self.environment.names());
        let similar = most_similar(name, names.filter(|name| self.is_declared(name)));
        let mut splits = name.char_indices().map(|(at, _)| name.split_at(at));
        match splits.rfind(|(function, argument)| self.is_function(function) && self.is_declared(argument)) {
            Some((function, argument)) => Some(format!("is a `~` missing, as in `{function}~{argument}`?")),
            None => similar,
        }
    }

    fn is_function(&self, name: &str) -> bool {
        let ty = self.local(name).or_else(|| self.global(name).map(|id| &self.environment.get(id).ty));
        matches!(ty.and_then(Ty::element), Some(Ty::Tuple(sides)) if sides.len() == 2)
    }
}

/// The `S` of `ΔS` or `ΞS`.
fn changed(name: &str) -> Option<&str> {
    name.strip_prefix(['Δ', 'Ξ']).filter(|state| !state.is_empty())
}
