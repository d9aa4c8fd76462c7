fn main() -> std::process::ExitCode {
    xjob_cli::xbg::main()
}
