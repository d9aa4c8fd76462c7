//! A process's arguments and environment, in the form of macOS's `KERN_PROCARGS2`: the number of
//! arguments, the program's path, padding, and then the strings, each ended by a NUL.

use std::ffi::OsStr;

#[derive(Default)]
pub struct Arguments<'a> {
    pub words: Vec<&'a [u8]>,
    pub variables: Vec<&'a [u8]>,
}

impl<'a> Arguments<'a> {
    pub fn parse(bytes: &'a [u8]) -> Self {
        let Some((count, rest)) = bytes.split_first_chunk() else { return Self::default() };
        let mut strings = rest.split(|&byte| byte == 0).skip(1).skip_while(|it| it.is_empty());
        let words = strings.by_ref().take(u32::from_ne_bytes(*count) as usize).collect();
        Self { words, variables: strings.take_while(|it| !it.is_empty()).collect() }
    }

    pub fn command_line(&self) -> String {
        String::from_utf8_lossy(&self.words.join(&b' ')).trim_end().to_owned()
    }

    pub fn has_variable(&self, variable: &str, value: &OsStr) -> bool {
        self.variables
            .contains(&&[variable.as_bytes(), b"=", value.as_encoded_bytes()].concat()[..])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn block() -> Vec<u8> {
        [&3u32.to_ne_bytes()[..], b"/bin/env\0\0\0\0env\0\0A=1\0B=2\0\0\0C=3\0"].concat()
    }

    #[test]
    fn arguments_are_told_from_variables() {
        let block = block();
        let arguments = Arguments::parse(&block);
        assert_eq!(arguments.command_line(), "env  A=1");
        let has = |(name, value): (_, &str)| arguments.has_variable(name, value.as_ref());
        let found = [("A", "1"), ("B", "2"), ("B", ""), ("C", "3")].map(has);
        assert_eq!(found, [false, true, false, false]);
    }

    #[test]
    fn a_cut_block_gives_a_part_of_the_command() {
        let block = block();
        for len in 0..block.len() {
            assert!("env  A=1".starts_with(&Arguments::parse(&block[..len]).command_line()));
        }
    }
}
