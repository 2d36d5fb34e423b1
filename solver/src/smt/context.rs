//! A Z3 context of one's own, made on first use.

use std::cell::{Cell, OnceCell};
use std::ffi::{CStr, CString};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::LazyLock;
use std::time::Instant;

use z3_sys::*;

use super::Meter;

/// What the solvers of one session share. Answers depend on all that was done in a context, so
/// work that must not depend on scheduling gets a new one. Cloning shares it.
#[derive(Clone, Default)]
pub struct Context(Rc<Shared>);

#[derive(Default)]
struct Shared {
    z3: OnceCell<Result<z3::Context, String>>,
    symbols: Cell<u64>,
    dump: Option<PathBuf>,
    meter: Meter,
}

/// The oldest Z3 that has the interface we link against.
const OLDEST: (u32, u32) = (5, 4);

static VERSION_CHECK: LazyLock<Result<(), String>> = LazyLock::new(|| {
    let [mut major, mut minor, mut build, mut revision] = [0; 4];
    // SAFETY: Z3 only writes the four numbers.
    unsafe { Z3_get_version(&mut major, &mut minor, &mut build, &mut revision) };
    if (major, minor) < OLDEST {
        return Err(format!("Z3 {}.{} is needed, but {} was loaded", OLDEST.0, OLDEST.1, z3::full_version()));
    }
    z3::set_global_param("warning", "false");
    z3::set_global_param("model.compact", "false");
    Ok(())
});

impl Context {
    /// With a folder, every query is also written there as an SMT-LIB file.
    pub fn new(dump: Option<PathBuf>, deadline: Option<Instant>) -> Context {
        Context(Rc::new(Shared { dump, meter: Meter::until(deadline), ..Shared::default() }))
    }

    pub fn meter(&self) -> &Meter {
        &self.0.meter
    }

    /// The pointer is valid while any clone of `self` lives, and so is every term made in it.
    pub(super) fn raw(&self) -> Result<Z3_context, String> {
        self.0.z3.get_or_init(create).as_ref().map(z3::Context::get_z3_context).map_err(String::clone)
    }

    /// Passes on the result of the latest call to Z3, unless that call failed.
    pub(super) fn checked<T>(&self, result: Option<T>) -> Result<T, String> {
        let raw = self.raw()?;
        // SAFETY: the context is alive, and the message is copied before the next call.
        unsafe {
            match (Z3_get_error_code(raw), result) {
                (ErrorCode::Ok, Some(result)) => Ok(result),
                (code, _) => Err(format!("Z3 failed: {}", text(Z3_get_error_msg(raw, code)))),
            }
        }
    }

    pub(super) fn symbol(&self, name: &str) -> Result<Z3_symbol, String> {
        // SAFETY: the context is alive, and Z3 copies the string.
        self.checked(unsafe { Z3_mk_string_symbol(self.raw()?, c_string(name).as_ptr()) })
    }

    /// A symbol unlike any other of this context, since Z3 merges declarations of one name.
    pub(super) fn fresh_symbol(&self, name: &str) -> Result<Z3_symbol, String> {
        let number = self.0.symbols.replace(self.0.symbols.get() + 1);
        self.symbol(&format!("{}!{number}", name.replace(['|', '\\'], "")))
    }

    /// Writes a query, if queries are wanted. Its file is named after its content.
    pub(super) fn dump(&self, kind: &str, query: impl FnOnce() -> String) -> Result<(), String> {
        let Some(folder) = &self.0.dump else { return Ok(()) };
        let (query, mut hasher) = (query(), DefaultHasher::new());
        query.hash(&mut hasher);
        let path = folder.join(format!("{kind}-{:016x}.smt2", hasher.finish()));
        let written = std::fs::create_dir_all(folder).and_then(|()| std::fs::write(&path, query));
        written.map_err(|cause| format!("cannot write {}: {cause}", path.display()))
    }
}

/// The z3 crate's constructors all go through a context that the whole thread shares, so ours is
/// made here and only owned by the crate. It counts no references: terms live as long as it does.
fn create() -> Result<z3::Context, String> {
    VERSION_CHECK.clone()?;
    // SAFETY: the configuration is used once and freed, and the new context gets a single owner.
    unsafe {
        let config = Z3_mk_config().ok_or("Z3 could not start")?;
        let raw = Z3_mk_context(config);
        Z3_del_config(config);
        let raw = raw.ok_or("Z3 could not start")?;
        Z3_set_error_handler(raw, None);
        Ok(z3::Context::from_raw(raw))
    }
}

pub(super) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "")).expect("every NUL was removed")
}

/// # Safety
/// `string` is null or the result of the latest call to Z3.
pub(super) unsafe fn text(string: Z3_string) -> String {
    if string.is_null() {
        return String::new();
    }
    unsafe { CStr::from_ptr(string) }.to_string_lossy().into_owned()
}
