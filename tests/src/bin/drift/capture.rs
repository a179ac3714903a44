//! Visits the real applications, and saves their pages as rendered, without their scripts.

use std::fs;
use std::path::Path;

use refrain_browser::Browser;
use refrain_tests::real::{self, Django, Gitea, JupyterLab};
use refrain_tests::{Site, wait_for};
use tokio::task::block_in_place;

use crate::driver::{Addition, Driver, source};

/// The names of the pages in `folder`, after capturing the applications that it lacks.
pub async fn pages(browser: &Browser, folder: &Path) -> Vec<String> {
    fs::create_dir_all(folder).unwrap();
    let lacks = |last_page: &str| !folder.join(last_page).exists();
    if lacks("django-delete.json") {
        django(browser, folder).await;
    }
    if lacks("todomvc-vue.json") {
        todomvc(browser, folder).await;
    }
    if lacks("gitea-settings.json") {
        gitea(browser, folder).await;
    }
    if lacks("jupyter-notebook.json") {
        jupyter(browser, folder).await;
    }
    let files = fs::read_dir(folder).unwrap().map(|file| file.unwrap().file_name());
    let mut names: Vec<_> =
        files.filter_map(|file| Some(file.to_str()?.strip_suffix(".json")?.to_owned())).collect();
    names.sort();
    names
}

async fn django(browser: &Browser, folder: &Path) {
    let django = block_in_place(|| Django::start("5.2"));
    django.add_users(&["ann", "ann.lee", "bob", "bobby", "carla", "dmitri"]);
    let visit = Visit::begin(browser, folder, &django.base, "/theme.js").await;
    visit.goto("/admin/").await;
    visit.driver.fill(r#"label "Username:""#, "admin").await;
    visit.driver.fill(r#"label "Password:""#, Django::PASSWORD).await;
    visit.driver.click(r#"button "Log in""#).await;
    visit.save("django-home").await;
    for (name, path) in [
        ("django-users", "/admin/auth/user/"),
        ("django-add", "/admin/auth/user/add/"),
        ("django-change", "/admin/auth/user/4/change/"),
        ("django-delete", "/admin/auth/user/4/delete/"),
    ] {
        visit.goto(path).await;
        visit.save(name).await;
    }
}

async fn todomvc(browser: &Browser, folder: &Path) {
    let site = block_in_place(real::todomvc);
    for framework in ["backbone", "react", "vue"] {
        let visit = Visit::begin(browser, folder, site.base(), "/base.js").await;
        visit.goto(&format!("/examples/{framework}/")).await;
        for item in ["Buy milk", "Buy milk powder", "Call Ann", "Pay rent"] {
            visit.driver.fill(r#"placeholder "What needs to be done?""#, item).await;
            visit.driver.press("Enter").await;
        }
        visit.driver.click(r#"checkbox in listitem "Call Ann""#).await;
        visit.save(&format!("todomvc-{framework}")).await;
    }
    block_in_place(|| drop(site));
}

async fn gitea(browser: &Browser, folder: &Path) {
    let gitea = block_in_place(Gitea::start);
    let visit = Visit::begin(browser, folder, &gitea.base, "/assets/js/index.").await;
    let driver = &visit.driver;
    visit.goto("/user/login").await;
    driver.fill(r##"css "#user_name""##, Gitea::USER).await;
    driver.fill(r##"css "#password""##, Gitea::PASSWORD).await;
    driver.press("Enter").await;
    visit.goto("/repo/create").await;
    visit.save("gitea-create").await;
    driver.fill(r##"css "#repo_name""##, "garden").await;
    driver.click(r#"css "input[name=auto_init]""#).await;
    driver.click(r#"button "Create Repository""#).await;
    visit.save("gitea-code").await;
    for title in ["Water the roses", "Water the roses twice"] {
        visit.goto("/maria/garden/issues/new").await;
        driver.fill(r#"placeholder "Title""#, title).await;
        driver.click(r#"button "Create Issue""#).await;
    }
    visit.save("gitea-issue").await;
    for (name, path) in [
        ("gitea-issues", "/maria/garden/issues"),
        ("gitea-profile", "/user/settings"),
        ("gitea-settings", "/maria/garden/settings"),
    ] {
        visit.goto(path).await;
        visit.save(name).await;
    }
}

async fn jupyter(browser: &Browser, folder: &Path) {
    let jupyter = block_in_place(JupyterLab::start);
    fs::write(jupyter.path("notes.txt"), "").unwrap();
    let visit = Visit::begin(browser, folder, &jupyter.base, "/static/lab/main.").await;
    visit.goto(&format!("/lab?token={}", JupyterLab::TOKEN)).await;
    let card = r#"css ".jp-LauncherCard[data-category=Notebook]""#;
    visit.driver.expect(card).await;
    visit.driver.expect(r#"css "body:not(:has(#jupyterlab-splash)) #main""#).await;
    visit.save("jupyter-launcher").await;
    visit.driver.click(card).await;
    visit.driver.expect(r#"css ".jp-Notebook .cm-content""#).await;
    visit.save("jupyter-notebook").await;
}

struct Visit<'a> {
    driver: Driver,
    /// Receives each page from the script that was added to the application's.
    inbox: Inbox,
    folder: &'a Path,
    base: &'a str,
}

/// A `Site` owns a Tokio runtime, which cannot be started or dropped in async code.
struct Inbox(Option<Site>);

impl Drop for Inbox {
    fn drop(&mut self) {
        block_in_place(|| self.0.take().map(drop));
    }
}

impl<'a> Visit<'a> {
    async fn begin(
        browser: &Browser,
        folder: &'a Path,
        base: &'a str,
        script: &'static str,
    ) -> Self {
        let inbox = block_in_place(Site::start);
        let capture = source("tests/src/bin/drift/page/capture.js");
        let code =
            format!("(() => {{ {capture}\ncaptureOnSignal({:?}); }})();", inbox.url("/page"));
        let addition = Addition { base: base.to_owned(), script, code };
        let driver = Driver::open(browser, Some(addition)).await;
        Self { driver, inbox: Inbox(Some(inbox)), folder, base }
    }

    async fn goto(&self, path: &str) {
        self.driver.goto(format!("{}{path}", self.base)).await;
    }

    async fn save(&self, name: &str) {
        let inbox = self.inbox.0.as_ref().unwrap();
        self.driver.signal().await;
        let page = block_in_place(|| wait_for(name, || inbox.requests().pop()));
        inbox.forget();
        fs::write(self.folder.join(format!("{name}.json")), page.body).unwrap();
        eprintln!("captured {name}");
    }
}
