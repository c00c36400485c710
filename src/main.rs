fn main() {
    cutwater::cli::main()
}
