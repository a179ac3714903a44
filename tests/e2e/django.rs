//! `recordings/django-delete-user.yaml`, on a stock Django admin.

use refrain_tests::real::Django;
use refrain_tests::{Outcome, Refrain, recording};

const EVERYONE: [&str; 4] = ["admin", "alice.bob", "bob", "bobby"];

struct Office {
    refrain: Refrain,
    django: Django,
}

impl Office {
    fn start() -> Self {
        let (refrain, django) = (Refrain::default(), Django::start("4.2"));
        django.add_users(&EVERYONE[1..]);
        refrain.secret("admin_password", Django::PASSWORD);
        Self { refrain, django }
    }

    fn delete(&self, user: &str, options: &[&str]) -> Outcome {
        let (flow, user) = (recording("django-delete-user.yaml"), format!("user={user}"));
        self.refrain
            .run(&[&[flow.as_str(), "--base", &self.django.base, "-p", &user], options].concat())
    }
}

#[test]
fn unapproved_it_deletes_no_one() {
    let office = Office::start();
    let outcome = office.delete("bob", &[]).fails(3, "E_APPROVAL_REQUIRED");
    assert_eq!(outcome.json()["step"], 7);
    assert_eq!(office.django.users(), EVERYONE);
}

#[test]
fn approved_it_deletes_that_user_alone() {
    let office = Office::start();
    let outcome = office.delete("bob", &["--approve", "delete"]).succeeds();
    assert_eq!(outcome.output("message"), "The user “bob” was deleted successfully.");
    assert_eq!(office.django.users(), ["admin", "alice.bob", "bobby"]);
}

#[test]
fn user_who_is_not_there_is_not_mistaken_for_another() {
    let office = Office::start();
    office.delete("alice", &["--yes"]).fails(1, "E_NOT_FOUND");
    assert_eq!(office.django.users(), EVERYONE);
}

#[test]
fn wrong_password_fails_with_the_sites_message() {
    let office = Office::start();
    office.refrain.secret("admin_password", "not&the Password 3");
    office
        .delete("bob", &["--yes"])
        .exits(1)
        .says("Please enter the correct username and password");
    assert_eq!(office.django.users(), EVERYONE);
}
