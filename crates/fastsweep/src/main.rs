use std::process::ExitCode;

fn main() -> ExitCode {
    fastsweep::main(std::env::args_os(), None).into()
}
