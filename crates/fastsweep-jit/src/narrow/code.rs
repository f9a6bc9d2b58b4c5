//! Machine code in memory, and the one way to call it.
#![allow(unsafe_code)]

use std::any::Any;
use std::sync::{Arc, LazyLock, Mutex};

use cranelift_codegen::Context;
use cranelift_codegen::ir::Function;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};
use fastsweep_market::{Board, Fees, LANES};
use fastsweep_sol::ir::SLOTS;

use super::range::Width;
use crate::Slots;
use crate::memory::MEMORY_BYTES;

/// What compiled code returns, unless it returns a bound on its gas, which is never this small.
pub(super) const LIGHT: u64 = 0;
pub(super) const ABANDONED: u64 = 1;

/// `None` where Cranelift has no back end, or where C returns a pair of limbs through memory and not in registers.
pub(super) static ISA: LazyLock<Option<OwnedTargetIsa>> = LazyLock::new(|| {
    let mut flags = settings::builder();
    let verifies = if cfg!(debug_assertions) { "true" } else { "false" };
    for (name, value) in [("opt_level", "none"), ("enable_verifier", verifies), ("unwind_info", "false")] {
        flags.set(name, value).expect("Cranelift has this setting");
    }
    let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok();
    isa.filter(|_| cfg!(all(unix, target_endian = "little", target_pointer_width = "64")))
});

/// What compiled code reads and writes besides the board.
#[repr(C)]
pub(crate) struct State {
    pub(super) fees: [u64; 2],
    /// The address of the first of the `prices`.
    pub(super) first_price: usize,
    pub(super) heap_top: u64,
    pub slots: Slots,
    /// As the call found them, where a store with a computed index needs to know.
    pub(super) original: Slots,
    prices: Arc<[u64]>,
}

impl State {
    pub fn new(slots: Slots) -> Self {
        Self { fees: [0; 2], first_price: 0, heap_top: 0, slots, original: slots, prices: Arc::default() }
    }

    pub fn set_prices(&mut self, prices: Arc<[u64]>) {
        self.first_price = prices.as_ptr().expose_provenance();
        self.prices = prices;
    }

    /// What the last call that compiled code finished quoted.
    pub fn fees(&self) -> Fees {
        Fees { bid: self.fees[0], ask: self.fees[1] }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Exit {
    /// It quoted, and its gas is surely low.
    Light,
    Metered(u64),
    /// It changed nothing.
    Abandoned,
}

/// Takes the state, the board from one lane's first field on, and the memory.
type EntryPoint = unsafe extern "C" fn(*mut State, *mut f64, *mut u8) -> u64;

pub(crate) struct Code {
    entry: EntryPoint,
    slot_widths: [Option<Width>; SLOTS],
    /// How many prices it may read.
    pub edges: usize,
    pub bytes: usize,
    pub listing: String,
    module: Mutex<Option<JITModule>>,
    /// Tables and operands whose addresses are in the code.
    _kept: Vec<Box<dyn Any + Send + Sync>>,
}

impl Code {
    pub(super) fn new(
        isa: &OwnedTargetIsa,
        function: Function,
        slot_widths: [Option<Width>; SLOTS],
        edges: usize,
        kept: Vec<Box<dyn Any + Send + Sync>>,
        keep_listing: bool,
    ) -> Option<Self> {
        let mut listing = if keep_listing { function.display().to_string() } else { String::new() };
        let mut module = JITModule::new(JITBuilder::with_isa(isa.clone(), default_libcall_names()));
        let id = module.declare_anonymous_function(&function.signature).ok()?;
        let mut context = Context::for_function(function);
        context.set_disasm(keep_listing);
        let defined = module.define_function(id, &mut context);
        debug_assert!(defined.is_ok(), "{defined:?}");
        // Without code, as where executable memory is refused, the general tier does all the work.
        defined.ok().and_then(|()| module.finalize_definitions().ok())?;
        let compiled = context.compiled_code()?;
        listing.extend(compiled.vcode.as_deref());
        // SAFETY: the function was built with this signature, in the platform's C calling convention.
        let entry = unsafe { std::mem::transmute::<*const u8, EntryPoint>(module.get_finalized_function(id)) };
        Some(Self {
            entry,
            slot_widths,
            edges,
            bytes: compiled.code_buffer().len(),
            listing,
            module: Mutex::new(Some(module)),
            _kept: kept,
        })
    }

    /// Whether the slots are as narrow as the code assumes. Its own calls keep them so.
    pub fn admits(&self, slots: &Slots) -> bool {
        self.slot_widths.iter().zip(slots).all(|(width, &word)| width.is_none_or(|width| width.admits(word)))
    }

    #[inline(always)]
    pub fn run(&self, state: &mut State, board: &mut Board, lane: usize, memory: &mut [u8]) -> Exit {
        assert!(lane < LANES && memory.len() == MEMORY_BYTES && state.prices.len() >= self.edges);
        // SAFETY: the code touches the state and its prices, this lane's entry in each field of the board, the memory at addresses
        // that it masks to its size, and tables that `self` keeps, at indices that it masks too.
        let status =
            unsafe { (self.entry)(state, std::ptr::from_mut(board).cast::<f64>().add(lane), memory.as_mut_ptr()) };
        match status {
            LIGHT => Exit::Light,
            ABANDONED => Exit::Abandoned,
            bound => Exit::Metered(bound),
        }
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        if let Some(module) = self.module.get_mut().ok().and_then(Option::take) {
            // SAFETY: the code runs only through `run`, which borrows `self`.
            unsafe { module.free_memory() };
        }
    }
}
