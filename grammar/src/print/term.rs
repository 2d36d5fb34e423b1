//! Core terms as Z, with as few brackets as leave a reader in no doubt.

use super::phrase::{Level, Phrase, is_operand, is_template, unambiguous};
use super::types::carrier;
use crate::core::{Kind, Label, Name, Op, Term, Type, Var};
use crate::natives::name_of;
use crate::spec::Spec;
use crate::syntax::ast;

pub struct Printer<'a> {
    spec: &'a Spec,
    /// What each variable in scope is called, the innermost last.
    pub names: Vec<(Var, Name)>,
}

impl<'a> Printer<'a> {
    pub fn new(spec: &'a Spec, term: &Term) -> Printer<'a> {
        let mut printer = Printer { spec, names: Vec::new() };
        for var in term.free_vars().iter().filter(|var| var.tag != 0 && !var.is_global()) {
            let written = term.free_vars().iter().filter(|other| other.tag < var.tag || other.is_global());
            printer.introduce(var, written);
        }
        printer
    }

    /// Gives a variable its own name, with a subscript if one of `others` is called that.
    pub fn introduce<'v>(&mut self, var: &Var, others: impl Iterator<Item = &'v Var> + Clone) {
        let mut name = var.name.clone();
        let mut suffixes = (1..).map(subscript);
        while others.clone().any(|other| *self.name(other) == name) {
            name = var.name.clone() + &*suffixes.next().unwrap_or_default();
        }
        self.names.push((var.clone(), name));
    }

    pub fn name<'s>(&'s self, var: &'s Var) -> &'s Name {
        self.names.iter().rfind(|(known, _)| known == var).map_or(&var.name, |(_, name)| name)
    }

    pub fn term(&mut self, term: &Term) -> Phrase {
        if let Some(Label::Abbreviation(name)) = term.label() {
            return Phrase::name(name);
        }
        match term.kind() {
            Kind::Var(var) => Phrase::name(self.name(var)),
            Kind::Int(number) if *number < 0.into() => Phrase::new(Level::Prefix, number.to_string()),
            Kind::Int(number) => Phrase::atom(number.to_string()),
            Kind::Element(name) => Phrase::atom(format!("\"{name}\"")),
            Kind::Bind(binder, scope) => self.binder(*binder, scope, &[]),
            Kind::Op(op, args) => {
                let special = self.logic(*op, args).or_else(|| self.structure(*op, args, term.ty()));
                special.unwrap_or_else(|| self.operator(*op, args))
            }
        }
    }

    fn terms(&mut self, terms: &[Term]) -> Vec<Phrase> {
        terms.iter().map(|term| self.term(term)).collect()
    }

    /// A binder needs no brackets when it is the whole predicate.
    pub fn conjunction(&mut self, conjuncts: &[Term]) -> Phrase {
        match conjuncts {
            [] => Phrase::atom("true"),
            [only] => self.term(only),
            _ => Phrase::joined(Level::And, " ∧ ", self.terms(conjuncts)),
        }
    }

    fn logic(&mut self, op: Op, args: &[Term]) -> Option<Phrase> {
        Some(match (op, args) {
            (Op::And, _) => self.conjunction(&args.iter().flat_map(Term::conjuncts).collect::<Vec<_>>()),
            (Op::Or, []) => Phrase::atom("false"),
            (Op::Or, _) => Phrase::joined(Level::Or, " ∨ ", self.terms(args)),
            (Op::Implies, _) => Phrase::joined(Level::Implies, " ⇒ ", self.terms(args)),
            (Op::Iff, _) => Phrase::joined(Level::Iff, " ⇔ ", self.terms(args)),
            (Op::Not, [operand]) => {
                Phrase::new(Level::Not, format!("¬ {}", self.term(operand).at(Level::Prefix)))
            }
            (Op::Holds, [operand]) => match operand.as_op() {
                Some((Op::Eq, [left, right])) if left == right => self.word("defined", left),
                _ => self.word("holds", operand),
            },
            (Op::If, [condition, then, otherwise]) => {
                self.where_defined(condition, then, otherwise).unwrap_or_else(|| {
                    let [condition, then] =
                        [condition, then].map(|part| self.term(part).above(Level::Binder));
                    let otherwise = self.term(otherwise).text;
                    Phrase::new(Level::Binder, format!("if {condition} then {then} else {otherwise}"))
                })
            }
            (Op::Undefined, _) => Phrase::atom("undefined"),
            (Op::Eq, _) => Phrase::joined(Level::Relation, " = ", self.terms(args)),
            (Op::In, [element, relation]) => self
                .own_operator(relation, element, Level::Relation)
                .unwrap_or_else(|| Phrase::joined(Level::Relation, " ∈ ", self.terms(args))),
            (Op::Finite, [set]) => {
                let sides = [self.term(set), Phrase::prefixed("𝔽", self.term(set))];
                Phrase::joined(Level::Relation, " ∈ ", sides)
            }
            _ => return None,
        })
    }

    /// One of the words for what Z has no notation for.
    fn word(&mut self, word: &str, operand: &Term) -> Phrase {
        Phrase::new(Level::Application, format!("{word}({})", self.term(operand).text))
    }

    fn structure(&mut self, op: Op, args: &[Term], ty: &Type) -> Option<Phrase> {
        Some(match (op, args) {
            (Op::Tuple, _) if let Type::Record(fields) = ty => {
                let fields = fields.iter().zip(self.terms(args));
                let fields =
                    fields.map(|((name, _), value)| format!("{name} == {}", value.above(Level::Binder)));
                Phrase::list("⦉", fields.map(Phrase::atom), "⦊")
            }
            (Op::Tuple, _) => Phrase::list("(", self.terms(args), ")"),
            (Op::Part(index), [whole]) => {
                let part = match whole.ty() {
                    Type::Record(fields) => fields[index as usize].0.to_string(),
                    _ => (index + 1).to_string(),
                };
                Phrase::atom(format!("{}.{part}", self.term(whole).at(Level::Atom)))
            }
            (Op::Construct(index), []) => self.branch(ty, index),
            (Op::Construct(index), [argument]) => self.branch(ty, index).applied(self.term(argument)),
            (Op::Is(index), [value]) => {
                let branch = self.branch(value.ty(), index);
                match self.spec.branches(value.ty()).get(index as usize).and_then(|it| it.argument.as_ref()) {
                    Some(_) => Phrase::joined(
                        Level::Relation,
                        " ∈ ",
                        [self.term(value), Phrase::atom("ran").applied(branch)],
                    ),
                    None => Phrase::joined(Level::Relation, " = ", [self.term(value), branch]),
                }
            }
            (Op::Open(index), [value]) => {
                Phrase::atom(format!("({}∼)", self.branch(value.ty(), index).text)).applied(self.term(value))
            }
            (Op::Carrier, _) => carrier(ty.element()?),
            (Op::Set, []) => Phrase::atom("∅"),
            (Op::Set, [only]) if only.label().is_some() && self.names_schema(only) => {
                Phrase::atom(format!("{{({})}}", self.term(only).text))
            }
            (Op::Set, _) => Phrase::list("{", args.iter().map(|element| self.element(element)), "}"),
            (Op::Seq, _) => Phrase::list("⟨", self.terms(args), "⟩"),
            (Op::Bag, _) => Phrase::list("⟦", self.terms(args), "⟧"),
            (Op::Power, [set]) => Phrase::prefixed("ℙ", self.term(set)),
            (Op::Cross, _) => Phrase::joined(Level::Cross, " × ", self.terms(args)),
            (Op::The, [set]) => self.description(set),
            (Op::Choose | Op::Loose, [set]) => self.word("choose", set),
            (Op::Iterate, [count, relation]) => {
                Phrase::atom("iter").applied(self.term(count)).applied(self.term(relation))
            }
            (Op::Apply, [function, argument]) => self
                .own_operator(function, argument, Level::Arrow)
                .unwrap_or_else(|| self.term(function).applied(self.term(argument))),
            _ => return None,
        })
    }

    fn names_schema(&self, term: &Term) -> bool {
        matches!(term.label(), Some(Label::Abbreviation(name)) if self.spec.schemas.contains_key(name))
    }

    /// In a set display a pair is a maplet.
    fn element(&mut self, element: &Term) -> Phrase {
        match (element.as_op(), element.ty()) {
            (Some((Op::Tuple, sides @ [_, _])), Type::Tuple(_)) if element.label().is_none() => {
                Phrase::joined(Level::Maplet, " ↦ ", self.terms(sides))
            }
            _ => self.term(element),
        }
    }

    fn branch(&self, ty: &Type, index: u32) -> Phrase {
        match self.spec.branches(ty).get(index as usize) {
            Some(branch) => Phrase::name(&branch.name),
            None => Phrase::atom(format!("{ty}{}", subscript(index as usize))),
        }
    }

    /// A use of an infix operator that the spec declares. Its precedence is not known here.
    fn own_operator(&mut self, operator: &Term, argument: &Term, level: Level) -> Option<Phrase> {
        let name = &operator.as_var()?.name;
        let sign = name.strip_prefix("_ ")?.strip_suffix(" _").filter(|sign| !is_template(sign))?;
        let (Op::Tuple, operands @ [_, _]) = argument.as_op()? else { return None };
        let operands = Phrase::joined(Level::Product, &format!(" {sign} "), self.terms(operands));
        Some(Phrase::new(level, operands.text))
    }

    /// An operator of the toolkit.
    fn operator(&mut self, op: Op, args: &[Term]) -> Phrase {
        let name = name_of(op).map_or("?", unambiguous);
        let mut operands = self.terms(args).into_iter();
        let Some(first) = operands.next() else { return Phrase::atom(name) };
        let words: Vec<&str> = name.split(' ').collect();
        match (words.as_slice(), operands.next()) {
            (["-", _], _) => Phrase::new(Level::Prefix, format!("-{}", first.at(Level::Atom))),
            ([word, "_"], _) if op == Op::Disjoint => {
                Phrase::new(Level::Relation, format!("{word} {}", first.above(Level::Relation)))
            }
            ([word, "_"], _) => Phrase::prefixed(word, first),
            (["_", sign], _) => Phrase::new(Level::Prefix, format!("{}{sign}", first.at(Level::Atom))),
            (["_", sign, "_"], Some(second)) => {
                let continues = args[0].as_op().is_some_and(|(inner, _)| inner == op);
                infix(op, sign, [first, second], continues)
            }
            ([left, open, _, close], Some(second)) if is_operand(left) => {
                Phrase::new(Level::Prefix, format!("{}{open}{}{close}", first.at(Level::Atom), second.text))
            }
            _ => Phrase::atom(name).applied(first),
        }
    }
}

/// Arithmetic has the precedence that everyone knows. Other operators are bracketed when they mix.
/// `continues` says whether the left operand is made by the same operator.
fn infix(op: Op, sign: &str, [left, right]: [Phrase; 2], continues: bool) -> Phrase {
    use Op::*;
    let (level, left_needs, right_needs) = match op {
        Add | Sub => (Level::Sum, Level::Sum, Level::Product),
        Mul | Div | Mod => (Level::Product, Level::Product, Level::Prefix),
        Range => (Level::Range, Level::Sum, Level::Sum),
        Arrow(_) => (Level::Arrow, Level::Cross, Level::Cross),
        NotEq | NotIn | Less | LessEq | Greater | GreaterEq | SubsetEq | Subset | Partition | Prefix
        | Suffix | Infix | InBag | SubBagEq => (Level::Relation, Level::Arrow, Level::Arrow),
        Union | Intersect | Cat | Override | Compose | BagUnion if continues => {
            (Level::Sum, Level::Sum, Level::Prefix)
        }
        _ => (Level::Sum, Level::Prefix, Level::Prefix),
    };
    Phrase::new(level, format!("{} {sign} {}", left.at(left_needs), right.at(right_needs)))
}

fn subscript(number: usize) -> String {
    number.to_string().chars().filter_map(ast::subscript).collect()
}
