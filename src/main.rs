//! The `afterimage` program.

use clap::Parser;

fn main() -> std::process::ExitCode {
    afterimage::Cli::parse().run()
}
