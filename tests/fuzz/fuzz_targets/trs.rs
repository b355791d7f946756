//! `.trs` files.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use lopper_fuzz::{check_rewrite_system, mutate};

fuzz_target!(|bytes: &[u8]| {
    check_rewrite_system("trs", bytes);
});
fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate(data, size, max_size, seed)
});
