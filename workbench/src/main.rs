//! The `sigdiff` command.

fn main() -> std::process::ExitCode {
    sigdiff::internal::main()
}
