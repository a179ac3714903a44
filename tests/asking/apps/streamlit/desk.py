"""The order desk, which Streamlit runs anew after each input."""

import json
import time
from pathlib import Path

import streamlit as st  # type: ignore[import-not-found]

LEDGER = Path("ledger.jsonl")
ENTRIES = map(json.loads, LEDGER.read_text().splitlines())
ORDERS = sorted(
    [f"Order {number:02}" for number in range(1, 10)]
    + [entry["order"] for entry in ENTRIES if entry["kind"] == "order"]
)


def book(**entry: object) -> None:
    with LEDGER.open("a") as ledger:
        print(json.dumps(entry), file=ledger)
    st.success("Booked")


st.header("Order desk")
refunds, shipping, notes, receipts = st.tabs(["Refunds", "Shipping", "Notes", "Receipts"])

with refunds:
    customer = st.text_input("Customer")
    amount = st.number_input("Amount", min_value=0)
    if st.button("Refund"):
        book(kind="refund", customer=customer, amount=amount)

with shipping:
    order = st.selectbox("Order", ORDERS)
    if st.button("Ship"):
        # Streamlit stops a script at its next output once the browser has gone.
        st.text("Asking the carrier")
        time.sleep(1)
        st.text("The carrier has agreed")
        book(kind="shipment", order=order)

with notes, st.form("note"):
    note = st.text_area("Note")
    if st.form_submit_button("Add note"):
        book(kind="note", text=note)

with receipts:
    receipt = st.file_uploader("Receipt")
    if st.button("File receipt", disabled=not receipt):
        book(kind="receipt", file=receipt.name)

st.table({"Open orders": ORDERS})
