//! What differs between systems. It is a value, so that any system can test every other's.

/// Windows runs a file with one of these endings by its bare name.
pub(crate) const PROGRAM_ENDINGS: [&str; 5] = ["exe", "com", "cmd", "bat", "ps1"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Platform {
    Linux,
    MacOs,
    Windows,
}

impl Platform {
    pub const HERE: Self = match (cfg!(windows), cfg!(target_os = "macos")) {
        (true, _) => Self::Windows,
        (_, true) => Self::MacOs,
        _ => Self::Linux,
    };

    pub fn separators(self) -> &'static [char] {
        if self == Self::Windows { &['/', '\\'] } else { &['/'] }
    }

    /// The one spelling of a program's name, without its folder.
    pub fn program(self, word: &str) -> String {
        let name = word.rsplit(self.separators()).next().unwrap_or(word);
        if self != Self::Windows {
            return name.into();
        }
        let name = name.to_ascii_lowercase();
        name.strip_suffix(".exe").unwrap_or(&name).into()
    }
}

pub(crate) fn without_verbatim_prefix(path: &str) -> Option<String> {
    let rest = path.strip_prefix(r"\\?\")?;
    match rest.strip_prefix(r"UNC\") {
        Some(share) => Some(format!(r"\\{share}")),
        None => (rest.get(1..2) == Some(":")).then(|| rest.into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_windows_has_several_spellings_of_a_program() {
        for word in ["xrun", "XRun.EXE", r"C:\Program Files\xjob\xrun.exe", "/c/bin/xrun"] {
            assert_eq!(Platform::Windows.program(word), "xrun", "{word}");
        }
        assert_eq!(Platform::Linux.program(r"/bin/a\XRun.exe"), r"a\XRun.exe");
    }

    #[test]
    fn a_verbatim_prefix_goes_only_where_there_is_a_usual_spelling() {
        assert_eq!(without_verbatim_prefix(r"\\?\C:\a").as_deref(), Some(r"C:\a"));
        assert_eq!(without_verbatim_prefix(r"\\?\UNC\host\a").as_deref(), Some(r"\\host\a"));
        assert_eq!(without_verbatim_prefix(r"\\?\Volume{1}\a"), None);
        assert_eq!(without_verbatim_prefix("/a"), None);
    }
}
