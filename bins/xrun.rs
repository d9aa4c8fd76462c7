fn main() -> std::process::ExitCode {
    xjob_cli::xrun::main()
}
