fn main() -> std::process::ExitCode {
    xjob_cli::xgate::main()
}
