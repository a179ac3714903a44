//! Pushes and pulls a macro as a Wasm OCI artifact, the layout of `wkg` and other wasm tools.

mod client;
mod reference;

use client::Client;
pub use reference::Reference;
use refrain_language::{Error, Result, Value};
use serde::Deserialize;
use serde_json::json;

use crate::{Macro, now_ms, sha256, timestamp};

const MANIFEST: &str = "application/vnd.oci.image.manifest.v1+json";
const CONFIG: &str = "application/vnd.wasm.config.v0+json";
const LAYER: &str = "application/wasm";
const MAX_MANIFEST_BYTES: u64 = 4 << 20;

#[derive(Deserialize)]
struct Image {
    layers: [Layer; 1],
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Layer {
    media_type: String,
    digest: String,
    size: u64,
}

fn digest_of(bytes: &[u8]) -> String {
    format!("sha256:{}", sha256(bytes))
}

/// Gives the reference with the digest that it has now, and the component.
pub(super) fn pull(mut reference: Reference) -> Result<(Reference, Vec<u8>)> {
    let mut client = Client::new(&reference, "pull")?;
    let wanted = reference.digest.as_deref().or(reference.tag.as_deref()).unwrap_or("latest");
    let manifest = client.get(&format!("manifests/{wanted}"), MANIFEST, MAX_MANIFEST_BYTES)?;
    let digest = digest_of(&manifest);
    if reference.digest.as_ref().is_some_and(|pinned| *pinned != digest) {
        return Err(other_bytes());
    }
    let image = serde_json::from_slice(&manifest).ok().map(|Image { layers: [layer] }| layer);
    let layer = image.filter(|own| own.media_type == LAYER && reference::is_digest(&own.digest));
    let Layer { digest: wanted, size, .. } = layer.ok_or_else(|| {
        Error::input(format!("{reference} is not a macro: it must have one layer, of type {LAYER}"))
            .hint("Its author can push one with `refrain macro push`.")
    })?;
    if size > Macro::MAX_BYTES {
        let most = Macro::MAX_BYTES >> 20;
        return Err(Error::input(format!(
            "{reference} has {} MB, and a macro may have at most {most} MB",
            size >> 20
        ))
        .hint("Nothing was downloaded. Check the address."));
    }
    let component = client.get(&format!("blobs/{wanted}"), "*/*", size)?;
    if digest_of(&component) != wanted {
        return Err(other_bytes());
    }
    if reference.digest.replace(digest).is_none() {
        reference.tag.get_or_insert("latest".into());
    }
    Ok((reference, component))
}

fn other_bytes() -> Error {
    Error::input("the registry sent other bytes than their digest names")
        .hint("Nothing was kept. Try again, and tell whoever runs the registry if it stays so.")
}

/// With no tag, it gets `latest` and the macro's version. Gives a pinned reference for each tag.
pub fn push(code: &Macro, reference: &Reference) -> Result<Vec<Reference>> {
    if reference.digest.is_some() {
        return Err(
            Error::input("a digest follows from what is pushed").hint("Leave out the @ part.")
        );
    }
    let (about, mut client) = (code.manifest(), Client::new(reference, "pull,push")?);
    let (imports, exports) = refrain_compiler::interfaces(code.bytes())?;
    let config = json!({
        "created": timestamp(now_ms()), "author": about.author, "architecture": "wasm", "os": "wasip2",
        "layerDigests": [digest_of(code.bytes())], "component": { "imports": imports, "exports": exports },
    });
    let config = upload(&mut client, CONFIG, config.to_string().as_bytes())?;
    let mut layer = upload(&mut client, LAYER, code.bytes())?;
    // `oras pull` names the file after this.
    layer["annotations"] = annotations([("title", Some(&format!("{}.wasm", reference.name())))]);
    let manifest = json!({
        "schemaVersion": 2, "mediaType": MANIFEST, "config": config, "layers": [layer],
        "annotations": annotations([("version", about.version.as_ref()), ("authors", about.author.as_ref()), ("description", about.description.as_ref())]),
    })
    .to_string();
    let tags = match &reference.tag {
        Some(tag) => vec![tag.clone()],
        None => about.version.iter().cloned().chain(["latest".into()]).collect(),
    };
    let digest = Some(digest_of(manifest.as_bytes()));
    let tagged = tags.into_iter().map(|tag| {
        client.put(&client.url(&format!("manifests/{tag}"))?, MANIFEST, manifest.as_bytes())?;
        Ok(Reference { tag: Some(tag), digest: digest.clone(), ..reference.clone() })
    });
    tagged.collect()
}

/// Gives the blob's descriptor.
fn upload(client: &mut Client, media_type: &str, bytes: &[u8]) -> Result<Value> {
    let (mut place, digest) = (client.begin_upload()?, digest_of(bytes));
    place.query_pairs_mut().append_pair("digest", &digest);
    client.put(&place, "application/octet-stream", bytes)?;
    Ok(json!({ "mediaType": media_type, "digest": digest, "size": bytes.len() }))
}

fn annotations<const N: usize>(all: [(&str, Option<&String>); N]) -> Value {
    let given = all.into_iter().filter_map(|(key, value)| Some((key, value?.as_str())));
    given.map(|(key, value)| (format!("org.opencontainers.image.{key}"), value)).collect()
}
