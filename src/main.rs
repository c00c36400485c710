fn main() -> std::process::ExitCode {
    cutwater::cli::main()
}
