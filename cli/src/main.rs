use std::process::ExitCode;

use clap::Parser;
use labelmeter_cli::{Cli, failure::tell, read::format::refuse_on_parquet_panic};

fn main() -> ExitCode {
    refuse_on_parquet_panic();
    match Cli::parse().run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            tell(format_args!("error: {failure}"));
            failure.exit_code().into()
        }
    }
}
