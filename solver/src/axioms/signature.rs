//! A function or relation as its declaration presents it: parameters, their sets, and a result.

use zoracle_grammar::core::{Arrow, Binder, Op, Term, Type, Var};

pub(super) struct Signature {
    pub constant: Var,
    /// One for each level of currying.
    pub parameters: Vec<Term>,
    pub domains: Vec<Term>,
    /// The set of the results. A relation or set has none: it is read as a test of its members.
    pub range: Option<Term>,
    /// Whether it is known to be defined on the whole of its domains.
    pub total: bool,
    /// Whether a result in `range` for each argument is all that the declaration asks.
    pub plain: bool,
}

impl Signature {
    /// The signature of a function applied to `arity` arguments, or with arity 0, of a set.
    pub fn new(constant: &Var, declared: &Term, arity: usize) -> Option<Signature> {
        let (mut domains, mut range, mut total, mut plain) = (Vec::new(), declared, true, true);
        for _ in 0..arity {
            let (Op::Arrow(arrow), [from, to]) = range.as_op()? else { return None };
            arrow.is_function().then_some(())?;
            domains.push(from.clone());
            total &= arrow.is_total();
            plain &= matches!(arrow, Arrow::TotalFunction | Arrow::PartialFunction);
            range = to;
        }
        if arity == 0 {
            domains.push(match declared.as_op()? {
                (Op::Power, [of]) => of.clone(),
                (Op::Arrow(Arrow::Relation), sides) => {
                    Term::op(Op::Cross, sides.to_vec(), constant.ty.clone())
                }
                _ => return None,
            });
        }
        // No written or renamed variable has so high a tag, so these are never captured.
        let parameter = |(index, domain): (usize, &Term)| {
            Some(Term::var(&Var {
                name: "x".into(),
                tag: u32::MAX - 1 - index as u32,
                ty: domain.ty().element()?.clone(),
            }))
        };
        let parameters = domains.iter().enumerate().map(parameter).collect::<Option<_>>()?;
        let range = (arity > 0).then(|| range.clone());
        Some(Signature { constant: constant.clone(), parameters, domains, range, total, plain })
    }

    /// The arguments, if the term is a full use of the constant: `f a b`, or `a ∈ r`.
    pub fn arguments(&self, term: &Term) -> Option<Vec<Term>> {
        let (head, arguments) = match term.as_op()? {
            (Op::In, [member, set]) if self.range.is_none() => (set, vec![member.clone()]),
            _ if self.range.is_some() => spine(term),
            _ => return None,
        };
        let is_use = head.as_var() == Some(&self.constant) && arguments.len() == self.parameters.len();
        (is_use && !arguments.iter().any(|argument| argument.mentions(&self.constant))).then_some(arguments)
    }

    /// The use of `function`, the constant or one like it, at the parameters.
    pub fn applied(&self, function: &Var) -> Term {
        match self.range {
            Some(_) => self
                .parameters
                .iter()
                .fold(Term::var(function), |function, argument| function.apply(argument)),
            None => self.parameters[0].member_of(&Term::var(function)),
        }
    }

    pub fn result_type(&self) -> Type {
        self.applied(&self.constant).ty().clone()
    }

    pub fn in_domain(&self) -> Term {
        Term::and(
            self.parameters.iter().zip(&self.domains).map(|(parameter, domain)| parameter.member_of(domain)),
        )
    }

    /// `∀ parameters : domains • predicate`.
    pub fn everywhere(&self, predicate: Term) -> Term {
        let vars = self.parameters.iter().filter_map(Term::as_var).cloned().collect();
        Term::bind(Binder::Forall, vars, self.in_domain(), predicate)
    }

    /// The λ, or for a relation the comprehension, whose result at the parameters is `body`.
    pub fn abstracted(&self, body: Term) -> Term {
        self.parameters.iter().zip(&self.domains).rev().fold(body, |body, (parameter, domain)| {
            let (vars, inside) = (parameter.free_vars().to_vec(), parameter.member_of(domain));
            match self.range {
                Some(_) => Term::bind(Binder::Set, vars, inside, Term::tuple(vec![parameter.clone(), body])),
                None => Term::bind(Binder::Set, vars, Term::and([inside, body]), parameter.clone()),
            }
        })
    }
}

/// `f a b` as `f` and `[a, b]`.
pub(super) fn spine(term: &Term) -> (&Term, Vec<Term>) {
    let (mut head, mut arguments) = (term, Vec::new());
    while let Some((Op::Apply, [function, argument])) = head.as_op() {
        arguments.insert(0, argument.clone());
        head = function;
    }
    (head, arguments)
}
