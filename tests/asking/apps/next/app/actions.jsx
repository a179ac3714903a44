"use server";
import { appendFile, readFile } from "node:fs/promises";

const LEDGER = "ledger.jsonl";
const book = (entry) => appendFile(LEDGER, `${JSON.stringify(entry)}\n`);

export async function findInvoices(words) {
  const states = new Map(Array.from({ length: 9 }, (_, n) => [`Customer 0${n + 1}`, "open"]));
  for (const line of (await readFile(LEDGER, "utf8")).split("\n").filter(Boolean)) {
    const { kind, customer } = JSON.parse(line);
    if (kind === "deletion") states.delete(customer);
    else states.set(customer, kind === "payment" ? "paid" : "open");
  }
  return [...states].filter(([customer]) => customer.includes(words)).sort();
}

export async function payInvoice(customer) {
  await book({ kind: "payment", customer });
}

export async function deleteInvoice(customer) {
  await book({ kind: "deletion", customer });
}

export async function addInvoice(form) {
  await book({ kind: "invoice", customer: form.get("customer") });
}
