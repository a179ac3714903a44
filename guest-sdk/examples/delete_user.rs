//! recordings/django-delete-user.yaml, in Rust.

use refrain_guest::{Result, css, label, output, page, role, text};

refrain_guest::define! {
    manifest {
        name: "delete-user",
        description: "Remove an account from the admin site.",
        base: "http://127.0.0.1:8000",
        secrets: ["admin_password"],
        allow: ["POST /admin/login/"],
        gates: { delete: ["POST /admin/auth/user/*/delete/ -> 3xx"] },
        outputs: ["message"],
    }
    struct Params {
        /// The account to remove
        user: String,
    }
    run = delete;
}

fn delete(params: Params) -> Result {
    page::goto("/admin/auth/user/")?;
    label("Username:").fill("admin")?;
    label("Password:").fill_secret("admin_password")?;
    role("button", "Log in").click()?;
    role("link", &params.user).within(&css("#result_list")).click()?;
    role("link", "Delete").click()?;
    role("button", "Yes, I’m sure").gate("delete").click()?;
    text("was deleted successfully").expect()?;
    output("message", css(".messagelist .success").text()?);
    Ok(())
}
