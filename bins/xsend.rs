fn main() -> std::process::ExitCode {
    xjob_cli::xsend::main()
}
