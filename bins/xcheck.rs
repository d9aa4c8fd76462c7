fn main() -> std::process::ExitCode {
    xjob_cli::xcheck::main()
}
