//! Link options that make each tool start sooner. They are set here, and not in
//! `.cargo/config.toml`, because `cargo install --git` does not read that.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = |part: &str| std::env::var(format!("CARGO_CFG_TARGET_{part}")).unwrap_or_default();
    if target("OS") == "linux"
        && target("ENV") == "gnu"
        && !target("FEATURE").contains("crt-static")
    {
        // The tools never unwind, so loading the shared unwinder is wasted time.
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
        // At a fixed address, the regex tables need no relocating at each start, and every
        // supervisor shares their pages. Libraries, heap and stack are still placed at random.
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
