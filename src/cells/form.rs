//! A type and its shape, compiled into a graph that says how each part is spelled.

use std::ops::Index;

use rustc_hash::FxHashMap;
use zoracle_grammar::Spec;
use zoracle_grammar::core::{IBig, Name, Shape, Term, Type};
use zoracle_solver::Value;

use crate::spelling::Names;

pub type FormId = usize;

/// A recursive free type makes a cycle, so forms refer to each other by index.
#[derive(Debug)]
pub struct Forms {
    forms: Vec<Form>,
    pub root: FormId,
    /// The spec without its schemas, with which an infinite set is printed and read.
    pub types: Spec,
}

#[derive(Debug)]
pub enum Form {
    Int(Aliases),
    Element(Name, Aliases),
    Free(Free),
    Tuple(Vec<FormId>),
    Binding(Binding),
    Set(Collection),
}

/// A log's own words for values.
pub type Aliases = FxHashMap<String, Value>;

#[derive(Debug, Default)]
pub struct Free {
    pub name: Name,
    /// Each branch, with the form of its argument.
    pub branches: Vec<(Name, Option<FormId>)>,
    pub names: Names<u32>,
}

#[derive(Debug)]
pub struct Binding {
    pub fields: Vec<(Name, FormId)>,
    pub names: Names<usize>,
}

#[derive(Debug)]
pub struct Collection {
    pub ty: Type,
    pub element: FormId,
    /// The two sides of a relation.
    pub sides: Option<(FormId, FormId)>,
    pub declared: Declared,
}

#[derive(Debug)]
pub enum Declared {
    Set,
    Sequence,
    Function { total_on: Option<Term> },
}

impl Forms {
    pub fn new(spec: &Spec, ty: &Type, shape: &Shape, aliases: &[(&str, &str)]) -> Forms {
        let mut compiler = Compiler { spec, aliases, forms: Vec::new(), free: FxHashMap::default() };
        let root = compiler.form(ty, shape);
        let has_sets = compiler.forms.iter().any(|form| matches!(form, Form::Set(_)));
        let mut types = if has_sets { spec.clone() } else { Spec::default() };
        types.schemas = Default::default();
        Forms { forms: compiler.forms, root, types }
    }
}

impl Index<FormId> for Forms {
    type Output = Form;

    fn index(&self, id: FormId) -> &Form {
        &self.forms[id]
    }
}

impl Free {
    /// The branch that a word names, if it takes no argument.
    #[inline]
    pub fn constant(&self, word: &str) -> Option<u32> {
        let &branch = self.names.find(word).ok()??;
        self.branches[branch as usize].1.is_none().then_some(branch)
    }
}

impl Form {
    pub fn is_scalar(&self) -> bool {
        matches!(self, Form::Int(_) | Form::Element(..) | Form::Free(_))
    }
}

struct Compiler<'a> {
    spec: &'a Spec,
    aliases: &'a [(&'a str, &'a str)],
    forms: Vec<Form>,
    free: FxHashMap<Name, FormId>,
}

impl Compiler<'_> {
    fn form(&mut self, ty: &Type, shape: &Shape) -> FormId {
        let form = match ty {
            Type::Free(name) => return self.free_type(name, ty),
            Type::Bool | Type::Int => Form::Int(self.aliases(|text| Some(text.parse::<IBig>().ok()?.into()))),
            Type::Given(name) => {
                let element = |text: &str| (!self.is_constant(text)).then(|| Value::element(text));
                Form::Element(name.clone(), self.aliases(element))
            }
            Type::Tuple(_) => Form::Tuple(self.parts(ty, shape)),
            Type::Record(fields) => {
                let names = fields.iter().map(|(name, _)| name.clone());
                let fields = names.clone().zip(self.parts(ty, shape)).collect();
                Form::Binding(Binding { fields, names: names.zip(0..).collect() })
            }
            Type::Set(element) => Form::Set(self.collection(ty, element, shape)),
        };
        self.forms.push(form);
        self.forms.len() - 1
    }

    fn parts(&mut self, ty: &Type, shape: &Shape) -> Vec<FormId> {
        let shapes = if let Shape::Parts(shapes) = shape { shapes.as_slice() } else { &[] };
        let parts = ty.parts().into_iter().enumerate();
        parts.map(|(index, part)| self.form(part, shapes.get(index).unwrap_or(&Shape::Scalar))).collect()
    }

    fn collection(&mut self, ty: &Type, element: &Type, shape: &Shape) -> Collection {
        let pair = |key: &Shape, value: &Shape| Shape::Parts(vec![key.clone(), value.clone()]);
        let (declared, members) = match (shape, ty.sides()) {
            (Shape::Sequence(of), Some((Type::Int, _))) => (Declared::Sequence, pair(&Shape::Scalar, of)),
            (Shape::Function { key, value, total_on }, Some(_)) => {
                (Declared::Function { total_on: total_on.clone() }, pair(key, value))
            }
            (Shape::Set(members), _) => (Declared::Set, Shape::clone(members)),
            _ => (Declared::Set, Shape::Scalar),
        };
        let element = self.form(element, &members);
        let sides = match &self.forms[element] {
            Form::Tuple(parts) if parts.len() == 2 => Some((parts[0], parts[1])),
            _ => None,
        };
        Collection { ty: ty.clone(), element, sides, declared }
    }

    fn free_type(&mut self, name: &Name, ty: &Type) -> FormId {
        if let Some(&id) = self.free.get(name) {
            return id;
        }
        let id = self.forms.len();
        self.free.insert(name.clone(), id);
        self.forms.push(Form::Free(Free::default()));
        let mut branches = Vec::new();
        for branch in self.spec.branches(ty) {
            let argument = branch.argument.as_ref();
            let form = argument.and_then(|set| Some(self.form(set.ty().element()?, &Shape::of_members(set))));
            branches.push((branch.name.clone(), form));
        }
        let own = branches.iter().map(|(name, _)| name.clone()).zip(0..);
        let known: Names<u32> = own.clone().collect();
        let aliases = self.aliases.iter();
        let aliases = aliases.filter_map(|&(word, meaning)| Some((word.into(), *known.find(meaning).ok()??)));
        let names = aliases.chain(own).collect();
        self.forms[id] = Form::Free(Free { name: name.clone(), branches, names });
        id
    }

    /// Where a word has several meanings that fit, the first holds.
    fn aliases(&self, value: impl Fn(&str) -> Option<Value>) -> Aliases {
        let aliases = self.aliases.iter().rev();
        aliases.filter_map(|&(word, meaning)| Some((word.to_owned(), value(meaning)?))).collect()
    }

    fn is_constant(&self, text: &str) -> bool {
        self.spec.free_types.values().flat_map(|free| &free.branches).any(|branch| branch.name == text)
    }
}
