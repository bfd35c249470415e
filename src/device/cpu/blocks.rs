//! Runs a kernel's threads on the cores. Threads that wait for one another run as fibers, a block to a core.

use std::cell::RefCell;
use std::mem::MaybeUninit;

use corosensei::stack::{DefaultStack, Stack, StackPointer};
use corosensei::{Coroutine, Yielder};
use rayon::prelude::*;

use crate::abi::{Globals, MAX_BLOCK_SIZE};

/// Enough for a kernel that calls `printf`. Only the pages that it touches take memory.
const FIBER_STACK_BYTES: usize = 128 << 10;

/// Stacks all start at a page's edge, and so would evict one another from the cache. Each starts a little lower.
struct Staggered(DefaultStack, usize);

impl Staggered {
    fn new(in_block: u32) -> Self {
        Self(DefaultStack::new(FIBER_STACK_BYTES).expect("there is memory for a stack"), in_block as usize % 64 * 320)
    }
}

// SAFETY: it is a part of a stack that has a guard page.
unsafe impl Stack for Staggered {
    fn base(&self) -> StackPointer {
        StackPointer::new(self.0.base().get() - self.1).expect("a stack is larger than its offset")
    }

    fn limit(&self) -> StackPointer {
        self.0.limit()
    }

    #[cfg(windows)]
    fn teb_fields(&self) -> corosensei::stack::StackTebFields {
        self.0.teb_fields()
    }

    #[cfg(windows)]
    fn update_teb_fields(&mut self, stack_limit: usize, guaranteed_stack_bytes: usize) {
        self.0.update_teb_fields(stack_limit, guaranteed_stack_bytes);
    }
}

pub type EntryPoint = unsafe extern "C" fn(&Globals, &Thread);

/// `Thread` in `kernels/compat/cpu.h`.
#[repr(C)]
pub struct Thread {
    index: u32,
    in_block: u32,
    block_size: u32,
    scratch: *mut u32,
    pause: unsafe extern "C" fn(*const Yielder<(), ()>),
    fiber: *const Yielder<(), ()>,
}

unsafe extern "C" fn pause(fiber: *const Yielder<(), ()>) {
    // SAFETY: it is null, or the yielder of the fiber that is running.
    if let Some(fiber) = unsafe { fiber.as_ref() } {
        fiber.suspend(());
    }
}

/// Each thread is a block of its own.
///
/// # Safety
/// `entry` is the user's code. It is called in a worker process, which is replaced if it does harm.
pub unsafe fn run_apart(entry: EntryPoint, globals: &Globals, threads: u32) {
    (0..threads).into_par_iter().for_each(|index| {
        let mut scratch = MaybeUninit::<[u32; MAX_BLOCK_SIZE as usize]>::uninit();
        unsafe {
            entry(
                globals,
                &Thread {
                    index,
                    in_block: 0,
                    block_size: 1,
                    scratch: scratch.as_mut_ptr().cast(),
                    pause,
                    fiber: std::ptr::null(),
                },
            )
        }
    });
}

/// # Safety
/// As for [`run_apart`].
pub unsafe fn run_in_blocks(entry: EntryPoint, globals: &Globals, threads: u32, block_size: u32) {
    thread_local!(static STACKS: RefCell<Vec<Staggered>> = const { RefCell::new(Vec::new()) });

    (0..threads.div_ceil(block_size)).into_par_iter().for_each(|block| {
        STACKS.with_borrow_mut(|stacks| {
            let mut shared = [0_u32; MAX_BLOCK_SIZE as usize];
            let (scratch, globals): (*mut u32, *const Globals) = (shared.as_mut_ptr(), globals);
            let start_fiber = |in_block: u32| {
                let stack = stacks.pop().unwrap_or_else(|| Staggered::new(in_block));
                let index = block * block_size + in_block;
                // SAFETY: every fiber ends below, while both pointers are still valid.
                Coroutine::with_stack(stack, move |fiber, ()| unsafe {
                    entry(&*globals, &Thread { index, in_block, block_size, scratch, pause, fiber })
                })
            };
            let mut fibers: Vec<Coroutine<(), (), (), Staggered>> = (0..block_size).map(start_fiber).collect();

            // Each round takes every thread to its next barrier.
            while fibers.iter().any(|fiber| !fiber.done()) {
                for fiber in fibers.iter_mut().filter(|fiber| !fiber.done()) {
                    fiber.resume(());
                }
            }
            stacks.extend(fibers.into_iter().map(Coroutine::into_stack));
        });
    });
}
