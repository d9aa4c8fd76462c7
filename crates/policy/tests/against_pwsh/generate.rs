//! Awkward PowerShell text from a seed. It is only ever parsed.

/// What a mutation inserts.
#[rustfmt::skip]
const NOISE: &[&str] = &[
    " ", "\t", "\n", "\r", "`", "`\n", "'", "\"", "''", "\"\"", "$", "$(", "${", "@", "@(", "@'", "(", ")", "{", "}",
    "[", "]", "<", ">", ">>", "2>", "&", "|", ";", "#", "<#", "#>", "!", "~", "=", ":", "::", ",", ".", "..", "*", "?",
    "-", "--", "--%", "%", "+", "/", "\\", "^", "_", "0", "1", "e", "kb", "é", "٣", "$v", "$_", " aa ", "\u{2018}",
    "\u{201b}", "\u{201c}", "\u{201e}", "\u{2013}", "\u{2015}", "\u{a0}", "\u{85}", "\u{2028}", "\u{feff}", "\u{c}",
];

#[rustfmt::skip]
const NAMES: &[&str] = &[
    "aa", "Get-Bb", "cc.exe", r".\dd.ps1", "./ee", r"..\ff", r"C:\gg\hh", "/ii/jj", "%", "?", "& aa", "& 'a b'",
    "&\"a$v\"", "& $v", "a1", "_a",
];

/// Each is a keyword somewhere, or looks like one.
const WORDS: &str = "assembly base begin break catch class clean command configuration continue data default define do \
    dynamicparam else elseif end enum exit filter finally for foreach from function hidden if in inlinescript \
    interface module namespace parallel param private process public return sequence static switch throw trap try \
    type until using var where while workflow";

#[rustfmt::skip]
const ARGUMENTS: &[&str] = &[
    "p", "q", "-p", "-Path", "-p:q", "-p:$false", "-p:'q r'", "-p=q", "-p-q", "--p", "--p=q.r", "--p='q r'", "--", "-", "-5",
    "1", "007", "1kb", "0x1F", "1.50", "1e3", "1..3", "+1", "p,q", "p, 'q'", "'p',1,$v", "p#q", "p@q", "p:q", "é", "*", "*.p",
    "[p]", "p?", "~", r"~\p", ".", "..", r".\p\", "p/q", "%p%", "!p", "p^", "=", "if", "-eq", "p\"q r\"s",
    "''", "\"\"", "'p q'", "'p''q'", "'\"'", "'$(aa)'", "'`'", "'p\nq'", "'#'", "'\u{201c}'", "'\u{2014}'",
    "\"p q\"", "\"'\"", "\"p\"\"q\"", "\"`\"`n``\"", "\"`$(aa)\"", "\"p$\"", "\"$ p\"", "\"p\\\"", "\"{0}$v\"", "\"\u{2019}\"",
    "$v", "$env:V", r"$env:V\p", "$v/p", "p$v", "p$v.q", "\"$v.p\"", "\"p$env:V q\"", "$null", "$_",
    "{ $_ }", "{$_.P -eq 'q'}", "{ $_.P.Q -gt 1kb -and -not $_.R }", "{ $_ -match \"p\" }",
];

const REDIRECTS: &[&str] =
    &[">o", "> o", ">> 'o 1'", "2>&1", "2>$null", "*>&1", "*> o", "3>> $v/o", r"1> .\o"];
#[rustfmt::skip]
const EXPRESSIONS: &[&str] = &["'p'", "\"p $v\"", "$v", "$env:V"];
#[rustfmt::skip]
const STATEMENTS: &[&str] = &[
    "$env:V = 'p'", "$Env:V=\"p$v\"", "$env:V = 1", "$env:V = $v", "$ErrorActionPreference = 'Stop'", "exit", "exit 1", "exit $v",
];

pub struct Generator(u64);

impl Generator {
    pub fn text(seed: u64) -> String {
        let mut generator = Self(seed);
        let mut text = generator.statement();
        while generator.below(4) == 0 {
            text += generator.pick(&["; ", ";", "\n", "\r\n", " # p 'q\n", "\n\n"]);
            text += &generator.statement();
        }
        for _ in 0..generator.below(3) {
            let at = text.floor_char_boundary(generator.below(text.len() + 1));
            match generator.below(4) {
                0 if at < text.len() => drop(text.remove(at)),
                _ => text.insert_str(at, generator.pick(NOISE)),
            }
        }
        text
    }

    /// This is SplitMix64.
    fn below(&mut self, end: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % end as u64) as usize
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.below(choices.len())]
    }

    fn statement(&mut self) -> String {
        if self.below(10) == 0 { self.pick(STATEMENTS).into() } else { self.chain() }
    }

    fn chain(&mut self) -> String {
        let mut text = match self.below(12) {
            0 => self.pick(EXPRESSIONS).into(),
            1 => format!("({}){}", self.chain(), self.pick(&["", ".P", ".P.Q", " > o"])),
            _ => self.command(),
        };
        while self.below(4) == 0 {
            text += self.pick(&[" | ", "|", " |\n", " && ", "&&", " || "]);
            text += &self.command();
        }
        text
    }

    fn command(&mut self) -> String {
        let words = Vec::from_iter(WORDS.split(' '));
        let names = if self.below(12) == 0 { &words } else { NAMES };
        let mut text = self.pick(names).to_owned();
        for _ in 0..self.below(4) {
            text += self.pick(&[" ", " ", " ", "  ", "\t", " `\n"]);
            let choices = if self.below(8) == 0 { REDIRECTS } else { ARGUMENTS };
            text += self.pick(choices);
        }
        text
    }
}
