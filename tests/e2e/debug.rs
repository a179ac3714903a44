//! Runs that pause: `--debug` in a window, and `--keep-open` for the shell and over MCP.

mod agent;
mod shell;
mod window;

use refrain_tests::real::Django;
use refrain_tests::{Refrain, Site, recording};

use crate::record::person::{FLOW, forward_with};

/// A change to Django's admin that breaks a recorded flow.
#[derive(Clone, Copy, PartialEq)]
enum Change {
    RenamedButton,
    AddedConfirmation,
    MovedMenu,
}

impl Change {
    fn script(self) -> &'static str {
        match self {
            Self::RenamedButton => {
                r#"for (const old of document.querySelectorAll("[name=_save]")) old.outerHTML = "<button>Create it</button>";
                document.querySelectorAll("[name=_addanother],[name=_continue]").forEach((other) => other.remove());"#
            }
            Self::AddedConfirmation => {
                r#"document.querySelector("[name=post] ~ [type=submit]")?.addEventListener("click", (event) => {
                  event.preventDefault();
                  event.target.insertAdjacentHTML("afterend", "<p><button>Really delete</button>");
                });"#
            }
            Self::MovedMenu => {
                r#"const link = document.querySelector(".deletelink");
                const more = Object.assign(document.createElement("button"), { textContent: "More" });
                more.onclick = () => more.insertAdjacentHTML("afterend", `<a href="${link.pathname}">Remove user</a>`);
                link?.remove();
                if (link) document.querySelector("h1").after(more);"#
            }
        }
    }

    /// Starts Django behind `site`, saves the recorded flow, and then changes the site.
    fn apply(self, refrain: &Refrain, site: &Site) -> Django {
        let django = Django::start(if self == Self::AddedConfirmation { "5.2" } else { "4.2" });
        django.add_users(&["user-05", "user-06", "user-07"]);
        refrain.secret("password", Django::PASSWORD).secret("new_password", "kiwi-Oboe-73!");
        let flow = match self {
            Self::RenamedButton => record_group(refrain, &django),
            Self::AddedConfirmation => shipped("unedited/django-bulk-delete.yaml"),
            Self::MovedMenu => shipped("django-add-and-delete-user.yaml"),
        };
        let base = flow.lines().find(|line| line.starts_with("base: ")).unwrap();
        let flow = flow.replace(base, &format!("base: {} # the office", site.base()));
        // The window is smaller than the recorded one.
        let lines = flow.lines().filter(|line| !line.starts_with("  viewport:"));
        refrain.write(FLOW, lines.collect::<Vec<_>>().join("\n") + "\n");
        forward_with(site, &django.base, &format!("window.findsBar = true; {}", self.script()));
        site.forget();
        django
    }

    /// Asserts that the task has been done, by sending each of its writes once.
    #[track_caller]
    fn assert_done_once(self, django: &Django, site: &Site) {
        let posts = site.requests().into_iter().filter(|request| request.method == "POST");
        let paths: Vec<_> = posts.map(|request| request.path.replace("/admin", "")).collect();
        match self {
            Self::RenamedButton => {
                assert_eq!(paths, ["/login/", "/auth/group/add/"]);
                assert_eq!(
                    django.rows("SELECT name FROM auth_group ORDER BY id"),
                    ["Buyers", "Sellers"]
                );
            }
            Self::AddedConfirmation => {
                assert_eq!(paths, ["/login/", "/auth/user/", "/auth/user/"]);
                assert_eq!(django.users(), ["admin", "user-06"]);
            }
            Self::MovedMenu => {
                assert_eq!(paths, ["/login/", "/auth/user/add/", "/auth/user/5/delete/"]);
                assert_eq!(django.users(), ["admin", "user-05", "user-06", "user-07"]);
            }
        }
    }

    /// The lines that the mended flow must have, in this order.
    fn mended(self) -> &'static [&'static str] {
        match self {
            Self::RenamedButton => &[r#"click: button "Create it""#, "gate: save"],
            Self::AddedConfirmation => &[
                r#"click: button "Yes, I’m sure""#,
                r#"click: button "Really delete""#,
                "gate: delete-selected",
                "POST /admin/auth/user/ action=delete_selected post=yes -> 3xx",
            ],
            Self::MovedMenu => &[
                r#"click: link "${username}""#,
                r#"click: button "More""#,
                r#"click: link "Remove user""#,
                r#"click: button "Yes, I’m sure""#,
            ],
        }
    }
}

fn shipped(name: &str) -> String {
    std::fs::read_to_string(recording(name)).unwrap()
}

/// Records adding the group Buyers. A run of it adds Sellers.
fn record_group(refrain: &Refrain, django: &Django) -> String {
    refrain.ok(&format!(
        "open {}/admin/auth/group/add/
        recording-start
        fill '#id_username' admin
        fill '#id_password' --secret password
        click 'button \"Log in\"'
        fill '#id_name' Buyers
        click 'button \"Save\"'
        recording-stop -o recorded.yaml --no-rehearsal
        close",
        django.base
    ));
    refrain.read("recorded.yaml").replace("Buyers", "Sellers")
}
