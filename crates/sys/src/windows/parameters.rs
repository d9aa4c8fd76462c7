//! A process's command line and variables, which are read from its own memory.

use super::table::Open;
use super::win32::{self, raw};
use crate::Pid;
use std::os::windows::io::OwnedHandle;
use windows_sys::Win32::Foundation::LocalFree;
use windows_sys::Win32::System::Diagnostics::Debug::ReadProcessMemory;
use windows_sys::Win32::System::Threading::{PEB, PROCESS_VM_READ, RTL_USER_PROCESS_PARAMETERS};
use windows_sys::Win32::UI::Shell::CommandLineToArgvW;

const COMMAND_LINE: usize = std::mem::offset_of!(RTL_USER_PROCESS_PARAMETERS, CommandLine);
/// The address of the variables follows the part of the record that Microsoft documents.
const ENVIRONMENT: usize = size_of::<RTL_USER_PROCESS_PARAMETERS>();
const PAGE: usize = 4096;
const LARGEST_ENVIRONMENT: usize = 4 << 20;

struct Memory {
    process: OwnedHandle,
    parameters: usize,
}

impl Memory {
    fn of(pid: Pid) -> Option<Self> {
        let process = Open::with(pid, PROCESS_VM_READ).ok()?;
        let block = process.basics()?.PebBaseAddress.addr();
        let memory = Self { process: process.0, parameters: 0 };
        let parameters = memory.word(block + std::mem::offset_of!(PEB, ProcessParameters))?;
        Some(Self { parameters, ..memory })
    }

    fn bytes(&self, address: usize, length: usize) -> Option<Vec<u8>> {
        let (mut bytes, start) = (vec![0; length], std::ptr::without_provenance(address));
        // SAFETY: the address is in the other process, and it writes only `length` bytes here.
        let is_read = unsafe {
            let target = bytes.as_mut_ptr().cast();
            ReadProcessMemory(raw(&self.process), start, target, length, std::ptr::null_mut())
        };
        (is_read != 0).then_some(bytes)
    }

    fn word(&self, address: usize) -> Option<usize> {
        self.bytes(address, size_of::<usize>())?.try_into().ok().map(usize::from_le_bytes)
    }

    fn parameter(&self, offset: usize) -> Option<usize> {
        self.word(self.parameters.checked_add(offset)?)
    }

    fn text(&self, address: usize, bytes: usize) -> Option<Vec<u16>> {
        Some(
            self.bytes(address, bytes)?
                .as_chunks()
                .0
                .iter()
                .copied()
                .map(u16::from_le_bytes)
                .collect(),
        )
    }
}

fn wide_command_line(pid: Pid) -> Option<Vec<u16>> {
    let memory = Memory::of(pid)?;
    // It is a `UNICODE_STRING`: a length of 16 bits in the first word, and an address in the second.
    let length = memory.parameter(COMMAND_LINE)? & 0xFFFF;
    memory.text(memory.parameter(COMMAND_LINE + size_of::<usize>())?, length)
}

pub fn command_line(pid: Pid) -> String {
    let line = wide_command_line(pid).map(|line| String::from_utf16_lossy(&line));
    line.unwrap_or_else(|| super::program_name(pid))
}

/// The command line, split as most programs split it.
pub fn arguments(pid: Pid) -> Vec<Vec<u8>> {
    // For an empty line, the call would give this program's own path.
    let Some(mut line) = wide_command_line(pid).filter(|line| !line.is_empty()) else {
        return Vec::new();
    };
    line.push(0);
    let mut count = 0;
    // SAFETY: the line ends with a NUL. The call allocates `count` words, or none if it fails.
    unsafe {
        let words = CommandLineToArgvW(line.as_ptr(), &mut count);
        let word = |at| String::from_utf16_lossy(win32::terminated(*words.add(at))).into_bytes();
        let all = (0..if words.is_null() { 0 } else { count as usize }).map(word).collect();
        LocalFree(words.cast());
        all
    }
}

/// Its variables as they are now. Those that it was started with are not kept.
pub fn environment(pid: Pid) -> Option<Vec<Vec<u8>>> {
    let memory = Memory::of(pid)?;
    let (start, mut block) = (memory.parameter(ENVIRONMENT)?, Vec::new());
    // Only an empty entry marks the end, and the page after that may not be there.
    while !block.windows(2).rev().take(PAGE).any(|pair| pair == [0, 0]) {
        let next =
            start.checked_add(2 * block.len()).filter(|_| block.len() < LARGEST_ENVIRONMENT)?;
        block.extend(memory.text(next, (PAGE - next % PAGE).max(2))?);
    }
    let entries = block.split(|&unit| unit == 0).take_while(|entry| !entry.is_empty());
    Some(entries.map(|entry| String::from_utf16_lossy(entry).into_bytes()).collect())
}
