fn main() -> std::process::ExitCode {
    xjob_cli::xlog::main()
}
