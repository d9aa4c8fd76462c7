//! Reading and writing a console, which takes UTF-16 text and gives records of events.

use super::stdio::Standard;
use super::win32::{check, raw};
use crate::{Ignore, Signal};
use std::io;
use std::os::windows::io::BorrowedHandle;
use std::ptr::null;
use std::sync::{Mutex, PoisonError};
use windows_sys::Win32::System::Console::{
    CONSOLE_MODE, ENABLE_PROCESSED_OUTPUT, ENABLE_VIRTUAL_TERMINAL_PROCESSING, GetConsoleMode,
    INPUT_RECORD, KEY_EVENT, PeekConsoleInputW, ReadConsoleInputW, ReadConsoleW, SetConsoleMode,
    SetConsoleOutputCP, WINDOW_BUFFER_SIZE_EVENT, WriteConsoleW,
};

const UTF_8: u32 = 65001;
/// Older consoles refuse a much larger write.
const LARGEST_WRITE: usize = 8 << 10;

/// It fails for anything but a console.
pub fn mode(console: BorrowedHandle) -> io::Result<CONSOLE_MODE> {
    let mut mode = 0;
    // SAFETY: it writes only the mode, to a live local.
    check(unsafe { GetConsoleMode(raw(&console), &mut mode) }).map(|()| mode)
}

pub fn set_mode(console: BorrowedHandle, mode: CONSOLE_MODE) -> io::Result<()> {
    // SAFETY: the handle is open.
    check(unsafe { SetConsoleMode(raw(&console), mode) })
}

/// For a console of xjob's own. PowerShell, cmd and .NET write to pipes in its code page too.
pub fn use_utf_8() {
    // SAFETY: it takes a number.
    check(unsafe { SetConsoleOutputCP(UTF_8) }).ignore("`--encoding` still reads another");
}

/// Lets a screen act on escape sequences.
pub fn enable_escapes(screen: BorrowedHandle) {
    let wanted = ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING;
    if let Some(mode) = mode(screen).ok().filter(|mode| mode & wanted != wanted) {
        set_mode(screen, mode | wanted).ignore("it then shows them as text");
    }
}

/// Drops the events that give a read no text, and raises a signal for a change of size.
pub fn has_keys(keyboard: BorrowedHandle) -> bool {
    let (mut record, mut count) = (INPUT_RECORD::default(), 0);
    // SAFETY: each call writes one record, and its type says which member of the union is set.
    unsafe {
        while PeekConsoleInputW(raw(&keyboard), &mut record, 1, &mut count) != 0 {
            let key = (u32::from(record.EventType) == KEY_EVENT).then_some(record.Event.KeyEvent);
            if count == 0 {
                return false;
            } else if key.is_some_and(|key| key.bKeyDown != 0 && key.uChar.UnicodeChar != 0) {
                break;
            } else if u32::from(record.EventType) == WINDOW_BUFFER_SIZE_EVENT {
                super::signals::raise(Signal::RESIZED);
            }
            ReadConsoleInputW(raw(&keyboard), &mut record, 1, &mut count);
        }
    }
    true
}

/// Gives what is typed as UTF-8.
pub fn read(keyboard: BorrowedHandle, buffer: &mut [u8]) -> io::Result<usize> {
    // A unit takes up to three bytes, and one is kept for the second half of a pair.
    let mut units = vec![0_u16; (buffer.len() / 3).clamp(2, LARGEST_WRITE)];
    let fill = |units: &mut [u16]| {
        let (start, room, mut count) = (units.as_mut_ptr().cast(), units.len() as u32, 0);
        // SAFETY: it writes no more units than there is room for.
        check(unsafe { ReadConsoleW(raw(&keyboard), start, room, &mut count, null()) })
            .map(|()| count as usize)
    };
    let room = units.len() - 1;
    let mut count = fill(&mut units[..room])?;
    if units[..count].last().is_some_and(|last| (0xD800..0xDC00).contains(last)) {
        count += fill(&mut units[count..=count])?;
    }
    io::Read::read(&mut String::from_utf16_lossy(&units[..count]).as_bytes(), buffer)
}

/// A character that is cut short waits for its end in the next write.
pub fn write(stream: Standard, bytes: &[u8]) -> io::Result<()> {
    static UNFINISHED: [Mutex<Vec<u8>>; 3] = [const { Mutex::new(Vec::new()) }; 3];
    let Some(screen) = stream.handle() else { return Ok(()) };
    enable_escapes(screen);
    let mut text = UNFINISHED[stream as usize].lock().unwrap_or_else(PoisonError::into_inner);
    for piece in bytes.chunks(LARGEST_WRITE) {
        text.extend(piece);
        let last = text.utf8_chunks().last().map_or(&[][..], |chunk| chunk.invalid());
        let is_cut = str::from_utf8(last).is_err_and(|error| error.error_len().is_none());
        let whole = text.len() - if is_cut { last.len() } else { 0 };
        let units: Vec<u16> = String::from_utf8_lossy(&text[..whole]).encode_utf16().collect();
        text.drain(..whole);
        let mut rest = &units[..];
        while !rest.is_empty() {
            let (length, mut written) = (rest.len() as u32, 0);
            // SAFETY: it reads `length` units, and writes only the count.
            check(unsafe {
                WriteConsoleW(raw(&screen), rest.as_ptr(), length, &mut written, null())
            })?;
            rest = rest.get(written.max(1) as usize..).unwrap_or_default();
        }
    }
    Ok(())
}
