//! One module's JavaScript runtime on one thread, shared by all of the game's tables.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::ptr::NonNull;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rquickjs::context::intrinsic::{Eval, Json, MapSet, Promise, Proxy, RegExp, TypedArrays};
use rquickjs::function::{IntoArgs, Opt};
use rquickjs::{
    Context, Ctx, Error, FromJs, Function, Module, Object, Persistent, Result, Runtime, Value,
    WriteOptions,
};

use crate::fault::{Cause, Fault, misuse};
use crate::heap::{HEAP_BYTES, Heap, HeapAllocator, Snapshot};
use crate::host::{Bare, Host, SERVICES, Service};
use crate::source_map::BUNDLE;

/// The parts of JavaScript that a game gets. `Date`, `performance` and `WeakRef` are left out,
/// since they would let it see time pass.
type Intrinsics = (Eval, RegExp, Json, Proxy, MapSet, TypedArrays, Promise);

const GLUE: [(&str, &str); 3] = [
    ("croupier:globals", include_str!("glue/globals.js")),
    ("croupier:definition", include_str!("glue/definition.js")),
    ("croupier:entries", include_str!("glue/entries.js")),
];
const STACK_BYTES: usize = 512 << 10;
/// QuickJS polls for interrupts once in 10,000 calls and jumps, so this is about a second.
const POLLS_IN_A_LIMITED_CALL: u32 = 5_000;

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// While this is set, all JavaScript in the process ends with a fault that says where it was.
pub fn interrupt(is_interrupted: bool) {
    IS_INTERRUPTED.store(is_interrupted, Relaxed);
}

thread_local! {
    static HOST: Cell<Option<NonNull<dyn Host>>> = const { Cell::new(None) };
    /// A service has panicked since the realm was entered.
    static HAS_PANICKED: Cell<bool> = const { Cell::new(false) };
}

/// The functions of `glue/entries.js`, in the order in which it lists them.
#[derive(Clone, Copy)]
pub enum Entry {
    Hook,
    Hold,
    Look,
    HoldView,
    State,
    View,
    Build,
    Apply,
    Step,
    Awaits,
    Call,
    Throw,
}

/// The glue and the game, compiled. They keep no source, which would triple what a reset copies.
pub struct Bytecode([Vec<u8>; 4]);

pub struct Realm {
    entries: Vec<Persistent<Function<'static>>>,
    /// Keeps the services alive. Otherwise a game that deleted one would free its Rust closure, and
    /// a reset would bring back a pointer to it.
    _services: Vec<Persistent<Function<'static>>>,
    context: Context,
    heap: Rc<Heap>,
    snapshot: Option<Snapshot>,
    polls_left: Rc<Cell<u32>>,
}

/// The way into a realm, for the length of [`Realm::enter`].
pub struct Entries<'a, 'js> {
    pub ctx: Ctx<'js>,
    functions: &'a [Persistent<Function<'static>>],
}

impl Bytecode {
    pub fn compile(code: &str, source_map: &str) -> std::result::Result<Self, Fault> {
        let options = || WriteOptions {
            strip_source: true,
            ..WriteOptions::default()
        };
        Realm::empty().enter(source_map, true, |Entries { ctx, .. }| {
            let [globals, definition, entries, game] = [GLUE[0], GLUE[1], GLUE[2], (BUNDLE, code)]
                .map(|(name, code)| Module::declare(ctx.clone(), name, code)?.write(options()));
            Ok(Self([globals?, definition?, entries?, game?]))
        })
    }
}

impl Realm {
    fn empty() -> Self {
        let (heap, polls_left) = (Heap::new(), Rc::new(Cell::new(u32::MAX)));
        let runtime = Runtime::new_with_alloc(HeapAllocator(heap.clone()));
        let runtime = runtime.expect("a new heap has room for a runtime");
        runtime.set_max_stack_size(STACK_BYTES);
        let (watched, polls) = (heap.clone(), polls_left.clone());
        runtime.set_interrupt_handler(Some(Box::new(move || {
            polls.update(|left| left.saturating_sub(1));
            polls.get() == 0 || watched.has_run_out() || IS_INTERRUPTED.load(Relaxed)
        })));
        Self {
            entries: Vec::new(),
            _services: Vec::new(),
            context: Context::custom::<Intrinsics>(&runtime).expect("a new heap has room"),
            heap,
            snapshot: None,
            polls_left,
        }
    }

    /// Runs the module's own statements. Each reset goes back to how they left it.
    pub fn new(bytecode: &Bytecode, source_map: &str) -> std::result::Result<Self, Fault> {
        let mut realm = Self::empty();
        (realm.entries, realm._services) =
            realm.enter(source_map, true, |Entries { ctx, .. }| {
                let (services, mut pinned) = (Object::new(ctx.clone())?, Vec::new());
                for (name, service) in SERVICES {
                    let function = Function::new(ctx.clone(), serve(service))?;
                    services.set(name, function.clone())?;
                    pinned.push(Persistent::save(ctx, function));
                }
                let entries: Vec<Function> = {
                    let [globals, definition, entries, game] = &bytecode.0;
                    let glue = |code| default_export(ctx, code)?.get::<Function>();
                    let tools: Value = glue(globals)?.call((services,))?;
                    let game = default_export(ctx, game)?;
                    let defined: Value = glue(definition)?.call((tools.clone(), game.clone()))?;
                    glue(entries)?.call((tools, game, defined))?
                };
                // QuickJS builds a stack trace for a throw unless it already has one. Questions
                // throw often, so one throw before the snapshot saves that work.
                let _ = entries[Entry::Throw as usize].call::<_, ()>(());
                ctx.catch();
                ctx.run_gc();
                let entries = entries.into_iter().map(|it| Persistent::save(ctx, it));
                Ok((entries.collect(), pinned))
            })?;
        realm.snapshot = Some(realm.heap.snapshot());
        Ok(realm)
    }

    /// Undoes all that has run since the module's own statements.
    pub fn reset(&mut self) {
        let snapshot = self.snapshot.as_ref().expect("`new` has taken it");
        // SAFETY: nothing runs, since `self` is not borrowed. No value outlives `enter` but the
        // functions that `new` saved before the snapshot: nothing else in this crate saves one.
        unsafe { self.heap.restore(snapshot) };
    }

    /// Runs `work` in the realm. After a fault, drop the realm, since its heap may be full.
    pub fn enter<T>(
        &self,
        source_map: &str,
        is_limited: bool,
        work: impl for<'js> FnOnce(&Entries<'_, 'js>) -> Result<T>,
    ) -> std::result::Result<T, Fault> {
        self.polls_left.set(match is_limited {
            true => POLLS_IN_A_LIMITED_CALL,
            false => u32::MAX,
        });
        self.context.with(|ctx| {
            let functions = &self.entries;
            let entries = Entries { ctx, functions };
            HAS_PANICKED.set(false);
            let mut outcome = work(&entries);
            // A service has panicked, and the game may have caught that. rquickjs keeps the panic
            // outside the heap and resumes it at the next exception. So one is thrown now, before
            // it can be another table's.
            if HAS_PANICKED.get() && !functions.is_empty() {
                outcome = entries.call::<()>(Entry::Throw, ()).and(outcome);
            }
            outcome.map_err(|error| self.explain(error, &entries, source_map))
        })
    }

    fn explain(&self, error: Error, entries: &Entries, source_map: &str) -> Fault {
        let thrown = match error {
            Error::Exception => entries.ctx.catch(),
            other => {
                misuse(
                    &entries.ctx,
                    &format!("a value has the wrong type: {other}"),
                );
                entries.ctx.catch()
            }
        };
        let hook = (!self.entries.is_empty()).then(|| entries.call(Entry::Hook, ()));
        let hook: String = hook.and_then(Result::ok).unwrap_or_default();
        let fault = Fault::thrown(&thrown, &hook, source_map);
        match self.heap.has_run_out() {
            true => Fault {
                cause: Cause::Memory,
                summary: format!("it used up its {} MiB of memory", HEAP_BYTES >> 20),
                message: None,
                ..fault
            },
            false => fault,
        }
    }
}

impl<'js> Entries<'_, 'js> {
    pub fn call<T: FromJs<'js>>(&self, entry: Entry, arguments: impl IntoArgs<'js>) -> Result<T> {
        let function = self.functions[entry as usize].clone();
        function.restore(&self.ctx)?.call(arguments)
    }
}

fn default_export<'js>(ctx: &Ctx<'js>, bytecode: &[u8]) -> Result<Value<'js>> {
    // SAFETY: `Bytecode::compile` wrote it, in this process.
    let (module, done) = unsafe { Module::load(ctx.clone(), bytecode) }?.eval()?;
    match done.result::<()>() {
        Some(done) => done.and_then(|()| module.get("default")),
        None => Err(misuse(ctx, "rules cannot `await`")),
    }
}

/// Lends `host` to the game's code for the length of `work`.
pub fn serving<T>(host: &mut dyn Host, work: impl FnOnce() -> T) -> T {
    struct Loan(Option<NonNull<dyn Host>>);
    impl Drop for Loan {
        fn drop(&mut self) {
            HOST.set(self.0);
        }
    }
    // SAFETY: only the lifetime changes, and the loan ends before the borrow does.
    let host: NonNull<dyn Host + 'static> = unsafe { std::mem::transmute(NonNull::from(host)) };
    let _loan = Loan(HOST.replace(Some(host)));
    work()
}

/// Sets [`HAS_PANICKED`] if a panic drops it.
struct PanicGuard;

impl Drop for PanicGuard {
    fn drop(&mut self) {
        if std::thread::panicking() {
            HAS_PANICKED.set(true);
        }
    }
}

type Argument<'js> = Opt<Value<'js>>;

fn serve<'js>(
    service: Service,
) -> impl Fn(Ctx<'js>, Argument<'js>, Argument<'js>, Argument<'js>, Argument<'js>) -> Result<Value<'js>>
{
    move |ctx, Opt(a), Opt(b), Opt(c), Opt(d)| {
        let _guard = PanicGuard;
        let given = |it: Option<_>| it.unwrap_or_else(|| Value::new_undefined(ctx.clone()));
        let arguments = [given(a), given(b), given(c), given(d)];
        let Some(mut host) = HOST.take() else {
            return Bare.serve(service, arguments);
        };
        // SAFETY: `serving` has lent it, and taking it out keeps a nested call from a second borrow.
        let answer = unsafe { host.as_mut() }.serve(service, arguments);
        HOST.set(Some(host));
        answer
    }
}
