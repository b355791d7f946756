//! The last resort when the system refuses memory before a run has seen that coming.
//!
//! Nothing here may allocate.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use lopper_limits::nearby_ceiling;

use crate::cli::failure::{Status, cure};
use crate::cli::streams::Streams;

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
        let _ = cure.map(|cure| writeln!(io::stderr(), "  = help: {cure}"));
    }
    lopper_heap::quit(Status::Limited as i32)
}
