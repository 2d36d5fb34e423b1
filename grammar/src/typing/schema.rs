//! The signatures of schema expressions.

use super::context::{Context, explained};
use super::names::Referent;
use super::predicate::logical;
use super::ty::Ty;
use super::typed::{Expr, Schema, SchemaKind, Signature};
use crate::core::{Name, Op};
use crate::diagnostic::{Diagnostic, most_similar};
use crate::source::Span;
use crate::syntax::ast::{Binder, Connective, Ident, Kind, SchemaText, Term};

impl Context<'_> {
    pub fn schema(&mut self, term: &Term) -> Schema {
        let (schema, strokes) = self.undecorated(term);
        if strokes.is_empty() { schema } else { schema.decorated(&strokes, term.span) }
    }

    /// A schema without its outermost strokes, and those strokes.
    pub fn undecorated(&mut self, term: &Term) -> (Schema, Name) {
        let used = self.findings.uses.len();
        let (schema, inner, outer) = self.nested(|context| match &term.kind {
            Kind::Name(name, actuals) => match context.resolve(name, actuals, term.span) {
                Referent::Schema(schema, strokes) => (schema, Name::new(), strokes),
                Referent::Value(set) => (context.as_schema(set), Name::new(), Name::new()),
            },
            Kind::Decorate(operand, strokes) => {
                let (schema, inner) = context.undecorated(operand);
                (schema, inner, strokes.clone())
            }
            _ => (context.compound(term), Name::new(), Name::new()),
        });
        self.findings.uses[used..].iter_mut().for_each(|(_, strokes)| strokes.push_str(&outer));
        (schema, inner + outer)
    }

    /// Whether a term is a schema by its form. People mix up the signs for composing relations and
    /// schemas, so there the first operand decides.
    pub fn is_schema(&self, term: &Term) -> bool {
        match &term.kind {
            Kind::Name(name, _) => self.names_schema(&name.text),
            Kind::Bracketed(inner) => self.is_schema(inner),
            Kind::Operator { name, operands, .. } => {
                schema_operator(name).is_some() && self.is_schema(&operands[0])
            }
            Kind::Connect(Connective::Compose, operands) => {
                operands.iter().any(|operand| self.is_schema(operand))
            }
            Kind::Bind(binder, ..) => matches!(binder, Binder::Forall | Binder::Exists | Binder::ExistsOne),
            Kind::Connect(..) | Kind::Not(_) | Kind::Schema(_) | Kind::Decorate(..) => true,
            Kind::Rename(..) | Kind::Hide(..) | Kind::Pre(_) => true,
            _ => false,
        }
    }

    fn compound(&mut self, term: &Term) -> Schema {
        let span = term.span;
        match &term.kind {
            Kind::Bracketed(inner) => self.schema(inner),
            Kind::Schema(text) => {
                let (text, _) = self.text(text);
                Schema { signature: text.signature.clone(), kind: SchemaKind::Text(Box::new(text)), span }
            }
            Kind::Not(operand) => {
                let operand = self.schema(operand);
                self.connect(Op::Not, vec![operand], span)
            }
            Kind::Connect(connective, operands) => self.combine(*connective, operands, span),
            Kind::Operator { name, operands, .. } if let Some(connective) = schema_operator(name) => {
                self.combine(connective, operands, span)
            }
            Kind::Bind(binder @ (Binder::Forall | Binder::Exists | Binder::ExistsOne), text, Some(body)) => {
                self.quantify(*binder, text, body, span)
            }
            Kind::Rename(operand, pairs) => self.rename(operand, pairs, span),
            Kind::Hide(operand, names) => {
                let operand = self.schema(operand);
                names.iter().for_each(|name| self.require_component(&operand.signature, name, "hide"));
                operand.hiding(|name| names.iter().any(|hidden| hidden.text == *name), span)
            }
            Kind::Pre(operand) => self.schema(operand).hiding(|name| name.ends_with(['\'', '!']), span),
            _ if self.is_predicate(term) => {
                let error = explained(span, "expected a schema", "this is a predicate");
                self.report(error.help("a predicate constrains a schema inside brackets: `[S | predicate]`"));
                Schema::error(span)
            }
            _ => {
                let set = self.expression(term);
                self.as_schema(set)
            }
        }
    }

    /// A set of bindings as a schema.
    pub fn as_schema(&mut self, set: Expr) -> Schema {
        let span = set.span;
        let is_set = matches!(set.ty.resolved(), Ty::Set(_) | Ty::Unknown(_) | Ty::Error);
        let element = if is_set { self.element(&set, "a schema") } else { set.ty.clone() };
        match self.form(&element, span) {
            Ty::Record(fields) if is_set => Schema {
                signature: fields.iter().cloned().collect(),
                kind: SchemaKind::Set(Box::new(set)),
                span,
            },
            Ty::Error => Schema::error(span),
            _ => {
                self.report(explained(span, "expected a schema", format!("this has type `{}`", set.ty)));
                Schema::error(span)
            }
        }
    }

    fn combine(&mut self, connective: Connective, operands: &[Term], span: Span) -> Schema {
        let operands: Vec<Schema> = operands.iter().map(|operand| self.schema(operand)).collect();
        if let Some(op) = logical(connective) {
            return self.connect(op, operands, span);
        }
        let combined = operands.into_iter().reduce(|left, right| self.join(connective, left, right, span));
        combined.unwrap_or_else(|| Schema::error(span))
    }

    /// Composition, piping or projection.
    pub fn join(&mut self, connective: Connective, left: Schema, right: Schema, span: Span) -> Schema {
        match connective {
            Connective::Compose => self.chain(left, right, ("'", ""), span),
            Connective::Pipe => self.chain(left, right, ("!", "?"), span),
            _ => {
                let kept = right.signature.clone();
                self.connect(Op::And, vec![left, right], span).hiding(|name| !kept.has(name), span)
            }
        }
    }

    fn connect(&mut self, op: Op, operands: Vec<Schema>, span: Span) -> Schema {
        let mut signature = Signature::default();
        operands.iter().for_each(|operand| self.merge(&mut signature, &operand.signature, operand.span));
        Schema { kind: SchemaKind::Connect(op, operands), signature, span }
    }

    /// `S ⨟ T` is `(S[x''/x'] ∧ T[x''/x]) ⧹ (x'')`, and `S ≫ T` is the same for `x!` and `x?`.
    fn chain(&mut self, left: Schema, right: Schema, (sent, received): (&str, &str), span: Span) -> Schema {
        let (mut outgoing, mut incoming) = (Vec::new(), Vec::<(Name, Name)>::new());
        for (name, ty) in &left.signature.components {
            let Some(word) = name.strip_suffix(sent) else { continue };
            let partner = Name::from(word) + received;
            let Some(other) = right.signature.components.get(&partner) else { continue };
            let mut middle = Name::from(word) + "''";
            while left.signature.has(&middle)
                || right.signature.has(&middle)
                || incoming.iter().any(|it| it.1 == middle)
            {
                middle.push('\'');
            }
            if ty.unify(other) {
                outgoing.push((name.clone(), middle.clone()));
                incoming.push((partner, middle));
            } else {
                let message = format!("`{name}` is passed to `{partner}`, which has another type");
                self.report(explained(span, message, format!("expected `{other}`, found `{ty}`")));
                return Schema::error(span);
            }
        }
        let operands = vec![self.renamed(left, &outgoing), self.renamed(right, &incoming)];
        self.connect(Op::And, operands, span).hiding(|name| incoming.iter().any(|it| it.1 == *name), span)
    }

    fn rename(&mut self, operand: &Term, pairs: &[(Ident, Ident)], span: Span) -> Schema {
        let operand = Schema { span, ..self.schema(operand) };
        self.require_distinct(pairs.iter().map(|(_, old)| old), "renamed");
        // ISO lets a renaming name what the schema lacks.
        if self.is_spiveys {
            pairs.iter().for_each(|(_, old)| self.require_component(&operand.signature, old, "rename"));
        }
        let changes: Vec<_> = pairs.iter().map(|(new, old)| (old.text.clone(), new.text.clone())).collect();
        self.renamed(operand, &changes)
    }

    /// `changes` are pairs of old and new.
    fn renamed(&mut self, operand: Schema, changes: &[(Name, Name)]) -> Schema {
        let new = |old: &Name| changes.iter().find(|change| change.0 == *old).map_or(old, |it| &it.1).clone();
        let names: Vec<Name> = operand.signature.names().map(new).collect();
        let mut signature = Signature { incomplete: operand.signature.incomplete, ..Signature::default() };
        for (name, ty) in names.iter().zip(operand.signature.components.values()) {
            self.add_component(&mut signature, name, ty, operand.span);
        }
        Schema { span: operand.span, kind: SchemaKind::Rename(Box::new(operand), names), signature }
    }

    fn require_component(&mut self, signature: &Signature, name: &Ident, verb: &str) {
        if !signature.has(&name.text) && !signature.incomplete {
            let error =
                Diagnostic::new(name.span, format!("there is no component `{}` to {verb}", name.text));
            self.report(Diagnostic { help: most_similar(&name.text, signature.names()), ..error });
        }
    }

    fn quantify(&mut self, binder: Binder, text: &SchemaText, body: &Term, span: Span) -> Schema {
        let (text, _) = self.text(text);
        let body = self.scoped(&text.signature, |context| context.schema(body));
        let mut signature = text.signature.clone();
        self.merge(&mut signature, &body.signature, body.span);
        signature.components.retain(|name, _| !text.signature.has(name));
        Schema { kind: SchemaKind::Quantify(binder, Box::new(text), Box::new(body)), signature, span }
    }
}

/// The schema operator that people write with this sign of the toolkit.
fn schema_operator(name: &Ident) -> Option<Connective> {
    match name.text.as_str() {
        "_ ⨾ _" => Some(Connective::Compose),
        "_ ↾ _" => Some(Connective::Project),
        _ => None,
    }
}
