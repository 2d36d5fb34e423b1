//! The types and variables that random formulas speak of, and random values for them.

use fastrand::Rng;
use zoracle_grammar::core::{Op, Term, Type, Var};
use zoracle_solver::{Assignment, Theory, Value};

const SPEC: &str = r"
\begin{zed}
  [G] \\ Colour ::= red | green | blue \\
  Tree ::= leaf | node \ldata (0 \upto 2) \cross Tree \rdata | tag \ldata \power Colour \rdata
\end{zed}
\begin{schema}{Record} x : \num \\ y : \power G \end{schema}
\begin{schema}{Variables}
  i, j : \num \\ a, b : G \\ c : Colour \\ t : Tree \\ z : Record \\
  s, u : \power G \\ n : \power \num \\ k : \power Colour \\ ss : \power (\power G) \\
  f : G \pfun \num \\ e : G \pfun G \\ h : \num \pfun \num \\ r : G \rel G \\
  g : G \pfun \power G \\ m : G \pfun \seq \num \\
  p, q : \seq G \\ w : \seq \num \\ ww : \seq (\seq \num)
\end{schema}";

pub struct World {
    pub theory: Theory,
    /// Each variable, with its declared set.
    pub variables: Vec<(Var, Term)>,
}

pub fn given() -> Type {
    Type::Given("G".into())
}

pub fn colour() -> Type {
    Type::Free("Colour".into())
}

pub fn tree() -> Type {
    Type::Free("Tree".into())
}

pub fn record() -> Type {
    Type::Record([("x".into(), Type::Int), ("y".into(), Type::set(given()))].into())
}

impl World {
    pub fn new() -> World {
        let spec = zoracle_grammar::load_text("world.tex", SPEC).unwrap();
        let components = &spec.schemas["Variables"].components;
        let variables = components.iter().map(|c| (c.var.clone(), c.declared.clone())).collect();
        World { theory: Theory::new(spec), variables }
    }

    pub fn declared(&self, var: &Var) -> &Term {
        &self.variables.iter().find(|(other, _)| other == var).unwrap().1
    }

    /// Values for the variables and for `G`, which always holds `G1`.
    pub fn sample(&self, vars: &[Var], rng: &mut Rng) -> Assignment {
        let elements: Vec<Value> = (1..=rng.usize(1..=3)).map(|n| Value::element(format!("G{n}"))).collect();
        let mut sampler = Sampler { rng, elements: &elements };
        let mut values: Assignment =
            vars.iter().map(|var| (var.clone(), sampler.member(self.declared(var)))).collect();
        values.insert(Var::carrier(&"G".into()), Value::set(elements));
        values
    }
}

struct Sampler<'a> {
    rng: &'a mut Rng,
    elements: &'a [Value],
}

impl Sampler<'_> {
    fn member(&mut self, set: &Term) -> Value {
        let size = 0..self.rng.usize(0..=3);
        match set.as_op().unwrap_or((Op::Carrier, &[])) {
            (Op::Power, [of]) => Value::set(size.map(|_| self.member(of))),
            (Op::Seqs, [of]) => Value::sequence(size.map(|_| self.member(of))),
            (Op::Arrow(arrow), [from, to]) => {
                let mut pairs: Vec<_> = size.map(|_| (self.member(from), self.member(to))).collect();
                pairs.sort();
                pairs.dedup_by(|a, b| arrow.is_function() && a.0 == b.0);
                Value::relation(pairs)
            }
            _ => self.value(set.ty().element().unwrap()),
        }
    }

    fn value(&mut self, ty: &Type) -> Value {
        match ty {
            Type::Int => Value::Int(self.rng.i64(-1..=3)),
            Type::Given(_) => self.rng.choice(self.elements).unwrap().clone(),
            Type::Set(element) => Value::set((0..self.rng.usize(0..=3)).map(|_| self.value(element))),
            _ if *ty == colour() => Value::Constant(self.rng.u32(0..3)),
            _ if *ty == tree() => match self.rng.u32(0..3) {
                0 => Value::Constant(0),
                1 => Value::constructed(1, Value::pair(Value::Int(self.rng.i64(0..=2)), self.value(ty))),
                _ => Value::constructed(2, self.value(&Type::set(colour()))),
            },
            _ => Value::tuple(ty.parts().into_iter().map(|part| self.value(part))),
        }
    }
}
