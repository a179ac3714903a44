//! Django's admin site, as `startproject` makes it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::{column, free_port, installed, serve};
use crate::{Process, output_of};

/// Its one user is the superuser `admin`.
pub struct Django {
    pub base: String,
    _server: Process,
    project: TempDir,
}

impl Django {
    pub const VERSIONS: [&str; 3] = ["3.2", "4.2", "5.2"];
    pub const PASSWORD: &str = "plum&Tuba 41/x";

    pub fn start(version: &str) -> Self {
        Self::with_settings(version, "")
    }

    /// Makes transactions queue. By default, SQLite fails one of two concurrent writers.
    pub fn for_many_writers() -> Self {
        let options = "{'transaction_mode': 'IMMEDIATE', 'timeout': 60}";
        Self::with_settings("5.2", &format!("DATABASES['default']['OPTIONS'] = {options}"))
    }

    fn with_settings(version: &str, settings: &str) -> Self {
        let installation = installed(&format!("django-{version}"), "--tests");
        let project = TempDir::new().unwrap();
        output_of(
            Command::new("cp")
                .arg("-pR")
                .arg(template(&installation).join("."))
                .arg(project.path()),
        );
        add_settings(project.path(), settings);
        let address = format!("127.0.0.1:{}", free_port());
        let base = format!("http://{address}");
        let mut command = python(&installation, project.path());
        let server = serve(
            command.args(["manage.py", "runserver", "--noreload", &address]),
            project.path(),
            &base,
        );
        Self { base, _server: server, project }
    }

    pub fn add_users(&self, names: &[&str]) {
        let database = rusqlite::Connection::open(self.database()).unwrap();
        let insert = "INSERT INTO auth_user
            (username, password, first_name, last_name, email, is_superuser, is_staff, is_active, date_joined)
            VALUES (?1, '!', '', '', '', 0, 0, 1, datetime())";
        for name in names {
            database.execute(insert, [name]).unwrap();
        }
    }

    /// Replaces all users but `admin` with these.
    pub fn set_users(&self, names: &[&str]) {
        let database = rusqlite::Connection::open(self.database()).unwrap();
        database.execute("DELETE FROM auth_user WHERE username != 'admin'", []).unwrap();
        self.add_users(names);
    }

    /// All user names, sorted.
    pub fn users(&self) -> Vec<String> {
        self.rows("SELECT username FROM auth_user ORDER BY username")
    }

    /// The first column of a query's rows.
    pub fn rows(&self, query: &str) -> Vec<String> {
        column(&self.database(), query)
    }

    /// How many requests to delete a user the server has logged.
    pub fn deletions(&self) -> usize {
        self.posts("/delete/")
    }

    /// How many POST requests with this in their path the server has logged.
    pub fn posts(&self, path: &str) -> usize {
        let log = fs::read_to_string(self.project.path().join("server.log")).unwrap();
        log.lines().filter(|line| line.contains("\"POST ") && line.contains(path)).count()
    }

    pub fn database(&self) -> PathBuf {
        self.project.path().join("db.sqlite3")
    }
}

/// A migrated project with its superuser. Making one takes seconds, so it is kept for later runs.
fn template(installation: &Path) -> PathBuf {
    let template = installation.join("template");
    if template.exists() {
        return template;
    }
    let draft = TempDir::new_in(installation).unwrap();
    let python = || python(installation, draft.path());
    output_of(python().args(["-m", "django", "startproject", "office", "."]));
    // The default hasher spends a large part of a second on each sign-in.
    let fast_hasher = "PASSWORD_HASHERS = ['django.contrib.auth.hashers.MD5PasswordHasher']";
    add_settings(draft.path(), fast_hasher);
    output_of(python().args(["manage.py", "migrate"]));
    let create = [
        "manage.py",
        "createsuperuser",
        "--noinput",
        "--username=admin",
        "--email=admin@example.com",
    ];
    output_of(python().args(create).env("DJANGO_SUPERUSER_PASSWORD", Django::PASSWORD));
    // The rename fails if another test made the template first.
    let renamed = fs::rename(draft.path(), &template);
    assert!(template.exists(), "{renamed:?}");
    template
}

fn add_settings(project: &Path, settings: &str) {
    let file = project.join("office/settings.py");
    fs::write(&file, format!("{}\n{settings}\n", fs::read_to_string(&file).unwrap())).unwrap();
}

fn python(installation: &Path, project: &Path) -> Command {
    let mut command = Command::new(installation.join("bin/python"));
    command.current_dir(project).env_remove("DJANGO_SETTINGS_MODULE");
    command
}
