//! The system's allocator, for a program that would rather explain itself than abort.

use std::alloc::{GlobalAlloc, Layout, System};

/// The system's allocator. When that refuses, the function is called with the size that was asked
/// for. It should not allocate, and a panic in it ends the process.
pub struct Allocator(pub fn(usize) -> !);

impl Allocator {
    #[inline]
    fn granted(&self, memory: *mut u8, size: usize) -> *mut u8 {
        if memory.is_null() { self.refused(size) } else { memory }
    }

    /// An allocator must not unwind, and nothing unwinds out of `extern "C"`.
    #[cold]
    extern "C" fn refused(&self, size: usize) -> ! {
        self.0(size)
    }
}

// SAFETY: every call is passed on to `System`, and its answer is returned unchanged or not at all.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those that `System` needs.
        self.granted(unsafe { System.alloc(layout) }, layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as for `alloc`.
        self.granted(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    #[inline]
    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as for `alloc`.
        self.granted(unsafe { System.realloc(memory, layout, size) }, size)
    }

    #[inline]
    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: as for `alloc`.
        unsafe { System.dealloc(memory, layout) }
    }
}

/// Ends the process at once. Unlike [`std::process::exit`], it runs no destructor of a thread's,
/// which might allocate.
pub fn quit(status: i32) -> ! {
    // SAFETY: nothing runs afterwards.
    unsafe { libc::_exit(status) }
}

/// Makes threads share the allocator's arenas if address space is short, since each arena takes
/// 64 MiB of it. Comes before any thread is started.
pub fn spare_address_space() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if let Some(room) = lopper_limits::Room::now() {
        let arenas = (room.bytes >> 30).clamp(1, 1 << 10);
        // SAFETY: it only sets a parameter of the allocator.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, arenas as i32) };
    }
}
