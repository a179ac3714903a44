// recordings/django-delete-user.yaml, in TypeScript.

import type { Context, Manifest } from "refrain";

export const manifest = {
  name: "delete-user",
  description: "Remove an account from the admin site.",
  base: "http://127.0.0.1:8000",
  params: { user: { type: "string", help: "The account to remove" } },
  secrets: ["admin_password"],
  allow: ["POST /admin/login/"],
  gates: { delete: ["POST /admin/auth/user/*/delete/ -> 3xx"] },
  outputs: ["message"],
} as const satisfies Manifest;

export default async function ({ page, params, secrets, expect }: Context<typeof manifest>) {
  await page.goto("/admin/auth/user/");
  await page.getByLabel("Username:").fill("admin");
  await page.getByLabel("Password:").fill(secrets.admin_password);
  await page.getByRole("button", { name: "Log in" }).click();
  await page.locator("#result_list").getByRole("link", { name: params.user }).click();
  await page.getByRole("link", { name: "Delete" }).click();
  await page.getByRole("button", { name: "Yes, I’m sure" }).click({ gate: "delete" });
  await expect(page.getByText("was deleted successfully")).toBeVisible();
  return { message: await page.locator(".messagelist .success").innerText() };
}
