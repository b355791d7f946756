//! The last resort when the system refuses memory before a run has seen that coming.
//!
//! Nothing here may allocate.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use lopper_limits::{Limit, Room};

use crate::failure::{Status, cure};
use crate::streams::Streams;

/// More than a thread, a new stack or a piece of machine code takes.
const LARGEST_MAPPING: usize = 32 << 20;

/// Comes before any thread is started.
pub fn prepare() {
    lopper_heap::spare_address_space();
    // Stacks and machine code do not come from the allocator, and their libraries panic if refused.
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| match nearby_ceiling(0) {
        Some(limit) => end(limit, cure(limit)),
        None => usual(panic),
    }));
}

/// The ceiling that is to blame if the system refuses `bytes`, or a stack.
pub fn nearby_ceiling(bytes: usize) -> Option<Limit> {
    let room = Room::now().filter(|room| room.bytes < bytes.saturating_add(LARGEST_MAPPING))?;
    Some(Limit::System(room.ceiling))
}

/// Ends the process, for which the allocator could not get `bytes`.
#[doc(hidden)]
pub fn out_of_memory(bytes: usize) -> ! {
    match nearby_ceiling(bytes) {
        Some(limit) => end(limit, cure(limit)),
        None => end("the system has no more memory to give", None::<&str>),
    }
}

fn end(cause: impl Display, cure: Option<impl Display>) -> ! {
    static IS_ENDING: AtomicBool = AtomicBool::new(false);
    if IS_ENDING.swap(true, Ordering::Relaxed) {
        // Another thread is saying the same.
        std::thread::sleep(Duration::from_secs(1));
    } else {
        Streams::latest().inspect(|streams| streams.cut_short(&cause));
        let _ = writeln!(io::stderr(), "error: {cause}");
        let _ = cure.map(|cure| writeln!(io::stderr(), "  = {cure}"));
    }
    lopper_heap::quit(Status::Limited as i32)
}
