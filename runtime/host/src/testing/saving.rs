//! Turns a run into a test that can be committed.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use refrain_language::{Error, Manifest, Request, Result, Value};
use serde_json::json;

use super::expected::{Expected, Observed};
use super::folder::{self, SETTINGS, Settings, VERSION, is_file_param};
use super::scrub::{Scrubber, Tokens, kept_cookie};
use super::stand_ins::NotingSecrets;
use super::traffic::{Exchange, Traffic, clean_text};
use super::{SavedTest, TestOutcome};
use crate::source::Source;
use crate::{Finished, Host, Macro, Masker, RunOptions, files, har};

/// Follows one run, in order to save it as a test.
pub struct TestRecorder {
    folder: PathBuf,
    traffic: Arc<Traffic>,
    secrets: Arc<NotingSecrets>,
}

impl TestRecorder {
    /// Checks the folder before anything is sent, and has a run with these options followed.
    pub fn begin(folder: &Path, source: &Source, options: &mut RunOptions) -> Result<Self> {
        if !source.path.is_file() {
            return Err(Error::input("a test runs a file, and this macro is from the library")
                .hint("Run its source with --save-test."));
        }
        if names_messages(&source.code) {
            return Err(Error::input(
                "this macro writes over a WebSocket, whose messages a test cannot keep",
            ));
        }
        let is_empty = folder.read_dir().map_or(!folder.exists(), |mut all| all.next().is_none());
        let is_test = folder.join(SETTINGS).is_file() && folder.join("expected.json").is_file();
        if !is_empty && !is_test {
            return Err(Error::input(format!("{} exists, and is not a test", folder.display()))
                .hint("Give --save-test a new folder, or that of a test to replace."));
        }
        let absolute = std::path::absolute(folder).map_err(|error| unwritable(folder, error))?;
        let nearest = absolute.ancestors().find(|own| own.exists()).unwrap_or(&absolute);
        tempfile::tempfile_in(nearest).map_err(|error| unwritable(folder, error))?;
        let secrets = Arc::new(NotingSecrets {
            real: options.secrets.clone(),
            stand_ins: Default::default(),
        });
        let traffic = Arc::new(Traffic::default());
        (options.secrets, options.test) = (secrets.clone(), Some(traffic.clone()));
        Ok(Self { folder: folder.into(), traffic, secrets })
    }

    /// Writes the test, and runs it once to find what is volatile. An `Err` means that none was
    /// saved, and an error in the outcome that it was but does not pass.
    pub async fn save(
        self,
        host: &Host,
        source: &Source,
        options: &RunOptions,
        finished: &Finished,
    ) -> Result<TestOutcome> {
        if finished.error.is_some() || finished.preview.is_some() {
            return Err(Error::input("the run did not reach its end"));
        }
        let (began, mut notes) = (Instant::now(), Vec::new());
        let mut test = self.write(host, source, options, finished, &mut notes)?;
        let error = host.find_volatile(&mut test, source, &mut notes, &options.cancel).await.err();
        test.write()?;
        Ok(TestOutcome { error, notes, time: began.elapsed(), ..TestOutcome::of(&test) })
    }

    fn write(
        &self,
        host: &Host,
        source: &Source,
        options: &RunOptions,
        finished: &Finished,
        notes: &mut Vec<String>,
    ) -> Result<SavedTest> {
        let (start, mut exchanges) = self.traffic.finish()?;
        let (base, mut tokens) = (start.inputs.base.as_ref(), Tokens::default());
        exchanges.iter().for_each(|exchange| tokens.search(exchange));
        options.params.iter().for_each(|(name, value)| tokens.add_entered(name, value));
        tokens.search_text(&json!(finished.outputs).to_string());
        let scrubber = tokens.scrubber(&start.masker, base.map_or("", url::Url::as_str))?;
        let clean = |bytes: &[u8]| scrubber.scrub(bytes);
        let exposed =
            tokens.plain_passwords.iter().filter(|(_, own)| clean_text(own, &clean) == *own);
        notes.extend(exposed.map(|(name, _)| {
            let name = clean_text(name, &clean);
            format!("Not scrubbed, as it reads like a word: the value of `{name}`. If it is a password, make it a secret.")
        }));
        for exchange in &mut exchanges {
            keep_cookies(&mut exchange.response.headers, &scrubber);
            *exchange = exchange.cleaned(&clean)?;
        }

        let origins: HashSet<_> = exchanges.iter().map(|own| own.request.url.origin()).collect();
        let mut rules = BTreeMap::new();
        for site in host
            .store
            .sites_with_rules()?
            .into_iter()
            .filter(|site| origins.contains(&site.origin()))
        {
            rules.insert(site.clone(), host.store.site_rules(&site)?);
        }
        let paths = || {
            std::fs::create_dir_all(&self.folder)?;
            Ok(folder::relative(&self.folder.canonicalize()?, &source.path.canonicalize()?))
        };
        let settings = Settings {
            refrain_test: VERSION,
            source: paths().map_err(|error| unwritable(&self.folder, error))?,
            base: base.cloned(),
            started: jiff::Timestamp::from_millisecond(start.inputs.started_ms.cast_signed())
                .unwrap_or_default()
                .to_string(),
            timezone: start.inputs.timezone.clone(),
            params: self.keep_params(source.code.manifest(), &options.params, &scrubber)?,
            secrets: self.secrets.stand_ins.lock().clone(),
            allow: options.allow.clone(),
            rules,
            loose: Vec::new(),
        };
        let expected = Expected::of(&Observed::new(&exchanges, finished, base, &clean));
        let test = SavedTest { folder: self.folder.clone(), settings, expected };
        folder::write(
            &test.responses_path(),
            &har::document(exchanges.iter().map(entry).collect()),
        )?;
        test.write().map(|()| test)
    }

    /// A file that was given is copied into the test, under its own name.
    fn keep_params(
        &self,
        manifest: &Manifest,
        given: &[(String, String)],
        scrubber: &Scrubber,
    ) -> Result<Vec<String>> {
        let keep = |(name, value): &(String, String)| {
            let kept = clean_text(value, &|bytes| scrubber.scrub(bytes));
            if !is_file_param(manifest, name, value) {
                return Ok(format!("{name}={kept}"));
            }
            let copy = Path::new("files")
                .join(name)
                .join(Path::new(&kept).file_name().unwrap_or_default());
            let path = self.folder.join(&copy);
            std::fs::create_dir_all(files::folder_of(&path))
                .map_err(|error| unwritable(&path, error))?;
            files::write(&path, &scrubber.scrub(&files::read(value.as_ref())?), 0o666)?;
            Ok(format!("{name}={}", copy.display()))
        };
        given.iter().map(keep).collect()
    }
}

fn names_messages(code: &Macro) -> bool {
    code.manifest.names_messages() || code.callees.values().any(names_messages)
}

fn keep_cookies(headers: &mut Vec<(String, String)>, scrubber: &Scrubber) {
    let cookies: Vec<_> =
        headers.extract_if(.., |(name, _)| name.eq_ignore_ascii_case("set-cookie")).collect();
    let kept = cookies
        .iter()
        .flat_map(|(_, lines)| lines.lines())
        .filter_map(|line| kept_cookie(line, scrubber));
    headers.extend(kept.map(|line| ("Set-Cookie".to_owned(), line)));
}

/// A request's headers hold its logins, and none but its type is needed.
fn entry(Exchange { request, response, write, at_ms, .. }: &Exchange) -> Value {
    let kind =
        request.header("content-type").map(|kind| ("Content-Type".to_owned(), kind.to_owned()));
    let bare = Request::new(
        &request.method,
        request.url.clone(),
        kind.into_iter().collect(),
        request.body().clone(),
    );
    let mut entry = har::entry(&bare, response, (*at_ms, 0), &Masker::default(), &[]);
    entry["_write"] = write.is_some().into();
    entry
}

fn unwritable(path: &Path, error: std::io::Error) -> Error {
    Error::input(format!("{} cannot be written: {}", path.display(), error.kind()))
        .hint("Give --save-test a folder that is yours.")
}
