fn main() -> std::process::ExitCode {
    kernelscope::cli::main()
}
