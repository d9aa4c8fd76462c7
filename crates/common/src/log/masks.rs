//! `output.masks`: where the log holds secrets. It has their places, and never their values.
//!
//! Only the supervisor knows the values. It records each place before the bytes can be read, so a
//! reader that has read some bytes and then looks here misses none. Records have one width and are
//! in the order of their starts, so they can be searched by halving. They may overlap.

use super::{Stream, gap};
use crate::{JobDir, store};
use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use xjob_sys::Ignore;
use xjob_sys::files::AtOffset;
use xjob_text::{Gap, LONGEST_FRAGMENT, Offset, Secrecy, SecretScanner, Secrets, Span};

const RECORD_BYTES: u64 = 24;
/// Where a record's secrecy stands. It is one byte, so that it can be changed under a reader.
const SECRECY_AT: u64 = 22;
const LETTERS: [(Secrecy, u8); 3] =
    [(Secrecy::Plain, b'-'), (Secrecy::Suspect, b'?'), (Secrecy::Secret, b'*')];
const RECORDS_A_READ: u64 = 32;

#[derive(Clone)]
struct Record {
    span: Span,
    secrecy: Secrecy,
}

impl Record {
    fn line(&self) -> String {
        let (start, length) = (self.span.start, self.span.end - self.span.start);
        format!("{start:17} {length:3} {}\n", char::from(letter(self.secrecy)))
    }

    fn parse(line: &[u8]) -> Option<Self> {
        let mut numbers =
            str::from_utf8(line).ok()?.split_ascii_whitespace().map(str::parse::<u64>);
        let (start, length) = (Offset(numbers.next()?.ok()?), numbers.next()?.ok()?);
        let (secrecy, _) = LETTERS.into_iter().find(|(_, it)| *it == line[SECRECY_AT as usize])?;
        Some(Self { span: start..start + length, secrecy })
    }
}

fn letter(secrecy: Secrecy) -> u8 {
    LETTERS[secrecy as usize].1
}

pub(super) struct Masks {
    dir: JobDir,
    /// Most logs have no such file. It is looked for again for as long as the log may grow.
    file: OnceLock<Option<File>>,
    is_live: bool,
    /// The last record that was looked up. Reading goes forwards, so the next is seldom far off.
    hint: AtomicU64,
}

impl Masks {
    pub fn new(dir: JobDir, is_live: bool) -> Self {
        Self { dir, file: OnceLock::new(), is_live, hint: AtomicU64::new(0) }
    }

    /// For a log that is known to hold no secret.
    pub fn none(dir: JobDir) -> Self {
        Self { file: None.into(), ..Self::new(dir, false) }
    }

    pub fn exist(&self) -> io::Result<bool> {
        self.file().map(|file| file.is_some())
    }

    fn file(&self) -> io::Result<Option<&File>> {
        if self.file.get().is_none() {
            match File::open(self.dir.masks()) {
                Ok(file) => drop(self.file.set(Some(file))),
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                // The log can still be read through its open file after its folder has gone.
                Err(error) if !self.dir.exists() => return Err(error),
                Err(_) if self.is_live => {}
                Err(_) => drop(self.file.set(None)),
            }
        }
        Ok(self.file.get().and_then(Option::as_ref))
    }

    /// At most `count` records, from the one at `index` on.
    fn records(&self, index: u64, count: u64) -> io::Result<Vec<Record>> {
        let Some(file) = self.file()? else { return Ok(Vec::new()) };
        let mut bytes = vec![0; (count * RECORD_BYTES) as usize];
        let length = file.read_at(&mut bytes, index * RECORD_BYTES)?;
        // Records are freed with the bytes that they cover, once the gap has been published.
        let gap = if bytes[..length].contains(&0) { gap::read(&self.dir.gap())? } else { None };
        let freed = gap.map(|gap| Record { span: gap.start..gap.start, secrecy: Secrecy::Plain });
        let parse = |line: &[u8]| match line.contains(&0) {
            true => freed.clone(),
            false => Record::parse(line),
        };
        let all = bytes[..length].chunks_exact(RECORD_BYTES as usize).map(parse);
        all.collect::<Option<_>>().ok_or_else(|| {
            let (path, id) = (self.dir.masks(), self.dir.id);
            let path = path.display();
            io::Error::other(format!(
                "{path} is garbled, so secrets cannot be masked; `xlog {id} --raw` has the output"
            ))
        })
    }

    /// The index of the first record that starts at or after `offset`.
    fn first_from(&self, offset: Offset) -> io::Result<u64> {
        let Some(file) = self.file()? else { return Ok(0) };
        let hint = self.hint.load(Ordering::Relaxed).saturating_sub(1);
        let near = self.records(hint, RECORDS_A_READ)?;
        let earlier = near.partition_point(|record| record.span.start < offset) as u64;
        let (mut low, mut high) = match earlier {
            0 => (0, hint),
            RECORDS_A_READ => (hint + earlier, file.metadata()?.len() / RECORD_BYTES),
            _ => (hint + earlier, hint + earlier),
        };
        while low < high {
            let middle = low.midpoint(high);
            match self.records(middle, 1)?.first().is_some_and(|it| it.span.start < offset) {
                true => low = middle + 1,
                false => high = middle,
            }
        }
        self.hint.store(low, Ordering::Relaxed);
        Ok(low)
    }

    /// Passes on each secret or suspect part of `span`, in order, for as long as `take` wants more.
    pub fn each_in(
        &self,
        span: Span,
        mut take: impl FnMut(Span, Secrecy) -> bool,
    ) -> io::Result<()> {
        let mut index = self.first_from(Offset(span.start.0.saturating_sub(LONGEST_FRAGMENT)))?;
        loop {
            let records = self.records(index, RECORDS_A_READ)?;
            for Record { span: found, secrecy } in &records {
                let part = found.start.max(span.start)..found.end.min(span.end);
                let is_masked = *secrecy != Secrecy::Plain && !part.is_empty();
                if found.start >= span.end || is_masked && !take(part, *secrecy) {
                    return Ok(());
                }
            }
            if records.is_empty() {
                return Ok(());
            }
            index += records.len() as u64;
        }
    }
}

pub(super) struct MaskWriter {
    dir: JobDir,
    file: Option<File>,
    count: u64,
    /// Each stream has its own, so that the other cannot split its values.
    streams: [StreamScan; 2],
    /// The first few bytes of a value, at the end of the latest output. The next bytes nearly
    /// always rule them out, so their records wait for those.
    held: Option<(Stream, Fragments)>,
}

type Fragments = BTreeMap<(Offset, Offset), Secrecy>;

#[derive(Default)]
struct StreamScan {
    scanner: SecretScanner,
    /// The records that later output may change: each one's index and secrecy, by its bounds.
    undecided: BTreeMap<(Offset, Offset), (u64, Secrecy)>,
}

impl MaskWriter {
    pub fn new(dir: JobDir) -> Self {
        Self { dir, file: None, count: 0, streams: Default::default(), held: None }
    }

    /// Keeps an earlier writer's records of the output before `end`, and goes on after them.
    pub fn resume(&mut self, end: Offset) -> io::Result<()> {
        let masks = Masks::new(self.dir.clone(), false);
        if masks.exist()? {
            self.count = masks.first_from(end)?;
            let file = self.file.insert(store::open(&self.dir.masks())?);
            store::set_length(file, self.count * RECORD_BYTES)?;
        }
        Ok(())
    }

    pub fn include(&mut self, secrets: &Secrets) {
        self.streams.iter_mut().for_each(|stream| stream.scanner.include(secrets));
    }

    pub fn secrets(&self) -> &Secrets {
        self.streams[0].scanner.secrets()
    }

    pub fn is_empty(&self) -> bool {
        self.file.is_none()
    }

    pub fn suspects(&self) -> impl Iterator<Item = &[u8]> {
        self.streams.iter().flat_map(|stream| stream.scanner.suspects())
    }

    /// If this fails, the bytes must not be stored.
    pub fn record(&mut self, stream: Stream, offset: Offset, bytes: &[u8]) -> io::Result<()> {
        let scan = &mut self.streams[usize::from(stream == Stream::Stderr)];
        let mut found = Fragments::new();
        for (span, secrecy) in scan.scanner.feed(offset, bytes) {
            let known = found.entry((span.start, span.end)).or_insert(secrecy);
            *known = secrecy.max(*known);
        }
        let revised = self.file.as_ref().map_or(Ok(()), |file| scan.revise(file, &found));
        let first_new = match self.held.take() {
            Some((own, held)) if own == stream => held.keys().next().map_or(offset, |it| it.0),
            // They must come before any record of this stream.
            Some((other, held)) => self.append(other, held).map(|()| offset)?,
            None => offset,
        };
        revised?;
        let new = found.split_off(&(first_new, first_new));
        if new.values().any(|&secrecy| secrecy != Secrecy::Plain) {
            return self.append(stream, new);
        }
        self.held = (!new.is_empty()).then_some((stream, new));
        Ok(())
    }

    fn append(&mut self, stream: Stream, fragments: Fragments) -> io::Result<()> {
        let file = match self.file.take() {
            Some(file) => self.file.insert(file),
            None => self.file.insert(store::open(&self.dir.masks())?),
        };
        let (mut lines, mut undecided) = (String::new(), Vec::new());
        for (index, ((start, end), secrecy)) in (self.count..).zip(fragments) {
            lines += &Record { span: start..end, secrecy }.line();
            undecided
                .extend((secrecy != Secrecy::Secret).then_some(((start, end), (index, secrecy))));
        }
        if let Err(error) = store::write_at(file, self.count * RECORD_BYTES, lines.as_bytes()) {
            // Whole records that did arrive stay, and keep the file in order.
            self.count = file.metadata()?.len() / RECORD_BYTES;
            return Err(error);
        }
        self.count += lines.len() as u64 / RECORD_BYTES;
        self.streams[usize::from(stream == Stream::Stderr)].undecided.extend(undecided);
        Ok(())
    }

    /// At the end of the output. What looks like a value that was cut short stays masked, but a
    /// last word that merely begins like one is shown.
    pub fn finish(&mut self) {
        const TELLING: usize = 8;
        for scan in &mut self.streams {
            if let Some(file) =
                self.file.as_ref().filter(|_| scan.scanner.suspects().all(|it| it.len() < TELLING))
            {
                scan.revise(file, &BTreeMap::new()).ignore("a few plain bytes stay masked");
            }
        }
    }

    /// Frees the records of bytes that are no longer kept, so that the cap bounds this file too.
    pub fn free(&self, gap: Gap) -> io::Result<()> {
        let Some(file) = &self.file else { return Ok(()) };
        let masks = Masks::new(self.dir.clone(), false);
        let first = masks.first_from(gap.start)?;
        let last = masks.first_from(Offset(gap.end.0.saturating_sub(LONGEST_FRAGMENT)))?;
        if first < last {
            store::punch_hole(file, first * RECORD_BYTES..last * RECORD_BYTES)
        } else {
            Ok(())
        }
    }
}

impl StreamScan {
    fn revise(&mut self, file: &File, found: &Fragments) -> io::Result<()> {
        for (bounds, (index, recorded)) in &mut self.undecided {
            let secrecy = found.get(bounds).copied().unwrap_or(Secrecy::Plain);
            if secrecy != *recorded {
                store::write_at(file, *index * RECORD_BYTES + SECRECY_AT, &[letter(secrecy)])?;
                *recorded = secrecy;
            }
        }
        self.undecided
            .retain(|bounds, (_, it)| found.contains_key(bounds) && *it != Secrecy::Secret);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    const VALUES: [&str; 2] = ["abcab", "bc"];

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]
        #[test]
        fn a_reader_masks_exactly_the_values_however_two_streams_split_them(
            writes in prop::collection::vec((any::<bool>(), "(ab|c|a|b){1,3}"), 0..30),
        ) {
            let folder = tempfile::tempdir().unwrap();
            let dir = JobDir::at(folder.path());
            let (mut writer, mut secrets) = (MaskWriter::new(dir.clone()), Secrets::default());
            VALUES.iter().for_each(|value| secrets.add(value.as_bytes()));
            writer.include(&secrets);
            let (mut end, mut streams) = (0, [Vec::new(), Vec::new()]);
            for (is_stderr, text) in writes {
                let stream = if is_stderr { Stream::Stderr } else { Stream::Stdout };
                writer.record(stream, Offset(end), text.as_bytes()).unwrap();
                streams[usize::from(is_stderr)].extend((end..).zip(text.bytes()));
                end += text.len() as u64;
            }
            writer.finish();

            let (mut expected, masks) = (vec![false; end as usize], Masks::new(dir, false));
            for (stream, value) in streams.iter().flat_map(|it| VALUES.map(|value| (it, value))) {
                let is_value = |run: &&[(u64, u8)]| run.iter().map(|it| it.1).eq(value.bytes());
                let places = stream.windows(value.len()).filter(is_value).flatten();
                places.for_each(|&(at, _)| expected[at as usize] = true);
            }
            for at in 0..end {
                let mut is_masked = false;
                masks.each_in(Offset(at)..Offset(at + 1), |_, _| { is_masked = true; false }).unwrap();
                prop_assert_eq!(is_masked, expected[at as usize], "at {}", at);
            }
        }
    }
}
