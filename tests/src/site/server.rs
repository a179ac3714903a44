//! A site's listeners and its TLS.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use base64::prelude::{BASE64_STANDARD, Engine};
use rcgen::PublicKeyData;
use sha2::{Digest, Sha256};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::{Builder, Runtime};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::crypto::ring;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::server::WebPkiClientVerifier;
use tokio_rustls::rustls::{RootCertStore, ServerConfig};

use super::{State, http1, http2};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    /// HTTP/1.1 with no TLS.
    Plain,
    /// HTTP/1.1 over TLS, with a self-signed certificate.
    Tls,
    /// HTTP/2 over TLS, with a self-signed certificate.
    Http2,
}

pub(super) struct Server {
    pub base: String,
    pub other: String,
    pub key_hash: Option<String>,
    runtime: Option<Runtime>,
}

impl Server {
    pub fn start(tls: Option<(TlsAcceptor, String)>, state: &Arc<State>) -> Self {
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let (acceptor, key_hash) = tls.unzip();
        let scheme = if acceptor.is_some() { "https" } else { "http" };
        let [base, other] = ["127.0.0.1", "localhost"].map(|host| {
            let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
            let origin = format!("{scheme}://{host}:{}", listener.local_addr().unwrap().port());
            runtime.spawn(accept(listener, acceptor.clone(), state.clone()));
            origin
        });
        Self { base, other, key_hash, runtime: Some(runtime) }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // A plain drop would wait for handlers that block.
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

async fn accept(listener: TcpListener, acceptor: Option<TlsAcceptor>, state: Arc<State>) {
    while let Ok((socket, _)) = listener.accept().await {
        let (acceptor, state) = (acceptor.clone(), state.clone());
        state.open_connections.fetch_add(1, Ordering::SeqCst);
        tokio::spawn(async move {
            // A browser may close a connection at any time, so an error is expected.
            serve(socket, acceptor, &state).await.ok();
            state.open_connections.fetch_sub(1, Ordering::SeqCst);
        });
    }
}

async fn serve(
    socket: TcpStream,
    acceptor: Option<TlsAcceptor>,
    state: &Arc<State>,
) -> io::Result<()> {
    socket.set_nodelay(true)?;
    let Some(acceptor) = acceptor else {
        return http1::serve(socket, state).await;
    };
    let stream = acceptor.accept(socket).await?;
    match stream.get_ref().1.alpn_protocol() {
        Some(b"h2") => http2::serve(stream, state).await,
        _ => http1::serve(stream, state).await,
    }
}

#[allow(
    deprecated,
    reason = "ring has no post-quantum algorithms, which a loopback test does not need"
)]
pub(super) fn self_signed(protocol: Protocol) -> (TlsAcceptor, String) {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned(), "localhost".to_owned()])
        .unwrap();
    let key = PrivateKeyDer::Pkcs8(made.signing_key.serialize_der().into());
    let builder = ServerConfig::builder_with_provider(Arc::new(ring::default_provider()));
    let builder = builder.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let mut config = builder.with_single_cert(vec![made.cert.der().clone()], key).unwrap();
    config.alpn_protocols =
        vec![if protocol == Protocol::Http2 { b"h2".to_vec() } else { b"http/1.1".to_vec() }];
    let key_hash =
        BASE64_STANDARD.encode(Sha256::digest(made.signing_key.subject_public_key_info()));
    (TlsAcceptor::from(Arc::new(config)), key_hash)
}

/// From PEM files. With `clients`, it requires a certificate that this root has signed.
#[allow(deprecated, reason = "as above")]
pub(super) fn from_files(chain: &Path, key: &Path, clients: Option<&Path>) -> TlsAcceptor {
    let read = |path| CertificateDer::pem_file_iter(path).unwrap().map(Result::unwrap);
    let (provider, mut roots) = (Arc::new(ring::default_provider()), RootCertStore::empty());
    roots.add_parsable_certificates(clients.into_iter().flat_map(read));
    let verifier = match clients {
        Some(_) => WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone())
            .build()
            .unwrap(),
        None => WebPkiClientVerifier::no_client_auth(),
    };
    let builder = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap();
    let key = PrivateKeyDer::from_pem_file(key).unwrap();
    let config =
        builder.with_client_cert_verifier(verifier).with_single_cert(read(chain).collect(), key);
    TlsAcceptor::from(Arc::new(config.unwrap()))
}
