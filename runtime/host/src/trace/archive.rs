//! A trace's zip file.
//!
//! Its parts first go to files without names, which vanish if the process is killed. They are
//! masked once more on their way into the zip, as a token may be seen before it is known for one.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::path::Path;

use refrain_language::{Error, Result};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::files::folder_of;
use crate::sha256;

/// The viewer reads the events into one string, and V8's longest has 512 MB.
pub(super) const MAX_BYTES: usize = 400 << 20;

pub(super) struct Archive {
    events: BufWriter<File>,
    network: BufWriter<File>,
    resources: BufWriter<File>,
    /// Each resource's name and length, in the order in which they were written.
    index: Vec<(String, usize)>,
    names_by_digest: HashMap<String, String>,
    bytes: usize,
}

/// Refuses a path at which no trace can be saved.
pub(crate) fn check_path(path: &Path) -> Result<()> {
    Archive::beside(path).map(drop).map_err(|error| unwritable(path, &error))
}

pub(super) fn unwritable(path: &Path, error: &io::Error) -> Error {
    let cause = match error.kind() {
        io::ErrorKind::Other => error.to_string(),
        kind => kind.to_string(),
    };
    Error::input(format!("the trace {} cannot be written: {cause}", path.display()))
        .hint("Name a .zip file in a folder that exists and is yours.")
}

impl Archive {
    pub fn beside(path: &Path) -> io::Result<Self> {
        // Playwright's commands take any other file for an unpacked trace. It also keeps a slip of
        // the hand from replacing the flow.
        if !path.as_os_str().as_encoded_bytes().ends_with(b".zip") {
            return Err(io::Error::other("its name does not end in .zip"));
        }
        match path.metadata() {
            Ok(found) if !found.is_file() => return Err(io::Error::other("it is not a file")),
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => {}
        }
        let spool = || tempfile::tempfile_in(folder_of(path)).map(BufWriter::new);
        Ok(Self {
            events: spool()?,
            network: spool()?,
            resources: spool()?,
            index: Vec::new(),
            names_by_digest: HashMap::new(),
            bytes: 0,
        })
    }

    pub fn is_full(&self) -> bool {
        self.bytes > MAX_BYTES
    }

    pub fn add_event(&mut self, json: &str) -> io::Result<()> {
        self.bytes += json.len();
        writeln!(self.events, "{json}")
    }

    pub fn add_request(&mut self, json: &str) -> io::Result<()> {
        self.bytes += json.len();
        writeln!(self.network, "{json}")
    }

    /// Returns its name. That is a number, as a digest could confirm a guess at what is masked later.
    pub fn add_resource(&mut self, bytes: &[u8], ending: &str) -> io::Result<String> {
        let digest = sha256(bytes);
        if let Some(name) = self.names_by_digest.get(&digest) {
            return Ok(name.clone());
        }
        let name = format!("{}.{ending}", self.index.len() + 1);
        self.resources.write_all(bytes)?;
        self.bytes += bytes.len();
        self.index.push((name.clone(), bytes.len()));
        self.names_by_digest.insert(digest, name.clone());
        Ok(name)
    }

    /// Replaces `path` whole, with a file that only its owner can read.
    pub fn save(self, path: &Path, mask: impl Fn(&[u8]) -> Vec<u8>) -> io::Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(folder_of(path))?;
        let mut zip = ZipWriter::new(BufWriter::new(file.as_file_mut()));
        let stored = SimpleFileOptions::default()
            .unix_permissions(0o600)
            .compression_method(CompressionMethod::Stored);
        let packed =
            stored.compression_method(CompressionMethod::Deflated).compression_level(Some(1));
        for (name, spool) in [("trace.trace", self.events), ("trace.network", self.network)] {
            zip.start_file(name, packed)?;
            for line in read_back(spool)?.split(b'\n') {
                zip.write_all(&mask(&line?))?;
                zip.write_all(b"\n")?;
            }
        }
        let mut resources = read_back(self.resources)?;
        for (name, length) in self.index {
            let mut bytes = vec![0; length];
            resources.read_exact(&mut bytes)?;
            let is_text = std::str::from_utf8(&bytes).is_ok();
            zip.start_file(format!("resources/{name}"), if is_text { packed } else { stored })?;
            zip.write_all(&if name.ends_with(".jpeg") { bytes } else { mask(&bytes) })?;
        }
        zip.finish()?.flush()?;
        file.persist(path).map(drop).map_err(|error| error.error)
    }
}

fn read_back(spool: BufWriter<File>) -> io::Result<BufReader<File>> {
    let mut file = spool.into_inner().map_err(io::IntoInnerError::into_error)?;
    file.rewind()?;
    Ok(BufReader::new(file))
}
