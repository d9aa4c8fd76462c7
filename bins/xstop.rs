fn main() -> std::process::ExitCode {
    xjob_cli::xstop::main()
}
