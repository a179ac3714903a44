"use client";
import { useEffect, useState } from "react";
import { addInvoice, deleteInvoice, findInvoices, payInvoice } from "./actions";

export default function Invoices() {
  const [words, setWords] = useState("");
  const [writes, setWrites] = useState(0);
  const [invoices, setInvoices] = useState([]);
  useEffect(() => void findInvoices(words).then(setInvoices), [words, writes]);
  const refresh = () => setWrites((count) => count + 1);

  return (
    <main>
      <h1>Invoices</h1>
      <label>
        Search <input type="search" onChange={(event) => setWords(event.target.value)} />
      </label>
      <table>
        <thead>
          <tr>
            <th>Customer</th>
            <th>State</th>
            <th>Actions</th>
          </tr>
        </thead>
        <tbody>
          {invoices.map(([customer, state]) => (
            <tr key={customer}>
              <td>{customer}</td>
              <td>{state}</td>
              <td>
                <button onClick={() => payInvoice(customer).then(refresh)}>Pay</button>
                <button onClick={() => deleteInvoice(customer).then(refresh)}>Delete</button>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      <form action={(form) => addInvoice(form).then(refresh)}>
        <label>
          New customer <input name="customer" required />
        </label>
        <button>Add invoice</button>
      </form>
    </main>
  );
}
