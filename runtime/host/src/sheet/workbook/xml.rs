//! Streams one XML part of a zipped workbook.

use std::io::{BufRead, BufReader, Cursor, Read};

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use refrain_language::Result;

use super::{MAX_UNPACKED, unreadable};

pub type Parts<'a> = zip::ZipArchive<Cursor<&'a [u8]>>;

pub struct Xml<'a> {
    reader: Reader<Box<dyn BufRead + 'a>>,
    buffer: Vec<u8>,
}

impl<'a> Xml<'a> {
    pub fn open(parts: &'a mut Parts<'_>, path: &str) -> Result<Self> {
        let is_wanted = |name: &str| name.replace('\\', "/").eq_ignore_ascii_case(path);
        let index = parts.file_names().position(|name| name.is_ok_and(|name| is_wanted(&name)));
        let index = index.ok_or_else(|| unreadable(format!("it has no {path}")))?;
        let part = parts.by_index(index).map_err(unreadable)?.take(MAX_UNPACKED);
        let mut reader = Reader::from_reader(Box::new(BufReader::new(part)) as Box<dyn BufRead>);
        reader.config_mut().expand_empty_elements = true;
        Ok(Self { reader, buffer: Vec::new() })
    }

    /// The next event inside an element, where the part may not end.
    pub fn inner(&mut self) -> Result<Event<'static>> {
        self.buffer.clear();
        match self.reader.read_event_into(&mut self.buffer).map_err(unreadable)? {
            Event::Eof => Err(unreadable("it is cut off")),
            event => Ok(event.into_owned()),
        }
    }

    /// The next element that starts, at any depth.
    pub fn element(&mut self) -> Result<Option<BytesStart<'static>>> {
        loop {
            self.buffer.clear();
            match self.reader.read_event_into(&mut self.buffer).map_err(unreadable)? {
                Event::Start(element) => return Ok(Some(element.into_owned())),
                Event::Eof => return Ok(None),
                _ => {}
            }
        }
    }

    /// Passes over the rest of an element that has just started.
    pub fn skip(&mut self, element: &BytesStart<'_>) -> Result<()> {
        self.reader.read_to_end_into(element.name(), &mut self.buffer).map(drop).map_err(unreadable)
    }
}

/// A name without a prefix matches one with any prefix.
pub fn attribute(element: &BytesStart<'_>, name: &str) -> Option<String> {
    let mut attributes = element.attributes();
    let found = attributes.with_checks(false).map_while(Result::ok).find(|attribute| {
        attribute.key.into_inner() == name || attribute.key.local_name().into_inner() == name
    })?;
    Some(found.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())
}
