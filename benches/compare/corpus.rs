//! A build log that is the same on every run, and varied enough that no search finds it easy.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Plain,
    /// Every line has colour: in its key words, or else all over.
    Coloured,
    /// The plain log, with a space for each newline.
    OneLine,
}

/// How often in 10,000 each line comes. `@` is a word, `#` a number and `%` a hash; `{` and `}`
/// enclose what is coloured.
const LINES: &[(u32, &str)] = &[
    (1500, "   {Compiling} @-@ v0.#.# (/home/ci/work/crates/@)"),
    (1200, "[#/#] {Building CXX object} src/@/CMakeFiles/@.dir/@_@.cc.o"),
    (500, "cc -O2 -g -Wall -Werror -fPIC -Iinclude/@ -DNDEBUG -MD -c src/@/@.c -o out/%/@.o"),
    (2000, "test @::@::@_keeps_its_@ ... {ok}"),
    (1400, "2026-03-14T09:26:53.#Z  INFO @::@: request % took # ms, # bytes from @"),
    (600, "2026-03-14T09:26:54.#Z DEBUG @::pool: connection # to @-#.internal reused"),
    (300, "{warning}: unused variable: `@_@`"),
    (300, "  --> crates/@/src/@.rs:#:#"),
    (600, "# |     let @ = self.@.get(&@).map_err(Error::from)?;"),
    (500, "    at @.@ (node_modules/@/lib/@.js:#:#)"),
    (400, "Downloading @-#.#.tar.gz (# kB) sha256:%%%%"),
    (200, " ✓ @ › resolves a reference to the @ (# ms)"),
    (494, ""),
    (1, "/usr/bin/ld: @.o: undefined reference to `@_@'"),
    (1, "{error[E0#]}: cannot find value `@` in this scope"),
    (2, "test @::@::@_survives_@ ... {FAILED}"),
    (1, "curl: (7) Failed to connect to @ port #: Connection refused"),
    (1, "2026-03-14T09:26:55.#Z ERROR @::pool: connection refused by @-#.internal"),
];

const WORDS: &str = "account adapter archive backend buffer cache channel client codec config \
    context cursor decoder engine event fixture format gateway graph handler header index journal \
    kernel layout lexer loader matrix metrics module network object packet parser policy query \
    queue reader registry render request router runtime schema server session socket storage \
    stream symbol table thread token transport update utils value vector window worker zone";

/// Writes whole lines until the file has at least `bytes`.
pub fn write(path: &Path, style: Style, bytes: u64) -> io::Result<()> {
    let words: Vec<&str> = WORDS.split(' ').collect();
    let templates: Vec<&str> =
        LINES.iter().flat_map(|&(weight, line)| (0..weight).map(move |_| line)).collect();
    let mut random = Random(0x786a_6f62);
    let mut file = BufWriter::with_capacity(1 << 20, File::create(path)?);
    let (mut line, mut written) = (Vec::new(), 0);
    while written < bytes {
        line.clear();
        let template = random.pick(&templates);
        let (open, close) =
            if template.contains('{') { (None, None) } else { (Some(b'{'), Some(b'}')) };
        for byte in open.into_iter().chain(template.bytes()).chain(close) {
            match byte {
                b'@' => line.extend(random.pick(&words).as_bytes()),
                b'#' => write!(line, "{}", random.next() % 1000)?,
                b'%' => write!(line, "{:016x}", random.next())?,
                b'{' | b'}' if style != Style::Coloured => {}
                b'{' => line.extend(b"\x1b[1;32m"),
                b'}' => line.extend(b"\x1b[0m"),
                _ => line.push(byte),
            }
        }
        line.push(if style == Style::OneLine { b' ' } else { b'\n' });
        file.write_all(&line)?;
        written += line.len() as u64;
    }
    // Otherwise the kernel writes it back in the middle of a race.
    file.into_inner()?.sync_all()
}

/// A xorshift generator.
struct Random(u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        self.0
    }

    fn pick<'a>(&mut self, items: &[&'a str]) -> &'a str {
        items[(self.next() % items.len() as u64) as usize]
    }
}
