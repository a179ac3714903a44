// A macro's body. Playwright itself sends the server the same notes for it.
const [rows, remove] = [page.getByRole("row"), { name: "Remove" }];
await page.waitForLoadState("networkidle");

await rows.filter({ hasText: /^green/i }).getByRole("button").click();
await rows.filter({ hasNot: page.getByRole("link") }).filter({ hasNotText: "ADMIN" }).getByRole("button", remove).click();
await page.locator("tr", { has: page.locator("td").getByText("Paid") }).getByText("Remove").click({ modifiers: ["Shift"] });
await page.locator("tr", { hasText: "Carrot cake" }).getByRole("button").click({ button: "middle" });
await page.getByRole("button", { name: /^Save \d+/, pressed: true }).click({ clickCount: 3 });
await page.getByTitle("close THIS", { exact: false }).click();
await page.getByAltText("Company logo").click();
await page.getByTitle("Payment").contentFrame().getByRole("button", { name: /move/ }).click();
await page.getByRole("checkbox", { checked: false }).check();

const [name, copy] = [page.getByLabel(/full/i), page.getByLabel("Copy")];
await name.focus();
await page.keyboard.type("Zoë ");
await page.keyboard.down("Shift");
await page.keyboard.press("KeyB");
await page.keyboard.up("Shift");
await page.keyboard.press("KeyO");
await expect(page.getByPlaceholder("and LAST", { exact: false })).toBeFocused();
await expect(copy).toBeEmpty();
await name.press("ControlOrMeta+a");
await name.press("ControlOrMeta+c");
await copy.press("ControlOrMeta+v");

const pad = page.locator("#pad");
const box = await pad.boundingBox();
await pad.hover({ position: { x: 10, y: 10 } });
await page.mouse.down();
await page.mouse.move(box.x + 90, box.y + 10, { steps: 4 });
await page.mouse.up();
await page.mouse.click(box.x + 30, box.y + 20);
await page.mouse.wheel(0, 40);
await expect(pad).toHaveAttribute("data-wheel", "40");
for (const button of [page.frameLocator("iframe").getByRole("button"), page.getByText(/^Far/)]) {
  await button.scrollIntoViewIfNeeded();
  const { x, y, width, height } = await button.boundingBox();
  await page.mouse.click(x + width / 2, y + height / 2);
}

await expect(page.getByRole("heading", { level: 2 })).toHaveCount(1);
await expect(page.getByRole("heading")).toHaveText(["Orders", /^Ord/]);
await expect(rows).toContainText(["tea", "admin"]);
await expect(rows.last()).toContainText(/TEAPOT/, { ignoreCase: true });
await expect(rows.last().getByRole("button")).toBeDisabled();
await expect(page.getByText("Green", { exact: true })).toBeHidden();
await expect(page.getByTestId(/^name-\d$/)).toBeEditable();
await expect(page.getByLabel("Code")).not.toBeEditable();
await expect(page.getByLabel("Code")).toHaveAttribute("readonly");
await expect(page.getByLabel("Size")).toHaveValue("s");
await expect(page.getByLabel("Newsletter")).toBeChecked();
await expect(page.locator("#save")).toContainClass("primary");
await expect(page.locator("#save")).toHaveClass(/wide/);
expect({ a: [1, { b: 2, c: 3 }] }).toMatchObject({ a: [1, { b: 2 }] });
expect({ a: undefined }).not.toEqual({ b: 1 });
expect(new Date(1)).not.toEqual(new Date(2));
expect({ a: [5] }).toHaveProperty("a[0]", 5);
expect(await rows.count()).toBeGreaterThan(2);

await page.click("text=Paid");
await page.waitForURL(/#tea$/);
const seen = [await copy.inputValue(), await page.isEnabled("#pot"), await (await page.waitForSelector("td")).innerText()];
await page.goto(`/note?text=${encodeURIComponent(seen)}`, { waitUntil: "load" });
