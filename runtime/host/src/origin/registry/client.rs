//! Requests to one repository of a registry, with the login that Docker has stored for it.

use base64::prelude::{BASE64_STANDARD, Engine};
use docker_credential::{CredentialRetrievalError, DockerCredential};
use refrain_language::http::is_loopback;
use refrain_language::{Error, Result, Value};
use ureq::http::{Request, Response};
use ureq::{Body, ResponseExt};
use url::Url;

use super::Reference;
use crate::origin::web;

const MAX_REPLY_BYTES: u64 = 1 << 20;

pub(super) struct Client {
    agent: ureq::Agent,
    host: String,
    /// The repository's address in the API.
    base: Url,
    scope: String,
    authorization: Option<String>,
}

impl Client {
    pub fn new(Reference { host, repository, .. }: &Reference, actions: &str) -> Result<Self> {
        let server = if host == "docker.io" { "registry-1.docker.io" } else { host };
        let address = |scheme: &str| {
            Url::parse(&format!("{scheme}://{server}/v2/{repository}/"))
                .map_err(|error| Error::input(format!("{host} is not a registry's host: {error}")))
        };
        let base = address(if is_loopback(&address("https")?) { "http" } else { "https" })?;
        Ok(Self {
            agent: web::settings(&base).http_status_as_error(false).build().new_agent(),
            host: host.clone(),
            base,
            scope: format!("repository:{repository}:{actions}"),
            authorization: None,
        })
    }

    pub fn url(&self, path: &str) -> Result<Url> {
        self.base.join(path).map_err(|_| self.failure("gave an invalid address"))
    }

    pub fn get(&mut self, path: &str, accept: &str, max_bytes: u64) -> Result<Vec<u8>> {
        let response = self.send("GET", &self.url(path)?, ("accept", accept), &[])?;
        self.read(response, max_bytes)
    }

    pub fn put(&mut self, url: &Url, media_type: &str, body: &[u8]) -> Result<()> {
        self.send("PUT", url, ("content-type", media_type), body).map(drop)
    }

    /// Gives the address to put a blob at.
    pub fn begin_upload(&mut self) -> Result<Url> {
        let response = self.send("POST", &self.url("blobs/uploads/")?, ("accept", "*/*"), &[])?;
        self.url(header(&response, "location").ok_or_else(|| self.failure("took no upload"))?)
    }

    fn send(
        &mut self,
        method: &str,
        url: &Url,
        extra: (&str, &str),
        body: &[u8],
    ) -> Result<Response<Body>> {
        let attempt = |client: &Self| {
            let mut request = Request::builder().method(method).uri(url.as_str());
            // An upload may go to another server, which must not see the login.
            if let Some(login) = client.authorization.as_ref().filter(|_| client.is_own(url)) {
                request = request.header("authorization", login);
            }
            let request = request.header(extra.0, extra.1);
            client.reached(match method {
                "GET" => request.body(()).map_err(Into::into).and_then(|own| client.agent.run(own)),
                _ => request.body(body).map_err(Into::into).and_then(|own| client.agent.run(own)),
            })
        };
        let mut response = attempt(self)?;
        let is_from_registry =
            response.get_uri().to_string().parse().is_ok_and(|at| self.is_own(&at));
        if let Some(challenge) = header(&response, "www-authenticate")
            && response.status() == 401
            && is_from_registry
        {
            self.authorization = self.authorize(challenge)?;
            response = attempt(self)?;
        }
        self.successful(response)
    }

    fn is_own(&self, url: &Url) -> bool {
        url.origin() == self.base.origin()
    }

    /// Answers a challenge: with the stored login itself, or with a token for it from the server that it names.
    fn authorize(&self, challenge: &str) -> Result<Option<String>> {
        let login = self.stored_login()?;
        let basic = match &login {
            Some(DockerCredential::UsernamePassword(user, password)) => {
                Some(format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}"))))
            }
            _ => None,
        };
        let mut challenges = http_auth::ChallengeParser::new(challenge).map_while(Result::ok);
        let Some(bearer) = challenges.find(|own| own.scheme.eq_ignore_ascii_case("bearer")) else {
            return Ok(basic);
        };
        let param = |wanted: &str| {
            let found = bearer.params.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted));
            found.map(|(_, value)| value.to_unescaped())
        };
        let realm = param("realm").and_then(|realm| Url::parse(&realm).ok());
        let realm = realm
            .filter(|realm| realm.scheme() == "https" || is_loopback(realm))
            .ok_or_else(|| self.failure("wants the login over plain http"))?;
        let service = param("service");
        let service = service.as_deref().map(|service| ("service", service));
        let fields = [("scope", &*self.scope)].into_iter().chain(service);
        let response = match (&login, basic) {
            (Some(DockerCredential::IdentityToken(token)), _) => {
                let grant = [("grant_type", "refresh_token"), ("client_id", "refrain")];
                let form = fields.chain(grant).chain([("refresh_token", token.as_str())]);
                self.agent.post(realm.as_str()).send_form(form)
            }
            (_, basic) => {
                let request = self.agent.get(realm.as_str()).query_pairs(fields);
                basic.iter().fold(request, |own, basic| own.header("authorization", basic)).call()
            }
        };
        let reply = self.read(self.successful(self.reached(response)?)?, MAX_REPLY_BYTES)?;
        let reply: Value =
            serde_json::from_slice(&reply).map_err(|_| self.failure("gave no token"))?;
        let token = reply["token"].as_str().or(reply["access_token"].as_str());
        Ok(token.map(|token| format!("Bearer {token}")))
    }

    fn stored_login(&self) -> Result<Option<DockerCredential>> {
        use CredentialRetrievalError::*;
        let server =
            if self.host == "docker.io" { "https://index.docker.io/v1/" } else { &self.host };
        match docker_credential::get_credential(server) {
            Ok(login) => Ok(Some(login)),
            // A helper also fails when it has no login for this host. Anyone may be allowed to pull.
            Err(
                NoCredentialConfigured | ConfigNotFound | ConfigReadError | HelperFailure { .. },
            ) => Ok(None),
            Err(error) => Err(Error::input(format!(
                "Docker's login for {} cannot be read: {error}",
                self.host
            ))
            .hint(format!("Run `docker login {}` again.", self.host))),
        }
    }

    fn reached(&self, sent: Result<Response<Body>, ureq::Error>) -> Result<Response<Body>> {
        sent.map_err(|error| {
            self.failure(&format!("cannot be reached: {error}"))
                .hint("Check the address and the network, and try again. The library is unchanged.")
        })
    }

    fn successful(&self, response: Response<Body>) -> Result<Response<Body>> {
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        // Its own words are left out, as they may repeat the login.
        Err(self.failure(&format!("responded with {status}")).hint(match status.as_u16() {
            401 | 403 => format!("Sign in with `docker login {0}` or `oras login {0}`.", self.host),
            404 => "Check the macro's name and its tag.".into(),
            _ => "Try again later.".into(),
        }))
    }

    fn read(&self, response: Response<Body>, max_bytes: u64) -> Result<Vec<u8>> {
        // The reader fails on reaching its limit, and not only on passing it.
        let body = response.into_body().into_with_config().limit(max_bytes + 1).read_to_vec();
        body.map_err(|error| match error {
            ureq::Error::BodyExceedsLimit(_) => self
                .failure(&format!("sent more than the {max_bytes} bytes that were due"))
                .hint("Nothing was kept. Tell whoever runs the registry."),
            error => self.failure(&format!("broke off: {error}")).hint("Try again."),
        })
    }

    fn failure(&self, what: &str) -> Error {
        Error::input(format!("the registry {} {what}", self.host))
    }
}

fn header<'a>(response: &'a Response<Body>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}
