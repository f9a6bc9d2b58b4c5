//! Cranelift for this processor, and the executable memory that it fills.
#![allow(unsafe_code)]

use std::sync::{LazyLock, Mutex};

use cranelift_codegen::Context;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, Function, Signature, UserFuncName};
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Module, default_libcall_names};

/// `None` where Cranelift has no back end, or where C returns a pair of limbs through memory and not in registers.
static ISA: LazyLock<Option<OwnedTargetIsa>> = LazyLock::new(|| {
    let mut flags = settings::builder();
    let choices = [
        ("opt_level", "none"),
        ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
        ("unwind_info", "false"),
        ("enable_multi_ret_implicit_sret", "true"),
    ];
    for (name, value) in choices {
        flags.set(name, value).expect("Cranelift has this setting");
    }
    let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok();
    isa.filter(|_| cfg!(all(unix, target_endian = "little", target_pointer_width = "64")))
});

/// Takes three addresses, whose meaning is the back end's.
pub(crate) type EntryPoint = unsafe extern "C" fn(*mut u8, *const u8, *mut u8) -> u64;

/// Functions being compiled. The first is the entry point.
pub(crate) struct Assembly {
    pub module: JITModule,
    pub functions: Vec<FuncId>,
    bytes: usize,
    listing: Option<String>,
}

pub(crate) struct MachineCode {
    entry: EntryPoint,
    pub bytes: usize,
    /// Cranelift's IR and the assembly, if they were asked for.
    pub listing: String,
    module: Mutex<Option<JITModule>>,
}

impl Assembly {
    /// `None` if this machine cannot run compiled code.
    pub fn new(keep_listing: bool) -> Option<Self> {
        let module = JITModule::new(JITBuilder::with_isa(ISA.clone()?, default_libcall_names()));
        Some(Self { module, functions: Vec::new(), bytes: 0, listing: keep_listing.then(String::new) })
    }

    /// Declares the next function, and returns it empty. All its parameters and results are 64-bit integers.
    pub fn declare(&mut self, params: usize, results: usize) -> Option<Function> {
        let signature = integer_signature(self.module.make_signature(), params, results);
        self.functions.push(self.module.declare_anonymous_function(&signature).ok()?);
        Some(Function::with_name_signature(UserFuncName::default(), signature))
    }

    pub fn define(&mut self, index: usize, function: Function) -> Option<()> {
        let mut context = Context::for_function(function);
        self.listing.iter_mut().for_each(|listing| *listing += &context.func.display().to_string());
        context.set_disasm(self.listing.is_some());
        let defined = self.module.define_function(self.functions[index], &mut context);
        debug_assert!(defined.is_ok(), "{defined:?}");
        let compiled = defined.ok().and(context.compiled_code())?;
        self.bytes += compiled.code_buffer().len();
        self.listing.iter_mut().for_each(|listing| listing.extend(compiled.vcode.as_deref()));
        Some(())
    }

    /// `None` where executable memory is refused. The first function must take three parameters and give one result.
    pub fn finish(mut self) -> Option<MachineCode> {
        self.module.finalize_definitions().ok()?;
        let address = self.module.get_finalized_function(self.functions[0]);
        // SAFETY: the function has this signature, in the platform's C calling convention.
        let entry = unsafe { std::mem::transmute::<*const u8, EntryPoint>(address) };
        let listing = self.listing.unwrap_or_default();
        Some(MachineCode { entry, bytes: self.bytes, listing, module: Mutex::new(Some(self.module)) })
    }
}

pub(crate) fn integer_signature(mut signature: Signature, params: usize, results: usize) -> Signature {
    signature.params = vec![AbiParam::new(I64); params];
    signature.returns = vec![AbiParam::new(I64); results];
    signature
}

impl MachineCode {
    /// Runs the entry point. The back end that built the code says what it does with the three addresses.
    ///
    /// Compiled code masks or clamps each address that it computes, so whatever the numbers are it stays within these
    /// objects and the tables that its back end keeps. It does need them to have the types that it was built for.
    #[inline(always)]
    pub fn run<State, Input, Scratch: ?Sized>(
        &self,
        state: &mut State,
        input: *const Input,
        scratch: &mut Scratch,
    ) -> u64 {
        // SAFETY: as above. Each back end calls this in one place, with its own types.
        unsafe { (self.entry)(std::ptr::from_mut(state).cast(), input.cast(), std::ptr::from_mut(scratch).cast()) }
    }
}

impl Drop for MachineCode {
    fn drop(&mut self) {
        if let Some(module) = self.module.get_mut().ok().and_then(Option::take) {
            // SAFETY: the code runs only through `run`, which borrows `self`.
            unsafe { module.free_memory() };
        }
    }
}
