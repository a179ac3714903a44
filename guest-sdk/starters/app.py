from refrain import macro, page


def main(limit: int) -> dict[str, object]:
    page.goto("/")
    links = page.get_by_role("link").all()[:limit]
    return {"title": page.title(), "links": [link.inner_text() for link in links]}


WitWorld = macro(main)
