//! The everyday cmdlets, each by the parameters that keep it what it is.
//!
//! A parameter that a row does not list makes the command ask. Every name is in lower case.

use super::options::has;
use crate::Class;
use Paths::*;

/// What a cmdlet does with its `-Path`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Paths {
    /// It has none, or takes it for mere text.
    Unused,
    Listed,
    Read,
    Entered,
    Written,
    Deleted,
    Copied,
    Moved,
}

pub struct Cmdlet {
    pub names: &'static str,
    pub class: Class,
    pub paths: Paths,
    /// The parameters that take the values without a name, in order.
    pub positions: &'static str,
    pub switches: &'static str,
    /// The other parameters that take a value.
    pub values: &'static str,
}

const fn reads(names: &'static str, paths: Paths, positions: &'static str) -> Cmdlet {
    Cmdlet { names, class: Class::ReadOnly, paths, positions, switches: "", values: "" }
}

const fn creates(names: &'static str, paths: Paths, positions: &'static str) -> Cmdlet {
    Cmdlet { class: Class::Create, ..reads(names, paths, positions) }
}

const fn changes(names: &'static str, paths: Paths, positions: &'static str) -> Cmdlet {
    Cmdlet { class: Class::Other, ..reads(names, paths, positions) }
}

impl Cmdlet {
    const fn switches(self, switches: &'static str) -> Self {
        Self { switches, ..self }
    }

    const fn values(self, values: &'static str) -> Self {
        Self { values, ..self }
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        CMDLETS.iter().find(|cmdlet| has(cmdlet.names, name))
    }
}

#[rustfmt::skip]
const CMDLETS: &[Cmdlet] = &[
    // Files
    reads("get-childitem", Listed, "path filter")
        .switches("recurse force name directory file hidden").values("include exclude depth attributes"),
    reads("get-item", Listed, "path").switches("force").values("filter include exclude"),
    reads("test-path", Listed, "path").switches("isvalid").values("pathtype"),
    reads("resolve-path", Listed, "path").switches("relative"),
    reads("get-filehash", Listed, "path algorithm"),
    reads("get-content", Read, "path").switches("raw wait force").values("totalcount first head tail last encoding"),
    reads("format-hex", Read, "path").values("count offset"),
    reads("import-csv", Read, "path delimiter").values("header encoding"),
    reads("select-string", Read, "pattern path")
        .switches("simplematch casesensitive quiet list notmatch allmatches raw noemphasis")
        .values("context include exclude encoding"),
    reads("set-location push-location", Entered, "path"),
    // It goes back to a folder that an earlier command was in.
    reads("get-location pop-location out-null clear-host", Unused, ""),
    reads("split-path", Unused, "path").switches("parent leaf"),
    reads("join-path", Unused, "path childpath"),

    // The machine
    reads("get-date", Unused, "date").values("format uformat"),
    reads("get-process", Unused, "name").values("id"),
    reads("get-service get-alias", Unused, "name"),
    reads("get-command", Unused, "name").switches("all syntax").values("commandtype"),
    reads("start-sleep", Unused, "seconds").values("milliseconds"),

    // Objects in, objects out
    reads("write-output write-warning", Unused, "inputobject"),
    reads("write-host", Unused, "object").switches("nonewline").values("foregroundcolor backgroundcolor separator"),
    reads("select-object", Unused, "property")
        .switches("unique").values("first last skip skiplast index expandproperty excludeproperty"),
    reads("sort-object", Unused, "property").switches("descending unique casesensitive").values("top"),
    reads("where-object", Unused, "property value")
        .switches("eq ne gt ge lt le like notlike match notmatch contains notcontains in notin not").values("filterscript"),
    reads("foreach-object", Unused, "process"),
    reads("measure-object", Unused, "property").switches("sum average maximum minimum line word character"),
    reads("group-object", Unused, "property").switches("noelement"),
    reads("compare-object", Unused, "referenceobject differenceobject").switches("includeequal"),
    reads("format-table", Unused, "property").switches("autosize wrap hidetableheaders").values("groupby"),
    reads("format-list format-wide", Unused, "property"),
    reads("get-member get-unique out-host convertfrom-csv", Unused, ""),
    reads("out-string", Unused, "").switches("stream").values("width"),
    reads("convertto-json", Unused, "inputobject").switches("compress").values("depth"),
    reads("convertfrom-json", Unused, "inputobject").switches("ashashtable").values("depth"),

    // Creating
    creates("mkdir", Written, "path").switches("force"),
    creates("new-item", Written, "path").switches("force").values("itemtype type"),
    creates("copy-item", Copied, "path destination").switches("recurse force"),

    // Not read-only, but their values are files
    changes("remove-item", Deleted, "path").switches("recurse force confirm whatif").values("filter include exclude"),
    changes("move-item", Moved, "path destination").switches("force"),
    changes("rename-item", Moved, "path newname").switches("force"),
    changes("set-content add-content clear-content", Written, "path value").switches("force nonewline").values("encoding"),
    changes("out-file tee-object", Written, "filepath").switches("append force nonewline").values("encoding width"),
];
