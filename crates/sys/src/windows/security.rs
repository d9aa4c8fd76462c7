//! Keeping files, pipes, events and job objects to this user.

use super::win32::{self, check, check_code, raw, wide};
use std::ffi::c_void;
use std::io;
use std::os::windows::io::AsHandle;
use std::ptr::null_mut;
use std::sync::OnceLock;
use windows_sys::Win32::Foundation::LocalFree;
use windows_sys::Win32::Security::Authorization::{
    ConvertSidToStringSidW, ConvertStringSecurityDescriptorToSecurityDescriptorW, GetSecurityInfo,
    SDDL_REVISION_1, SE_FILE_OBJECT,
};
use windows_sys::Win32::Security::{
    ACCESS_ALLOWED_ACE, ACL, DACL_SECURITY_INFORMATION, GetAce, GetTokenInformation,
    OWNER_SECURITY_INFORMATION, PSID, SECURITY_ATTRIBUTES, SID_AND_ATTRIBUTES,
    TOKEN_INFORMATION_CLASS, TOKEN_QUERY, TokenIntegrityLevel, TokenUser,
};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, OpenProcessToken};

/// The system, administrators, and whoever owns the file. The first two can take any file anyway.
const TRUSTED: [&str; 4] = ["S-1-5-18", "S-1-5-32-544", "S-1-3-0", "S-1-3-4"];
/// `ACCESS_ALLOWED_ACE_TYPE`.
const ALLOWS: u8 = 0;

/// Memory that a call has allocated for its caller.
struct Local(*mut c_void);

impl Drop for Local {
    fn drop(&mut self) {
        // SAFETY: it is null, or was allocated with `LocalAlloc` and is freed once.
        unsafe { LocalFree(self.0) };
    }
}

/// # Safety
///
/// `sid` must lead to a SID.
unsafe fn text_of(sid: PSID) -> io::Result<String> {
    let mut text = null_mut();
    // SAFETY: the call allocates text that ends with a NUL.
    unsafe {
        check(ConvertSidToStringSidW(sid, &mut text))?;
        let _text = Local(text.cast());
        Ok(String::from_utf16_lossy(win32::terminated(text)))
    }
}

/// `class` must be one whose record begins with a SID.
fn sid_in_token(class: TOKEN_INFORMATION_CLASS) -> io::Result<String> {
    let (mut token, mut record, mut length) = (null_mut(), [0_usize; 32], 0);
    // SAFETY: the buffer is aligned, is larger than any SID with its record, and outlives the SID.
    unsafe {
        check(OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &mut token))?;
        let (token, room) = (win32::own(token)?, size_of_val(&record) as u32);
        let record = record.as_mut_ptr();
        check(GetTokenInformation(raw(&token), class, record.cast(), room, &mut length))?;
        text_of((*record.cast::<SID_AND_ATTRIBUTES>()).Sid)
    }
}

/// This user's SID.
pub fn user() -> io::Result<&'static str> {
    static USER: OnceLock<String> = OnceLock::new();
    match USER.get() {
        Some(user) => Ok(user),
        None => sid_in_token(TokenUser).map(|user| USER.get_or_init(|| user).as_str()),
    }
}

/// What to create an object with, so that it is this user's alone.
pub struct Private {
    attributes: SECURITY_ATTRIBUTES,
    _descriptor: Local,
}

impl Private {
    pub fn object() -> io::Result<Self> {
        Self::with("(A;;GA;;;USER)")
    }

    /// For a way to give orders. An elevated process then takes none from one that is not.
    pub fn channel() -> io::Result<Self> {
        Self::with(&format!("(A;;GA;;;USER)S:(ML;;NW;;;{})", sid_in_token(TokenIntegrityLevel)?))
    }

    /// The system may still back it up and scan it.
    pub fn file() -> io::Result<Self> {
        Self::with("(A;;FA;;;USER)(A;;FA;;;SY)")
    }

    /// All that is made in it is private too.
    pub fn folder() -> io::Result<Self> {
        Self::with("(A;OICI;FA;;;USER)(A;OICI;FA;;;SY)")
    }

    fn with(entries: &str) -> io::Result<Self> {
        let text = wide(format!("O:USERD:P{entries}").replace("USER", user()?));
        let mut descriptor = null_mut();
        // SAFETY: the text ends with a NUL, and the call allocates the descriptor.
        check(unsafe {
            let convert = ConvertStringSecurityDescriptorToSecurityDescriptorW;
            convert(text.as_ptr(), SDDL_REVISION_1, &mut descriptor, null_mut())
        })?;
        let attributes = SECURITY_ATTRIBUTES {
            nLength: win32::size::<SECURITY_ATTRIBUTES>(),
            lpSecurityDescriptor: descriptor,
            bInheritHandle: 0,
        };
        Ok(Self { attributes, _descriptor: Local(descriptor) })
    }

    /// It is valid for as long as this lives.
    pub fn attributes(&self) -> *const SECURITY_ATTRIBUTES {
        &self.attributes
    }
}

/// Who may do what with a file or a pipe.
pub struct Access {
    pub is_own: bool,
    /// All the rights that others have been given.
    pub of_others: u32,
}

impl Access {
    /// The handle needs the right `READ_CONTROL`.
    pub fn of(file: &impl AsHandle) -> io::Result<Self> {
        let (mut owner, mut list, mut whole) = (null_mut(), null_mut::<ACL>(), Local(null_mut()));
        let (parts, user) = (OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION, user()?);
        // SAFETY: the owner, the list and its entries lie in the descriptor, which outlives them.
        unsafe {
            check_code(GetSecurityInfo(
                raw(file),
                SE_FILE_OBJECT,
                parts,
                &mut owner,
                null_mut(),
                &mut list,
                null_mut(),
                &mut whole.0,
            ))?;
            let is_own = !owner.is_null() && text_of(owner)? == user;
            // With no list at all, as on FAT, everyone may do anything.
            let Some(count) = list.as_ref().map(|list| list.AceCount) else {
                return Ok(Self { is_own, of_others: u32::MAX });
            };
            let mut of_others = 0;
            for position in 0..count {
                let mut entry = null_mut();
                check(GetAce(list, position.into(), &mut entry))?;
                let entry = entry.cast::<ACCESS_ALLOWED_ACE>();
                if (*entry).Header.AceType == ALLOWS {
                    let holder = text_of((&raw mut (*entry).SidStart).cast())?;
                    let is_trusted = holder == user || TRUSTED.contains(&&*holder);
                    of_others |= if is_trusted { 0 } else { (*entry).Mask };
                }
            }
            Ok(Self { is_own, of_others })
        }
    }
}
