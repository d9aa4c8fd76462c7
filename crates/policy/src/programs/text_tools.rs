//! The rows for programs that print, compare and search files. `table` says how to add one.

use super::options::Operands::*;
use super::options::Program;
use super::table::reads;
use super::{awk, operands, sed};

#[rustfmt::skip]
pub const PROGRAMS: &[Program] = &[
    // Printing
    reads("cat", Read)
        .flags("-AbeEnstTuv --number --number-nonblank --show-all --show-ends --show-nonprinting --show-tabs --squeeze-blank"),
    reads("head", Read).flags("-qvz# --quiet --silent --verbose --zero-terminated").values("-cn --bytes --lines"),
    reads("tail", Read)
        .flags("-fFqrvz# --follow --quiet --retry --silent --verbose --zero-terminated")
        .values("-cns --bytes --lines --pid --sleep-interval"),
    reads("wc", Read).flags("-clLmw --bytes --chars --lines --max-line-length --words"),
    reads("tac", Read).flags("-br --before --regex").values("-s --separator"),
    reads("rev tsort zcat bzcat xzcat", Read),
    reads("nl", Read).flags("-p").values("-bdfhilnsvw --body-numbering --number-format --number-separator --number-width"),
    reads("od", Read).flags("-abcdfhilosvx --width").joined("-w").values("-AjNt --address-radix --format --read-bytes --skip-bytes"),
    reads("hexdump hd", Read).flags("-bcCdovx").values("-ens"),
    reads("xxd", Script(operands::xxd)).flags("-abeipu").values("-cgls").writes("-r"),
    reads("strings", Custom(operands::strings)).flags("-adfw# --all").values("-ent"),
    reads("base64 base32", Read).flags("-d --decode").values("-w --wrap").writes("-o --output"),
    reads("md5sum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum sum", Read).flags("-btz --binary --tag --text --zero"),
    reads("cksum shasum", Read).flags("--tag --untagged").values("-a --algorithm"),

    // Rearranging
    reads("tr", Text).flags("-cCdst --complement --delete --squeeze-repeats --truncate-set1"),
    reads("cut", Read)
        .flags("-nsz --complement --only-delimited --zero-terminated")
        .values("-bcdf --bytes --characters --delimiter --fields --output-delimiter"),
    reads("sort", Read)
        .flags("-bcCdfghiMmnRrsuVz --check --dictionary-order --general-numeric-sort --human-numeric-sort \
            --ignore-case --ignore-leading-blanks --merge --month-sort --numeric-sort --random-sort --reverse \
            --stable --unique --version-sort --zero-terminated")
        .values("-ktS --buffer-size --field-separator --key --parallel --sort")
        .writes("-oT --output --compress-program --temporary-directory"),
    reads("uniq", ReadOne)
        .flags("-cdDiuz --all-repeated --count --group --ignore-case --repeated --unique --zero-terminated")
        .values("-fsw --check-chars --skip-chars --skip-fields"),
    reads("shuf", Read).flags("-erz --echo --repeat").values("-in --head-count --input-range").writes("-o --output"),
    reads("paste", Read).flags("-sz --serial").values("-d --delimiters"),
    reads("join", Read).flags("-iz --header --ignore-case --nocheck-order").values("-12aejotv"),
    reads("column", Read).flags("-tx --table").values("-cso --output-separator --separator"),
    reads("fold", Read).flags("-bs# --bytes --spaces").values("-w --width"),
    reads("fmt", Read).flags("-cstu# --split-only --uniform-spacing").values("-gpw --goal --prefix --width"),
    reads("expand unexpand", Read).flags("-ai# --all --first-only --initial").values("-t --tabs"),
    reads("pr", Read).flags("-adFJmtT#").joined("-ensS").values("-hlowW --columns"),

    // Comparing
    reads("comm", Read).flags("-123z --check-order --nocheck-order --total").values("--output-delimiter"),
    reads("cmp", Read).flags("-bls --print-bytes --quiet --silent --verbose").values("-in --bytes --ignore-initial"),
    reads("diff", Custom(operands::diff))
        .flags("-abBcdeEinNpqrstTuwyZ# --brief --color --context --expand-tabs --ignore-all-space \
            --ignore-blank-lines --ignore-case --ignore-space-change --ignore-trailing-space --left-column --minimal \
            --new-file --no-dereference --normal --recursive --report-identical-files --show-c-function \
            --side-by-side --strip-trailing-cr --suppress-common-lines --text --unified")
        .values("-CFIUWx --changed-group-format --exclude --ignore-matching-lines --label --line-format \
            --new-line-format --old-line-format --tabsize --unchanged-group-format --unchanged-line-format --width")
        .paths("-X --exclude-from"),

    // Searching
    reads("grep egrep fgrep", PatternThenRead("-ef --regexp --file"))
        .flags("-abcEFGhHiIlLnoPqrsTUvVwxzZ# --basic-regexp --byte-offset --color --colour --count \
            --extended-regexp --files-with-matches --files-without-match --fixed-strings --ignore-case \
            --initial-tab --invert-match --line-buffered --line-number --line-regexp --no-filename \
            --no-group-separator --no-ignore-case --no-messages --null --null-data --only-matching --perl-regexp \
            --quiet --recursive --silent --text --with-filename --word-regexp")
        .values("-ABCdDem --after-context --before-context --binary-files --context --devices --directories \
            --exclude --exclude-dir --group-separator --include --label --max-count --regexp")
        .paths("-f --file --exclude-from")
        .follows("-R --dereference-recursive"),
    reads("rg", PatternThenRead("-ef --regexp --file --files --type-list"))
        .flags("-0abcFhHiIlnNopPqsSuUvVwx. --binary --byte-offset --case-sensitive --column --count --count-matches \
            --crlf --files --files-with-matches --files-without-match --fixed-strings --glob-case-insensitive \
            --heading --hidden --ignore-case --include-zero --invert-match --json --line-buffered --line-number \
            --line-regexp --max-columns-preview --multiline --multiline-dotall --no-config --no-filename \
            --no-heading --no-ignore --no-ignore-dot --no-ignore-global --no-ignore-parent --no-ignore-vcs \
            --no-line-number --no-messages --no-require-git --no-unicode --null --null-data --one-file-system \
            --only-matching --passthru --pcre2 --pretty --quiet --smart-case --stats --text --trim --type-list \
            --unrestricted --vimgrep --with-filename --word-regexp")
        .values("-ABCdeEgjmMrtT --after-context --before-context --color --colors --context --context-separator \
            --encoding --glob --iglob --max-columns --max-count --max-depth --max-filesize --regexp --replace \
            --sort --sortr --threads --type --type-add --type-not")
        .paths("-f --file --ignore-file")
        .follows("-L --follow")
        .writes("-z --hostname-bin --pre --search-zip"),

    // With a language of their own
    reads("sed", Custom(sed::examine))
        .flags("-nErsuz --debug --null-data --posix --quiet --regexp-extended --sandbox --separate --silent --unbuffered")
        .values("-e --expression")
        .writes("-iIf --in-place --file"),
    reads("awk gawk mawk nawk", Script(awk::examine))
        .values("-Fv --assign --field-separator")
        .writes("-deEfiloWp --dump-variables --exec --file --include --load --pretty-print --profile --source"),
    reads("jq", Custom(operands::jq))
        .flags("-acCejMnrRsS --args --ascii-output --color-output --compact-output --exit-status --join-output \
            --jsonargs --monochrome-output --null-input --raw-input --raw-output --raw-output0 --seq --slurp \
            --sort-keys --stream --tab --unbuffered")
        .values("--indent")
        .pairs("--arg --argjson --rawfile --slurpfile"),
];
