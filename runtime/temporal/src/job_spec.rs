//! A row's description for a worker: packed by the submitter, and unpacked into a run's options.

use std::path::{Component, Path};

use refrain_host::{Macro, RunOptions};
use refrain_language::{Code, Error, Manifest, ParamType, Result, shorten};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::Server;
use crate::blob::{self, BlobRef, BlobUploader};

/// A history holds it once for the workflow and once for each attempt.
const MAX_BYTES: usize = 480 << 10;

/// It names no secret's value, and no path that the worker has.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct JobSpec {
    pub code: BlobRef,
    /// Rows of one submission may share a sign-in.
    pub batch: String,
    pub row: Option<u32>,
    pub base: Option<Url>,
    params: Vec<(String, String)>,
    /// By parameter, a file's name and content.
    param_files: Vec<(String, String, BlobRef)>,
    /// Those that the manifest lists, by their paths there.
    own_files: Vec<(String, BlobRef)>,
    approve: Vec<String>,
    approve_all: bool,
    pub allow: Vec<String>,
    dry_run: bool,
    /// The name of the scheduled job that it is a start of. It has no submitter.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub schedule: Option<String>,
    /// The worker only checks that it could start.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_check: bool,
}

impl JobSpec {
    /// Uploads the macro and its files first.
    pub async fn pack(
        code: &Macro,
        options: &RunOptions,
        (server, queue, uploader): (&Server, &str, &BlobUploader),
    ) -> Result<Self> {
        let (manifest, files) = (code.manifest(), options.files_for(code)?);
        check_own_files(manifest)?;
        let mut spec = Self {
            base: options.base.clone(),
            params: without_files(manifest, &options.params),
            approve: options.approve.clone(),
            approve_all: options.approve_all,
            allow: options.allow.iter().map(ToString::to_string).collect(),
            dry_run: options.dry_run,
            ..Self::default()
        };
        if crate::size_of(&spec) > MAX_BYTES {
            let why = format!("a row in Temporal may have {} KB of parameters", MAX_BYTES >> 10);
            return Err(Error::new(Code::Limit, why).hint("Pass long text as a `file` parameter."));
        }
        spec.code = uploader.send(server, queue, BlobRef::of_macro(code), code.bytes()).await?;
        for (param, path) in files {
            let (blob, bytes) = read_file(&path)?;
            let blob = uploader.send(server, queue, blob, &bytes).await?;
            let name = path.file_name().unwrap_or_default().to_string_lossy().into();
            spec.param_files.push((param, name, blob));
        }
        // One that is only a parameter's default need not exist.
        for listed in manifest.files.iter().filter(|own| options.files_from.join(own).exists()) {
            let (blob, bytes) = read_file(&options.files_from.join(listed))?;
            let blob = uploader.send(server, queue, blob, &bytes).await?;
            spec.own_files.push((listed.clone(), blob));
        }
        Ok(spec)
    }

    pub fn blobs(&self) -> impl Iterator<Item = &BlobRef> {
        let (given, own) = (self.param_files.iter(), self.own_files.iter());
        given.map(|file| &file.2).chain(own.map(|file| &file.1)).chain([&self.code])
    }

    /// Downloads the job's files into `folder`. The macro can upload no others.
    pub async fn unpack(
        &self,
        server: &Server,
        manifest: &Manifest,
        folder: &Path,
        mut options: RunOptions,
    ) -> Result<RunOptions> {
        check_own_files(manifest)?;
        (options.base, options.dry_run) = (self.base.clone(), self.dry_run);
        (options.approve, options.approve_all) = (self.approve.clone(), self.approve_all);
        options.allow = self.allow.iter().map(|own| own.parse()).collect::<Result<_>>()?;
        options.params = without_files(manifest, &self.params);
        options.files_from = folder.join("own");
        for (index, param) in
            manifest.params.keys().filter(|own| is_file(manifest, own)).enumerate()
        {
            let (_, name, blob) = (self.param_files.iter().find(|own| own.0 == *param))
                .ok_or_else(|| Error::new(Code::Param, format!("no file came for `{param}`")))?;
            let place = folder.join(index.to_string());
            write_file(&place, name, &blob.fetch(server).await?)?;
            options.params.push((param.clone(), place.join(name).to_string_lossy().into()));
        }
        for (listed, blob) in self.own_files.iter().filter(|own| manifest.files.contains(&own.0)) {
            write_file(&options.files_from, listed, &blob.fetch(server).await?)?;
        }
        Ok(options)
    }
}

fn is_file(manifest: &Manifest, name: &str) -> bool {
    manifest.params.get(name).is_some_and(|param| param.kind == ParamType::File)
}

fn without_files(manifest: &Manifest, params: &[(String, String)]) -> Vec<(String, String)> {
    params.iter().filter(|(name, _)| !is_file(manifest, name)).cloned().collect()
}

fn check_own_files(manifest: &Manifest) -> Result<()> {
    manifest.files.iter().try_for_each(|listed| check_inside(listed))
}

fn check_inside(path: &str) -> Result<()> {
    if Path::new(path)
        .components()
        .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
    {
        return Ok(());
    }
    Err(Error::input(format!(
        "`{}` lies outside the macro's folder, so no worker takes it",
        shorten(path, 200)
    ))
    .hint("Move it beside the flow, or pass it as a `file` parameter with no default."))
}

fn read_file(path: &Path) -> Result<(BlobRef, Vec<u8>)> {
    let unreadable = |error| Error::input(format!("{} cannot be read: {error}", path.display()));
    if path.metadata().map_err(unreadable)?.len() > blob::MAX_BYTES {
        let why = format!("{} is over {} MB", path.display(), blob::MAX_BYTES >> 20);
        return Err(Error::new(Code::Limit, why).hint("Run this row without --temporal."));
    }
    let bytes = std::fs::read(path).map_err(unreadable)?;
    Ok((BlobRef::of(&bytes), bytes))
}

fn write_file(folder: &Path, name: &str, bytes: &[u8]) -> Result<()> {
    check_inside(name)?;
    let path = folder.join(name);
    std::fs::create_dir_all(path.parent().unwrap_or(folder))
        .and_then(|()| std::fs::write(&path, bytes))
        .map_err(|error| Error::input(format!("the worker cannot keep a file of the row: {error}")))
}
