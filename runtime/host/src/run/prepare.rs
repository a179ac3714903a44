//! The checks that can be made before a browser starts.

use std::path::Path;

use refrain_language::{Code, Error, Manifest, ParamType, Result, params, shorten};

use crate::batch::already_dispatched;
use crate::store::Inputs;
use crate::{Macro, RunOptions, RunSummary, Store, now_ms};

pub(crate) fn inputs(manifest: &Manifest, options: &RunOptions) -> Result<Inputs> {
    let mut params = params::resolve(&manifest.params, &options.params)?;
    let files_from = std::path::absolute(&options.files_from)
        .map_err(|error| Error::input(format!("the current folder cannot be found: {error}")))?;
    let mut defaults = Vec::new();
    for (name, value) in
        params.iter_mut().filter(|(name, _)| manifest.params[*name].kind == ParamType::File)
    {
        if manifest.params[name].is_optional && *value == "" {
            continue;
        }
        // A given path is relative to the current folder, and a default to the macro's.
        let is_given = options.params.iter().any(|(given, _)| given == name);
        let path = if is_given { Path::new(".") } else { &files_from }
            .join(value.as_str().unwrap_or_default());
        *value = existing_file(&path)
            .map_err(|error| {
                Error { code: Code::Param, ..error }.hint(format!("Pass `-p {name}=PATH`."))
            })?
            .into();
        defaults.extend(manifest.params[name].default.as_ref());
    }
    for file in manifest.files.iter().filter(|file| !defaults.contains(file)) {
        existing_file(&files_from.join(file))?;
    }
    let base = options.base.clone().or(manifest.base.clone());
    if base.is_none() && manifest.sites.is_empty() {
        return Err(Error::input("the macro names no site")
            .hint("Pass --base, or add `base:` to the flow."));
    }
    let timezone = Some(crate::sandbox::local_zone());
    Ok(Inputs {
        base,
        params,
        files_from,
        seed: rand::random(),
        started_ms: now_ms(),
        timezone,
        clock_shift_ms: None,
        once: None,
    })
}

pub(crate) fn check_grants(store: &Store, code: &Macro) -> Result<()> {
    let Some(ungranted) = store.ungranted(code)?.first().copied() else { return Ok(()) };
    let why = format!(
        "no one has granted the macro “{}” what its manifest asks for",
        ungranted.manifest().name
    );
    let signature = crate::describe::signature(store, ungranted)?;
    let mut error = Error::new(Code::GrantRequired, why).and(signature);
    if store.trusts_signer_of(ungranted)? {
        error =
            error.and("Trust covers only an update with the same rights as one that you granted.");
    }
    Err(error.hint(
        "Read it with `refrain inspect`, then run it in a terminal, or pass --wait or --trust.",
    ))
}

pub(crate) fn check_options(manifest: &Manifest, options: &RunOptions) -> Result<()> {
    if let Some(unknown) = options.approve.iter().find(|gate| !manifest.gates.contains_key(*gate)) {
        let gates: Vec<_> = manifest.gates.keys().map(String::as_str).collect();
        let hint = if gates.is_empty() {
            "It has none.".to_owned()
        } else {
            format!("Its gates are {}.", gates.join(", "))
        };
        return Err(
            Error::input(format!("the macro has no gate `{}`", shorten(unknown, 64))).hint(hint)
        );
    }
    if options.trace.is_some() && options.courier.is_some() {
        return Err(Error::input("only a run on this machine can be traced"));
    }
    options.trace.as_deref().map(crate::trace::check_path).transpose()?;
    if let Some(debug) = &options.debug {
        let is_elsewhere = options.courier.is_some() || options.row_context.is_some();
        if is_elsewhere || options.dry_run || options.from_har.is_some() || options.learn {
            return Err(Error::input("only a single, real run on this machine can pause")
                .hint("Leave out --temporal, --dry-run, --from-har and --update."));
        }
        debug.check()?;
    }
    if options.launch.cdp.is_some() || options.courier.is_some() {
        return Ok(());
    }
    refrain_browser::find_browser(&options.launch).map(drop)
}

/// Refuses a job that may have written before. Returns the runs that `--again` replaces.
pub(crate) fn check_earlier(
    store: &Store,
    job: &str,
    options: &RunOptions,
) -> Result<Vec<RunSummary>> {
    let unfinished = store.runs_to_resume(job)?;
    // `--again` also overrides a batch's unfinished rows, but does not replace them.
    if options.again {
        return Ok(unfinished);
    }
    let is_alone = options.row_context.is_none();
    let equal_rows = if is_alone { store.equal_rows_to_resume(job)? } else { Vec::new() };
    if let Some(earlier) = unfinished.first().or(equal_rows.first()) {
        let sent = earlier.writes.last().map_or("an approved step had acted".to_owned(), |write| {
            format!("{} {} had left", write.method, write.url)
        });
        return Err(Error::new(Code::NeedsResume, format!("the run {} of this macro with these parameters stopped after {sent}", earlier.id))
            .hint(format!("Carry on with `refrain resume {}`, or pass --again to start over and send its writes again.", earlier.id)));
    }
    // A dispatcher looks up this job's outcome itself.
    let is_followed = |other: &String| other == job && options.courier.is_some();
    let elsewhere = if is_alone { store.dispatched_jobs()? } else { Vec::new() };
    match elsewhere.iter().find(|(other, kind, _)| kind == job && !is_followed(other)) {
        Some((_, _, place)) => Err(already_dispatched(place)),
        None => Ok(unfinished),
    }
}

/// The absolute path of a plain file that can be read.
pub(crate) fn existing_file(path: &Path) -> Result<String> {
    let check = || {
        if !path.metadata()?.is_file() {
            return Err(std::io::Error::other("it is not a file"));
        }
        std::fs::File::open(path).and_then(|_| std::path::absolute(path))
    };
    let absolute = check().map_err(|error| {
        Error::input(format!("{} cannot be uploaded: {error}", path.display()))
            .hint("A flow's own files are relative to its folder.")
    })?;
    Ok(absolute.to_string_lossy().into_owned())
}
