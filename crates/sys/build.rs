//! Tells the programs' own build script whether this is a test build.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var_os("CARGO_FEATURE_FAULTS").is_some() {
        println!("cargo::metadata=faults=true");
    }
}
