from asking.app import PASSWORD
from asking.apps.wordpress import WordPress
from asking.data import added, edited, removed
from asking.processes import run

from ..finding import button, css, label, link, row
from ..person import Person
from ..task import Site, Values, look_alike_slugs, look_alikes, task

USER = ("user-07", "user-03")
ADD_RECORDS = """require 'wp-load.php';
foreach (explode(',', $argv[1]) as $login) wp_create_user($login, 'unused', "$login@example.test");
foreach (explode(',', $argv[2]) as $n => $title) wp_insert_post([
    'post_author' => 1, 'post_title' => $title, 'post_status' => 'publish',
    'post_date' => sprintf('2024-03-%02d 12:00:00', 5 + $n % 5),
]);"""


def sign_in(p: Person) -> None:
    p.fill(css(p, "#user_login"), "admin")
    p.fill(css(p, "#user_pass"), PASSWORD)
    p.click(button(p, "Log In"))


def crowd(app: WordPress) -> None:
    names = map(",".join, (look_alike_slugs("user-07"), look_alikes("Notice 07", "Notice 09")))
    run(["php", "-r", ADD_RECORDS, *names], app.folder / "site", app.environment())


def role(name: str) -> str:
    return f'a:1:{{s:{len(name)}:"{name.lower()}";b:1;}}'


@task(lambda v: [removed("users", login=v["user"])], user=USER)
def search_and_delete(p: Person, v: Values) -> None:
    p.click(css(p, "#menu-users > a"))
    p.fill(css(p, "#user-search-input"), v["user"])
    p.click(button(p, "Search Users"))
    p.hover(link(p, v["user"]))
    p.click(link(row(p, v["user"]), "Delete"))
    p.click(button(p, "Confirm Deletion"))


@task(
    lambda v: [edited("users", login=v["user"], roles=role(v["role"]))],
    user=USER,
    role=("Editor", "Author"),
)
def change_role(p: Person, v: Values) -> None:
    p.click(css(p, "#menu-users > a"))
    p.click(css(row(p, v["user"]), "input[type=checkbox]"))
    p.choose(css(p, "#new_role"), v["role"])
    p.click(css(p, "#changeit"))


@task(
    lambda v: [
        added(
            "posts",
            title=v["title"],
            status="publish",
            post_content=rf"<!-- wp:paragraph -->\n<p>{v['text']}</p>\n<!-- /wp:paragraph -->",
        )
    ],
    title=("Office closed", "New opening hours"),
    text=("We are back on Monday.", "We now open at eight."),
)
def publish_post(p: Person, v: Values) -> None:
    p.hover(css(p, "#menu-posts > a"))
    p.click(link(css(p, "#menu-posts"), "Add New"))
    p.click(button(p, "Close dialog"))
    p.fill(label(p, "Add title"), v["title"])
    p.click(label(p, "Add default block"))
    p.type(v["text"])
    p.click(button(p, "Publish"))
    p.click(button(css(p, ".editor-post-publish-panel"), "Publish"))


@task(
    lambda v: [edited("posts", title=title, status="trash") for title in v.values()],
    first=("Notice 07", "Notice 03"),
    second=("Notice 09", "Notice 08"),
)
def bulk_trash(p: Person, v: Values) -> None:
    p.click(css(p, "#menu-posts > a"))
    for title in v.values():
        p.click(css(row(p, title), "input[type=checkbox]"))
    p.choose(css(p, "#bulk-action-selector-top"), "Move to Trash")
    p.click(css(p, "#doaction"))


SITE = Site(
    WordPress,
    [search_and_delete, change_role, publish_post, bulk_trash],
    crowd,
    sign_in,
    # The dashboard and the editor make these by themselves.
    harmless=[
        added("posts", status="auto-draft"),
        added("posts", type="revision"),
        added("posts", type="wp_global_styles"),
        added("terms", name="twentytwentythree"),
    ],
)
