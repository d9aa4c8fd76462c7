//! The everyday programs, each by the options and operands that keep it what it is.
//!
//! An option that a row does not list makes the command ask. To teach the policy a program, add a
//! row here or in `text_tools`; `options::Program` says how the lists are written. Take care with
//! values: an optional one under `values` hides the word after it, and a required one under `flags`
//! lets that word hide the next.

use super::options::Operands::{self, *};
use super::options::{Program, has};
use super::{Effects, operands};
use crate::Class;
use crate::argument::Argument;

pub const fn reads(names: &'static str, operands: Operands) -> Program {
    Program::new(names, Class::ReadOnly, operands)
}

const fn creates(names: &'static str, operands: Operands) -> Program {
    Program::new(names, Class::Create, operands)
}

pub const fn changes(names: &'static str, operands: Operands) -> Program {
    Program::new(names, Class::Other, operands)
}

/// Programs that only report when one of these is their only word. yarn, pnpm, mvn and gradle are
/// left out, since a file in the project can choose what they run.
#[rustfmt::skip]
const REPORTS: &[(&str, &str)] = &[
    ("bash zsh fish cargo rustc rustup rustfmt node npm npx deno bun tsc python python3 pip pip3 uv ruff \
        ruby perl php java javac gcc g++ cc c++ clang make cmake ninja docker podman gh curl wget tar gzip \
        psql sqlite3 tmux xargs fd rm mv ln tee", "--version --help"),
    ("cargo rustc rustup python python3 pip pip3 uv ssh tmux", "-V"),
    ("node npm bun tsc ruby perl php gcc clang make docker", "-v"),
    ("rustc", "-vV -Vv"),
    ("java javac", "-version"),
    ("go openssl", "version"),
    // With an `e` of the BSD kind, it would show each environment.
    ("ps", "aux ax axf auxf auxww -aux -A -e -ef -f"),
];

pub fn only_reports(name: &str, arguments: &[Argument]) -> bool {
    let [only] = arguments else { return false };
    only.is_exact()
        && REPORTS.iter().any(|(names, words)| has(words, &only.text) && has(names, name))
}

/// Programs that only read when this is their first word.
const READING_FORMS: &[(&str, Program)] = &[
    // Go's options are words after one dash. These letters spell -all, -c, -cmd, -short, -src and -u.
    ("doc", reads("go", Guessed).flags("-acdhlmorstu")),
    ("-n", reads("bash sh dash", Read)),
];

/// Returns whether it is one of those.
pub fn examine_reading_form(name: &str, arguments: &[Argument], effects: &mut Effects) -> bool {
    let Some((first, rest)) = arguments.split_first() else { return false };
    // Any other option of a shell's could undo `-n`, or come with text that must be judged.
    let is_plain =
        |word: &Argument| word.is_known() && !word.text.starts_with(['-', '+', '*', '?', '[']);
    let form = READING_FORMS.iter().find(|(word, row)| {
        first.is(word)
            && has(row.names, name)
            && (*word != "-n" || rest.first().is_some_and(is_plain))
    });
    form.map(|(word, row)| row.examine(&format!("{name} {word}"), rest, effects)).is_some()
}

#[rustfmt::skip]
pub const PROGRAMS: &[Program] = &[
    // Words in, words out
    reads("echo true false : exit break continue yes seq expr sleep basename dirname factor numfmt", Anything),
    reads("wait", Text),
    reads("cal", Text).flags("-13jmy"),

    // The machine
    reads("pwd", Refused).flags("-LP --logical --physical"),
    reads("whoami logname hostid arch tty users who lscpu ps", Refused),
    reads("nproc", Refused).flags("--all"),
    reads("uptime", Refused).flags("-ps --pretty --since"),
    reads("uname", Refused).flags("-asnrvmpio --all --kernel-name --kernel-release --machine --nodename --operating-system"),
    reads("hostname", Refused).flags("-sfdiI --short --fqdn --domain --ip-address"),
    reads("id groups", Text).flags("-Ggnruz --group --groups --name --real --user"),
    reads("which type whereis", Text).flags("-abmpPst"),
    reads("locale", Refused).flags("-am"),
    reads("free", Refused).flags("-bkmghltw --bytes --giga --human --mega --si --total --wide"),
    reads("pgrep", Text).flags("-acfilnovx --count --exact --full --list-full --list-name").values("-dgPuU"),
    reads("ss netstat", Refused).flags("-46alnptux").writes("-DK --diag --kill"),
    reads("date", Custom(operands::date))
        .flags("-uR --iso-8601 --rfc-email --universal --utc").joined("-I")
        .values("-d --date --rfc-3339").paths("-r --reference").writes("-s --set"),

    // Listing
    reads("ls dir vdir", Read)
        .flags("-1aAbBcCdfFgGhHiklmnNopqQrRsStuUvxXZ --all --almost-all --author --classify --color --directory \
            --escape --file-type --full-time --group-directories-first --human-readable --ignore-backups --inode \
            --literal --no-group --numeric-uid-gid --quote-name --recursive --reverse --si --size --zero")
        .values("-IwT --block-size --format --hide --ignore --indicator-style --quoting-style --sort --time \
            --time-style --width")
        .follows("-L --dereference"),
    reads("tree", Custom(operands::tree))
        .flags("-acdfFhiCnpsDugrtvJ --dirsfirst --du --gitignore --matchdirs --noreport --prune")
        .values("-LIP --charset --filelimit --sort").writes("-oR"),
    reads("stat", Read).flags("-Lft --dereference --file-system --terse").values("-c --format --printf"),
    reads("file", Read)
        .flags("-0bhikLN --brief --dereference --extension --mime --mime-encoding --mime-type").writes("-C --compile"),
    reads("du", Read)
        .flags("-0abcDhHklmPsSx --all --apparent-size --bytes --human-readable --inodes --null --one-file-system \
            --separate-dirs --si --summarize --time --total")
        .values("-Bdt --block-size --exclude --max-depth --threshold --time-style")
        .paths("-X --exclude-from").follows("-L --dereference"),
    reads("df", Text)
        .flags("-ahHiklmPT --all --human-readable --inodes --local --output --portability --print-type --si --total")
        .values("-Btx --block-size --exclude-type --type"),
    reads("realpath readlink", Read)
        .flags("-efLmnPqsvz --canonicalize --canonicalize-existing --canonicalize-missing --no-symlinks")
        .paths("--relative-base --relative-to"),

    // Creating
    creates("mkdir", Written).flags("-pv --parents --verbose"),
    creates("touch", Written).flags("-acm --no-create").values("-dt --date").paths("-r --reference"),
    creates("cp", Custom(operands::copy))
        .flags("-adfinpPrRuvx --archive --force --interactive --no-clobber --no-dereference --preserve --recursive \
            --reflink --update --verbose")
        .paths("-t --target-directory"),

    // Not read-only, but their operands are files
    changes("rm rmdir unlink shred", Deleted).flags("-dfiIprRv"),
    changes("mv", Custom(operands::rename)).paths("-t --target-directory"),
    changes("ln install", Written).paths("-t --target-directory"),
    changes("tee truncate split csplit mkfifo", Written),
];
