//! The `lopper` command.

fn main() -> std::process::ExitCode {
    lopper::main()
}
