//! The site that the fixtures were made on, and a home folder to use them in.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::{fs, thread};

use refrain_tests::{Refrain, Reply, Site, files_under};

use super::Release;

pub const PASSWORD: &str = "another-password";

pub struct Shop {
    pub refrain: Refrain,
    pub site: Site,
    pub proxy: String,
}

impl Shop {
    /// A copy of the released files, and an empty home.
    pub fn new(release: Release) -> Self {
        let (refrain, site) = (Refrain::default(), Site::start());
        site.reply("GET /", Reply::bytes("text/html", release.text("shop.html")));
        site.reply("POST /*", Reply::redirect(303, "/"));
        site.reply("POST /login", Reply::redirect(303, "/").with_cookie("visit", "new"));
        let proxy = proxy_to(&site);
        refrain.env("HTTP_PROXY", &proxy).env("SHOP_PASSWORD", PASSWORD).watch_for(PASSWORD);
        let shop = Self { refrain, site, proxy };
        shop.copy(&release.fixture(""), &shop.refrain.path(""));
        shop
    }

    /// With a copy of the released store, whose paths lead into this test's folders.
    pub fn with_store(release: Release) -> Self {
        let shop = Self::new(release);
        shop.copy(&release.fixture("home"), &shop.refrain.home());
        let database = shop.database();
        for (table, column) in [
            ("runs", "inputs"),
            ("runs", "screenshot"),
            ("questions", "question"),
            ("library", "origin"),
        ] {
            let sql = format!("UPDATE {table} SET {column} = replace({column}, ?, ?)");
            for mark in shop.marks() {
                database.execute(&sql, mark).unwrap();
            }
        }
        // Listing the scheduled jobs must not read a real table.
        let crontab = shop.refrain.write("crontab", "#!/bin/sh\n").path("crontab");
        fs::set_permissions(crontab, PermissionsExt::from_mode(0o700)).unwrap();
        shop.refrain.env("PATH", shop.fill_in("{work}:{path}"));
        shop
    }

    /// Copies all but a `home` folder, and fills in the marks of text files.
    fn copy(&self, from: &Path, to: &Path) {
        for file in files_under(from).iter().filter(|file| !file.starts_with(from.join("home"))) {
            let copy = to.join(file.strip_prefix(from).unwrap());
            fs::create_dir_all(copy.parent().unwrap()).unwrap();
            match fs::read_to_string(file) {
                Ok(text) if !text.contains('\0') => fs::write(copy, self.fill_in(&text)).unwrap(),
                _ => drop(fs::copy(file, copy).unwrap()),
            }
        }
    }

    fn marks(&self) -> [(&'static str, String); 5] {
        let text = |path: &Path| path.to_str().unwrap().trim_end_matches('/').to_owned();
        [
            ("{home}", text(&self.refrain.home())),
            ("{work}", text(&self.refrain.path(""))),
            ("{path}", std::env::var("PATH").unwrap()),
            ("{proxy}", self.proxy.clone()),
            ("{site}", self.site.base().to_owned()),
        ]
    }

    fn fill_in(&self, text: &str) -> String {
        self.marks().iter().fold(text.to_owned(), |text, (mark, own)| text.replace(mark, own))
    }

    fn database(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.refrain.home().join("refrain.db")).unwrap()
    }

    /// The stored run that has written for this customer, or may have.
    pub fn run_for(&self, customer: &str) -> String {
        let sql = "SELECT id FROM runs WHERE inputs ->> '$.params.customer' = ?";
        self.database().query_row(sql, [customer], |row| row.get(0)).unwrap()
    }

    /// Each POST but a sign-in or a search, with its body and its cookies.
    pub fn orders(&self) -> Vec<String> {
        self.site.wait_until_idle();
        let mut writes = self.site.requests();
        writes.retain(|request| {
            request.method == "POST" && !["/login", "/search"].contains(&&*request.path)
        });
        let cookies = |write: &refrain_tests::Request| {
            ["visit", "member"]
                .iter()
                .filter_map(|name| write.cookie(name))
                .collect::<Vec<_>>()
                .join(" ")
        };
        writes
            .iter()
            .map(|write| format!("{} {} {}", write.path, write.text(), cookies(write)))
            .collect()
    }
}

/// A stored run keeps its base, `http://shop.test`. This takes every tunnel to the site in its place.
fn proxy_to(site: &Site) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let site = site.base().trim_start_matches("http://").to_owned();
    let join = move |mut client: TcpStream| -> io::Result<()> {
        BufReader::new(&client).lines().map_while(Result::ok).find(String::is_empty);
        let server = TcpStream::connect(&site)?;
        client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
        for (from, to) in [(&client, &server), (&server, &client)] {
            let (mut from, mut to) = (from.try_clone()?, to.try_clone()?);
            thread::spawn(move || (io::copy(&mut from, &mut to), to.shutdown(Shutdown::Both)));
        }
        Ok(())
    };
    thread::spawn(move || listener.incoming().flatten().for_each(|client| drop(join(client))));
    address
}

pub fn whole_order(customer: &str, cookies: &str) -> [String; 2] {
    [
        format!("/pay customer={customer}&packs=2 {cookies}"),
        format!("/ship customer={customer}&speed=Express {cookies}"),
    ]
}
