export const metadata = { title: "Invoices" };

export default function Root(props) {
  return (
    <html lang="en">
      <body>{props.children}</body>
    </html>
  );
}
