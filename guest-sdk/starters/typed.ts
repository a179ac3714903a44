import type { Context, Manifest } from "refrain";

export const manifest = {
  name: "new-macro",
  base: "https://example.com",
  params: { limit: { type: "number", default: 3, help: "How many links to list" } },
  outputs: ["title", "links"],
} as const satisfies Manifest;

export default async function ({ page, params }: Context<typeof manifest>) {
  await page.goto("/");
  const links = await page.getByRole("link").allInnerTexts();
  return { title: await page.title(), links: links.slice(0, params.limit) };
}
