//! The types of expressions.

use super::context::{Context, explained, spelling};
use super::ty::Ty;
use super::typed::{Expr, ExprKind};
use crate::core::{Name, Op};
use crate::diagnostic::{Diagnostic, most_similar};
use crate::source::Span;
use crate::syntax::ast::{Binder, Connective, Declaration, Ident, Kind, Role, SchemaText, Term};

impl Context<'_> {
    pub fn expression(&mut self, term: &Term) -> Expr {
        self.nested(|context| context.expression_here(term))
    }

    fn expression_here(&mut self, term: &Term) -> Expr {
        let span = term.span;
        match &term.kind {
            Kind::Name(name, _) if self.is_printers_word(name, "undefined") => {
                Expr::op(Op::Undefined, [], self.unknown(), span)
            }
            // The empty sequence of zed-csp. It is not the toolkit's, so that any spec may have a `nil` of its own.
            Kind::Name(name, _) if name.text == "nil" && !self.is_declared("nil") && !self.incomplete => {
                self.display(Op::Seq, &[], span)
            }
            Kind::Name(name, actuals) => self.value_of(name, actuals, span),
            Kind::Number(number) => Expr { kind: ExprKind::Number(number.clone()), ty: Ty::INT, span },
            Kind::Text(text) => self.string(text, span),
            Kind::Truth(truth) => self.value_of(&Ident { text: truth.to_string().into(), span }, &[], span),
            Kind::Bracketed(inner) => self.expression(inner),
            Kind::Operator { role: Role::Relation, .. } | Kind::Equal(..) | Kind::Member(..) => {
                self.fail(explained(span, "expected an expression", "this is a predicate"))
            }
            Kind::Operator { name, role: Role::Generic, operands } => self.value_of(name, operands, span),
            Kind::Operator { name, operands, .. } if !self.is_schema(term) => {
                self.operation(name, operands, span)
            }
            Kind::Connect(Connective::Compose, operands) if !self.is_schema(term) => {
                self.composition(operands, span)
            }
            Kind::Apply(function, argument) => self.application(function, argument, span),
            Kind::Product(sets) => self.product(sets, span),
            Kind::Tuple(parts) => Expr::tuple(self.expressions(parts), span),
            Kind::Set(elements) => self.set_display(elements, span),
            Kind::Sequence(elements) | Kind::List(elements) => self.display(Op::Seq, elements, span),
            Kind::Bag(elements) => self.display(Op::Bag, elements, span),
            Kind::Binding(fields) => self.binding(fields, span),
            Kind::Select(binding, name) => {
                let binding = self.expression(binding);
                self.selection(binding, name, span)
            }
            Kind::Project(tuple, position) => self.projection(tuple, *position, span),
            Kind::Theta(schema) => {
                // Only the names of the components matter, so the schema's parameters need not be known.
                let implicit = self.findings.implicit.len();
                let (schema, strokes) = self.undecorated(schema);
                self.findings.implicit.truncate(implicit);
                self.theta(&schema.signature, &strokes, span)
            }
            Kind::If(condition, then, otherwise) => self.conditional(condition, [then, otherwise], span),
            Kind::Bind(
                binder @ (Binder::Lambda | Binder::Mu | Binder::Let | Binder::Comprehension),
                text,
                body,
            ) => self.abstraction(*binder, text, body.as_deref(), span),
            Kind::Error => self.excused(span),
            _ => self.schema(term).bindings(),
        }
    }

    pub fn expressions(&mut self, terms: &[Term]) -> Vec<Expr> {
        terms.iter().map(|term| self.expression(term)).collect()
    }

    /// Whether a name is one with which the printer writes what Z has no notation for.
    pub fn is_printers_word(&self, name: &Ident, word: &str) -> bool {
        self.lone && name.text == word && !self.is_declared(word)
    }

    /// A quoted string is a name if it is declared as one, and else an element of some given set.
    pub fn string(&mut self, text: &Name, span: Span) -> Expr {
        let quoted = Ident { text: ecow::eco_format!("\"{text}\""), span };
        if self.is_declared(&quoted.text) {
            return self.value_of(&quoted, &[], span);
        }
        let ty = self.unknown();
        self.findings.strings.push((span, ty.clone()));
        Expr { kind: ExprKind::Text(text.clone()), ty, span }
    }

    fn operation(&mut self, name: &Ident, operands: &[Term], span: Span) -> Expr {
        let function = self.value_of(name, &[], name.span);
        let argument = Expr::tuple(self.expressions(operands), span);
        self.apply(function, argument, Some(&name.text), span)
    }

    /// `⨟` between values, which are relations or sets of bindings.
    fn composition(&mut self, operands: &[Term], span: Span) -> Expr {
        let composed = self.expressions(operands).into_iter().reduce(|left, right| {
            if let Some(Ty::Tuple(_)) = left.ty.element() {
                let name = Ident { text: "_ ⨾ _".into(), span };
                let function = self.value_of(&name, &[], span);
                return self.apply(function, Expr::tuple(vec![left, right], span), Some(&name.text), span);
            }
            let (left, right) = (self.as_schema(left), self.as_schema(right));
            self.join(Connective::Compose, left, right, span).bindings()
        });
        composed.unwrap_or_else(|| Expr::error(span))
    }

    fn application(&mut self, function: &Term, argument: &Term, span: Span) -> Expr {
        let name = if let Kind::Name(name, _) = &function.kind { Some(name.text.as_str()) } else { None };
        let command = name.and_then(|name| self.shadowed_command(name, function.span));
        let function = command.unwrap_or_else(|| self.expression(function));
        let (inner, fields) = selections(argument);
        let mut value = self.expression(inner);
        // Z reads `f(x).y` as `f (x.y)`. Where `x` has no `y`, it can only mean `(f x).y`.
        let has = |field: &Ident| matches!(value.ty.resolved(), Ty::Record(own) if own.iter().any(|it| it.0 == field.text));
        let is_bracketed = matches!(inner.kind, Kind::Bracketed(_) | Kind::Tuple(_));
        if is_bracketed && value.ty.is_determined() && fields.first().is_some_and(|(field, _)| !has(field)) {
            value = self.apply(function, value, name, Span { end: inner.span.end, ..span });
            return fields.iter().fold(value, |value, (field, _)| {
                self.selection(value, field, Span { end: field.span.end, ..span })
            });
        }
        value = fields.iter().fold(value, |value, (field, span)| self.selection(value, field, *span));
        self.apply(function, value, name, span)
    }

    fn apply(&mut self, function: Expr, argument: Expr, name: Option<&str>, span: Span) -> Expr {
        let (parameter, result) = match function.ty.element() {
            Some(Ty::Tuple(sides)) if sides.len() == 2 => (sides[0].clone(), sides[1].clone()),
            _ if matches!(function.ty.resolved(), Ty::Error) => return self.excused(span),
            // An undeclared word after an operand was meant as an operator, and has been reported.
            _ if matches!(argument.ty.resolved(), Ty::Error) => return self.excused(span),
            _ => (self.unknown(), self.unknown()),
        };
        if !function.ty.unify(&Ty::relation(parameter.clone(), result.clone())) {
            let message = "only a function can be applied";
            let error = explained(function.span, message, format!("this has type `{}`", function.ty));
            let error = error.label(argument.span, "it is applied to this");
            return self
                .fail(error.help("is an operator missing between them, or a `\\\\` at the end of a line?"));
        }
        let fits = self.expect_argument(&argument, &parameter, name);
        Expr::op(Op::Apply, [function, argument], if fits { result } else { Ty::Error }, span)
    }

    /// Checks what a function or a relation is given, pointing at the operand that is wrong.
    pub fn expect_argument(&mut self, argument: &Expr, parameter: &Ty, name: Option<&str>) -> bool {
        let whose = || name.map_or("this function".into(), |name| format!("`{}`", spelling(name)));
        let infix = name.is_some_and(|name| name.starts_with("_ ") && name.ends_with(" _"));
        match (argument.operands(), parameter.resolved()) {
            (operands, Ty::Tuple(types)) if operands.len() == types.len() => {
                let fitting = operands.iter().zip(&**types).enumerate().filter(|(index, (operand, ty))| {
                    self.expect(operand, ty, || match (infix && types.len() == 2, index) {
                        (true, 0) => format!("the left operand of {} has the wrong type", whose()),
                        (true, _) => format!("the right operand of {} has the wrong type", whose()),
                        (false, _) => format!("argument {} of {} has the wrong type", index + 1, whose()),
                    })
                });
                fitting.count() == types.len()
            }
            _ => {
                self.expect(argument, parameter, || format!("the argument of {} has the wrong type", whose()))
            }
        }
    }

    fn product(&mut self, sets: &[Term], span: Span) -> Expr {
        let sets = self.expressions(sets);
        let parts = sets.iter().map(|set| self.element(set, "an operand of `×`")).collect();
        Expr::op(Op::Cross, sets, Ty::set(Ty::Tuple(parts)), span)
    }

    /// `{S}`, for a schema `S`, is Spivey's comprehension.
    fn set_display(&mut self, elements: &[Term], span: Span) -> Expr {
        if let [only @ Term { kind: Kind::Name(name, _), .. }] = elements
            && self.names_schema(&name.text)
        {
            let text = SchemaText { declarations: vec![Declaration::Include(only.clone())], predicate: None };
            return self.abstraction(Binder::Comprehension, &text, None, span);
        }
        self.display(Op::Set, elements, span)
    }

    fn display(&mut self, op: Op, elements: &[Term], span: Span) -> Expr {
        let elements = self.expressions(elements);
        let mut element = elements.first().map_or_else(|| self.unknown(), |first| first.ty.clone());
        for other in elements.iter().skip(1) {
            if !self.expect(other, &element, || "the elements of a display differ in type".into()) {
                element = Ty::Error;
            }
        }
        let ty = match op {
            Op::Seq => Ty::relation(Ty::INT, element),
            Op::Bag => Ty::relation(element, Ty::INT),
            _ => Ty::set(element),
        };
        Expr::op(op, elements, ty, span)
    }

    fn binding(&mut self, fields: &[(Ident, Term)], span: Span) -> Expr {
        self.require_distinct(fields.iter().map(|(name, _)| name), "given a value");
        let fields = fields.iter().map(|(name, value)| (name.text.clone(), self.expression(value))).collect();
        Expr::record(fields, span)
    }

    /// Reports each name that is repeated. `what` says what was done to it twice.
    pub fn require_distinct<'n>(&mut self, names: impl Iterator<Item = &'n Ident>, what: &str) {
        let mut seen = rustc_hash::FxHashSet::default();
        for name in names.filter(|name| !seen.insert(&name.text)) {
            self.report(Diagnostic::new(name.span, format!("`{}` is {what} twice", name.text)));
        }
    }

    fn selection(&mut self, binding: Expr, name: &Ident, span: Span) -> Expr {
        match self.form(&binding.ty, binding.span) {
            Ty::Error => Expr::error(span),
            Ty::Record(fields) => match fields.iter().position(|(field, _)| *field == name.text) {
                Some(index) => Expr::op(Op::Part(index as u32), [binding], fields[index].1.clone(), span),
                None => {
                    let error = Diagnostic::new(name.span, format!("there is no component `{}`", name.text));
                    let error = error.label(binding.span, format!("this has type `{}`", binding.ty));
                    let help = most_similar(&name.text, fields.iter().map(|(field, _)| field));
                    self.fail(Diagnostic { help, ..error })
                }
            },
            other => {
                let found = format!("expected a binding, found `{other}`");
                self.fail(explained(binding.span, format!("cannot select `{}`", name.text), found))
            }
        }
    }

    fn projection(&mut self, tuple: &Term, position: u32, span: Span) -> Expr {
        let tuple = self.expression(tuple);
        match self.form(&tuple.ty, tuple.span) {
            Ty::Error => Expr::error(span),
            Ty::Tuple(parts) if (1..=parts.len()).contains(&(position as usize)) => {
                Expr::op(Op::Part(position - 1), [tuple], parts[position as usize - 1].clone(), span)
            }
            other => {
                let message = format!("there is no component {position}");
                self.fail(explained(tuple.span, message, format!("this has type `{other}`")))
            }
        }
    }

    fn conditional(&mut self, condition: &Term, branches: [&Term; 2], span: Span) -> Expr {
        let condition = self.predicate(condition);
        let [then, otherwise] = branches.map(|branch| self.expression(branch));
        let agree = self.expect(&otherwise, &then.ty, || "the branches of `if` differ in type".into());
        let ty = if agree { then.ty.clone() } else { Ty::Error };
        Expr::op(Op::If, [condition, then, otherwise], ty, span)
    }

    /// A λ, a μ, a `let` or a comprehension.
    fn abstraction(&mut self, binder: Binder, text: &SchemaText, body: Option<&Term>, span: Span) -> Expr {
        let (text, characteristic) = self.text(text);
        let body = self.scoped(&text.signature, |context| {
            let body = body.map(|body| context.expression(body));
            match body {
                Some(body) if binder != Binder::Lambda => body,
                _ => {
                    let tuple = context.characteristic_tuple(&characteristic, span);
                    Expr::tuple([tuple].into_iter().chain(body).collect(), span)
                }
            }
        });
        let is_set = matches!(binder, Binder::Lambda | Binder::Comprehension);
        let ty = if is_set { Ty::set(body.ty.clone()) } else { body.ty.clone() };
        Expr { kind: ExprKind::Bind(binder, Box::new(text), Box::new(body)), ty, span }
    }
}

/// `e.a.b` as `e`, and each selected name with the span that it ends.
fn selections(term: &Term) -> (&Term, Vec<(&Ident, Span)>) {
    let Kind::Select(binding, name) = &term.kind else { return (term, Vec::new()) };
    let (inner, mut fields) = selections(binding);
    fields.push((name, term.span));
    (inner, fields)
}
