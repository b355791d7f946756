//! The `lopper` command.

#[global_allocator]
static ALLOCATOR: lopper_heap::Allocator = lopper_heap::Allocator(lopper::out_of_memory);

fn main() -> std::process::ExitCode {
    lopper::main()
}
