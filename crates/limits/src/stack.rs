//! Recursion on the shape of user data.

use crate::Mebibytes;

const RED_ZONE: usize = 256 << 10;
const SEGMENT: usize = 16 << 20;

/// Runs one level of a recursion, on a new stack segment if this one is nearly full.
#[inline]
pub fn deep<R>(level: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(RED_ZONE, SEGMENT, level)
}

/// The bytes left on the stack in use.
#[inline]
pub fn remaining_stack() -> usize {
    stacker::remaining_stack().unwrap_or(0)
}

/// Runs `work` on one stack of about `size`, for code that cannot change segments as it goes.
///
/// The stack is only address space until it is used, and is given back afterwards. A stack that
/// an enclosing call made is used again. Where the system refuses that much, it is smaller.
pub fn with_deep_stack<R>(size: Mebibytes, work: impl FnOnce() -> R) -> R {
    if remaining_stack() > SEGMENT {
        return work();
    }
    // Ask for twice the size, so that a cap on address space leaves as much for the heap.
    let granted = |bytes: usize| {
        let mut probe = Vec::<u8>::new();
        let reserved = probe.try_reserve_exact(bytes.saturating_mul(2)).is_ok();
        std::hint::black_box(&mut probe);
        reserved
    };
    let mut bytes = size.bytes().max(4 * SEGMENT);
    while bytes > 2 * SEGMENT && !granted(bytes) {
        bytes /= 2;
    }
    stacker::grow(bytes, work)
}
