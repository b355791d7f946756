//! The compiled units of one program, and all that their code points to.

use std::cell::{Cell, OnceCell, RefCell};
use std::mem::ManuallyDrop;
use std::ptr::NonNull;
use std::rc::Rc;

use cranelift_codegen::ir;
use cranelift_codegen::isa::CallConv;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Module};
use lopper_heap::{Symbol, Term, layout};
use lopper_lower::{Plan, Request, UnitId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::emit;
use crate::runtime::{Context, Host, Registers, Site, drop_word, serve};
use crate::stubs::{self, signature};

type Enter = unsafe extern "C" fn(code: *const u8, args: *const Term) -> u64;

/// Where the calls of a unit go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Route {
    /// To its own code.
    Direct,
    /// To its stand-in, which asks the host.
    StandIn,
}

/// Compiled code calls a unit through its slot, so that the route can change at any time.
#[derive(Default)]
struct Slot {
    code: Cell<usize>,
    direct: OnceCell<usize>,
    stand_in: OnceCell<usize>,
}

/// A unit's own code, as Rust calls it.
#[derive(Clone)]
pub struct Entry {
    enter: Enter,
    code: *const u8,
    arity: usize,
    /// The places of the parameters that it owns.
    owned: Box<[usize]>,
    /// Tells the [`Native`] that made it from any other.
    maker: Rc<()>,
}

/// What compiled code holds the addresses of. Nothing in it moves or goes before the code does.
pub(crate) struct Statics<'p> {
    pub context: Rc<Context<'p>>,
    slots: FxHashMap<UnitId, Rc<Slot>>,
    sites: Vec<Rc<Site<'p>>>,
    constants: Vec<Term>,
    tables: FxHashSet<Rc<[u64]>>,
    counts: FxHashMap<(Symbol, usize), Rc<Cell<u64>>>,
}

impl<'p> Statics<'p> {
    pub fn slot(&mut self, unit: UnitId) -> *const usize {
        self.slots.entry(unit).or_default().code.as_ptr()
    }

    pub fn site(&mut self, request: Request<'p>, args: usize) -> Rc<Site<'p>> {
        let (context, words) = (NonNull::from(&*self.context), vec![Cell::new(0); args + 1].into());
        let site = Rc::new(Site { context, request, words });
        self.sites.push(Rc::clone(&site));
        site
    }

    pub fn constant(&mut self, term: &Term) -> u64 {
        self.constants.extend((!term.is_immediate()).then(|| term.clone()));
        term.word()
    }

    pub fn table(&mut self, words: Rc<[u64]>) -> *const u64 {
        self.tables.insert(Rc::clone(&words));
        self.tables.get(&words).expect("it has just been added").as_ptr()
    }

    pub fn count(&mut self, function: Symbol, equation: usize) -> *const u64 {
        self.counts.entry((function, equation)).or_default().as_ptr()
    }
}

/// The wrappers that change no register. They are called by address, since the system may map
/// code farther apart than a relative call reaches.
#[derive(Clone, Copy)]
pub(crate) struct Helpers {
    pub serve: *const (),
    pub refill: *const (),
    pub drop_word: *const (),
}

struct Compiler<'p> {
    module: ManuallyDrop<JITModule>,
    function: cranelift_codegen::Context,
    builder: FunctionBuilderContext,
    statics: Statics<'p>,
    enters: FxHashMap<usize, FuncId>,
    largest_frame: usize,
}

/// Machine code for the plans of one [`lopper_lower::Lowerer`]. It belongs to one thread.
pub struct Native<'p> {
    context: Rc<Context<'p>>,
    compiler: RefCell<Compiler<'p>>,
    helpers: Helpers,
    identity: Rc<()>,
}

impl<'p> Native<'p> {
    /// `None` where Cranelift has no back end with tail calls and a pinned register, or where the
    /// system refuses executable memory.
    pub fn new(registers: Rc<Registers>) -> Option<Self> {
        if !cfg!(all(unix, any(target_arch = "x86_64", target_arch = "aarch64"))) {
            return None;
        }
        let mut flags = settings::builder();
        for (name, value) in [
            ("opt_level", "speed"),
            ("preserve_frame_pointers", "true"),
            ("enable_pinned_reg", "true"),
            ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
            ("unwind_info", "false"),
            ("is_pic", "false"),
        ] {
            flags.set(name, value).expect("Cranelift has this flag");
        }
        let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
        let module =
            JITModule::new(JITBuilder::with_isa(isa, cranelift_module::default_libcall_names()));
        let context = Rc::new(Context { registers, host: Cell::new(None) });
        let mut compiler = Compiler {
            function: module.make_context(),
            module: ManuallyDrop::new(module),
            builder: FunctionBuilderContext::new(),
            statics: Statics {
                context: Rc::clone(&context),
                slots: FxHashMap::default(),
                sites: Vec::new(),
                constants: Vec::new(),
                tables: FxHashSet::default(),
                counts: FxHashMap::default(),
            },
            enters: FxHashMap::default(),
            largest_frame: 0,
        };
        let c = compiler.module.isa().default_call_conv();
        let mut preserving = |function: *const ()| {
            compiler.define(signature(CallConv::PreserveAll, 1, 0), |b, _, _| {
                stubs::preserving(b, c, function, &context.registers);
            })
        };
        let wrapped = [serve as *const (), layout::refill as *const (), drop_word as *const ()];
        let [serve, refill, drop_word] = wrapped.map(&mut preserving);
        compiler.module.finalize_definitions().ok()?;
        let code = |id: Option<FuncId>| Some(compiler.module.get_finalized_function(id?).cast());
        let helpers =
            Helpers { serve: code(serve)?, refill: code(refill)?, drop_word: code(drop_word)? };
        // Only units recur, and the helpers' frames fit in any margin.
        compiler.largest_frame = 0;
        Some(Self { context, compiler: RefCell::new(compiler), helpers, identity: Rc::new(()) })
    }

    /// Compiles plans, and returns the entry of each. Every unit that they call must be among them,
    /// or have been compiled before. A unit's calls take the route that was compiled for it first.
    ///
    /// `None` if the system or Cranelift has no room for the code. Nothing has then changed.
    pub fn compile(&self, plans: &[(UnitId, Route, Plan<'p>)]) -> Option<Vec<Entry>> {
        let compiler = &mut *self.compiler.borrow_mut();
        let slots = &compiler.statics.slots;
        let is_set = |unit: &UnitId| slots.get(unit).is_some_and(|slot| slot.code.get() != 0);
        let new: FxHashSet<UnitId> = plans.iter().map(|(unit, ..)| *unit).collect();
        let mut callees = plans.iter().flat_map(|(.., plan)| plan.callees());
        assert!(callees.all(|unit| new.contains(unit) || is_set(unit)), "every callee has code");

        let mut defined = Vec::new();
        for (.., plan) in plans {
            let arity = plan.params().len();
            let code =
                compiler.define(signature(CallConv::Tail, arity, 1), |b, module, statics| {
                    emit::unit(b, plan, statics, self.helpers, module.isa().default_call_conv());
                })?;
            defined.push((code, compiler.enter(arity)?));
        }
        compiler.module.finalize_definitions().ok()?;

        let entries = plans.iter().zip(defined).map(|((unit, route, plan), (code, enter))| {
            let code = compiler.module.get_finalized_function(code);
            let slot = compiler.statics.slots.entry(*unit).or_default();
            let _ = slot.route(*route).set(code.expose_provenance());
            if slot.code.get() == 0 {
                slot.code.set(code.expose_provenance());
            }
            let enter = compiler.module.get_finalized_function(enter);
            let owned = (0..plan.owned().len()).filter(|&at| plan.owned()[at]).collect();
            // SAFETY: `stubs::entry` built it with this type.
            let enter = unsafe { std::mem::transmute::<*const u8, Enter>(enter) };
            Entry {
                enter,
                code,
                arity: plan.params().len(),
                owned,
                maker: Rc::clone(&self.identity),
            }
        });
        Some(entries.collect())
    }

    /// Whether a unit has been compiled for a route.
    pub fn has(&self, unit: UnitId, route: Route) -> bool {
        let slots = &self.compiler.borrow().statics.slots;
        slots.get(&unit).is_some_and(|slot| slot.route(route).get().is_some())
    }

    /// Sends a unit's calls by a route, if it has been compiled for it.
    pub fn route(&self, unit: UnitId, route: Route) {
        if let Some(slot) = self.compiler.borrow().statics.slots.get(&unit)
            && let Some(&code) = slot.route(route).get()
        {
            slot.code.set(code);
        }
    }

    /// The most stack that compiled code takes for one unit of fuel.
    pub fn largest_frame(&self) -> usize {
        self.compiler.borrow().largest_frame
    }

    /// For a profile: how often each function's equations have been applied, by their places.
    pub fn counts(&self) -> Vec<(Symbol, usize, u64)> {
        let counts = &self.compiler.borrow().statics.counts;
        counts
            .iter()
            .map(|(&(function, equation), count)| (function, equation, count.get()))
            .collect()
    }

    /// Runs a unit. The stack must have room for [`Self::largest_frame`] for each unit of fuel.
    #[inline(always)]
    pub fn run(&self, entry: &Entry, args: &[Term], host: &(dyn Host<'p> + 'p)) -> Term {
        assert!(args.len() == entry.arity && Rc::ptr_eq(&entry.maker, &self.identity));
        for &at in &entry.owned {
            std::mem::forget(args[at].clone());
        }
        let outer = self.context.host.replace(Some(NonNull::from(host)));
        // SAFETY: the code is ours, and so still mapped. It gets as many terms as it takes, with a
        // reference for each that it owns, and it returns one. The host outlives the call.
        let result = unsafe { Term::from_word((entry.enter)(entry.code, args.as_ptr())) };
        self.context.host.set(outer);
        result
    }
}

impl Slot {
    fn route(&self, route: Route) -> &OnceCell<usize> {
        match route {
            Route::Direct => &self.direct,
            Route::StandIn => &self.stand_in,
        }
    }
}

impl<'p> Compiler<'p> {
    fn define(
        &mut self,
        signature: ir::Signature,
        build: impl FnOnce(&mut FunctionBuilder<'_>, &mut JITModule, &mut Statics<'p>),
    ) -> Option<FuncId> {
        let id = self.module.declare_anonymous_function(&signature).ok()?;
        self.module.clear_context(&mut self.function);
        let incoming = 8 * signature.params.len();
        self.function.func.signature = signature;
        let mut b = FunctionBuilder::new(&mut self.function.func, &mut self.builder);
        build(&mut b, &mut self.module, &mut self.statics);
        b.seal_all_blocks();
        b.finalize(self.module.target_config());
        let defined = self.module.define_function(id, &mut self.function);
        debug_assert!(defined.is_ok(), "{defined:?}\n{}", self.function.func);
        defined.ok()?;
        let frame = self.function.compiled_code()?.buffer.frame_layout()?.frame_to_fp_offset;
        // The return address and the frame pointer lie above the frame.
        self.largest_frame = self.largest_frame.max(frame as usize + incoming + 32);
        Some(id)
    }

    fn enter(&mut self, arity: usize) -> Option<FuncId> {
        if !self.enters.contains_key(&arity) {
            let c = self.module.isa().default_call_conv();
            let id = self.define(signature(c, 2, 1), |b, _, statics| {
                stubs::entry(b, arity, &statics.context.registers);
            })?;
            self.enters.insert(arity, id);
        }
        Some(self.enters[&arity])
    }
}

impl Drop for Compiler<'_> {
    fn drop(&mut self) {
        // SAFETY: code runs only within `Native::run`, which borrows what is being dropped.
        unsafe { ManuallyDrop::take(&mut self.module).free_memory() };
    }
}
