//! Turns the terms of an arena into Z3's, each at most once.

use std::ptr::NonNull;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use z3_sys::*;

use super::context::c_string;
use super::{Arena, Context, Func, Head, Id, Sort, Work};

/// Every pointer here was made in `context`, which keeps it alive. That is all that the calls to Z3
/// need to be safe: it reports an ill-sorted term through its error code.
pub(super) struct Translator {
    pub context: Context,
    /// How many more terms it may make.
    pub room: usize,
    closed: Vec<Option<Z3_ast>>,
    /// The terms with bound variables, by the de Bruijn indices of those.
    open: FxHashMap<(Id, Indices), Z3_ast>,
    funcs: FxHashMap<Func, Z3_func_decl>,
    sorts: FxHashMap<Sort, Z3_sort>,
}

type Indices = SmallVec<[Option<u32>; 4]>;

impl Translator {
    pub fn new(context: &Context) -> Translator {
        let (closed, open, funcs, sorts) = Default::default();
        Translator { context: context.clone(), room: usize::MAX, closed, open, funcs, sorts }
    }

    pub fn term(&mut self, arena: &Arena, root: Id) -> Result<Z3_ast, String> {
        self.closed.resize(arena.size(), None);
        self.within(arena, root, &mut Vec::new())
    }

    /// A term under quantifiers that bind the variables of `scope`, the innermost last. Z3 could
    /// number them itself, but would walk the whole body again for each quantifier around it.
    fn within(&mut self, arena: &Arena, id: Id, scope: &mut Vec<Id>) -> Result<Z3_ast, String> {
        if let Some(known) = self.closed[id.index()] {
            return Ok(known);
        }
        let index = |var| scope.iter().rev().position(|bound| bound == var).map(|index| index as u32);
        let key: (Id, Indices) = (id, arena.unbound(id).iter().map(index).collect());
        if let Some(&known) = self.open.get(&key) {
            return Ok(known);
        }
        self.room = self.room.checked_sub(1).ok_or("the formula is too large for a proof")?;
        let count = if let Head::Forall(count) = arena.head(id) { *count as usize } else { 0 };
        let ((vars, args), outer) = (arena.args(id).split_at(count), scope.len());
        scope.extend(vars);
        let args: Result<SmallVec<[Z3_ast; 4]>, _> = stacker::maybe_grow(256 << 10, 4 << 20, || {
            args.iter().map(|&arg| self.within(arena, arg, scope)).collect()
        });
        scope.truncate(outer);
        let term = self.node(arena, id, &args?, &key.1)?;
        self.context.meter().count(Work::Building, 1);
        if key.1.is_empty() {
            self.closed[id.index()] = Some(term);
        } else {
            self.open.insert(key, term);
        }
        Ok(term)
    }

    fn node(&mut self, arena: &Arena, id: Id, args: &[Z3_ast], indices: &Indices) -> Result<Z3_ast, String> {
        let (z3, count, all) = (self.context.raw()?, args.len() as u32, args.as_ptr());
        // SAFETY: see `Translator`.
        let term = unsafe {
            match *arena.head(id) {
                Head::Bool(true) => Z3_mk_true(z3),
                Head::Bool(false) => Z3_mk_false(z3),
                Head::Int(ref n) => match (i64::try_from(n), self.sort(arena, Sort::Int)?) {
                    (Ok(small), int) => Z3_mk_int64(z3, small, int),
                    (Err(_), int) => Z3_mk_numeral(z3, c_string(&n.to_string()).as_ptr(), int),
                },
                Head::Member(sort, position) => {
                    let constructor = Z3_get_datatype_sort_constructor(z3, self.sort(arena, sort)?, position);
                    Z3_mk_app(z3, self.context.checked(constructor)?, 0, all)
                }
                Head::Bound(sort, _) if let Some(index) = indices[0] => {
                    Z3_mk_bound(z3, index, self.sort(arena, sort)?)
                }
                Head::Bound(sort, _) => Z3_mk_const(z3, self.name(id)?, self.sort(arena, sort)?),
                Head::Apply(func) => Z3_mk_app(z3, self.func(arena, func)?, count, all),
                Head::Not => Z3_mk_not(z3, args[0]),
                Head::And => Z3_mk_and(z3, count, all),
                Head::Or => Z3_mk_or(z3, count, all),
                Head::Ite => Z3_mk_ite(z3, args[0], args[1], args[2]),
                Head::Eq => Z3_mk_eq(z3, args[0], args[1]),
                Head::LessEq => Z3_mk_le(z3, args[0], args[1]),
                Head::Add => Z3_mk_add(z3, count, all),
                Head::Mul => Z3_mk_mul(z3, count, all),
                Head::Div => Z3_mk_div(z3, args[0], args[1]),
                Head::Mod => Z3_mk_mod(z3, args[0], args[1]),
                Head::Forall(bound) => {
                    let vars = &arena.args(id)[..bound as usize];
                    let names = vars.iter().map(|&var| self.name(var)).collect::<Result<Vec<_>, _>>()?;
                    let sorts = vars.iter().map(|&var| self.sort(arena, arena.sort(var)));
                    let sorts = sorts.collect::<Result<Vec<_>, _>>()?;
                    let triggers =
                        args[1..].iter().map(|term| self.context.checked(Z3_mk_pattern(z3, 1, term)));
                    let triggers = triggers.collect::<Result<Vec<_>, _>>()?;
                    let (sorts, names) = (sorts.as_ptr(), names.as_ptr());
                    Z3_mk_forall(z3, 1, count - 1, triggers.as_ptr(), bound, sorts, names, args[0])
                }
            }
        };
        self.context.checked(term)
    }

    fn name(&self, variable: Id) -> Result<Z3_symbol, String> {
        self.context.symbol(&format!("x{}", variable.index()))
    }

    fn func(&mut self, arena: &Arena, func: Func) -> Result<Z3_func_decl, String> {
        if let Some(&known) = self.funcs.get(&func) {
            return Ok(known);
        }
        let signature = &arena.funcs[func.0 as usize];
        let domain = signature.domain.iter().map(|&sort| self.sort(arena, sort));
        let domain = domain.collect::<Result<Vec<_>, _>>()?;
        let range = self.sort(arena, signature.range)?;
        let (z3, name) = (self.context.raw()?, self.context.fresh_symbol(&signature.name)?);
        // SAFETY: see `Translator`.
        let made = unsafe { Z3_mk_func_decl(z3, name, domain.len() as u32, domain.as_ptr(), range) };
        let made = self.context.checked(made)?;
        self.funcs.insert(func, made);
        Ok(made)
    }

    fn sort(&mut self, arena: &Arena, sort: Sort) -> Result<Z3_sort, String> {
        if let Some(&known) = self.sorts.get(&sort) {
            return Ok(known);
        }
        let z3 = self.context.raw()?;
        let made = match sort {
            // SAFETY: see `Translator`.
            Sort::Bool => unsafe { Z3_mk_bool_sort(z3) },
            Sort::Int => unsafe { Z3_mk_int_sort(z3) },
            Sort::Declared(index) => self.declare_sort(arena, index)?,
        };
        let made = self.context.checked(made)?;
        self.sorts.insert(sort, made);
        Ok(made)
    }

    fn declare_sort(&self, arena: &Arena, index: u32) -> Result<Option<Z3_sort>, String> {
        let declaration = &arena.sorts[index as usize];
        let (z3, name) = (self.context.raw()?, self.context.fresh_symbol(&declaration.name)?);
        let members = declaration.members.iter().map(|member| self.context.fresh_symbol(member));
        let members = members.collect::<Result<Vec<_>, _>>()?;
        let mut unused = [(); 2].map(|()| vec![NonNull::dangling(); members.len()]);
        let [constructors, testers] = unused.each_mut().map(|slots| slots.as_mut_ptr());
        // SAFETY: see `Translator`. Z3 writes one constructor and one tester for each member.
        Ok(unsafe {
            match members.len() as u32 {
                0 => Z3_mk_uninterpreted_sort(z3, name),
                count => Z3_mk_enumeration_sort(z3, name, count, members.as_ptr(), constructors, testers),
            }
        })
    }
}
