fn main() {
    // The embedding macro does not notice new files by itself.
    println!("cargo::rerun-if-changed=shaders");
    println!("cargo::rerun-if-changed=presets");
    println!("cargo::rerun-if-changed=web");
}
