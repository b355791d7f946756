//! Ctrl-C, and the last resort for work that cannot check the limits.
//!
//! Rewriting and printing stop by themselves, and say what was at work. Reading a file or one huge
//! multiplication cannot, so a thread ends the process if a limit goes unheeded.

use std::io::Write;
use std::time::Duration;

use lopper_limits::Budget;

use crate::console::error_text;
use crate::failure::{Status, cure};

const PERIOD: Duration = Duration::from_millis(50);
/// How many periods a limit may go unheeded.
const GRACE: u32 = 10;

pub fn start(budget: &Budget) {
    let interrupt = budget.limits().interrupt.clone();
    let handler = move || {
        // The second Ctrl-C does not wait.
        if interrupt.is_raised() {
            std::process::exit(Status::Limited as i32);
        }
        interrupt.raise();
    };
    // Without these threads the limits still hold wherever the run checks them itself.
    let _ = ctrlc::set_handler(handler);
    let budget = budget.clone();
    let _ = std::thread::Builder::new().stack_size(64 << 10).spawn(move || watch(&budget));
}

fn watch(budget: &Budget) {
    let mut unheeded = 0;
    while !budget.is_heeded() {
        let Err(limit) = budget.check() else {
            unheeded = 0;
            std::thread::sleep(PERIOD);
            continue;
        };
        if unheeded == GRACE {
            let _ =
                std::io::stderr().write_all(error_text(&limit.to_string(), cure(limit)).as_bytes());
            std::process::exit(Status::Limited as i32);
        }
        unheeded += 1;
        std::thread::sleep(PERIOD);
    }
}
