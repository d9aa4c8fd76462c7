//! How Windows reads the text of a path. Nothing here looks at a disk, so it works on any system.

const DEVICES: [&str; 6] = ["con", "prn", "aux", "nul", "conin$", "conout$"];
const SYSTEM_FOLDERS: [&str; 5] =
    ["windows", "users", "program files", "program files (x86)", "programdata"];
const VITAL_VARIABLES: [&str; 6] =
    ["userprofile", "systemdrive", "systemroot", "windir", "programfiles", "programdata"];

pub fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic())
}

/// The path with forward slashes, and without a `\\?\` before its drive.
pub fn with_slashes(path: &str) -> String {
    let path = path.replace('\\', "/");
    let local = path.strip_prefix("//?/").or(path.strip_prefix("//./"));
    // Without a slash after it, the drive is the raw volume.
    local.filter(|rest| has_drive(rest) && rest[2..].starts_with('/')).unwrap_or(&path).to_owned()
}

/// Whether it names a share or a device. Even looking at a share sends the user's credentials.
pub fn is_remote(path: &str) -> bool {
    let path = with_slashes(path);
    path.starts_with("//") || path.starts_with("/??/")
}

/// The file that Windows would open, with forward slashes and without a stream's name.
/// Returns `None` for a share, a device, or a path whose meaning depends on more than its text.
pub fn plain(path: &str) -> Option<String> {
    let is_verbatim = path.starts_with(r"\\?\");
    let path = with_slashes(path);
    let (drive, rest) = path.split_at(if has_drive(&path) { 2 } else { 0 });
    // `C:x` starts from that drive's own current folder. The last three are old wildcards.
    if is_remote(&path)
        || !drive.is_empty() && !rest.starts_with('/')
        || rest.contains(['<', '>', '"'])
    {
        return None;
    }
    let (mut names, mut rest) = (Vec::new(), rest.split('/').peekable());
    while let Some(written) = rest.next() {
        let file = written.split(':').next().unwrap_or_default();
        let is_step = ["", ".", ".."].contains(&file);
        let name = if is_step { file } else { file.trim_end_matches(['.', ' ']) };
        // Programs agree on dropping dots and spaces only at the end of an ordinary path.
        let is_unclear = name != file && (name.is_empty() || is_verbatim || rest.peek().is_some());
        if is_unclear || is_device(name) {
            return None;
        }
        // git writes `:x` for a staged file.
        names.push(if name.is_empty() && !written.is_empty() { "." } else { name });
    }
    Some(format!("{drive}{}", names.join("/")))
}

fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_lowercase();
    let port = stem.strip_prefix("com").or(stem.strip_prefix("lpt"));
    let is_number = |port: &str| port.chars().count() == 1 && port.chars().all(char::is_numeric);
    DEVICES.contains(&&*stem) || port.is_some_and(is_number)
}

/// Only ASCII letters are folded, since a volume has its own table for the others.
pub fn is_below(path: &str, root: &str) -> bool {
    let fold = |path: &str| with_slashes(path).trim_end_matches('/').to_ascii_lowercase() + "/";
    fold(path).starts_with(&fold(root))
}

/// Whether it is a drive's root, a system folder, or a folder directly in one, such as a home.
pub fn is_vital(path: &str) -> bool {
    let path = with_slashes(path).to_ascii_lowercase();
    let names: Vec<&str> = path.split('/').filter(|name| !["", "."].contains(name)).collect();
    // Git Bash writes `C:` as `/c`.
    let is_drive = |name: &str| {
        if path.starts_with('/') { name.len() == 1 } else { has_drive(name) && name.len() == 2 }
    };
    match names[..] {
        [only] if only.starts_with("$env:") => VITAL_VARIABLES.contains(&&only[5..]),
        [drive, ..] if !is_drive(drive) => false,
        [_] => true,
        [_, top] | [_, top, _] => SYSTEM_FOLDERS.contains(&top.trim_end_matches(['.', ' '])),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_of_a_file_becomes_one() {
        for (written, expected) in [
            (r"src\main.rs", "src/main.rs"),
            (r"..\a\.\b\", "../a/./b/"),
            (r"C:\app\x", "C:/app/x"),
            (r"\\?\C:\app\x", "C:/app/x"),
            (r"\\.\C:\app", "C:/app"),
            (r"\app", "/app"),
            (".env. .", ".env"),
            (".env::$DATA", ".env"),
            (r".git::$INDEX_ALLOCATION\config", ".git/config"),
            (":src/a", "./a"),
            ("console.log", "console.log"),
        ] {
            assert_eq!(plain(written).as_deref(), Some(expected), "{written}");
        }
    }

    #[test]
    fn shares_devices_and_unclear_paths_name_no_file() {
        let unclear = r#"\\host\share\x //host/share /\host\x \\?\UNC\host\share \\.\PhysicalDrive0
            \\.\C: \??\C:\x \\?\GLOBALROOT\x C:x C: NUL a\con.txt COM1 lpt² CONIN$ ... a.\b
            \\?\C:\app. .en< a"b"#;
        for path in unclear.split_whitespace().chain([r".. \x"]) {
            assert_eq!(plain(path), None, "{path}");
        }
    }

    #[test]
    fn a_folder_holds_its_files_in_any_letter_case() {
        assert!(is_below(r"c:\APP\x", r"\\?\C:\app\") && is_below("C:/app", r"C:\app"));
        assert!(!is_below(r"C:\apple", r"C:\app") && !is_below(r"D:\app", r"C:\app"));
    }

    #[test]
    fn roots_homes_and_system_folders_are_vital() {
        let vital =
            [r"d:\", r"C:\WINDOWS\.", r"C:\Users\ann", r"\\?\C:\Users", "$env:SystemRoot", "/c/"];
        assert!(vital.into_iter().all(is_vital));
        let others = [r"C:\build", r"C:\Users\ann\x", "windows", "", "c:x", r"$env:windir\x"];
        assert!(!others.into_iter().any(is_vital));
    }
}
