//! Awkward shell text from a seed.
//!
//! It has no slash and no real program's name, so it can reach only the stubs and their folder.

/// What a mutation inserts. `_` is left out because `$_` is the path of bash.
const NOISE: &[&str] = &[
    " ", "\t", "\n", "\\", "'", "\"", "`", "''", "\"\"", "$", "$(", "${", "$'", "(", ")", "{", "}",
    "[", "]", "<", ">", "<<", "&", "|", ";", "#", "!", "~", "=", ":", ",", "..", "*", "?", "-",
    "%", "1", "2", "E", "\nE\n", "\r", "é", "$v", " aa ", "{p,q}",
];

#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    "p", "q", "p", "q", "-p", "1", "2", "p=q", "p#q", "p:q", "é", "!", "]", "[", "%", ",", "do", "fi", "in",
    "''", "\"\"", "'p q'", "'\"'", "'\\'", "'$(aa)'", "'`aa`'", "'p\nq'", "'p\\\nq'", "'#'", "'*'",
    "\"p q\"", "\"'\"", "\"\\\"\"", "\"\\p\"", "\"\\$(aa)\"", "\"\\`\"", "\"p\\\nq\"", "\"p$\"", "\"$'p'\"",
    "\\ ", "\\;", "\\#", "\\\\", "\\'", "\\$", "\\p", "\\{", "\\~", "\\é",
    "$'p\\nq'", "$'\\''", "$'\\x41'", "$'\\101'", "$'\\\\'",
    "$v", "${v}", "\"$v\"", "\"p${v}q\"", "$w", "\"$w\"", "$u", "\"$u\"", "$?", "$#", "\"$@\"", "$1",
    "${v:-p}", "\"${v%q}\"", "${#v}", "$((1 * (2 - 1)))",
    "{p,q}", "{p,{q,1}}", "p{,q}", "{1..3}", "{}", "{p}", "{'p,q',1}", "@{u}",
    "~", "*", "?", "[pq]", "p*",
];

#[rustfmt::skip]
const REDIRECTS: &[&str] = &[
    ">o", "> o", ">>o", ">|o", "1>'o 1'", "2>o2", "&>o", "&>>o", "3>o3", "<>o", ">o$w", "<p", "0< p", "2>&1",
    ">&2", "3>&-", "<&0", "<<<p", "<<< \"$v\"",
];

const BODY_LINES: &[&str] =
    &["p q", "aa p", "\tE ", " E", "'", "\"", ")", "# $v", "\\$(aa)", "\\`", "p\\\\q", ""];

pub struct Generator {
    state: u64,
    /// The bodies of heredocs that wait for a line end.
    bodies: String,
}

impl Generator {
    pub fn text(seed: u64) -> String {
        let mut generator = Self { state: seed, bodies: String::new() };
        let mut text = generator.closed_list(2);
        // A changed condition could loop for ever.
        if !text.contains("once") {
            for _ in 0..generator.below(5).saturating_sub(1) {
                generator.mutate(&mut text);
            }
        }
        // An escape could spell a slash.
        text.replace("x2", "x4")
    }

    /// SplitMix64.
    fn below(&mut self, limit: usize) -> usize {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ (self.state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed >> 33) as usize % limit
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.below(choices.len())]
    }

    fn mutate(&mut self, text: &mut String) {
        let at = text.floor_char_boundary(self.below(text.len() + 1));
        if at < text.len() && self.below(3) == 0 {
            text.remove(at);
        } else if self.below(4) == 0 {
            text.insert_str(at, "\\\n");
        } else {
            text.insert_str(at, self.pick(NOISE));
        }
    }

    /// Adds the waiting bodies to a separator that ends a line.
    fn separator(&mut self, choices: &[&'static str]) -> String {
        let separator = self.pick(choices);
        let ends_line = separator.ends_with('\n') && !separator.ends_with("\\\n");
        let bodies = if ends_line { std::mem::take(&mut self.bodies) } else { String::new() };
        format!("{separator}{bodies}")
    }

    /// A list that holds the bodies of its own heredocs.
    fn closed_list(&mut self, depth: usize) -> String {
        let outer = std::mem::take(&mut self.bodies);
        let list = self.list(depth);
        let bodies = std::mem::replace(&mut self.bodies, outer);
        if bodies.is_empty() { list } else { format!("{list}\n{bodies}") }
    }

    fn list(&mut self, depth: usize) -> String {
        let mut list = self.pick(&["", "", "", "", "", "", " ", "! ", "\\\n"]).to_owned();
        list += &self.command(depth);
        for _ in 0..self.below(depth + 2).saturating_sub(1) {
            list += &self.separator(&[
                ";",
                "; ",
                "\n",
                "\n",
                " & ",
                "|",
                " | ",
                " |\n",
                "|&",
                " && ",
                "&&\n",
                " || ",
                " # aa '\n",
                " #\\ \n",
                "; \\\n",
            ]);
            list += &self.command(depth);
        }
        list
    }

    fn block(&mut self, depth: usize) -> String {
        self.list(depth) + &self.separator(&["; ", "\n", " & ", " # )\n"])
    }

    fn command(&mut self, depth: usize) -> String {
        let Some(inner) = depth.checked_sub(1) else { return self.simple(0) };
        let compound = match self.below(22) {
            0 => format!("( {})", self.list(inner)),
            1 => format!("{{ {}}}", self.block(inner)),
            2 => format!("if {}then {}fi", self.block(0), self.block(inner)),
            3 => format!("if no; then aa; elif {}then bb; else {}fi", self.block(0), self.block(0)),
            4 => format!("{} once; do {}done", self.pick(&["while", "until !"]), self.block(inner)),
            5..=7 => {
                let (name, values) = (self.pick(&["v", "w"]), [self.word(0), self.word(0)]);
                format!("for {name} in {}; do {}done", values.join(" "), self.block(inner))
            }
            8 => format!("[[ {} == {} ]]", self.word(depth), self.word(0)),
            _ => return self.simple(depth),
        };
        if self.below(4) == 0 { format!("{compound} {}", self.redirect(inner)) } else { compound }
    }

    fn simple(&mut self, depth: usize) -> String {
        let mut command = match self.below(16) {
            0 => format!("v={} ", self.word(depth)),
            1 => format!("{} ", self.redirect(depth)),
            2 => return format!("w={}", self.word(depth)),
            _ => String::new(),
        };
        command += self.pick(&["aa", "aa", "aa", "bb", "no", "\\aa", "a'a'", "\"bb\"", "{aa,p}"]);
        for _ in 0..self.below(4) {
            command += self.pick(&[" ", " ", " ", "\t", " \\\n", "\\\n "]);
            command += &if self.below(5) == 0 { self.redirect(depth) } else { self.word(depth) };
        }
        command
    }

    fn word(&mut self, depth: usize) -> String {
        let fragment = |generator: &mut Self| match generator.below(10) {
            0 if depth > 0 => generator.substitution(depth - 1),
            _ => generator.pick(FRAGMENTS).to_owned(),
        };
        (0..self.below(3).max(1)).map(|_| fragment(self)).collect()
    }

    fn substitution(&mut self, depth: usize) -> String {
        let list = self.closed_list(depth);
        let forms = ["$( @)", "$(@)", "\"$( @)\"", "`@`", "\"p`@`\"", "<( @)", ">( @)"];
        self.pick(&forms).replace('@', &list)
    }

    fn redirect(&mut self, depth: usize) -> String {
        match self.below(8) {
            0 => format!("> {}", self.word(depth)),
            1..=3 => {
                for _ in 0..self.below(3) {
                    let line = match self.below(2) {
                        0 => format!("  {}", self.substitution(0)),
                        _ => self.pick(BODY_LINES).to_owned(),
                    };
                    self.bodies += &format!("{line}\n");
                }
                let opener = self.pick(&["<<E", "<< E", "<<'E'", "<<\"E\"", "<<\\E", "<<-E"]);
                self.bodies += if opener == "<<-E" { "\tE\n" } else { "E\n" };
                opener.to_owned()
            }
            _ => self.pick(REDIRECTS).to_owned(),
        }
    }
}
