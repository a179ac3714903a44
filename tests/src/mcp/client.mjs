// The official MCP client, driven by lines of JSON. Its settings come in CLIENT, as they may hold a token.

import { createRequire } from "node:module";
import { createInterface } from "node:readline";

const { folder, command, args, url, token, elicits, mode } = JSON.parse(process.env.CLIENT);
const require = createRequire(`${folder}/`);
const { Client, StreamableHTTPClientTransport } = require("@modelcontextprotocol/client");
const { StdioClientTransport } = require("@modelcontextprotocol/client/stdio");

const tell = (message) => console.log(JSON.stringify(message));
const client = new Client({ name: "tests", version: "1" }, { capabilities: elicits ? { elicitation: { form: {} } } : {}, versionNegotiation: { mode } });
let answer, cancel;
if (elicits) {
  client.setRequestHandler("elicitation/create", (request, context) => {
    tell({ elicitation: request.params });
    context.mcpReq.signal.addEventListener("abort", () => tell({ withdrawn: true }));
    return new Promise((resolve) => (answer = resolve));
  });
}
await client.connect(
  url
    ? new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: { authorization: `Bearer ${token}` } } })
    : new StdioClientTransport({ command, args, env: process.env }),
);

for await (const line of createInterface({ input: process.stdin })) {
  const order = JSON.parse(line);
  if (order.answer) answer(order.answer);
  else if (order.cancel) cancel.abort();
  else {
    cancel = new AbortController();
    const options = { signal: cancel.signal, timeout: 170_000, onprogress: (progress) => tell({ progress }) };
    (order.list ? client.listTools() : client.callTool(order, options)).then(
      (result) => tell({ result }),
      (error) => tell({ result: { isError: true, content: [{ type: "text", text: `${error}` }] } }),
    );
  }
}
await client.close();
