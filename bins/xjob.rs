fn main() -> std::process::ExitCode {
    xjob_cli::xjob::main()
}
