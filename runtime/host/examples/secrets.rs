//! Signs in with a password from a folder of files, as container platforms provide them.
//!
//! `cargo run -p refrain-host --example secrets -- LOGIN_URL FOLDER`

use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::Arc;

use refrain_host::{
    Code, Error, Host, PageOptions, Result, Secret, SecretSource, Writes, async_trait,
};

#[tokio::main]
async fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [login, folder] = &arguments[..] else {
        return Err(Error::input("give the login page's URL, and a folder with a file `password`"));
    };
    println!("{}", sign_in(&Host::open_default()?, login, folder.into()).await?);
    Ok(())
}

pub struct Folder(pub PathBuf);

#[async_trait]
impl SecretSource for Folder {
    async fn get(&self, name: &str) -> Result<Option<Secret>> {
        match std::fs::read_to_string(self.0.join(name)) {
            Ok(text) => Ok(Some(text.trim_end_matches('\n').into())),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Error::new(Code::Secret, format!("`{name}` is unreadable: {error}"))),
        }
    }
}

pub async fn sign_in(host: &Host, login: &str, folder: PathBuf) -> Result<String> {
    let mut options = PageOptions::default();
    options.writes = Writes::Allow;
    options.secrets = Arc::new(Folder(folder));
    let mut page = host.open_page(&options).await?;

    page.goto(login).await?;
    page.fill(r#"label "Username""#, "admin").await?;
    page.fill_secret(r#"label "Password""#, "password").await?;
    page.press("Enter").await?;

    let snapshot = page.snapshot().await?;
    page.close().await?;
    Ok(snapshot)
}
