export const manifest = /** @type {const} */ ({
  name: "new-macro",
  base: "https://example.com",
  params: { limit: { type: "number", default: 3, help: "How many links to list" } },
  outputs: ["title", "links"],
});

/** @param {import("refrain").Context<typeof manifest>} context */
export default async function ({ page, params }) {
  await page.goto("/");
  const links = await page.getByRole("link").allInnerTexts();
  return { title: await page.title(), links: links.slice(0, params.limit) };
}
