//! Lets the browser fetch an intermediate certificate that a site leaves out.
//!
//! That request is never paused, and goes to a host that no one has listed. So the relay reads the
//! site's certificate itself, and fetches only an address that it names (RFC 5280, 4.2.2.1).

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use parking_lot::Mutex;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::sync::OnceCell;
use tokio::time::timeout;
use tokio_rustls::TlsConnector;
use tokio_rustls::rustls::client::danger::{
    HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier,
};
use tokio_rustls::rustls::crypto::CryptoProvider;
use tokio_rustls::rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use tokio_rustls::rustls::{ClientConfig, DigitallySignedStruct, Error, SignatureScheme};
use url::{Position, Url};
use x509_parser::extensions::{GeneralName, ParsedExtension};
use x509_parser::oid_registry::OID_PKIX_ACCESS_DESCRIPTOR_CA_ISSUERS as CA_ISSUERS;

use super::local_network::Address;
use super::upstream::bare;
use super::{LocalNetwork, Proxies, Space, address_of};

const MAX_SITES: usize = 32;
const MAX_BYTES: u64 = 128 << 10;
const TIMEOUT: Duration = Duration::from_secs(5);

/// The address of an issuer's certificate, and the space of the site that names it.
type Issuer = (Url, Space);

/// A site's issuers are read only once they are needed.
type Site = (Address, Arc<OnceCell<Vec<Issuer>>>);

/// The latest sites that were reached by TLS.
#[derive(Default)]
pub(super) struct Issuers(Mutex<VecDeque<Site>>);

impl Issuers {
    pub fn note_site(&self, site: Address) {
        let mut sites = self.0.lock();
        if sites.iter().all(|(known, _)| *known != site) {
            sites.push_front((site, Arc::default()));
            sites.truncate(MAX_SITES);
        }
    }

    /// Those that are kept at this host and port.
    pub async fn at(&self, address: Address, proxies: &Proxies) -> Vec<Issuer> {
        let sites = self.0.lock().clone();
        let reading = sites.iter().map(|(site, issuers)| {
            issuers.get_or_init(async || {
                timeout(TIMEOUT, read_issuers(site, proxies))
                    .await
                    .ok()
                    .flatten()
                    .unwrap_or_default()
            })
        });
        let all = join_all(reading).await.into_iter().flatten();
        all.filter(|(url, _)| address_of(url.as_str()).as_ref() == Some(&address))
            .cloned()
            .collect()
    }
}

/// Answers the browser's request if it is for one of these. None of its bytes leave.
pub(super) async fn fetch(
    mut browser: TcpStream,
    issuers: Vec<Issuer>,
    proxies: &Proxies,
) -> Option<()> {
    let mut line = String::new();
    timeout(TIMEOUT, BufReader::new((&mut browser).take(MAX_BYTES)).read_line(&mut line))
        .await
        .ok()?
        .ok()?;
    let start = |url: &Url| format!("GET {} ", &url[Position::BeforePath..Position::AfterQuery]);
    let (url, space) = issuers.iter().find(|(url, _)| line.starts_with(&start(url)))?;
    // A public site's certificate must not send us into the local network.
    let (network, address) = (LocalNetwork::default(), address_of(url.as_str())?);
    network.admit(&address, *space).then_some(())?;
    let mut server = proxies.connect(&address.0, address.1, false, Some(&network)).await.ok()?;
    let host = &url[Position::BeforeHost..Position::AfterPort];
    let request = format!("{}HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n", start(url));
    server.write_all(request.as_bytes()).await.ok()?;
    tokio::io::copy(&mut server.take(MAX_BYTES), &mut browser).await.ok().map(drop)
}

#[allow(
    deprecated,
    reason = "ring has no post-quantum algorithms, and this handshake carries no data"
)]
async fn read_issuers((host, port): &Address, proxies: &Proxies) -> Option<Vec<Issuer>> {
    let network = LocalNetwork::default();
    let server = proxies.connect(host, *port, true, Some(&network)).await.ok()?;
    let provider = Arc::new(tokio_rustls::rustls::crypto::ring::default_provider());
    let reader = Arc::new(ChainReader { provider: provider.clone(), urls: Mutex::default() });
    let config =
        ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions().ok()?;
    let config =
        config.dangerous().with_custom_certificate_verifier(reader.clone()).with_no_client_auth();
    let name = ServerName::try_from(bare(host).to_owned()).ok()?;
    drop(TlsConnector::from(Arc::new(config)).connect(name, server).await);
    let space = network.space_of_page(&format!("https://{host}:{port}"));
    Some(std::mem::take(&mut *reader.urls.lock()).into_iter().map(|url| (url, space)).collect())
}

fn issuers_in(certificate: &CertificateDer<'_>) -> Vec<Url> {
    let Ok((_, certificate)) = x509_parser::parse_x509_certificate(certificate) else {
        return Vec::new();
    };
    let places = certificate.iter_extensions().flat_map(|own| match own.parsed_extension() {
        ParsedExtension::AuthorityInfoAccess(access) => &access.accessdescs[..],
        _ => &[],
    });
    let urls = places.filter_map(|place| match place.access_location {
        GeneralName::URI(text) if place.access_method == CA_ISSUERS => Url::parse(text).ok(),
        _ => None,
    });
    urls.filter(|url| url.scheme() == "http").collect()
}

/// Notes what a server's certificates name, and then ends the handshake.
#[derive(Debug)]
struct ChainReader {
    provider: Arc<CryptoProvider>,
    urls: Mutex<Vec<Url>>,
}

impl ServerCertVerifier for ChainReader {
    fn verify_server_cert(
        &self,
        own: &CertificateDer<'_>,
        others: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        *self.urls.lock() = [own].into_iter().chain(others).flat_map(issuers_in).collect();
        Err(Error::HandshakeNotComplete)
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        Err(Error::HandshakeNotComplete)
    }

    fn verify_tls13_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        Err(Error::HandshakeNotComplete)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider.signature_verification_algorithms.supported_schemes()
    }
}
