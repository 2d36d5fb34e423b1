//! Finds the instances of bound variables that can make some literals hold.
//!
//! Each step binds variables from one literal: an equation, a membership or a pair of bounds. Where
//! none serves, it splits a disjunction, and as a last resort leaves a quantifier to the solver.

use std::iter;

use zoracle_grammar::core::{Kind, Op, Scope, Term, Type, Var};

use super::encoder::{Caveat, Encoded, Encoder, Snag};
use super::formulas::Num;
use super::layout::Layout;
use super::literals::{Literal, Polarity, Structure, flattened};
use super::sym::{Env, Form, Partial, Set, Sym};
use crate::smt::Id;

/// The most variables for which every value of the type is tried, where the solver could quantify.
const MOST_ENUMERATED: usize = 3;

#[derive(Clone)]
pub(super) struct Search {
    unbound: Vec<Var>,
    pending: Vec<Literal>,
    /// The variables of what will be computed from each instance. The others need only have some value.
    wanted: Vec<Var>,
    polarity: Polarity,
    env: Env,
    guard: Id,
}

/// Values of the variables, each with the condition under which the literals hold for them.
type Instances = Vec<(Id, Env)>;

/// Where a lower and an upper bound are defined, and those bounds.
type Limits = (Id, Option<Num>, Option<Num>);

impl Search {
    pub fn new(vars: &[Var], literals: Vec<Literal>, polarity: Polarity, env: &Env) -> Search {
        let pending = flattened(literals);
        Search {
            unbound: vars.to_vec(),
            pending,
            wanted: Vec::new(),
            polarity,
            env: env.clone(),
            guard: Id::TRUE,
        }
    }

    /// Makes each instance bind the variables of this term.
    pub fn wanting(self, term: &Term) -> Search {
        Search { wanted: term.free_vars().to_vec(), ..self }
    }

    fn is_closed(&self, term: &Term) -> bool {
        !term.mentions_any(&self.unbound)
    }

    fn only_asks_whether(&self) -> bool {
        !self.unbound.iter().any(|var| self.wanted.contains(var))
    }

    /// Whether matching the term against a value would bind a variable.
    fn is_pattern(&self, term: &Term) -> bool {
        match term.kind() {
            Kind::Var(var) => self.unbound.contains(var),
            Kind::Op(Op::Tuple | Op::Construct(_), parts) => parts.iter().any(|part| self.is_pattern(part)),
            _ => false,
        }
    }

    /// Binds the variables of a pattern, unless the value cannot match.
    fn bind(&mut self, pattern: &Term, value: &Sym) -> bool {
        match pattern.kind() {
            _ if value.is_void() => false,
            Kind::Var(var) if self.unbound.contains(var) => {
                self.unbound.retain(|other| other != var);
                self.env = self.env.with(var, value.clone());
                true
            }
            Kind::Op(Op::Tuple, parts) => {
                iter::zip(parts, value.parts()).all(|(part, value)| self.bind(part, value))
            }
            Kind::Op(Op::Construct(branch), argument) => {
                argument.iter().all(|argument| self.bind(argument, value.part(*branch as usize)))
            }
            _ => true,
        }
    }

    /// The literals that relate a pattern to a closed term: `pattern op term`.
    fn sources(&self, wanted: Op) -> impl Iterator<Item = (&Literal, &Term, &Term)> {
        let usable = |literal: &&Literal| !literal.lax || self.only_asks_whether();
        self.pending.iter().filter(usable).filter_map(move |literal| {
            let (_, left, right) = literal.relation().filter(|(op, ..)| *op == wanted)?;
            let mut sides = iter::once((left, right)).chain((wanted == Op::Eq).then_some((right, left)));
            let (pattern, source) =
                sides.find(|(pattern, source)| self.is_pattern(pattern) && self.is_closed(source))?;
            Some((literal, pattern, source))
        })
    }

    /// The unbound variables, with those last that an equation may yet define.
    fn by_freedom(&self) -> Vec<&Var> {
        let defined = |var: &Var| {
            let mut equations =
                self.pending.iter().filter_map(Literal::relation).filter(|(op, ..)| *op == Op::Eq);
            equations.any(|(_, left, right)| left.as_var() == Some(var) || right.as_var() == Some(var))
        };
        let mut vars: Vec<&Var> = self.unbound.iter().collect();
        vars.sort_by_key(|var| defined(var));
        vars
    }

    fn layout(&self, var: &Var) -> Layout {
        let facts = self
            .pending
            .iter()
            .filter(|literal| literal.truth && !literal.lax)
            .map(|literal| literal.term.clone());
        Layout::declared(&Term::var(var), &facts.collect::<Vec<_>>())
    }

    /// Takes out the literals that share no variable with the first, and their variables.
    fn split_off(&mut self) -> Option<(Vec<Var>, Vec<Literal>)> {
        let mut linked = vec![self.unbound.first()?.clone()];
        while let Some(next) = self.unbound.iter().find(|var| {
            !linked.contains(var)
                && self
                    .pending
                    .iter()
                    .any(|literal| literal.term.mentions(var) && literal.term.mentions_any(&linked))
        }) {
            linked.push(next.clone());
        }
        let others: Vec<Var> = self.unbound.extract_if(.., |var| !linked.contains(var)).collect();
        let literals = self.pending.extract_if(.., |literal| literal.term.mentions_any(&others)).collect();
        (!others.is_empty()).then_some((others, literals))
    }

    /// The same search with the literal at `index` replaced, and more variables to bind.
    fn replacing(&self, index: usize, vars: &[Var], literals: Vec<Literal>) -> Search {
        let mut search = self.clone();
        search.pending.splice(index..=index, flattened(literals));
        search.unbound.extend_from_slice(vars);
        search
    }
}

impl Encoder {
    pub fn instances(&self, mut search: Search) -> Encoded<Instances> {
        self.spend(1 + search.pending.len())?;
        let mut conditions = vec![search.guard];
        for literal in std::mem::take(&mut search.pending) {
            if !search.is_closed(&literal.term) {
                search.pending.push(literal);
                continue;
            }
            match self.claim(&literal, search.polarity, &search.env)? {
                Id::FALSE => return Ok(Vec::new()),
                holds => conditions.push(holds),
            }
        }
        let Search { unbound, pending, wanted, .. } = &mut search;
        unbound
            .retain(|var| wanted.contains(var) || pending.iter().any(|literal| literal.term.mentions(var)));
        if search.only_asks_whether()
            && let Some((vars, literals)) = search.split_off()
        {
            conditions.push(self.exists(&vars, literals, search.polarity, &search.env)?);
        }
        search.guard = self.smt.and(conditions);
        match search.guard {
            Id::FALSE => Ok(Vec::new()),
            guard if search.unbound.is_empty() => Ok(vec![(guard, search.env)]),
            _ => self.step(&search),
        }
    }

    fn step(&self, search: &Search) -> Encoded<Instances> {
        if let Some((literal, pattern, source)) = search.sources(Op::Eq).next() {
            let Partial { defined, value } = self.value(source, &search.env)?;
            return self.draw(search, (literal.lax, defined), pattern, [(Id::TRUE, &value)]);
        }
        if search.polarity == Polarity::Positive && self.quantifiers.get() == 0 {
            return self.skolemise(search);
        }
        type Way = fn(&Encoder, &Search) -> Encoded<Instances>;
        let ways: [Way; 7] = [
            |encoder, search| encoder.by_membership(search, Set::is_listed),
            Encoder::by_bounds,
            |encoder, search| encoder.by_membership(search, Set::is_derived),
            Encoder::by_cases,
            |encoder, search| encoder.by_membership(search, |set| !set.is_whole()),
            Encoder::by_type,
            Encoder::by_quantifier,
        ];
        ways.iter()
            .find_map(|way| self.attempt(|| way(self, search)).transpose())
            .unwrap_or(Err(Snag::Unlisted))
    }

    /// Goes on with each of the values for the pattern, which come from a source that may be undefined.
    fn draw<'a>(
        &self,
        search: &Search,
        (lax, defined): (bool, Id),
        pattern: &Term,
        values: impl IntoIterator<Item = (Id, &'a Sym)>,
    ) -> Encoded<Instances> {
        let mut found = Vec::new();
        if lax && defined != Id::TRUE {
            self.note(Caveat::INEXACT);
            found.push((self.smt.and([search.guard, self.smt.not(defined)]), search.env.clone()));
        }
        for (present, value) in values {
            let mut next = Search { guard: self.smt.and([search.guard, defined, present]), ..search.clone() };
            if next.bind(pattern, value) {
                found.extend(self.instances(next)?);
            }
        }
        Ok(found)
    }

    fn draw_from(
        &self,
        search: &Search,
        source: (bool, Id),
        pattern: &Term,
        set: &Sym,
    ) -> Encoded<Instances> {
        let Sym::Set(set) = set else { return self.draw(search, source, pattern, []) };
        self.draw(search, source, pattern, self.list(set)?.iter().map(|cell| (cell.guard, &cell.value)))
    }

    /// Gives a variable one new unknown value. The members of a listed set are tried instead where
    /// they have structure, since they may be larger than an unknown can be.
    fn skolemise(&self, search: &Search) -> Encoded<Instances> {
        let is_scalar = |var: &Var| matches!(var.ty, Type::Int | Type::Given(_));
        if !search.unbound.iter().all(is_scalar)
            && let Some(found) = self.attempt(|| self.by_membership(search, Set::is_listed))?
        {
            return Ok(found);
        }
        let var = search.by_freedom()[0];
        if !is_scalar(var)
            && search.pending.len() == 1
            && let Some(found) = self.attempt(|| self.by_cases(search))?
        {
            return Ok(found);
        }
        let unknown = self.unknown(&var.name, &search.layout(var))?;
        self.draw(search, (false, Id::TRUE), &Term::var(var), [(unknown.valid, &unknown.value)])
    }

    fn by_membership(&self, search: &Search, accept: fn(&Set) -> bool) -> Encoded<Instances> {
        let members = search.sources(Op::In).map(|(literal, pattern, set)| (literal, pattern, set.clone()));
        let subsets = search.sources(Op::SubsetEq).map(|(literal, pattern, set)| {
            (literal, pattern, Term::op(Op::Power, [set.clone()], Type::set(set.ty().clone())))
        });
        for (literal, pattern, set) in members.chain(subsets) {
            let Partial { defined, value } = self.value(&set, &search.env)?;
            if value.is_void() || accept(value.set()) && self.attempt(|| self.list(value.set()))?.is_some() {
                return self.draw_from(search, (literal.lax, defined), pattern, &value);
            }
        }
        Err(Snag::Unlisted)
    }

    fn by_bounds(&self, search: &Search) -> Encoded<Instances> {
        for var in search.by_freedom().into_iter().filter(|var| var.ty == Type::Int) {
            let (mut range, mut conditions, mut lax) = ((None, None), Vec::new(), false);
            for literal in search.pending.iter().filter(|literal| !literal.lax || search.only_asks_whether())
            {
                let Some((defined, low, high)) = self.bounds_from(literal, var, search)? else { continue };
                range.0 = range.0.into_iter().chain(low).reduce(|a, b| self.smt.max(a, b));
                range.1 = range.1.into_iter().chain(high).reduce(|a, b| self.smt.min(a, b));
                lax |= literal.lax && defined != Id::TRUE;
                conditions.push(defined);
            }
            let range = Sym::from(Form::Range(range.0, range.1));
            if self.attempt(|| self.list(range.set()))?.is_some() {
                return self.draw_from(search, (lax, self.smt.and(conditions)), &Term::var(var), &range);
            }
        }
        Err(Snag::Unlisted)
    }

    /// The bounds that a literal puts on a variable.
    fn bounds_from(&self, literal: &Literal, var: &Var, search: &Search) -> Encoded<Option<Limits>> {
        let Some((op, left, right)) = literal.relation() else { return Ok(None) };
        let is_left = left.as_var() == Some(var);
        let other = if is_left { right } else { left };
        if !(is_left || right.as_var() == Some(var)) || !search.is_closed(other) {
            return Ok(None);
        }
        let Partial { defined, value } = self.value(other, &search.env)?;
        let gap = i64::from(op == Op::Less);
        Ok(match (op, &value) {
            (Op::In, Sym::Set(set)) if let Form::Range(low, high) = set.form() => {
                Some((defined, *low, *high))
            }
            (Op::Less | Op::LessEq, Sym::Num(n)) if is_left => {
                Some((defined, None, Some(self.smt.plus(*n, -gap))))
            }
            (Op::Less | Op::LessEq, Sym::Num(n)) => Some((defined, Some(self.smt.plus(*n, gap)), None)),
            _ => None,
        })
    }

    /// Opens a disjunction or an inner ∃ that may give a variable its values.
    fn by_cases(&self, search: &Search) -> Encoded<Instances> {
        let index =
            search.pending.iter().position(|literal| has_source(literal, search)).ok_or(Snag::Unlisted)?;
        let literal = &search.pending[index];
        match (literal.structure(), literal.term.kind()) {
            (Structure::Any(cases), _) => {
                let found =
                    cases.into_iter().map(|case| self.instances(search.replacing(index, &[], vec![case])));
                Ok(found.collect::<Encoded<Vec<_>>>()?.concat())
            }
            (Structure::Some(..), Kind::Bind(binder, scope)) => {
                let in_use = |var: &Var| search.pending.iter().any(|literal| literal.term.mentions(var));
                let Scope { vars, guard, body } = scope.avoiding(|var| {
                    search.unbound.contains(var) || search.wanted.contains(var) || in_use(var)
                });
                let renamed = literal.about(&Term::bind(*binder, vars.clone(), guard, body));
                let Structure::Some(_, parts) = renamed.structure() else { return Err(Snag::Unlisted) };
                self.instances(search.replacing(index, &vars, parts))
            }
            _ => Err(Snag::Unlisted),
        }
    }

    fn by_type(&self, search: &Search) -> Encoded<Instances> {
        if search.only_asks_whether() && search.unbound.len() > MOST_ENUMERATED {
            return Err(Snag::Unlisted);
        }
        for var in search.by_freedom() {
            let all = self.value(&Term::carrier(var.ty.clone()), &search.env)?.value;
            if self.attempt(|| self.list(all.set()))?.is_some() {
                return self.draw_from(search, (false, Id::TRUE), &Term::var(var), &all);
            }
        }
        Err(Snag::Unlisted)
    }

    fn by_quantifier(&self, search: &Search) -> Encoded<Instances> {
        if !search.only_asks_whether() {
            return Err(Snag::Unlisted);
        }
        let var = search.by_freedom()[0];
        let holds = self.quantify(&[search.layout(var)], |values| {
            let inner = Search { polarity: Polarity::Both, guard: Id::TRUE, ..search.clone() };
            let found = self.draw(&inner, (false, Id::TRUE), &Term::var(var), [(Id::TRUE, &values[0])])?;
            Ok(self.smt.or(found.into_iter().map(|(guard, _)| guard)))
        })?;
        Ok(vec![(self.smt.and([search.guard, holds]), search.env.clone())])
    }
}

/// Whether each case of a literal has an equation or a membership for an unbound variable.
fn has_source(literal: &Literal, search: &Search) -> bool {
    match (literal.structure(), literal.relation()) {
        _ if search.is_closed(&literal.term) => false,
        (Structure::Any(cases), _) => cases.iter().all(|case| has_source(case, search)),
        (Structure::All(parts) | Structure::Some(_, parts), _) => {
            parts.iter().any(|part| has_source(part, search))
        }
        (_, Some((Op::Eq, left, right))) => search.is_pattern(left) || search.is_pattern(right),
        (_, Some((Op::In, member, _))) => search.is_pattern(member),
        _ => false,
    }
}
