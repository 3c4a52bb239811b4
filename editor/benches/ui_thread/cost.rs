//! The CPU time and the memory that a piece of work takes on this thread.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::time::Instant;

#[derive(Clone, Copy)]
pub struct Cost {
    pub ms: f64,
    /// The most that it had allocated at once.
    pub mib: f64,
}

impl Cost {
    pub fn of(work: impl FnOnce()) -> Self {
        let cpu_before = cpu_ns();
        let start = Instant::now();
        BYTES.set((0, 0));
        work();
        let mib = BYTES.get().1 as f64 / f64::from(1 << 20);
        let wall_ns = start.elapsed().as_nanos() as f64;
        Self { ms: cpu_ns().zip(cpu_before).map_or(wall_ns, |(after, before)| after - before) / 1e6, mib }
    }
}

/// Only Linux tells. Yielding brings its figure up to date.
fn cpu_ns() -> Option<f64> {
    std::thread::yield_now();
    std::fs::read_to_string("/proc/thread-self/schedstat").ok()?.split(' ').next()?.parse().ok()
}

thread_local! {
    /// The bytes allocated less those freed, now and at the most.
    static BYTES: Cell<(isize, isize)> = const { Cell::new((0, 0)) };
}

fn count(change: isize) {
    let (now, most) = BYTES.get();
    BYTES.set((now + change, most.max(now + change)));
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: Each call goes to the system's allocator unchanged, and counting allocates nothing.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        // SAFETY: The caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        // SAFETY: The caller keeps the same contract.
        unsafe { System.dealloc(pointer, layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        count(new_size as isize - layout.size() as isize);
        // SAFETY: The caller keeps the same contract.
        unsafe { System.realloc(pointer, layout, new_size) }
    }
}
