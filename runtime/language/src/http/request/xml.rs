//! Finds what a SOAP or XML-RPC body calls.

use quick_xml::Reader;
use quick_xml::events::Event;

use super::Request;

const MAX_BODY: usize = 4 << 20;

impl Request {
    /// The elements in a SOAP `Body`, or the `methodName`. `None` for any other body.
    pub(crate) fn xml_operations(&self) -> Option<Vec<String>> {
        let is_xml = self.header("content-type")?.to_ascii_lowercase().contains("xml");
        (is_xml && !self.body.is_partial && self.body.bytes.len() <= MAX_BODY).then_some(())?;
        let mut reader = Reader::from_str(std::str::from_utf8(&self.body.bytes).ok()?);
        reader.config_mut().expand_empty_elements = true;
        let (mut open, mut names) = (Vec::<String>::new(), Vec::new());
        let is_at = |open: &[String], path: [&str; 2]| open.iter().eq(path);
        loop {
            match reader.read_event().ok()? {
                Event::Start(element) => {
                    let name = element.local_name().as_ref().to_owned();
                    names.extend(is_at(&open, ["Envelope", "Body"]).then(|| name.clone()));
                    open.push(name);
                }
                Event::End(_) => drop(open.pop()),
                Event::Text(text) if is_at(&open, ["methodCall", "methodName"]) => {
                    names.push(text.trim().to_owned());
                }
                // A server would read these as a part of the name.
                Event::GeneralRef(_) | Event::CData(_) if open.len() <= 2 => return None,
                Event::DocType(_) => return None,
                Event::Eof => return Some(names).filter(|names| !names.is_empty()),
                _ => {}
            }
        }
    }
}
