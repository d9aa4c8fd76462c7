//! Link options that make each tool start sooner. They are set here, and not in
//! `.cargo/config.toml`, because `cargo install --git` does not read that.

use std::env::var;
use std::path::Path;
use std::process::Command;
use std::{fs, io};

/// `xjob` is not among them. It looks up host names, for which glibc loads libraries.
const STATIC_TOOLS: [&str; 7] = ["xrun", "xbg", "xcheck", "xlog", "xstop", "xsend", "xgate"];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let target = |part: &str| var(format!("CARGO_CFG_TARGET_{part}")).unwrap_or_default();
    if target("OS") != "linux" || target("ENV") != "gnu" || target("FEATURE").contains("crt-static")
    {
        return Ok(());
    }
    // The tools never unwind, so loading the shared unwinder is wasted time.
    println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    // At a fixed address, the regex tables need no relocating at each start, and every
    // supervisor shares their pages. Libraries, heap and stack are still placed at random.
    println!("cargo::rustc-link-arg-bins=-no-pie");

    let out = var("OUT_DIR").map_err(io::Error::other)?;
    // A test build stands in for some of glibc's functions, and finds the real ones by the loader.
    let is_test_build = var("DEP_XJOB_SYS_FAULTS").is_ok();
    if !is_test_build && var("HOST") == var("TARGET") && can_link_statically(out.as_ref())? {
        link_statically(out.as_ref())?;
    }
    Ok(())
}

/// Some systems have glibc's archive in a package of its own.
fn can_link_statically(out: &Path) -> io::Result<bool> {
    fs::write(out.join("probe.c"), "int main(void) { return 0; }\n")?;
    let mut link = Command::new(var("RUSTC_LINKER").unwrap_or("cc".into()));
    let linked = link.args(["-static", "-oprobe", "probe.c", "-lm"]).current_dir(out).output();
    Ok(linked.is_ok_and(|it| it.status.success()))
}

/// A build script cannot turn on `crt-static`, so rustc asks for the shared libraries. The linker finds
/// scripts of their names first, and those lead it to the archives.
fn link_statically(out: &Path) -> io::Result<()> {
    let folder = out.join("static");
    fs::create_dir_all(&folder)?;
    for library in ["c", "dl", "gcc_s", "m", "pthread", "rt", "util"] {
        let own = if library == "gcc_s" { "gcc" } else { library };
        let script = format!("GROUP(-l:lib{own}.a -l:libc.a -l:libgcc_eh.a -l:libgcc.a)\n");
        fs::write(folder.join(format!("lib{library}.so")), script)?;
    }
    for tool in STATIC_TOOLS {
        println!("cargo::rustc-link-arg-bin={tool}=-static");
        // The standard library uses this only if it is linked, and otherwise starts a command by a fork.
        println!("cargo::rustc-link-arg-bin={tool}=-Wl,-u,posix_spawn_file_actions_addchdir_np");
        println!("cargo::rustc-link-arg-bin={tool}=-L{}", folder.display());
    }
    Ok(())
}
