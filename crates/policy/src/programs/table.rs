//! The everyday programs, each by the options and operands that keep it what it is.
//!
//! An option that a row does not list makes the command ask. To teach the policy a program, add a
//! row; `options::Program` says how the lists are written.

use super::options::Operands::{self, *};
use super::options::Program;
use super::scripts;
use crate::Class;

pub const fn reads(names: &'static str, operands: Operands) -> Program {
    Program::new(names, Class::ReadOnly, operands)
}

const fn creates(names: &'static str, operands: Operands) -> Program {
    Program::new(names, Class::Create, operands)
}

const fn changes(names: &'static str, operands: Operands) -> Program {
    Program::new(names, Class::Other, operands)
}

#[rustfmt::skip]
pub const PROGRAMS: &[Program] = &[
    // Words in, words out
    reads("echo true false : exit yes seq expr sleep basename dirname factor", Anything),
    reads("printf", Custom(scripts::printf)).flags("-#").writes("-v"),
    reads("test [ [[", Custom(scripts::test)).flags("-abcdefghklnopqrstuwxzGLNOS#").writes("-vR"),
    reads("cd pushd", Custom(scripts::cd)).flags("-LP"),
    reads("tr", Text).flags("-cCdst --complement --delete --squeeze-repeats --truncate-set1"),

    // The machine
    reads("pwd", Refused).flags("-LP"),
    reads("whoami nproc arch uptime tty", Refused).flags("-ps --all"),
    reads("uname", Refused).flags("-asnrvmpio --all"),
    reads("hostname", Refused).flags("-sfdiI --short --fqdn"),
    reads("id groups", Text).flags("-Ggnru"),
    reads("which type whereis", Text).flags("-abmpPst"),
    reads("free", Refused).flags("-bkmghtw --human"),
    reads("date", Custom(scripts::date)).flags("-uRI --utc --iso-8601 --rfc-3339 --rfc-email").values("-d --date").paths("-r --reference").writes("-s --set"),

    // Listing
    reads("ls dir", Read).flags("-1aAbBcCdfFgGhHiklLmnNopqQrRsStuUvxXZ --all --almost-all --color --classify --directory --full-time --group-directories-first --human-readable --inode --recursive --reverse --si --size")
        .values("-IwT --block-size --format --hide --ignore --sort --time --time-style --width"),
    reads("tree", Read).flags("-adfFhiCnpsDugrtJ --dirsfirst --gitignore --noreport --prune --du").values("-LIP --filelimit --charset").writes("-oR"),
    reads("stat", Read).flags("-Lft --dereference --terse").values("-c --format --printf"),
    reads("file", Read).flags("-bikLh --brief --mime --mime-type --mime-encoding").writes("-C --compile"),
    reads("du", Read).flags("-0abchkmsSx --all --apparent-size --bytes --human-readable --si --summarize --total --time").values("-Bdt --block-size --max-depth --exclude --threshold"),
    reads("df", Read).flags("-ahHiklPT --human-readable --total --output").values("-Btx"),
    reads("realpath readlink", Read).flags("-efmnqsvz --canonicalize"),

    // Reading
    reads("cat", Read).flags("-AbeEnstTuv --number --show-all"),
    reads("head", Read).flags("-qvz#").values("-cn --bytes --lines"),
    reads("tail", Read).flags("-fFqvz# --follow").values("-cns --bytes --lines --pid"),
    reads("wc", Read).flags("-clLmw --bytes --chars --lines --words"),
    reads("tac rev", Read),
    reads("nl", Read).flags("-p").values("-bdfhilnsvw"),
    reads("cut", Read).flags("-nsz --complement --only-delimited").values("-bcdf --bytes --characters --delimiter --fields --output-delimiter"),
    reads("sort", Read).flags("-bcCdfghiMmnRrsuVz --human-numeric-sort --numeric-sort --reverse --stable --unique --version-sort").values("-ktS --key --field-separator").writes("-oT --output --compress-program --temporary-directory"),
    reads("uniq", ReadOne).flags("-cdDiuz --count --repeated --unique --ignore-case").values("-fsw"),
    reads("paste", Read).flags("-sz").values("-d"),
    reads("comm", Read).flags("-123z"),
    reads("column", Read).flags("-tx").values("-cso"),
    reads("od", Read).flags("-abcdfilosvx").values("-AjNt"),
    reads("xxd", ReadOne).flags("-abeipu").values("-cgls"),
    reads("md5sum sha1sum sha256sum sha512sum b2sum cksum", Read).flags("-btz --tag"),
    reads("cmp", Read).flags("-bls --silent --quiet").values("-in"),
    reads("diff", Read).flags("-abBcdEiNpqrsStTuwyZ --brief --color --context --recursive --unified --side-by-side --new-file --ignore-all-space --suppress-common-lines").values("-CIUWx --exclude --label"),

    // Searching
    reads("grep egrep fgrep", PatternThenRead("-ef --regexp --file"))
        .flags("-abcEFGhHiIlLnoPqrRsUvwxzZ# --color --colour --count --extended-regexp --files-with-matches --files-without-match --fixed-strings --ignore-case --invert-match --line-buffered --line-number --no-filename --no-messages --null --only-matching --perl-regexp --quiet --recursive --text --with-filename --word-regexp")
        .values("-ABCem --after-context --before-context --binary-files --context --exclude --exclude-dir --include --max-count --regexp").paths("-f --file --exclude-from"),
    reads("rg", PatternThenRead("-ef --regexp --file --files --type-list"))
        .flags("-0abcFHiIlnNopPqsSuUvwx. --case-sensitive --column --count --count-matches --files --files-with-matches --files-without-match --fixed-strings --heading --hidden --ignore-case --invert-match --json --line-number --multiline --no-filename --no-heading --no-ignore --no-line-number --no-messages --only-matching --pcre2 --smart-case --stats --type-list --vimgrep --with-filename --word-regexp")
        .values("-ABCdegjmMrtT --after-context --before-context --color --context --glob --iglob --max-columns --max-count --max-depth --max-filesize --regexp --replace --sort --type --type-not").paths("-f --file --ignore-file").writes("--pre --hostname-bin"),
    reads("sed", Custom(scripts::sed)).flags("-nErsuz --quiet --silent --regexp-extended --separate --null-data").values("-e --expression").writes("-if --in-place --file"),
    reads("awk gawk mawk", Custom(scripts::awk)).values("-Fv").writes("-fEil --file --exec --include --load"),
    reads("jq", Custom(scripts::jq)).flags("-acCejMnrRsS --arg --argjson --compact-output --exit-status --null-input --raw-input --raw-output --slurp --sort-keys --tab").values("--indent"),

    // Creating
    creates("mkdir", Written).flags("-pv --parents --verbose"),
    creates("touch", Written).flags("-acm --no-create").values("-dt --date").paths("-r --reference"),
    creates("cp", Custom(scripts::copy)).flags("-afinprRuv --archive --force --no-clobber --preserve --recursive --update --verbose").paths("-t --target-directory"),

    // Not read-only, but their operands are files
    changes("rm rmdir unlink shred", Deleted).flags("-dfiIprRv"),
    changes("mv", Custom(scripts::rename)).paths("-t --target-directory"),
    changes("ln tee truncate install", Written),
];
